#include "ir/operands.h"
#include "plan/strategies.h"

namespace tilewright::plan {
namespace {

void add_vectorize(Draft& draft, const std::string& op, const Shape& shape) {
  draft.add(fmt::format("vectorize({}, {}, lanes = {})", op, shape.vector, shape.lanes));
}

// The target's order. A load that is strided across the lanes has its contiguous loop come next to
// theirs, so that it is transposed in registers.
Names pointwise_order(const Kernel& kernel, const Statement& statement, const Shape& shape) {
  Names order = shape.parallel;
  for (const Access& access : expr::loads(statement.value)) {
    const auto along = std::ranges::find_if(
        order, [&](const std::string& loop) { return step_of(kernel, access, loop) == 1; });
    if (order.back() == shape.vector && along < order.end() - 1 &&
        is_strided(kernel, access, shape.vector)) {
      std::rotate(along, along + 1, order.end() - 1);
    }
  }
  return order;
}

void plan_pointwise(Draft& draft, const std::string& op, const Statement& statement,
                    const Shape& shape) {
  const Names order = pointwise_order(draft.kernel(), statement, shape);
  const auto is_open = [&](const std::string& loop) { return contains(order, loop); };
  if (filtered(statement.loops, is_open) != order)
    draft.add(fmt::format("interchange({}, {})", op, joined(order)));
  add_vectorize(draft, op, shape);
}

void plan_reduction(Draft& draft, const std::string& op, const Shape& shape,
                    const Blocking& blocking) {
  const std::string depth =
      draft.add_tile(op, blocking.depth, blocking.packed_per_depth.empty() ? "" : "depth");
  const std::string panels = draft.add_tile(op, blocking.panels, "panels");
  draft.add_tile(op, blocking.registers);
  for (const std::string& loop : blocking.unrolled)
    draft.add(fmt::format("unroll({}, {})", op, loop));
  add_vectorize(draft, op, shape);

  // An operand that cannot be packed is read where it is.
  for (const std::string& tensor : blocking.packed_per_panel) {
    const bool is_also_broadcast =
        std::ranges::any_of(shape.broadcast_operands, [&](const Expr& operand) {
          return contains(mapped(expr::loads(operand), &Access::tensor), tensor);
        });
    draft.try_add(fmt::format("promote({}, {}, into = {}{})", op, tensor, panels,
                              is_also_broadcast ? ", along = " + shape.vector : ""));
  }
  for (const std::string& tensor : blocking.packed_per_depth) {
    draft.try_add(fmt::format("promote({}, {}, into = {})", op, tensor, depth));
  }
}

}  // namespace

void plan_statement(Draft& draft, const std::string& op, const Place& place) {
  const NestPtr nest = draft.nest(op);
  const Statement& statement = nest->statements().front();
  const auto shape = shape_of(draft.kernel(), *nest, draft.machine());
  if (!shape) return;
  if (!draft.kernel().is_function && !place.is_blocked && shape->reductions.empty() &&
      is_scattered(draft.kernel(), *nest))
    return;
  if (shape->reductions.empty()) {
    plan_pointwise(draft, op, statement, *shape);
  } else if (is_box(*nest) || (place.is_blocked && has_uniform_reductions(*nest, *shape))) {
    plan_reduction(draft, op, *shape,
                   choose_blocking(draft.kernel(), *nest, *shape, draft.machine(), place.in_cache));
  } else if (place.is_blocked) {
    add_vectorize(draft, op, *shape);
  } else {
    return;
  }
  if (shape->is_contraction) draft.add_gain();
}

}  // namespace tilewright::plan
