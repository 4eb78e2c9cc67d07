#include "frontend/text/ranges.h"

#include "frontend/text/bounds.h"
#include "ir/core/intervals.h"
#include "ir/kernel/arguments.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

constexpr size_t kMaxLoops = 16;

bool is_operator(const Term& term, const char* op) {
  return term.kind == Term::Kind::Operator && term.text == op;
}

// The extent of each dimension in which `iterator` stands alone as the subscript.
void collect_extents(Scope& scope, const Term& term, const std::string& iterator,
                     std::vector<Index>& extents) {
  for (size_t index = 0; index < term.parts.size(); ++index) {
    const Term& part = term.parts[index];
    if (term.kind == Term::Kind::Element && part.kind == Term::Kind::Name &&
        part.text == iterator) {
      const std::vector<Index> shape = scope.tensor(term).operand.shape();
      if (index < shape.size()) add_once(extents, shape[index]);
    }
    collect_extents(scope, part, iterator, extents);
  }
}

Index inferred_extent(Scope& scope, const Term& iterator, const std::vector<Term>& users) {
  std::vector<Index> extents;
  for (const Term& user : users) collect_extents(scope, user, iterator.text, extents);
  if (extents.empty()) {
    fail_at(iterator.location,
            "'{0}' stands alone in no subscript, so it needs a range, as in '{0} < 3'",
            iterator.text);
  }
  for (const Index& other : extents) {
    at_place(iterator.location, [&] {
      require_equal(scope.kernel(), extents.front(), other,
                    fmt::format("'{0}' runs over both {1} and {2}; make them equal, or give its "
                                "range, as in '{0} < {1}'",
                                iterator.text, extents.front().text(), other.text()));
    });
  }
  return extents.front();
}

Index read_bound(Scope& scope, const Term& term, const Loops& outer) {
  const IndexValues known = indices_of(scope, outer);
  const Index bound = with_derived_sizes(scope.kernel(), read_index(term, known));
  require_divisors(scope.kernel(), term, known, scope.kernel().sizes);
  if (!is_affine(bound))
    fail_at(term.location,
            "in a range, an iterator may be multiplied or divided by constants only");
  return bound;
}

// The operands of the minima or maxima that `end` consists of.
std::vector<Index> limits_in(const Index& end, Index::Kind kind) {
  for (const Index::Term& term : end.terms()) {
    if (term.coefficient != 1 || term.factors.size() != 1 || term.factors[0]->kind != kind)
      continue;
    std::vector<Index> limits;
    for (const Index& operand : term.factors[0]->operands)
      append(limits, limits_in(end - Index(term) + operand, kind));
    return limits;
  }
  return {end};
}

// What a range would be without the ends that clip it, if that moves and keeps its length.
std::optional<Range> band_around(const Range& range, const Names& outer) {
  for (const Index& begin : limits_in(range.begin, Index::Kind::Max)) {
    for (const Index& end : limits_in(range.end, Index::Kind::Min)) {
      if (moves(begin, outer) && (end - begin).constant()) return Range{begin, end};
    }
  }
  return std::nullopt;
}

// A window of one length moves with the loops around it. Any other range is cut from such a window,
// or from a box.
void set_range(Loop& loop, const Range& range, const Loops& outer) {
  const Names names = mapped(outer, &Loop::name);
  loop.offset = range.begin;
  loop.extent = range.extent();
  if (!moves(loop.extent, names)) return;
  if (const auto band = band_around(range, names)) {
    loop.offset = band->begin;
    loop.extent = band->extent();
    if (range.begin != band->begin) loop.margins.push_back(loop.value() - range.begin);
    if (range.end != band->end) loop.margins.push_back(range.end - 1 - loop.value());
    return;
  }
  Intervals box;
  for (const Loop& own : outer) box[own.name] = {0, own.extent};
  loop.offset = values_of(range.begin, box).begin;
  loop.extent = values_of(range.end, box).end - 1 - loop.offset;
  if (moves(range.begin, names)) loop.margins.push_back(loop.value() - range.begin);
  if (moves(range.end, names)) loop.margins.push_back(range.end - 1 - loop.value());
}

}  // namespace

bool is_range(const Term& term) {
  return is_operator(term, "<");
}

Term iterator_of(const Term& term) {
  if (!is_range(term)) return term;
  const Term& left = term.parts[0];
  return is_operator(left, "<=") ? left.parts[1] : left;
}

bool mentions(const Term& term, const std::string& name) {
  return (term.kind == Term::Kind::Name && term.text == name) ||
         std::ranges::any_of(term.parts, [&](const Term& part) { return mentions(part, name); });
}

Loop new_loop(Scope& scope, const Term& name, const Index& extent, const Loops& outer) {
  if (is_operator(name, "<=") || is_operator(name, "<"))
    fail_at(name.location, "write a range as 'k < end', or as 'begin <= k < end'");
  if (name.kind != Term::Kind::Name || contains(name.text, '.'))
    fail_at(name.location, "expected the name of an iterator, found '{}'", print(name));
  if (scope.has(name.text))
    fail_at(name.location, "'{}' is declared already, and so cannot be an iterator", name.text);
  if (contains(mapped(outer, &Loop::spelling), name.text))
    fail_at(name.location, "the iterator '{}' is named twice", name.text);
  if (outer.size() == kMaxLoops)
    fail_at(name.location, "an op can have at most {} iterators", kMaxLoops);
  return {name.text, scope.name_iterator(name.text, mapped(outer, &Loop::name)), extent};
}

Loop loop_for(Scope& scope, const Term& term, const std::vector<Term>& users, const Loops& outer) {
  Loop loop = new_loop(scope, iterator_of(term), 0, outer);
  if (!is_range(term)) {
    loop.extent = inferred_extent(scope, term, users);
    return loop;
  }
  const Term& left = term.parts[0];
  const Index begin = left.parts.empty() ? 0 : read_bound(scope, left.parts[0], outer);
  set_range(loop, {begin, read_bound(scope, term.parts[1], outer)}, outer);
  return loop;
}

Loops loops_for(Scope& scope, const std::vector<Term>& terms, const std::vector<Term>& users) {
  Loops loops;
  for (const Term& term : terms) loops.push_back(loop_for(scope, term, users, loops));
  return loops;
}

IndexValues indices_of(const Scope& scope, const Loops& loops) {
  IndexValues known = scope.sizes();
  for (const Loop& loop : loops) known[loop.spelling] = loop.value();
  return known;
}

Loops loops_in(const Term& term, const Loops& loops) {
  Loops used;
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    const auto follows_it = [&](const Loop& inner) { return inner.offset.uses(loop->name); };
    if (mentions(term, loop->spelling) || std::ranges::any_of(used, follows_it))
      used.insert(used.begin(), *loop);
  }
  for (Loop& loop : used) loop.margins = margins_within(loop.margins, used, loops);
  return used;
}

std::vector<Index> margins_within(const std::vector<Index>& margins, const Loops& kept,
                                  const Loops& all) {
  const Names dropped = without(mapped(all, &Loop::name), mapped(kept, &Loop::name));
  return filtered(margins, [&](const Index& margin) { return !moves(margin, dropped); });
}

}  // namespace tilewright::text
