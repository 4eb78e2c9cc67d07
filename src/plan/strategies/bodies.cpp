#include "ir/analysis/operands.h"
#include "ir/analysis/pairs.h"
#include "ir/lanes/iteration.h"
#include "ir/lanes/phases.h"
#include "ir/lanes/vector_body.h"
#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

// The longest that is written out.
constexpr int64_t kShortLoop = 32;
// As a logarithm. Results in pairs are interleaved at more cost than the estimate sees.
constexpr double kPairingDoubt = 0.15;

std::vector<Statement> statements_under(const Nest& nest, const std::string& loop) {
  return filtered(nest.statements(),
                  [&](const Statement& own) { return contains(own.loops, loop); });
}

bool hands_on(const Nest& nest, const std::string& loop) {
  const std::vector<Statement> inside = statements_under(nest, loop);
  return std::ranges::any_of(handed_on(inside, loop), [](const auto& own) { return !own.empty(); });
}

// The innermost loop that is not short, where it is no floating-point reduction.
std::optional<std::string> lane_loop(const Kernel& kernel, const Nest& nest) {
  const Statement& main = deepest(nest.statements());
  int64_t copies = 1;
  for (auto loop = main.loops.rbegin(); loop != main.loops.rend(); ++loop) {
    const int64_t trips = nest.span(main, *loop).range.extent().constant().value_or(INT32_MAX);
    if (trips > (main.target.uses(*loop) ? kMostFields : kShortLoop))
      return main.target.uses(*loop) || hands_on(nest, *loop) ? std::optional(*loop) : std::nullopt;
    // Channels that are all treated alike need no shuffles.
    if (loop == main.loops.rbegin() && main.loops.size() > 1 && main.target.uses(*loop) &&
        rows_run_on(kernel, nest, *(loop + 1), *loop, privatizable_buffers(kernel, nest)))
      return *loop;
    copies *= trips;
    if (copies > kShortLoop * kMostFields) break;
  }
  return std::nullopt;
}

// The loops that can run as one with `loop`, outermost first and then itself.
Names joinable(const Kernel& kernel, const Nest& nest, const std::string& loop) {
  const Names& loops = deepest(nest.statements()).loops;
  const Names buffers = privatizable_buffers(kernel, nest);
  Names all = {loop};
  for (size_t level = position_of(loops, loop); level-- > 0;) {
    if (nest.kind(loops[level]) == IteratorKind::Sequential ||
        nest.span(deepest(nest.statements()), loops[level]).range.extent() == 1 ||
        !rows_run_on(kernel, nest, loops[level], all.front(), buffers))
      break;
    all.insert(all.begin(), loops[level]);
  }
  return all;
}

// The innermost loop of a filter on 8 or 16 bits, whose window slides along `loop`.
std::optional<std::string> tap_loop(const Draft& draft, const Nest& nest, const std::string& loop) {
  const Statement& main = deepest(nest.statements());
  const std::string& taps = main.loops.back();
  const auto slides = [&](const Access& own) {
    return step_of(draft.kernel(), own, taps) == 1 && step_of(draft.kernel(), own, loop) != 0;
  };
  return draft.machine().facts->multiplies_pairs && taps != loop && short_factors(main) &&
                 std::ranges::any_of(expr::loads(main.value), slides)
             ? std::optional(taps)
             : std::nullopt;
}

// Any one of several outer loops may be short, as a batch of one is.
void share_rows(Draft& draft, const std::string& op, const std::string& loop) {
  const NestPtr nest = draft.nest(op);
  const Names& loops = deepest(nest->statements()).loops;
  const Names outer = filtered(parallel_loops(*nest), [&](const std::string& own) {
    return position_of(loops, own) < position_of(loops, loop);
  });
  if (outer.size() < 2) return share_outermost(draft, op);
  draft.add_shares(op, mapped(outer, [](const std::string& own) {
                     return transform::Cut{own, {Partition::Kind::Spread, kLargestSize}};
                   }));
}

}  // namespace

bool has_vector_body(const Kernel& kernel, const Nest& nest) {
  const auto loop = nest.is_rectangular() ? lane_loop(kernel, nest) : std::nullopt;
  if (!loop) return false;
  const std::vector<Statement> inside = statements_under(nest, *loop);
  if (shared_depth(inside.front(), inside.back()) <= position_of(inside.front().loops, *loop))
    return false;
  const auto is_special = [&](const Access& access) {
    const Type type = kernel.tensors.at(access.tensor).type;
    const int64_t step = step_of(kernel, access, *loop).constant().value_or(0);
    return !type.is_float() || !moves_evenly(expr::load(type, access), *loop) ||
           (step != 0 && step != 1 && std::abs(step) <= kMostFields);
  };
  // A register kernel takes a window over rows of floats, and its epilogue too.
  const Statement& main = deepest(inside);
  const auto is_row = [&](const Access& own) {
    return !is_special(own) && !is_strided(kernel, own, *loop);
  };
  if (kernel.tensors.at(main.target.tensor).is_defined_once && main.is_update() &&
      std::ranges::all_of(main.accesses(), is_row))
    return false;
  return inside.size() > 1 || hands_on(nest, *loop) || inside.front().loops.back() != *loop ||
         std::ranges::any_of(nest.reads(), is_special) ||
         std::ranges::any_of(nest.writes(), is_special) ||
         joinable(kernel, nest, *loop).size() > 1 || period_of(kernel, inside, *loop) > 1;
}

void plan_vector_body(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  const auto loop = lane_loop(draft.kernel(), *draft.nest(op));
  // A sum without a parallel loop gets its threads from partial results.
  if (!loop || (parallel_loops(*draft.nest(op)).empty() &&
                draft.nest(op)->statements().size() == 1 && !enclosure.on_threads &&
                !enclosure.is_repeated && sums_over(draft.nest(op)->statements().front(), *loop)))
    return;
  // Inside a repeated loop, one row is too little to share.
  const bool may_share =
      !enclosure.on_threads && (!enclosure.is_repeated || open_loops(*draft.nest(op)).size() > 1);
  if (may_share) share_rows(draft, op, *loop);
  const auto taps = tap_loop(draft, *draft.nest(op), *loop);
  Draft paired = draft;
  const Draft before = draft;
  add_vector_body(draft, op);
  if (taps && paired.try_steps([&] {
        paired.add(step::Pair{op, *taps});
        paired.add(step::VectorizeBody{op, {*loop}});
      }) &&
      paired.gain_over(before) > draft.gain_over(before) + kPairingDoubt)
    draft = paired;
}

void add_vector_body(Draft& draft, const std::string& op) {
  const auto loop = lane_loop(draft.kernel(), *draft.nest(op));
  if (!loop) refuse(Reason::Form, "no loop suits the lanes");
  const Names loops = joinable(draft.kernel(), *draft.nest(op), *loop);
  if (loops.size() == 1 || !draft.try_add(step::VectorizeBody{op, loops}))
    draft.add(step::VectorizeBody{op, {*loop}});
}

}  // namespace tilewright::plan
