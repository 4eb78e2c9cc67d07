#include "ir/analysis/narrowing.h"
#include "ir/analysis/operands.h"
#include "ir/analysis/reductions.h"
#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

// Enough to hide the latency of an addition.
constexpr int64_t kVectorsInFlight = 4;
constexpr int64_t kChunk = 65536;
constexpr int64_t kRowsInChunk = 8;

// Splits the reduction, and returns the name of the nest that computes the partial results.
std::string add_split(Draft& draft, const step::SplitReduction& split) {
  draft.add(split);
  const std::string& op = split.ops.front();
  return expr::loads(draft.nest(op)->statements().front().value).back().tensor;
}

}  // namespace

void plan_partial_results(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  const NestPtr nest = draft.nest(op);
  const Statement& statement = nest->statements().front();
  const auto reduction = as_reduction(statement);
  const Names loops = open_loops(*nest);
  if (!reduction || loops.empty() || !parallel_loops(*nest).empty() || !is_box(*nest) ||
      expr::loads(reduction->term).empty() ||
      (statement.value->type.is_float() && !draft.kernel().reassociates)) {
    return;
  }
  const Names order = in_memory_order(loops, reduction->term);
  const std::string& along = order.back();
  const int64_t parts =
      kVectorsInFlight * draft.machine().vector_bytes / widest_along(statement.value, along);
  if (nest->span(along).capacity.constant().value_or(INT64_MAX) < 4 * parts) return;

  if (order != loops) draft.add(step::Interchange{op, order});
  std::string partial = op;
  if (!enclosure.on_threads && !enclosure.is_repeated && draft.may_start_threads()) {
    int64_t chunk = loops.size() == 1 ? kChunk : kRowsInChunk;
    if (draft.machine().has_tiny_tiles) chunk = loops.size() == 1 ? 41 : 2;
    partial = add_split(draft, {op, order.front(), chunk, true});
    draft.add_shares(partial, {{parallel_loops(*draft.nest(partial)).front(), {}}});
  }
  if (enclosure.keeps_loops) return;
  // Integers need no fixed order, so each row can end as it likes.
  if (!statement.value->type.is_float()) {
    const std::string last = draft.nest(partial)->statements().front().loops.back();
    draft.take_best({[&] { add_vector_body(draft, partial); },
                     [&] { draft.add(step::Vectorize{partial, last}); }});
    return;
  }
  draft.attempt([&] {
    const std::string lanes = add_split(draft, {partial, along, parts});
    draft.add(step::Vectorize{lanes, parallel_loops(*draft.nest(lanes)).back()});
  });
}

}  // namespace tilewright::plan
