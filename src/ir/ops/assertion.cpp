#include "ir/ops/assertion.h"

#include "ir/core/expr.h"
#include "ir/core/intervals.h"

namespace tilewright {

std::string Assertion::text() const {
  const Names clauses = mapped(loops_, [](const Piece::Loop& loop) {
    return fmt::format("{} in {}", loop.variable, loop.range.text());
  });
  return fmt::format("stop if {}{}{}", expr::text(fails_), clauses.empty() ? "" : " for ",
                     joined(clauses));
}

std::vector<Slice> Assertion::operands() const {
  Intervals all;
  for (const Piece::Loop& loop : loops_) all[loop.variable] = loop.range;
  std::vector<Slice> slices;
  for (const Access& access : expr::loads(fails_)) {
    include(slices, {access.tensor, mapped(access.subscripts,
                                           [&](const Index& own) { return values_of(own, all); })});
  }
  return slices;
}

}  // namespace tilewright
