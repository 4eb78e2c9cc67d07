#include "ir/analysis/locals.h"
#include "ir/lanes/iteration.h"
#include "ir/lanes/vector_body.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

void require_no_crossing(const Nest& nest, const std::vector<Statement>& body, const Names& loops) {
  const Statement& member = body.front();
  const std::vector<std::vector<Access>> kept = handed_on(body, loops.back());

  const auto is_kept = [&](const poly::Reference& end) {
    const size_t own =
        position_of(mapped(body, &Statement::name), nest.statements()[end.statement].name);
    return own < body.size() && contains(mapped(kept[own], &Access::text), end.text);
  };
  const Names outer(member.loops.begin(), std::ranges::find(member.loops, loops.front()));
  const auto is_inside = [&](size_t statement) {
    return contains(nest.statements()[statement].loops, loops.front());
  };
  for (poly::Dependence dependence : nest.dependences()) {
    if (!is_inside(dependence.source.statement) || !is_inside(dependence.sink.statement)) continue;
    if (is_kept(dependence.sink)) continue;
    for (const std::string& loop : outer) dependence = poly::with_equal(dependence, loop);
    for (const std::string& loop : loops) {
      if (const auto crossing = poly::first_crossing({dependence}, loop)) {
        refuse(Reason::Dependence, "the iterations of '{}' cannot run side by side: {}", loop,
               poly::describe(*crossing));
      }
    }
  }
}

}  // namespace

void vectorize_body(Kernel& kernel, const OpPtr& op, const Names& loops, int64_t lanes,
                    int vector_bytes) {
  const std::string& loop = loops.back();
  Nest::Parts parts = as_nest(op).parts();
  if (parts.registers.is_set()) refuse(Reason::Form, "this op is unrolled or vectorized already");
  const Nest& nest = as_nest(op);
  const std::vector<Statement> body =
      filtered(nest.statements(), [&](const Statement& own) { return contains(own.loops, loop); });
  if (body.empty() || !without(loops, body.front().loops).empty()) require_iterators(nest, loops);
  const bool is_one_row =
      nest.statements().size() == 1 && nest.statements().front().loops.back() == loop;
  if (body.empty() || !(nest.is_rectangular() || is_one_row) ||
      shared_depth(body.front(), body.back()) <= position_of(body.front().loops, loop))
    refuse(Reason::Form, "'{}' must be one loop of a box, or the innermost of one statement", loop);

  const Names locals = locals_of(kernel, find_op(kernel, op).block());
  for (size_t level = 0; level + 1 < loops.size(); ++level) {
    if (!rows_run_on(kernel, nest, loops[level], loops[level + 1], locals))
      refuse(Reason::Form, "the rows of '{}' do not follow each other in memory", loops[level + 1]);
  }
  require_no_crossing(nest, body, loops);
  for (const Statement& statement : body) require_no_trap(statement.value, loop);
  const VectorBody built = vector_body(kernel, nest, body, loop, locals);
  const int taken = lanes_up_to(vector_bytes / built.widest, lanes);
  for (const VectorBody::Sum& sum : built.sums) {
    if (const int least = sum.lane.bits / sum.terms[0]->type.bits; taken < least)
      refuse(Reason::Form, "the sum into {} needs at least {} lanes", sum.target.text(), least);
  }
  parts.registers = {.vectorized = loop,
                     .lanes = taken,
                     .is_loop = true,
                     .is_outer = true,
                     .joined = {loops.begin(), loops.end() - 1}};
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
