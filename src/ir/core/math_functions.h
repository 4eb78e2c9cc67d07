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

/// A part of a complex product. It takes what the plain formula gives and the parts of both
/// factors, and asks the C compiler's own product where the first is NaN.
inline constexpr const char* kRealOfProduct = "real_of_product";
inline constexpr const char* kImaginaryOfProduct = "imag_of_product";
bool is_complex_product(const std::string& name);

/// A part of the C compiler's own quotient. It takes the parts of both operands.
inline constexpr const char* kRealOfQuotient = "real_of_quotient";
inline constexpr const char* kImaginaryOfQuotient = "imag_of_quotient";
bool is_complex_quotient(const std::string& name);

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
