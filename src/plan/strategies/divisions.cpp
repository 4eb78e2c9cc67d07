#include "plan/strategies/stages.h"
#include "plan/strategies/windows.h"

namespace tilewright::plan {
namespace {

// The constant by which a subscript divides just `loop`, or else 1.
int64_t divisor_in(const Index& index, const std::string& loop) {
  for (const Index::Term& term : index.terms()) {
    for (const auto& factor : term.factors) {
      const bool divides =
          factor->kind == Index::Kind::FloorDiv || factor->kind == Index::Kind::Mod;
      if (divides && factor->operands[0].step(loop) == 1)
        return factor->operands[1].constant().value_or(1);
      for (const Index& operand : factor->operands) {
        if (const int64_t inner = divisor_in(operand, loop); inner > 1) return inner;
      }
    }
  }
  return 1;
}

int64_t divisor_in(const Statement& statement, const std::string& loop) {
  for (const Access& access : expr::loads(statement.value)) {
    for (const Index& subscript : access.subscripts) {
      if (const int64_t divisor = divisor_in(subscript, loop); divisor > 1) return divisor;
    }
  }
  return 1;
}

}  // namespace

// A loop that only picks one product of a batch stays whole, so that others can be fused along it.
void divide_iterators(Draft& draft) {
  for (const OpPtr& op : ops_in(draft.kernel().body)) {
    const NestPtr nest = nest_or_null(op);
    if (!nest || !has_product(*nest)) continue;
    const Statement& sum = nest->statements().back();
    const auto is_divided = [&](const std::string& loop) { return divisor_in(sum, loop) > 1; };
    const Names divided = filtered(sum.loops, is_divided);
    const auto shape = divided.empty() ? std::nullopt : product_shape(draft, op);
    for (const std::string& loop : divided) {
      if (!shape || loop == shape->vector || contains(shape->reductions, loop))
        draft.try_add(step::Divide{name_of(op), loop, divisor_in(sum, loop)});
    }
  }
}

}  // namespace tilewright::plan
