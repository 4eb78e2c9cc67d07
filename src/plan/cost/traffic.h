#pragma once

#include <array>
#include <set>

#include "ir/kernel/kernel.h"
#include "plan/cost/amounts.h"
#include "target/machine.h"

namespace tilewright::plan {

/// Accesses that differ only by constants.
struct Stencil {
  std::vector<Index> subscripts;
  std::vector<std::set<int64_t>> offsets;
};

/// Counts the cache lines that a tree of loops moves. A loop loads what it touches once into each
/// cache that holds one of its iterations, and else once for each iteration.
class Traffic {
 public:
  Traffic(const Kernel& kernel, const Machine& machine, const Bindings& values);

  /// In the loop, `variable` moves by `distance`, from a start that may move with outer loops.
  struct Motion {
    std::string variable;
    Index start;
    Amounts distance;
  };
  void enter(const Amounts& trips, const std::vector<Motion>& motions, const Amounts& speedup = 1);
  void leave();

  /// Storage that all iterations of the loops so far share.
  void declare(const Tensor& buffer);

  /// A statement makes these accesses to one tensor, in a share of its instances. Each lies in
  /// another row than the one before where `jumps` is set.
  void touch(const Tensor& tensor, std::vector<Access> accesses, bool writes, bool jumps,
             const Amounts& share);

  /// For each loop that was left at the top, in order. Data that fits a cache is there already.
  std::vector<Amounts> cycles() const;

 private:
  using PerCache = std::array<Amounts, 3>;

  struct Lines {
    Amounts count;
    Amounts room;  ///< What they take of a cache, in which rows may compete for the same sets.
    Amounts weight;
    bool jumps = false;
    bool is_written = false;
  };
  using Footprint = std::map<std::string, Lines>;

  struct Box {
    std::vector<Amounts> sides;
    Amounts lines = 1;
    Amounts room;
  };

  struct Loop {
    Amounts trips = 1;
    Amounts speedup = 1;  ///< Its own and that of the loops around it.
    Amounts runs = 1;     ///< Zero where it or a loop around it is empty.
    Footprint iteration;
    Footprint whole;
    PerCache inner;  ///< The cycles of the loops in one iteration.
    bool has_loops = false;
    /// How far each inner loop moves within an iteration of this one.
    Bindings distances;
  };

  Amounts distance_of(const Index& index, const Bindings& distances) const;
  Box box_of(const Tensor& tensor, const Stencil& stencil, const Bindings& distances) const;
  Amounts swept_lines(const Tensor& tensor, const Stencil& stencil,
                      const Bindings& distances) const;
  Lines count_lines(const Tensor& tensor, const std::vector<Stencil>& stencils,
                    const Bindings& distances) const;
  PerCache fitting(const Footprint& footprint, const Amounts& cores) const;

  const Machine& machine_;
  const Bindings& values_;
  std::vector<Loop> loops_;  // The first stands for the whole kernel.
  IndexValues positions_;  // Of each variable, as a sum of what its loop and outer ones have moved.
  std::map<std::string, size_t> buffers_;           // The loop that has each.
  Bindings sizes_;                                  // The lines of each tensor.
  std::vector<std::pair<PerCache, Amounts>> tops_;  // With the most cores that each runs on.
  Amounts cores_ = 1;
};

}  // namespace tilewright::plan
