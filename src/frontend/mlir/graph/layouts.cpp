// The order of each temporary's dimensions, and of each sum's iterators.
#include <numeric>

#include "frontend/mlir/graph/passes.h"
#include "frontend/mlir/graph/products.h"
#include "frontend/mlir/graph/quotients.h"
#include "frontend/mlir/graph/shapes.h"

namespace tilewright::graph {
namespace {

using Order = std::vector<size_t>;

// Where an iterator moves in a load: its last dimension there, and then its step, largest first.
std::pair<ptrdiff_t, int64_t> place_in(const Value& load, const std::string& iterator) {
  for (ptrdiff_t axis = std::ssize(load->operands); axis-- > 0;) {
    const Value& subscript = load->operands[axis];
    if (uses(subscript, iterator))
      return {axis, -std::abs(subscript->index.step(iterator).offset())};
  }
  return {-1, 0};
}

Order order_by(const Iterators& iterators,
               const std::function<bool(const std::string&, const std::string&)>& precedes) {
  Order order(iterators.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, [&](size_t a, size_t b) { return precedes(iterators[a].name, iterators[b].name); });
  return order;
}

class Layouts {
 public:
  Layouts(Graph& graph, const Choices& choices)
      : graph_(graph), choices_(choices), free_(free_tensors(graph)), readers_(graph) {}

  void choose(Definition& own) {
    if (own.first) order_reductions(own);
    if (!free_.contains(own.target)) return;
    const Order order = own.form == Form::Pad ? orders_.at(own.source) : order_of(own);
    orders_[own.target] = order;
    if (!std::ranges::is_sorted(order)) pick_dimensions(graph_, readers_, own, order);
  }

 private:
  // The first load of a run-time tensor that moves with all these iterators. A layout that was
  // chosen goes before one that was given.
  Value guide(const Definition& own, const Names& iterators) const {
    Values loads = filtered(own.loads(), [&](const Value& load) {
      return !graph_.is_constant(load->name) &&
             std::ranges::all_of(iterators,
                                 [&](const std::string& name) { return uses(load, name); });
    });
    std::ranges::stable_partition(loads,
                                  [&](const Value& load) { return free_.contains(load->name); });
    return loads.empty() ? nullptr : loads.front();
  }

  Order order_of(const Definition& own) {
    const Names columns = weight_columns(graph_, own);
    const Value leader = guide(own, without(mapped(own.iterators, &Iterator::name), columns));
    if (!leader && columns.empty()) return order_for_reader(own);
    return order_by(own.iterators, [&](const std::string& a, const std::string& b) {
      if (contains(columns, a) || contains(columns, b)) return !contains(columns, a);
      return leader && place_in(leader, a) < place_in(leader, b);
    });
  }

  // The dimensions that a product sums over as one, such as the heads of attention, go together.
  Order order_for_reader(const Definition& own) {
    Names last;
    for (const Definition* reader : readers_.of[own.target]) {
      for (const Value& load : factors_of(*reader)) {
        for (size_t axis = 0; load->name == own.target && axis < own.iterators.size(); ++axis) {
          const auto is_summed = [&](const Iterator& sum) {
            return uses(load->operands[axis], sum.name);
          };
          if (has_quotients(load->operands[axis]) &&
              std::ranges::any_of(reader->reductions, is_summed))
            last.push_back(own.iterators[axis].name);
        }
      }
    }
    return order_by(own.iterators, [&](const std::string& a, const std::string& b) {
      return !contains(last, a) && contains(last, b);
    });
  }

  static bool is_contiguous(const Definition& own, const Iterator& sum, int64_t size) {
    const Values pair = index_values({floor_div(sum.variable(), size), mod(sum.variable(), size)});
    return std::ranges::all_of(own.loads(), [&](const Value& load) {
      const Values& all = load->operands;
      const Values moving = filtered(all, [&](const Value& part) { return uses(part, sum.name); });
      return std::ranges::none_of(moving, has_quotients) ||
             (same(moving, pair) && moving.front() == all[all.size() - 2]);
    });
  }

  void order_reductions(Definition& own) const {
    for (size_t place = 0; place < own.reductions.size();) {
      const Iterator sum = own.reductions[place];
      const auto size = reshape_divisor(own, sum);
      if (size && !is_contiguous(own, sum, *size)) {
        split_iterator(own, sum.name, *size);
      } else {
        ++place;
      }
    }
    const Value leader = guide(own, mapped(own.reductions, &Iterator::name));
    const Values& terms = own.value->operands;
    const bool is_sum = own.value->kind == Kind::Operator && own.value->name == "+" &&
                        terms[0]->kind == Kind::Running &&
                        nodes_of(terms[1], Kind::Running).empty();
    if (!leader || !is_sum || (own.value->type.is_float() && !choices_.reassociates)) return;
    const Order order = order_by(own.reductions, [&](const std::string& a, const std::string& b) {
      return place_in(leader, a) < place_in(leader, b);
    });
    own.reductions = mapped(order, [&](size_t place) { return own.reductions[place]; });
  }

  Graph& graph_;
  const Choices& choices_;
  std::set<std::string> free_;
  Readers readers_;
  std::map<std::string, Order> orders_;
};

}  // namespace

void choose_layouts(Graph& graph, const Choices& choices) {
  Layouts layouts(graph, choices);
  for_each_definition(graph.body, [&](Definition& own) { layouts.choose(own); });
}

}  // namespace tilewright::graph
