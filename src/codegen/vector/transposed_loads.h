#pragma once

#include "codegen/vector/axes.h"
#include "codegen/vector/vectors.h"

namespace tilewright::codegen {

/// Loads of a register kernel that are strided across the lanes but contiguous along its innermost
/// loop. They are read a square at a time and transposed in registers.
class TransposedLoads {
 public:
  TransposedLoads(Unit& unit, const Vectors& vectors, const Axes& axes)
      : unit_(unit), vectors_(vectors), axes_(axes) {}

  /// Takes those of `statement` that run along `loop`. `reads_no_result` says that even those of
  /// its target's tensor may be read early.
  void choose(const Statement& statement, const std::string& loop, bool reads_no_result);

  bool empty() const { return accesses_.empty(); }
  const std::string& loop() const { return loop_; }
  /// The variable for the first step of a square.
  std::string chunk_name() const { return unit_.local(loop_ + "_chunk"); }

  /// The vector for the current step, where the load is one of these.
  std::optional<c::Expr> vector_of(const Access& access) const;

  /// Loads the squares, and runs `update` for each of their steps, which end at `end` at the
  /// latest.
  c::Body around(c::Body update, const Index& end, bool is_whole) const;

 private:
  Axes axes_of(const Access& access) const;
  std::string column_name() const { return unit_.local("column"); }
  std::string stage_name(const Access& access) const;

  Unit& unit_;
  const Vectors& vectors_;
  const Axes& axes_;
  std::vector<Access> accesses_;
  std::string loop_;
};

/// True where the elements lie evenly apart along `loop`, and the statement may read them all.
bool reads_evenly(const Kernel& kernel, const Statement& statement, const Access& access,
                  const std::string& loop);

}  // namespace tilewright::codegen
