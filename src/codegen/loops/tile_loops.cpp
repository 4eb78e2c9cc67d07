#include "codegen/loops/tile_loops.h"

namespace tilewright::codegen {
namespace {

using Kind = Partition::Kind;

// Such a loop steps through the tiles' first points, and needs no table of tiles.
bool counts_directly(const TileIterator& iterator) {
  return iterator.partition.kind == Kind::Exact && iterator.kind != IteratorKind::Wavefront;
}

c::Stmt constant(const std::string& name, const c::Expr& value) {
  return c::declare_index(c::variable(name), value);
}

c::Stmt fill_pipeline(const c::Expr& team, const c::Expr& tiles) {
  return c::evaluate(c::call("tw_fill_pipeline", {team, c::unary("&", tiles)}));
}

}  // namespace

bool fills_pipeline(const TileIterator& iterator) {
  return iterator.kind == IteratorKind::Wavefront && iterator.partition.kind == Kind::Spread &&
         iterator.partition.overhead == 0;
}

c::Expr TileLoops::tiles_of(const TileIterator& iterator) const {
  return unit_.variable(iterator.ordinal + "s");
}

c::Expr TileLoops::count_of(const TileIterator& iterator) const {
  return c::member(tiles_of(iterator), "count");
}

c::Body TileLoops::declare_tiles(const std::vector<TileIterator>& iterators) const {
  static const std::map<Kind, std::string> helpers = {{Kind::Fixed, "tw_fixed"},
                                                      {Kind::Exact, "tw_fixed"},
                                                      {Kind::Even, "tw_even"},
                                                      {Kind::Spread, "tw_even"},
                                                      {Kind::Counted, "tw_counted"},
                                                      {Kind::Whole, "tw_counted"},
                                                      {Kind::Descending, "tw_descending"}};
  return mapped(iterators, [&](const TileIterator& iterator) {
    const Partition& partition = iterator.partition;
    const std::string& helper = helpers.at(partition.kind);
    std::vector<c::Expr> arguments = {scalars_.index(iterator.whole.range.begin),
                                      scalars_.index(iterator.whole.range.end),
                                      scalars_.index(partition.size)};
    if (helper == "tw_even" || helper == "tw_counted")
      arguments.push_back(c::number(partition.divisor));
    return c::declare("tw_tiles", tiles_of(iterator), c::call(helper, arguments));
  });
}

c::Body TileLoops::with_bounds(const TileIterator& iterator, const c::Body& body) const {
  c::Body code;
  if (counts_directly(iterator)) {
    const Index distance = iterator.tile.range.begin - iterator.whole.range.begin;
    code = {
        constant(iterator.ordinal, scalars_.index(floor_div(distance, iterator.partition.size))),
        constant(iterator.end, scalars_.index(iterator.tile.range.end))};
  } else {
    const auto start = [&](int64_t ahead) {
      return c::call(
          iterator.partition.kind == Kind::Descending ? "tw_descending_start" : "tw_start",
          {tiles_of(iterator), scalars_.index(Index::variable(iterator.ordinal) + ahead)});
    };
    code = {constant(iterator.begin(), start(0)), constant(iterator.end, start(1))};
  }
  append(code, body);
  return code;
}

c::Stmt TileLoops::for_tiles(const TileIterator& iterator, const c::Body& body) const {
  if (!counts_directly(iterator))
    return c::for_range(iterator.ordinal, c::number(0), count_of(iterator), body);
  return scalars_.loop(iterator.begin(), iterator.whole.range, body,
                       iterator.partition.size.offset());
}

c::Body TileLoops::in_order(const std::vector<TileIterator>& iterators, c::Body body) const {
  for (auto iterator = iterators.rbegin(); iterator != iterators.rend(); ++iterator) {
    if (iterator->partition.kind != Kind::Whole) {
      body = {for_tiles(*iterator, with_bounds(*iterator, body))};
      continue;
    }
    const c::Expr has_points =
        c::binary("<", c::variable(iterator->begin()), c::variable(iterator->end));
    const c::Body inner = iterator->runs_if_empty ? body : c::Body{c::if_then(has_points, body)};
    body = {constant(iterator->ordinal, c::number(0)),
            constant(iterator->begin(), scalars_.index(iterator->whole.range.begin)),
            constant(iterator->end, scalars_.index(iterator->whole.range.end))};
    append(body, inner);
  }
  c::Body code = declare_tiles(iterators);
  append(code, body);
  c::close_over(code);
  return code;
}

c::Stmt TileLoops::spread(const std::vector<TileIterator>& iterators, const c::Expr& team) const {
  std::vector<c::Expr> axes;
  std::vector<Index> overheads;
  for (const TileIterator& iterator : iterators) {
    if (iterator.partition.kind != Kind::Spread) continue;
    axes.push_back(c::unary("&", tiles_of(iterator)));
    overheads.emplace_back(iterator.partition.overhead);
  }
  if (axes.empty()) return c::evaluate(c::cast("void", team));
  return c::evaluate(
      c::call("tw_spread", {team, c::call("TW_AXES", axes), scalars_.index_list(overheads)}));
}

// A dependence never runs backwards along the second iterator, so a tile can start once the row
// before has come as far.
c::Body TileLoops::row_of_wavefront(const std::vector<TileIterator>& iterators,
                                    const c::Body& body) const {
  const c::Expr progress = unit_.variable("progress");
  unit_.describe(progress.name(), "tw_progress *" + progress.name());
  const c::Expr row = c::variable(iterators[0].ordinal);
  const c::Expr reach = c::variable(iterators[1].end);
  c::Body step = {c::evaluate(c::call("tw_wait", {progress, row, reach}))};
  append(step, in_order({iterators.begin() + 2, iterators.end()}, body));
  step.push_back(c::evaluate(c::call("tw_advance", {progress, reach})));

  c::Body code = in_order({iterators[1]}, step);
  if (fills_pipeline(iterators[1]))
    code.insert(code.begin() + 1, fill_pipeline(c::call("tw_team", {}), tiles_of(iterators[1])));
  code.insert(code.begin(), c::evaluate(c::call("tw_begin_row", {progress, row})));
  code.push_back(c::evaluate(c::call("tw_end_row", {progress, row})));
  return code;
}

c::Body TileLoops::on_threads(const std::vector<TileIterator>& iterators, const Team& members,
                              const TiledLoop::Threads& threads, const c::Body& body,
                              const c::Body& alone) const {
  const auto for_all_tiles = [&](c::Body inside) {
    for (auto iterator = iterators.rbegin(); iterator != iterators.rend(); ++iterator)
      inside = with_bounds(*iterator, inside);
    for (auto iterator = iterators.rbegin(); iterator != iterators.rend(); ++iterator)
      inside = {for_tiles(*iterator, inside)};
    return inside.front();
  };
  const c::Expr team = c::variable(unit_.fresh("team"));
  c::Body code = declare_tiles(iterators);
  const std::string past = unit_.fresh("history");
  const c::Expr history = c::unary("&", c::variable(past));
  code.push_back(c::declare("static __thread tw_history", c::variable(past), std::nullopt));
  const c::Expr has_several = c::binary(">", members.most, c::number(1));
  const c::Expr most =
      unit_.kernel().needs_threads ? members.most : c::call("tw_harmless_team", {members.most});
  const c::Expr chosen =
      c::call("tw_choose_team", {history, most, members.work, c::number(threads.grain)});
  code.push_back(c::declare("const int", team, c::ternary(has_several, chosen, c::number(1))));
  const bool is_wavefront = iterators.front().kind == IteratorKind::Wavefront;
  const c::Expr hold = c::call("tw_hold_modes", {members.caller.address()});
  // A function holds them from its start.
  if (!unit_.kernel().is_function)
    code.push_back(is_wavefront
                       ? c::evaluate(hold)
                       : c::if_then(c::binary(">", team, c::number(1)), {c::evaluate(hold)}));
  if (fills_pipeline(iterators.front()))
    code.push_back(fill_pipeline(team, tiles_of(iterators.front())));
  code.push_back(spread(iterators, members.shares.value_or(team)));
  const char* in_turn = threads.is_cyclic ? "static, 1" : "static";
  const std::string clauses =
      fmt::format("{} schedule({})",
                  iterators.size() == 1 ? "" : fmt::format(" collapse({})", iterators.size()),
                  threads.is_dynamic ? "dynamic" : in_turn);
  const c::Body shared =
      members.caller.on_team(team, {c::openmp("for" + clauses + " nowait"), for_all_tiles(body)});
  if (is_wavefront) {
    const c::Expr progress = unit_.variable("progress");
    code.push_back(c::declare("tw_progress", progress, std::nullopt, {team}));
    code.push_back(c::evaluate(c::call("tw_reset", {progress, team})));
    append(code, shared);
  } else {
    // Even a team of one costs an allocation and a system call.
    code.push_back(c::if_then(c::binary(">", team, c::number(1)), shared, {for_all_tiles(alone)}));
  }
  code.push_back(c::if_then(
      has_several,
      {c::evaluate(c::call("tw_judge_team",
                           {history, c::member(members.caller.address()[0], "own_time"), team}))}));
  return code;
}

}  // namespace tilewright::codegen
