#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/core/partition.h"
#include "ir/core/tensor.h"
#include "ir/ops/nest.h"

namespace tilewright {

struct Node;

/// Storage that lives as long as a block runs. It hides any outer tensor of the same name.
struct Buffer {
  /// Where `condition` is positive the buffer would only copy elements of another tensor, and so
  /// stands for them. The ops that fill it do not run.
  struct Alias {
    Index condition;
    Access element;  ///< The element that the one at `subscripts` equals.
    Names subscripts;
  };

  std::string name;
  std::optional<std::vector<Tensor::Dimension>> part;  ///< Absent where it holds the whole tensor.
  std::optional<Alias> alias;
};

/// Ops and tiled loops that run in order.
struct Block {
  std::vector<Buffer> buffers;
  std::vector<Node> nodes;

  Names buffer_names() const { return mapped(buffers, &Buffer::name); }
};

/// One dimension of a tiled loop.
struct TileIterator {
  std::string name;  ///< The iterator that is cut.
  IteratorKind kind = IteratorKind::Sequential;
  Span whole;
  Partition partition;
  std::string ordinal;  ///< The variable that counts tiles from zero.
  std::string end;      ///< The variable at which the current tile ends.
  Span tile;            ///< It begins at a variable, and ends at `end` or a constant further on.
  Range limits;  ///< The op's own range, of which `whole` may be a part that isl cannot place.

  bool runs_if_empty = false;  ///< It only names the bounds of `whole`, which may be equal.
  /// Its body relies on each tile starting at a multiple of the constant size.
  bool is_aligned = false;

  std::string begin() const { return tile.range.begin.text(); }
  Names variables() const { return {begin(), end, ordinal}; }
  bool has_known_cuts() const {
    return is_aligned && partition.size.constant() &&
           (partition.kind == Partition::Kind::Fixed || partition.kind == Partition::Kind::Exact);
  }
};

/// The part of an output that one iteration of a tiled loop gives.
struct Yield {
  Slice value;
  Slice into;
  std::optional<isl::set> elements;  ///< The elements of `into` that it writes, where not all.
};

/// Runs its body once for each box of a grid. The body writes its tiles in place.
struct TiledLoop {
  /// How the parallel or wavefront iterators run on threads.
  struct Threads {
    int64_t grain = 0;  ///< The least work that is worth a thread.
    bool is_cyclic = false;
    bool is_dynamic = false;  ///< Each thread takes the next tile when it is free.
  };

  int id = 0;
  std::vector<TileIterator> iterators;  ///< Outermost first.
  Names inputs;
  Names outputs;
  std::vector<Yield> yields;  ///< One for each output.
  std::vector<Volume> work;

  /// A dependence between two tiles, described, or empty where the tiles are independent.
  std::string carried_dependence;

  /// Likewise, a dependence that runs backwards along an inner iterator.
  std::string backward_dependence;

  std::optional<Threads> threads;
  /// Where set, the tiles that fail this condition on their bounds have nothing to do.
  std::optional<isl::set> occupied;
  Block body;

  /// True for a loop that only names a range, and skips its body where that is empty.
  bool is_wrapper() const;
  bool is_wavefront() const { return iterators.front().kind == IteratorKind::Wavefront; }

  /// True for one of its iterators whose tiles go to different threads.
  bool shares(const TileIterator& iterator) const;
};

struct Node {
  std::variant<OpPtr, TiledLoop> content;
  Names handles;  ///< The names that a schedule gave it.
  OpPtr origin;   ///< For a fused tile that is still as it was made, the op that it is a tile of.

  const TiledLoop* loop() const { return std::get_if<TiledLoop>(&content); }
  TiledLoop* loop() { return std::get_if<TiledLoop>(&content); }

  /// Null for a loop.
  OpPtr op() const { return loop() == nullptr ? std::get<OpPtr>(content) : nullptr; }
};

/// Visits each node under `block`, outer ones first.
template <typename AnyBlock, typename Visit>
void for_each_node(AnyBlock& block, const Visit& visit) {
  for (auto& node : block.nodes) {
    visit(node);
    if (auto* loop = node.loop()) for_each_node(loop->body, visit);
  }
}

/// The ops under a block or a node, at any depth, in order.
std::vector<OpPtr> ops_in(const Block& block);
std::vector<OpPtr> ops_in(const Node& node);

/// The statements of all nests under `block`, in order.
std::vector<Statement> statements_in(const Block& block);

NestPtr nest_or_null(const OpPtr& op);

/// True when a schedule means `op` by `name`.
bool answers_to(const OpPtr& op, const std::string& name);

/// What a schedule calls an op that is no nest.
std::string own_name(const Op& op);

/// The tensors from outside a node that it reads, or writes.
Names tensors_read(const Node& node);
Names tensors_written(const Node& node);
bool touches(const Node& node, const std::string& tensor);

/// The same with their slices, over all iterations of a loop.
std::vector<Slice> slices_read(const Node& node);
std::vector<Slice> slices_written(const Node& node);
std::vector<Slice> slices_read(const Block& block);

/// The elements that `slice` holds in any iteration of `loop`.
Slice over_all_tiles(Slice slice, const TiledLoop& loop);

/// True when any op under `block` writes a tensor of this name.
bool writes_to(const Block& block, const std::string& tensor);
bool has_parallel_loop(const Block& block);

/// The work of one run.
std::vector<Volume> work_of(const OpPtr& op);
std::vector<Volume> work_of(const Block& block);

}  // namespace tilewright
