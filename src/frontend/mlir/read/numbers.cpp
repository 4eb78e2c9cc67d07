#include "frontend/mlir/read/numbers.h"

#include <cmath>

#include "ir/core/math_functions.h"
#include "support/error.h"

namespace tilewright::from_mlir {
namespace {

using graph::binary;
using graph::call;
using graph::converted;
using graph::integer;
using graph::kTruth;
using graph::select;
using graph::unary;
using graph::Value;
using graph::Values;

Type with_sign(Type type, bool is_signed) {
  return {is_signed ? Type::Kind::Signed : Type::Kind::Unsigned, std::max(type.bits, 8)};
}

// MLIR's integers have no sign. Each op says how it takes them, and a true `i1` is 1 or -1.
Value taken(const Value& value, bool is_signed) {
  const Value number = converted(with_sign(value->type, is_signed), value);
  return is_signed && value->type == kTruth ? unary("-", number) : number;
}

Value truncated(Type type, const Value& value) {
  if (type != kTruth || value->type == kTruth) return converted(type, value);
  return binary("!=", binary("&", value, integer(value->type, 1)), integer(value->type, 0));
}

Value with(const std::string& op, const Value& value, int64_t number) {
  return binary(op, value, integer(value->type, number));
}

Value float_comparison(const std::string& predicate, const Value& a, const Value& b) {
  static const std::map<std::string, std::string> ordered = {
      {"oeq", "=="}, {"ogt", ">"}, {"oge", ">="}, {"olt", "<"}, {"ole", "<="}, {"une", "!="}};
  static const std::map<std::string, std::string> opposites = {{"ueq", "one"}, {"ugt", "ole"},
                                                               {"uge", "olt"}, {"ult", "oge"},
                                                               {"ule", "ogt"}, {"uno", "ord"}};
  if (ordered.contains(predicate)) return binary(ordered.at(predicate), a, b);
  if (opposites.contains(predicate))
    return unary("!", float_comparison(opposites.at(predicate), a, b));
  if (predicate == "one") return binary("||", binary("<", a, b), binary(">", a, b));
  if (predicate == "ord") return binary("&&", binary("==", a, a), binary("==", b, b));
  return integer(kTruth, predicate == "true" ? 1 : 0);
}

Value integer_comparison(const std::string& predicate, const Value& a, const Value& b) {
  static const std::map<std::string, std::string> operators = {
      {"eq", "=="}, {"ne", "!="}, {"lt", "<"}, {"le", "<="}, {"gt", ">"}, {"ge", ">="}};
  const bool is_signed = !predicate.starts_with('u');
  return binary(operators.at(predicate.substr(predicate.size() - 2)), taken(a, is_signed),
                taken(b, is_signed));
}

// Beside a constant, a NaN and the sign of a zero take no test of their own.
Value extreme(bool is_maximum, const Value& a, const Value& b) {
  for (const auto& [bound, other] : {std::pair(a, b), {b, a}}) {
    const double number = graph::constant_of(bound).value_or(graph::Number{NAN}).real;
    if (!std::isnan(number) && (number != 0 || std::signbit(number) != is_maximum))
      return select(binary(is_maximum ? "<=" : ">=", other, bound), bound, other);
  }
  return call(is_maximum ? "maximumf" : "minimumf", {a, b});
}

// By squaring, from the lowest bit up, as LLVM does.
Value power(const Value& base, uint64_t exponent) {
  Value result;
  for (Value square = base; exponent != 0; exponent >>= 1U, square = binary("*", square, square)) {
    if ((exponent & 1U) != 0) result = result ? binary("*", result, square) : square;
  }
  return result ? result : integer(base->type, 1);
}

Value power(const Value& base, const Value& exponent) {
  const Value one = integer(base->type, 1);
  const Value bits = taken(call("abs", {exponent}), false);
  Value result = one;
  Value square = base;
  for (int bit = 0; bit < bits->type.bits; ++bit, square = binary("*", square, square))
    result = binary("*", result,
                    select(with("!=", with("&", with(">>", bits, bit), 1), 0), square, one));
  return select(with("<", exponent, 0), binary("/", one, result), result);
}

Value integer_power(const Application& own) {
  const Value& base = own.operands[0];
  const auto exponent = graph::constant_of(own.operands[1]);
  const bool is_real = base->type.is_float();
  if (!exponent && is_real) return power(base, taken(own.operands[1], true));
  if (!exponent) fail("'{}' is supported only with a constant exponent", own.op);
  const auto bits = static_cast<uint64_t>(exponent->integer);
  if (exponent->integer >= 0) return power(base, bits);
  if (is_real) return binary("/", integer(base->type, 1), power(base, 0 - bits));
  return select(with("==", call("abs", {base}), 1), power(base, bits & 1U), integer(base->type, 0));
}

Value count_of_ones(Value bits) {
  const int width = bits->type.bits;
  bits = binary("-", bits, with("&", with(">>", bits, 1), 0x5555555555555555));
  bits = binary("+", with("&", bits, 0x3333333333333333),
                with("&", with(">>", bits, 2), 0x3333333333333333));
  bits = with("&", binary("+", bits, with(">>", bits, 4)), 0x0F0F0F0F0F0F0F0F);
  return with(">>", with("*", bits, 0x0101010101010101), width - 8);
}

Value bit_count(const std::string& op, const Value& operand) {
  if (operand->type == kTruth) return op == "ctpop" ? operand : unary("!", operand);
  Value bits = taken(operand, false);
  if (op == "cttz") bits = binary("&", unary("~", bits), with("-", bits, 1));
  for (int shift = 1; op == "ctlz" && shift < bits->type.bits; shift *= 2)
    bits = binary("|", bits, with(">>", bits, shift));
  return count_of_ones(op == "ctlz" ? unary("~", bits) : bits);
}

// The upper half of a product that is twice as wide.
Value high_product(const Value& a, const Value& b, bool is_signed) {
  constexpr int kHalf = 32;
  const Type wide = with_sign(graph::kLong, is_signed);
  if (a->type.bits < wide.bits) {
    return with(
        ">>",
        binary("*", converted(wide, taken(a, is_signed)), converted(wide, taken(b, is_signed))),
        a->type.bits);
  }
  const auto low = [](const Value& own) { return with("&", taken(own, false), UINT32_MAX); };
  const auto high = [&](const Value& own) { return with(">>", taken(own, is_signed), kHalf); };
  const auto times = [&](const Value& x, const Value& y) {
    return binary("*", converted(wide, x), converted(wide, y));
  };
  const Value carry = with(">>", binary("*", low(a), low(b)), kHalf);
  const Value first = binary("+", times(high(a), low(b)), converted(wide, carry));
  const Value second = binary("+", times(low(a), high(b)), converted(wide, low(first)));
  return binary("+", binary("+", times(high(a), high(b)), high(first)), high(second));
}

Value rounded_quotient(const std::string& op, const Value& a, const Value& b) {
  if (op == "ceildivui") {
    return select(with("==", a, 0), a, with("+", binary("/", with("-", a, 1), b), 1));
  }
  return call(op == "floordivsi" ? "floor_div" : "ceil_div",
              {converted(graph::kLong, a), converted(graph::kLong, b)});
}

Value on_integers(const std::string& op, const Values& operands) {
  static const std::map<std::string, std::string> operators = {
      {"addi", "+"},  {"subi", "-"},   {"muli", "*"},  {"andi", "&"},  {"ori", "|"},
      {"xori", "^"},  {"divsi", "/"},  {"divui", "/"}, {"remsi", "%"}, {"remui", "%"},
      {"shli", "<<"}, {"shrsi", ">>"}, {"shrui", ">>"}};
  const Value a = taken(operands.front(), !op.ends_with("ui"));
  const Value b = taken(operands.back(), !op.ends_with("ui"));
  if (operands.front()->type == kTruth && (op == "andi" || op == "ori"))
    return binary(op == "andi" ? "&&" : "||", operands[0], operands[1]);
  if (operands.front()->type == kTruth && op == "xori")
    return select(operands[1], unary("!", operands[0]), operands[0]);
  if (operators.contains(op)) return binary(operators.at(op), a, b);
  if (op == "maxsi" || op == "maxui" || op == "minsi" || op == "minui")
    return call(op.substr(0, 3), {a, b});
  if (op == "ceildivui" || op == "ceildivsi" || op == "floordivsi")
    return rounded_quotient(op, a, b);
  if (op == "ctlz" || op == "cttz" || op == "ctpop") return bit_count(op, operands[0]);
  return op == "absi" ? call("abs", {a}) : nullptr;
}

Value classified(const std::string& op, const Value& operand, Type type) {
  const Value size = call("abs", {operand});
  Value is_finite = binary("<", size, graph::real(size->type, HUGE_VAL));
  if (op == "isnan") return binary("!=", operand, operand);
  if (op == "isinf") return binary("==", size, graph::real(size->type, HUGE_VAL));
  if (op == "isfinite") return is_finite;
  const int least = type == kDouble ? -1022 : type.kind == Type::Kind::Half ? -14 : -126;
  return binary("&&", is_finite, binary(">=", size, graph::real(size->type, std::ldexp(1, least))));
}

Value on_floats(const std::string& op, Type type, const Values& operands) {
  static const std::map<std::string, std::string> operators = {
      {"addf", "+"}, {"subf", "-"}, {"mulf", "*"}, {"divf", "/"}, {"remf", "%"}};
  static const std::map<std::string, std::string> functions = {{"absf", "abs"},
                                                               {"powf", "pow"},
                                                               {"maxnumf", "fmax"},
                                                               {"minnumf", "fmin"},
                                                               {"roundeven", "nearbyint"}};
  const Value& a = operands.front();
  if (operators.contains(op)) return binary(operators.at(op), a, operands[1]);
  if (functions.contains(op)) return call(functions.at(op), operands);
  if (math_function_arity(op) == operands.size()) return call(op, operands);
  if (op == "maximumf" || op == "minimumf") return extreme(op == "maximumf", a, operands[1]);
  if (op == "clampf") return extreme(true, extreme(false, a, operands[2]), operands[1]);
  if (op == "rsqrt") return binary("/", integer(a->type, 1), converted(type, call("sqrt", {a})));
  return op == "negf" ? unary("-", a) : nullptr;
}

// Through f32, a value just beside a tie would be rounded twice.
Value narrowed(Type type, const Value& wide) {
  const bool is_half = type.kind == Type::Kind::Half;
  const double step = std::ldexp(1, is_half ? 5 : 120);
  const double most = std::ldexp(1, is_half ? 16 : 128) - step;
  const Value size = call("abs", {wide});
  const auto rounded = [&](const Value& own) {
    return converted(kDouble, converted(type, converted(kFloat, own)));
  };
  const Value near = rounded(size);
  const Value mirrored =
      binary("-", with("*", converted(kDouble, converted(kFloat, size)), 2), near);
  const auto distance = [&](const Value& own) { return call("abs", {binary("-", own, size)}); };
  const Value is_nearer = binary("&&", binary("==", rounded(mirrored), mirrored),
                                 binary("<", distance(mirrored), distance(near)));
  const Value is_last = binary("&&", binary(">", size, graph::real(kDouble, most)),
                               binary("<", size, graph::real(kDouble, most + (step / 2))));
  return converted(
      kFloat,
      call("copysign",
           {select(is_last, graph::real(kDouble, most), select(is_nearer, mirrored, near)), wide}));
}

Value conversion(const std::string& op, Type type, const Value& operand) {
  if (op == "extsi" || op == "index_cast" || op == "trunci")
    return truncated(type, taken(operand, true));
  if (op == "extui" || op == "index_castui") return truncated(type, taken(operand, false));
  if (op == "sitofp" || op == "uitofp") return converted(type, taken(operand, op == "sitofp"));
  if (op == "fptosi" || op == "fptoui")
    return truncated(type, converted(with_sign(type, op == "fptosi"), operand));
  if (op == "truncf" && type.is_storage() && operand->type == kDouble)
    return narrowed(type, operand);
  if (op == "truncf" || op == "extf") return converted(type, operand);
  return nullptr;
}

Values with_two_results(const std::string& op, const Application& own) {
  const Value& a = own.operands.front();
  const Value& b = own.operands.back();
  if (op == "sincos")
    return {converted(own.type, call("sin", {a})), converted(own.type, call("cos", {a}))};
  if (op == "addui_extended") {
    const Value sum = truncated(own.type, on_integers("addi", own.operands));
    return {sum, integer_comparison("ult", sum, a)};
  }
  if (op != "mulsi_extended" && op != "mului_extended") return {};
  return {truncated(own.type, on_integers("muli", own.operands)),
          truncated(own.type, high_product(a, b, op == "mulsi_extended"))};
}

}  // namespace

Values apply(const Application& application) {
  const auto& [name, type, operand_type, operands, predicate] = application;
  const std::string op = name.substr(name.find('.') + 1);
  if (Values pair = with_two_results(op, application); !pair.empty()) return pair;
  if (op == "select") return {select(operands[0], operands[1], operands[2])};
  if (op == "cmpf") return {float_comparison(predicate, operands[0], operands[1])};
  if (op == "cmpi") return {integer_comparison(predicate, operands[0], operands[1])};
  if (op.starts_with("is")) return {classified(op, operands[0], operand_type)};
  Value value = conversion(op, type, operands[0]);
  if (value) return {value};
  const bool is_real = operands[0]->type.is_float();
  if (op == "fpowi" || op == "ipowi") {
    value = integer_power(application);
  } else if (op == "bitcast" || op == "unrealized_conversion_cast") {
    const bool keeps_bits =
        type == operand_type ||
        (!is_real && !graph::computed_as(type).is_float() && type.bits == operands[0]->type.bits);
    value = keeps_bits ? operands[0] : nullptr;
  } else {
    value = is_real ? on_floats(op, type, operands) : on_integers(op, operands);
  }
  return value ? Values{truncated(type, value)} : Values{};
}

}  // namespace tilewright::from_mlir
