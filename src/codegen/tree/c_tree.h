#pragma once

#include "codegen/tree/c_expr.h"

// The statements and functions of the generated C.
namespace tilewright::c {

struct Stmt;
using Body = std::vector<Stmt>;

struct Stmt {
  enum class Kind : std::uint8_t {
    Evaluate,  ///< value
    Assign,    ///< target, value. The label is the operator.
    Declare,   ///< Each extent, and then the value unless it `is_unset`. The label is the type.
    Return,    ///< value
    If,        ///< condition
    For,       ///< counter, condition, step, and the first value where it declares the counter
    Switch,    ///< value. Its body has a Case for each.
    Case,      ///< value
    Block,
    OpenMp,  ///< The label is a directive for the next statement, with a `{}` for its operand.
  };

  Kind kind = Kind::Block;
  std::vector<Expr> operands;
  std::string label;     ///< For a loop, a macro that stands before it.
  std::string declares;  ///< For a loop, in its body; otherwise, in the statements that follow.
  bool is_unset = false;
  Body body;
  Body otherwise;

  bool is_simple() const { return kind <= Kind::Return; }
  /// The variable that it changes itself, or nothing.
  std::string assigned() const;
};

Stmt evaluate(const Expr& expression);
Stmt assign(const Expr& target, const Expr& value, const std::string& op = "=");
Stmt leave_with(const Expr& value);

/// A declaration that nothing uses is dropped, so `value` must be pure.
Stmt declare(const std::string& type, const Expr& variable, const std::optional<Expr>& value,
             const std::vector<Expr>& extents = {});
/// The same for a `const tw_index`.
Stmt declare_index(const Expr& variable, const Expr& value);

Stmt block(Body body);
Stmt if_then(const Expr& condition, Body body, Body otherwise = {});
/// Runs the body for `value`, of which none falls through.
Stmt switch_on(const Expr& value, const std::vector<std::pair<int64_t, Stmt>>& cases);
Stmt openmp(const std::string& directive, const std::vector<Expr>& operand = {});

/// A loop that takes `counter` on from where it stands.
Stmt go_on_while(const Expr& counter, const Expr& condition, int64_t step, Body body);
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
  std::string specifiers;  ///< With the result's type.
  std::string name;
  Names parameters;
  Body body;
};

}  // namespace tilewright::c
