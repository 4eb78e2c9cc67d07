#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {

void parallel(Kernel& kernel, int loop_id, int64_t grain) {
  const Site site = find_loop(kernel, loop_id);
  TiledLoop& loop = site.loop();
  if (!loop.carried_dependence.empty()) {
    fail("these tiles cannot run in parallel: {}", loop.carried_dependence);
  }
  const auto is_parallel = [](const TiledLoop* outer) { return outer->grain.has_value(); };
  if (has_parallel_loop(loop.body) || std::ranges::any_of(site.enclosing, is_parallel)) {
    fail("parallel loops cannot nest; tile the iterators of both in one step");
  }
  // A packed buffer is laid out by tile, and threads may change how a spread loop cuts its tiles.
  for (const OpPtr& op : ops_in(loop.body)) {
    for (const Access& access : op->reads()) {
      for (const TileIterator& iterator : loop.iterators) {
        if (access.uses(iterator.ordinal) && iterator.partition.kind == Partition::Kind::Spread) {
          fail("'{}' is packed for this loop's tiles; apply parallel before promote",
               access.tensor);
        }
      }
    }
  }
  loop.grain = grain;
}

}  // namespace tilewright::transform
