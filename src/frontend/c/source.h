#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/kernel.h"
#include "support/error.h"

// What the C front end finds in a file. No Clang type leaves this directory.
namespace tilewright::clang_c {

/// A variable that a region uses and that is declared outside it.
struct Variable {
  enum class Role : std::uint8_t {
    Value,      ///< Only read.
    Reference,  ///< A scalar whose value enters or leaves the region through its address.
    Array,
    Temporary,  ///< An iterator, or a scalar whose value matters only inside the region.
  };

  Role role = Role::Value;
  std::string spelling;
  std::string name;    ///< In the kernel.
  std::string c_type;  ///< Of the scalar, or of one element.
  Names extents;       ///< The sizes that hold an array's extents, from its second dimension on.
  bool is_unaliased = false;  ///< A named array, or a `restrict` pointer.
};

/// A region as a kernel, and how the surrounding C calls it.
struct Lifted {
  Kernel kernel;
  std::map<std::string, std::string> arguments;  ///< The C expression for each input.
  Names pins;  ///< Static assertions that the macros and types are still what was modelled.
  std::vector<Variable> variables;
  std::map<std::string, int64_t> declared_extents;  ///< Those of `extents` that are constants.
};

/// Byte offsets in the file.
struct Extent {
  size_t begin = 0;
  size_t end = 0;
};

/// The text between `#pragma scop` and `#pragma endscop`.
struct Region {
  std::string name;  ///< Its function's, with a suffix from the second region on.
  Location location;
  Extent marked;    ///< Whole lines, with both pragmas.
  Extent body;      ///< The lines between them.
  Extent function;  ///< With the comments and pragmas that belong to it.

  std::optional<Lifted> lifted;
  std::optional<Error> obstacle;  ///< Why it was not lifted.
};

struct Source {
  std::string file;
  std::string byte_order_mark;  ///< Empty where the file has none.
  std::string text;             ///< What follows it.
  std::vector<Region> regions;
  std::set<std::string> identifiers;  ///< Every name in the file and its headers.
  std::set<std::string> macros;
};

/// Parses C as Clang would with `flags`, and lifts each marked region. Gives nothing where the
/// file has errors, which go to `diagnostics`.
std::optional<Source> parse(const std::string& file, const std::string& text, const Names& flags,
                            std::vector<Diagnostic>& diagnostics);

}  // namespace tilewright::clang_c
