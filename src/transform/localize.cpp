#include "transform/localize.h"

#include "ir/ops/named.h"
#include "transform/boxes.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The slice of `tensor` that one iteration of `loop` defines before it reads it, and no other.
std::optional<Slice> private_slice(const TiledLoop& loop, const std::string& tensor,
                                   const Facts& facts) {
  const auto first = std::ranges::find_if(loop.body.nodes,
                                          [&](const Node& node) { return touches(node, tensor); });
  for (const OpPtr& op : ops_in(*first)) {
    if (!touches({op}, tensor)) continue;
    const NestPtr nest = nest_or_null(op);
    const bool defines = !contains(tensors_read({op}), tensor) ||
                         (nest && answers_to(op, tensor + std::string(kInitializerSuffix)));
    if (!defines) return std::nullopt;
    break;
  }
  std::optional<Slice> defined = slice_of(slices_written(*first), tensor);
  std::vector<Slice> used = slices_read(loop.body);
  for (const Node& node : loop.body.nodes) append(used, slices_written(node));
  for (const Slice& slice : used) {
    for (size_t index = 0; defined && slice.tensor == tensor && index < slice.ranges.size();
         ++index) {
      if (!facts.at_most(defined->ranges[index].begin, slice.ranges[index].begin) ||
          !facts.at_most(slice.ranges[index].end, defined->ranges[index].end)) {
        return std::nullopt;
      }
    }
  }
  return defined;
}

}  // namespace

void localize(Kernel& kernel, const std::string& tensor) {
  std::vector<std::pair<TiledLoop*, Buffer>> buffers;
  for (Node& node : kernel.body.nodes) {
    if (!touches(node, tensor)) continue;
    if (node.op() || !contains(tensors_written(node), tensor)) return;
    const Facts facts(kernel, {node.loop()});
    const auto slice = private_slice(*node.loop(), tensor, facts);
    if (!slice) return;
    buffers.emplace_back(node.loop(),
                         buffer_for(*slice, kernel.tensors.at(tensor).ranges(), facts));
  }
  for (auto& [loop, buffer] : buffers)
    loop->body.buffers.insert(loop->body.buffers.begin(), buffer);
}

}  // namespace tilewright::transform
