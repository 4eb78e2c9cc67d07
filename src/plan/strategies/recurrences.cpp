#include "ir/analysis/operands.h"
#include "plan/analysis/skews.h"
#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

// Each row lags further than it must, so that it never waits for the one before.
constexpr int64_t kLag = 2;
// A tile's width across recurrences that are staged.
constexpr int64_t kStagedBytes = 192;
// More than these take longer than the chain's latency, which is all that lanes save.
constexpr size_t kMostTransposes = 10;

// How many matrices of the tensors `staged` would be transposed, on the way in or out.
size_t count_transposes(const Nest& nest, const Names& staged) {
  Names loops;
  for (const Statement& statement : nest.statements()) append(loops, long_loops(nest, statement));
  size_t count = 0;
  for (const std::vector<Access>& accesses : {nest.reads(), nest.writes()}) {
    std::vector<Access> matrices;
    for (Access access : accesses) {
      const size_t axes = std::erase_if(access.subscripts, [&](const Index& subscript) {
        return without(loops, subscript.variables()) != loops;
      });
      // An edge of a matrix is copied with it.
      if (axes > 1 && contains(staged, access.tensor)) add_once(matrices, access);
    }
    count += matrices.size();
  }
  return count;
}

}  // namespace

bool has_recurrence(const Nest& nest, const std::string& loop) {
  for (poly::Dependence dependence : nest.dependences()) {
    const Statement& source = nest.statements()[dependence.source.statement];
    const size_t level = position_of(source.loops, loop);
    if (!dependence.source.writes || dependence.sink.writes ||
        dependence.sink.statement > dependence.source.statement ||
        level >= shared_depth(source, nest.statements()[dependence.sink.statement]) ||
        nest.accumulates(dependence)) {
      continue;
    }
    for (size_t outer = 0; outer < level; ++outer)
      dependence = poly::with_equal(dependence, source.loops[outer]);
    if (poly::crosses(dependence, loop)) return true;
  }
  return false;
}

void plan_lanes(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  const NestPtr nest = draft.nest(op);
  const Statement& main = deepest(nest->statements());
  const Names open = open_loops(*nest, main);
  if (open.size() < 2 || has_product(*nest)) return;
  const Names parallel =
      in_memory_order(parallel_loops(*nest), expr::load(main.value->type, main.target));
  const Names chains = filtered(without(open, parallel), [&](const std::string& loop) {
    return has_recurrence(*nest, loop);
  });
  if (parallel.empty() || chains.empty()) return;

  const std::string& across = parallel.back();
  Names strided;
  for (const Statement& statement : nest->statements()) {
    for (const Access& access : statement.accesses()) {
      if (is_strided(draft.kernel(), access, across)) add_once(strided, access.tensor);
    }
  }
  // A temporary that a recurrence reads at other elements lives longer than a step.
  const Names privatizable =
      filtered(privatizable_buffers(draft.kernel(), *nest), [&](const std::string& own) {
        const std::vector<Access> writes = nest->writes();
        return std::ranges::all_of(nest->reads(), [&](const Access& read) {
          return read.tensor != own || contains(writes, read);
        });
      });
  // In a tile of one step, a temporary is contiguous as it is.
  const bool takes_steps = !strided.empty() && without(strided, privatizable).empty();
  if (takes_steps) strided.clear();
  const Names inner(std::ranges::find(open, chains.back()) + 1, open.end());
  const Names lengthy = long_loops(*nest, main);
  if (!strided.empty() && without(inner, lengthy) != inner) return;
  if (count_transposes(*nest, without(strided, privatizable)) > kMostTransposes) return;

  const int64_t lanes = draft.machine().vector_bytes / main.value->type.bytes();
  const int64_t width = (strided.empty() ? draft.machine().blocks().row_bytes : kStagedBytes) /
                        main.value->type.bytes();
  Cuts cuts = one_at_a_time(without(parallel, {across}));
  if (!enclosure.on_threads) {
    // Staged tiles are too narrow to be shared out evenly one by one.
    cuts.push_back(
        {across,
         {Partition::Kind::Spread, strided.empty() ? width : kLargestSize, lanes, 4 * lanes}});
    draft.add_shares(op, std::exchange(cuts, {}));
  }
  if (enclosure.on_threads || !strided.empty()) {
    cuts.push_back({across, {Partition::Kind::Even, width, lanes}});
    draft.add_tile(op, cuts);
  }
  if (takes_steps) draft.add_tile(op, one_at_a_time(without(open_loops(*nest), parallel)));
  for (const std::string& tensor : strided) draft.try_add(step::Stage{op, tensor, across});
  draft.add(step::Vectorize{op, across});
}

void plan_rows_in_flight(Draft& draft, const std::string& op, const Enclosure& /*enclosure*/) {
  const NestPtr nest = draft.nest(op);
  const Statement& main = deepest(nest->statements());
  const Names open = open_loops(*nest, main);
  // Integer chains are too short to be worth the strided accesses.
  if (open.size() != 2 || outer_loop(*nest) != open[0] || !main.value->type.is_float() ||
      !has_recurrence(*nest, open[1])) {
    return;
  }
  const auto plane = find_skew(draft.kernel(), *nest, open[0], open[1]);
  if (!plane) return;

  const Index row = Index::variable(open[0]);
  std::map<std::string, std::vector<Index>> values;
  for (const auto& [statement, value] : *plane) values[statement] = {value + row * kLag, row};
  draft.add_tile(op, {{open[0], {Partition::Kind::Even, draft.machine().blocks().rows_in_flight}}});
  draft.add_align({op}, {open[1], open[0]}, values);
}

}  // namespace tilewright::plan
