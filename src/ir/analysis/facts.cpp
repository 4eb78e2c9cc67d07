#include "ir/analysis/facts.h"

#include <numeric>

#include "poly/memo.h"
#include "support/error.h"

namespace tilewright {
namespace {

// What holds for the bounds of each tile.
isl::set facts_of(const TileIterator& iterator, Linearizer& linear) {
  const Range& tile = iterator.tile.range;
  const Range whole{linear(iterator.whole.range.begin), linear(iterator.whole.range.end)};
  const Partition& partition = iterator.partition;
  std::vector<isl::set> facts = {at_most(tile.begin + (iterator.runs_if_empty ? 0 : 1), tile.end),
                                 equal(tile.end, Index::variable(iterator.end)),
                                 at_most(linear(iterator.limits.begin), tile.begin),
                                 at_most(tile.end, linear(iterator.limits.end))};
  if (partition.kind == Partition::Kind::Whole) {
    append(facts, {equal(tile.begin, whole.begin), equal(tile.end, whole.end)});
  } else {
    append(facts,
           {at_most(whole.begin, tile.begin), at_most(tile.end, whole.end),
            at_most(tile.extent(), linear(partition.largest_tile(iterator.whole.capacity)))});
  }
  if (iterator.has_known_cuts()) {
    append(facts,
           {equal(tile.begin, whole.begin + partition.size * Index::variable(iterator.ordinal)),
            equal(tile.end, min(tile.begin + partition.size, whole.end))});
  }
  return std::accumulate(facts.begin() + 1, facts.end(), facts.front(), poly::both);
}

size_t choices_in(const Index& index) {
  size_t count = 0;
  for (const Index::Term& term : index.terms()) {
    for (const auto& factor : term.factors) {
      if (factor->kind == Index::Kind::Min || factor->kind == Index::Kind::Max) ++count;
      for (const Index& operand : factor->operands) count += choices_in(operand);
    }
  }
  return count;
}

}  // namespace

Index Linearizer::operator()(const Index& index) {
  // Each minimum or maximum can double the cases that isl must tell apart.
  constexpr size_t kMostChoices = 6;
  size_t choices = 0;
  Index sum = index.offset();
  for (const Index::Term& term : index.terms()) {
    Index product(Index::Term{1, term.factors});
    const size_t own = choices_in(product);
    if (is_affine(product) && choices + own <= kMostChoices) {
      choices += own;
    } else {
      const std::string name = "{" + product.text() + "}";
      terms_[name] = product;
      product = Index::variable(name);
    }
    sum = sum + product * term.coefficient;
  }
  return sum;
}

Names Linearizer::with_dependents(Names variables) const {
  const Names given = variables;
  for (const auto& [name, term] : terms_) {
    if (without(term.variables(), given) != term.variables()) variables.push_back(name);
  }
  return variables;
}

Facts::Facts(const Kernel& kernel, const std::vector<TiledLoop*>& enclosing)
    : assumptions_(kernel.assumptions) {
  for (const TiledLoop* loop : enclosing) enter(*loop);
}

void Facts::enter(const TiledLoop& loop) {
  append(iterators_, loop.iterators);
  for (const TileIterator& iterator : loop.iterators) append(variables_, iterator.variables());
}

bool Facts::is_invariant(const Index& index) const {
  return without(index.variables(), variables_) == index.variables();
}

// Only the loops that these depend on, since each other one could double isl's cases.
isl::set Facts::about(Names needed, Linearizer& linear) const {
  isl::set facts = assumptions_;
  for (auto iterator = iterators_.rbegin(); iterator != iterators_.rend(); ++iterator) {
    if (without(needed, iterator->variables()) == needed) continue;
    const isl::set own = facts_of(*iterator, linear);
    facts =
        poly::Memo::answer([&] { return facts.intersect(own).coalesce(); }, "facts", facts, own);
    for (const Range& range : {iterator->whole.range, iterator->limits}) {
      append(needed, range.begin.variables());
      append(needed, range.end.variables());
    }
  }
  return facts;
}

isl::set Facts::about(const Names& needed) const {
  Linearizer linear;
  const isl::set facts = about(needed, linear);
  return poly::exists(facts, linear.stand_ins()).coalesce();
}

bool Facts::at_most(const Index& left, const Index& right) const {
  const Index slack = right - left;
  if (const auto known = slack.constant()) return *known >= 0;
  Linearizer linear;
  const isl::set facts = about(slack.variables(), linear);
  const isl::set fails = less(linear(slack), 0);
  return poly::Memo::answer([&] { return facts.is_disjoint(fails); }, "apart", facts, fails);
}

Index Facts::simplified(const Index& index) const {
  Index sum = index.offset();
  for (const Index::Term& term : index.terms()) {
    Index product = term.coefficient;
    for (const auto& factor : term.factors) {
      Index own(Index::Term{1, {factor}});
      const bool is_min = factor->kind == Index::Kind::Min;
      if (is_min || factor->kind == Index::Kind::Max) {
        const Index left = simplified(factor->operands[0]);
        const Index right = simplified(factor->operands[1]);
        own = Index::apply(factor->kind, left, right);
        if (at_most(left, right)) {
          own = is_min ? left : right;
        } else if (at_most(right, left)) {
          own = is_min ? right : left;
        }
      }
      product = product * own;
    }
    sum = sum + product;
  }
  return sum;
}

Index Facts::capacity(const Range& range, const Index& fallback) const {
  if (is_invariant(range.extent())) return simplified(max(range.extent(), 0));
  Linearizer linear;
  const Index extent = linear(range.extent());
  const isl::set facts = about(range.extent().variables(), linear).intersect(less(0, extent));
  if (facts.is_empty()) return 0;
  const auto greatest =
      poly::extremes(facts.intersect(equal(Index::variable("#extent"), extent)), "#extent").second;
  if (greatest) return *greatest;
  try {
    const Index bound =
        linear.restore(bounds_of(extent, facts, linear.with_dependents(variables_)).end - 1);
    return simplified(max(bound, 0));
  } catch (const Error&) {
    return fallback;
  }
}

}  // namespace tilewright
