#include "ir/nest.h"

#include "support/error.h"

namespace tilewright {
namespace {

Span whole_span(const Range& range) {
  return {range, max(range.extent(), 0)};
}

}  // namespace

NestPtr Nest::make(Parts parts) {
  return std::make_shared<const Nest>(std::move(parts));
}

bool Nest::answers_to(const std::string& name) const {
  return std::ranges::any_of(statements(), [&](const Statement& statement) {
    return statement.name == name || statement.name.starts_with(name + ".");
  });
}

Names Nest::iterators() const {
  return filtered(statements().front().loops, [&](const std::string& loop) {
    return std::ranges::all_of(
        statements(), [&](const Statement& statement) { return contains(statement.loops, loop); });
  });
}

Span Nest::span(const Statement& statement, const std::string& loop) const {
  const auto restricted = parts_.box.find(loop);
  return restricted == parts_.box.end() ? whole_span(statement.range(loop)) : restricted->second;
}

Span Nest::span(const std::string& iterator) const {
  if (parts_.box.contains(iterator)) return parts_.box.at(iterator);
  Range range = statements().front().range(iterator);
  for (size_t index = 1; index < statements().size(); ++index) {
    range = hull(range, statements()[index].range(iterator));
  }
  return whole_span(range);
}

IteratorKind Nest::kind(const std::string& iterator) const {
  IteratorKind kind = IteratorKind::Parallel;
  for (const poly::Dependence& dependence : dependences()) {
    if (!poly::crosses(dependence, iterator)) continue;
    const Statement& statement = statements()[dependence.source.statement];
    const std::string target = statement.target.text();
    const bool accumulates = dependence.source.statement == dependence.sink.statement &&
                             dependence.source.text == target && dependence.sink.text == target &&
                             !statement.target.uses(iterator);
    if (!accumulates) return IteratorKind::Sequential;
    kind = IteratorKind::Reduction;
  }
  return kind;
}

OpPtr Nest::tile(const Box& box) const {
  if (registers().is_set()) {
    fail("an op cannot be tiled once it is unrolled or vectorized; tile it first");
  }
  Parts parts = parts_;
  for (const auto& [iterator, part] : box) {
    if (!parts.whole.contains(iterator)) parts.whole[iterator] = span(iterator).range;
    parts.box[iterator] = part;
  }
  return make(std::move(parts));
}

isl::set Nest::box_facts() const {
  isl::set facts = poly::always();
  for (const auto& [iterator, part] : parts_.box) {
    const Range& whole = parts_.whole.at(iterator);
    facts = facts.intersect(at_most(whole.begin, part.range.begin))
                .intersect(less(part.range.begin, part.range.end))
                .intersect(at_most(part.range.end, whole.end));
  }
  return facts;
}

isl::set Nest::instances(const Statement& statement) const {
  isl::set instances = statement.domain;
  for (const auto& [iterator, part] : parts_.box) {
    instances = instances.intersect(inside(Index::variable(iterator), part.range));
  }
  return instances;
}

isl::map Nest::time(size_t index) const {
  size_t depth = 0;
  for (const Statement& statement : statements()) depth = std::max(depth, statement.loops.size());
  const Statement& statement = statements()[index];
  Access place{"time", std::vector<Index>((2 * depth) + 1)};
  for (size_t level = 0; level < statement.ranks.size(); ++level) {
    place.subscripts[2 * level] = statement.ranks[level];
  }
  for (size_t level = 0; level < statement.loops.size(); ++level) {
    place.subscripts[(2 * level) + 1] = Index::variable(statement.loops[level]);
  }
  return poly::to_relation(Statement::elements(place, poly::always()), statement.name,
                           statement.loops);
}

std::vector<poly::Reference> Nest::references() const {
  const Names written = mapped(writes(), &Access::tensor);
  std::vector<poly::Reference> references;
  for (size_t index = 0; index < statements().size(); ++index) {
    const Statement& statement = statements()[index];
    const isl::set domain = instances(statement);
    const isl::map order = time(index);
    const std::vector<Access> accesses = statement.accesses();
    for (const Access& access : accesses) {
      if (!contains(written, access.tensor)) continue;
      const isl::map elements =
          poly::to_relation(Statement::elements(access, domain), statement.name, statement.loops);
      references.push_back({index, access.tensor, access.text(), &access == accesses.data(),
                            statement.loops, elements, order});
    }
  }
  return references;
}

const std::vector<poly::Dependence>& Nest::dependences() const {
  if (!dependences_) dependences_ = poly::find_dependences(references());
  return *dependences_;
}

std::vector<Access> Nest::reads() const {
  std::vector<Access> accesses;
  for (const Statement& statement : statements()) append(accesses, expr::loads(statement.value));
  return accesses;
}

std::vector<Access> Nest::writes() const {
  return mapped(statements(), &Statement::target);
}

std::vector<Volume> Nest::work() const {
  return mapped(statements(), [&](const Statement& statement) {
    return mapped(statement.loops,
                  [&](const std::string& loop) { return span(statement, loop).range.extent(); });
  });
}

Names Nest::print() const {
  std::string header = "nest";
  for (const auto& [iterator, part] : parts_.box) {
    header += fmt::format(" {} in {}", iterator, part.range.text());
  }
  if (!registers().unrolled.empty()) header += " unroll(" + joined(registers().unrolled) + ")";
  if (registers().lanes != 0) {
    header += fmt::format(" vectorize({}, {})", registers().vectorized, registers().lanes);
  }
  Names lines = {header + " {"};
  const Statement* previous = nullptr;
  for (const Statement& statement : statements()) {
    size_t depth = previous == nullptr ? 0 : shared_depth(*previous, statement);
    const auto add = [&](const std::string& text) {
      lines.push_back(std::string(2 * (depth + 1), ' ') + text);
    };
    for (; depth < statement.loops.size(); ++depth) add("for " + statement.loops[depth]);
    add(fmt::format("{}: {}", statement.name, statement.text()));
    add("    where " + poly::describe(statement.domain));
    previous = &statement;
  }
  lines.emplace_back("}");
  return lines;
}

}  // namespace tilewright
