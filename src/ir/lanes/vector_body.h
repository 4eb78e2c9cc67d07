#pragma once

#include <span>

#include "ir/analysis/reductions.h"
#include "ir/kernel/kernel.h"
#include "ir/lanes/lane_types.h"

namespace tilewright {

/// The body of a loop as straight-line code for one vector of its iterations: the short loops in it
/// written out, its temporaries in registers, and all loads ahead of all stores.
struct VectorBody {
  /// Elements that follow each other in memory, once for each lane. A pixel's channels are such.
  struct Records {
    Access first;
    int64_t fields = 1;
    bool is_reversed = false;  ///< Each lane's record lies before that of the lane before it.
  };

  /// Values read field `k` as `name[loop][k]`.
  struct Load {
    std::string name;
    Records records;
    /// Where set, each record is loaded as one lane of this type, and its fields keep that width.
    std::optional<Type> words;
  };

  struct Store {
    Records records;
    std::vector<Expr> values;  ///< For each field.
    Expr condition;            ///< Null, or where a single field is stored.
  };

  /// An integer reduction, of which each lane holds a part.
  struct Sum {
    Access target;
    Combiner combiner;
    bool stores_conditionally = false;
    Type lane;
    /// One in the type of the lanes. Or two, of bytes or of 16 bits: then each lane takes several
    /// of their distances, or of their products.
    std::vector<Expr> terms;
  };

  /// The named value `name` adds up its one operand over the iterations, from `carried` on.
  struct Scan {
    std::string name;
    Access carried;
    Type lane;
  };

  /// Each lane keeps its best candidate, and where that was.
  struct Search {
    Access best;
    Expr candidate;  ///< In lanes of at least 32 bits.
    bool seeks_least = true;
    bool is_strict = true;
  };

  std::vector<Load> loads;  ///< Other than those of one element for each lane.
  std::vector<NamedValue> values;
  std::vector<Store> stores;
  std::vector<Sum> sums;
  std::vector<Scan> scans;
  std::vector<Search> searches;

  /// A lane takes this many iterations, and the loop's variable counts such groups. See phases.h.
  int64_t period = 1;
  /// It stands for the iterations in which none of these is negative. Each moves by a constant.
  std::vector<Index> margins;
  int widest = 1;  ///< The bytes of its widest lane.
  /// It loads fields that the loop skips. Those exist only up to the next iteration's.
  bool needs_next = false;
  /// It loads nothing that it stores, so an iteration may run twice.
  bool may_repeat = true;

  /// The number of its operations.
  size_t size() const;
  bool keeps_state() const { return !sums.empty() || !scans.empty() || !searches.empty(); }
};

/// Records have at most this many fields.
inline constexpr int64_t kMostFields = 8;

/// `statements` are all of the nest's that lie in `loop`. `locals` are the buffers that only the
/// nest uses. Assumes that the loop carries no dependence but those of its sums. Throws Refusal.
VectorBody vector_body(const Kernel& kernel, const Nest& nest,
                       std::span<const Statement> statements, const std::string& loop,
                       const Names& locals);

/// The lanes of a second, short vector for what the first leaves of a row. Zero for none.
int short_lanes(const VectorBody& body, int lanes);

/// True where each access goes on from the end of one run of `inner` to the start of the next, as
/// `outer` steps. The two loops can then run as one.
bool rows_run_on(const Kernel& kernel, const Nest& nest, const std::string& outer,
                 const std::string& inner, const Names& locals);

}  // namespace tilewright
