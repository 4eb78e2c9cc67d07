#include <bit>

#include "ir/operands.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The copy is made when the loop's body starts, so nothing in that body may change its source.
void require_unchanged(const Kernel& kernel, const Block& body, const Statement& reader,
                       const Expr& operand) {
  for (const Access& access : expr::loads(operand)) {
    if (kernel.tensors.at(access.tensor).has_vector_padding) {
      fail("'{}' is a packed buffer already", access.tensor);
    }
    for (const Statement& writer : statements_in(body)) {
      if (writer.target.tensor == access.tensor &&
          !writer.footprint(writer.target).is_disjoint(reader.footprint(access))) {
        fail("{} cannot be copied ahead, because this loop writes {}", access.text(),
             writer.target.text());
      }
    }
  }
}

// Packs one operand. The buffer has a slot for each tile of the loops between the copy and the
// op, so that a tile's data is contiguous, and the copy runs in a copy of those loops.
class Packing {
 public:
  Packing(const Nest& nest, Expr operand, std::vector<TiledLoop*> between, int vector_bytes)
      : nest_(nest),
        statement_(only_statement(nest)),
        operand_(std::move(operand)),
        between_(std::move(between)),
        loops_(in_memory_order(loops_used(statement_, operand_), operand_)),
        layout_(layout()) {
    if (!moves_evenly(operand_, layout_.back())) return;
    registers_.vectorized = layout_.back();
    if (layout_.back() == nest.registers().vectorized) {
      registers_.lanes = nest.registers().lanes;
      return;
    }
    const int64_t row = nest.span(layout_.back()).capacity.constant().value_or(INT32_MAX);
    registers_.lanes = static_cast<int>(
        std::clamp<uint64_t>(std::bit_ceil(static_cast<uint64_t>(row)), 2,
                             vector_bytes / widest_along(operand_, layout_.back())));
  }

  // Fills in the buffer's dimensions, and returns the element that holds the operand.
  Access shape(Tensor& buffer) const {
    Access element{buffer.name, {}};
    for (const TiledLoop* loop : between_) {
      for (const TileIterator& iterator : used_iterators(*loop)) {
        element.subscripts.push_back(Index::variable(iterator.ordinal));
        buffer.dimensions.push_back(
            {0, ceil_div(iterator.whole.capacity, iterator.partition.largest_tile())});
      }
    }
    for (const std::string& loop : layout_) {
      const Span span = nest_.span(loop);
      element.subscripts.push_back(Index::variable(loop) - span.range.begin);
      buffer.dimensions.push_back({0, span.capacity});
    }
    Index& row = buffer.dimensions.back().extent;
    if (registers_.lanes != 0) row = ceil_div(row, registers_.lanes) * registers_.lanes;
    return element;
  }

  Node copy_to(const Access& element, Kernel& kernel) const {
    Nest::Parts parts{.registers = registers_};
    parts.statements.push_back(
        {.name = kernel.names.fresh("pack " + element.tensor),
         .location = statement_.location,
         .loops = loops_,
         .ranks = std::vector<int>(loops_.size() + 1),
         .domain = poly::exists(statement_.domain, without(statement_.loops, loops_)),
         .target = element,
         .value = operand_});
    for (const std::string& loop : loops_) {
      if (!nest_.parts().box.contains(loop)) continue;
      parts.box[loop] = nest_.parts().box.at(loop);
      parts.whole[loop] = nest_.parts().whole.at(loop);
    }
    Node node{Nest::make(parts)};
    for (auto outer = between_.rbegin(); outer != between_.rend(); ++outer) {
      TiledLoop loop{.id = ++kernel.loop_count, .iterators = used_iterators(**outer)};
      if (loop.iterators.empty()) continue;
      loop.body.nodes.push_back(node);
      node = {loop};
    }
    return node;
  }

 private:
  std::vector<TileIterator> used_iterators(const TiledLoop& loop) const {
    return filtered(loop.iterators,
                    [&](const TileIterator& iterator) { return contains(loops_, iterator.name); });
  }

  // A vector operand is stored as the op reads it. Any other keeps its source's order, so that
  // its copy needs no transposition.
  Names layout() const {
    const std::string& vectorized = nest_.registers().vectorized;
    const bool is_vector = contains(loops_, vectorized);
    Names order = is_vector ? without(loops_used(statement_, operand_), {vectorized}) : loops_;
    std::ranges::stable_partition(
        order, [&](const std::string& loop) { return nest_.span(loop).capacity == 1; });
    if (is_vector) order.push_back(vectorized);
    return order;
  }

  const Nest& nest_;
  const Statement& statement_;
  Expr operand_;
  std::vector<TiledLoop*> between_;
  Names loops_;
  Names layout_;
  RegisterBlock registers_;
};

size_t position_in(const Block& block, const OpPtr& op) {
  size_t index = 0;
  while (!contains(ops_in({{}, {block.nodes[index]}}), op)) ++index;
  return index;
}

}  // namespace

void promote(Kernel& kernel, const OpPtr& op, const std::string& tensor, const std::string& along,
             int loop_id, int vector_bytes) {
  const Nest& nest = as_nest(op);
  const Statement& statement = only_statement(nest);
  if (!along.empty()) require_iterators(nest, {along});
  const Site site = find_op(kernel, op);
  const auto into = std::ranges::find(site.enclosing, loop_id, &TiledLoop::id);
  if (into == site.enclosing.end()) fail("that loop does not enclose {}", statement.name);
  const std::vector<TiledLoop*> between(into + 1, site.enclosing.end());
  for (const TiledLoop* loop : between) {
    if (loop->grain && std::ranges::any_of(loop->iterators, [](const TileIterator& iterator) {
          return iterator.partition.kind == Partition::Kind::Spread;
        })) {
      fail("a copy cannot be made outside a parallel loop with spread tiles");
    }
  }
  const std::vector<Expr> operands = filtered(operands_of(statement), [&](const Expr& operand) {
    return contains(mapped(expr::loads(operand), &Access::tensor), tensor) &&
           (along.empty() ? !loops_used(statement, operand).empty() : expr::uses(operand, along));
  });
  if (operands.empty()) fail("{} has no operand that reads the array '{}'", statement.name, tensor);

  Block& body = (*into)->body;
  Nest::Parts parts = nest.parts();
  std::vector<Node> copies;
  for (const Expr& operand : operands) {
    require_unchanged(kernel, body, statement, operand);
    const Packing packing(nest, operand, between, vector_bytes);
    Tensor buffer{.name = kernel.names.fresh(tensor + "_packed"),
                  .type = operand->type,
                  .c_type = operand->type.c_name(),
                  .has_vector_padding = true};
    const Access element = packing.shape(buffer);
    copies.push_back(packing.copy_to(element, kernel));
    body.buffers.push_back(buffer.name);
    kernel.tensors[buffer.name] = buffer;
    Expr& value = parts.statements.front().value;
    value = expr::rewrite(value, [&](const Expr& node) {
      return expr::same(node, operand) ? expr::load(node->type, element) : nullptr;
    });
  }
  const auto place = static_cast<ptrdiff_t>(position_in(body, op));
  site.node() = {Nest::make(parts)};
  body.nodes.insert(body.nodes.begin() + place, copies.begin(), copies.end());
}

}  // namespace tilewright::transform
