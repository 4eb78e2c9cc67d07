#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/nest.h"
#include "ir/partition.h"
#include "ir/tensor.h"
#include "support/names.h"

namespace tilewright {

struct Node;

/// Ops and tiled loops that run in order, and the buffers that live as long as they do.
struct Block {
  Names buffers;
  std::vector<Node> nodes;
};

/// One dimension of a tiled loop.
struct TileIterator {
  std::string name;  ///< The iterator that is cut.
  IteratorKind kind = IteratorKind::Sequential;
  Span whole;
  Partition partition;
  std::string ordinal;  ///< The variable that counts tiles from zero.
  Span tile;            ///< The current tile. Its bounds are variables that the loop defines.
};

/// Runs its body once for each box of a grid. The body writes its tiles in place.
struct TiledLoop {
  int id = 0;
  std::vector<TileIterator> iterators;  ///< Outermost first.
  std::vector<Volume> work;

  /// A dependence between two tiles, described, or empty where the tiles are independent.
  std::string carried_dependence;

  /// Present when the tiles run on threads: the least work that is worth a thread.
  std::optional<int64_t> grain;

  Block body;
};

struct Node {
  std::variant<OpPtr, TiledLoop> content;
};

struct Scalar {
  std::string name;
  Type type;
};

/// A kernel runs only where no size is further from zero than this, so that no index overflows.
inline constexpr int64_t kLargestSize = int64_t{1} << 40U;

/// What a front end produces, transforms rewrite and the code generator lowers.
struct Kernel {
  std::string name;
  Names sizes;                  ///< Integer inputs that Index expressions may use.
  std::vector<Scalar> scalars;  ///< Inputs used as values. A size may be one too.
  Names arguments;              ///< The tensors that the caller owns.
  std::map<std::string, Tensor> tensors;

  /// Those of `sizes` that are products of earlier ones, which isl cannot express.
  std::map<std::string, Index> derived_sizes;

  /// The condition on the sizes under which the ops mean what the source does.
  isl::set assumptions = poly::always();

  /// With less work than this, the source's own loops are faster.
  int64_t least_work = 0;

  Block body;
  NameTable names;  ///< Every variable, tensor and statement.
  int loop_count = 0;
};

/// `index`, with a derived size in place of each product of sizes.
Index with_derived_sizes(Kernel& kernel, const Index& index);

/// A box around every element of `tensor` that the statements touch.
std::vector<Range> touched_box(const std::vector<Statement>& statements, const Tensor& tensor);

/// The instances of `statement` in which a subscript of `access`, past the first, is out of range.
isl::set leaves_row(const Kernel& kernel, const Statement& statement, const Access& access);

/// The ops under `block`, at any depth, in order.
std::vector<OpPtr> ops_in(const Block& block);

/// The statements of all nests under `block`, in order.
std::vector<Statement> statements_in(const Block& block);

bool touches(const Op& op, const std::string& tensor);
bool writes_to(const Block& block, const std::string& tensor);
bool has_parallel_loop(const Block& block);

/// The work of one run of `block`.
std::vector<Volume> work_of(const Block& block);

}  // namespace tilewright
