#include "ir/core/affine.h"
#include "support/error.h"
#include "support/graph.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// Neighbouring nests as one, in which they run one after another.
Nest::Parts joined_nests(Kernel& kernel, const std::vector<OpPtr>& ops) {
  const auto [block, first] = find_op(kernel, ops.front()).levels.back();
  Nest::Parts parts{.box = as_nest(ops.front()).parts().box,
                    .whole = as_nest(ops.front()).parts().whole};
  const auto ranges = [](const Box& box) {
    return mapped(box,
                  [](const auto& entry) { return std::pair(entry.first, entry.second.range); });
  };
  std::vector<size_t> shared;
  for (size_t index = 0; index < ops.size(); ++index) {
    const Nest& nest = as_nest(ops[index]);
    if (nest.registers().is_set())
      refuse(Reason::Form, "align must come before unroll and vectorize");
    if (first + index >= block->nodes.size() || block->nodes[first + index].op() != ops[index] ||
        ranges(nest.parts().box) != ranges(parts.box)) {
      refuse(Reason::Form, "only nests that follow each other in one tile can be aligned");
    }
    const Statement* previous = nullptr;
    for (const Statement& statement : nest.statements()) {
      shared.push_back(previous == nullptr ? 0 : shared_depth(*previous, statement));
      parts.statements.push_back(statement);
      previous = &statement;
    }
  }
  assign_ranks(parts.statements, shared);
  return parts;
}

// One statement under the new loops.
struct Placed {
  Statement statement;
  std::vector<Index> band;  // The new loops' values, in terms of the old loops.
  Names inner;              // The old loops that those leave open, by their old names.
};

class Alignment {
 public:
  Alignment(Kernel& kernel, const Nest& nest, const Names& loops) : kernel_(kernel), nest_(nest) {
    // A loop of one iteration stays as it is, outermost.
    for (const std::string& loop : nest.iterators()) {
      if (nest.parts().box.contains(loop) && nest.span(loop).range.extent() == 1 &&
          !contains(loops, loop)) {
        fixed_.push_back(loop);
      }
    }
    loops_ = fixed_;
    append(loops_, loops);
  }

  void add(const Statement& old, const std::vector<Index>& values) {
    Placed placed{with_box_in_part(nest_.parts(), old, fixed_), mapped(fixed_, Index::variable),
                  old.loops};
    append(placed.band, values);
    if (nest_.parts().box.empty()) placed.statement.keep_extents();

    // Each new loop takes over from the innermost old one that it can be solved for.
    IndexValues solved;
    for (const std::string& loop : old.loops) solved[loop] = Index::variable("#" + loop);
    std::vector<Index> unsolved;
    for (size_t level = 0; level < loops_.size(); ++level) {
      const Index gap = Index::variable(loops_[level]) - placed.band[level].substitute(solved);
      const auto taken =
          std::find_if(placed.inner.rbegin(), placed.inner.rend(), [&](const std::string& loop) {
            return std::abs(gap.step("#" + loop).constant().value_or(0)) == 1;
          });
      if (taken == placed.inner.rend()) {
        unsolved.push_back(placed.band[level] - Index::variable("#" + loops_[level]));
        continue;
      }
      const std::string name = "#" + *taken;
      const Index value = Index::variable(name) - gap * gap.step(name);
      for (auto& [loop, known] : solved) known = known.substitute({{name, value}});
      std::erase(placed.inner, name.substr(1));
    }

    IndexValues renamed;
    Names loops = loops_;
    for (const std::string& loop : placed.inner) {
      loops.push_back(inner_name(loop));
      renamed["#" + loop] = Index::variable(loops.back());
    }
    for (auto& [loop, known] : solved) known = known.substitute(renamed);
    placed.statement = placed.statement.substituted(solved);
    placed.statement.loops = loops;
    for (const std::string& loop : loops_) solved["#" + loop] = Index::variable(loop);
    for (const Index& gap : unsolved)
      placed.statement.domain = placed.statement.domain.intersect(equal(gap.substitute(solved), 0));
    placed_.push_back(placed);
  }

  Nest::Parts finish() const {
    Nest::Parts parts;
    for (const std::string& loop : fixed_) {
      parts.box[loop] = nest_.parts().box.at(loop);
      parts.whole[loop] = nest_.parts().whole.at(loop);
    }
    std::vector<size_t> order;
    std::vector<size_t> shared;
    for (const std::vector<size_t>& cycle : ordered_components(placed_.size(), inner_edges())) {
      for (const size_t index : cycle) {
        shared.push_back(loops_.size() +
                         (index == cycle.front() ? 0 : shared_inner_loops(order.back(), index)));
        order.push_back(index);
        parts.statements.push_back(placed_[index].statement);
      }
    }
    assign_ranks(parts.statements, shared);

    std::vector<std::vector<Index>> places(order.size());
    const std::vector<std::vector<Index>> new_places = places_of(parts.statements);
    for (size_t index = 0; index < order.size(); ++index) {
      const Placed& placed = placed_[order[index]];
      std::vector<Index> values = placed.band;
      append(values, mapped(placed.inner, Index::variable));
      std::vector<Index>& place = places[order[index]] = new_places[index];
      for (size_t level = 0; level < values.size(); ++level) place[(2 * level) + 1] = values[level];
    }
    require_places(kernel_, nest_, places, "this alignment");
    return parts;
  }

 private:
  std::string inner_name(const std::string& loop) {
    if (!contains(loops_, loop)) return loop;
    if (!inner_names_.contains(loop)) inner_names_[loop] = kernel_.names.fresh(loop + "_inner");
    return inner_names_.at(loop);
  }

  // The dependences within one iteration of the new loops.
  Edges inner_edges() const {
    std::vector<isl::map> bands;
    for (const Statement& statement : nest_.statements())
      bands.push_back(iterations_to(statement, placed_[bands.size()].band));
    Edges edges;
    for (const auto& [source, sink, pairs] : binding_dependences(kernel_, nest_)) {
      const auto edge = std::pair(source.statement, sink.statement);
      if (edge.first != edge.second && !contains(edges, edge) &&
          !pairs.is_disjoint(bands[edge.first].apply_range(bands[edge.second].reverse()))) {
        edges.push_back(edge);
      }
    }
    return edges;
  }

  size_t shared_inner_loops(size_t first, size_t second) const {
    const Statement& old = nest_.statements()[first];
    const size_t depth = shared_depth(old, nest_.statements()[second]);
    const Names& own = placed_[first].inner;
    const Names& other = placed_[second].inner;
    size_t count = 0;
    while (count < std::min(own.size(), other.size()) && own[count] == other[count] &&
           position_of(old.loops, own[count]) < depth) {
      ++count;
    }
    return count;
  }

  Kernel& kernel_;
  const Nest& nest_;
  Names fixed_;
  Names loops_;
  std::vector<Placed> placed_;
  std::map<std::string, std::string> inner_names_;
};

}  // namespace

void align(Kernel& kernel, const std::vector<OpPtr>& ops, const Names& loops,
           const std::function<std::vector<Index>(const Statement&)>& values_for) {
  const NestPtr nest =
      ops.size() == 1 ? nest_or_null(ops.front()) : Nest::make(joined_nests(kernel, ops));
  if (!nest || nest->registers().is_set())
    refuse(Reason::Form, "align needs nests that are not yet unrolled or vectorized");
  for (const std::string& loop : loops) {
    if (std::ranges::count(loops, loop) > 1) refuse(Reason::Form, "'{}' is named twice", loop);
    const auto has_loop = [&](const Statement& own) { return contains(own.loops, loop); };
    if (std::ranges::none_of(nest->statements(), has_loop) &&
        (contains(loop, '.') || loop.starts_with("tw_") || kernel.names.fresh(loop) != loop)) {
      refuse(Reason::Form, "the name '{}' is taken already", loop);
    }
  }

  Alignment alignment(kernel, *nest, loops);
  for (const Statement& statement : nest->statements()) {
    const std::vector<Index> values = values_for(statement);
    for (const Index& value : values) {
      if (!is_linear(value))
        refuse(Reason::Form, "'{}' must be a sum of loops and sizes, times constants",
               value.text());
    }
    alignment.add(statement, values);
  }
  const OpPtr aligned = Nest::make(alignment.finish());
  for (size_t index = 1; index < ops.size(); ++index)
    replace_op(kernel, ops[index], std::vector<Node>{});
  replace_op(kernel, ops.front(), aligned);
}

}  // namespace tilewright::transform
