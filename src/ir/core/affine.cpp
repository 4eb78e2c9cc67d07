#include "ir/core/affine.h"

#include <memory>
#include <set>

#include "poly/memo.h"
#include "support/error.h"

namespace tilewright {
namespace {

using Kind = Index::Kind;

isl::pw_aff factor_to_isl(const Index::Factor& factor) {
  if (factor.kind == Kind::Variable) return poly::variable(factor.text);
  const isl::pw_aff left = to_isl(factor.operands[0]);
  if (factor.kind == Kind::Min) return left.min(to_isl(factor.operands[1]));
  if (factor.kind == Kind::Max) return left.max(to_isl(factor.operands[1]));
  if (factor.kind == Kind::Gate) {
    const isl::set is_open = left.ge_set(poly::constant(0));
    return to_isl(factor.operands[1])
        .intersect_params(is_open)
        .union_add(poly::constant(0).intersect_params(is_open.complement()));
  }
  const int64_t divisor = factor.operands[1].offset();
  if (factor.kind == Kind::Mod) return left.mod(divisor);
  const isl::pw_aff quotient = left.scale_down(divisor);
  return factor.kind == Kind::FloorDiv ? quotient.floor() : quotient.ceil();
}

int64_t to_integer(isl_val* raw) {
  const isl::val value = isl::manage(raw);
  if (value.abs().ge(INT64_MAX))
    refuse(Reason::Limit, "a loop bound or subscript does not fit in 64 bits");
  return value.num_si();
}

struct Bounds {
  std::optional<Index> lower;
  std::optional<Index> upper;  ///< Inclusive.

  /// Adds `coefficient * value + rest >= 0`.
  void add(int64_t coefficient, const Index& rest) {
    if (coefficient > 0) {
      const Index bound = ceil_div(rest * -1, coefficient);
      lower = lower ? max(*lower, bound) : bound;
    } else if (coefficient < 0) {
      const Index bound = floor_div(rest, -coefficient);
      upper = upper ? min(*upper, bound) : bound;
    }
  }
};

using Constraint = std::unique_ptr<isl_constraint, decltype(&isl_constraint_free)>;

// The values of the set's local variables, which must all be quotients of sizes.
std::vector<Index> quotients_of(const isl::basic_set& values) {
  const Names sizes = poly::variables_of(values);
  std::vector<Index> quotients;
  for (int local = 0; local < isl_basic_set_dim(values.get(), isl_dim_div); ++local) {
    const isl::aff ratio = isl::manage(isl_basic_set_get_div(values.get(), local));
    const isl::val divisor = isl::manage(isl_aff_get_denominator_val(ratio.get()));
    const auto scaled = [&](isl_val* own) {
      return to_integer(isl::manage(own).mul(divisor).release());
    };
    Index sum = scaled(isl_aff_get_constant_val(ratio.get()));
    for (int size = 0; size < std::ssize(sizes); ++size)
      sum = sum + Index::variable(sizes[size]) *
                      scaled(isl_aff_get_coefficient_val(ratio.get(), isl_dim_param, size));
    for (int earlier = 0; earlier < local; ++earlier)
      sum = sum + quotients[earlier] *
                      scaled(isl_aff_get_coefficient_val(ratio.get(), isl_dim_div, earlier));
    quotients.push_back(floor_div(sum, to_integer(divisor.copy())));
  }
  return quotients;
}

// Calls `take(coefficient, rest)` for each `coefficient * dimension + rest >= 0` that holds in a
// set of at most one dimension.
template <typename Take>
void read_constraints(const isl::basic_set& values, const Take& take) {
  const Names sizes = poly::variables_of(values);
  const std::vector<Index> quotients = quotients_of(values);
  const std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)> constraints(
      isl_basic_set_get_constraint_list(values.get()), isl_constraint_list_free);
  for (int index = 0; index < isl_constraint_list_size(constraints.get()); ++index) {
    const Constraint constraint(isl_constraint_list_get_at(constraints.get(), index),
                                isl_constraint_free);
    const auto coefficient = [&](isl_dim_type type, size_t position) {
      return to_integer(
          isl_constraint_get_coefficient_val(constraint.get(), type, static_cast<int>(position)));
    };
    Index rest = to_integer(isl_constraint_get_constant_val(constraint.get()));
    for (size_t size = 0; size < sizes.size(); ++size) {
      rest = rest + Index::variable(sizes[size]) * coefficient(isl_dim_param, size);
    }
    for (size_t local = 0; local < quotients.size(); ++local)
      rest = rest + quotients[local] * coefficient(isl_dim_div, local);
    const int64_t own = values.tuple_dim() == 0 ? 0 : coefficient(isl_dim_set, 0);
    take(own, rest);
    if (isl_constraint_is_equality(constraint.get()) == isl_bool_true) take(-own, rest * -1);
  }
}

Bounds read_bounds(const isl::basic_set& values) {
  Bounds bounds;
  read_constraints(values,
                   [&](int64_t coefficient, const Index& rest) { bounds.add(coefficient, rest); });
  return bounds;
}

// The pieces of a set often differ only in which of its bounds they need. Where all bounds on one
// side hold in every piece, they are tighter and shorter than the hull of the pieces' ranges.
Bounds common_bounds(const isl::set& values, const std::vector<isl::basic_set>& pieces) {
  std::set<std::pair<int64_t, std::string>> everywhere;
  read_constraints(values.unshifted_simple_hull(), [&](int64_t coefficient, const Index& rest) {
    everywhere.emplace(coefficient, rest.text());
  });
  Bounds bounds;
  std::set<std::pair<int64_t, std::string>> taken;
  bool has_all_lower = true;
  bool has_all_upper = true;
  for (const isl::basic_set& piece : pieces) {
    read_constraints(piece, [&](int64_t coefficient, const Index& rest) {
      if (coefficient == 0 || !taken.emplace(coefficient, rest.text()).second) return;
      bounds.add(coefficient, rest);
      if (!everywhere.contains({coefficient, rest.text()}))
        (coefficient > 0 ? has_all_lower : has_all_upper) = false;
    });
  }
  return {has_all_lower ? bounds.lower : std::nullopt, has_all_upper ? bounds.upper : std::nullopt};
}

Range find_bounds(const Index& value, const isl::set& condition, const Names& iterators) {
  const std::string name = "#value";
  const isl::set holds =
      poly::exists(condition.intersect(equal(Index::variable(name), value)), iterators);
  const isl::set values =
      isl::manage(isl_set_remove_divs(poly::to_tuples(holds, "value", {name}).release()))
          .coalesce();
  Range range;
  std::vector<isl::basic_set> pieces;
  values.foreach_basic_set([&](const isl::basic_set& piece) {
    if (piece.is_empty()) return;
    const auto [lower, upper] = read_bounds(
        pieces.emplace_back(isl::manage(isl_basic_set_remove_redundancies(piece.copy()))));
    if (!lower || !upper) refuse(Reason::Form, "'{}' has no bound", value.text());
    const Range own{*lower, *upper + 1};
    range = pieces.size() > 1 ? hull(range, own) : own;
  });
  if (pieces.size() < 2) return range;
  const auto [lower, upper] = common_bounds(values, pieces);
  return {lower.value_or(range.begin), upper ? *upper + 1 : range.end};
}

}  // namespace

bool is_affine(const Index& index) {
  return std::ranges::all_of(index.terms(), [](const Index::Term& term) {
    if (term.factors.size() != 1) return false;
    const Index::Factor& factor = *term.factors[0];
    if (factor.kind == Kind::Variable) return true;
    const bool divides =
        factor.kind != Kind::Min && factor.kind != Kind::Max && factor.kind != Kind::Gate;
    return is_affine(factor.operands[0]) &&
           (divides ? factor.operands[1].constant().has_value() : is_affine(factor.operands[1]));
  });
}

bool moves(const Index& index, const Names& loops) {
  return std::ranges::any_of(loops, [&](const std::string& loop) { return index.uses(loop); });
}

bool is_linear(const Index& index) {
  return std::ranges::all_of(index.terms(), [](const Index::Term& term) {
    return term.factors.size() == 1 && term.factors.front()->kind == Kind::Variable;
  });
}

isl::pw_aff to_isl(const Index& index) {
  if (!is_affine(index))
    refuse(Reason::Form, "this needs affine indices, and {} is none", index.text());
  isl::pw_aff sum = poly::constant(index.offset());
  for (const Index::Term& term : index.terms()) {
    sum = sum.add(factor_to_isl(*term.factors[0]).scale(term.coefficient));
  }
  return sum;
}

isl::set equal(const Index& left, const Index& right) {
  return poly::Memo::answer([&] { return to_isl(left).eq_set(to_isl(right)); }, "==", left.text(),
                            right.text());
}

isl::set less(const Index& left, const Index& right) {
  return at_most(left + 1, right);
}

// A minimum or maximum is two plain tests. As a function in pieces, it takes isl far longer.
isl::set at_most(const Index& left, const Index& right) {
  const Index slack = right - left;
  const auto compute = [&] {
    for (const Index::Term& term : slack.terms()) {
      const Index::Factor& factor = *term.factors.front();
      if (term.factors.size() != 1 || (factor.kind != Kind::Min && factor.kind != Kind::Max))
        continue;
      const auto tests = mapped(factor.operands, [&](const Index& operand) {
        return at_most(0, slack - Index(term) + operand * term.coefficient);
      });
      const bool needs_both = (factor.kind == Kind::Min) == (term.coefficient > 0);
      return (needs_both ? tests[0].intersect(tests[1]) : tests[0].unite(tests[1])).coalesce();
    }
    // Terms that cancel must leave no trace, since the answer serves each question with this slack.
    return to_isl(0).le_set(to_isl(slack)).coalesce();
  };
  return poly::Memo::answer(compute, "<=", slack.text());
}

isl::set inside(const Index& value, const Range& range) {
  return poly::both(at_most(range.begin, value), less(value, range.end));
}

std::vector<std::vector<Index>> margins_of_pieces(const isl::set& condition) {
  std::vector<std::vector<Index>> pieces;
  isl::manage(isl_set_compute_divs(condition.copy()))
      .foreach_basic_set([&](const isl::basic_set& piece) {
        std::vector<Index>& margins = pieces.emplace_back();
        read_constraints(isl::manage(isl_basic_set_remove_redundancies(piece.copy())),
                         [&](int64_t, const Index& margin) { margins.push_back(margin); });
      });
  return pieces;
}

std::optional<std::vector<Index>> margins_of(const isl::set& condition) {
  const isl::set simple = condition.coalesce();
  if (simple.n_basic_set() != 1 || simple.involves_locals()) return std::nullopt;
  return margins_of_pieces(simple).front();
}

Range bounds_of(const Index& value, const isl::set& condition, const Names& iterators) {
  return poly::Memo::answer([&] { return find_bounds(value, condition, iterators); }, "bounds",
                            value.text(), condition, iterators);
}

}  // namespace tilewright
