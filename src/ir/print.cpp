#include "ir/print.h"

namespace tilewright {
namespace {

const char* kind_name(IteratorKind kind) {
  if (kind == IteratorKind::Parallel) return "parallel";
  return kind == IteratorKind::Reduction ? "reduction" : "sequential";
}

std::string tensor_text(const Tensor& tensor, bool is_argument) {
  Names shape = mapped(tensor.dimensions, [](const Tensor::Dimension& dimension) {
    const std::string origin = dimension.origin == 0 ? "" : " from " + dimension.origin.text();
    return dimension.extent.text() + origin;
  });
  if (is_argument && !shape.empty()) shape[0] = "?";
  return fmt::format("{}: {}[{}]", tensor.name, tensor.type.name(), joined(shape));
}

Names indented(const Names& lines) {
  return mapped(lines, [](const std::string& line) { return "  " + line; });
}

Names block_lines(const Kernel& kernel, const Block& block);

Names loop_lines(const Kernel& kernel, const TiledLoop& loop) {
  Names lines = {loop.grain ? "tiled loop on threads" : "tiled loop"};
  for (const TileIterator& iterator : loop.iterators) {
    lines.push_back(fmt::format("    {} {}: {} = tile {} of {} by {}", kind_name(iterator.kind),
                                iterator.name, iterator.tile.range.text(), iterator.ordinal,
                                iterator.whole.range.text(), iterator.partition.text()));
  }
  lines.back() += " {";
  append(lines, indented(block_lines(kernel, loop.body)));
  lines.emplace_back("}");
  return lines;
}

Names block_lines(const Kernel& kernel, const Block& block) {
  Names lines = mapped(block.buffers, [&](const std::string& name) {
    return "buffer " + tensor_text(kernel.tensors.at(name), false);
  });
  for (const Node& node : block.nodes) {
    const auto* loop = std::get_if<TiledLoop>(&node.content);
    append(lines,
           loop != nullptr ? loop_lines(kernel, *loop) : std::get<OpPtr>(node.content)->print());
  }
  return lines;
}

}  // namespace

std::string print(const Kernel& kernel) {
  Names lines;
  if (!kernel.sizes.empty()) lines.push_back("sizes " + joined(kernel.sizes));
  for (const Scalar& scalar : kernel.scalars) {
    lines.push_back(fmt::format("scalar {}: {}", scalar.name, scalar.type.name()));
  }
  for (const std::string& name : kernel.arguments) {
    lines.push_back("argument " + tensor_text(kernel.tensors.at(name), true));
  }
  lines.push_back("assume " + poly::describe(kernel.assumptions));
  append(lines, block_lines(kernel, kernel.body));
  return fmt::format("kernel {} {{\n{}\n}}\n", kernel.name, joined(indented(lines), "\n"));
}

}  // namespace tilewright
