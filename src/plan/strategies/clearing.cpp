#include "plan/strategies/clearing.h"

#include "plan/strategies/temporaries.h"

namespace tilewright::plan {
namespace {

// Tiles that were written by hand hide the nest's shape, and fit no register kernel.
void remove_blocks(Draft& draft) {
  for (const OpPtr& op : ops_in(draft.kernel().body)) {
    const NestPtr nest = nest_or_null(op);
    if (nest->is_rectangular()) continue;
    const Statement& main = deepest(nest->statements());
    const Names idle = filtered(main.ignored_loops(), [&](const std::string& loop) {
      return !expr::uses(main.value, loop);
    });
    const auto try_untile = [&](const Names& loops) {
      return draft.try_add(step::Untile{main.name, loops});
    };
    if (idle.empty() || try_untile(idle) || idle.size() == 1) continue;
    for (const std::string& loop : idle) try_untile({loop});
  }
}

// A buffer for each tile costs nothing extra, unless it is filled from where it goes. A nest that
// is no box gets no such tiles.
void sum_in_place(Draft& draft, bool only_round_trips) {
  for (const std::string& buffer : draft.kernel().body.buffer_names()) {
    for (const OpPtr& op : ops_in(draft.kernel().body)) {
      const NestPtr nest = nest_or_null(op);
      const std::vector<Statement> users =
          filtered(nest->statements(), [&](const Statement& own) { return own.touches(buffer); });
      if (users.empty() || users.front().target.subscripts.empty()) continue;
      if ((!only_round_trips && !nest->is_rectangular()) ||
          contains(expr::loads(users.front().value), users.back().target))
        draft.try_add(step::InPlace{buffer});
    }
  }
}

}  // namespace

void clear_the_way(Draft& draft) {
  const Names arrays = scratch_arrays(draft);
  inline_cheap_scalars(draft);
  remove_blocks(draft);
  expand_outer_scalars(draft);
  sum_in_place(draft, true);
  remove_blocks(draft);
  for (const OpPtr& op : ops_in(draft.kernel().body)) {
    const NestPtr nest = nest_or_null(op);
    if (nest && !nest->is_rectangular()) draft.try_add(step::Guard{name_of(op)});
  }
  sum_in_place(draft, false);
  expand_arrays(draft, arrays);
}

}  // namespace tilewright::plan
