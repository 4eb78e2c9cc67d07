// Steps that change how vector code is spelled, and nothing that it computes.
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

Nest::Parts vector_parts(const OpPtr& op, const char* step) {
  Nest::Parts parts = as_nest(op).parts();
  if (!parts.registers.is_set()) refuse(Reason::Form, "{} must follow unroll or vectorize", step);
  return parts;
}

}  // namespace

void prefetch(Kernel& kernel, const OpPtr& op, const RegisterBlock::Prefetch& wanted) {
  Nest::Parts parts = vector_parts(op, "prefetch");
  RegisterBlock& registers = parts.registers;
  if (wanted.tensor.empty()) {
    if (registers.is_loop || registers.reduces)
      refuse(Reason::Form, "only a register kernel has a next block; name an array and a loop");
    registers.prefetches_next = true;
  } else {
    const bool has_rows = !registers.is_loop && registers.lanes != 0 &&
                          (registers.unrolled.size() == 1 || registers.group != 0);
    if ((!registers.is_loop && !has_rows) || registers.moves_squares)
      refuse(Reason::Form,
             "only a vector loop, or a register kernel with one unrolled iterator or group, can "
             "prefetch an array");
    const auto moves = [&](const Statement& own) {
      return contains(own.loops, wanted.loop) &&
             std::ranges::any_of(own.accesses(), [&](const Access& access) {
               return access.tensor == wanted.tensor && access.uses(wanted.loop);
             });
    };
    if (std::ranges::none_of(parts.statements, moves))
      refuse(Reason::Form, "this op does not move through '{}' along '{}'", wanted.tensor,
             wanted.loop);
    if (kernel.tensors.at(wanted.tensor).table_levels != 0)
      refuse(Reason::Form, "the rows of '{}' lie in a table", wanted.tensor);
    registers.prefetches.push_back(wanted);
  }
  replace_op(kernel, op, Nest::make(parts));
}

void unroll_loop(Kernel& kernel, const OpPtr& op, int64_t steps) {
  constexpr int64_t kMostSteps = 16;
  if (steps > kMostSteps) refuse(Reason::Limit, "at most {} steps can be unrolled", kMostSteps);
  Nest::Parts parts = vector_parts(op, "unroll_loop");
  parts.registers.steps = steps;
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
