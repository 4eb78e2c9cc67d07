#include "ir/analysis/errors.h"
#include "ir/analysis/operands.h"
#include "ir/core/conditions.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// True where the value can be computed at any time, and without effects.
bool is_harmless(const Expr& value) {
  return !has_guards(value) && !may_set_errno(value) &&
         std::ranges::none_of(expr::nodes(value), expr::may_trap);
}

bool is_input(const Kernel& kernel, const Access& access) {
  return contains(kernel.arguments, access.tensor) && !writes_to(kernel.body, access.tensor);
}

// Changes the statement, unless it gives nothing.
std::optional<DataTest> speculated(const Kernel& kernel, Statement& statement) {
  const Expr condition = data_test(statement.value, statement.target);
  if (!condition || !is_harmless(condition) || why_not_rectangular(statement) ||
      !std::ranges::all_of(expr::loads(condition),
                           [&](const Access& own) { return is_input(kernel, own); }))
    return std::nullopt;
  const Expr taken = assuming(statement.value->operands[1], conjuncts(condition));
  if (!is_harmless(taken)) return std::nullopt;

  DataTest test{condition};
  for (const std::string& loop : statement.loops) test.loops[loop] = statement.range(loop);
  const Names tested = loops_used(statement, condition);
  for (const Access& access : statement.accesses()) {
    if (contains(expr::loads(condition), access)) continue;
    const Names shared =
        filtered(tested, [&](const std::string& loop) { return access.uses(loop); });
    // Such an element has one test to itself, so that all would have to hold.
    if (shared == tested) return std::nullopt;
    add_once(test.witnesses, shared);
  }
  statement.value = expr::select(condition, taken, expr::load(taken->type, statement.target));
  statement.stores_conditionally = false;
  return test;
}

}  // namespace

void speculate(Kernel& kernel, const OpPtr& op) {
  Nest::Parts parts = as_nest(op).parts();
  if (!kernel.has_original_loops || !parts.box.empty() || parts.registers.is_set())
    refuse(Reason::Form, "speculate applies to a C region, before it is tiled");
  const size_t before = kernel.data_tests.size();
  for (Statement& statement : parts.statements) {
    if (const auto test = speculated(kernel, statement)) kernel.data_tests.push_back(*test);
  }
  if (kernel.data_tests.size() == before)
    refuse(Reason::Form,
           "no statement of this op runs on a box under a test of inputs, and touches each element "
           "under several such tests");
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
