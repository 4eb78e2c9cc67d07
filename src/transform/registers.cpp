#include <bit>

#include "ir/operands.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

constexpr int64_t kMaxUnrolledIterations = 64;

void require_independent(const Nest& nest, const std::string& iterator) {
  only_statement(nest);
  require_iterators(nest, {iterator});
  if (nest.registers().vectorized == iterator || contains(nest.registers().unrolled, iterator)) {
    fail("'{}' is already unrolled or vectorized", iterator);
  }
  if (const auto crossing = poly::first_crossing(nest.dependences(), iterator)) {
    fail("the iterations of '{}' cannot run side by side: {}", iterator, poly::describe(*crossing));
  }
}

// Vector code evaluates every arm of a condition, and lanes past the end of the data.
void require_no_trap(const Expr& value, const std::string& iterator, bool conditional) {
  if (expr::may_trap(value) && (conditional || expr::uses(value->operands[1], iterator))) {
    fail("'{}' could divide by zero in a vector lane that the source never computes",
         expr::text(value));
  }
  for (const Expr& operand : value->operands) {
    require_no_trap(operand, iterator, conditional);
    if (value->kind == ExprKind::Select || expr::is_logical(value)) conditional = true;
  }
}

}  // namespace

void unroll(Kernel& kernel, OpPtr op, const std::string& iterator) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  require_independent(nest, iterator);
  Nest::Parts parts = nest.parts();
  parts.registers.unrolled.push_back(iterator);
  Index copies = 1;
  for (const std::string& loop : parts.registers.unrolled)
    copies = copies * nest.span(loop).capacity;
  if (copies.constant().value_or(INT64_MAX) > kMaxUnrolledIterations) {
    fail("at most {} iterations can be unrolled; tile '{}' by a small constant first",
         kMaxUnrolledIterations, iterator);
  }
  replace_op(kernel, op, Nest::make(parts));
}

void vectorize(Kernel& kernel, OpPtr op, const std::string& iterator, int64_t lanes,
               int vector_bytes) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  require_independent(nest, iterator);
  if (nest.registers().lanes != 0) {
    fail("this op is already vectorized along '{}'", nest.registers().vectorized);
  }
  Nest::Parts parts = nest.parts();
  Expr& value = parts.statements.front().value;
  value = narrowed(value);
  require_no_trap(value, iterator, false);
  if (!moves_evenly(value, iterator) ||
      !moves_evenly(expr::load(value->type, parts.statements.front().target), iterator)) {
    fail("a subscript divides '{}', so its elements are not evenly spaced", iterator);
  }
  const int most = vector_bytes / widest_along(value, iterator);
  if (lanes == 0) lanes = most;
  if (lanes < 2 || lanes > most || !std::has_single_bit(static_cast<uint64_t>(lanes))) {
    fail("lanes must be a power of two from 2 to {} for this statement and target", most);
  }
  parts.registers.vectorized = iterator;
  parts.registers.lanes = static_cast<int>(lanes);
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
