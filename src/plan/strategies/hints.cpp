// Where vector code prefetches, and how far its innermost loops are unrolled.
#include "ir/analysis/locals.h"
#include "ir/analysis/operands.h"
#include "ir/core/conditions.h"
#include "ir/lanes/vector_body.h"
#include "plan/cost/blocking.h"
#include "plan/strategies/strategies.h"
#include "target/hardware.h"

namespace tilewright::plan {
namespace {

constexpr size_t kLightBody = 24;  // In operations.
constexpr int64_t kUnrolled = 4;
// The hardware sees no stream in runs of up to this many bytes.
constexpr int64_t kShortRun = 512;
// Enough rows to cover the latency of memory.
constexpr int64_t kRowsAhead = 8;

int64_t capacity_of(const Nest& nest, const Statement& statement, const std::string& loop) {
  return nest.span(statement, loop).capacity.constant().value_or(INT32_MAX);
}

// Weights that come in panels have no copy that would bring them into the cache. So while the rows
// use one group of panels, they fetch the next.
void prefetch_panels(Draft& draft, const std::string& op, const Nest& nest,
                     const std::string& sum) {
  const Kernel kernel = draft.kernel();
  const Statement& main = nest.statements().front();
  const RegisterBlock& registers = nest.registers();
  for (const Access& access : expr::loads(main.value)) {
    const Names others =
        filtered(without(without(main.loops, main.ignored_loops()), {registers.vectorized}),
                 [&](const std::string& loop) { return access.uses(loop); });
    const int64_t row = panel_width(kernel, nest, access, registers.vectorized, sum);
    if (!contains(kernel.arguments, access.tensor) || others.size() != 1 ||
        contains(registers.unrolled, others.front()) || row == 0 ||
        row * kernel.tensors.at(access.tensor).type.bytes() > kCacheLineBytes ||
        std::ranges::any_of(main.accesses(), [&](const Access& own) {
          return own.uses(others.front()) && own.uses(sum) && own != access;
        }))
      continue;
    int64_t group = 0;
    for_each_node(kernel.body, [&](const Node& node) {
      if (node.loop() == nullptr || !writes_to(node.loop()->body, main.target.tensor)) return;
      for (const TileIterator& own : node.loop()->iterators) {
        const int64_t most = own.tile.capacity.constant().value_or(0);
        if (own.name == others.front() && most > 1)
          group = group == 0 ? most : std::min(group, most);
      }
    });
    if (group != 0) draft.try_add(step::Prefetch{op, {access.tensor, others.front(), group}});
  }
}

void hint_register_kernel(Draft& draft, const std::string& op, const Nest& nest) {
  constexpr int64_t kShortSum = 16;
  constexpr int64_t kFewSums = 12;
  const RegisterBlock& registers = nest.registers();
  const Statement& main = nest.statements().front();
  if (registers.unrolled.empty()) return;
  const Names steps = filtered(main.ignored_loops(), [&](const std::string& loop) {
    return nest.span(main, loop).range.extent() != 1;
  });
  const bool is_long = std::ranges::any_of(
      steps, [&](const std::string& loop) { return capacity_of(nest, main, loop) > kShortSum; });
  // The hardware keeps up with a window that moves by one.
  const auto skips = [&](const Access& access) {
    return std::ranges::any_of(access.subscripts, [&](const Index& subscript) {
      return subscript.step(registers.unrolled.front()).constant().value_or(0) > 1;
    });
  };
  if (registers.lanes != 0 && (is_long || std::ranges::any_of(nest.reads(), skips)))
    draft.try_add(step::Prefetch{op});
  if (registers.lanes != 0 && is_long) prefetch_panels(draft, op, nest, steps.back());

  // Lanes that are loaded one by one make a long loop already.
  if (std::ranges::any_of(nest.reads(), [&](const Access& own) {
        return own != main.target && is_strided(draft.kernel(), own, registers.vectorized);
      }))
    return;
  // A short loop's speed would depend on where its code happens to lie.
  int64_t sums = std::max<int64_t>(registers.group, 1);
  for (const std::string& loop : registers.group == 0 ? registers.unrolled : Names{})
    sums *= capacity_of(nest, main, loop);
  if (registers.lanes != 0)
    sums *= (capacity_of(nest, main, registers.vectorized) + registers.lanes - 1) / registers.lanes;
  if (is_long && sums <= kFewSums && !nest.span(main, steps.back()).range.extent().constant())
    draft.try_add(step::UnrollLoop{op, kUnrolled});
}

// A tile of whole rows waits for memory only in its first pass, which sums them. A later pass has
// time to fetch the next tile's. Sums that keep their order are too slow to wait for memory.
bool has_summed_rows(const Kernel& kernel, const Nest& nest, const Access& access,
                     const std::string& row) {
  const Box& box = nest.parts().box;
  const auto sums = [&](const Statement& other) {
    return other.reads(access.tensor) && !other.ignored_loops().empty();
  };
  return kernel.reassociates && box.contains(row) && !box.contains(nest.registers().vectorized) &&
         std::ranges::any_of(statements_in(kernel.body), sums);
}

// The hardware follows no stream whose loads are all masked.
void prefetch_masked_reads(Draft& draft, const std::string& op, const Nest& nest) {
  constexpr int64_t kBytesAhead = 768;
  const Kernel kernel = draft.kernel();
  const std::string& loop = nest.registers().vectorized;
  Names masked;
  Names plain;
  for (const Statement& statement : nest.statements()) {
    if (!contains(statement.loops, loop)) continue;
    plain.push_back(statement.target.tensor);
    for (const Expr& node : expr::nodes(statement.value)) {
      if (node->kind != ExprKind::Load || step_of(kernel, node->access, loop) != 1) continue;
      const Expr guard = guard_of(node);
      const bool is_masked = guard && !has_only_tests(guard) && expr::uses(guard, loop);
      add_once(is_masked ? masked : plain, node->access.tensor);
    }
  }
  for (const std::string& tensor : without(masked, plain)) {
    if (contains(kernel.arguments, tensor))
      draft.try_add(
          step::Prefetch{op, {tensor, loop, kBytesAhead / kernel.tensors.at(tensor).type.bytes()}});
  }
}

void hint_vector_loop(Draft& draft, const std::string& op, const Nest& nest) {
  const Kernel kernel = draft.kernel();
  const std::string& loop = nest.registers().vectorized;
  // A step of a time tile finds its data in a near cache, so its loop's own instructions count.
  const Statement& first = nest.statements().front();
  if (nest.statements().size() == 1 && !first.unskewed_extents.empty() &&
      first.value->size <= kLightBody && !has_guards(first.value))
    draft.try_add(step::UnrollLoop{op, first.value->size <= kLightBody / 4 ? kUnrolled : 2});
  Names done;
  for (const Statement& statement : nest.statements()) {
    if (statement.loops.size() < 2 || statement.loops.back() != loop) continue;
    const std::string& row = *(statement.loops.end() - 2);
    for (const Access& access : statement.accesses()) {
      const int64_t bytes = kernel.tensors.at(access.tensor).type.bytes();
      if (!contains(kernel.arguments, access.tensor) || contains(done, access.tensor) ||
          step_of(kernel, access, loop) != 1 || !access.uses(row))
        continue;
      const bool is_column = capacity_of(nest, statement, loop) * bytes <= kShortRun &&
                             nest.parts().box.contains(loop) &&
                             capacity_of(nest, statement, row) > kShortRun &&
                             !step_of(kernel, access, row).constant();
      if (!is_column && !has_summed_rows(kernel, nest, access, row)) continue;
      done.push_back(access.tensor);
      draft.try_add(step::Prefetch{op, {access.tensor, row, is_column ? kRowsAhead : 0}});
      // The pass itself reads from a near cache.
      if (!is_column && statement.value->size <= kLightBody)
        draft.try_add(step::UnrollLoop{op, kUnrolled});
    }
  }
}

// A loop of one light step would wait for its own branch.
void hint_body(Draft& draft, const std::string& op, const Nest& nest) {
  const std::string& loop = nest.registers().vectorized;
  const std::vector<Statement> inside =
      filtered(nest.statements(), [&](const Statement& own) { return contains(own.loops, loop); });
  const Names locals = privatizable_buffers(draft.kernel(), nest);
  draft.try_steps([&] {
    const VectorBody body = vector_body(draft.kernel(), nest, inside, loop, locals);
    if (body.size() <= kLightBody) draft.add(step::UnrollLoop{op, body.may_repeat ? 2 : kUnrolled});
  });
}

}  // namespace

void add_hints(Draft& draft) {
  Names done;
  for (const OpPtr& op : ops_in(draft.kernel().body)) {
    const NestPtr nest = nest_or_null(op);
    if (!nest || !nest->registers().is_set() || nest->registers().reduces ||
        nest->registers().moves_squares)
      continue;
    const std::string name = name_of(op);
    if (contains(name, ' ') || contains(done, name)) continue;
    done.push_back(name);
    if (nest->registers().is_loop) prefetch_masked_reads(draft, name, *nest);
    if (nest->registers().is_outer) {
      hint_body(draft, name, *nest);
    } else if (nest->registers().is_loop) {
      hint_vector_loop(draft, name, *nest);
    } else {
      hint_register_kernel(draft, name, nest->core());
    }
  }
}

}  // namespace tilewright::plan
