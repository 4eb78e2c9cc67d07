#include "transform/legality.h"

#include "ir/analysis/reductions.h"
#include "support/error.h"

namespace tilewright::transform {
namespace {

constexpr const char* kHint = "; it reorders a floating-point reduction, which needs --reassociate";

// True where both ends fold a term into one element, and in the same way.
bool is_reduction(const Nest& nest, const poly::Dependence& dependence) {
  const auto combiner = [&](const poly::Reference& end) -> std::optional<Combiner> {
    const Statement& statement = nest.statements()[end.statement];
    const auto reduction =
        end.text == statement.target.text() ? as_reduction(statement) : std::nullopt;
    return reduction ? std::optional(reduction->combiner) : std::nullopt;
  };
  return combiner(dependence.source) && combiner(dependence.source) == combiner(dependence.sink);
}

// An op without access relations is taken at its word: its other iterators run in their order.
Names ordered_iterators(const Op& op) {
  return filtered(op.iterators(), [&](const std::string& iterator) {
    return op.kind(iterator) != IteratorKind::Parallel && op.span(iterator).range.extent() != 1;
  });
}

void require_declared_order(const Op& op, const std::vector<Ordering>& levels,
                            const std::string& change) {
  Names waiting = ordered_iterators(op);
  for (const auto& [iterator, is_unit] : levels) {
    if (!contains(waiting, iterator)) continue;
    if (waiting.front() != iterator) {
      refuse(Reason::Dependence,
             "{} would change the result: all of '{}' must run before the next '{}'", change,
             iterator, waiting.front());
    }
    if (is_unit) waiting.erase(waiting.begin());
  }
}

}  // namespace

std::vector<poly::Dependence> binding_dependences(const Kernel& kernel, const Nest& nest) {
  return filtered(nest.dependences(), [&](const poly::Dependence& dependence) {
    const bool rounds = nest.statements()[dependence.source.statement].value->type.is_float();
    return (rounds && !kernel.reassociates) || !is_reduction(nest, dependence);
  });
}

void require_places(const Kernel& kernel, const Nest& nest,
                    const std::vector<std::vector<Index>>& places, const std::string& change) {
  std::vector<isl::map> times;
  for (const Statement& statement : nest.statements())
    times.push_back(iterations_to(statement, places[times.size()]));
  for (poly::Dependence dependence : binding_dependences(kernel, nest)) {
    dependence.pairs = dependence.pairs.intersect(isl::manage(isl_map_lex_ge_map(
        times[dependence.source.statement].copy(), times[dependence.sink.statement].copy())));
    if (!dependence.pairs.is_empty()) {
      refuse(Reason::Dependence, "{} would change the result: {}{}", change,
             poly::describe(dependence), is_reduction(nest, dependence) ? kHint : "");
    }
  }
}

// No dependence may run backwards along a level, unless an earlier level of single iterations has
// already put its ends in order.
void require_order(const Kernel& kernel, const OpPtr& op, const std::vector<Ordering>& levels,
                   const std::string& change) {
  const NestPtr nest = nest_or_null(op);
  if (!nest) {
    require_declared_order(*op, levels, change);
    return;
  }
  for (poly::Dependence dependence : binding_dependences(kernel, *nest)) {
    for (const auto& [iterator, is_unit] : levels) {
      const poly::Dependence backwards = poly::with_decreasing(dependence, iterator);
      if (!backwards.pairs.is_empty()) {
        refuse(Reason::Dependence, "{} would change the result along '{}': {}{}", change, iterator,
               poly::describe(backwards), is_reduction(*nest, dependence) ? kHint : "");
      }
      if (is_unit) dependence = poly::with_equal(dependence, iterator);
    }
  }
}

std::string crossing_dependence(const OpPtr& op, const Names& iterators) {
  const NestPtr nest = nest_or_null(op);
  for (const std::string& iterator : iterators) {
    if (!nest && op->kind(iterator) != IteratorKind::Parallel) {
      return fmt::format("the iterations of '{}' must run in order", iterator);
    }
    const auto crossing = nest ? poly::first_crossing(nest->dependences(), iterator) : std::nullopt;
    if (crossing) return poly::describe(*crossing);
  }
  return "";
}

std::string backward_dependence(const OpPtr& op, const Names& iterators) {
  const NestPtr nest = nest_or_null(op);
  if (!nest) {
    const Names ordered = ordered_iterators(*op);
    if (ordered.size() < 2 || without(iterators, {ordered.begin() + 1, ordered.end()}) == iterators)
      return "";
    return fmt::format("the iterations of {} must run in order", joined(ordered));
  }
  for (const poly::Dependence& dependence : nest->dependences()) {
    for (const std::string& iterator : iterators) {
      const poly::Dependence backwards = poly::with_decreasing(dependence, iterator);
      if (!backwards.pairs.is_empty()) return poly::describe(backwards);
    }
  }
  return "";
}

void require_reorderable(const Kernel& kernel, const Nest& nest, const std::string& change) {
  for (const poly::Dependence& dependence : binding_dependences(kernel, nest)) {
    refuse(Reason::Dependence, "{} would change the result: {}{}", change,
           poly::describe(dependence), is_reduction(nest, dependence) ? kHint : "");
  }
  // A sum of one step has no dependence, and one more zero would still turn -0 into +0.
  if (nest.statements().front().value->type.is_float() && !kernel.reassociates)
    refuse(Reason::Dependence, "{} would change the result{}", change, kHint);
}

}  // namespace tilewright::transform
