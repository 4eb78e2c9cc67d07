#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/core/expr.h"

// What it takes to run a region away from its function.
namespace tilewright::clang_c {

/// A variable that a region uses and that is declared outside it.
struct Variable {
  enum class Role : std::uint8_t {
    Reference,  ///< A scalar whose value enters or leaves the region through its address.
    Array,
    Temporary,  ///< A variable whose value does not leave the region.
  };

  Role role = Role::Temporary;
  std::string spelling;
  std::string name;    ///< In the kernel.
  std::string value;   ///< The kernel's input that holds its first value, if any.
  std::string c_type;  ///< Of the scalar, or of one element.
  Names extents;       ///< The sizes that hold an array's extents, from its second dimension on.
};

/// Ties one of the kernel's inputs to an object that is no such plain variable.
struct Binding {
  enum class Kind : std::uint8_t {
    Value,     ///< The object holds the size or scalar.
    Pointer,   ///< It points to the tensor.
    Storage,   ///< It is the tensor.
    Final,     ///< The tensor gets the value that it is left with.
    Presence,  ///< It is null where the size is 0.
    Distance,  ///< It points as many elements past `origin` as the size says.
  };

  Kind kind = Kind::Value;
  std::string name;    ///< In the kernel.
  std::string object;  ///< In C.
  Names pointers;      ///< Those that lead to the object, outermost first.
  std::string origin;
};

struct Surroundings {
  std::vector<Variable> variables;

  Names globals;       ///< Definitions of those that the file only declares.
  Names declarations;  ///< The function's own types, and then the variables that are bound.
  std::vector<Binding> bindings;

  /// Sizes that the call site computes from other inputs.
  std::map<std::string, Expr> computed;
  /// The first extent of each tensor that lies in an array of a fixed length.
  std::map<std::string, int64_t> rows;
  /// The object that each argument is, or that points to it. Arguments may share one.
  std::map<std::string, std::string> bases;
  /// The arguments that a pointer without `restrict` reaches.
  Names aliasable;

  std::string obstacle;  ///< Why the region cannot be run on its own, if so.
};

}  // namespace tilewright::clang_c
