#include "codegen/vector/prefetch.h"

#include "codegen/vector/row_groups.h"
#include "ir/analysis/operands.h"
#include "ir/core/conditions.h"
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
    // A whole tile would not fit L1.
    const bool is_near = ahead != 0;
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

Prefetcher::Share Prefetcher::later_panels(Unit& unit, const Names& reductions) const {
  const RegisterBlock& registers = whole.registers();
  if (registers.prefetches.empty() || reductions.empty() || !whole.is_rectangular() ||
      !contains(sums.loops, registers.unrolled.front()))
    return {};
  const std::string& rows = registers.unrolled.front();
  const auto [own, all] = registers.group != 0
                              ? RowGroups(unit, whole).place()
                              : std::pair(whole.span(sums, rows).range, sums.range(rows));
  const Scalars& scalars = vectors.scalars;
  const std::vector<Access> accesses = expr::loads(sums.value);
  Share share;
  for (const auto& [tensor, along, ahead] : registers.prefetches) {
    const auto access = std::ranges::find(accesses, tensor, &Access::tensor);
    if (access == accesses.end()) continue;
    const auto bytes_along = [&](const std::string& loop) {
      return step_of(scalars.kernel, *access, loop) * bytes_of(*access);
    };
    const Index row = bytes_along(reductions.back());
    const auto is_constant = [&](const std::string& loop) {
      return bytes_along(loop).constant().has_value();
    };
    if (!std::ranges::all_of(sums.ignored_loops(), is_constant) || row.offset() <= 0) continue;
    IndexValues later;
    Index bytes = row;
    Index step;
    for (const std::string& loop : sums.loops) {
      const Range range = whole.span(sums, loop).range;
      later[loop] = range.begin + (loop != along ? 0 : ahead != 0 ? ahead : range.extent());
      if (!sums.target.uses(loop)) bytes = bytes + bytes_along(loop) * (range.extent() - 1);
      if (contains(reductions, loop))
        step = step + floor_div(bytes_along(loop), row) * (Index::variable(loop) - range.begin);
    }
    const Index first =
        scalars.kernel.tensors.at(tensor).offset_of(expr::substitute(*access, later).subscripts) *
            bytes_of(*access) +
        floor_div(bytes * (own.begin - all.begin), max(all.extent(), 1));
    const Index start = Index::variable(unit.local(tensor + "_ahead"));
    const Index pace = Index::variable(unit.local(tensor + "_pace"));
    append(share.before,
           {c::declare_index(scalars.index(start), scalars.index(first)),
            c::declare_index(scalars.index(pace),
                             scalars.index(ceil_div(row * own.extent(), max(all.extent(), 1))))});
    const c::Expr address = c::call(
        "tw_beside", {c::variable(tensor), scalars.index(start + pace * step), c::number(1)});
    share.in_each_step.push_back(
        c::evaluate(c::call("__builtin_prefetch", {address, c::number(0), c::number(2)})));
  }
  return share;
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
