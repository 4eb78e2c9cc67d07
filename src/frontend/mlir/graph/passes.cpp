#include "frontend/mlir/graph/passes.h"

#include <ranges>

namespace tilewright::graph {
namespace {

void rename_tensor(Graph& graph, const std::string& from, const std::string& to) {
  const auto rename = [&](std::string& name) {
    if (name == from) name = to;
  };
  for (Parameter& parameter : graph.parameters) rename(parameter.value);
  for_each_definition(graph.body, [&](Definition& own) {
    rename(own.source);
    for (Carried& carried : own.carried) {
      rename(carried.initial);
      rename(carried.next);
    }
    own.change_values([&](const Value& value) {
      return rewritten(value, [&](const Value& node) {
        return node->kind == Kind::Load && node->name == from ? graph.element(to, node->operands)
                                                              : nullptr;
      });
    });
  });
}

// Inner loops come first, since they may be all that seems to change a tensor.
void drop_invariants(Graph& graph, Block& block) {
  for (Definition& loop : block) {
    drop_invariants(graph, loop.body);
    for (size_t place = loop.carried.size(); place-- > 0;) {
      const Carried own = loop.carried[place];
      if (own.next != own.inner) continue;
      loop.carried.erase(loop.carried.begin() + static_cast<ptrdiff_t>(place));
      rename_tensor(graph, own.inner, own.initial);
      rename_tensor(graph, own.result, own.initial);
    }
  }
}

void keep_needed(Block& block, std::set<std::string>& needed) {
  Block kept;
  for (Definition& own : std::views::reverse(block)) {
    const auto is_needed = [&](const std::string& name) { return needed.contains(name); };
    bool asserts = own.form == Form::Assertion;
    for_each_definition(own.body, [&](const Definition& inner) {
      asserts = asserts || inner.form == Form::Assertion;
    });
    if (!asserts && std::ranges::none_of(own.results(), is_needed)) continue;
    for (const std::string& name : own.sources()) needed.insert(name);
    for (const Value& load : own.loads()) needed.insert(load->name);
    keep_needed(own.body, needed);
    kept.push_back(std::move(own));
  }
  std::ranges::reverse(kept);
  block = std::move(kept);
}

// Equal layers are spelled alike, however they came about.
void name_iterators(Definition& own) {
  if (own.form == Form::Loop) return;
  IndexValues names;
  for (const auto& [list, letter] : {std::pair(&own.iterators, 'i'), {&own.reductions, 'k'}}) {
    for (Iterator& iterator : *list) {
      const std::string name = fmt::format("{}{}", letter, &iterator - list->data());
      names[std::exchange(iterator.name, name)] = Index::variable(name);
    }
  }
  own.substitute(names);
}

}  // namespace

void relax_extremes(Graph& graph) {
  for_each_definition(graph.body, [](Definition& own) {
    if (!own.value || own.value->kind != Kind::Call ||
        own.value->operands[0]->kind != Kind::Running)
      return;
    if (own.value->name == "maximumf") own.value = call("greatest", own.value->operands);
    if (own.value->name == "minimumf") own.value = call("least", own.value->operands);
  });
}

void remove_unused(Graph& graph) {
  drop_invariants(graph, graph.body);
  std::set<std::string> needed;
  for (const Parameter& parameter : graph.parameters)
    needed.insert({parameter.name, parameter.value});
  keep_needed(graph.body, needed);
  std::erase_if(graph.tensors, [&](const auto& entry) {
    return entry.second.bytes && !needed.contains(entry.first);
  });
}

void optimize(Graph& graph, const Choices& choices) {
  const auto run = [&](std::initializer_list<void (*)(Graph&)> passes) {
    for (const auto pass : passes) {
      pass(graph);
      remove_unused(graph);
    }
  };
  run({read_before_updates, define_spreads, drop_unit_dimensions, inline_moves, fold_constants,
       undo_reshapes, inline_chains, undo_reshapes, collapse_loops});
  free_products(graph, choices);
  run({drop_unit_dimensions});
  choose_layouts(graph, choices);
  run({join_dimensions, inline_chains});
  pack_constants(graph, choices);
  remove_unused(graph);
  for_each_definition(graph.body, name_iterators);
}

}  // namespace tilewright::graph
