#include "ir/kernel/print.h"

#include <array>

namespace tilewright {
namespace {

const char* kind_name(IteratorKind kind) {
  constexpr std::array kNames = {"parallel", "reduction", "sequential", "wavefront"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string tensor_text(const Tensor& tensor, bool has_first_extent) {
  Names shape = mapped(tensor.dimensions, [](const Tensor::Dimension& dimension) {
    const std::string origin = dimension.origin == 0 ? "" : " from " + dimension.origin.text();
    return dimension.extent.text() + origin +
           (dimension.stride ? " by " + dimension.stride->text() : "");
  });
  if (!has_first_extent && !shape.empty()) shape[0] = "?";
  return fmt::format("{}: {}[{}]", tensor.name, tensor.type.name(), joined(shape));
}

Names indented(const Names& lines) {
  return mapped(lines, [](const std::string& line) { return "  " + line; });
}

Names block_lines(const Kernel& kernel, const Block& block);

Names loop_lines(const Kernel& kernel, const TiledLoop& loop) {
  std::string header =
      fmt::format("tiled loop in({}) out({})", joined(loop.inputs), joined(loop.outputs));
  if (loop.threads) header += loop.threads->is_cyclic ? " on threads, cyclically" : " on threads";
  Names lines = {header};
  for (const TileIterator& iterator : loop.iterators) {
    lines.push_back(fmt::format("    {} {}: {} = tile {} of {} by {}", kind_name(iterator.kind),
                                iterator.name, iterator.tile.range.text(), iterator.ordinal,
                                iterator.whole.range.text(), iterator.partition.text()));
  }
  lines.back() += " {";
  append(lines, indented(block_lines(kernel, loop.body)));
  for (const Yield& yield : loop.yields) {
    lines.push_back("  yield " + std::string(yield.elements ? "part of " : "") + yield.into.text());
  }
  lines.emplace_back("}");
  return lines;
}

Names block_lines(const Kernel& kernel, const Block& block) {
  Names lines = mapped(block.buffers, [&](const Buffer& buffer) {
    const std::string alias =
        buffer.alias ? fmt::format(", or {} itself where {} > 0", buffer.alias->element.tensor,
                                   buffer.alias->condition.text())
                     : "";
    return "buffer " + tensor_text(storage_of(kernel, buffer), true) + alias;
  });
  for (const Node& node : block.nodes) {
    if (const TiledLoop* loop = node.loop()) {
      append(lines, loop_lines(kernel, *loop));
    } else {
      const NestPtr nest = nest_or_null(node.op());
      append(lines, nest ? nest->print() : Names{node.op()->text()});
    }
  }
  return lines;
}

}  // namespace

std::string print(const Kernel& kernel) {
  Names lines;
  if (!kernel.sizes.empty()) lines.push_back("sizes " + joined(kernel.sizes));
  for (const auto& [name, value] : kernel.derived_sizes)
    lines.push_back("where " + name + " = " + value.text());
  for (const Scalar& scalar : kernel.scalars) {
    lines.push_back(fmt::format("scalar {}: {}", scalar.name, scalar.type.name()));
  }
  for (const std::string& name : kernel.arguments) {
    lines.push_back("argument " + tensor_text(kernel.tensors.at(name), kernel.is_function));
  }
  if (!kernel.is_function) lines.push_back("assume " + poly::describe(kernel.assumptions));
  for (const Requirement& requirement : kernel.requirements)
    lines.push_back("require " + requirement.value.text() + " >= 0");
  append(lines, block_lines(kernel, kernel.body));
  return fmt::format("kernel {} {{\n{}\n}}\n", kernel.name, joined(indented(lines), "\n"));
}

}  // namespace tilewright
