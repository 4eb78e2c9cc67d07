#include "ir/core/affine.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// A packed buffer is laid out by tile, and threads may change how a spread loop cuts its tiles.
void require_no_packing(const TiledLoop& loop) {
  for (const Statement& statement : statements_in(loop.body)) {
    for (const Access& access : expr::loads(statement.value)) {
      for (const TileIterator& iterator : loop.iterators) {
        if (access.uses(iterator.ordinal) && iterator.partition.kind == Partition::Kind::Spread) {
          refuse(Reason::Form,
                 "'{}' is packed for this loop's tiles; apply parallel before promote",
                 access.tensor);
        }
      }
    }
  }
}

// A row of tiles need only cover the part of a skewed domain that lies in it.
void narrow_rows(TiledLoop& loop) {
  const NestPtr nest =
      loop.body.nodes.size() == 1 ? nest_or_null(loop.body.nodes.front().op()) : nullptr;
  if (!nest || nest->is_rectangular()) return;
  Nest::Parts row = nest->parts();
  const Names inner =
      without(mapped(loop.iterators, &TileIterator::name), {loop.iterators.front().name});
  for (const TileIterator& iterator : loop.iterators) {
    if (!contains(inner, iterator.name)) continue;
    const bool is_whole =
        row.whole.contains(iterator.name) && iterator.whole.range == row.whole.at(iterator.name);
    if (!is_whole || iterator.partition.kind == Partition::Kind::Exact) return;
    row.box.erase(iterator.name);
  }
  for (const Statement& statement : row.statements) {
    for (const TileIterator& iterator : loop.iterators) {
      const Names used = poly::variables_of(statement.part);
      if (without(used, iterator.variables()) != used) return;
    }
  }
  const Nest whole_row(row);
  for (TileIterator& iterator : loop.iterators) {
    if (contains(inner, iterator.name))
      iterator.whole.range =
          intersection(whole_row.occupied(iterator.name).range, iterator.whole.range);
  }
}

TiledLoop& loop_for_threads(Kernel& kernel, int id) {
  const Site site = find_loop(kernel, id);
  const auto has_threads = [](const TiledLoop* loop) { return loop->threads.has_value(); };
  if (has_parallel_loop(site.loop().body) || std::ranges::any_of(site.loops_from(0), has_threads)) {
    refuse(Reason::Form, "parallel loops cannot nest; tile the iterators of both in one step");
  }
  require_no_packing(site.loop());
  return site.loop();
}

}  // namespace

void parallel(Kernel& kernel, int loop, TiledLoop::Threads threads) {
  TiledLoop& found = loop_for_threads(kernel, loop);
  if (!contains(mapped(found.iterators, &TileIterator::kind), IteratorKind::Parallel)) {
    refuse(Reason::Dependence, "these tiles cannot run in parallel: {}",
           found.carried_dependence.empty() ? "they are those of a reduction"
                                            : found.carried_dependence);
  }
  found.threads = threads;
}

void wavefront(Kernel& kernel, int loop, int64_t grain) {
  TiledLoop& found = loop_for_threads(kernel, loop);
  if (found.iterators.size() < 2)
    refuse(Reason::Form, "a wavefront needs a loop over two or more iterators");
  if (!found.backward_dependence.empty()) {
    refuse(Reason::Dependence, "a wavefront would change the result: {}; skew the op first",
           found.backward_dependence);
  }
  for (TileIterator& iterator : found.iterators) iterator.kind = IteratorKind::Wavefront;
  found.threads = {.grain = grain, .is_cyclic = true};
  narrow_rows(found);
}

}  // namespace tilewright::transform
