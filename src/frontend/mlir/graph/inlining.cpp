// Puts the values of equations in place of their elements.
#include "frontend/mlir/graph/passes.h"
#include "frontend/mlir/graph/products.h"
#include "frontend/mlir/graph/quotients.h"
#include "ir/core/affine.h"

namespace tilewright::graph {
namespace {

// In nodes, with the subscripts. A larger value would spill registers in an epilogue.
constexpr int64_t kLargestChain = 160;

Value value_at(const Definition& producer, const std::vector<Index>& subscripts,
               const Definition& reader) {
  IndexValues values;
  for (const Iterator& own : producer.iterators)
    values.emplace(own.name, subscripts[values.size()]);
  const Iterators iterators = reader.all_iterators();
  return with_indices(producer.value, [&](const Index& index) {
    return simplified(index.substitute(values), iterators);
  });
}

// A single element is read where it stands, so that its tensor can change in place afterwards.
bool is_move(const Definition& own) {
  if (!own.is_elementwise()) return false;
  return own.value->operands.empty() || (own.value->kind == Kind::Load && !own.iterators.empty() &&
                                         indices_of(own.value->operands));
}

// A quotient of a sum of iterators, as in a window over a resized image, would cost in every step.
bool has_tangled_quotient(const Value& value) {
  return std::ranges::any_of(nodes_of(value), [](const Value& node) {
    return std::ranges::any_of(quotients_in(node->index), [](const Index::Factor* factor) {
      return factor->operands[0].variables().size() > 1;
    });
  });
}

// True where `load` gives another element in each iteration.
bool is_read_once(const Value& load, const Definition& reader) {
  const auto subscripts = indices_of(load->operands);
  const auto is_used = [&](const Iterator& own) {
    return uses(load, own.name) || min(own.extent, 1) == own.extent;
  };
  if (!subscripts || has_quotients(load) || !std::ranges::all_of(reader.all_iterators(), is_used))
    return false;
  // Windows overlap.
  return std::ranges::none_of(*subscripts, [&](const Index& subscript) {
    return subscript.variables().size() > 1 &&
           std::ranges::any_of(reader.reductions,
                               [&](const Iterator& own) { return subscript.uses(own.name); });
  });
}

bool passes_update(const Definition& producer, const Definition& reader) {
  const std::set<std::string> read = producer.reads();
  return std::any_of(&producer, &reader + (reader.may_repeat ? 1 : 0), [&](const Definition& own) {
    return own.form != Form::Pad &&
           std::ranges::any_of(own.sources(),
                               [&](const std::string& name) { return read.contains(name); });
  });
}

class ChainInliner {
 public:
  explicit ChainInliner(Graph& graph) : readers_(graph) {}

  // From the last one back, so that two branches which meet again count as one reader.
  void run(Block& block) {
    for (const Definition& own : block) {
      if (is_product(own)) products_.insert(own.target);
    }
    for (size_t place = block.size(); place-- > 0;) {
      run(block[place].body);
      consider(block, block[place]);
    }
  }

 private:
  void consider(const Block& block, const Definition& producer) {
    const std::vector<Definition*>& readers = readers_.of[producer.target];
    if (!producer.is_elementwise() || readers.size() != 1 ||
        readers_.whole.contains(producer.target))
      return;
    Definition& reader = *readers.front();
    const Values loads =
        filtered(reader.loads(), [&](const Value& own) { return own->name == producer.target; });
    const auto is_reader = [&](const Definition& own) { return &own == &reader; };
    if (loads.size() != 1 || std::ranges::none_of(block, is_reader) || is_product(reader) ||
        passes_update(producer, reader) || !is_read_once(loads.front(), reader) ||
        !keeps_epilogue(producer, loads.front(), reader))
      return;
    const Value value =
        value_at(producer, indices_of(loads.front()->operands).value_or(Shape{}), reader);
    if (hides_bounds(value) || (std::ranges::any_of(nodes_of(reader.value), &Node::is_branch) &&
                                !has_affine_indices(value)))
      return;
    Definition joined = reader;
    joined.change_values([&](const Value& own) {
      return rewritten(own, [&](const Value& node) {
        return node->kind == Kind::Load && node->name == producer.target ? value : nullptr;
      });
    });
    if (std::max(joined.value->size, joined.first ? joined.first->size : 0) > kLargestChain) return;
    reader = std::move(joined);
    for (const Value& own : producer.loads()) {
      std::erase(readers_.of[own->name], &producer);
      add_once(readers_.of[own->name], &reader);
    }
  }

  // A product's register kernel can only take over what reads its results one for one.
  bool keeps_epilogue(const Definition& producer, const Value& load,
                      const Definition& reader) const {
    const auto is_of_product = [&](const Value& own) { return products_.contains(own->name); };
    if (std::ranges::none_of(producer.loads(), is_of_product)) return true;
    const Values variables = variables_of(reader.iterators);
    return reader.is_elementwise() && std::ranges::all_of(load->operands, [&](const Value& own) {
             return std::ranges::any_of(variables,
                                        [&](const Value& other) { return same(own, other); });
           });
  }

  Readers readers_;
  std::set<std::string> products_;
};

}  // namespace

void inline_moves(Graph& graph) {
  std::map<std::string, const Definition*> moves;
  for_each_definition(graph.body, [&](Definition& reader) {
    // Reading a tensor after its update would take a copy of all of it.
    const auto forget_updated = [&] {
      const Names updated =
          reader.form == Form::Pad || reader.form == Form::Blocks ? Names{} : reader.sources();
      if (!updated.empty())
        std::erase_if(moves,
                      [&](const auto& own) { return contains(updated, own.second->value->name); });
    };
    if (reader.may_repeat) forget_updated();
    const bool has_branches = std::ranges::any_of(nodes_of(reader.value), &Node::is_branch);
    reader.change_values([&](const Value& value) {
      return rewritten(value, [&](const Value& node) -> Value {
        const auto subscripts = indices_of(node->operands);
        if (node->kind != Kind::Load || !subscripts || !moves.contains(node->name)) return nullptr;
        const Value moved = value_at(*moves.at(node->name), *subscripts, reader);
        const bool is_costly = reader.first && has_tangled_quotient(moved);
        return is_costly || (has_branches && !has_affine_indices(moved)) ? nullptr : moved;
      });
    });
    forget_updated();
    if (is_move(reader)) moves[reader.target] = &reader;
  });
}

void inline_chains(Graph& graph) {
  ChainInliner(graph).run(graph.body);
}

}  // namespace tilewright::graph
