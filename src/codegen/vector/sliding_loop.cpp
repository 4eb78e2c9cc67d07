#include "codegen/vector/sliding_loop.h"

#include "codegen/vector/vectors.h"
#include "ir/analysis/contraction.h"
#include "ir/analysis/operands.h"
#include "ir/core/conditions.h"
#include "target/hardware.h"

namespace tilewright::codegen {
namespace {

// Each window holds two registers.
constexpr size_t kMostWindows = 9;

// Two vectors of a row, from the lowest element that a statement reads there.
struct Window {
  Access first;
  std::string low;
  std::string high;
};

// How many elements `access` lies after `first`, where the window at `first` holds it.
std::optional<int64_t> offset_in(const Access& first, Access access, int lanes) {
  if (access.tensor != first.tensor) return std::nullopt;
  const auto offset = (access.subscripts.back() - first.subscripts.back()).constant();
  access.subscripts.back() = first.subscripts.back();
  return access == first && offset && *offset >= 0 && *offset <= lanes ? offset : std::nullopt;
}

// The loads at which a window starts: those with a neighbour after them, and none before.
std::vector<Access> window_starts(const Kernel& kernel, const Nest& nest, const Expr& value,
                                  const Names& written) {
  const RegisterBlock& registers = nest.registers();
  const std::vector<Access> rows = filtered(expr::loads(value), [&](const Access& access) {
    const int bytes = kernel.tensors.at(access.tensor).type.bytes();
    return bytes >= 4 && registers.lanes == kCacheLineBytes / bytes &&
           !contains(written, access.tensor) &&
           step_of(kernel, access, registers.vectorized) == 1 &&
           access.subscripts.back().uses(registers.vectorized);
  });
  const auto precedes = [&](const Access& first, const Access& other) {
    return offset_in(first, other, registers.lanes) > 0;
  };
  std::vector<Access> starts;
  for (const Access& own : rows) {
    if (std::ranges::any_of(rows, [&](const Access& other) { return precedes(own, other); }) &&
        std::ranges::none_of(rows, [&](const Access& other) { return precedes(other, own); })) {
      add_once(starts, own);
    }
  }
  return starts;
}

c::Expr read_through(const std::vector<Window>& windows, const Vectors& vectors,
                     const Access& access) {
  for (const auto& [first, low, high] : windows) {
    const auto offset = offset_in(first, access, vectors.lanes);
    if (offset == 0) return c::variable(low);
    if (!offset) continue;
    return c::call(vectors.helper("slide", vectors.scalars.kernel.tensors.at(first.tensor).type),
                   {c::variable(low), c::variable(high), c::number(*offset)});
  }
  return vectors.read(access);
}

}  // namespace

c::Body sliding_loop(Unit& unit, const Nest& nest, const std::vector<Instance>& instances,
                     const c::Expr& stop) {
  const std::string& loop = nest.registers().vectorized;
  const int lanes = nest.registers().lanes;
  if (std::ranges::any_of(instances, [&](const Instance& own) {
        const Statement& statement = *own.statement;
        return statement.stores_conditionally || has_guards(statement.value) ||
               !moves_evenly(statement.value, loop);
      })) {
    return {};
  }
  // Windows are loaded a step early, so nothing may write what a later step reads through them.
  const Names written =
      instances.size() == 1 && nest.kind(loop) == IteratorKind::Parallel
          ? Names{}
          : mapped(instances, [](const Instance& own) { return own.statement->target.tensor; });
  c::Body before;
  c::Body body;
  c::Body after;
  for (const auto& [statement, scalars] : instances) {
    Vectors vectors{scalars, loop, lanes, statement->target};
    vectors.shares_no_product =
        instances.size() == 1 && !repeats_in_vectors(*statement, loop, lanes);
    std::vector<Window> windows;
    for (const Access& first : window_starts(unit.kernel(), nest, statement->value, written)) {
      if (before.size() == kMostWindows) break;
      const Window& window = windows.emplace_back(
          Window{first, unit.fresh(first.tensor + "_low"), unit.fresh(first.tensor + "_high")});
      const std::string type = vectors.type_name(unit.kernel().tensors.at(first.tensor).type);
      Access next = first;
      next.subscripts.back() = next.subscripts.back() + lanes;
      before.push_back(c::declare(type, c::variable(window.low), vectors.read(first)));
      body.push_back(c::declare("const " + type, c::variable(window.high), vectors.read(next)));
      after.push_back(c::assign(c::variable(window.low), c::variable(window.high)));
    }
    vectors.load = [&](const Access& access) { return read_through(windows, vectors, access); };
    body.push_back(vectors.write(statement->target, with_shared_parts(vectors, statement->value)));
  }
  if (before.empty()) return {};

  append(body, after);
  const c::Expr at = c::variable(loop);
  const c::Expr has_room = c::binary("<=", at, c::binary("-", stop, c::number(int64_t{2} * lanes)));
  before.push_back(c::go_on_while(at, has_room, lanes, body));
  return {c::if_then(has_room, before)};
}

}  // namespace tilewright::codegen
