#include "frontend/text/values.h"

#include <charconv>
#include <cmath>

#include "ir/analysis/reductions.h"
#include "ir/core/arguments.h"
#include "ir/core/math_functions.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

using Kind = Term::Kind;

Type arithmetic_type(Type type) {
  return type.is_storage() ? kFloat : type;
}

bool is_condition(const Term& term) {
  static const Names operators = {"<", "<=", ">", ">=", "==", "!=", "&&", "||", "!"};
  return term.kind == Kind::Operator && contains(operators, term.text);
}

bool has_real_literal(const Term& term) {
  return term.kind == Kind::Real || term.text == "inf" ||
         std::ranges::any_of(term.parts, has_real_literal);
}

template <typename Number>
Number parse_number(const std::string& text, const Term& term, Type type) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) fail_at(term.location, "{} does not fit in {}", text, type.name());
  return value;
}

Expr literal(Type type, const Term& term, const std::string& sign) {
  const std::string text = sign + term.text;
  if (type.is_float()) {
    return expr::real(type, type.bits == 32 ? parse_number<float>(text, term, type)
                                            : parse_number<double>(text, term, type));
  }
  if (term.kind != Kind::Number)
    fail_at(term.location, "{} is no integer, and the type here is {}", text, type.name());
  const auto wanted = parse_number<int64_t>(text, term, type);
  Expr number = expr::integer(type, wanted);
  if (number->integer != wanted) fail_at(term.location, "{} does not fit in {}", text, type.name());
  return number;
}

// Where C's conversion is undefined, this one saturates, and gives 0 for NaN.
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

// Where C's integer division traps, this one gives 0 for a zero divisor, and otherwise wraps.
Expr divided(const std::string& op, const Expr& left, const Expr& right) {
  Expr plain = expr::binary(op, left, right);
  if (!expr::may_trap(plain)) return plain;
  const auto divisor_is = [&](int64_t value) {
    return expr::binary("==", right, expr::integer(right->type, value));
  };
  const Expr zero = expr::integer(left->type, 0);
  if (left->type.kind == Type::Kind::Signed)
    plain = expr::select(divisor_is(-1), op == "/" ? expr::unary("-", left) : zero, plain);
  return expr::select(divisor_is(0), zero, plain);
}

void require_arguments(const Term& call, size_t count) {
  const auto is_named = [](const Term& part) { return !part.keyword.empty(); };
  if (call.parts.size() != count || std::ranges::any_of(call.parts, is_named)) {
    fail_at(call.location, "{} takes {}", call.text, plural(count, "argument"));
  }
}

}  // namespace

isl::set domain_of(const std::vector<Loop>& loops) {
  isl::set domain = poly::always();
  for (const Loop& loop : loops)
    domain = domain.intersect(inside(Index::variable(loop.name), {0, loop.extent}));
  return domain;
}

IndexValues Values::indices() const {
  IndexValues known = scope_.sizes();
  for (const Loop& loop : loops_) known[loop.spelling] = Index::variable(loop.name);
  return known;
}

// Nothing for a term of literals alone.
std::optional<Type> Values::natural_type(const Term& term) const {
  if (term.kind == Kind::Name) {
    if (scope_.scalars().contains(term.text)) return scope_.scalars().at(term.text)->type;
    return indices().contains(term.text) ? std::optional(kIndexType) : std::nullopt;
  }
  if (term.kind == Kind::Element) return arithmetic_type(scope_.tensor(term).view.type);
  if (term.kind == Kind::Reduction) return natural_type(term.parts.back());
  if (const auto type = term.kind == Kind::Call ? element_type(term.text) : std::nullopt)
    return arithmetic_type(*type);
  if (is_condition(term)) return std::nullopt;
  for (const Term& part : term.parts) {
    if (const auto type = natural_type(part)) return type;
  }
  return std::nullopt;
}

Type Values::common_type(const std::vector<Term>& terms) const {
  for (const Term& term : terms) {
    if (const auto type = natural_type(term)) return *type;
  }
  return std::ranges::any_of(terms, has_real_literal) ? kDouble : kIndexType;
}

Expr Values::of_type(Type type, const Term& term) {
  if (type.is_storage()) return expr::cast(type, of_type(kFloat, term));
  Expr result = at_place(term.location, [&] { return value(type, term); });
  if (result->type != type) {
    const bool is_short = term.kind == Kind::Name || term.kind == Kind::Element;
    fail_at(term.location, "this is {}, where {} is needed; write {}({})",
            result->kind == ExprKind::IndexValue ? "an index" : result->type.name(), type.name(),
            type.name(), is_short ? print(term) : "...");
  }
  return result;
}

Expr Values::named(const Term& term) const {
  if (scope_.scalars().contains(term.text)) return scope_.scalars().at(term.text);
  const IndexValues known = indices();
  if (known.contains(term.text)) return expr::index_value(kIndexType, known.at(term.text));
  if (scope_.tensors().contains(term.text))
    fail("'{}' is a tensor, and needs subscripts", term.text);
  Names names = scope_.all_names();
  append(names, keys_of(known));
  fail("there is nothing called '{}'{}", term.text, suggestion(term.text, names));
}

void Values::require_inside(const Term& term, const Index& subscript, const Index& extent) const {
  const isl::set outside = domain_of(loops_)
                               .intersect(scope_.kernel().assumptions)
                               .subtract(inside(subscript, {0, extent}));
  if (outside.is_empty()) return;
  Names shown = filtered(mapped(loops_, &Loop::name),
                         [&](const std::string& loop) { return subscript.uses(loop); });
  for (const Loop& loop : loops_) {
    if (subscript.uses(loop.name)) append(shown, without(loop.extent.variables(), shown));
  }
  append(shown, without(subscript.variables(), shown));
  append(shown, without(extent.variables(), shown));
  const std::vector<int64_t> example = poly::small_example(outside, shown);
  IndexValues values;
  Names settings;
  for (size_t index = 0; index < shown.size(); ++index) {
    values[shown[index]] = example[index];
    settings.push_back(fmt::format("{} = {}", shown[index], example[index]));
  }
  fail_at(term.location, "the subscript {} can leave its tensor: {}it is {}, and the extent is {}",
          print(term), shown.empty() ? "" : "at " + joined(settings) + " ",
          subscript.substitute(values).text(), extent.substitute(values).text());
}

Expr Values::element(const Term& term) {
  const View& view = scope_.read(term);
  if (term.parts.size() != view.axes.size()) {
    fail("'{}' has {}, and here {}", term.text, plural(view.axes.size(), "dimension"),
         plural(term.parts.size(), "subscript"));
  }
  std::vector<Index> subscripts;
  for (const Term& part : term.parts) {
    const Index subscript = with_derived_sizes(scope_.kernel(), read_index(part, indices()));
    require_divisors(scope_.kernel(), part, indices(), scope_.kernel().sizes);
    if (!is_affine(subscript)) {
      fail_at(part.location,
              "the subscript {} is not affine: an iterator may be multiplied or divided by "
              "constants only",
              print(part));
    }
    require_inside(part, subscript, view.axes[subscripts.size()].extent);
    subscripts.push_back(subscript);
  }
  return expr::cast(arithmetic_type(view.type), view.load(subscripts));
}

Expr Values::condition(const Term& term) {
  if (!is_condition(term)) fail_at(term.location, "expected a comparison, such as 'x[i] > 0'");
  if (term.text == "!") return expr::unary("!", condition(term.parts[0]));
  const bool is_logical = term.text == "&&" || term.text == "||";
  const Type type = common_type(term.parts);
  const std::vector<Expr> sides = mapped(term.parts, [&](const Term& part) {
    return is_logical ? condition(part) : of_type(type, part);
  });
  return expr::binary(term.text, sides[0], sides[1]);
}

Expr Values::arithmetic(Type type, const Term& term) {
  if (is_condition(term))
    fail("a comparison is no number; write select(..., 1, 0), or convert it with {}(...)",
         type.name());
  const Term& first = term.parts.front();
  if (term.parts.size() == 1) {
    const bool is_literal = first.kind == Kind::Number || first.kind == Kind::Real;
    return is_literal ? literal(type, first, "-") : expr::unary("-", of_type(type, first));
  }
  const Expr left = of_type(type, first);
  const Expr right = of_type(type, term.parts[1]);
  if (type.is_float() && term.text == "%") return expr::call(type, "fmod", {left, right});
  return term.text == "/" || term.text == "%" ? divided(term.text, left, right)
                                              : expr::binary(term.text, left, right);
}

Expr Values::call(Type type, const Term& term) {
  const std::string& name = term.text;
  if (const auto target = element_type(name)) {
    require_arguments(term, 1);
    const Term& operand = term.parts.front();
    const Type result = arithmetic_type(*target);
    if (is_condition(operand))
      return expr::select(condition(operand), expr::number(result, 1), expr::number(result, 0));
    return converted(*target, of_type(natural_type(operand).value_or(
                                          result.is_float() ? result : common_type(term.parts)),
                                      operand));
  }
  if (name == "select") {
    require_arguments(term, 3);
    const Expr test = condition(term.parts[0]);
    const Expr if_true = of_type(type, term.parts[1]);
    return expr::select(test, if_true, of_type(type, term.parts[2]));
  }
  static const std::map<std::string, size_t> own = {{"abs", 1}, {"max", 2}, {"min", 2}};
  const auto arity = own.contains(name) ? own.at(name) : math_function_arity(name);
  if (!arity) {
    if (scope_.tensors().contains(name)) fail("'{0}' is a tensor; write {0}[...]", name);
    static const Names whole_tensor_ops = {"pad", "slice", "pack", "unpack"};
    if (contains(whole_tensor_ops, name))
      fail("{0} gives a whole tensor; name it first with 'let t = {0}(...)'", name);
    Names known = math_function_names();
    append(known, {"abs", "max", "min", "select"});
    fail("there is no function '{}'{}", name, suggestion(name, known));
  }
  require_arguments(term, *arity);
  if (!type.is_float() && !own.contains(name))
    fail("{} needs floats, and the type here is {}", name, type.name());
  const std::vector<Expr> arguments =
      mapped(term.parts, [&](const Term& part) { return of_type(type, part); });
  if (name == "max" || name == "min")
    return combine(name == "max" ? Combiner::Maximum : Combiner::Minimum, arguments[0],
                   arguments[1]);
  // Some compilers would do this and others would not, and libm rounds otherwise.
  const Expr one = expr::number(type, 1);
  if (name == "pow" && expr::same(arguments[1], expr::number(type, 2)))
    return expr::binary("*", arguments[0], arguments[0]);
  if (name == "pow" && expr::same(arguments[1], expr::number(type, -1)))
    return expr::binary("/", one, arguments[0]);
  if (name != "abs" || type.is_float())
    return expr::call(type, name == "abs" ? "fabs" : name, arguments);
  if (type.kind == Type::Kind::Unsigned) return arguments[0];
  return expr::select(expr::binary("<", arguments[0], expr::integer(type, 0)),
                      expr::unary("-", arguments[0]), arguments[0]);
}

Expr Values::value(Type type, const Term& term) {
  switch (term.kind) {
    case Kind::Number:
    case Kind::Real:
      return literal(type, term, "");
    case Kind::Name:
      return term.text == "inf" && !natural_type(term) ? literal(type, term, "") : named(term);
    case Kind::Element:
      return element(term);
    case Kind::Operator:
      return arithmetic(type, term);
    case Kind::Call:
      return call(type, term);
    case Kind::Reduction:
      return reduce_(term, type);
    default:
      fail("expected a value, found a list");
  }
}

}  // namespace tilewright::text
