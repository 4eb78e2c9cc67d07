#include "frontend/text/bounds.h"

#include "frontend/text/least_value.h"
#include "ir/core/conditions.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

Index twin_of(const std::string& loop) {
  return Index::variable("#other_" + loop);
}

// The pairs of iterations in which the two are one element. The second has the loops' twins.
isl::set meetings(const Access& first, const Access& second, const Loops& loops) {
  IndexValues twins;
  Loops others = loops;
  for (Loop& other : others) {
    const Index twin = twins[other.name] = twin_of(other.name);
    other.name = twin.text();
    for (Index& margin : other.margins) margin = margin.substitute(twins);
  }
  isl::set meets = domain_of(loops).intersect(domain_of(others));
  for (size_t axis = 0; axis < first.subscripts.size(); ++axis)
    meets =
        meets.intersect(equal(first.subscripts[axis], second.subscripts[axis].substitute(twins)));
  return meets;
}

// A choice among tests stays out of the assumptions, where it would double isl's work.
void require_any(Kernel& kernel, const std::vector<Index>& margins, const std::string& message) {
  const auto may_hold = [&](const Index& own) {
    return !is_affine(own) || !kernel.assumptions.is_disjoint(at_most(0, own));
  };
  const std::vector<Index> open = filtered(margins, may_hold);
  if (open.empty()) throw Error(message);
  if (open.size() == 1) return require(kernel, open.front(), message);
  Index any = open.front();
  for (const Index& margin : open) any = max(any, margin);
  if (kernel.assumptions.is_subset(at_most(0, any)) ||
      contains(mapped(kernel.requirements, &Requirement::value), any))
    return;
  kernel.requirements.push_back({any, message});
}

[[noreturn]] void report_outside(const Loops& loops, const isl::set& outside,
                                 const std::string& spelled, const Index& subscript,
                                 const Index& extent) {
  Names shown = filtered(mapped(loops, &Loop::name),
                         [&](const std::string& loop) { return subscript.uses(loop); });
  for (const Loop& loop : loops) {
    if (subscript.uses(loop.name)) append(shown, without(loop.extent.variables(), shown));
  }
  append(shown, without(subscript.variables(), shown));
  append(shown, without(extent.variables(), shown));
  const std::vector<int64_t> example = poly::small_example(outside, shown);
  IndexValues values;
  for (size_t index = 0; index < shown.size(); ++index) values[shown[index]] = example[index];
  const Names settings = mapped(shown, [&](const std::string& name) {
    const auto loop = std::ranges::find(loops, name, &Loop::name);
    const Index value = loop == loops.end() ? Index::variable(name) : loop->value();
    return fmt::format("{} = {}", name, value.substitute(values).text());
  });
  fail("the subscript {} can leave its tensor: {}it is {}, and the extent is {}", spelled,
       shown.empty() ? "" : "at " + joined(settings) + " ", subscript.substitute(values).text(),
       extent.substitute(values).text());
}

// Sizes at which only a lone iteration stays inside are a mistake, and no condition.
bool is_mistake(const Kernel& kernel, const Loops& loops, const isl::set& failing) {
  isl::set usual = kernel.assumptions;
  for (const Loop& loop : loops) {
    for (const int64_t least : {1, 2}) {
      const isl::set longer = usual.intersect(at_most(least, loop.extent));
      if (!longer.is_empty()) usual = longer;
    }
  }
  return usual.is_subset(failing);
}

void require_none_of(Kernel& kernel, const isl::set& failing, const std::string& message) {
  if (failing.is_empty()) return;
  for (const std::vector<Index>& piece :
       margins_of_pieces(failing.gist(kernel.assumptions).coalesce()))
    require_any(kernel, mapped(piece, [](const Index& margin) { return -1 - margin; }), message);
}

Expr require_by_intervals(Kernel& kernel, const Loops& loops, const std::vector<Index>& known,
                          const std::string& spelled, const Index& subscript, const Index& extent) {
  require_signs(kernel, subscript, loops, spelled);
  Expr guard;
  for (const Index& margin : {subscript, extent - 1 - subscript}) {
    const auto implies = [&](const Index& fact) {
      return (margin - fact).constant().value_or(-1) >= 0;
    };
    if (std::ranges::any_of(known, implies)) {
      guard = conjunction(guard, test_of(margin));
    } else {
      require_throughout(kernel, margin, loops,
                         fmt::format("the subscript {} leaves its tensor", spelled));
    }
  }
  return guard;
}

}  // namespace

isl::set domain_of(const Loops& loops) {
  isl::set domain = poly::always();
  for (const Loop& loop : loops) {
    domain = poly::both(domain, inside(loop.variable(), {0, loop.extent}));
    for (const Index& margin : loop.margins) domain = poly::both(domain, at_most(0, margin));
  }
  return domain;
}

bool is_injective(const Access& access, const Loops& loops) {
  if (!std::ranges::all_of(access.subscripts, is_affine)) return false;
  isl::set same_iteration = poly::always();
  for (const Loop& loop : loops)
    same_iteration = same_iteration.intersect(equal(loop.variable(), twin_of(loop.name)));
  return meetings(access, access, loops).is_subset(same_iteration);
}

bool may_meet(const Kernel& kernel, const Access& first, const Access& second, const Loops& loops) {
  return !std::ranges::all_of(first.subscripts, is_affine) ||
         !std::ranges::all_of(second.subscripts, is_affine) ||
         !meetings(first, second, loops).is_disjoint(kernel.assumptions);
}

void require_equal(Kernel& kernel, const Index& left, const Index& right,
                   const std::string& message) {
  require(kernel, left - right, message);
  require(kernel, right - left, message);
}

void require_throughout(Kernel& kernel, const Index& margin, const Loops& loops,
                        const std::string& message) {
  if (is_affine(margin)) {
    const isl::set outside =
        poly::both(domain_of(loops), kernel.assumptions).subtract(at_most(0, margin));
    // Intervals would take each operand of a maximum, and each loop, at its own worst iteration.
    if (outside.is_empty() || !is_linear(margin) || !is_box(loops))
      return require_none_of(kernel, poly::exists(outside, mapped(loops, &Loop::name)), message);
  }
  std::vector<Index> margins = {with_derived_sizes(kernel, least_value(margin, loops))};
  if (margins.front().constant().value_or(0) < 0 &&
      !kernel.assumptions.is_disjoint(domain_of(loops)))
    throw Error(message);
  for (const Loop& loop : loops) margins.push_back(0 - loop.extent);
  require_any(kernel, margins, message);
}

void require_signs(Kernel& kernel, const Index& index, const Loops& loops,
                   const std::string& spelled) {
  const Names names = mapped(loops, &Loop::name);
  for (const Index::Term& term : index.terms()) {
    for (const auto& factor : term.factors) {
      const Index own(Index::Term{1, {factor}});
      const bool divides = factor->kind != Index::Kind::Min && factor->kind != Index::Kind::Max;
      if (divides && !factor->operands.empty() && moves(factor->operands[1], names))
        fail("the subscript {} divides by an iterator", spelled);
      for (const Index& operand : factor->operands) require_signs(kernel, operand, loops, spelled);
      if (term.factors.size() > 1 && moves(Index(term), names)) {
        require_throughout(
            kernel, own, loops,
            fmt::format("the subscript {} has the negative factor {}", spelled, own.text()));
      }
    }
  }
}

Expr require_inside(Kernel& kernel, const Loops& loops, const std::vector<Index>& known,
                    const std::string& spelled, const Index& subscript, const Index& extent) {
  if (!is_affine(subscript))
    return require_by_intervals(kernel, loops, known, spelled, subscript, extent);
  const isl::set runs = poly::both(domain_of(loops), kernel.assumptions);
  const isl::set within = inside(subscript, {0, extent});
  if (runs.is_subset(within)) return nullptr;
  isl::set selected = runs;
  for (const Index& margin : filtered(known, is_affine))
    selected = selected.intersect(at_most(0, margin));
  const isl::set outside = selected.subtract(within);
  const Names names = mapped(loops, &Loop::name);
  const isl::set failing = poly::exists(outside, names);
  if (!outside.is_empty() && is_mistake(kernel, loops, failing))
    report_outside(loops, outside, spelled, subscript, extent);
  require_none_of(kernel, failing, fmt::format("the subscript {} leaves its tensor", spelled));
  Expr guard;
  const isl::set skipped = runs.subtract(selected);
  for (const Index& margin : {subscript, extent - 1 - subscript}) {
    if (!skipped.is_subset(at_most(0, margin))) guard = conjunction(guard, test_of(margin));
  }
  return guard;
}

}  // namespace tilewright::text
