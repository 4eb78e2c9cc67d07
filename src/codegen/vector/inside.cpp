#include "codegen/vector/inside.h"

#include "ir/core/conditions.h"

namespace tilewright::codegen {

void Inside::narrow(const Index& margin, const std::string& loop, const Scalars& scalars) {
  const int64_t step = margin.step(loop).offset();
  const Index rest = margin - Index::variable(loop) * step;
  if (step > 0) {
    const c::Expr own = scalars.index(ceil_div(rest * -1, step));
    begin = begin ? c::call("tw_max", {*begin, own}) : own;
  } else if (step < 0) {
    const c::Expr own = scalars.index(floor_div(rest, -step) + 1);
    end = end ? c::call("tw_min", {*end, own}) : own;
  } else {
    const c::Expr own = scalars.value(test_of(margin));
    exists = exists ? c::binary("&&", *exists, own) : own;
  }
}

c::Body Inside::declare(const c::Expr& first, const c::Expr& last, const c::Expr& at,
                        const c::Expr& stop) const {
  const auto clamped = [&](const c::Expr& value, const c::Expr& least) {
    return c::call("tw_min", {c::call("tw_max", {value, least}), stop});
  };
  const c::Expr start = begin ? clamped(*begin, at) : at;
  return {c::declare_index(first, exists ? c::ternary(*exists, start, stop) : start),
          c::declare_index(last, end ? clamped(*end, first) : stop)};
}

}  // namespace tilewright::codegen
