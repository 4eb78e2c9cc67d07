#pragma once

#include <optional>
#include <string>

#include "support/lists.h"
#include "tilewright/type.h"

namespace tilewright {

/// How many arguments the C library's function `name` takes, where a Call node may name it.
/// These are the functions whose arguments and result all have one floating-point type.
std::optional<size_t> math_function_arity(const std::string& name);

Names math_function_names();

/// True where IEEE 754 fixes the result, so that every library gives the same.
bool is_exact_function(const std::string& name);

/// The errors that a function may report in `errno`.
struct MathErrors {
  bool domain = false;
  bool range = false;
};
MathErrors errors_of(const std::string& name);

/// True where the runtime has a vector function that comes close.
bool has_approximation(const std::string& name, Type type);

/// The C library's name for that function on values of `type`, such as `sqrtf`.
std::string library_function(const std::string& name, Type type);

}  // namespace tilewright
