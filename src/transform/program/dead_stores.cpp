#include "ir/kernel/call.h"
#include "ir/ops/named.h"
#include "transform/program/parts.h"

namespace tilewright::transform {
namespace {

// The nest of a loop of sweeps. Null for any other op, and where isl would take long to follow its
// values.
NestPtr time_loop_of(const OpPtr& op) {
  constexpr size_t kMostSweeps = 2;
  const CallOp* call = as_call(op);
  if (call == nullptr || call->loop()) return nullptr;
  const NestPtr nest = nest_or_null(call->part()->body.nodes.front().op());
  return nest->statements().size() <= kMostSweeps ? nest : nullptr;
}

// Those of the elements in `open` that the ops from `first` on do not surely assign before anything
// reads them.
isl::set live_elements(const Kernel& kernel, size_t first, const std::string& tensor,
                       isl::set open) {
  isl::set live = isl::set::empty(open.space());
  for (size_t index = first; index < kernel.body.nodes.size() && !open.is_empty(); ++index) {
    const Node& node = kernel.body.nodes[index];
    if (!touches(node, tensor)) continue;
    if (const NestPtr sweeps = time_loop_of(node.op());
        sweeps && contains(tensors_written(node), tensor)) {
      live = live.unite(open.intersect(poly::incoming_elements(sweeps->references(), tensor)));
      for (const Statement& own : sweeps->statements()) {
        if (own.target.tensor == tensor) open = open.subtract(own.footprint(own.target));
      }
      continue;
    }
    const NestPtr nest = nest_or_null(node.op());
    if (!nest) break;
    const Statement& writer = nest->statements().front();
    if (writer.target.tensor != tensor ||
        (contains(tensors_read(node), tensor) && !writer.is_initializer()) || writer.reads(tensor))
      break;
    open = open.subtract(writer.footprint(writer.target));
  }
  return live.unite(open).coalesce();
}

// A last change to a temporary. Steps may move the readers of its earlier values past it.
bool is_unread_update(const Kernel& kernel, size_t index) {
  const std::vector<Node>& nodes = kernel.body.nodes;
  const auto is_done = [&](const std::string& tensor) {
    return !contains(kernel.arguments, tensor) && !kernel.tensors.at(tensor).is_defined_once &&
           std::none_of(nodes.begin() + static_cast<ptrdiff_t>(index) + 1, nodes.end(),
                        [&](const Node& own) { return contains(tensors_read(own), tensor); });
  };
  return !is_whole_op(nodes[index].op()) &&
         std::ranges::all_of(tensors_written(nodes[index]), is_done);
}

// Null for any other op.
NestPtr as_fill(const Kernel& kernel, const Node& node) {
  const NestPtr nest = nest_or_null(node.op());
  if (!nest || nest->statements().size() != 1) return nullptr;
  const Statement& fill = nest->statements().front();
  return fill.value->kind == ExprKind::Literal &&
                 !kernel.tensors.at(fill.target.tensor).is_defined_once
             ? nest
             : nullptr;
}

// True for a few boxes or triangles that leave out the middle of a large tensor.
bool is_border(const Kernel& kernel, const Statement& fill, const isl::set& live) {
  constexpr unsigned kMostPieces = 6;
  constexpr int64_t kLarge = 64;
  if (live.n_basic_set() > kMostPieces || live.involves_locals() ||
      !without(without(poly::variables_of(live), kernel.sizes), fill.loops).empty())
    return false;
  isl::set middle = live;
  for (const std::string& loop : fill.loops) {
    const Range range = fill.range(loop);
    middle = middle.intersect(equal(Index::variable(loop), floor_div(range.begin + range.end, 2)));
  }
  for (const std::string& size : kernel.sizes)
    middle = middle.intersect(at_most(kLarge, Index::variable(size)));
  return middle.is_empty();
}

// False where nothing of the fill is left.
bool shrink_fill(Kernel& kernel, size_t index) {
  const NestPtr nest = as_fill(kernel, kernel.body.nodes[index]);
  if (!nest) return true;
  Statement fill = nest->statements().front();
  const isl::set elements =
      live_elements(kernel, index + 1, fill.target.tensor,
                    fill.footprint(fill.target).intersect_params(kernel.assumptions));
  if (elements.is_empty()) return false;
  if (fill.target.subscripts != mapped(fill.loops, Index::variable) || !nest->is_rectangular())
    return true;
  const isl::set live = poly::to_condition(elements, fill.loops).gist(kernel.assumptions);
  if (!is_border(kernel, fill, live)) return true;
  fill.domain = fill.domain.intersect(live).coalesce();
  fill.declared_ranges.clear();
  kernel.body.nodes[index].content = Nest::make({.statements = {fill}});
  return true;
}

}  // namespace

Kernel without_dead_stores(Kernel kernel) {
  for (size_t index = kernel.body.nodes.size(); index-- > 0;) {
    if (is_unread_update(kernel, index) || !shrink_fill(kernel, index))
      kernel.body.nodes.erase(kernel.body.nodes.begin() + static_cast<ptrdiff_t>(index));
  }
  return kernel;
}

}  // namespace tilewright::transform
