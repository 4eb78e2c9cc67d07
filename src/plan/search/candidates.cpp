#include "plan/search/candidates.h"

#include "frontend/text/syntax.h"
#include "ir/analysis/pairs.h"
#include "ir/core/irregular.h"
#include "ir/ops/named.h"
#include "plan/strategies/clearing.h"
#include "plan/strategies/groups.h"
#include "plan/strategies/stages.h"
#include "plan/strategies/strategies.h"
#include "plan/strategies/temporaries.h"

namespace tilewright::plan {
namespace {

bool plans_by_equations(const Kernel& kernel) {
  const std::vector<OpPtr> ops = ops_in(kernel.body);
  // Equations that update one tensor in turn are planned like any others.
  if (!kernel.has_original_loops && (ops.size() != 1 || !nest_or_null(ops.front()))) return true;
  return std::ranges::all_of(ops, [&](const OpPtr& op) { return defines_once(kernel, op); });
}

// A product under a test gets its register kernel, for data that mostly passes.
void speculate_products(Draft& draft) {
  for (const OpPtr& op : ops_in(draft.kernel().body)) {
    const NestPtr nest = nest_or_null(op);
    if (nest && deepest(nest->statements()).stores_conditionally && has_product(*nest) &&
        draft.try_add(step::Speculate{name_of(op)}))
      draft.expect(kDensity, 100);
  }
}

// Nests that may write an element many times keep their order, and first lose their temporaries.
void plan_in_order(Draft& draft) {
  clear_the_way(draft);
  speculate_products(draft);
  const auto plan_all = [&] {
    if (!draft.kernel().requested_tiles.empty()) {
      plan_requested_tiles(draft);
    } else {
      plan_nests(draft, mapped(ops_in(draft.kernel().body), name_of), {});
    }
  };
  const Draft before = draft;
  // Either must leave its buffers inside tiles.
  const auto plan_with = [&](bool expands_arrays) {
    const bool is_planned = draft.try_steps([&] {
      Names buffers = expands_arrays ? expand_refilled_arrays(draft) : Names{};
      if (expands_arrays && buffers.empty()) return;
      append(buffers, expand_scalars(draft));
      if (buffers.empty()) return;
      plan_all();
      require_tiled(draft, buffers);
    }) && draft.changes_loops();
    if (!is_planned) draft = before;
    return is_planned;
  };
  if (plan_with(true) || plan_with(false)) return;
  inline_scalars(draft);
  plan_all();
}

// Consumers go first, and take along the producers that they can.
void plan_in_groups(Draft& draft, bool has_many_rows) {
  merge_stages(draft);
  divide_iterators(draft);
  const std::vector<OpPtr> ops = ops_in(draft.kernel().body);
  for (auto op = ops.rbegin(); op != ops.rend(); ++op) {
    if (!is_whole_op(*op) && contains(mapped(draft.kernel().body.nodes, &Node::op), *op))
      plan_group(draft, *op, has_many_rows);
  }
}

}  // namespace

Draft with_tiles(Draft draft, bool has_many_rows) {
  // Lanes that are gathered under a test go one by one, which the source does faster.
  const auto is_steered = [](const Statement& own) {
    return steers_loops(own.value) ||
           std::ranges::any_of(expr::nodes(own.value), [](const Expr& node) {
             return node->kind == ExprKind::Gather && Gather::of(node).guard &&
                    !expr::loads(Gather::of(node).guard).empty();
           });
  };
  if (draft.machine().choices.effort == Machine::Choices::Effort::Least ||
      (draft.kernel().is_irregular &&
       std::ranges::any_of(statements_in(draft.kernel().body), is_steered)))
    return draft.is_eager() ? with_threads(draft).value_or(draft) : draft;
  if (plans_by_equations(draft.kernel())) {
    plan_in_groups(draft, has_many_rows);
  } else {
    plan_in_order(draft);
  }
  absorb_prologues_and_epilogues(draft);
  add_hints(draft);
  draft.settle_grains();
  return draft;
}

Draft with_unit_size(Draft draft, const std::string& size) {
  draft.apply_only_when(text::parse_term(size + " == 1"));
  draft.expect(size, 1);
  return with_tiles(draft);
}

std::optional<Draft> with_quads(Draft draft) {
  if (!draft.machine().facts->multiplies_pairs) return std::nullopt;
  Names tensors;
  Names offset;  // The products whose factors are bytes without their zero points.
  for (const Statement& statement : statements_in(draft.kernel().body)) {
    auto factors = byte_factors(statement);
    if (!factors && short_factors(statement)) {
      Draft trial = draft;
      if (trial.try_add(step::FactorOut{statement.name}))
        factors = byte_factors(trial.nest(statement.name)->statements().back());
      if (factors) offset.push_back(statement.name);
    }
    if (factors) add_once(tensors, tensor_of_factor((*factors)[1]));
  }
  tensors = without(tensors, {""});
  if (tensors.empty() || !draft.try_steps([&] {
        draft.apply_only_when(text::parse_term(fmt::format("{}({})", kFitsQuads, joined(tensors))));
      }))
    return std::nullopt;
  for (const std::string& op : offset) draft.add(step::FactorOut{op});
  draft = with_tiles(draft);
  const auto takes_four = [](const Statement& own) { return own.value->name == kAddFittingQuads; };
  return std::ranges::any_of(statements_in(draft.kernel().body), takes_four) ? std::optional(draft)
                                                                             : std::nullopt;
}

std::optional<Draft> with_threads(Draft draft) {
  if (!draft.may_start_threads()) return std::nullopt;
  // A scalar that is set outside the one parallel loop is in the way, until it is inlined.
  if (!draft.attempt([&] { plan_threads(draft); }) && !draft.attempt([&] {
        inline_cheap_scalars(draft);
        plan_threads(draft);
      }))
    return std::nullopt;
  draft.settle_grains();
  return draft;
}

step::Condition many_rows_condition(Draft draft) {
  if (!plans_by_equations(draft.kernel())) return {};
  merge_stages(draft);
  return chain_condition(draft);
}

}  // namespace tilewright::plan
