#pragma once

#include <string>
#include <vector>

#include "ir/kernel/kernel.h"

namespace tilewright::transform {

/// Where a node stands in a kernel. Valid until the kernel changes.
struct Site {
  /// One step on the way from the kernel's body to the node.
  struct Level {
    Block* block = nullptr;
    size_t index = 0;

    Node& node() const { return block->nodes[index]; }
  };

  std::vector<Level> levels;          ///< The last is the node's own.
  std::vector<TiledLoop*> enclosing;  ///< The loops at all other levels.

  Block& block() const { return *levels.back().block; }
  Node& node() const { return levels.back().node(); }
  TiledLoop& loop() const { return *node().loop(); }

  /// The loops around the body of this node, which is a loop, from `level` inwards.
  std::vector<TiledLoop*> loops_from(size_t level) const;
};

Site find_op(Kernel& kernel, const OpPtr& op);
Site find_loop(Kernel& kernel, int id);

/// The ops in `replacements` inherit the handles of `op`.
void replace_op(Kernel& kernel, const OpPtr& op, std::vector<Node> replacements);
void replace_op(Kernel& kernel, const OpPtr& op, const OpPtr& replacement);

void insert_nodes(Block& block, size_t index, const std::vector<Node>& nodes);
void insert_before(Kernel& kernel, const OpPtr& op, const OpPtr& addition);

/// Throws Error for any other op.
const Nest& as_nest(const OpPtr& op);

/// True for a function's nest whose loops are still those of its equation.
bool is_as_written(const Nest& nest);

/// Throws Error for a nest of several statements.
const Statement& only_statement(const Nest& nest);

/// The same, or the first of twin sums, which speaks for both.
const Statement& leading_statement(const Nest& nest);

/// Throws Error where a statement may touch an element only under a condition. Unless `tensor` is
/// empty, only its elements count.
void require_unconditional(const Nest& nest, const std::string& tensor = "");

/// Throws Error that lists the op's iterators where one is missing or is named twice.
void require_iterators(const Op& op, const Names& iterators);

/// Moves a nest's initializers to a nest of their own before it, and returns what is left.
/// Returns any other op as it is.
OpPtr without_initializers(Kernel& kernel, const OpPtr& op);

/// The same, but only where the initializers lack one of `iterators`, which it then requires.
OpPtr with_iterators(Kernel& kernel, const OpPtr& op, const Names& iterators);

/// `statement`, with the box of `parts` stated in its own part, apart from the loops in `kept`.
/// That relates it to this tile wherever its loops are cut or changed later.
Statement with_box_in_part(const Nest::Parts& parts, Statement statement, const Names& kept = {});

/// The nests that write `tensor` and lie in no tiled loop. Throws Error where there is none.
std::vector<OpPtr> untiled_writers(Kernel& kernel, const std::string& tensor);

/// The tensors of which statements under `node` read, or write, copies.
Names tensors_copied(const Node& node, std::vector<Access> Origin::* accesses);

/// True when anything may read what `nest` leaves in `tensor`.
bool outlives(const Kernel& kernel, const OpPtr& nest, const std::string& tensor);

}  // namespace tilewright::transform
