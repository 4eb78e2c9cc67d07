#include "ir/ops/nest.h"

#include "ir/core/intervals.h"
#include "ir/core/irregular.h"
#include "poly/memo.h"

namespace tilewright {
namespace {

isl::map elements_of(const Statement& statement, const Access& access, const isl::set& instances) {
  return poly::Memo::answer(
      [&] {
        return poly::to_relation(Statement::elements(access, instances), statement.name,
                                 statement.loops);
      },
      "elements", statement.name, statement.loops, access.text(), instances);
}

}  // namespace

NestPtr Nest::make(Parts parts) {
  return std::make_shared<const Nest>(std::move(parts));
}

std::string Nest::text() const {
  if (statements().size() == 1) return statements().front().text();
  return joined(mapped(statements(), &Statement::name));
}

bool Nest::has_absorbed() const {
  return std::ranges::any_of(
      statements(), [](const Statement& own) { return own.turn != Statement::Turn::Every; });
}

Nest Nest::core() const {
  Parts parts = parts_;
  const auto is_absorbed = [](const Statement& own) { return own.turn != Statement::Turn::Every; };
  return std::erase_if(parts.statements, is_absorbed) == 0 ? *this : Nest(parts);
}

Names Nest::iterators() const {
  return filtered(statements().front().loops, [&](const std::string& loop) {
    return std::ranges::all_of(
        statements(), [&](const Statement& statement) { return contains(statement.loops, loop); });
  });
}

bool Nest::is_rectangular() const {
  if (!is_rectangular_) {
    is_rectangular_ = std::ranges::none_of(statements(), [](const Statement& statement) {
      return why_not_rectangular(statement).has_value();
    });
  }
  return *is_rectangular_;
}

bool Nest::has_affine_box() const {
  return std::ranges::all_of(parts_.box, [](const auto& entry) {
    return is_affine(entry.second.range.begin) && is_affine(entry.second.range.end);
  });
}

Range Nest::tight_range(const Statement& statement, const std::string& loop) const {
  return bounds_of(Index::variable(loop), poly::both(instances(statement), box_facts()),
                   statement.loops);
}

Span Nest::span(const Statement& statement, const std::string& loop) const {
  if (parts_.box.contains(loop)) return parts_.box.at(loop);
  const auto key = std::pair(statement.name, loop);
  if (!spans_.contains(key)) {
    Span& span = spans_[key] = statement.range(loop);
    const bool is_tile = !parts_.box.empty() || !poly::always().is_subset(statement.part);
    if (is_tile && !is_rectangular() && has_affine_box()) span.range = tight_range(statement, loop);
  }
  return spans_.at(key);
}

Span Nest::span(const std::string& iterator) const {
  if (parts_.box.contains(iterator) || statements().size() == 1)
    return span(statements().front(), iterator);
  Span first = span(statements().front(), iterator);
  if (parts_.box.empty() && std::ranges::all_of(statements(), [&](const Statement& own) {
        return span(own, iterator).range == first.range;
      }))
    return first;
  // Other ranges within a tile would join to a bound that isl must take case by case.
  Range range = statements().front().range(iterator);
  for (const Statement& statement : statements()) range = hull(range, statement.range(iterator));
  return range;
}

Span Nest::occupied(const std::string& loop) const {
  Span values = span(loop);
  if (is_rectangular() || !has_affine_box()) return values;
  Range range = tight_range(statements().front(), loop);
  for (const Statement& statement : statements()) range = hull(range, tight_range(statement, loop));
  // isl's bounds hold only where there are instances at all.
  values.range = parts_.box.contains(loop) ? intersection(range, values.range) : range;
  return values;
}

isl::set Nest::has_instances() const {
  isl::set condition = poly::never();
  for (const Statement& statement : statements())
    condition = condition.unite(poly::exists(instances(statement), statement.loops));
  return condition.coalesce();
}

bool Nest::accumulates(const poly::Dependence& dependence) const {
  const std::string target = statements()[dependence.source.statement].target.text();
  return dependence.source.statement == dependence.sink.statement &&
         dependence.source.text == target && dependence.sink.text == target;
}

IteratorKind Nest::kind(const std::string& iterator) const {
  // A reduction of no step or one has no dependence to show for it.
  const bool only_accumulates = std::ranges::all_of(statements(), [&](const Statement& statement) {
    return statement.is_update() && !statement.target.uses(iterator);
  });
  IteratorKind kind = only_accumulates ? IteratorKind::Reduction : IteratorKind::Parallel;
  for (const poly::Dependence& dependence : dependences()) {
    // The vector loop need not hold every statement.
    if (!contains(dependence.source.loops, iterator) || !contains(dependence.sink.loops, iterator))
      return IteratorKind::Sequential;
    if (!poly::crosses(dependence, iterator)) continue;
    if (!accumulates(dependence) ||
        statements()[dependence.source.statement].target.uses(iterator)) {
      return IteratorKind::Sequential;
    }
    kind = IteratorKind::Reduction;
  }
  return kind;
}

NestPtr Nest::restricted(const Box& box) const {
  Parts parts = parts_;
  for (const auto& [iterator, part] : box) {
    if (!parts.whole.contains(iterator)) parts.whole[iterator] = span(iterator).range;
    parts.box[iterator] = part;
  }
  return make(std::move(parts));
}

Result<Tile> Nest::tile(const Box& box) const {
  if (registers().is_set()) {
    return failure("an op cannot be tiled once it is unrolled or vectorized; tile it first");
  }
  const NestPtr part = restricted(box);
  return Tile{{part}, part->results()};
}

std::vector<Slice> Nest::slices(bool written) const {
  std::vector<Slice> slices;
  for (const Statement& statement : statements()) {
    for (const Access& access :
         written ? std::vector{statement.target} : expr::loads(statement.value)) {
      Intervals loops;
      for (const std::string& loop : statement.loops) {
        if (access.uses(loop)) loops[loop] = span(statement, loop).range;
      }
      include(slices, {access.tensor, mapped(access.subscripts, [&](const Index& subscript) {
                         return values_of(subscript, loops);
                       })});
    }
  }
  return slices;
}

std::vector<Slice> Nest::results() const {
  return slices(true);
}

std::vector<Slice> Nest::operands() const {
  return slices(false);
}

// Only a parallel iterator that alone picks a dimension's elements can be narrowed.
Result<Box> Nest::box_for(size_t result, const std::vector<Range>& elements) const {
  const std::string tensor = results().at(result).tensor;
  const std::vector<Access> targets =
      filtered(writes(), [&](const Access& access) { return access.tensor == tensor; });
  Box box;
  for (const std::string& iterator : iterators()) {
    for (size_t dimension = 0; dimension < elements.size(); ++dimension) {
      const Index shift = targets.front().subscripts[dimension] - Index::variable(iterator);
      const bool picks =
          shift.constant() && std::ranges::all_of(targets, [&](const Access& target) {
            return target.subscripts[dimension] == targets.front().subscripts[dimension];
          });
      if (picks && kind(iterator) == IteratorKind::Parallel) {
        box[iterator] = Range{elements[dimension].begin - shift, elements[dimension].end - shift};
      }
    }
  }
  return box;
}

std::vector<Assignment> Nest::point(const IndexValues& at) const {
  return mapped(statements(), [&](const Statement& statement) {
    return Assignment{expr::substitute(statement.target, at),
                      expr::substitute(statement.value, at)};
  });
}

isl::set Nest::box_facts() const {
  isl::set facts = poly::always();
  for (const auto& [iterator, part] : parts_.box) {
    const Range& whole = parts_.whole.at(iterator);
    for (const isl::set& fact :
         {at_most(whole.begin, part.range.begin), less(part.range.begin, part.range.end),
          at_most(part.range.end, whole.end)})
      facts = poly::both(facts, fact);
  }
  return facts;
}

isl::set Nest::instances(const Statement& statement) const {
  isl::set instances = poly::both(statement.domain, statement.part);
  for (const auto& [iterator, part] : parts_.box) {
    instances = poly::both(instances, inside(Index::variable(iterator), part.range));
  }
  return instances;
}

std::vector<std::vector<Index>> places_of(const std::vector<Statement>& statements) {
  size_t depth = 0;
  for (const Statement& statement : statements) depth = std::max(depth, statement.loops.size());
  return mapped(statements, [&](const Statement& statement) {
    std::vector<Index> place((2 * depth) + 1);
    for (size_t level = 0; level < statement.ranks.size(); ++level) {
      place[2 * level] = statement.ranks[level];
    }
    for (size_t level = 0; level < statement.loops.size(); ++level) {
      place[(2 * level) + 1] = Index::variable(statement.loops[level]);
    }
    return place;
  });
}

isl::map iterations_to(const Statement& statement, const std::vector<Index>& values) {
  return elements_of(statement, {"time", values}, poly::always());
}

isl::map Nest::time(size_t index) const {
  return iterations_to(statements()[index], places_of(statements())[index]);
}

std::vector<poly::Reference> Nest::references() const {
  const Names written = mapped(writes(), &Access::tensor);
  const std::vector<std::vector<Index>> places = places_of(statements());
  std::vector<poly::Reference> references;
  for (size_t index = 0; index < statements().size(); ++index) {
    const Statement& statement = statements()[index];
    const isl::set domain = instances(statement);
    const isl::map order = iterations_to(statement, places[index]);
    const std::vector<Access> accesses = statement.accesses();
    for (const Access& access : accesses) {
      if (!contains(written, access.tensor)) continue;
      references.push_back({index, access.tensor, access.text(), &access == accesses.data(),
                            statement.loops, elements_of(statement, access, domain), order});
    }
  }
  return references;
}

const std::vector<poly::Dependence>& Nest::dependences() const {
  if (dependences_) return *dependences_;
  if (parts_.box.empty()) return dependences_.emplace(poly::find_dependences(references()));
  // All tiles of a nest share its dependences, which the memo has, and only narrow them.
  const std::vector<isl::set> points = mapped(statements(), [&](const Statement& own) {
    return poly::to_tuples(instances(own), own.name, own.loops);
  });
  std::vector<poly::Dependence> found;
  for (poly::Dependence own :
       poly::find_dependences(Nest({.statements = statements()}).references())) {
    const isl::set& from = points[own.source.statement];
    const isl::set& to = points[own.sink.statement];
    own.pairs =
        poly::Memo::answer([&] { return own.pairs.intersect_domain(from).intersect_range(to); },
                           "within", own.pairs, from, to);
    own.source.elements = own.source.elements.intersect_domain(from);
    own.sink.elements = own.sink.elements.intersect_domain(to);
    if (!own.pairs.is_empty()) found.push_back(own);
  }
  return dependences_.emplace(std::move(found));
}

std::vector<Access> Nest::reads() const {
  std::vector<Access> accesses;
  for (const Statement& statement : statements()) append(accesses, expr::loads(statement.value));
  return accesses;
}

const Names& Nest::tensors_read() const {
  if (!tensors_read_) {
    Names names;
    for (const Access& access : reads()) add_once(names, access.tensor);
    return tensors_read_.emplace(std::move(names));
  }
  return *tensors_read_;
}

std::vector<Access> Nest::writes() const {
  return mapped(statements(), &Statement::target);
}

std::vector<Volume> Nest::work() const {
  const bool is_whole = std::ranges::all_of(parts_.box, [&](const auto& entry) {
    const auto whole = parts_.whole.find(entry.first);
    return whole != parts_.whole.end() && whole->second == entry.second.range;
  });
  return mapped(core().statements(), [&](const Statement& statement) {
    if (is_whole && !statement.unskewed_extents.empty()) return statement.unskewed_extents;
    Volume volume = mapped(statement.loops, [&](const std::string& loop) {
      return span(statement, loop).range.extent();
    });
    if (Count::of(statement)) volume.pop_back();
    return volume;
  });
}

Names Nest::print() const {
  std::string header = "nest";
  for (const auto& [iterator, part] : parts_.box) {
    header += fmt::format(" {} in {}", iterator, part.range.text());
  }
  if (!registers().unrolled.empty()) header += " unroll(" + joined(registers().unrolled) + ")";
  if (registers().group != 0) header += fmt::format(" by {}", registers().group);
  if (registers().lanes != 0) {
    Names loops = registers().joined;
    loops.push_back(registers().vectorized);
    const char* step = registers().is_outer ? "vectorize_body" : "vectorize";
    header += fmt::format(" {}({}, {})", registers().moves_squares ? "transpose" : step,
                          joined(loops), registers().lanes);
  }
  if (registers().steps != 1) header += fmt::format(" unroll_loop({})", registers().steps);
  if (registers().prefetches_next) header += " prefetch";
  for (const auto& own : registers().prefetches) header += " prefetch(" + own.tensor + ")";
  Names lines = {header + " {"};
  const Statement* previous = nullptr;
  for (const Statement& statement : statements()) {
    size_t depth = previous == nullptr ? 0 : shared_depth(*previous, statement);
    const auto add = [&](const std::string& text) {
      lines.push_back(std::string(2 * (depth + 1), ' ') + text);
    };
    for (; depth < statement.loops.size(); ++depth) add("for " + statement.loops[depth]);
    add(fmt::format("{}: {}", statement.name, statement.text()));
    add("    where " + poly::describe(statement.domain.intersect(statement.part)));
    previous = &statement;
  }
  lines.emplace_back("}");
  return lines;
}

}  // namespace tilewright
