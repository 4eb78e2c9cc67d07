#include "support/error.h"
#include "transform/boxes.h"
#include "transform/transforms.h"

namespace tilewright::transform {

void shrink_pads(Kernel& kernel) {
  const Facts facts(kernel, {});
  for (size_t index = kernel.body.nodes.size(); index-- > 0;) {
    Node& node = kernel.body.nodes[index];
    const auto* pad = dynamic_cast<const Pad*>(node.op().get());
    if (pad == nullptr || !contains(kernel.sliced, pad->result())) continue;
    const auto buffer = std::ranges::find(kernel.body.buffers, pad->result(), &Buffer::name);
    const auto read = slice_of(slices_read(kernel.body), pad->result());
    if (buffer == kernel.body.buffers.end() || !read ||
        !kernel.tensors.at(pad->result()).is_defined_once)
      continue;
    const std::vector<Range> whole = pad->results().front().ranges;
    Box box;
    for (const std::string& iterator : pad->iterators()) {
      const Range range =
          facts.simplified(intersection(read->ranges[box.size()], whole[box.size()]));
      if (!is_linear(range.begin) || !is_linear(range.end) ||
          !facts.at_most(range.begin, range.end))
        break;
      box[iterator] = range;
    }
    const Tile tile = granted(pad->tile(box));
    if (tile.values.front().ranges == whole) continue;
    *buffer = buffer_for(tile.values.front(), whole, facts);
    node.content = tile.ops.front();
  }
}

}  // namespace tilewright::transform
