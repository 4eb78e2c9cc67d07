#include "codegen/vector/prefetch.h"

#include "ir/analysis/conditions.h"
#include "ir/analysis/operands.h"
#include "target/hardware.h"

namespace tilewright::codegen {
namespace {

// The steps of the sum `loop` in which `access` reads what the window before it has not.
Range fresh_steps(const Statement& sums, const Access& access, const std::string& loop,
                  const Range& all) {
  for (const Index& subscript : access.subscripts) {
    if (subscript.step(loop) != 1) continue;
    for (const std::string& other : without(sums.loops, sums.ignored_loops())) {
      const int64_t stride = subscript.step(other).constant().value_or(0);
      if (stride > 0) return {max(all.begin, all.end - stride), all.end};
    }
  }
  return access.uses(loop) ? all : Range{all.begin, all.begin + 1};
}

}  // namespace

c::Body prefetch_ahead(const Nest& nest, const Statement& statement, const Scalars& scalars,
                       const Names& fetched) {
  c::Body body;
  for (const auto& [tensor, loop, ahead] : nest.registers().prefetches) {
    const std::vector<Access> accesses = statement.accesses();
    const auto own = std::ranges::find(accesses, tensor, &Access::tensor);
    if (own == accesses.end() || !own->uses(loop) || contains(fetched, tensor)) continue;
    const Index distance = ahead != 0 ? ahead : nest.span(statement, loop).range.extent();
    const Access later = expr::substitute(*own, {{loop, Index::variable(loop) + distance}});
    const c::Expr address =
        c::call("tw_beside", {c::variable(tensor), scalars.offset(later),
                              c::number(scalars.kernel.tensors.at(tensor).type.bytes())});
    // A whole tile or panel would not fit L1.
    const bool is_near = ahead != 0 && nest.registers().is_loop;
    body.push_back(c::evaluate(
        c::call("__builtin_prefetch", {address, c::number(0), c::number(is_near ? 3 : 2)})));
  }
  return body;
}

int64_t Prefetcher::bytes_of(const Access& access) const {
  return vectors.scalars.kernel.tensors.at(access.tensor).type.bytes();
}

c::Body Prefetcher::each_line(const char* helper, const Access& access, const Index& elements_ahead,
                              Index Axis::* count) const {
  const Scalars& scalars = vectors.scalars;
  if (step_of(scalars.kernel, access, vectors.loop) != 1) return {};
  c::Body body = {c::evaluate(c::call(
      helper, {vectors.address(access), scalars.index(elements_ahead * bytes_of(access))}))};
  const int64_t in_a_line = kCacheLineBytes / (vectors.lanes * bytes_of(access));
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    body = {scalars.loop(axis->counter, {0, (*axis).*count}, body,
                         axis->loop == vectors.loop ? std::max<int64_t>(in_a_line, 1) : 1)};
  }
  return body;
}

c::Body Prefetcher::next_results(const Absorbed& absorbed) const {
  const Index width = whole.span(sums, vectors.loop).capacity;
  if (!width.constant()) return {};
  const Expr is_last =
      absorbed.has(Statement::Turn::Last) ? absorbed.takes(Statement::Turn::Last) : nullptr;
  const Access& last = whole.statements().back().target;
  c::Body finished = each_line("tw_prefetch_store", last, width, &Axis::needed_count);
  if (!is_last || last == sums.target || finished.empty()) return finished;
  return {c::if_then(vectors.scalars.value(is_last), finished,
                     each_line("tw_prefetch_store", sums.target, width, &Axis::needed_count))};
}

c::Body Prefetcher::later_panels(const Names& reductions) const {
  if (whole.registers().prefetches.empty() || reductions.size() != 1 || !whole.is_rectangular())
    return {};
  const std::string& rows = whole.registers().unrolled.front();
  if (!contains(sums.loops, rows)) return {};
  const Range all = sums.range(rows);
  const Range steps = whole.span(sums, reductions.front()).range;
  const auto step_for = [&](const Index& row) {
    return steps.begin + floor_div(steps.extent() * (row - all.begin), max(all.extent(), 1));
  };
  const Range own = whole.span(sums, rows).range;
  Scalars scalars = vectors.scalars;
  for (const std::string& loop : without(sums.loops, reductions))
    scalars.indices[loop] = whole.span(sums, loop).range.begin;
  return {scalars.loop(reductions.front(), {step_for(own.begin), step_for(own.end)},
                       prefetch_ahead(whole, sums, scalars))};
}

c::Body Prefetcher::next_window(const Names& reductions) const {
  // Smaller tensors come from a cache, where the extra instructions cost more than they save.
  constexpr int64_t kLargeBytes = int64_t{2} << 20U;
  const Scalars& scalars = vectors.scalars;
  const Kernel& kernel = scalars.kernel;
  if (!whole.is_rectangular() || axes.empty() || axes.front().loop == vectors.loop ||
      whole.registers().group != 0 || has_guards(sums.value))
    return {};
  const Axis& rows = axes.front();
  const auto ahead = [&](const char* helper, const Access& access) {
    const Tensor& tensor = kernel.tensors.at(access.tensor);
    const bool streams = contains(kernel.arguments, access.tensor) && access.uses(rows.loop) &&
                         tensor.table_levels == 0 &&
                         moves_evenly(expr::load(tensor.type, access), rows.loop);
    return streams ? each_line(helper, access, step_of(kernel, access, rows.loop) * rows.most,
                               &Axis::count)
                   : c::Body{};
  };
  c::Body body;
  for (const Access& access : expr::loads(sums.value)) {
    // The hardware keeps up with a window that moves by one.
    const bool skips = std::ranges::any_of(access.subscripts, [&](const Index& subscript) {
      return subscript.step(rows.loop).constant().value_or(0) > 1;
    });
    c::Body own = skips && access != sums.target ? ahead("tw_prefetch_load", access) : c::Body{};
    for (auto loop = reductions.rbegin(); loop != reductions.rend() && !own.empty(); ++loop) {
      const Range steps = fresh_steps(sums, access, *loop, whole.span(sums, *loop).range);
      own = {scalars.loop(*loop, steps, own)};
    }
    append(body, own);
  }
  if (body.empty()) return {};
  append(body, ahead("tw_prefetch_store", whole.statements().back().target));
  Index bytes = bytes_of(sums.target);
  for (const std::string& loop : without(sums.loops, sums.ignored_loops()))
    bytes = bytes * sums.range(loop).extent();
  return {c::if_then(c::binary(">", scalars.index(bytes), c::number(kLargeBytes)), body)};
}

}  // namespace tilewright::codegen
