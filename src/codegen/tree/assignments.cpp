// A statement in scalar code, spelled so that gcc finds its best instructions and none of its
// faults.
#include "codegen/tree/shared_parts.h"
#include "ir/analysis/contraction.h"
#include "ir/analysis/reductions.h"
#include "ir/core/conditions.h"

namespace tilewright::codegen {
namespace {

bool is_signed_sum(const Kernel& kernel, const Statement& statement) {
  static const Names types = {"int", "long", "long long"};
  const Expr& value = statement.value;
  return contains(types, kernel.tensors.at(statement.target.tensor).c_type) &&
         value->kind == ExprKind::Binary && value->name == "+" && as_reduction(statement) &&
         !guard_of(value->operands[0]) && value->operands[0]->kind == ExprKind::Load &&
         value->operands[0]->access == statement.target;
}

bool starts_integer_sum(const Kernel& kernel, const Statement& statement) {
  const auto sums = [&](const Statement& other) {
    return other.target == statement.target && other.is_update() &&
           other.loops.size() == statement.loops.size() + 1 &&
           other.range(other.loops.back()).extent().constant().value_or(INT64_MAX) > 16;
  };
  return kernel.tensors.at(statement.target.tensor).is_local && !statement.value->type.is_float() &&
         std::ranges::any_of(statements_in(kernel.body), sums);
}

// gcc looks for chains of stores up to eight steps of a loop apart. See TW_TOUCHES_MEMORY.
bool starts_chain_of_stores(const Kernel& kernel, const Statement& statement) {
  const Access& target = statement.target;
  if (statement.loops.empty() || !contains(kernel.arguments, target.tensor)) return false;
  const int64_t step = step_of(kernel, target, statement.loops.back()).constant().value_or(0);
  const Tensor& tensor = kernel.tensors.at(target.tensor);
  const auto is_near = [&](const Statement& other) {
    if (other.target.tensor != target.tensor || other.loops != statement.loops ||
        shared_depth(other, statement) < statement.loops.size())
      return false;
    const Index apart =
        tensor.offset_of(other.target.subscripts) - tensor.offset_of(target.subscripts);
    const int64_t elements = std::abs(apart.constant().value_or(0));
    return elements % step == 0 && elements > std::abs(step) && elements <= 8 * std::abs(step);
  };
  return step != 0 && std::ranges::any_of(ops_in(kernel.body), [&](const OpPtr& op) {
           const NestPtr nest = nest_or_null(op);
           return nest && std::ranges::any_of(nest->statements(), is_near);
         });
}

// The results that a choice has once the C compiler has made branches of it.
std::vector<Expr> outcomes_of(const Expr& value) {
  if (value->kind != ExprKind::Select) return {value};
  std::vector<Expr> all = outcomes_of(value->operands[1]);
  append(all, outcomes_of(value->operands[2]));
  const std::string& test = value->operands[0]->name;
  if (test == "||" || test == "&&") all.push_back(value->operands[test == "||" ? 1 : 2]);
  return all;
}

// gcc 12 unrolls such a loop, and may then vectorize the one around it wrongly.
bool keeps_or_replaces_in_short_loop(const Kernel& kernel, const Statement& statement) {
  constexpr int64_t kLongestUnrolled = 17;
  if (statement.loops.size() < 2) return false;
  const std::vector<Expr> outcomes = outcomes_of(statement.value);
  const auto is_kept = [&](const Expr& own) {
    return own->kind == ExprKind::Load && own->access == statement.target;
  };
  const int64_t trips = statement.range(statement.loops.back()).extent().constant().value_or(0);
  return outcomes.size() > 2 && std::ranges::any_of(outcomes, is_kept) && trips > 1 &&
         trips <= kLongestUnrolled &&
         step_of(kernel, statement.target, statement.loops.back()) == 0;
}

// The C compiler can vectorize such a loop, where nothing hides its sums. It would unroll a short
// one, and what is left over from its vectors would form chains.
bool adds_along_a_row(const Kernel& kernel, const Statement& statement) {
  const auto side = fused_operand(statement.value);
  if (!side || statement.loops.empty()) return false;
  const auto length = statement.range(statement.loops.back()).extent().constant();
  return statement.value->operands[1 - *side]->access == statement.target &&
         step_of(kernel, statement.target, statement.loops.back()) == 1 &&
         (!length || *length >= 16 || *length % 4 == 0);
}

}  // namespace

c::Stmt Scalars::assignment(const Statement& statement) const {
  Scalars own = *this;
  // Tiles may add the terms of any sum but a local one in another order.
  if (kernel.keeps_source_loops) {
    const bool keeps_order = kernel.tensors.at(statement.target.tensor).is_local;
    own.wraps_only = keeps_order ? Access{} : statement.target;
  }
  const auto store = [&](Expr value) {
    // gcc would move a written cast into the arms of a `?:`, and then miss a minimum or maximum.
    if (kernel.keeps_source_loops && value->kind == ExprKind::Cast &&
        value->operands[0]->kind == ExprKind::Select && !has_helper(kernel, value))
      value = value->operands[0];
    return c::assign(element(statement.target), with_shared_parts(own, value));
  };
  if (!statement.stores_conditionally) {
    own.may_skip_barrier = adds_along_a_row(kernel, statement);
    if (kernel.keeps_source_loops && starts_integer_sum(kernel, statement))
      return c::block({c::evaluate(c::word("TW_KEEP_LOOPS")),
                       c::assign(element(statement.target), own.value(statement.value))});
    // In no other wrapping sum does gcc find its dot products and sums of differences.
    if (own.wraps_only == statement.target && is_signed_sum(kernel, statement)) {
      const c::Expr bits =
          c::cast(fmt::format("unsigned {} *", kernel.tensors.at(statement.target.tensor).c_type),
                  c::unary("&", element(statement.target)));
      return c::assign(c::unary("*", bits), own.value(statement.value->operands[1]), "+=");
    }
    if (!starts_chain_of_stores(kernel, statement) &&
        !keeps_or_replaces_in_short_loop(kernel, statement))
      return store(statement.value);
    return c::block({store(statement.value), c::evaluate(c::word("TW_TOUCHES_MEMORY"))});
  }
  const std::vector<Expr>& choice = statement.value->operands;
  return c::if_then(own.truth(choice[0]), {store(assuming(choice[1], conjuncts(choice[0])))});
}

}  // namespace tilewright::codegen
