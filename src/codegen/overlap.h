#pragma once

#include "codegen/unit.h"

namespace tilewright::codegen {

/// A function's strided tensors may interleave without sharing an element, so they are taken on
/// trust.
inline bool is_tested_for_overlap(const Kernel& kernel, const std::string& argument) {
  return !kernel.is_function || !kernel.tensors.at(argument).is_strided();
}

/// Statements that return where something that is written overlaps another argument, or another
/// row of its own table.
c::Body overlap_guards(Unit& unit);

}  // namespace tilewright::codegen
