#include "ir/ops/named.h"
#include "transform/program/parts.h"

namespace tilewright::transform {
namespace {

// True where the nests from `first` on assign every element in `open` before anything reads it.
bool is_overwritten(const Kernel& kernel, size_t first, const std::string& tensor, isl::set open) {
  for (size_t index = first; index < kernel.body.nodes.size(); ++index) {
    const Node& node = kernel.body.nodes[index];
    if (!touches(node, tensor)) continue;
    const NestPtr nest = nest_or_null(node.op());
    if (!nest) return false;
    const Statement& writer = nest->statements().front();
    if (writer.target.tensor != tensor ||
        (contains(tensors_read(node), tensor) && !writer.is_initializer()) || writer.reads(tensor))
      return false;
    open = open.subtract(writer.footprint(writer.target));
    if (open.is_empty()) return true;
  }
  return false;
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

bool is_dead_fill(const Kernel& kernel, size_t index) {
  const NestPtr nest = nest_or_null(kernel.body.nodes[index].op());
  if (!nest || nest->statements().size() != 1) return false;
  const Statement& fill = nest->statements().front();
  return fill.value->kind == ExprKind::Literal &&
         !kernel.tensors.at(fill.target.tensor).is_defined_once &&
         is_overwritten(kernel, index + 1, fill.target.tensor,
                        fill.footprint(fill.target).intersect_params(kernel.assumptions));
}

}  // namespace

Kernel without_dead_stores(Kernel kernel) {
  for (size_t index = kernel.body.nodes.size(); index-- > 0;) {
    if (is_unread_update(kernel, index) || is_dead_fill(kernel, index))
      kernel.body.nodes.erase(kernel.body.nodes.begin() + static_cast<ptrdiff_t>(index));
  }
  return kernel;
}

}  // namespace tilewright::transform
