#include "frontend/c/call_site/data_assertions.h"

#include "ir/analysis/conditions.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/irregular.h"
#include "ir/analysis/operands.h"
#include "ir/ops/nest.h"

namespace tilewright::clang_c {

std::vector<Statement> without_assertions(Lifting& lifting,
                                          const std::vector<Statement>& statements) {
  Kernel& kernel = lifting.kernel();
  std::vector<Statement> rest;
  for (const Statement& statement : statements) {
    if (!contains(lifting.assertions, statement.target.tensor)) {
      rest.push_back(statement);
      continue;
    }
    const Names used = loops_used(statement, statement.value);
    const auto is_long = [&](const std::string& loop) {
      return statement.range(loop).extent().constant().value_or(INT64_MAX) > 16;
    };
    if (why_not_rectangular(statement) || is_irregular(statement) ||
        may_set_errno(statement.value) ||
        std::ranges::any_of(expr::nodes(statement.value), expr::may_trap) ||
        std::ranges::none_of(without(statement.loops, used), is_long))
      fail_at(statement.location,
              "a test that must not fail, such as of a bound or for a finite factor, would take as "
              "long as the loops; make it before the loops");
    DataTest test{.condition = statement.value, .witnesses = {used}};
    for (const std::string& loop : statement.loops) test.loops[loop] = statement.range(loop);
    kernel.data_tests.push_back(test);
    kernel.tensors.erase(statement.target.tensor);
    std::erase_if(kernel.body.buffers,
                  [&](const Buffer& own) { return own.name == statement.target.tensor; });
  }
  return rest;
}

}  // namespace tilewright::clang_c
