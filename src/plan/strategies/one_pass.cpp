#include "ir/analysis/operands.h"
#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

constexpr int64_t kRows = 8;
constexpr int64_t kSide = 32;

// The row and the column at which a nest of one statement and two loops touches each matrix that it
// passes over.
std::map<std::string, std::vector<Index>> matrices_of(const NestPtr& nest) {
  std::map<std::string, std::vector<Index>> matrices;
  if (!nest || nest->statements().size() != 1 || open_loops(*nest).size() != 2 || !is_box(*nest))
    return matrices;
  const Names loops = open_loops(*nest);
  for (const Access& access : nest->statements().front().accesses()) {
    if (!access.uses(loops[0]) || !access.uses(loops[1]) || access.subscripts.size() < 2) continue;
    const Names order = in_memory_order(loops, expr::load(kInt, access));
    if (!access.subscripts.back().uses(order[0]))
      matrices[access.tensor] = mapped(order, Index::variable);
  }
  return matrices;
}

std::string common_matrix(const Draft& draft, const Names& ops) {
  for (const std::string& matrix : keys_of(matrices_of(draft.nest(ops.front())))) {
    if (std::ranges::all_of(ops, [&](const std::string& op) {
          return matrices_of(draft.nest(op)).contains(matrix);
        }))
      return matrix;
  }
  return "";
}

// With `is_staggered`, each nest starts on a row where the one before has finished it.
void add_pass(Draft& draft, const Names& ops, const Enclosure& enclosure, bool is_staggered) {
  const std::string matrix = common_matrix(draft, ops);
  const Names loops = mapped(matrices_of(draft.nest(ops.front())).at(matrix), &Index::text);
  std::map<std::string, std::vector<Index>> values;
  Index start = 0;
  for (const std::string& op : ops) {
    const Statement statement = draft.nest(op)->statements().front();
    std::vector<Index>& own = values[statement.name] = matrices_of(draft.nest(op)).at(matrix);
    const Range columns = statement.range(own[1].text());
    if (!is_staggered) continue;
    own[1] = own[1] - columns.begin + start;
    start = start + columns.extent();
  }
  // A few long rows of one matrix would be many short ones of another that lies across it.
  const bool is_square = std::ranges::any_of(ops, [&](const std::string& op) {
    const auto matrices = matrices_of(draft.nest(op));
    return std::ranges::any_of(matrices,
                               [&](const auto& own) { return own.second != matrices.at(matrix); });
  });
  draft.add_align(ops, loops, values);

  const NestPtr nest = draft.nest(ops.front());
  const int64_t bytes = draft.kernel().tensors.at(matrix).type.bytes();
  const int64_t lanes = draft.machine().vector_bytes / bytes;
  const int64_t row = is_square ? kSide : draft.machine().blocks().row_bytes / bytes;
  const transform::Cut rows{
      loops[0], {Partition::Kind::Even, is_square ? 2 * kSide : std::max(kRows, lanes), lanes}};
  const transform::Cut columns{loops[1], {Partition::Kind::Even, row, lanes}};
  const Names parallel = parallel_loops(*nest);
  if (!enclosure.on_threads && parallel.empty()) {
    draft.add_wavefront(ops.front(), {rows, {loops[1], {Partition::Kind::Spread, row, lanes}}});
  } else {
    if (!enclosure.on_threads)
      draft.add_shares(ops.front(),
                       {{parallel.front(), {Partition::Kind::Spread, kLargestSize, lanes}}});
    draft.add_tile(ops.front(), {rows, columns});
  }
  plan_nests(draft, draft.add_distribute(ops.front()), {.on_threads = true, .is_blocked = true});
}

}  // namespace

size_t count_streams(const Draft& draft, const Names& ops) {
  auto end = ops.begin();
  while (end != ops.end() && !common_matrix(draft, {ops.begin(), end + 1}).empty()) ++end;
  return static_cast<size_t>(end - ops.begin());
}

void plan_one_pass(Draft& draft, const Names& ops, const Enclosure& enclosure) {
  if (!draft.try_steps([&] { add_pass(draft, ops, enclosure, false); }))
    add_pass(draft, ops, enclosure, true);
}

}  // namespace tilewright::plan
