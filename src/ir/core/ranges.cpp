#include "ir/core/ranges.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tilewright {
namespace {

// Keeps the time linear in the size of an expression.
constexpr size_t kMostNodes = 256;

constexpr ValueRange kUnknown{-HUGE_VAL, HUGE_VAL};

ValueRange by_constant(const std::string& name, const ValueRange& left, double constant) {
  constexpr double kWidestShift = 52;
  if (name == "/" && constant > 0)
    return {std::trunc(left.least / constant), std::trunc(left.most / constant)};
  if (name == "%" && constant > 0) return {left.least < 0 ? 1 - constant : 0, constant - 1};
  if (constant > kWidestShift) return kUnknown;
  const double power = std::exp2(constant);
  if (name == ">>") return {std::floor(left.least / power), std::floor(left.most / power)};
  return name == "<<" ? ValueRange{left.least * power, left.most * power} : kUnknown;
}

ValueRange of_binary(const std::string& name, const ValueRange& left, const ValueRange& right) {
  if (name == "&") {
    const double most =
        std::min(left.least >= 0 ? left.most : HUGE_VAL, right.least >= 0 ? right.most : HUGE_VAL);
    return {most == HUGE_VAL ? -HUGE_VAL : 0, most};
  }
  // Rounded bounds could cancel.
  if (!fits(left, kIndexType) || !fits(right, kIndexType)) return kUnknown;
  if (name == "+") return {left.least + right.least, left.most + right.most};
  if (name == "-") return {left.least - right.most, left.most - right.least};
  if (name == "*") {
    const auto [least, most] = std::minmax({left.least * right.least, left.least * right.most,
                                            left.most * right.least, left.most * right.most});
    return {least, most};
  }
  if ((name == "|" || name == "^") && left.least >= 0 && right.least >= 0) {
    const auto most = static_cast<uint64_t>(std::max(left.most, right.most));
    return {0, static_cast<double>(std::bit_ceil(most + 1) - 1)};
  }
  return right.least == right.most && right.least >= 0 ? by_constant(name, left, right.least)
                                                       : kUnknown;
}

ValueRange exact(const Expr& node) {
  if (node->size > kMostNodes) return kUnknown;
  return range_of(node, mapped(node->operands, [](const Expr& own) { return range_of(own); }));
}

}  // namespace

ValueRange range_of(Type type) {
  if (type.is_float()) return kUnknown;
  const double count = std::ldexp(1, type.bits);
  return type.kind == Type::Kind::Signed ? ValueRange{-count / 2, (count / 2) - 1}
                                         : ValueRange{0, count - 1};
}

bool fits(const ValueRange& range, Type type) {
  constexpr double kExact = 0x1p52;
  const ValueRange limits = range_of(type);
  return range.least >= std::max(limits.least, -kExact) &&
         range.most <= std::min(limits.most, kExact);
}

ValueRange hull(const ValueRange& first, const ValueRange& second) {
  return {std::min(first.least, second.least), std::max(first.most, second.most)};
}

ValueRange range_of(const Expr& shape, const std::vector<ValueRange>& operands) {
  if (shape->type.is_float()) return kUnknown;
  if (expr::is_comparison(shape) || expr::is_logical(shape)) return {0, 1};
  switch (shape->kind) {
    case ExprKind::Literal:
      return {static_cast<double>(shape->integer), static_cast<double>(shape->integer)};
    case ExprKind::Cast:
      return operands[0];
    case ExprKind::Binary:
      return of_binary(shape->name, operands[0], operands[1]);
    case ExprKind::Unary: {
      const double base = shape->name == "~" ? -1 : 0;
      return shape->name == "+" ? operands[0] : of_binary("-", {base, base}, operands[0]);
    }
    case ExprKind::Select:
      return hull(operands[1], operands[2]);
    default:
      return range_of(shape->type);
  }
}

ValueRange range_of(const Expr& value) {
  const ValueRange range = exact(value);
  return fits(range, value->type) ? range : range_of(value->type);
}

Type narrowest_type(const ValueRange& range, int least_bits) {
  for (int bits = least_bits; bits <= kIndexType.bits; bits *= 2) {
    for (const Type::Kind kind : {Type::Kind::Signed, Type::Kind::Unsigned}) {
      if (fits(range, {kind, bits})) return {kind, bits};
    }
  }
  return range.least < 0 ? kIndexType : kAddressType;
}

bool never_overflows(const Expr& node) {
  return (node->name == "+" || node->name == "-" || node->name == "*") &&
         fits(exact(node), node->type);
}

int bytes_needed(const Expr& value) {
  return std::min(narrowest_type(range_of(value)).bytes(), value->type.bytes());
}

}  // namespace tilewright
