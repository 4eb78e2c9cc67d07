#include "codegen/vector/axes.h"

namespace tilewright::codegen {

c::Expr entry(const std::string& array, const Axes& axes) {
  c::Expr element = c::variable(array);
  for (const Axis& axis : axes) element = c::subscript(element, c::variable(axis.counter));
  return element;
}

c::Stmt declare_array(const std::string& type, const std::string& name, const Axes& axes,
                      int64_t last) {
  std::vector<c::Expr> extents = mapped(axes, [](const Axis& own) { return c::number(own.most); });
  if (last != 0) extents.push_back(c::number(last));
  return c::declare(type, c::variable(name), std::nullopt, extents);
}

c::Body for_each(const Scalars& scalars, const Axes& axes, c::Body body) {
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis)
    body = {c::unrolled(axis->counter, scalars.index(axis->count), body)};
  return body;
}

c::Body specialize(Unit& unit, const Scalars& scalars, const std::string& name, const Axis& axis,
                   const c::Expr& fills_vectors, c::Body body) {
  const std::string count = axis.count.text();
  const Unit::Outlined block = unit.outline(
      "TW_INLINE void", name + "_with_" + count,
      fmt::format("{} on a tile whose {} is a constant.", name, count), std::move(body));
  const auto call = [&](int64_t value, int64_t is_full) {
    return block.call({{count, c::number(value)}, {axis.is_full, c::number(is_full)}});
  };
  std::vector<std::pair<int64_t, c::Stmt>> cases;
  for (int64_t value = axis.most; value >= 1; --value)
    cases.emplace_back(value, c::evaluate(call(value, 0)));
  const c::Stmt choice = c::switch_on(scalars.index(axis.needed_count), cases);
  if (axis.is_full.empty()) return {choice};
  return {c::if_then(fills_vectors, {c::evaluate(call(axis.most, 1))}, {choice})};
}

}  // namespace tilewright::codegen
