#include "frontend/text/assertions.h"

#include "frontend/text/lets.h"
#include "frontend/text/ranges.h"
#include "frontend/text/values.h"
#include "ir/core/conditions.h"
#include "ir/kernel/arguments.h"
#include "ir/ops/assertion.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

// False where the condition is more than comparisons of sizes that must all hold.
bool collect_margins(Scope& scope, const Term& condition, std::vector<Index>& margins) {
  const std::vector<Term>& sides = condition.parts;
  if (condition.kind != Term::Kind::Operator) return false;
  if (condition.text == "&&")
    return collect_margins(scope, sides[0], margins) && collect_margins(scope, sides[1], margins);

  if (!contains(Names{"<", "<=", ">", ">=", "=="}, condition.text) || !is_size(scope, sides[0]) ||
      !is_size(scope, sides[1]))
    return false;
  const Index lead = scope.size(sides[0]) - scope.size(sides[1]);
  const int64_t gap = condition.text.size() == 1 ? 1 : 0;
  if (!condition.text.starts_with('<')) margins.push_back(lead - gap);
  if (!condition.text.starts_with('>')) margins.push_back(0 - lead - gap);
  return true;
}

}  // namespace

void add_assert(Scope& scope, const Claim& claim) {
  const std::string message =
      claim.message.empty() ? print(claim.condition) + " does not hold" : claim.message;
  std::vector<Index> margins;
  if (claim.ranges.empty() && collect_margins(scope, claim.condition, margins)) {
    for (const Index& margin : margins) require(scope.kernel(), margin, message);
    return;
  }
  const Loops loops = loops_for(scope, claim.ranges, {claim.condition});
  const Expr fails = expr::unary("!", Values(scope, loops, "assertion").condition(claim.condition));
  add_test(scope.kernel(), loops, fails, message, Assertion::Subject::Claim);
}

}  // namespace tilewright::text
