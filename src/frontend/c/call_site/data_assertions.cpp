#include "frontend/c/call_site/data_assertions.h"

#include "ir/analysis/errors.h"
#include "ir/analysis/operands.h"
#include "ir/core/conditions.h"
#include "ir/core/irregular.h"
#include "ir/ops/nest.h"

namespace tilewright::clang_c {

bool is_quick_to_test(const Statement& assertion) {
  const auto is_long = [&](const std::string& loop) {
    return assertion.range(loop).extent().constant().value_or(INT64_MAX) > 16;
  };
  return !is_irregular(assertion) && !why_not_rectangular(assertion) &&
         !may_set_errno(assertion.value) &&
         std::ranges::none_of(expr::nodes(assertion.value), expr::may_trap) &&
         std::ranges::any_of(without(assertion.loops, loops_used(assertion, assertion.value)),
                             is_long);
}

std::vector<Statement> without_assertions(Lifting& lifting,
                                          const std::vector<Statement>& statements) {
  Kernel& kernel = lifting.kernel();
  std::vector<Statement> rest;
  for (const Statement& statement : statements) {
    if (!contains(lifting.assertions, statement.target.tensor)) {
      rest.push_back(statement);
      continue;
    }
    if (!is_quick_to_test(statement))
      fail_at(statement.location,
              "a test that must not fail, such as of a bound, would take as long as the loops; "
              "make it before the loops");
    DataTest test{.condition = statement.value,
                  .witnesses = {loops_used(statement, statement.value)}};
    for (const std::string& loop : statement.loops) test.loops[loop] = statement.range(loop);
    if (std::ranges::none_of(kernel.data_tests, [&](const DataTest& own) {
          return expr::same(own.condition, test.condition) && own.loops == test.loops;
        }))
      kernel.data_tests.push_back(test);
    kernel.tensors.erase(statement.target.tensor);
    std::erase_if(kernel.body.buffers,
                  [&](const Buffer& own) { return own.name == statement.target.tensor; });
  }
  return rest;
}

}  // namespace tilewright::clang_c
