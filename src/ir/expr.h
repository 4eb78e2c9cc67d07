#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/index.h"
#include "ir/type.h"

namespace tilewright {

/// One element of a tensor. Subscripts are affine.
struct Access {
  std::string tensor;
  std::vector<Index> subscripts;

  bool uses(const std::string& variable) const;
  std::string text() const;
  friend bool operator==(const Access&, const Access&) = default;
};

struct ExprNode;
using Expr = std::shared_ptr<const ExprNode>;

/// A value without side effects. Operators mean what they do in C, but every conversion is an
/// explicit Cast, and an operator computes in its own type even where that is narrower than int.
struct ExprNode {
  enum class Kind : std::uint8_t {
    Literal,
    Scalar,
    IndexValue,
    Load,
    Unary,
    Binary,
    Cast,
    Select,
    Call
  };

  Kind kind = Kind::Literal;
  Type type;
  std::string name;  ///< The scalar, the operator, or the C library function.
  double real = 0;
  int64_t integer = 0;
  Index index;
  Access access;
  std::vector<Expr> operands;
  size_t size = 1;  ///< The number of nodes, with shared ones counted at every use.
};

using ExprKind = ExprNode::Kind;

namespace expr {

/// Building an expression of more nodes than this throws Error.
inline constexpr size_t kMaxSize = 4096;

Expr real(Type type, double value);
Expr integer(Type type, int64_t value);
Expr scalar(Type type, const std::string& name);
Expr index_value(Type type, const Index& index);
Expr load(Type type, const Access& access);
Expr unary(const std::string& op, const Expr& operand);
Expr binary(const std::string& op, const Expr& left, const Expr& right);
Expr cast(Type type, const Expr& operand);
Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false);
Expr call(Type type, const std::string& function, const std::vector<Expr>& arguments);
Expr with_operands(const Expr& node, const std::vector<Expr>& operands);

bool is_comparison(const Expr& node);
bool is_logical(const Expr& node);

/// True for an integer division or remainder whose divisor could make it trap.
bool may_trap(const Expr& node);

/// Every node, parents before children.
std::vector<Expr> nodes(const Expr& root);

/// The distinct elements that are read.
std::vector<Access> loads(const Expr& root);

/// True when a subscript or an index value depends on `variable`.
bool uses(const Expr& root, const std::string& variable);

/// Replaces each outermost node for which `replacement` returns non-null.
Expr rewrite(const Expr& root, const std::function<Expr(const Expr&)>& replacement);

/// Structural equality.
bool same(const Expr& left, const Expr& right);

std::string text(const Expr& root);

/// The C spelling of a literal's value, without a suffix.
std::string literal_text(const ExprNode& literal);

}  // namespace expr
}  // namespace tilewright
