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

}  // namespace

Kernel without_dead_fills(Kernel kernel) {
  for (size_t index = kernel.body.nodes.size(); index-- > 0;) {
    const NestPtr nest = nest_or_null(kernel.body.nodes[index].op());
    if (!nest || nest->statements().size() != 1) continue;
    const Statement& fill = nest->statements().front();
    if (fill.value->kind == ExprKind::Literal &&
        !kernel.tensors.at(fill.target.tensor).is_defined_once &&
        is_overwritten(kernel, index + 1, fill.target.tensor,
                       fill.footprint(fill.target).intersect_params(kernel.assumptions)))
      kernel.body.nodes.erase(kernel.body.nodes.begin() + static_cast<ptrdiff_t>(index));
  }
  return kernel;
}

}  // namespace tilewright::transform
