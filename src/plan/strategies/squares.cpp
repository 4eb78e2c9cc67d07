#include "ir/lanes/squares.h"

#include "plan/strategies/strategies.h"

namespace tilewright::plan {

void plan_squares(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  // The rows that a tile reads and writes stay in L1 together.
  constexpr int64_t kSide = 64;
  const NestPtr nest = draft.nest(op);
  const auto copies = [](const Statement& own) { return own.value->kind == ExprKind::Load; };
  if (!std::ranges::all_of(nest->statements(), copies) || !nest->is_rectangular()) return;
  const Statement& first = nest->statements().front();
  const Names loops = long_loops(*nest, first);
  // A register kernel transposes single elements in wider vectors.
  if (loops.size() < 2 || (nest->statements().size() == 1 && loops.back() == first.loops.back()))
    return;
  const Names plane(loops.end() - 2, loops.end());
  const Transposition own =
      transposition_of(draft.kernel(), *nest, nest->statements(), plane[0], plane[1]);
  Cuts cuts = one_at_a_time(without(loops, plane));
  for (const std::string& loop : {own.along_source, own.along_target})
    cuts.push_back({loop, {Partition::Kind::Even, kSide, own.side()}});
  if (enclosure.on_threads) {
    draft.add_tile(op, cuts);
  } else {
    draft.add_shares(op, cuts);
  }
  draft.add(step::Transpose{op, plane});
}

}  // namespace tilewright::plan
