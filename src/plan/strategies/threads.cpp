#include "ir/core/irregular.h"
#include "plan/strategies/strategies.h"
#include "plan/strategies/temporaries.h"
#include "target/hardware.h"

namespace tilewright::plan {
namespace {

// A thread gets whole cache lines. Where it comes back to the same part of each row, it gets a part
// that is long enough to prefetch.
int64_t divisor_of(const Draft& draft, const Nest& nest, const std::string& loop) {
  const Kernel& kernel = draft.kernel();
  const Names loops = long_loops(nest, deepest(nest.statements()));
  const bool is_inner = !loops.empty() && loops.front() != loop;
  const int64_t run = is_inner ? draft.machine().blocks().row_bytes / 4 : kCacheLineBytes;
  std::vector<Access> accesses = nest.writes();
  if (is_inner) append(accesses, nest.reads());
  int64_t divisor = 1;
  for (const Access& access : accesses) {
    if (!access.uses(loop) || !contains(kernel.arguments, access.tensor)) continue;
    const int64_t bytes = kernel.tensors.at(access.tensor).type.bytes() *
                          std::abs(step_of(kernel, access, loop).constant().value_or(INT32_MAX));
    divisor = std::max(divisor, run / std::max<int64_t>(bytes, 1));
  }
  return draft.machine().has_tiny_tiles ? std::min<int64_t>(divisor, 2) : divisor;
}

void add_shares(Draft& draft, const std::string& op, const Nest& nest, const std::string& loop) {
  constexpr int64_t kUnevenRows = 8;
  const int64_t divisor = divisor_of(draft, nest, loop);
  if (nest.is_rectangular()) {
    draft.add_shares(op, {{loop, {Partition::Kind::Spread, kLargestSize, divisor}}});
  } else {
    draft.add_shares(op, {{loop, {.size = std::max(divisor, kUnevenRows)}}}, true);
  }
}

// Each chunk of the outermost loop counts in bins of its own.
void share_counts(Draft& draft, const std::string& op) {
  constexpr int64_t kCountsInBin = 256;
  const NestPtr nest = draft.nest(op);
  const Statement& statement = nest->statements().front();
  const Names loops = filtered(long_loops(*nest, statement), [&](const std::string& loop) {
    return !statement.target.uses(loop);
  });
  if (loops.empty()) return;
  // A row is taken to be this long.
  constexpr int64_t kRow = 1024;
  const int64_t bins = statement.range(statement.loops.back()).extent().constant().value_or(kRow);
  const int64_t chunk =
      draft.machine().has_tiny_tiles
          ? 2
          : std::max<int64_t>(
                kCountsInBin * std::max(bins, kCountsInBin) / (loops.size() > 1 ? kRow : 1), 1);
  const Names before = mapped(ops_in(draft.kernel().body), name_of);
  draft.add(step::SplitReduction{op, loops.front(), chunk, true});
  for (const std::string& own : without(mapped(ops_in(draft.kernel().body), name_of), before)) {
    const NestPtr partial = draft.nest(own);
    if (Count::of(partial->statements().front()))
      draft.add_shares(
          own, {{without(partial->statements().front().loops, statement.loops).front(), {}}});
  }
}

void share_out(Draft& draft, const std::string& op, bool is_repeated) {
  const NestPtr nest = draft.nest(op);
  if (!nest || nest->statements().front().runs_once) return;
  const Statement& main = deepest(nest->statements());
  if (nest->statements().size() == 1 && Count::of(main) && !main.target.uses(main.loops.front())) {
    if (!is_repeated) draft.attempt([&] { share_counts(draft, op); });
    return;
  }
  const auto counts = [](const Statement& own) {
    return Count::of(own) && !own.target.uses(own.loops.front());
  };
  if (std::ranges::any_of(nest->statements(), counts)) {
    draft.attempt([&] {
      const Names pieces = draft.add_distribute(op);
      for (const std::string& piece : pieces.size() > 1 ? pieces : Names{})
        share_out(draft, piece, is_repeated);
    });
    return;
  }
  if (!parallel_loops(*nest).empty()) {
    draft.attempt([&] { share_outermost(draft, op); });
    return;
  }
  const auto outer = outer_loop(*nest);
  if (nest->statements().size() == 1 && draft.attempt([&] {
        plan_partial_results(draft, op, {.is_repeated = is_repeated, .keeps_loops = true});
      }))
    return;
  if (outer) {
    if (long_loops(*nest, main).size() < 2) return;
    draft.attempt([&] {
      draft.add_tile(op, {{*outer, {}}});
      share_out(draft, op, true);
    });
    return;
  }
  const Names pieces = draft.add_distribute(op, outermost_loops(*nest));
  for (const std::string& piece : pieces.size() > 1 ? pieces : Names{})
    share_out(draft, piece, is_repeated);
}

}  // namespace

void share_outermost(Draft& draft, const std::string& op) {
  const NestPtr nest = draft.nest(op);
  const Names parallel = parallel_loops(*nest);
  const Names lengthy = filtered(long_loops(*nest, deepest(nest->statements())),
                                 [&](const std::string& loop) { return contains(parallel, loop); });
  if (!parallel.empty())
    add_shares(draft, op, *nest, lengthy.empty() ? parallel.front() : lengthy.front());
}

void plan_threads(Draft& draft) {
  const Names arrays = scratch_arrays(draft);
  expand_outer_scalars(draft);
  expand_arrays(draft, arrays);
  const Names buffers = expand_scalars(draft);
  for (const std::string& op : mapped(ops_in(draft.kernel().body), name_of))
    share_out(draft, op, false);
  require_tiled(draft, buffers);
}

}  // namespace tilewright::plan
