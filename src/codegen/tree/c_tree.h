#pragma once

#include <fmt/format.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/lists.h"

// The C that is generated. The tree knows precedence, scopes and which variables are used.
namespace tilewright::c {

struct Expr {
  static constexpr int kPostfix = 0;
  static constexpr int kUnary = 1;
  static constexpr int kLoosest = 9;

  std::string text;
  int precedence = kPostfix;
  std::set<std::string> uses;
};

Expr variable(const std::string& name);
Expr number(int64_t value);
Expr unary(const std::string& op, const Expr& operand);
Expr binary(const std::string& op, const Expr& left, const Expr& right);
Expr ternary(const Expr& condition, const Expr& if_true, const Expr& if_false);
Expr cast(const std::string& type, const Expr& operand);
Expr subscript(const Expr& array, const Expr& index);
Expr list(const std::vector<Expr>& items);
Expr call(const std::string& function, const std::vector<Expr>& arguments);

/// Fills `pattern` with the texts of `parts`, which must need no parentheses there.
template <typename... Parts>
Expr compose(const std::string& pattern, const Parts&... parts) {
  Expr result{fmt::format(fmt::runtime(pattern), parts.text...), Expr::kLoosest, {}};
  (result.uses.insert(parts.uses.begin(), parts.uses.end()), ...);
  return result;
}

struct Stmt;
using Body = std::vector<Stmt>;

struct Stmt {
  Expr head;             ///< The whole statement, or what stands before its body.
  std::string declares;  ///< For a loop, in its body; otherwise, in the statements that follow.
  bool is_compound = false;
  Body body;
  Body otherwise;
};

Stmt evaluate(const Expr& expression);
Stmt assign(const Expr& target, const Expr& value);

/// `declarator = value;`. A declaration that nothing uses is dropped, so `value` must be pure.
Stmt declare(const std::string& declarator, const std::string& name, const Expr& value);

Stmt if_then(const Expr& condition, Body body, Body otherwise = {});
Stmt for_while(const std::string& name, const Expr& first, const Expr& condition, const Expr& step,
               Body body);
Stmt for_range(const std::string& name, const Expr& begin, const Expr& end, Body body,
               int64_t step = 1);

/// A loop from zero that the C compiler must unroll whole.
Stmt unrolled(const std::string& name, const Expr& count, Body body);

/// Drops unused declarations, and returns the variables that `body` takes from outside.
std::set<std::string> close_over(Body& body);

struct Function {
  std::string comment;
  std::string head;  ///< Everything before the parameters.
  Names parameters;
  Body body;
};

std::string print(const Function& function);
std::string print_prototype(const Function& function);

/// Breaks `line` after commas and operators, so that it fits the page where it can.
std::string wrapped(const std::string& line, const std::string& indent);

}  // namespace tilewright::c
