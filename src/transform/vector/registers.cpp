#include <bit>

#include "ir/analysis/narrowing.h"
#include "ir/analysis/operands.h"
#include "ir/analysis/reductions.h"
#include "ir/core/borders.h"
#include "support/error.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

constexpr int64_t kMaxUnrolledIterations = 64;

// False where results cannot be loaded ahead of the test that guards them.
bool may_hold_results(const Statement& statement) {
  return !statement.stores_conditionally || statement.may_read_target;
}

void require_independent(const Nest& nest, const std::string& iterator) {
  leading_statement(nest);
  require_iterators(nest, {iterator});
  if (!may_hold_results(nest.statements().front())) require_unconditional(nest);
  if (nest.registers().vectorized == iterator || contains(nest.registers().unrolled, iterator)) {
    refuse(Reason::Form, "'{}' is already unrolled or vectorized", iterator);
  }
  if (const auto crossing = poly::first_crossing(nest.dependences(), iterator)) {
    refuse(Reason::Dependence, "the iterations of '{}' cannot run side by side: {}", iterator,
           poly::describe(*crossing));
  }
}

// True where a statement gains from values that stay in registers across its other loops: results
// that accumulate, or loads to transpose.
bool needs_block(const Kernel& kernel, const Nest& nest, const std::string& iterator) {
  if (!nest.registers().unrolled.empty()) return true;
  if (nest.statements().size() > 1 || poly::first_crossing(nest.dependences(), iterator))
    return false;
  const Statement& statement = nest.statements().front();
  if (!may_hold_results(statement)) return false;
  return std::ranges::any_of(
             statement.ignored_loops(),
             [&](const std::string& loop) { return nest.span(loop).range.extent() != 1; }) ||
         std::ranges::any_of(expr::loads(statement.value), [&](const Access& access) {
           return is_strided(kernel, access, iterator);
         });
}

// The statements with `iterator` as their innermost loop, which must then carry no dependence.
std::vector<Statement> with_innermost(const Kernel& kernel, const Nest& nest,
                                      const std::string& iterator) {
  const std::vector<Statement>& old = nest.statements();
  std::vector<Statement> moved = old;
  std::vector<size_t> shared(old.size());
  for (size_t index = 0; index < old.size(); ++index) {
    std::ranges::stable_partition(moved[index].loops,
                                  [&](const std::string& loop) { return loop != iterator; });
    if (index == 0) continue;
    const size_t depth = shared_depth(old[index - 1], old[index]);
    const bool are_twins = depth == old[index].loops.size() &&
                           depth == old[index - 1].loops.size() &&
                           nest.instances(old[index]).is_equal(nest.instances(old[index - 1]));
    const bool leaves = !are_twins && position_of(old[index].loops, iterator) < depth;
    shared[index] = leaves ? depth - 1 : depth;
  }
  assign_ranks(moved, shared);

  for (const poly::Dependence& dependence : nest.dependences()) {
    const Statement& source = moved[dependence.source.statement];
    if (contains(source.loops, iterator) &&
        shared_depth(source, moved[dependence.sink.statement]) == source.loops.size()) {
      poly::Dependence within = dependence;
      for (const std::string& loop : without(source.loops, {iterator}))
        within = poly::with_equal(within, loop);
      if (const auto crossing = poly::first_crossing({within}, iterator)) {
        refuse(Reason::Dependence, "the iterations of '{}' cannot run side by side: {}", iterator,
               poly::describe(*crossing));
      }
    }
  }
  require_places(kernel, nest, places_of(moved),
                 fmt::format("making '{}' the innermost loop", iterator));
  return moved;
}

// Lanes lie in memory's order, so a loop that walks down its results is turned around.
void reverse(Nest::Parts& parts, const std::string& iterator) {
  const auto mirror = [](Range& range) { range = {1 - range.end, 1 - range.begin}; };
  for (Statement& statement : parts.statements) {
    if (contains(statement.loops, iterator))
      statement = statement.substituted({{iterator, Index::variable(iterator) * -1}});
  }
  if (!parts.box.contains(iterator)) return;
  mirror(parts.box.at(iterator).range);
  mirror(parts.whole.at(iterator));
}

// Masks serve only elements that lie side by side.
void require_lanes(const Kernel& kernel, const Statement& statement, const std::string& iterator) {
  const Expr target = expr::load(statement.value->type, statement.target);
  if (!moves_evenly(interior_of(statement.value, {iterator}).value, iterator) ||
      !moves_evenly(target, iterator)) {
    refuse(Reason::Form, "a subscript divides '{}', so its elements are not evenly spaced",
           iterator);
  }
  if (changes_row(kernel.tensors.at(statement.target.tensor), statement.target, iterator))
    refuse(Reason::Form, "'{}' runs through the table of '{}', and not along a row", iterator,
           statement.target.tensor);
  for (const Expr& node : expr::nodes(statement.value)) {
    const Expr guard = guard_of(node);
    const bool is_masked = (guard && !expr::loads(guard).empty() && expr::uses(guard, iterator)) ||
                           (statement.stores_conditionally && expr::same(node, target) &&
                            statement.target.uses(iterator));
    if (is_masked && (step_of(kernel, node->access, iterator) != 1 ||
                      kernel.tensors.at(node->access.tensor).table_levels != 0)) {
      refuse(Reason::Form, "{} is touched only under a condition, and does not run along '{}'",
             node->access.text(), iterator);
    }
  }
}

// True for a reduction whose steps may be dealt out to the lanes.
bool reduces_along(const Kernel& kernel, const Nest& nest, const std::string& iterator) {
  const Statement& statement = nest.statements().front();
  return nest.statements().size() == 1 && contains(statement.ignored_loops(), iterator) &&
         nest.registers().unrolled.empty() && may_hold_results(statement) &&
         as_reduction(statement) && (kernel.reassociates || !statement.value->type.is_float()) &&
         binding_dependences(kernel, nest).empty();
}

}  // namespace

void require_no_trap(const Expr& value, const std::string& iterator, bool conditional) {
  // It runs lane by lane, under its own guard.
  if (value->kind == ExprKind::Gather) return;
  if (expr::may_trap(value) && (conditional || expr::uses(value->operands[1], iterator))) {
    refuse(Reason::Dependence,
           "'{}' could divide by zero in a vector lane that the source never computes",
           expr::text(value));
  }
  for (const Expr& operand : value->operands) {
    require_no_trap(operand, iterator, conditional);
    if (value->kind == ExprKind::Select || expr::is_logical(value)) conditional = true;
  }
}

int lanes_up_to(int most, int64_t lanes) {
  if (lanes == 0) lanes = most;
  if (lanes < 2 || lanes > most || !std::has_single_bit(static_cast<uint64_t>(lanes))) {
    refuse(Reason::Form, "lanes must be a power of two from 2 to {} for this statement and target",
           most);
  }
  return static_cast<int>(lanes);
}

bool is_plain_box(const Nest& nest) {
  const Statement& statement = nest.statements().front();
  const auto reaches_out = [&](const auto& entry) {
    return entry.second != statement.range(entry.first);
  };
  return nest.is_rectangular() && std::ranges::none_of(nest.parts().whole, reaches_out) &&
         interior_of(statement.value, statement.loops, statement.target).margins.empty() &&
         skip_tests(statement.value, statement.target).empty();
}

void require_vector_form(const Kernel& kernel, const Statement& statement,
                         const std::string& iterator) {
  require_no_trap(statement.value, iterator, false);
  require_lanes(kernel, statement, iterator);
}

void unroll(Kernel& kernel, OpPtr op, const std::string& iterator) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  require_independent(nest, iterator);
  Nest::Parts parts = nest.parts();
  if (parts.registers.is_outer) refuse(Reason::Form, "unroll cannot follow vectorize_body");
  if ((parts.registers.is_loop || parts.registers.reduces) &&
      poly::first_crossing(nest.dependences(), parts.registers.vectorized))
    refuse(Reason::Dependence, "'{}' carries a dependence, so nothing can be unrolled around it",
           parts.registers.vectorized);
  parts.registers.is_loop = parts.registers.reduces = false;
  if (parts.registers.group != 0) refuse(Reason::Form, "this op is unrolled in groups already");
  parts.registers.unrolled.push_back(iterator);
  Index copies = 1;
  for (const std::string& loop : parts.registers.unrolled)
    copies = copies * nest.span(loop).capacity;
  if (copies.constant().value_or(INT64_MAX) > kMaxUnrolledIterations) {
    refuse(Reason::Limit,
           "at most {} iterations can be unrolled; tile '{}' by a small constant first",
           kMaxUnrolledIterations, iterator);
  }
  replace_op(kernel, op, Nest::make(parts));
}

void unroll_in_groups(Kernel& kernel, OpPtr op, const Names& iterators, int64_t group) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  require_iterators(nest, iterators);
  only_statement(nest);
  for (const std::string& iterator : iterators) require_independent(nest, iterator);
  if (nest.registers().is_set())
    refuse(Reason::Form, "unroll with 'by' must come before vectorize and any other unroll");
  if (group > kMaxUnrolledIterations)
    refuse(Reason::Limit, "at most {} iterations can be unrolled", kMaxUnrolledIterations);
  if (!is_plain_box(nest))
    refuse(Reason::Form, "only a box without bounds tests can be unrolled in groups");
  Nest::Parts parts = nest.parts();
  parts.registers = {.unrolled = iterators, .group = group};
  replace_op(kernel, op, Nest::make(parts));
}

void vectorize(Kernel& kernel, OpPtr op, const std::string& iterator, int64_t lanes,
               int vector_bytes, bool transposes, bool joins) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  const auto has_loop = [&](const Statement& own) { return contains(own.loops, iterator); };
  if (std::ranges::none_of(nest.statements(), has_loop)) require_iterators(nest, {iterator});
  if (nest.registers().lanes != 0) {
    refuse(Reason::Form, "this op is already vectorized along '{}'", nest.registers().vectorized);
  }

  Nest::Parts parts = nest.parts();
  parts.registers.reduces = reduces_along(kernel, nest, iterator);
  parts.registers.is_loop = !parts.registers.reduces && !needs_block(kernel, nest, iterator);
  if (parts.registers.is_loop) {
    parts.statements = with_innermost(kernel, nest, iterator);
  } else if (!parts.registers.reduces) {
    require_independent(nest, iterator);
  }
  int most = vector_bytes;
  bool runs_backwards = true;
  for (Statement& statement : parts.statements) {
    if (!has_loop(statement)) continue;
    statement.value = narrowed(statement.value);
    require_vector_form(kernel, statement, iterator);
    most = std::min(most, vector_bytes / widest_along(statement.value, iterator));
    runs_backwards = runs_backwards && !has_guards(statement.value) &&
                     step_of(kernel, statement.target, iterator) == -1;
  }
  if (runs_backwards) reverse(parts, iterator);
  parts.registers.transposes = transposes;
  parts.registers.joins = joins;
  parts.registers.vectorized = iterator;
  parts.registers.lanes = lanes_up_to(most, lanes);
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
