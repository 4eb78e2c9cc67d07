#include "ir/analysis/facts.h"
#include "ir/core/intervals.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {

void trim(Kernel& kernel, const OpPtr& op) {
  const Nest& nest = as_nest(op);
  Nest::Parts parts = nest.parts();
  Statement& update = parts.statements.back();
  if (parts.registers.is_set() || !nest.is_rectangular())
    refuse(Reason::Form, "trim needs a box, and must come before unroll and vectorize");
  const Facts facts(kernel, find_op(kernel, op).enclosing);
  Intervals tile;
  for (const std::string& loop : update.loops) tile[loop] = nest.span(update, loop).range;
  bool is_shorter = false;
  for (const std::string& loop : without(update.ignored_loops(), keys_of(parts.box))) {
    Range range = update.range(loop);
    for (const Index& margin : update.mask) {
      const Index step = margin.step(loop);
      if (step != 1 && step != -1) continue;
      const Index most = values_of(margin.substitute({{loop, 0}}), tile).end - 1;
      range = intersection(range,
                           step == 1 ? Range{0 - most, range.end} : Range{range.begin, most + 1});
    }
    range = facts.simplified(range);
    if (range == update.range(loop) || !is_affine(range.begin) || !is_affine(range.end)) continue;
    update.declared_ranges[loop] = range;
    update.domain = update.domain.intersect(inside(Index::variable(loop), range));
    is_shorter = true;
  }
  if (!is_shorter)
    refuse(Reason::Form, "no mask leaves out steps of {} for a whole tile", update.name);
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
