#pragma once

#include "frontend/mlir/graph/value.h"

// What can be computed ahead of time, with the bits that a call would get.
namespace tilewright::graph {

/// Rounds or wraps a number to its type.
Number fitted(Type type, Number number);

/// An operation with one operand gets that twice.
using Operation = std::function<Number(Number, Number)>;

/// Empty for an operator or a call that is left to the run.
Operation operation_of(const Node& node);

Number read_element(Type type, const char* bytes);
/// Assumes that the type is neither `f16` nor `bf16`.
void write_element(Type type, Number number, char* bytes);

/// A `bool` takes one.
int element_bytes(Type type);

}  // namespace tilewright::graph
