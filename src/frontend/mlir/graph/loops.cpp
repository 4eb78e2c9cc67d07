// Loops that one definition can stand for.
#include "frontend/mlir/graph/passes.h"
#include "ir/core/affine.h"

namespace tilewright::graph {
namespace {

// The body must read no other element of what the loop carries than the one that it replaces.
std::optional<Definition> as_one_definition(const Graph& graph, const Definition& loop) {
  if (loop.carried.size() != 1 || loop.body.size() != 1) return std::nullopt;
  const Carried& carried = loop.carried.front();
  const Iterator& counter = loop.iterators.front();
  Definition own = loop.body.front();
  const bool is_update = own.form == Form::Update && own.source == carried.inner;
  const auto grows = [&](const Iterator& inner) { return inner.extent.uses(counter.name); };
  const auto is_plain = [](const Value& subscript) { return is_affine(subscript->index); };
  if (own.target != carried.next || (!is_update && !own.is_plain()) ||
      std::ranges::any_of(own.all_iterators(), grows) ||
      !std::ranges::all_of(own.subscripts, is_plain))
    return std::nullopt;
  const Value element = graph.element(carried.inner, own.subscripts);
  if (own.first && !same(own.first, element)) return std::nullopt;
  if (!own.first && !own.may_repeat) {
    own.value = rewritten(own.value, [&](const Value& node) {
      return same(node, element) ? running(node->type) : nullptr;
    });
  }
  own.target = carried.result;
  if (is_update) {
    own.source = carried.initial;
    own.may_repeat = true;
    own.iterators.insert(own.iterators.begin(), counter);
  } else {
    own.first = graph.element(carried.initial, own.subscripts);
    own.reductions.insert(own.reductions.begin(), counter);
  }
  // A subscript from data cannot wait for a reduction's running value.
  const auto is_tangled = [&](const Value& load) {
    return load->name == carried.inner || !nodes_of(load, Kind::Running).empty();
  };
  return std::ranges::any_of(own.loads(), is_tangled) || needs_loop(own.value) ? std::nullopt
                                                                               : std::optional(own);
}

bool collapse_in(const Graph& graph, Block& block) {
  bool has_changed = false;
  for (Definition& own : block) {
    has_changed = collapse_in(graph, own.body) || has_changed;
    if (auto one = as_one_definition(graph, own)) {
      own = std::move(*one);
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace

void collapse_loops(Graph& graph) {
  while (collapse_in(graph, graph.body)) {
    inline_chains(graph);
    remove_unused(graph);
  }
}

}  // namespace tilewright::graph
