#include <bit>

#include "ir/borders.h"
#include "ir/operands.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/staging.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The copy is made just before `user`, so nothing there may change its source.
void require_unchanged(const Kernel& kernel, const Node& user, const Statement& reader,
                       const Expr& operand) {
  Names inner;
  const Block block{{}, {user}};
  for_each_node(block, [&](const Node& node) {
    for (const TileIterator& iterator :
         node.op() ? std::vector<TileIterator>{} : node.loop()->iterators)
      append(inner, iterator.variables());
  });
  const auto touched = [&](const Statement& statement, const Access& access) {
    const isl::set elements =
        Statement::elements(access, statement.domain.intersect(statement.part));
    return poly::exists(poly::exists(elements, statement.loops), inner);
  };
  for (const Access& access : expr::loads(operand)) {
    if (kernel.tensors.at(access.tensor).has_vector_padding)
      fail("'{}' is a packed buffer already", access.tensor);
    for (const OpPtr& op : ops_in(user)) {
      if (!contains(tensors_written({op}), access.tensor)) continue;
      const NestPtr nest = nest_or_null(op);
      if (!nest || std::ranges::any_of(nest->statements(), [&](const Statement& writer) {
            return writer.target.tensor == access.tensor &&
                   !touched(writer, writer.target).is_disjoint(touched(reader, access));
          })) {
        fail("{} cannot be copied ahead, because the loops inside run {}", access.text(),
             op->text());
      }
    }
  }
}

// The copy runs in copies of only those loops that the operand varies with.
void require_same_bounds(const std::vector<TiledLoop*>& between, const Names& used,
                         const Nest& nest) {
  Names missing;
  const auto require_known = [&](const Range& range, const std::string& iterator) {
    for (const std::string& variable : missing) {
      if (range.begin.uses(variable) || range.end.uses(variable)) {
        fail("the bounds of '{}' depend on another iterator's tile; promote into an inner loop",
             iterator);
      }
    }
  };
  for (const TiledLoop* loop : between) {
    for (const TileIterator& iterator : loop->iterators) {
      if (contains(used, iterator.name)) {
        require_known(iterator.whole.range, iterator.name);
      } else {
        append(missing, iterator.variables());
      }
    }
  }
  for (const std::string& iterator : used) require_known(nest.span(iterator).range, iterator);
  for (const std::string& variable : poly::variables_of(
           nest.statements().front().domain.intersect(nest.statements().front().part))) {
    require_known({Index::variable(variable), 0}, used.front());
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
    if (!moves_evenly(interior_of(operand_, {layout_.back()}).value, layout_.back())) return;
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
        buffer.dimensions.push_back({0, iterator.partition.most_tiles(iterator.whole.capacity)});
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
    Nest::Parts parts = nest_over(nest_, loops_, "pack " + element.tensor, {element, operand_});
    parts.registers = registers_;
    Node node{Nest::make(parts)};
    for (auto outer = between_.rbegin(); outer != between_.rend(); ++outer) {
      TiledLoop loop{.id = ++kernel.loop_count, .iterators = used_iterators(**outer)};
      for (TileIterator& iterator : loop.iterators) iterator.kind = IteratorKind::Parallel;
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

}  // namespace

void promote(Kernel& kernel, OpPtr op, const std::string& tensor, const std::string& along,
             int loop, int vector_bytes) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  const Statement& statement = only_statement(nest);
  if (!along.empty()) require_iterators(nest, {along});
  const Site site = find_op(kernel, op);
  const auto into = std::ranges::find(site.enclosing, loop, &TiledLoop::id);
  if (into == site.enclosing.end()) fail("that loop does not enclose {}", statement.name);
  const std::vector<TiledLoop*> between(into + 1, site.enclosing.end());
  for (const TiledLoop* inner : between) {
    if (inner->threads && std::ranges::any_of(inner->iterators, [](const TileIterator& iterator) {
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

  const Site::Level user = site.levels[static_cast<size_t>(into - site.enclosing.begin()) + 1];
  Block& body = *user.block;
  Nest::Parts parts = nest.parts();
  std::vector<Node> copies;
  for (const Expr& operand : operands) {
    require_unchanged(kernel, user.node(), statement, operand);
    require_same_bounds(between, loops_used(statement, operand), nest);
    const Packing packing(nest, operand, between, vector_bytes);
    Tensor buffer{.name = kernel.names.fresh(tensor + "_packed"),
                  .type = operand->type,
                  .c_type = operand->type.c_name(),
                  .has_vector_padding = true};
    const Access element = packing.shape(buffer);
    copies.push_back(packing.copy_to(element, kernel));
    body.buffers.push_back({buffer.name});
    kernel.tensors[buffer.name] = buffer;
    Expr& value = parts.statements.front().value;
    value = expr::rewrite(value, [&](const Expr& node) {
      return expr::same(node, operand) ? expr::load(node->type, element) : nullptr;
    });
  }
  replace_op(kernel, op, Nest::make(parts));
  insert_nodes(body, user.index, copies);
}

}  // namespace tilewright::transform
