#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tilewright/index.h"
#include "tilewright/type.h"

namespace tilewright {

/// One element of a tensor.
struct Access {
  std::string tensor;
  std::vector<Index> subscripts;

  bool uses(const std::string& variable) const;
  std::string text() const;
  friend bool operator==(const Access&, const Access&) = default;
};

struct ExprNode;

/// A value without side effects. Operators mean what they do in C, but both operands have one type,
/// except in a shift, integers wrap, and an operator computes in its own type even where that is
/// narrower than int.
using Expr = std::shared_ptr<const ExprNode>;

namespace expr {

Expr real(Type type, double value);
Expr integer(Type type, int64_t value);
Expr index_value(Type type, const Index& index);
Expr load(Type type, const Access& access);
Expr unary(const std::string& op, const Expr& operand);
Expr binary(const std::string& op, const Expr& left, const Expr& right);
Expr cast(Type type, const Expr& operand);
Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false);

/// A function of C's math library, by its name for `double`.
Expr call(Type type, const std::string& function, const std::vector<Expr>& arguments);

}  // namespace expr
}  // namespace tilewright
