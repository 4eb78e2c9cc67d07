#include "codegen/vector/nan_watch.h"

#include "ir/analysis/reductions.h"

namespace tilewright::codegen {

c::Body with_nan_watch(Unit& unit, Vectors& vectors, const Statement& statement,
                       const c::Body& start, const std::function<c::Body()>& steps) {
  c::Body careful = steps();
  const auto reduction = as_reduction(statement);
  if (!reduction || !keeps_nan(reduction->combiner)) return careful;

  const Type type = statement.value->type;
  const c::Expr watch = unit.variable("watch");
  vectors.watches_nan = true;
  const c::Body quick = steps();
  vectors.watches_nan = false;
  careful.insert(careful.begin(), start.begin(), start.end());
  return {c::declare("const unsigned", watch, c::call(vectors.helper("watch_nan", type), {})),
          c::if_then(watch, quick),
          c::if_then(c::call(vectors.helper("may_have_lost_nan", type), {watch}), careful)};
}

}  // namespace tilewright::codegen
