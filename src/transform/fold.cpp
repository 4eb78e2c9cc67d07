// Brings a kernel's nodes, buffers and lists of tensors up to date after a step.
#include "ir/ops/named.h"
#include "support/error.h"
#include "transform/boxes.h"
#include "transform/localize.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// `live` holds the tensors that may be read after the block.
void drop_dead_nodes(Block& block, Names live) {
  live = without(live, block.buffer_names());
  for (size_t index = block.nodes.size(); index-- > 0;) {
    Node& node = block.nodes[index];
    // An assertion has no result, and a part may hold one.
    const auto is_dead = [&] {
      const Names written = tensors_written(node);
      return !is_whole_op(node.op()) && std::ranges::find_first_of(written, live) == written.end();
    };
    if (node.loop() != nullptr && !is_dead()) {
      // A later iteration may read what this one writes.
      Names in_loop = live;
      append(in_loop, tensors_read(node));
      drop_dead_nodes(node.loop()->body, in_loop);
    }
    if (is_dead()) {
      block.nodes.erase(block.nodes.begin() + static_cast<ptrdiff_t>(index));
    } else {
      for (const std::string& name : tensors_read(node)) add_once(live, name);
    }
  }
}

// Where a subscript has several loops, as after `divide`, the box around a tile holds more than it.
std::optional<isl::set> elements_written(const TiledLoop& loop, const std::string& tensor) {
  isl::set elements = poly::never();
  for (const Statement& statement : statements_in(loop.body)) {
    if (statement.target.tensor != tensor) continue;
    const auto has_several = [&](const Index& own) {
      return without(statement.loops, own.variables()).size() + 1 < statement.loops.size();
    };
    if (std::ranges::none_of(statement.target.subscripts, has_several)) return std::nullopt;
    isl::set instances = statement.domain;
    for (const TileIterator& iterator : loop.iterators) {
      if (!contains(statement.loops, iterator.name)) return std::nullopt;
      instances = instances.intersect(inside(Index::variable(iterator.name), iterator.tile.range));
    }
    for (size_t index = 0; index < statement.target.subscripts.size(); ++index)
      instances = instances.intersect(
          equal(Index::variable(fmt::format("#{}", index)), statement.target.subscripts[index]));
    elements = elements.unite(poly::exists(instances, statement.loops));
  }
  return elements.is_empty() ? std::nullopt : std::optional(elements);
}

void update_lists(Node& node) {
  TiledLoop& loop = *node.loop();
  const Names written = tensors_written(node);
  loop.inputs = without(tensors_read(node), written);
  std::erase_if(loop.yields,
                [&](const Yield& yield) { return !contains(written, yield.into.tensor); });
  loop.outputs = mapped(loop.yields, [](const Yield& yield) { return yield.into.tensor; });
  for (const std::string& output : without(written, loop.outputs)) {
    std::vector<Slice> slices;
    for (const Node& inner : loop.body.nodes) {
      for (const Slice& slice : slices_written(inner)) {
        if (slice.tensor == output) include(slices, slice);
      }
    }
    loop.outputs.push_back(output);
    loop.yields.push_back({slices.front(), slices.front(), elements_written(loop, output)});
  }
}

// Later steps may have given the nodes that fill the buffer more to do, or a source of their own.
bool can_alias(const Block& block, const Buffer& buffer) {
  const auto fills = [&](const Node& node) { return contains(tensors_written(node), buffer.name); };
  return buffer.alias && std::ranges::any_of(block.nodes, fills) &&
         std::ranges::all_of(block.nodes, [&](const Node& node) {
           const Names written = tensors_written(node);
           return !contains(written, buffer.name) ||
                  (written.size() == 1 &&
                   contains(tensors_read(node), buffer.alias->element.tensor));
         });
}

// Scratch memory is laid out before any loop runs, but after split_reduction a statement's own
// ranges depend on its tile.
void bound_by_sizes(Kernel& kernel, Buffer& buffer, const std::vector<TiledLoop*>& enclosing) {
  Names known = kernel.sizes;
  known.emplace_back(kThreads);
  const auto varies = [&](const Index& extent) {
    return !without(extent.variables(), known).empty();
  };
  for (Tensor::Dimension& dimension :
       buffer.part ? *buffer.part : kernel.tensors.at(buffer.name).dimensions) {
    Index& extent = dimension.extent;
    if (varies(extent)) extent = Facts(kernel, enclosing).capacity({0, extent}, extent);
    if (varies(extent))
      refuse(Reason::Form, "the size of '{}' would depend on the tile", buffer.name);
  }
}

void tidy(Kernel& kernel, Block& block, std::vector<TiledLoop*> enclosing) {
  std::set<std::string> touched;
  for (const Node& node : block.nodes) {
    for (const Names& names : {tensors_read(node), tensors_written(node)})
      touched.insert(names.begin(), names.end());
  }
  std::erase_if(block.buffers,
                [&](const Buffer& buffer) { return !touched.contains(buffer.name); });
  for (Buffer& buffer : block.buffers) {
    if (!can_alias(block, buffer)) buffer.alias.reset();
    bound_by_sizes(kernel, buffer, enclosing);
  }
  for (Node& node : block.nodes) {
    if (node.op()) continue;
    enclosing.push_back(node.loop());
    tidy(kernel, node.loop()->body, enclosing);
    enclosing.pop_back();
    update_lists(node);
  }
}

}  // namespace

void fold(Kernel& kernel) {
  drop_dead_nodes(kernel.body, kernel.arguments);
  const auto is_loop = [](const Node& node) { return node.loop() != nullptr; };
  if (kernel.is_function && std::ranges::any_of(kernel.body.nodes, is_loop)) {
    for (const std::string& buffer : kernel.body.buffer_names()) {
      if (kernel.tensors.at(buffer).is_defined_once) localize(kernel, buffer);
    }
  }
  tidy(kernel, kernel.body, {});
}

}  // namespace tilewright::transform
