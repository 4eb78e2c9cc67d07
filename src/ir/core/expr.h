#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/lists.h"
#include "tilewright/expr.h"

namespace tilewright {

inline constexpr Type kIndexType{Type::Kind::Signed, 64};
inline constexpr Type kAddressType{Type::Kind::Unsigned, 64};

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
    Call,
    Gather  ///< See irregular.h.
  };

  /// Whether a product fuses with the sum above it, where the C compiler's flags allow that.
  /// See contraction.h.
  enum class Fusing : std::uint8_t { Never, Always, Shielded };

  Kind kind = Kind::Literal;
  Fusing fusing = Fusing::Never;
  Type type;
  std::string name;  ///< The scalar, the operator, or the C library function.
  double real = 0;
  int64_t integer = 0;  ///< For a call, not zero where it must set `errno` as the source's does.
  Index index;
  Access access;
  /// A load may have one, its guard. Where that is false, the load gives zero and reads nothing.
  std::vector<Expr> operands;
  size_t size = 1;  ///< The number of nodes, with shared ones counted at every use.
};

using ExprKind = ExprNode::Kind;

namespace expr {

/// Building an expression of more nodes than this throws Error.
inline constexpr size_t kMaxSize = 4096;

/// Operators by which data steers a loop. See irregular.h.
inline constexpr const char* kOpenExit = "while";
inline constexpr const char* kEarlyExit = "as long as";
inline constexpr const char* kPick = "picks";
bool steers_loop(const Expr& node);

Expr gather(const std::vector<Expr>& operands);

Expr scalar(Type type, const std::string& name);

/// `value` as a literal of any type.
Expr number(Type type, int64_t value);

Expr with_operands(const Expr& node, const std::vector<Expr>& operands);

bool is_comparison(const Expr& node);
bool is_logical(const Expr& node);

/// True for what must not be evaluated where the source does not: an integer division or remainder
/// whose divisor could make it trap, a gather, and what steers a loop.
bool may_trap(const Expr& node);

/// True for signed arithmetic whose result may not fit its type.
bool may_overflow(const Expr& node);

/// Every node, parents before children.
std::vector<Expr> nodes(const Expr& root);

/// The distinct elements that are read.
std::vector<Access> loads(const Expr& root);

/// True when a subscript or an index value depends on `variable`.
bool uses(const Expr& root, const std::string& variable);

/// Replaces each outermost node for which `replacement` returns non-null.
Expr rewrite(const Expr& root, const std::function<Expr(const Expr&)>& replacement);

/// Gives each load the element that `replacement` returns, and keeps its guard.
Expr with_accesses(const Expr& root, const std::function<Access(const Access&)>& replacement);

/// Replaces variables in subscripts and index values.
Expr substitute(const Expr& root, const IndexValues& values);
Access substitute(Access access, const IndexValues& values);

/// Structural equality.
bool same(const Expr& left, const Expr& right);

std::string text(const Expr& root);

/// The C spelling of a literal's value, without a suffix.
std::string literal_text(const ExprNode& literal);

}  // namespace expr
}  // namespace tilewright
