#pragma once

#include "codegen/tree/c_tree.h"

// The C tree as text, on a page of 100 columns.
namespace tilewright::c {

inline constexpr size_t kPageWidth = 100;

/// On one line.
std::string print(const Expr& expression);
std::string print_function(const Function& function);
std::string print_prototype(const Function& function);

/// Breaks text that is no tree after commas and operators, so that it fits the page where it can.
std::string wrapped(const std::string& line, const std::string& indent);

}  // namespace tilewright::c
