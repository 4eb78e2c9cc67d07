#pragma once

#include "plan/strategies/draft.h"

namespace tilewright::plan {

/// What the loops around a nest have done for it already.
struct Enclosure {
  bool on_threads = false;
  bool is_blocked = false;   ///< It is a tile that is small enough for the caches.
  bool in_cache = false;     ///< Its data is there too, so that packing would not pay.
  bool is_repeated = false;  ///< A sequential loop runs it many times.
  bool keeps_loops = false;  ///< Its inner loops are to stay as they are written.
};

/// The outermost open loop of each statement. Distributing with these kept sets siblings apart.
Names outermost_loops(const Nest& nest);

/// Gives the nest called `op` threads, cache tiles and vector code, as far as each applies.
void plan_nest(Draft& draft, const std::string& op, const Enclosure& enclosure);

/// The same for nests that follow each other, of which some may be fused.
void plan_nests(Draft& draft, const Names& ops, const Enclosure& enclosure);

}  // namespace tilewright::plan
