#include "frontend/text/numbers.h"

#include <charconv>
#include <cmath>

#include "ir/analysis/reductions.h"
#include "ir/core/math_functions.h"
#include "ir/core/ranges.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

template <typename Number>
Number parse_number(const std::string& text, const Term& term, Type type) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) fail_at(term.location, "{} does not fit in {}", text, type.name());
  return value;
}

}  // namespace

Expr literal(Type type, const Term& term, const std::string& sign) {
  const std::string text = sign + term.text;
  if (type.is_float()) {
    return expr::real(type, type.bits == 32 ? parse_number<float>(text, term, type)
                                            : parse_number<double>(text, term, type));
  }
  if (term.kind != Term::Kind::Number)
    fail_at(term.location, "{} is no integer, and the type here is {}", text, type.name());
  if (type == kAddressType)
    return expr::integer(type, static_cast<int64_t>(parse_number<uint64_t>(text, term, type)));
  const auto wanted = parse_number<int64_t>(text, term, type);
  Expr number = expr::integer(type, wanted);
  if (number->integer != wanted) fail_at(term.location, "{} does not fit in {}", text, type.name());
  return number;
}

Expr converted(Type type, const Expr& operand) {
  if (type.is_storage()) return expr::cast(kFloat, expr::cast(type, expr::cast(kFloat, operand)));
  if (type.is_float() || !operand->type.is_float()) return expr::cast(type, operand);
  const Expr least = identity_of(Combiner::Maximum, type);
  const Expr greatest = identity_of(Combiner::Minimum, type);
  const Expr low = expr::real(operand->type, static_cast<double>(least->integer));
  const Expr high = expr::real(
      operand->type, std::ldexp(1.0, type.kind == Type::Kind::Signed ? type.bits - 1 : type.bits));
  const Expr in_range =
      expr::binary("&&", expr::binary(">", operand, low), expr::binary("<", operand, high));
  const Expr inner =
      expr::cast(type, expr::select(in_range, operand, expr::real(operand->type, 0)));
  return expr::select(expr::binary(">=", operand, high), greatest,
                      expr::select(expr::binary("<=", operand, low), least, inner));
}

Expr divided(const std::string& op, const Expr& left, const Expr& right) {
  Expr plain = expr::binary(op, left, right);
  if (!expr::may_trap(plain)) return plain;
  const auto divisor_is = [&](int64_t value) {
    return expr::binary("==", right, expr::integer(right->type, value));
  };
  const Expr zero = expr::integer(left->type, 0);
  // Compilers warn of a test that the divisor's bits decide.
  const auto sets_bits = [](const Expr& own) {
    return own->kind == ExprKind::Literal && own->integer != 0;
  };
  const ValueRange values = range_of(right);
  const bool is_never_zero =
      values.least > 0 || (right->name == "|" && std::ranges::any_of(right->operands, sets_bits));
  if (left->type.kind == Type::Kind::Signed && values.least < 0)
    plain = expr::select(divisor_is(-1), op == "/" ? expr::unary("-", left) : zero, plain);
  return is_never_zero ? plain : expr::select(divisor_is(0), zero, plain);
}

Expr shifted(const std::string& op, const Expr& value, const Expr& count) {
  const Type type = value->type;
  const Expr last = expr::integer(type, type.bits - 1);
  const Expr emptied = op == ">>" && type.kind == Type::Kind::Signed ? expr::binary(op, value, last)
                                                                     : expr::integer(type, 0);
  if (count->kind == ExprKind::Literal) {
    const bool fits = count->integer >= 0 && count->integer < type.bits;
    return fits ? expr::binary(op, value, expr::cast(type, count)) : emptied;
  }
  const Type wide{Type::Kind::Unsigned, count->type.bits};
  const Expr fits = expr::binary("<", expr::cast(wide, count), expr::integer(wide, type.bits));
  return expr::select(
      fits, expr::binary(op, value, expr::binary("&", expr::cast(type, count), last)), emptied);
}

std::optional<size_t> arity_of(const std::string& function) {
  static const std::map<std::string, size_t> own = {{"abs", 1}, {"max", 2}, {"min", 2}};
  return own.contains(function) ? own.at(function) : math_function_arity(function);
}

Expr applied(const std::string& function, const std::vector<Expr>& arguments) {
  const Type type = arguments.front()->type;
  if (function == "max" || function == "min")
    return combine(function == "max" ? Combiner::Maximum : Combiner::Minimum, arguments[0],
                   arguments[1]);
  // Some compilers would do this and others would not, and libm rounds otherwise.
  const Expr one = expr::number(type, 1);
  if (function == "pow" && expr::same(arguments[1], expr::number(type, 2)))
    return expr::binary("*", arguments[0], arguments[0]);
  if (function == "pow" && expr::same(arguments[1], expr::number(type, -1)))
    return expr::binary("/", one, arguments[0]);
  if (function != "abs" || type.is_float())
    return expr::call(type, function == "abs" ? "fabs" : function, arguments);
  if (type.kind == Type::Kind::Unsigned) return arguments[0];
  return expr::select(expr::binary("<", arguments[0], expr::integer(type, 0)),
                      expr::unary("-", arguments[0]), arguments[0]);
}

}  // namespace tilewright::text
