// Changes which dimensions temporaries have.
#include "frontend/mlir/graph/shapes.h"

#include <ranges>

#include "frontend/mlir/graph/passes.h"
#include "frontend/mlir/graph/products.h"
#include "frontend/mlir/graph/quotients.h"

namespace tilewright::graph {
namespace {

template <typename List>
List picked(const List& list, const std::vector<size_t>& axes) {
  return list.empty() ? list : mapped(axes, [&](size_t axis) { return list[axis]; });
}

void drop_unit_reductions(Definition& own) {
  IndexValues zeros;
  std::erase_if(own.reductions, [&](const Iterator& iterator) {
    return iterator.extent == 1 && zeros.emplace(iterator.name, 0).second;
  });
  for (const Iterator& iterator : own.form == Form::Loop ? Iterators{} : own.iterators) {
    if (iterator.extent == 1) zeros.emplace(iterator.name, 0);
  }
  const Values subscripts = own.subscripts;
  own.substitute(zeros);
  if (own.form == Form::Equation) own.subscripts = subscripts;
  if (!own.first || !own.reductions.empty()) return;
  const Value first = std::exchange(own.first, nullptr);
  own.value = rewritten(
      own.value, [&](const Value& node) { return node->kind == Kind::Running ? first : nullptr; });
}

// The readers must take the blocks as they are, or else from one iterator that they can split too.
bool can_split(const Readers& readers, const std::string& tensor, size_t axis, int64_t size) {
  if (readers.whole.contains(tensor) || !readers.of.contains(tensor)) return false;
  return std::ranges::all_of(readers.of.at(tensor), [&](const Definition* reader) {
    return std::ranges::all_of(reader->loads(), [&](const Value& load) {
      if (load->name != tensor) return true;
      const auto subscript = index_of(load->operands[axis]);
      const bool is_digit = subscript && subscript->variables().size() == 1 &&
                            subscript->terms().size() == 1 && subscript->offset() == 0 &&
                            subscript->terms().front().coefficient == 1;
      return is_digit ||
             (subscript &&
              quotients_in(simplified(mod(*subscript, size), reader->all_iterators())).empty());
    });
  });
}

// True where a reader takes this dimension and the one before it from one iterator.
bool is_read_as_one(Readers& readers, const std::string& tensor, size_t axis, const Index& size) {
  bool is_one = false;
  for (const Definition* reader : readers.of[tensor]) {
    for (const Value& load : reader->loads()) {
      if (load->name != tensor) continue;
      const auto pair = indices_of({load->operands[axis - 1], load->operands[axis]});
      if (!pair) return false;
      const Index whole = simplified(pair->front() * size + pair->back(), reader->all_iterators());
      is_one = is_one || (!quotients_in(pair->back()).empty() && quotients_in(whole).empty());
    }
  }
  return is_one;
}

}  // namespace

void reshape(Graph& graph, Readers& readers, const std::string& tensor, Shape shape,
             const std::function<Values(const Values&)>& change) {
  graph.tensors.at(tensor).shape = std::move(shape);
  for (Definition* reader : readers.of[tensor]) {
    reader->change_values([&](const Value& value) {
      return rewritten(value, [&](const Value& node) {
        return node->kind == Kind::Load && node->name == tensor
                   ? graph.element(tensor, change(node->operands))
                   : nullptr;
      });
    });
    reader->substitute({});
  }
}

void split_dimension(Graph& graph, Readers& readers, const std::string& tensor, size_t axis,
                     int64_t size) {
  const auto after = static_cast<ptrdiff_t>(axis) + 1;
  Shape shape = graph.tensors.at(tensor).shape;
  shape[axis] = ceil_div(shape[axis], size);
  shape.insert(shape.begin() + after, size);
  reshape(graph, readers, tensor, shape, [&](Values subscripts) {
    const Index whole = subscripts[axis]->index;
    subscripts[axis] = index_value(floor_div(whole, size));
    subscripts.insert(subscripts.begin() + after, index_value(mod(whole, size)));
    return subscripts;
  });
}

std::set<std::string> free_tensors(Graph& graph) {
  std::set<std::string> free;
  std::vector<const Definition*> pads;
  for_each_definition(graph.body, [&](const Definition& own) {
    if (own.is_plain() || own.form == Form::Pad) free.insert(own.target);
    if (own.form == Form::Pad) return pads.push_back(&own);
    for (const std::string& name : own.sources()) free.erase(name);
  });
  // A loop names what its body yields before that is defined.
  for_each_definition(graph.body, [&](const Definition& own) {
    for (const Carried& carried : own.carried) free.erase(carried.next);
  });
  for (const Parameter& parameter : graph.parameters) free.erase(parameter.value);
  // A pad has the dimensions of its source.
  for (const Definition* pad : std::views::reverse(pads)) {
    if (!free.contains(pad->target)) free.erase(pad->source);
  }
  for (const Definition* pad : pads) {
    if (!free.contains(pad->source)) free.erase(pad->target);
  }
  return free;
}

std::optional<int64_t> reshape_divisor(const Definition& definition, const Iterator& iterator) {
  std::map<int64_t, std::set<Index::Kind>> found;
  for (const Value& load : definition.loads()) {
    for (const Value& subscript : load->operands) {
      for (const Index::Factor* factor : quotients_in(subscript->index)) {
        if (factor->operands[0] == iterator.variable() && factor->operands[1].constant())
          found[factor->operands[1].offset()].insert(factor->kind);
      }
    }
  }
  for (const auto& [divisor, kinds] : found) {
    if (kinds.size() == 2 && mod(iterator.extent, divisor) == 0) return divisor;
  }
  return std::nullopt;
}

void pick_dimensions(Graph& graph, Readers& readers, Definition& own,
                     const std::vector<size_t>& axes) {
  own.iterators = picked(own.iterators, axes);
  own.subscripts = picked(own.subscripts, axes);
  own.low = picked(own.low, axes);
  own.high = picked(own.high, axes);
  reshape(graph, readers, own.target, picked(graph.tensors.at(own.target).shape, axes),
          [&](const Values& subscripts) { return picked(subscripts, axes); });
}

void drop_unit_dimensions(Graph& graph) {
  for_each_definition(graph.body, drop_unit_reductions);
  const std::set<std::string> free = free_tensors(graph);
  Readers readers(graph);
  // What a pad widens stays in its source, and so in all other pads of that.
  std::map<std::string, std::string> origins;
  std::map<std::string, std::vector<bool>> keeps;
  for_each_definition(graph.body, [&](const Definition& own) {
    if (!free.contains(own.target)) return;
    const Shape& shape = graph.tensors.at(own.target).shape;
    origins[own.target] = own.form == Form::Pad ? origins.at(own.source) : own.target;
    std::vector<bool>& kept = keeps[origins.at(own.target)];
    kept.resize(shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) kept[axis] = kept[axis] || shape[axis] != 1;
    // A subscript from data is still to be tested.
    for (const Definition* reader : readers.of[own.target]) {
      for (const Value& load : reader->loads()) {
        for (size_t axis = 0; load->name == own.target && axis < shape.size(); ++axis)
          kept[axis] = kept[axis] || !index_of(load->operands[axis]);
      }
    }
  });
  for_each_definition(graph.body, [&](Definition& own) {
    if (!free.contains(own.target)) return;
    const std::vector<bool>& kept = keeps.at(origins.at(own.target));
    if (!contains(kept, false)) return;
    std::vector<size_t> axes;
    for (size_t axis = 0; axis < kept.size(); ++axis) {
      if (kept[axis]) axes.push_back(axis);
    }
    pick_dimensions(graph, readers, own, axes);
  });
}

void join_dimensions(Graph& graph) {
  Readers readers(graph);
  for_each_definition(graph.body, [&](Definition& own) {
    // A product's tiles follow its dimensions.
    if (own.form != Form::Equation || is_product(own) || readers.whole.contains(own.target)) return;
    for (size_t axis = own.subscripts.size(); axis-- > 1;) {
      Shape shape = graph.tensors.at(own.target).shape;
      const Index size = shape[axis];
      if (!size.constant() || !is_read_as_one(readers, own.target, axis, size)) continue;
      const auto joined = [&](Values subscripts) {
        subscripts[axis - 1] =
            binary("+", binary("*", subscripts[axis - 1], index_value(size)), subscripts[axis]);
        subscripts.erase(subscripts.begin() + static_cast<ptrdiff_t>(axis));
        return subscripts;
      };
      shape[axis - 1] = shape[axis - 1] * size;
      shape.erase(shape.begin() + static_cast<ptrdiff_t>(axis));
      reshape(graph, readers, own.target, shape, joined);
      own.subscripts = joined(own.subscripts);
    }
  });
}

void undo_reshapes(Graph& graph) {
  constexpr size_t kMostIterators = 10;
  Readers readers(graph);
  for_each_definition(graph.body, [&](Definition& own) {
    for (size_t axis = 0; axis < own.iterators.size() && own.is_plain();) {
      const Iterator iterator = own.iterators[axis];
      const auto size = reshape_divisor(own, iterator);
      if (!size || own.all_iterators().size() >= kMostIterators ||
          !can_split(readers, own.target, axis, *size)) {
        ++axis;
        continue;
      }
      split_iterator(own, iterator.name, *size);
      own.subscripts = variables_of(own.iterators);
      split_dimension(graph, readers, own.target, axis, *size);
    }
  });
}

}  // namespace tilewright::graph
