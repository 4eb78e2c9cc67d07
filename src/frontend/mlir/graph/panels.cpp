// Lays constants out as their readers take them, so that no call has to pack them.
#include "frontend/mlir/graph/constants.h"
#include "frontend/mlir/graph/passes.h"
#include "frontend/mlir/graph/products.h"
#include "frontend/mlir/graph/quotients.h"
#include "frontend/mlir/graph/shapes.h"

namespace tilewright::graph {
namespace {

class Packer {
 public:
  Packer(Graph& graph, const Choices& choices)
      : graph_(graph), choices_(choices), readers_(graph) {}

  void run(Block& block, const Iterators& counters) {
    for (Definition& own : block) {
      if (own.form == Form::Loop) {
        Iterators inner = counters;
        append(inner, own.iterators);
        run(own.body, inner);
      } else if (own.form == Form::Equation) {
        lay_out(own, counters, cut_panels(own));
      }
    }
  }

 private:
  // The reader that can run on a product's results while they are in registers, and its iterator.
  std::pair<Definition*, std::string> epilogue_of(const Definition& product) {
    const std::vector<Definition*>& readers = readers_.of[product.target];
    if (readers_.whole.contains(product.target) || readers.size() != 1 ||
        readers.front()->form != Form::Equation || readers.front()->first)
      return {};
    const Values loads = filtered(readers.front()->loads(),
                                  [&](const Value& own) { return own->name == product.target; });
    const auto column = loads.size() == 1 ? index_of(loads.front()->operands.back()) : std::nullopt;
    if (!column) return {};
    for (const Iterator& own : readers.front()->iterators) {
      if (*column == own.variable() && own.extent == product.iterators.back().extent)
        return {readers.front(), own.name};
    }
    // Another product has cut it already.
    const Index place = simplified(mod(*column, width_of(product)), readers.front()->iterators);
    return {quotients_in(place).empty() ? readers.front() : nullptr, ""};
  }

  int64_t width_of(const Definition& product) const {
    return choices_.panel_bytes / product.value->type.bytes();
  }

  // Returns what is not negative for the columns that exist.
  Index cut_panels(Definition& own) {
    if (!own.is_plain() || own.iterators.empty() || !own.value->type.is_float()) return 0;
    const Iterator column = own.iterators.back();
    const int64_t width = width_of(own);
    const int64_t extent = column.extent.constant().value_or(0);
    if (extent <= width || !contains(weight_columns(graph_, own), column.name)) return 0;
    const auto [epilogue, iterator] = epilogue_of(own);
    const bool is_even = extent % width == 0;
    const auto can_be_padded = [&](const Value& load) {
      return !uses(load, column.name) ||
             (graph_.is_constant(load->name) && indices_of(load->operands) &&
              !graph_.tensors.at(load->name).type.is_storage() &&
              std::ranges::all_of(load->operands, [&](const Value& subscript) {
                return without(subscript->index.variables(),
                               mapped(own.all_iterators(), &Iterator::name))
                    .empty();
              }));
    };
    if (!is_even && (epilogue == nullptr || !std::ranges::all_of(own.loads(), can_be_padded)))
      return 0;
    own.iterators.back().extent = ceil_div(extent, width) * width;
    split_iterator(own, column.name, width);
    const Index position = own.subscripts.back()->index;
    if (epilogue == nullptr) return 0;
    own.subscripts = variables_of(own.iterators);
    split_dimension(graph_, readers_, own.target, own.iterators.size() - 2, width);
    if (is_even && !iterator.empty()) split_iterator(*epilogue, iterator, width);
    return is_even ? 0 : extent - 1 - position;
  }

  // The lanes come last, with the reductions before them.
  void lay_out(Definition& own, const Iterators& counters, const Index& margin) {
    Iterators order = counters;
    append(order, own.iterators);
    order.insert(order.end() - (own.iterators.empty() ? 0 : 1), own.reductions.begin(),
                 own.reductions.end());
    own.change_values([&](const Value& value) {
      return rewritten(value, [&](const Value& node) {
        return node->kind == Kind::Load && graph_.is_constant(node->name) &&
                       indices_of(node->operands)
                   ? laid_out(node, order, margin)
                   : nullptr;
      });
    });
  }

  Value laid_out(const Value& load, const Iterators& order, const Index& margin) {
    const Iterators used =
        filtered(order, [&](const Iterator& own) { return uses(load, own.name); });
    const Tensor& source = graph_.tensors.at(load->name);
    Tensor copy{source.type, mapped(used, &Iterator::extent)};
    const bool is_padded = margin != 0 && std::ranges::any_of(used, [&](const Iterator& own) {
                             return margin.uses(own.name);
                           });
    // A window would repeat its elements.
    if (!is_padded && (same(load->operands, variables_of(used)) ||
                       copy.count().value_or(INT64_MAX) > source.count().value_or(0)))
      return nullptr;
    const Value value = is_padded ? branch(binary(">=", index_value(margin), integer(kLong, 0)),
                                           load, integer(load->type, 0))
                                  : load;
    const Definition definition = equation("", used, value, {});
    auto known = std::ranges::find_if(copies_[load->name], [&](const Definition& own) {
      return same(own.value, value) && same(own.subscripts, definition.subscripts) &&
             graph_.tensors.at(own.target).shape == copy.shape;
    });
    if (known == copies_[load->name].end()) {
      auto bytes = computed_ahead(graph_, definition, copy.type);
      if (!bytes) return is_padded ? value : nullptr;
      set_bytes(copy, std::move(*bytes));
      known = copies_[load->name].insert(known, definition);
      known->target = graph_.add("packed", std::move(copy));
    }
    return graph_.element(known->target, definition.subscripts);
  }

  Graph& graph_;
  const Choices& choices_;
  Readers readers_;
  std::map<std::string, Block> copies_;  // Of each constant. Layers may share their weights.
};

}  // namespace

void free_products(Graph& graph, const Choices& choices) {
  Readers readers(graph);
  const auto is_bound = [&](const Definition& own) {
    const Names columns = weight_columns(graph, own);
    if (!own.is_plain() || columns.empty() || !own.value->type.is_float()) return false;
    const Index extent = std::ranges::find(own.iterators, columns.back(), &Iterator::name)->extent;
    const int64_t width = choices.panel_bytes / own.value->type.bytes();
    const bool is_even = mod(extent, width) == 0;
    const std::vector<Definition*>& users = readers.of[own.target];
    if (extent.constant().value_or(0) < width) return false;
    if (readers.whole.contains(own.target))
      return !is_even || columns.back() != own.iterators.back().name;
    return !is_even && (users.size() != 1 || !users.front()->is_elementwise());
  };
  Block body;
  for (Definition own : graph.body) {
    if (is_bound(own)) {
      const std::string target =
          std::exchange(own.target, graph.add("t", graph.tensors.at(own.target)));
      body.push_back(own);
      own =
          equation(target, own.iterators, graph.element(own.target, own.subscripts), own.location);
    }
    body.push_back(own);
  }
  graph.body = std::move(body);
}

void pack_constants(Graph& graph, const Choices& choices) {
  Packer(graph, choices).run(graph.body, {});
}

}  // namespace tilewright::graph
