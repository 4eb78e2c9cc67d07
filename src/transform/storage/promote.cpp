#include <bit>

#include "ir/analysis/narrowing.h"
#include "ir/analysis/operands.h"
#include "ir/core/borders.h"
#include "support/error.h"
#include "target/hardware.h"
#include "transform/boxes.h"
#include "transform/site.h"
#include "transform/storage/staging.h"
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
      refuse(Reason::Form, "'{}' is a packed buffer already", access.tensor);
    for (const OpPtr& op : ops_in(user)) {
      if (!contains(tensors_written({op}), access.tensor)) continue;
      const NestPtr nest = nest_or_null(op);
      if (!nest || std::ranges::any_of(nest->statements(), [&](const Statement& writer) {
            return writer.target.tensor == access.tensor &&
                   !touched(writer, writer.target).is_disjoint(touched(reader, access));
          })) {
        refuse(Reason::Form, "{} cannot be copied ahead, because the loops inside run {}",
               access.text(), op->text());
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
        refuse(Reason::Form,
               "the bounds of '{}' depend on another iterator's tile; promote into an inner loop",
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
        statement_(leading_statement(nest)),
        operand_(std::move(operand)),
        between_(std::move(between)),
        loops_(in_memory_order(loops_used(statement_, operand_), operand_)),
        layout_(layout()),
        is_plain_(nest.is_rectangular() && has_own_tiles()) {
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
        element.subscripts.push_back(is_stepped(iterator.name) ? Index::variable(iterator.name) -
                                                                     iterator.whole.range.begin
                                                               : Index::variable(iterator.ordinal));
        buffer.dimensions.push_back({0, iterator.partition.most_tiles(iterator.whole.capacity)});
      }
    }
    for (const std::string& loop : layout_) {
      const Span span = nest_.span(loop);
      element.subscripts.push_back(is_stepped(loop) ? 0 : Index::variable(loop) - span.range.begin);
      buffer.dimensions.push_back({0, span.capacity});
    }
    Index& row = buffer.dimensions.back().extent;
    if (registers_.lanes != 0) row = ceil_div(row, registers_.lanes) * registers_.lanes;
    return element;
  }

  // Lets the buffer stand for the source. Each tile's place there becomes a subscript too, along a
  // dimension that the copy lacks.
  Buffer::Alias alias(const Kernel& kernel, const Index& margin, Tensor& buffer,
                      Access& element) const {
    require_plain_rows(kernel);
    Buffer::Alias alias{margin + 1};
    while (alias.subscripts.size() + layout_.size() < element.subscripts.size())
      alias.subscripts.push_back(fmt::format("#{}", alias.subscripts.size()));
    IndexValues at;
    for (const std::string& loop : layout_) {
      const std::vector<TileIterator> cuts = cuts_of(loop);
      const Range whole = cuts.empty() ? nest_.span(loop).range : cuts.front().whole.range;
      alias.subscripts.insert(alias.subscripts.begin(), "#tile " + loop);
      alias.subscripts.push_back("#" + loop);
      const Index first = is_stepped(loop) ? Index::variable(loop) : nest_.span(loop).range.begin;
      element.subscripts.insert(element.subscripts.begin(), first - whole.begin);
      buffer.dimensions.insert(buffer.dimensions.begin(), {0, 1});
      at[loop] = whole.begin + Index::variable("#tile " + loop) + Index::variable("#" + loop);
      // An empty array may be null, and has no address to start from.
      alias.condition = min(alias.condition, whole.extent());
      if (loop == nest_.registers().vectorized)
        alias.condition = min(alias.condition, 1 - mod(whole.extent(), registers_.lanes));
    }
    alias.element = expr::substitute(operand_->access, at);
    return alias;
  }

  Node copy_to(const Access& element, Kernel& kernel, size_t depth) const {
    Nest::Parts parts = nest_over(nest_, loops_, "pack " + element.tensor, {element, operand_});
    for (const std::string& loop : loops_) {
      if (is_stepped(loop)) parts.box.at(loop) = cuts_of(loop).front().whole;
    }
    std::optional<TiledLoop> bands;
    if (const std::vector<Axis> axes = band_axes(Nest(parts)); !axes.empty()) {
      const TiledLoop made = make_loop(kernel, Nest::make(parts), axes, depth);
      parts = as_nest(made.body.nodes.front().op()).parts();
      bands = {.id = made.id, .iterators = made.iterators};
    }
    parts.registers = registers_;
    Node node{Nest::make(parts)};
    const auto wrap = [&](TiledLoop loop) {
      for (TileIterator& iterator : loop.iterators) iterator.kind = IteratorKind::Parallel;
      if (loop.iterators.empty()) return;
      loop.body.nodes.push_back(node);
      node = {loop};
    };
    for (auto outer = between_.rbegin(); outer != between_.rend(); ++outer) {
      wrap({.id = ++kernel.loop_count,
            .iterators = filtered(used_iterators(**outer),
                                  [&](const TileIterator& own) { return !is_stepped(own.name); })});
    }
    if (bands) wrap(*bands);
    return node;
  }

 private:
  // The tiles of `loop` between the copy and the op, outermost first.
  std::vector<TileIterator> cuts_of(const std::string& loop) const {
    std::vector<TileIterator> cuts;
    for (const TiledLoop* outer : between_)
      append(cuts,
             filtered(outer->iterators, [&](const TileIterator& own) { return own.name == loop; }));
    return cuts;
  }

  // False where a loop in between is a consumer's, whose tiles this op's only follow.
  bool has_own_tiles() const {
    Names variables;
    for (const TiledLoop* outer : between_) {
      for (const TileIterator& iterator : outer->iterators) append(variables, iterator.variables());
    }
    return std::ranges::all_of(loops_, [&](const std::string& loop) {
      Range range = nest_.span(loop).range;
      const std::vector<TileIterator> cuts = cuts_of(loop);
      for (auto cut = cuts.rbegin(); cut != cuts.rend(); ++cut) {
        if (cut->tile.range != range) return false;
        range = cut->whole.range;
      }
      return std::ranges::none_of(variables, [&](const std::string& own) {
        return range.begin.uses(own) || range.end.uses(own);
      });
    });
  }

  // Such a loop runs inside the copy, where it may be the one to transpose along.
  bool is_stepped(const std::string& loop) const {
    const std::vector<TileIterator> cuts = cuts_of(loop);
    return cuts.size() == 1 && cuts.front().partition.is_unit() && is_plain_ &&
           loop != layout_.back();
  }

  // Where tiles cut the source's rows, the copy takes a few rows at a time through all of them.
  std::vector<Axis> band_axes(const Nest& copy) const {
    if (!is_plain_ || cuts_of(loops_.back()).empty() || is_stepped(loops_.back())) return {};
    std::vector<Axis> axes;
    for (const std::string& loop : loops_) {
      // The copy stores whole vectors, which may reach past the end of a row but not of a band.
      if (loop == registers_.vectorized) continue;
      if ((cuts_of(loop).empty() || is_stepped(loop)) && copy.span(loop).capacity != 1)
        axes.push_back({loop, copy.span(loop)});
    }
    if (!axes.empty()) axes.back().partition.size = kStreams;
    return axes;
  }

  // A packed row may be read to the end of its last vector.
  void require_plain_rows(const Kernel& kernel) const {
    const std::string& vectorized = nest_.registers().vectorized;
    const auto is_even = [&](const std::string& loop) { return moves_evenly(operand_, loop); };
    if (operand_->kind != ExprKind::Load || guard_of(operand_) || !is_plain_ ||
        nest_.registers().lanes == 0 || !std::ranges::all_of(loops_, is_even) ||
        kernel.tensors.at(operand_->access.tensor).table_levels != 0 ||
        (contains(loops_, vectorized) && step_of(kernel, operand_->access, vectorized) != 1))
      refuse(Reason::Form,
             "'unless' needs a vectorized register kernel on a box that loads {} in plain rows",
             expr::text(operand_));
    for (const TiledLoop* loop : between_) {
      for (const TileIterator& iterator : used_iterators(*loop)) {
        const Partition& partition = iterator.partition;
        const bool is_fixed =
            partition.kind == Partition::Kind::Fixed || partition.kind == Partition::Kind::Exact;
        if (iterator.name == vectorized &&
            mod(is_fixed ? partition.size : partition.divisor, registers_.lanes) != 0)
          refuse(Reason::Form, "'unless' needs tiles of '{}' that are whole vectors", vectorized);
      }
    }
  }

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
  bool is_plain_;
  RegisterBlock registers_;
};

}  // namespace

void promote(Kernel& kernel, OpPtr op, const std::string& tensor, const std::string& along,
             const Index& in_place, int loop, int vector_bytes) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  const Statement& statement = leading_statement(nest);
  if (!along.empty()) require_iterators(nest, {along});
  const Site site = find_op(kernel, op);
  const auto into = std::ranges::find(site.enclosing, loop, &TiledLoop::id);
  if (into == site.enclosing.end())
    refuse(Reason::Form, "that loop does not enclose {}", statement.name);
  const std::vector<TiledLoop*> between(into + 1, site.enclosing.end());
  for (const TiledLoop* inner : between) {
    if (inner->threads && std::ranges::any_of(inner->iterators, [](const TileIterator& iterator) {
          return iterator.partition.kind == Partition::Kind::Spread;
        })) {
      refuse(Reason::Form, "a copy cannot be made outside a parallel loop with spread tiles");
    }
  }
  const std::vector<Expr> operands = filtered(operands_of(statement), [&](const Expr& operand) {
    return contains(mapped(expr::loads(operand), &Access::tensor), tensor) &&
           (along.empty() ? !loops_used(statement, operand).empty() : expr::uses(operand, along));
  });
  if (operands.empty() && statement.target.tensor == tensor && along.empty() &&
      in_place.constant().value_or(0) < 0)
    return promote_result(kernel, op, loop);
  if (operands.empty())
    refuse(Reason::Form, "{} has no operand that reads the array '{}'", statement.name, tensor);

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
    Access element = packing.shape(buffer);
    for (Tensor::Dimension& dimension : buffer.dimensions) {
      if (kernel.is_function) dimension.extent = Facts(kernel, {}).simplified(dimension.extent);
    }
    body.buffers.push_back({buffer.name});
    if (in_place.constant().value_or(0) >= 0)
      body.buffers.back().alias = packing.alias(kernel, in_place, buffer, element);
    kernel.tensors[buffer.name] = buffer;
    copies.push_back(packing.copy_to(element, kernel, site.enclosing.size()));
    for (Statement& own : parts.statements) {
      append(own.origin.copied_reads, expr::loads(operand));
      own.value = expr::rewrite(own.value, [&](const Expr& node) {
        return expr::same(node, operand) ? expr::load(node->type, element) : nullptr;
      });
    }
  }
  replace_op(kernel, op, Nest::make(parts));
  insert_nodes(body, user.index, copies);
}

}  // namespace tilewright::transform
