#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

// The code is repeated for each register of each shape of a block.
constexpr size_t kMostOperations = 12;

bool is_cheap(const Kernel& kernel, const Statement& statement) {
  std::vector<std::string> operations;
  for (const Expr& node : expr::nodes(statement.value)) {
    if (node->kind == ExprKind::Call && node->name != "fabs" && node->name != "fmax" &&
        node->name != "fmin" && node->name != "sqrt")
      return false;
    if (!node->operands.empty()) add_once(operations, expr::text(node));
  }
  return operations.size() <= kMostOperations &&
         kernel.tensors.at(statement.target.tensor).table_levels == 0;
}

// True where it would gather or scatter along the kernel's lanes.
bool jumps(const Kernel& kernel, const Nest& sums, const Statement& neighbour) {
  for (const Access& own : sums.writes()) {
    const size_t dimension =
        position_of(own.subscripts, Index::variable(sums.registers().vectorized));
    for (const Access& shared : neighbour.accesses()) {
      if (shared.tensor != own.tensor || dimension == own.subscripts.size()) continue;
      return std::ranges::any_of(neighbour.accesses(), [&](const Access& access) {
        return is_strided(kernel, access, shared.subscripts[dimension].text());
      });
    }
  }
  return true;
}

bool try_absorb(Draft& draft, const std::string& name, const OpPtr& neighbour) {
  const NestPtr nest = nest_or_null(neighbour);
  if (!nest || nest->statements().size() != 1) return false;
  const Statement& statement = nest->statements().front();
  return !contains(statement.name, ' ') && is_cheap(draft.kernel(), statement) &&
         !jumps(draft.kernel(), *draft.nest(name), statement) &&
         draft.try_add(step::Absorb{name, statement.name});
}

}  // namespace

void absorb_prologues_and_epilogues(Draft& draft) {
  const std::vector<OpPtr> ops = ops_in(draft.kernel().body);
  for (auto op = ops.begin(); op != ops.end(); ++op) {
    const NestPtr nest = nest_or_null(*op);
    if (!nest || nest->registers().lanes == 0 || nest->registers().is_loop ||
        nest->registers().reduces || !nest->statements().front().is_update() ||
        !nest->is_rectangular())
      continue;
    const std::string name = name_of(*op);
    if (draft.ops(name).size() != 1) continue;
    Names results = tensors_written({*op});
    const auto first =
        std::find_if(std::make_reverse_iterator(op), ops.rend(),
                     [&](const OpPtr& other) { return touches({other}, results.front()); });
    if (first != ops.rend()) try_absorb(draft, name, *first);
    for (auto later = op + 1; later != ops.end(); ++later) {
      if (without(results, tensors_read({*later})) == results) continue;
      if (!try_absorb(draft, name, *later)) break;
      append(results, tensors_written({*later}));
    }
  }
}

}  // namespace tilewright::plan
