#include "ir/analysis/ranges.h"

#include <algorithm>
#include <cmath>

namespace tilewright {
namespace {

// Keeps the time linear in the size of an expression.
constexpr size_t kMostNodes = 256;

ValueRange whole(Type type) {
  if (type.is_float()) return {-HUGE_VAL, HUGE_VAL};
  const double count = std::ldexp(1, type.bits);
  return type.kind == Type::Kind::Signed ? ValueRange{-count / 2, (count / 2) - 1}
                                         : ValueRange{0, count - 1};
}

bool fits(const ValueRange& range, Type type) {
  constexpr double kExact = 0x1p52;
  const ValueRange limits = whole(type);
  return range.least >= std::max(limits.least, -kExact) &&
         range.most <= std::min(limits.most, kExact);
}

ValueRange of_binary(const std::string& name, const ValueRange& left, const ValueRange& right) {
  const bool is_constant = right.least == right.most && right.least >= 0;
  if (name == "+") return {left.least + right.least, left.most + right.most};
  if (name == "-") return {left.least - right.most, left.most - right.least};
  if (name == "*") {
    const auto [least, most] = std::minmax({left.least * right.least, left.least * right.most,
                                            left.most * right.least, left.most * right.most});
    return {least, most};
  }
  if (is_constant && ((name == "/" && right.least > 0) || (name == ">>" && right.least < 64))) {
    const double divisor = name == "/" ? right.least : std::exp2(right.least);
    return {std::floor(left.least / divisor), std::ceil(left.most / divisor)};
  }
  if (name == "&" && right.least >= 0) return {0, right.most};
  return {-HUGE_VAL, HUGE_VAL};
}

// As if the type had no limits.
ValueRange exact(const Expr& node) {
  const std::vector<Expr>& operands = node->operands;
  if (node->type.is_float() || node->size > kMostNodes) return {-HUGE_VAL, HUGE_VAL};
  if (expr::is_comparison(node) || expr::is_logical(node)) return {0, 1};
  switch (node->kind) {
    case ExprKind::Literal:
      return {static_cast<double>(node->integer), static_cast<double>(node->integer)};
    case ExprKind::Cast:
      return range_of(operands[0]);
    case ExprKind::Binary:
      return of_binary(node->name, range_of(operands[0]), range_of(operands[1]));
    case ExprKind::Unary:
      return node->name == "-" ? of_binary("-", {0, 0}, range_of(operands[0])) : whole(node->type);
    case ExprKind::Select: {
      const ValueRange first = range_of(operands[1]);
      const ValueRange second = range_of(operands[2]);
      return {std::min(first.least, second.least), std::max(first.most, second.most)};
    }
    default:
      return whole(node->type);
  }
}

}  // namespace

ValueRange range_of(const Expr& value) {
  const ValueRange range = exact(value);
  return fits(range, value->type) ? range : whole(value->type);
}

bool never_overflows(const Expr& node) {
  return (node->name == "+" || node->name == "-" || node->name == "*") &&
         fits(exact(node), node->type);
}

int bytes_needed(const Expr& value) {
  const ValueRange range = range_of(value);
  int bits = 8;
  while (bits < value->type.bits && !fits(range, {Type::Kind::Signed, bits}) &&
         !fits(range, {Type::Kind::Unsigned, bits}))
    bits *= 2;
  return bits / 8;
}

}  // namespace tilewright
