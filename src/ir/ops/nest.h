#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/core/statement.h"
#include "poly/dependence.h"
#include "tilewright/op.h"

namespace tilewright {

/// The extents of a box of iterations. Their product estimates work.
using Volume = std::vector<Index>;

/// The iterators whose iterations are computed side by side in registers.
struct RegisterBlock {
  static constexpr int64_t kMaxVectors = 16;

  /// A vector loop fetches what it will touch of a tensor some iterations of another loop later.
  struct Prefetch {
    std::string tensor;
    std::string loop;
    int64_t ahead = 0;  ///< Zero for one tile.
  };

  Names unrolled;
  /// Unless zero, the unrolled loops count as one, of which this many iterations run at a time.
  int64_t group = 0;
  std::string vectorized;
  int lanes = 0;  ///< Zero while nothing is vectorized.
  /// No value outlives one step of the vectorized loop, which is the innermost of each statement in
  /// it. Unlike a block that stays in registers, that suits any domain.
  bool is_loop = false;
  /// Such a loop instead stands where it stood, and the loops in it are written out.
  bool is_outer = false;
  Names joined;  ///< The loops around that one which run on as one with it.
  /// The vectorized loop is a reduction, and each lane holds a partial result.
  bool reduces = false;
  /// It copies whole records, in squares of the joined loop and the vectorized one.
  bool moves_squares = false;

  bool transposes = true;  ///< A block loads what is strided across its lanes a square at a time.
  bool joins = true;       ///< Loops whose accesses run on without a gap run as one.
  int64_t steps = 1;       ///< So many steps of the innermost loop are written out.
  bool prefetches_next = false;  ///< A block fetches memory for the next one.
  std::vector<Prefetch> prefetches;

  bool is_innermost() const { return is_loop && !is_outer; }
  bool is_set() const { return lanes != 0 || !unrolled.empty(); }
};

/// The op that computes: statements under a tree of named loops, restricted to a box.
class Nest final : public Op {
 public:
  struct Parts {
    std::vector<Statement> statements;  ///< In textual order.
    Box box;
    std::map<std::string, Range> whole;  ///< What each restricted iterator spanned untiled.
    RegisterBlock registers;
  };

  explicit Nest(Parts parts) : parts_(std::move(parts)) {}
  static std::shared_ptr<const Nest> make(Parts parts);

  const Parts& parts() const { return parts_; }
  const std::vector<Statement>& statements() const { return parts_.statements; }
  const RegisterBlock& registers() const { return parts_.registers; }

  /// The nest without the statements that its register kernel has absorbed.
  Nest core() const;
  bool has_absorbed() const;

  /// The values that `loop` takes for one statement of this tile.
  Span span(const Statement& statement, const std::string& loop) const;

  /// The same, and without the values of a restricted loop for which no statement runs.
  Span occupied(const std::string& loop) const;
  /// True when no statement's bounds depend on another loop or on a tile.
  bool is_rectangular() const;
  /// The condition on the box's bounds under which some statement runs.
  isl::set has_instances() const;
  /// What is known of the box's bounds wherever this tile runs.
  isl::set box_facts() const;
  bool has_affine_box() const;

  /// The statement's domain within the box.
  isl::set instances(const Statement& statement) const;

  /// Maps the instances of statement `index` to their place in the order of execution.
  isl::map time(size_t index) const;

  /// The references to tensors that this nest writes: no others can cause a dependence.
  std::vector<poly::Reference> references() const;

  /// Every pair of iterations in this tile whose order matters.
  const std::vector<poly::Dependence>& dependences() const;

  /// True for a dependence that only passes a statement's running value to its next update.
  bool accumulates(const poly::Dependence& dependence) const;

  std::vector<Access> reads() const;
  std::vector<Access> writes() const;
  const Names& tensors_read() const;
  std::vector<Volume> work() const;
  Names print() const;
  std::shared_ptr<const Nest> restricted(const Box& box) const;

  std::string text() const override;
  Names iterators() const override;
  Span span(const std::string& iterator) const override;
  IteratorKind kind(const std::string& iterator) const override;
  Result<Tile> tile(const Box& box) const override;
  std::vector<Slice> results() const override;
  std::vector<Slice> operands() const override;
  Result<Box> box_for(size_t result, const std::vector<Range>& elements) const override;

  /// Leaves out the statements' domains, and so is of use for a rectangular nest only.
  std::vector<Assignment> point(const IndexValues& at) const override;

 private:
  std::vector<Slice> slices(bool written) const;

  Range tight_range(const Statement& statement, const std::string& loop) const;

  Parts parts_;
  mutable std::optional<bool> is_rectangular_;
  mutable std::optional<Names> tensors_read_;
  mutable std::map<std::pair<std::string, std::string>, Span> spans_;  // By statement and loop.
  mutable std::optional<std::vector<poly::Dependence>> dependences_;
};

/// Each statement's place in the order of execution, in terms of its loops. Places alternate ranks
/// and loop values, and are padded to one length.
std::vector<std::vector<Index>> places_of(const std::vector<Statement>& statements);

/// The map from the statement's iterations to these values.
isl::map iterations_to(const Statement& statement, const std::vector<Index>& values);

using NestPtr = std::shared_ptr<const Nest>;

}  // namespace tilewright
