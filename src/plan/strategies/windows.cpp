#include "plan/strategies/windows.h"

#include "ir/analysis/operands.h"
#include "ir/ops/pad.h"
#include "support/error.h"
#include "transform/site.h"

namespace tilewright::plan {
namespace {

void collect_pads(const Kernel& kernel, const OpPtr& reader, const Names& local, Names& pads) {
  for (const std::string& operand : without(tensors_read({reader}), local)) {
    for (const Node& node : kernel.body.nodes) {
      const auto* pad = dynamic_cast<const Pad*>(node.op().get());
      if (pad == nullptr || pad->result() != operand || contains(kernel.arguments, operand))
        continue;
      std::erase(pads, operand);
      pads.push_back(operand);
      collect_pads(kernel, node.op(), local, pads);
    }
  }
}

// The innermost dimensions of the pad stay whole for as long as the budget lasts.
Cuts window_cuts(const Nest& nest, const Expr& element, const Machine& machine) {
  const Statement& statement = nest.statements().front();
  const Names open = open_loops(nest);
  const Names parallel = parallel_loops(nest);
  const Names reductions = without(open, parallel);
  const Names loops = in_memory_order(loops_used(statement, element), element);
  // Each window packs a product's other operand anew, which costs more than to read past L2.
  const bool is_reused = !without(parallel, loops).empty();
  Index budget = machine.l2_bytes * (is_reused ? 8 : 1) / 2 / element->type.bytes();
  std::map<std::string, Partition> sizes;
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    if (!contains(open, *loop) || (contains(reductions, *loop) && is_short(statement, *loop)))
      continue;
    Index extent = statement.range(*loop).extent();
    // Only the outermost reduction can be cut without reordering it.
    if (contains(parallel, *loop) || *loop == reductions.front()) {
      const bool is_row = loop == loops.rbegin() && loops.size() > 1;
      const bool is_contiguous =
          !statement.target.subscripts.empty() && statement.target.subscripts.back().uses(*loop);
      sizes[*loop] = {Partition::Kind::Even, is_row ? kLongestRow : max(budget, 1),
                      is_contiguous ? kWidestVector : 1};
      if (is_row) extent = min(extent, kLongestRow);
    }
    budget = floor_div(budget, max(extent, 1));
  }
  Cuts cuts;
  for (const Names& group : {parallel, reductions}) {
    for (const std::string& loop : group) {
      if (sizes.contains(loop)) cuts.push_back({loop, sizes.at(loop)});
    }
  }
  // A pad needs a loop to go into, and then shrinks at least to what is read of it.
  if (cuts.empty() && !statement.loops.empty())
    cuts.push_back({statement.loops.front(), {Partition::Kind::Counted, 1}});
  return cuts;
}

}  // namespace

Names whole_pads(const Draft& draft, const std::string& name) {
  const auto is_pad = [](const Node& node) { return dynamic_cast<const Pad*>(node.op().get()); };
  if (std::ranges::none_of(draft.kernel().body.nodes, is_pad) || draft.ops(name).empty()) return {};
  Kernel kernel = draft.kernel();
  const OpPtr op = draft.ops(name).front();
  Names local;
  for (const TiledLoop* loop : transform::find_op(kernel, op).enclosing)
    append(local, loop->body.buffer_names());
  Names pads;
  collect_pads(kernel, op, local, pads);
  return pads;
}

void fuse_pads(Draft& draft, const std::string& op) {
  const Names pads = whole_pads(draft, op);
  std::string windows;
  // Each pad that the statement reads itself may need other loops cut.
  for (const std::string& pad : pads) {
    if (draft.ops(op).empty()) return;
    const NestPtr nest = nest_or_null(draft.ops(op).front());
    const std::vector<Expr> nodes = expr::nodes(nest->statements().front().value);
    const auto element =
        std::ranges::find(nodes, pad, [](const Expr& node) { return node->access.tensor; });
    const Cuts cuts =
        element == nodes.end() ? Cuts{} : window_cuts(*nest, *element, draft.machine());
    if (!cuts.empty()) windows = draft.add_tile(op, cuts, "windows");
  }
  for (const std::string& pad : pads) {
    if (!windows.empty()) draft.try_add(step::Fuse{pad, windows});
  }
}

}  // namespace tilewright::plan
