#pragma once

#include "frontend/c/syntax/syntax.h"

// The clauses of a pragma, which Clang's tree does not hold.
namespace tilewright::clang_c {

struct Clause {
  std::string name;
  Names arguments;
};

/// Those of an OpenMP pragma, without the words that name its directive.
std::vector<Clause> clauses_of(const Directives::Line& line);

/// The words in the parentheses after each use of `clause`.
Names arguments_of(const Directives::Line& line, const std::string& clause);

bool has_any(const Directives::Line& line, const Names& words);

/// With the macros that take no arguments and the file's constants replaced by their values.
Directives::Line expanded(const Syntax& syntax, Directives::Line line);

/// The words that may name a variable whose value the pragma itself reads.
Names names_read_by(const Syntax& syntax, const Directives::Line& line);

}  // namespace tilewright::clang_c
