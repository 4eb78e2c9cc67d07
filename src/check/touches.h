#pragma once

#include <map>
#include <optional>
#include <vector>

#include "check/position.h"
#include "check/source.h"
#include "ir/analysis/reductions.h"

namespace tilewright::check {

/// Reads or writes of one tensor, by instances of one step.
struct Touch {
  const Step* step = nullptr;  ///< Null for a copy that a transform has added.
  std::vector<int> turn;       ///< Among the statements that stand for one instance.
  std::string name;            ///< For messages.
  std::string tensor;
  bool writes = false;
  bool is_direct = true;  ///< False where the access goes to a copy of the elements.
  /// Set for the running value of a reduction whose steps may be reordered.
  std::optional<Combiner> combiner;
  isl::set points;  ///< A condition on the step's loop variables and the element variables.
};

using Touches = std::vector<Touch>;

/// By each step's position, the instances that are sure to run. Without a statement, the elements.
using Runs = std::map<size_t, isl::set>;

void include(Touches& touches, const Touch& touch);
void include(Runs& runs, const Runs& more);

/// The condition that the element variables name this element, or one of the slice.
isl::set element_at(const Access& access, Position& place);
isl::set elements_in(const Slice& slice, Position& place);

/// Reads the ops of the final kernel.
class Reader {
 public:
  Reader(const Source& source, const Kernel& tiled, Position& place);

  /// These leave out tensors that nothing writes. A statement's keep its loops as variables.
  Touches touches(const Op& op) const;
  /// Leaves out the accesses in `skipped`.
  Touches touches(const Nest& nest, const Statement& statement,
                  const std::vector<Access>& skipped = {}) const;

  /// Throws Failure for an instance that the source does not have.
  Runs runs(const OpPtr& op) const;

 private:
  isl::set in_box(const Nest& nest, const Statement& statement, bool is_first = false) const;

  const Source& source_;
  const Kernel& tiled_;
  Position& place_;
  Names written_;
  Names shared_copies_;  // Packed buffers that several threads see.
};

}  // namespace tilewright::check
