#include "check/position.h"

#include <ranges>

namespace tilewright::check {
namespace {

using Kind = Partition::Kind;

bool involves_any(const isl::set& points, const Names& variables) {
  return std::ranges::any_of(variables,
                             [&](const std::string& own) { return involves(points, own); });
}

}  // namespace

isl::set Position::equal(const Index& left, const Index& right) {
  return tilewright::equal(linear_(left), linear_(right));
}

isl::set Position::at_most(const Index& left, const Index& right) {
  return tilewright::at_most(linear_(left), linear_(right));
}

isl::set Position::inside(const Index& value, const Range& range) {
  return tilewright::inside(linear_(value), {linear_(range.begin), linear_(range.end)});
}

// All that runtime/tiles.c promises of a tile.
isl::set Position::facts_of(const TileIterator& iterator) {
  const Index begin = iterator.tile.range.begin;
  const Index end = Index::variable(iterator.end);
  const Range& whole = iterator.whole.range;
  const Partition& partition = iterator.partition;
  isl::set facts = iterator.runs_if_empty ? poly::always() : at_most(begin + 1, end);
  const auto add = [&](const isl::set& fact) { facts = meet(facts, fact); };
  if (partition.kind == Kind::Whole) {
    add(equal(begin, whole.begin));
    add(equal(end, whole.end));
  } else if (partition.kind == Kind::Exact) {
    add(inside(begin, whole));
    add(equal(end, begin + partition.size));
    if (partition.size != 1)
      add(equal(begin, whole.begin + partition.size * Index::variable(iterator.ordinal)));
  } else if (iterator.has_known_cuts()) {
    add(at_most(whole.begin, begin));
    add(equal(begin, whole.begin + partition.size * Index::variable(iterator.ordinal)));
    add(equal(end, min(begin + partition.size, whole.end)));
  } else {
    add(at_most(whole.begin, begin));
    add(at_most(end, whole.end));
    if (const auto largest = partition.largest_tile(iterator.whole.capacity).constant())
      add(at_most(end, begin + *largest));
  }
  return facts;
}

void Position::enter(const TileIterator& iterator) {
  levels_.push_back({iterator.variables(), facts_of(iterator)});
}

isl::set Position::leave() {
  isl::set facts = levels_.back().facts;
  levels_.pop_back();
  return facts;
}

Names Position::unknowns_in(const isl::set& points) const {
  return filtered(linear_.stand_ins(),
                  [&](const std::string& unknown) { return involves(points, unknown); });
}

Names Position::inputs_of(const Names& unknowns) const {
  Names inputs;
  for (const std::string& unknown : unknowns) {
    for (const std::string& input : linear_.restore(Index::variable(unknown)).variables())
      add_once(inputs, input);
  }
  return inputs;
}

bool Position::holds_at_samples(const isl::set& piece) const {
  const Names unknowns = unknowns_in(piece);
  const Names inputs = inputs_of(unknowns);
  for (const int64_t least : {1, 3, 17}) {
    // The first input is the largest, so that a range can hold several tiles.
    isl::set large = piece;
    for (const std::string& input : inputs) {
      const int64_t bound = input == inputs.front() ? (4 * least) + 1 : least;
      large = meet(large, tilewright::at_most(bound, Index::variable(input)));
    }
    const isl::set points =
        poly::to_tuples(least == 1 && large.is_empty() ? piece : large, "inputs", inputs);
    if (points.is_empty()) break;
    const isl::multi_val point = points.sample_point().multi_val();
    IndexValues values;
    for (const std::string& input : inputs)
      values.emplace(input, point.at(static_cast<int>(values.size())).num_si());
    isl::set sample = piece;
    for (const std::string& name : unknowns)
      values[name] = linear_.restore(Index::variable(name)).substitute(values);
    for (const auto& [name, value] : values)
      sample = meet(sample, tilewright::equal(Index::variable(name), value));
    if (!sample.is_empty()) return true;
  }
  return false;
}

bool Position::allows(const std::vector<isl::set>& conditions) {
  constexpr int kMostSamples = 4;
  int samples = 0;
  bool is_allowed = false;
  const auto settles = [&](const isl::set& piece) {
    if (piece.is_empty()) return false;
    is_allowed = unknowns_in(piece).empty() || holds_at_samples(piece);
    return is_allowed || ++samples >= kMostSamples;
  };
  any_piece(conditions, [&](const isl::set& piece) {
    if (samples < kMostSamples || unknowns_in(piece).empty()) any_piece(with_facts(piece), settles);
    return is_allowed;
  });
  return is_allowed;
}

// Each fact makes isl slower, so those that bear on the piece come first.
std::vector<isl::set> Position::with_facts(const isl::set& piece) {
  std::vector<isl::set> all = {piece};
  std::vector<isl::set> others = {kernel_.assumptions};
  for (const Level& level : std::views::reverse(levels_)) {
    const Names variables = linear_.with_dependents(level.variables);
    const auto uses_them = [&](const isl::set& own) { return involves_any(own, variables); };
    (std::ranges::any_of(all, uses_them) ? all : others).push_back(level.facts);
  }
  append(all, others);
  const bool has_unknowns =
      std::ranges::any_of(all, [&](const isl::set& own) { return !unknowns_in(own).empty(); });
  for (const Requirement& requirement : kernel_.requirements) {
    if (has_unknowns || is_affine(requirement.value)) all.push_back(at_most(0, requirement.value));
  }
  return all;
}

isl::set Position::hidden(const isl::set& points, const Names& variables) const {
  return poly::exists(points, without(variables, inputs_of(unknowns_in(points)))).coalesce();
}

isl::set Position::eliminated(const isl::set& points, const Names& variables) const {
  return poly::exists(points, linear_.with_dependents(variables)).coalesce();
}

isl::set Position::second(isl::set points) {
  Names shared = kernel_.sizes;
  shared.emplace_back(kThreads);
  for (const Level& level : levels_) append(shared, level.variables);
  const Names unknowns = unknowns_in(points);
  Names own = without(poly::variables_of(points), linear_.stand_ins());
  for (const std::string& input : inputs_of(unknowns)) add_once(own, input);
  IndexValues twins;
  for (const std::string& variable : without(own, shared)) {
    if (variable.starts_with('#')) continue;
    twins[variable] = Index::variable(primed(variable));
    points = poly::renamed(points, variable, primed(variable));
  }
  for (const std::string& unknown : unknowns) {
    const Index term = linear_.restore(Index::variable(unknown));
    const Index twin = term.substitute(twins);
    if (twin == term) continue;
    const std::string name = primed(unknown);
    points = poly::exists(
        poly::renamed(points, unknown, name).intersect(equal(Index::variable(name), twin)), {name});
  }
  return points;
}

}  // namespace tilewright::check
