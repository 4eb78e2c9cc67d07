#include "plan/strategies/strategies.h"

#include "frontend/text/syntax.h"

namespace tilewright::plan {
namespace {

// Gives the statements under the directive a nest of their own, whose outermost loop is the
// directive's.
void set_apart(Draft& draft, const std::string& op, const std::string& first_loop) {
  for (;;) {
    const NestPtr nest = draft.nest(op);
    const Statement& statement = *std::ranges::find(nest->statements(), op, &Statement::name);
    const Names outer = filtered(open_loops(*nest, statement), [&](const std::string& loop) {
      return position_of(statement.loops, loop) < position_of(statement.loops, first_loop);
    });
    if (outer.empty() || outer_loop(*nest) != outer.front()) {
      if (draft.add_distribute(op, {outer.empty() ? first_loop : outer.front()}).size() == 1 ||
          outer.empty())
        return;
    } else {
      draft.add_tile(op, {{outer.front(), {}}});
    }
  }
}

}  // namespace

void plan_requested_tiles(Draft& draft) {
  Names planned;
  for (const RequestedTiles& request : std::vector(draft.kernel().requested_tiles)) {
    const auto statements = filtered(statements_in(draft.kernel().body), [&](const Statement& own) {
      return contains(request.statements, own.name);
    });
    if (statements.empty()) continue;
    const std::string op = deepest(statements).name;
    const std::string handle = fmt::format("requested{}", planned.size());
    Names sizes;
    for (size_t level = 0; level < request.loops.size(); ++level)
      sizes.push_back(request.loops[level] + " = " + request.sizes[level]);
    try {
      set_apart(draft, op, request.loops.front());
      draft.add_written(
          text::parse_step(fmt::format("let {} = tile({}, {})", handle, op, joined(sizes))));
    } catch (const Error& error) {
      fail_at(request.location, "'#pragma omp tile' cannot be carried out: {}", error.what());
    }
    if (!draft.try_steps([&] { draft.add_parallel(handle); }))
      draft.try_steps([&] { draft.add_wavefront(handle, 1); });
    append(planned, request.statements);
  }
  for (const OpPtr& op : ops_in(draft.kernel().body)) {
    const bool is_tile = contains(planned, name_of(op));
    plan_nest(draft, name_of(op),
              {.on_threads = is_tile,
               .in_cache = is_tile,
               .is_repeated = !nest_or_null(op)->parts().box.empty()});
  }
}

}  // namespace tilewright::plan
