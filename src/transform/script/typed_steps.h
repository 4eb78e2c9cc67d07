#pragma once

#include <variant>

#include "transform/transforms.h"

// The steps that the planner writes. docs/steps.md says what each does, and the reader of
// schedules makes these of the same steps in text. Ops and loops go by their names.
namespace tilewright::step {

/// The names of ops or handles, of which there is most often one.
struct Subjects : Names {
  Subjects(const std::string& name) : Names{name} {}
  Subjects(Names names) : Names(std::move(names)) {}
};

/// `value >= limit`, or `value <= limit`.
struct Bound {
  Index value;
  int64_t limit = 0;
  bool is_upper = false;

  Index margin() const { return is_upper ? limit - value : value - limit; }
  Bound negated() const { return {value, is_upper ? limit + 1 : limit - 1, !is_upper}; }
};

/// All of the bounds, or any of them.
struct Condition {
  std::vector<Bound> bounds;
  bool is_any = false;

  /// Not negative just where it holds.
  Index margin() const;
  Condition negated() const;
  std::string text() const;
};

struct Absorb {
  Subjects ops;
  Subjects others;
};
struct Align {
  Subjects ops;
  Names loops;
  std::map<std::string, std::vector<Index>> values;  ///< For the statements that need any.
};
struct Distribute {
  Subjects ops;
  Names kept;
};
struct Divide {
  Subjects ops;
  std::string loop;
  int64_t by = 1;
};
struct Expand {
  std::string tensor;
};
struct FactorOut {
  Subjects ops;
};
struct Fallback {
  int64_t below = 0;
  int64_t threads = 1;
  Condition unless;
};
struct Fuse {
  std::string op;
  Subjects into;
  bool is_guarded = false;
};
struct Guard {
  Subjects ops;
};
struct InPlace {
  std::string tensor;
};
struct Inline {
  std::string tensor;
};
struct Interchange {
  Subjects ops;
  Names order;
};
struct Isolate {
  Subjects ops;
  std::string loop;
  Index at;
  bool in_tile = false;
};
struct Pair {
  Subjects ops;
  std::string loop;
  int64_t terms = 2;
};
struct Parallel {
  Subjects loops;
  TiledLoop::Threads threads;
};
struct Prefetch {
  Subjects ops;
  RegisterBlock::Prefetch wanted;
};
struct Promote {
  Subjects ops;
  std::string tensor;
  Subjects into;
  std::string along;
  Condition unless;  ///< Without bounds, it always copies.
};
struct Separate {
  Subjects ops;
  std::string loop;
};
struct Snapshot {
  Subjects ops;
  std::string tensor;
};
struct Speculate {
  Subjects ops;
};
struct SplitReduction {
  Subjects ops;
  std::string loop;
  int64_t count = 1;
  bool is_chunked = false;
};
struct Stage {
  Subjects ops;
  std::string tensor;
  std::string along;
};
struct Tile {
  Subjects ops;
  std::vector<transform::Cut> cuts;
  std::string handle;  ///< Empty where no later step names the loops.
};
struct Transpose {
  Subjects ops;
  Names loops;
};
struct Trim {
  Subjects ops;
};
struct Unroll {
  Subjects ops;
  Names loops;
  int64_t group = 0;
};
struct UnrollLoop {
  Subjects ops;
  int64_t steps = 1;
};
struct Untile {
  Subjects ops;
  Names loops;
};
struct Vectorize {
  Subjects ops;
  std::string loop;
  int64_t lanes = 0;
  bool transposes = true;
  bool joins = true;
};
struct VectorizeBody {
  Subjects ops;
  Names loops;
  int64_t lanes = 0;
};
struct Wavefront {
  Subjects loops;
  int64_t grain = 0;
};
struct WriteOut {
  Subjects ops;
};

using Any =
    std::variant<Absorb, Align, Distribute, Divide, Expand, FactorOut, Fallback, Fuse, Guard,
                 InPlace, Inline, Interchange, Isolate, Pair, Parallel, Prefetch, Promote, Separate,
                 Snapshot, Speculate, SplitReduction, Stage, Tile, Transpose, Trim, Unroll,
                 UnrollLoop, Untile, Vectorize, VectorizeBody, Wavefront, WriteOut>;

/// As in a schedule.
std::string text(const Any& step);

}  // namespace tilewright::step
