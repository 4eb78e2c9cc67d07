#include "frontend/text/values.h"

#include <span>

#include "frontend/text/bounds.h"
#include "frontend/text/nests.h"
#include "frontend/text/numbers.h"
#include "frontend/text/ranges.h"
#include "frontend/text/tensor_ops.h"
#include "frontend/text/terms.h"
#include "ir/core/conditions.h"
#include "ir/core/math_functions.h"
#include "ir/kernel/arguments.h"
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

bool is_shift(const Term& term) {
  return term.text == "<<" || term.text == ">>";
}

void require_arguments(const Term& call, size_t count) {
  const auto is_named = [](const Term& part) { return !part.keyword.empty(); };
  if (call.parts.size() != count || std::ranges::any_of(call.parts, is_named)) {
    fail_at(call.location, "{} takes {}", call.text, plural(count, "argument"));
  }
}

}  // namespace

const Named* Values::find(const std::string& name) const {
  if (locals_.contains(name)) return &locals_.at(name);
  return !is_in_function_ && scope_.scalars().contains(name) ? &scope_.scalars().at(name) : nullptr;
}

const FunctionSyntax* Values::function_called(const std::string& name) const {
  const std::vector<FunctionSyntax>& all = scope_.build().file.functions;
  const auto found =
      std::ranges::find(all, name, [](const FunctionSyntax& own) { return own.name.text; });
  return found == all.end() ? nullptr : &*found;
}

std::optional<Type> Values::natural_type(const Term& term) const {
  if (term.kind == Kind::Name) {
    if (const Named* known = find(term.text)) return known->type;
    if (!is_in_function_ && indices_of(scope_, loops_).contains(term.text)) return kIndexType;
    return term.text == "true" || term.text == "false" ? std::optional(kBool) : std::nullopt;
  }
  if (term.kind == Kind::Element) {
    if (is_in_function_)
      fail_at(term.location, "a function computes on scalars, and reads no tensor");
    return arithmetic_type(scope_.tensor(term).operand.type());
  }
  if (term.kind == Kind::Reduction) {
    if (term.text.starts_with("arg")) return kIndexType;
    Values inner = *this;
    for (const Term& part : std::span(term.parts).first(term.parts.size() - 1)) {
      if (part.keyword.empty())
        inner.loops_.push_back({iterator_of(part).text, iterator_of(part).text});
    }
    return inner.natural_type(term.parts.back());
  }
  if (term.kind == Kind::Call) {
    if (const auto type = element_type(term.text)) return arithmetic_type(*type);
    if (const FunctionSyntax* function = function_called(term.text))
      return read_type(function->type);
  }
  if (is_condition(term)) return kBool;
  if (is_shift(term)) return natural_type(term.parts.front());
  for (size_t index = term.text == "select" ? 1 : 0; index < term.parts.size(); ++index) {
    if (const auto type = natural_type(term.parts[index])) return type;
  }
  return std::nullopt;
}

bool Values::is_real(const Term& term) const {
  const Named* known = term.kind == Kind::Name ? find(term.text) : nullptr;
  return term.kind == Kind::Real || term.text == "inf" || term.text == "nan" ||
         (known != nullptr && known->is_real) ||
         std::ranges::any_of(term.parts, [&](const Term& part) { return is_real(part); });
}

Type Values::common_type(const std::vector<Term>& terms) const {
  for (const Term& term : terms) {
    if (const auto type = natural_type(term)) return *type;
  }
  return std::ranges::any_of(terms, [&](const Term& own) { return is_real(own); }) ? kDouble
                                                                                   : kIndexType;
}

Expr Values::of_type(Type type, const Term& term) {
  if (type.is_storage()) return expr::cast(type, of_type(kFloat, term));
  if (type == kBool)
    return expr::select(condition(term), expr::number(kByte, 1), expr::number(kByte, 0));
  if (term.kind != Kind::Operator ? natural_type(term) == kBool : is_condition(term)) {
    fail_at(term.location, "a {} is no number; write select(..., 1, 0), or convert it with {}(...)",
            is_condition(term) ? "comparison" : "bool", type.name());
  }
  Expr result = at_place(term.location, [&] { return value(type, term); });
  if (result->type != type) {
    const bool is_short = term.kind == Kind::Name || term.kind == Kind::Element;
    fail_at(term.location, "this is {}, where {} is needed; write {}({})",
            result->kind == ExprKind::IndexValue ? "an index" : result->type.name(), type.name(),
            type.name(), is_short ? print(term) : "...");
  }
  // A short term may repeat its operands, and three such parts must fit one expression.
  return for_several_uses({.text = "part", .location = term.location}, result, expr::kMaxSize / 4);
}

Expr Values::named(Type type, const Term& term) {
  if (const Named* known = find(term.text))
    return known->type ? known->value : of_type(type, known->literal);
  const IndexValues known = is_in_function_ ? IndexValues{} : indices_of(scope_, loops_);
  if (known.contains(term.text)) return expr::index_value(kIndexType, known.at(term.text));
  if (term.text == "inf" || term.text == "nan") return literal(type, term, "");
  if (term.text == "true" || term.text == "false")
    return expr::number(kByte, term.text == "true" ? 1 : 0);
  Names names = keys_of(locals_);
  if (!is_in_function_) {
    if (scope_.tensors().contains(term.text))
      fail("'{}' is a tensor, and needs subscripts", term.text);
    append(names, scope_.all_names());
    append(names, keys_of(known));
  }
  fail("there is nothing called '{}'{}", term.text, suggestion(term.text, names));
}

// True where it is not known before the equation runs.
bool Values::reads_own_writes(const Expr& value) const {
  if (target_.second) return contains(expr::loads(value), target_.second->access);
  return has_running_value(value) ||
         (!is_written_once_ && contains(mapped(expr::loads(value), &Access::tensor), owner_));
}

// Subscripts from data are tested before the equation, and so under just the tests known by then.
void Values::select_by(const Expr& test) {
  for (const Expr& own : conjuncts(test)) {
    if (!reads_own_writes(own)) selected_by_.push_back(own);
  }
}

Expr Values::condition(const Term& term) {
  if (natural_type(term) != kBool)
    fail_at(term.location, "expected a comparison, such as 'x[i] > 0', or a bool");
  if (!is_condition(term)) {
    const Expr byte = at_place(term.location, [&] { return value(kBool, term); });
    return expr::binary("!=", byte, expr::number(kByte, 0));
  }
  if (term.text == "!") return expr::unary("!", condition(term.parts[0]));
  if (term.text != "&&" && term.text != "||") {
    const Type type = common_type(term.parts);
    const Expr left = of_type(type, term.parts[0]);
    return expr::binary(term.text, left, of_type(type, term.parts[1]));
  }
  const Expr first = condition(term.parts[0]);
  Values rest = *this;
  append(rest.known_, margins_of(term.parts[0], term.text == "&&"));
  rest.select_by(term.text == "&&" ? first : expr::unary("!", first));
  return expr::binary(term.text, first, rest.condition(term.parts[1]));
}

bool Values::is_of_indices(const Term& term) const {
  if (term.kind == Kind::Name) {
    const Named* known = find(term.text);
    return !is_in_function_ && (known == nullptr || !known->type) &&
           indices_of(scope_, loops_).contains(term.text);
  }
  if (term.kind == Kind::Number) return term.text.size() < 12;
  // Values and indices round alike only where the dividend is not negative.
  if (term.kind == Kind::Operator && (term.text == "/" || term.text == "%")) {
    if (!is_of_indices(term.parts[0]) || !is_of_indices(term.parts[1])) return false;
    const IndexValues known = indices_of(scope_, loops_);
    const Index margin =
        min(read_index(term.parts[0], known), read_index(term.parts[1], known) - 1);
    return is_affine(margin) &&
           domain_of(loops_).intersect(scope_.kernel().assumptions).is_subset(at_most(0, margin));
  }
  return is_exact_on_indices(term) &&
         std::ranges::all_of(term.parts, [&](const Term& part) { return is_of_indices(part); });
}

// What is known not to be negative where the condition holds, or where it fails.
std::vector<Index> Values::margins_of(const Term& condition, bool holds) const {
  if (!is_condition(condition)) return {};
  const std::vector<Term>& parts = condition.parts;
  if (condition.text == "!") return margins_of(parts[0], !holds);
  if (condition.text == "&&" || condition.text == "||") {
    std::vector<Index> first = margins_of(parts[0], holds);
    const std::vector<Index> second = margins_of(parts[1], holds);
    if (holds == (condition.text == "&&")) {
      append(first, second);
      return first;
    }
    if (first.size() != 1 || second.size() != 1) return {};
    return {max(first.front(), second.front())};
  }
  if (!is_of_indices(parts[0]) || !is_of_indices(parts[1])) return {};
  const Index margin =
      with_derived_sizes(scope_.kernel(), read_margin(condition, indices_of(scope_, loops_)));
  return {holds ? margin : -1 - margin};
}

Expr Values::selection(Type type, const Term& term) {
  require_arguments(term, 3);
  const Expr test = condition(term.parts[0]);
  const auto arm = [&](bool holds) {
    Values inner = *this;
    append(inner.known_, margins_of(term.parts[0], holds));
    inner.select_by(holds ? test : expr::unary("!", test));
    return inner.of_type(type, term.parts[holds ? 1 : 2]);
  };
  const Expr if_true = arm(true);
  return expr::select(test, if_true, arm(false));
}

Expr Values::repeated(Type type, const Term& term) {
  constexpr size_t kLargest = 300;
  return for_several_uses({.text = "operand", .location = term.location}, of_type(type, term),
                          kLargest);
}

Expr Values::arithmetic(Type type, const Term& term) {
  const std::string& op = term.text;
  const bool is_bitwise = op == "&" || op == "|" || op == "^";
  if (type == kBool && !is_bitwise) fail("'{}' needs numbers; convert a bool with i32(...)", op);
  if (type.is_float() && (is_bitwise || op == "~" || is_shift(term)))
    fail("'{}' needs integers, and the type here is {}", op, type.name());
  const Term& first = term.parts.front();
  if (term.parts.size() == 1) {
    const bool is_literal = op == "-" && (first.kind == Kind::Number || first.kind == Kind::Real ||
                                          (first.kind == Kind::Name && first.text == "inf" &&
                                           !scope_.has("inf") && find("inf") == nullptr));
    return is_literal ? literal(type, first, "-") : expr::unary(op, of_type(type, first));
  }
  const bool repeats = !type.is_float() && (op == "/" || op == "%" || is_shift(term));
  const Expr left = repeats ? repeated(type, first) : of_type(type, first);
  if (is_shift(term)) {
    const Type counted = natural_type(term.parts[1]).value_or(kInt);
    return shifted(
        op, left, repeated(counted.is_float() || counted == kBool ? kInt : counted, term.parts[1]));
  }
  const Expr right = repeats ? repeated(type, term.parts[1]) : of_type(type, term.parts[1]);
  if (type.is_float() && op == "%") return expr::call(type, "fmod", {left, right});
  return op == "/" || op == "%" ? divided(op, left, right) : expr::binary(op, left, right);
}

Expr Values::conversion(Type target, const Term& operand) {
  const Type result = stored_type(arithmetic_type(target));
  const auto from = natural_type(operand);
  const auto as_number = [&](const Expr& test) {
    return expr::select(test, expr::number(result, 1), expr::number(result, 0));
  };
  if (from == kBool) return as_number(condition(operand));
  const bool is_wide = result.bits == 64 && !is_real(operand);
  const Type given = from.value_or(result.is_float() || is_wide ? result : common_type({operand}));
  const Expr number =
      given.is_float() && !result.is_float() ? repeated(given, operand) : of_type(given, operand);
  if (target == kBool) return as_number(expr::binary("!=", number, expr::number(number->type, 0)));
  return converted(target, number);
}

// Each use of a name repeats its value, so a chain of them would grow exponentially.
Expr Values::for_several_uses(const Term& name, const Expr& value, size_t largest) const {
  if (value->size <= largest || reads_own_writes(value)) return value;
  Loops used;
  IndexValues firsts;
  for (auto loop = loops_.rbegin(); loop != loops_.rend(); ++loop) {
    const auto is_bounded = [&](const Loop& own) {
      return std::ranges::any_of(own.margins,
                                 [&](const Index& margin) { return margin.uses(loop->name); });
    };
    if (expr::uses(value, loop->name) || !loop->margins.empty() ||
        std::ranges::any_of(used, is_bounded)) {
      used.insert(used.begin(), *loop);
    } else if (!expr::loads(value).empty() && loop->extent.constant().value_or(0) < 1) {
      // Its reads stay inside only where this loop runs at all.
      used.insert(used.begin(), *loop)->extent = min(loop->extent, 1);
      firsts[loop->name] = 0;
    }
  }
  return expr::substitute(add_copy(scope_, owner_ + "_" + name.text, used, value, name.location),
                          firsts);
}

Expr Values::result_of(const FunctionSyntax& function, const std::vector<Expr>& arguments) const {
  Build& build = scope_.build();
  build.enter(function.name.text);
  Values body(scope_, loops_, owner_, {.is_written_once = is_written_once_});
  body.is_in_function_ = true;
  const auto add = [&](const Term& name, const Named& value) {
    if (!body.locals_.try_emplace(name.text, value).second)
      fail_at(name.location, "'{}' is declared already", name.text);
  };
  for (size_t index = 0; index < arguments.size(); ++index)
    add(function.arguments[index].name,
        {read_type(function.arguments[index].type),
         for_several_uses(function.arguments[index].name, arguments[index])});
  for (const auto& [name, term] : function.lets) {
    const auto type = body.natural_type(term);
    const Expr value = body.of_type(body.common_type({term}), term);
    add(name, {type, type ? for_several_uses(name, value) : value, term, body.is_real(term)});
  }
  Expr result = body.of_type(read_type(function.type), function.value);
  build.callers.pop_back();
  return result;
}

Expr Values::call(Type type, const Term& term) {
  const std::string& name = term.text;
  if (const auto target = element_type(name)) {
    require_arguments(term, 1);
    return conversion(*target, term.parts.front());
  }
  if (name == "select") return selection(type, term);
  if (const FunctionSyntax* function = function_called(name)) {
    require_arguments(term, function->arguments.size());
    std::vector<Expr> arguments;
    arguments.reserve(term.parts.size());
    for (const Declaration& own : function->arguments)
      arguments.push_back(of_type(read_type(own.type), term.parts[arguments.size()]));
    return result_of(*function, arguments);
  }
  const auto arity = arity_of(name);
  if (!arity) {
    if (scope_.tensors().contains(name)) fail("'{0}' is a tensor; write {0}[...]", name);
    if (gives_tensors(scope_.build(), name))
      fail("{0} gives a whole tensor; name it first with 'let t = {0}(...)'", name);
    Names known = math_function_names();
    append(known, {"abs", "max", "min", "select"});
    for (const FunctionSyntax& own : scope_.build().file.functions) known.push_back(own.name.text);
    fail("there is no function '{}'{}", name, suggestion(name, known));
  }
  require_arguments(term, *arity);
  if (!type.is_float() && math_function_arity(name))
    fail("{} needs floats, and the type here is {}", name, type.name());
  const bool is_choice = !math_function_arity(name);
  return applied(name, mapped(term.parts, [&](const Term& part) {
                   return is_choice ? repeated(type, part) : of_type(type, part);
                 }));
}

// Such a term becomes an op that runs first.
void Values::require_own_op(const Term& term, const char* what) const {
  if (is_in_function_) fail("a function computes on scalars, and cannot hold {}", what);
  for (const auto& [name, value] : locals_) {
    if (mentions(term, name)) fail("{} cannot depend on the running value '{}'", what, name);
  }
}

Expr Values::value(Type type, const Term& term) {
  switch (term.kind) {
    case Kind::Number:
    case Kind::Real:
      return literal(type, term, "");
    case Kind::Name:
      return named(type, term);
    case Kind::Element:
      return element(term);
    case Kind::Operator:
      return arithmetic(type, term);
    case Kind::Call:
      return call(type, term);
    case Kind::Reduction:
      require_own_op(term, "a reduction");
      return add_reduction(scope_, loops_, {known_, selected_by_}, owner_, term, type);
    default:
      fail("expected a value, found a list");
  }
}

}  // namespace tilewright::text
