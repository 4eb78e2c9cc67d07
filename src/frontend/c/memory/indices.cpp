#include "frontend/c/memory/indices.h"

#include <bit>

#include "frontend/c/state/strides.h"
#include "ir/analysis/narrowing.h"
#include "ir/core/conditions.h"

namespace tilewright::clang_c {
namespace {

constexpr int kLargestShift = 61;

// The same element, whatever guards it.
std::string offer_key(const Expr& value) {
  return value->kind == ExprKind::Load ? value->access.text()
                                       : value->type.name() + " " + expr::text(value);
}

// `value` where every margin is at least zero, and otherwise zero.
Index gated(const std::vector<Index>& margins, Index value) {
  for (const Index& margin : margins) value = Index::apply(Index::Kind::Gate, margin, value);
  return value;
}

bool has_gate(const Index& index) {
  return std::ranges::any_of(index.terms(), [](const Index::Term& term) {
    return std::ranges::any_of(term.factors,
                               [](const auto& own) { return own->kind == Index::Kind::Gate; });
  });
}

}  // namespace

bool Indices::wraps(Type type) const {
  return type.kind == Type::Kind::Unsigned || type.bits < 32 ||
         lifting_.syntax.context.getLangOpts().isSignedOverflowDefined();
}

void Indices::require(const isl::set& condition) {
  violations_.where = violations_.where.unite(lifting_.reach.domain.subtract(condition));
}

void Indices::require_fits(const Index& value, Type type) {
  const Index linear = with_derived_sizes(lifting_.kernel(), value);
  if (is_affine(linear)) {
    require(inside(linear, values_of(type)));
  } else {
    violations_.polynomials.push_back({value, values_of(type), lifting_.reach.domain});
  }
}

// True where a test for the violation would fail for all sizes that are worth tiling.
bool Indices::is_inevitable(const isl::set& violation) const {
  constexpr int64_t kModest = 8;
  const Reach& reach = lifting_.reach;
  const isl::set unsafe = poly::exists(violation.intersect(reach.domain), reach.loops);
  if (unsafe.is_empty()) return false;
  isl::set usual = poly::exists(reach.domain, reach.loops);
  for (const std::string& size : poly::variables_of(unsafe)) {
    const isl::set larger = usual.intersect(at_most(kModest, Index::variable(size)));
    if (!larger.is_empty()) usual = larger;
  }
  return usual.is_subset(unsafe);
}

void Indices::offer(const Expr& value, std::function<Expr()> as_input) {
  offers_[offer_key(value)] = std::move(as_input);
}

Expr Indices::input_for(const Expr& value) const {
  const auto offer = offers_.find(offer_key(value));
  return offer == offers_.end() ? nullptr : offer->second();
}

Expr Indices::lasting(const Expr& value) {
  bool lasts = true;
  const Expr result = expr::rewrite(value, [&](const Expr& node) -> Expr {
    if (node->kind != ExprKind::Load && node->kind != ExprKind::Call && !expr::may_trap(node))
      return nullptr;
    Expr input = input_for(node);
    // A remainder that wraps a subscript around is resolved where it is used.
    lasts = lasts && (input || (expr::may_trap(node) && lifting_.reach.is_certain));
    return input;
  });
  return lasts ? result : nullptr;
}

void Indices::specialize(const Index& index, const Names& loops, const isl::set& domain) {
  const Names moving = filtered(loops, [&](const std::string& loop) { return index.uses(loop); });
  for (const Index::Term& term : index.terms()) {
    for (const auto& factor : term.factors) {
      for (const Index& operand : factor->operands) specialize(operand, loops, domain);
    }
    const Index own(term);
    if (term.factors.size() < 2 || !moves(own, loops)) continue;
    // A size that bounds a loop is an extent. Of the others, the outermost loop's is its stride.
    for (const std::string& size : without(own.variables(), loops))
      inputs_.specialize(size, !contains(poly::variables_of(domain), size),
                         own.uses(moving.front()));
  }
}

Index Indices::exact(const Expr& value) {
  const Integer lifted = integer(value);
  if (!lifted.is_exact) require_fits(lifted.value, value->type);
  return lifted.value;
}

// Addresses wrap as 64-bit integers do, so there a congruent value is as good as the exact one.
Index Indices::subscript(const Expr& value) {
  return value->type.bits == 64 ? integer(value).value : exact(value);
}

Index Indices::low_bits(const Expr& value, int bits) {
  if (value->type.bits < bits) return exact(value);
  const auto operand = [&](size_t side) { return low_bits(value->operands[side], bits); };
  if (value->kind == ExprKind::Cast && !value->operands[0]->type.is_float()) return operand(0);
  if (value->kind != ExprKind::Binary || (value->name != "+" && value->name != "-"))
    return integer(value).value;
  const Index left = operand(0);
  return left + operand(1) * (value->name == "+" ? 1 : -1);
}

Index Indices::congruent(const Expr& value) {
  return wraps(value->type) ? low_bits(value, value->type.bits) : subscript(value);
}

bool Indices::is_zero(const Index& difference) {
  if (difference == 0) return true;
  const Index rest = with_derived_sizes(lifting_.kernel(), difference);
  return is_affine(rest) && lifting_.reach.domain.is_subset(equal(rest, 0));
}

Index Indices::linear(const Index& index) {
  Index result = with_derived_sizes(lifting_.kernel(), index);
  if (is_affine(result)) return result;
  specialize(result, lifting_.reach.loops, lifting_.reach.domain);
  fail("'{}' multiplies an iterator by a variable; make that a constant", index.text());
}

Index Indices::affine(const Expr& value) {
  return linear(exact(value));
}

Indices::Integer Indices::from_call_site(const Expr& value, const std::string& complaint) {
  const Expr input = input_for(value);
  if (!input) throw Error(complaint);
  return integer(input);
}

Indices::Integer Indices::conversion(const Expr& cast) {
  const Expr& operand = cast->operands[0];
  const Type from = operand->type;
  const Type to = cast->type;
  if (from.is_float())
    return from_call_site(cast, "a bound or subscript is computed in floating point; use integers");
  if (to.bits <= from.bits) return {integer(operand).value, false};
  return {exact(operand), to.kind == Type::Kind::Signed || from.kind == Type::Kind::Unsigned};
}

// `(i + n - 1) % n` takes the period off up to twice, and leaves a small negative number as it is.
std::optional<Index> Indices::wrapped(const Index& dividend, const Index& period) {
  const Reach& reach = lifting_.reach;
  const isl::set is_near = inside(dividend, {1 - period, period * 3});
  const Index end = bounds_of(dividend, reach.domain, reach.loops).end;
  const bool is_like_period =
      end.constant() || without(period.variables(), end.variables()).empty();
  if (!moves(dividend, reach.loops) || moves(period, reach.loops) || !is_like_period ||
      is_inevitable(is_near.complement())) {
    return std::nullopt;
  }
  require(is_near);
  Index rest = dividend;
  for (const Index& margin : {dividend - period, dividend - period * 2}) {
    if (!reach.domain.is_disjoint(at_most(0, margin))) rest = rest - gated({margin}, period);
  }
  return rest;
}

Indices::Integer Indices::division(const Expr& operation) {
  const std::string& op = operation->name;
  if (const Expr input = operation->operands[1]->kind == ExprKind::Literal && op != "|" && op != "^"
                             ? nullptr
                             : input_for(operation)) {
    return integer(input);
  }
  const Index dividend = affine(operation->operands[0]);
  const Index divisor = affine(operation->operands[1]);
  const int64_t right = divisor.constant().value_or(-1);
  if (op == "^" && right == 1) return {dividend + 1 - mod(dividend, 2) * 2};
  if (op == ">>" && right >= 0 && right <= kLargestShift)
    return {floor_div(dividend, int64_t{1} << right)};
  if (op == "&" && right >= 0 && std::has_single_bit(static_cast<uint64_t>(right) + 1))
    return {mod(dividend, right + 1)};
  if (op == "&" && right < -1 && std::has_single_bit(-static_cast<uint64_t>(right)) &&
      right >= INT32_MIN)
    return {dividend - mod(dividend, -right)};
  if ((op != "/" && op != "%") || right <= 0) {
    for (const std::string& size : divisor.variables()) inputs_.specialize(size, false, false);
    if (const auto rest = op == "%" ? wrapped(dividend, divisor) : std::nullopt) return {*rest};
    return from_call_site(
        operation, fmt::format("the '{}' in '{}' makes a bound or subscript non-affine; give "
                               "each dimension a loop of its own",
                               op, expr::text(operation)));
  }
  // C rounds toward zero, which is floor only from zero up.
  if (is_inevitable(less(dividend, 0))) {
    const Index quotient = floor_div(max(dividend, 0), right) + ceil_div(min(dividend, 0), right);
    return {op == "/" ? quotient : dividend - quotient * right};
  }
  require(at_most(0, dividend));
  return {op == "/" ? floor_div(dividend, right) : mod(dividend, right)};
}

Indices::Integer Indices::arithmetic(const Expr& operation) {
  const std::string& op = operation->name;
  const bool may_wrap = wraps(operation->type);
  const auto operand = [&](size_t side) {
    return may_wrap ? integer(operation->operands[side]).value : exact(operation->operands[side]);
  };
  if (operation->kind == ExprKind::Unary) return {operand(0) * -1 - (op == "~" ? 1 : 0), !may_wrap};
  if (op == "<<") {
    const int64_t shift = exact(operation->operands[1]).constant().value_or(-1);
    if (shift >= 0 && shift <= kLargestShift) return {operand(0) * (int64_t{1} << shift), false};
  }
  if (op != "+" && op != "-" && op != "*") return division(operation);
  const Index left = operand(0);
  const Index right = operand(1);
  if (op == "*") return {left * right, !may_wrap};
  return {op == "+" ? left + right : left - right, !may_wrap};
}

Index Indices::choice(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  const isl::set domain = lifting_.reach.domain;
  const isl::set holds = domain.intersect(affine_condition(condition));
  const isl::set fails = domain.subtract(holds);
  const auto arm = [&](const Expr& value, const isl::set& where) {
    const Scoped narrowed(lifting_.reach.domain, where);
    return exact(value);
  };
  if (holds.is_empty()) return arm(if_false, fails);
  Index first = arm(if_true, holds);
  if (fails.is_empty()) return first;
  const Index second = arm(if_false, fails);
  if (const auto flat = choice_by_rows(holds, first, second)) return *flat;
  return choice(holds, linear(first), linear(second));
}

// A choice between sizes is one more size, where it is no minimum or maximum. isl then has no
// cases to tell apart.
Indices::Integer Indices::selection(const Expr& select) {
  const Index chosen = choice(select->operands[0], select->operands[1], select->operands[2]);
  Kernel& kernel = lifting_.kernel();
  if (!has_gate(chosen) || !without(chosen.variables(), kernel.sizes).empty()) return {chosen};
  const Index value = chosen.substitute(kernel.derived_sizes);
  auto known =
      std::ranges::find(kernel.derived_sizes, value, [](const auto& own) { return own.second; });
  if (known == kernel.derived_sizes.end()) {
    kernel.sizes.push_back(kernel.names.fresh("chosen"));
    known = kernel.derived_sizes.emplace(kernel.sizes.back(), value).first;
  }
  return {Index::variable(known->first)};
}

// A choice between two flat subscripts is one between their rows, and one between their columns.
std::optional<Index> Indices::choice_by_rows(const isl::set& holds, const Index& first,
                                             const Index& second) {
  const Reach& reach = lifting_.reach;
  const std::vector<Strides::Subscript> arms = {
      {first, reach.loops, holds}, {second, reach.loops, reach.domain.subtract(holds)}};
  const std::optional<Strides> strides = Strides::nested(arms);
  if (!strides || strides->all().size() == 1) return std::nullopt;
  const std::vector<Index> taken = strides->split_into_rows(arms[0]);
  const std::vector<Index> other = strides->split_into_rows(arms[1]);
  if (!std::ranges::all_of(taken, is_affine) || !std::ranges::all_of(other, is_affine))
    return std::nullopt;
  Index sum;
  for (size_t level = 0; level < taken.size(); ++level)
    sum = sum + choice(holds, taken[level], other[level]) * strides->all()[level];
  return sum;
}

Index Indices::choice(const isl::set& holds, const Index& first, const Index& second) const {
  if (first == second) return first;
  const isl::set& domain = lifting_.reach.domain;
  const isl::set fails = domain.subtract(holds);
  if (holds.is_subset(at_most(first, second)) && fails.is_subset(at_most(second, first)))
    return min(first, second);
  if (holds.is_subset(at_most(second, first)) && fails.is_subset(at_most(first, second)))
    return max(first, second);
  // `x == 0 ? x : x - 1` is a clamp, whose first arm is a constant in disguise.
  for (const auto& [where, edge, rest] :
       {std::tuple(holds, first, second), {fails, second, first}}) {
    const Range values = bounds_of(edge, where, lifting_.reach.loops);
    if (values.extent() != 1 || values.begin == edge) continue;
    for (const Index& clamp : {max(rest, values.begin), min(rest, values.begin)}) {
      if (where.is_subset(equal(clamp, edge)) &&
          domain.subtract(where).is_subset(equal(clamp, rest)))
        return clamp;
    }
  }
  if (const auto margins = margins_of(holds.gist(domain)))
    return second + gated(*margins, first - second);
  if (const auto margins = margins_of(fails.gist(domain)))
    return first + gated(*margins, second - first);
  fail("a bound or subscript has too many cases; test one limit at a time");
}

Indices::Integer Indices::integer(const Expr& value) {
  if (value->type.is_float()) fail("a bound or subscript is not an integer here");
  if (expr::is_comparison(value) || expr::is_logical(value))
    return {choice(value, expr::integer(kInt, 1), expr::integer(kInt, 0))};
  const Type unsigned_64{Type::Kind::Unsigned, 64};
  switch (value->kind) {
    case ExprKind::Literal:
      return {value->integer, value->type != unsigned_64 || value->integer >= 0};
    case ExprKind::IndexValue:
      if (moves(value->index, lifting_.reach.open_loops))
        fail("a bound or subscript counts in a loop that only data ends; give that loop a limit");
      return {value->index};
    case ExprKind::Gather:
      fail(
          "a bound or subscript is read through a table; copy the elements that it picks to a "
          "dense array first");
    case ExprKind::Scalar:
      // The kernel receives the upper half of this type as negative numbers.
      if (value->type == unsigned_64) require_fits(inputs_.size(value), unsigned_64);
      return {inputs_.size(value)};
    case ExprKind::Load:
      return from_call_site(
          value, value->access.subscripts.empty()
                     ? fmt::format("a bound or subscript depends on '{}', which changes with the "
                                   "data or by uneven steps; compute it from the loops' counters",
                                   value->access.tensor)
                     : fmt::format("a bound or subscript is read from memory, as {}; copy the "
                                   "elements that it picks to a dense array first",
                                   value->access.text()));
    case ExprKind::Cast:
      return conversion(value);
    case ExprKind::Select:
      return selection(value);
    case ExprKind::Call:
      return from_call_site(
          value, fmt::format("a bound or subscript comes from '{}'; compute it before the loops",
                             value->name));
    default:
      return arithmetic(value);
  }
}

isl::set Indices::comparison(const Expr& operation) {
  const std::string& op = operation->name;
  const Type type = operation->operands[0]->type;
  const bool is_reversed = op.starts_with('>');
  const Integer lower = integer(operation->operands[is_reversed ? 1 : 0]);
  const Index first = linear(lower.value);
  const Integer upper = integer(operation->operands[is_reversed ? 0 : 1]);
  const Index second = linear(upper.value);
  const bool is_order = op != "==" && op != "!=";
  // An unsigned value that is meant to go below zero is larger than any size there.
  const auto is_huge = [&](const Integer& side, const Index& index) {
    if (side.is_exact) return poly::never();
    if (type.kind != Type::Kind::Unsigned || !is_inevitable(less(index, 0))) {
      require_fits(index, type);
      return poly::never();
    }
    require(inside(index, values_of({Type::Kind::Signed, type.bits})));
    return less(index, 0);
  };
  const isl::set first_huge = is_huge(lower, first);
  const isl::set second_huge = is_huge(upper, second);
  isl::set holds =
      is_order ? (op.size() == 1 ? less : at_most)(first, second) : equal(first, second);
  if (!first_huge.is_empty() || !second_huge.is_empty()) {
    const Index half = values_of({Type::Kind::Signed, type.bits}).end;
    require(less(max(first, second), half));
    if (is_order) {
      const isl::set only_first = first_huge.subtract(second_huge);
      holds = holds.subtract(only_first).unite(second_huge.subtract(first_huge)).coalesce();
    }
  }
  return op == "!=" ? holds.complement() : holds;
}

isl::set Indices::affine_condition(const Expr& value) {
  if (value->name == "!") return affine_condition(value->operands[0]).complement();
  if (expr::is_comparison(value)) return comparison(value);
  if (!expr::is_logical(value)) return equal(affine(value), 0).complement();
  const bool is_and = value->name == "&&";
  const isl::set left = affine_condition(value->operands[0]);
  isl::set& domain = lifting_.reach.domain;
  const Scoped narrowed(domain, is_and ? domain.intersect(left) : domain.subtract(left));
  const isl::set right = affine_condition(value->operands[1]);
  return (is_and ? left.intersect(right) : left.unite(right)).coalesce();
}

std::optional<Error> Indices::attempt(const std::function<void()>& work) {
  Kernel& kernel = lifting_.kernel();
  const Names sizes = kernel.sizes;
  const auto derived = kernel.derived_sizes;
  const Violations earlier = take_violations();
  try {
    work();
  } catch (const Error& error) {
    kernel.sizes = sizes;
    kernel.derived_sizes = derived;
    violations_ = earlier;
    return error;
  }
  violations_.where = violations_.where.unite(earlier.where);
  append(violations_.polynomials, earlier.polynomials);
  return std::nullopt;
}

Indices::Condition Indices::condition(const Expr& value) {
  const bool is_truth = expr::is_comparison(value) || expr::is_logical(value);
  const Expr raw = is_truth ? value : expr::binary("!=", value, expr::number(value->type, 0));
  Condition result{raw, negation(raw)};
  if (std::ranges::any_of(expr::nodes(value), [](const Expr& node) {
        return node->kind == ExprKind::Load || node->type.is_float();
      })) {
    return result;
  }
  const auto as_affine = [&] {
    result.where = affine_condition(value);
    if (is_inevitable(violations_.where)) fail("it wraps around");
  };
  if (attempt(as_affine) || !result.where) return {raw, result.fails};
  const isl::set where = *result.where;
  const isl::set& domain = lifting_.reach.domain;
  if (const Expr tests = tests_for(where.gist(domain))) result.holds = tests;
  if (const Expr tests = tests_for(domain.subtract(where).gist(domain))) result.fails = tests;
  return result;
}

}  // namespace tilewright::clang_c
