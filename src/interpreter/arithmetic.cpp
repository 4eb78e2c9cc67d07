#include "interpreter/arithmetic.h"

#include <cmath>
#include <map>
#include <stdexcept>

namespace tilewright::harness {
namespace {

Number wrapped(Type type, uint64_t bits) {
  const auto unused = static_cast<unsigned>(64 - type.bits);
  bits <<= unused;
  return {type, 0,
          type.kind == Type::Kind::Signed ? static_cast<int64_t>(bits) >> unused
                                          : static_cast<int64_t>(bits >> unused)};
}

Number truth(bool holds) {
  return {kInt, 0, holds ? 1 : 0};
}

template <typename Value>
bool compare(const std::string& op, Value left, Value right) {
  if (op == "<") return left < right;
  if (op == "<=") return left <= right;
  if (op == ">") return left > right;
  if (op == ">=") return left >= right;
  return op == "==" ? left == right : left != right;
}

template <typename Real>
Real compute(char op, Real left, Real right) {
  if (op == '+') return left + right;
  if (op == '-') return left - right;
  return op == '*' ? left * right : left / right;
}

template <typename Integer>
uint64_t compute_bits(const std::string& op, Integer left, Integer right) {
  const auto first = static_cast<uint64_t>(left);
  const auto second = static_cast<uint64_t>(right);
  switch (op.front()) {
    case '+':
      return first + second;
    case '-':
      return first - second;
    case '*':
      return first * second;
    case '/':
      return static_cast<uint64_t>(left / right);
    case '%':
      return static_cast<uint64_t>(left % right);
    case '&':
      return first & second;
    case '|':
      return first | second;
    case '^':
      return first ^ second;
    case '<':
      return first << second;
    case '>':
      return static_cast<uint64_t>(left >> second);
    default:
      throw std::logic_error("unknown operator " + op);
  }
}

template <typename Real>
Real call(const std::string& function, const std::vector<Number>& arguments) {
  static const std::map<std::string, Real (*)(Real)> of_one = {
      {"acos", std::acos},   {"acosh", std::acosh},
      {"asin", std::asin},   {"asinh", std::asinh},
      {"atan", std::atan},   {"atanh", std::atanh},
      {"cbrt", std::cbrt},   {"ceil", std::ceil},
      {"cos", std::cos},     {"cosh", std::cosh},
      {"erf", std::erf},     {"erfc", std::erfc},
      {"exp", std::exp},     {"exp2", std::exp2},
      {"expm1", std::expm1}, {"fabs", std::fabs},
      {"floor", std::floor}, {"log", std::log},
      {"log10", std::log10}, {"log1p", std::log1p},
      {"log2", std::log2},   {"nearbyint", std::nearbyint},
      {"rint", std::rint},   {"round", std::round},
      {"sin", std::sin},     {"sinh", std::sinh},
      {"sqrt", std::sqrt},   {"tan", std::tan},
      {"tanh", std::tanh},   {"trunc", std::trunc}};
  static const std::map<std::string, Real (*)(Real, Real)> of_two = {
      {"atan2", std::atan2}, {"copysign", std::copysign}, {"fdim", std::fdim},
      {"fmax", std::fmax},   {"fmin", std::fmin},         {"fmod", std::fmod},
      {"hypot", std::hypot}, {"pow", std::pow},           {"remainder", std::remainder}};
  const auto argument = [&](size_t index) { return static_cast<Real>(arguments[index].real); };
  if (arguments.size() == 1) return of_one.at(function)(argument(0));
  if (arguments.size() == 2) return of_two.at(function)(argument(0), argument(1));
  return std::fma(argument(0), argument(1), argument(2));
}

// A 16-bit float, from its definition and with no bit tricks, since this is the reference.
struct Format {
  explicit Format(Type type)
      : fraction_bits(type.kind == Type::Kind::Half ? 10 : 7),
        least_exponent(type.kind == Type::Kind::Half ? -14 : -126),
        one(int64_t{1} << static_cast<unsigned>(fraction_bits)),
        infinity(kSign - one) {}

  static constexpr int64_t kSign = 0x8000;
  int fraction_bits;
  int least_exponent;
  int64_t one;  // The hidden bit.
  int64_t infinity;
};

double from_storage(Type type, int64_t bits) {
  const Format format(type);
  const int64_t size = bits % Format::kSign;
  const int64_t above_least = std::max<int64_t>((size / format.one) - 1, 0);
  double value =
      std::ldexp(static_cast<double>(size - (above_least * format.one)),
                 static_cast<int>(above_least) + format.least_exponent - format.fraction_bits);
  if (size >= format.infinity) value = size == format.infinity ? HUGE_VAL : std::nan("");
  return bits >= Format::kSign ? -value : value;
}

int64_t to_storage(Type type, double value) {
  const Format format(type);
  const int64_t sign = std::signbit(value) ? Format::kSign : 0;
  if (!std::isfinite(value))
    return sign + format.infinity + (std::isnan(value) ? format.one / 2 : 0);
  const int exponent = std::max(std::ilogb(value), format.least_exponent);
  const int64_t digits = std::llrint(std::ldexp(std::abs(value), format.fraction_bits - exponent));
  return sign +
         std::min(((exponent - format.least_exponent) * format.one) + digits, format.infinity);
}

Number unary(const std::string& op, const Number& operand) {
  if (op == "!") return truth(!operand.is_true());
  if (operand.type.is_float()) return {operand.type, -operand.real};
  const auto bits = static_cast<uint64_t>(operand.integer);
  return wrapped(operand.type, op == "-" ? 0 - bits : ~bits);
}

Number binary(const std::string& op, const Number& left, const Number& right) {
  const Type type = left.type;
  const bool compares = op == "<" || op == ">" || op.ends_with('=');
  if (type.kind == Type::Kind::Unsigned) {
    const auto first = static_cast<uint64_t>(left.integer);
    const auto second = static_cast<uint64_t>(right.integer);
    return compares ? truth(compare(op, first, second))
                    : wrapped(type, compute_bits(op, first, second));
  }
  if (compares) {
    return truth(type.is_float() ? compare(op, left.real, right.real)
                                 : compare(op, left.integer, right.integer));
  }
  if (!type.is_float()) return wrapped(type, compute_bits(op, left.integer, right.integer));
  if (type.bits == 64) return {type, compute(op.front(), left.real, right.real)};
  return {type, compute(op.front(), static_cast<float>(left.real), static_cast<float>(right.real))};
}

Number math(const std::string& function, const std::vector<Number>& arguments) {
  const Type type = arguments.front().type;
  return {type,
          type.bits == 32 ? call<float>(function, arguments) : call<double>(function, arguments)};
}

}  // namespace

Number converted(Type type, const Number& value) {
  if (type.is_storage()) return {type, 0, to_storage(type, value.real)};
  if (value.type.is_storage()) return {type, from_storage(value.type, value.integer)};
  if (type == kAddressType && value.type.is_float())
    return wrapped(type, static_cast<uint64_t>(value.real));
  if (value.type == kAddressType && type.is_float()) {
    const auto number = static_cast<uint64_t>(value.integer);
    return {type, type.bits == 32 ? static_cast<float>(number) : static_cast<double>(number)};
  }
  if (!type.is_float()) {
    return wrapped(type,
                   static_cast<uint64_t>(value.type.is_float() ? static_cast<int64_t>(value.real)
                                                               : value.integer));
  }
  if (type.bits == 32)
    return {type, value.type.is_float() ? static_cast<float>(value.real)
                                        : static_cast<float>(value.integer)};
  return {type, value.type.is_float() ? value.real : static_cast<double>(value.integer)};
}

Number value_of(const Expr& node, const std::function<Number(const Expr&)>& leaf) {
  const auto operand = [&](size_t index) { return value_of(node->operands[index], leaf); };
  switch (node->kind) {
    case ExprKind::Literal:
      return converted(node->type, {node->type, node->real, node->integer});
    case ExprKind::Scalar:
    case ExprKind::IndexValue:
    case ExprKind::Load:
      return leaf(node);
    case ExprKind::Unary:
      return unary(node->name, operand(0));
    case ExprKind::Cast:
      return converted(node->type, operand(0));
    case ExprKind::Select:
      return operand(operand(0).is_true() ? 1 : 2);
    case ExprKind::Call:
      return math(node->name,
                  mapped(node->operands, [&](const Expr& own) { return value_of(own, leaf); }));
    case ExprKind::Gather:
      throw std::logic_error("only C has gathers");
    case ExprKind::Binary:
      break;
  }
  const Number left = operand(0);
  if (!expr::is_logical(node)) return binary(node->name, left, operand(1));
  const bool is_decided = left.is_true() == (node->name == "||");
  return truth((is_decided ? left : operand(1)).is_true());
}

}  // namespace tilewright::harness
