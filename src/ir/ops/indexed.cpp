#include "ir/ops/indexed.h"

#include "ir/core/affine.h"
#include "ir/core/expr.h"

namespace tilewright {

std::string Indexed::text() const {
  const auto& [target, value] = parts_.assignment;
  Names clauses = mapped(parts_.loops, [](const Loop& loop) {
    return fmt::format("{} in {}", loop.name, loop.span.range.text());
  });
  for (const Pick& pick : parts_.picks)
    clauses.push_back(fmt::format("{} = {}", pick.variable, expr::text(pick.value)));
  return fmt::format("{} = {}{}{}", target.text(), expr::text(value),
                     clauses.empty() ? "" : " for ", joined(clauses));
}

Span Indexed::span(const std::string& iterator) const {
  return parts_.loops.at(position_of(iterators(), iterator)).span;
}

size_t Indexed::dimension_of(const std::string& iterator) const {
  const Names variables = keys_of(intervals());
  const std::vector<Index>& subscripts = parts_.assignment.target.subscripts;
  const auto follows_it = [&](const Index& subscript) {
    return !moves(subscript - Index::variable(iterator), variables);
  };
  return static_cast<size_t>(std::ranges::find_if(subscripts, follows_it) - subscripts.begin());
}

IteratorKind Indexed::kind(const std::string& iterator) const {
  return dimension_of(iterator) < parts_.assignment.target.subscripts.size()
             ? IteratorKind::Parallel
             : IteratorKind::Sequential;
}

Result<Tile> Indexed::tile(const Box& box) const {
  const auto part = std::make_shared<Indexed>(*this);
  for (Loop& loop : part->parts_.loops) {
    if (box.contains(loop.name)) loop.span = box.at(loop.name);
  }
  return Tile{{part}, part->results()};
}

Intervals Indexed::intervals() const {
  Intervals all;
  for (const Loop& loop : parts_.loops) all[loop.name] = loop.span.range;
  for (const Pick& pick : parts_.picks) all[pick.variable] = {0, pick.extent};
  return all;
}

Slice Indexed::slice(const Access& access) const {
  const Intervals all = intervals();
  return {access.tensor,
          mapped(access.subscripts, [&](const Index& own) { return values_of(own, all); })};
}

std::vector<Slice> Indexed::operands() const {
  std::vector<Access> read = expr::loads(parts_.assignment.value);
  for (const Pick& pick : parts_.picks) append(read, expr::loads(pick.value));
  if (!parts_.defines_all) read.push_back(parts_.assignment.target);
  std::vector<Slice> slices;
  for (const Access& access : read) include(slices, slice(access));
  return slices;
}

Result<Box> Indexed::box_for(size_t /*result*/, const std::vector<Range>& elements) const {
  Box box;
  for (const std::string& iterator : iterators()) {
    const size_t dimension = dimension_of(iterator);
    if (dimension == elements.size()) continue;
    const Index shift = parts_.assignment.target.subscripts[dimension] - Index::variable(iterator);
    box[iterator] = Range{elements[dimension].begin - shift, elements[dimension].end - shift};
  }
  return box;
}

std::vector<Assignment> Indexed::point(const IndexValues& at) const {
  IndexValues values = at;
  for (const Pick& pick : parts_.picks) values[pick.variable] = 0;
  const auto& [target, value] = parts_.assignment;
  return {{expr::substitute(target, values), expr::substitute(value, values)}};
}

// Each pick stands as far outside as it can, so that a row is picked once.
std::vector<Piece> Indexed::pieces(const NewVariable& new_variable) const {
  Piece piece;
  IndexValues at;
  Names inner = iterators();
  const auto add_picks = [&] {
    for (const Pick& pick : parts_.picks) {
      const auto is_used = [&](const std::string& loop) { return expr::uses(pick.value, loop); };
      if (at.contains(pick.variable) || std::ranges::any_of(inner, is_used)) continue;
      piece.loops.push_back(
          {new_variable("picked"), {0, pick.extent}, expr::substitute(pick.value, at)});
      at[pick.variable] = Index::variable(piece.loops.back().variable);
    }
  };
  // With an empty loop, the source would not read the data that picks.
  for (const Loop& loop : parts_.picks.empty() ? std::vector<Loop>{} : parts_.loops)
    piece.condition = min(piece.condition, loop.span.range.extent());
  add_picks();
  for (const Loop& loop : parts_.loops) {
    piece.loops.push_back({new_variable(loop.name), loop.span.range});
    at[loop.name] = Index::variable(piece.loops.back().variable);
    std::erase(inner, loop.name);
    add_picks();
  }
  const auto& [target, value] = parts_.assignment;
  piece.body = {{expr::substitute(target, at), expr::substitute(value, at)}};
  return {piece};
}

}  // namespace tilewright
