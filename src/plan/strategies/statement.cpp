#include "ir/analysis/operands.h"
#include "ir/analysis/pairs.h"
#include "ir/analysis/rows.h"
#include "plan/strategies/strategies.h"
#include "plan/strategies/windows.h"

namespace tilewright::plan {
namespace {

void add_vectorize(Draft& draft, const std::string& op, const Shape& shape) {
  const bool transposes = shape.reductions.empty() &&
                          std::ranges::any_of(draft.nest(op)->reads(), [&](const Access& access) {
                            return is_strided(draft.kernel(), access, shape.vector);
                          });
  draft.add(step::Vectorize{op, shape.vector,
                            transposes ? std::min(shape.lanes, kMaxTransposedLanes) : shape.lanes});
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
  if (filtered(statement.loops, is_open) != order) draft.add(step::Interchange{op, order});
  add_vectorize(draft, op, shape);
}

void plan_reduction(Draft& draft, const std::string& op, const Shape& shape,
                    const Blocking& blocking) {
  const std::string depth =
      draft.add_tile(op, blocking.depth, blocking.packed_per_depth.empty() ? "" : "depth");
  const std::string panels = draft.add_tile(op, blocking.panels, "panels");
  draft.add_tile(op, blocking.registers);
  if (blocking.group != 0) draft.add(step::Unroll{op, blocking.unrolled, blocking.group});
  for (const std::string& loop : blocking.group == 0 ? blocking.unrolled : Names{})
    draft.add(step::Unroll{op, {loop}});
  add_vectorize(draft, op, shape);

  // An operand that cannot be packed is read where it is.
  const auto promote = [&](const std::string& tensor, const std::string& into,
                           const std::string& along) {
    const auto small = blocking.small_when.find(tensor);
    return (small != blocking.small_when.end() &&
            draft.try_add(step::Promote{op, tensor, into, along, small->second})) ||
           draft.try_add(step::Promote{op, tensor, into, along});
  };
  for (const std::string& tensor : blocking.packed_per_panel) {
    const bool is_also_broadcast =
        std::ranges::any_of(shape.broadcast_operands, [&](const Expr& operand) {
          return contains(mapped(expr::loads(operand), &Access::tensor), tensor);
        });
    promote(tensor, panels, is_also_broadcast ? shape.vector : "");
  }
  // On a triangle, each panel has rows of its own.
  for (const std::string& tensor : blocking.packed_per_depth) {
    if (!promote(tensor, depth, "") && !panels.empty()) promote(tensor, panels, "");
  }
}

// Where a sum may be reordered and runs along memory, its lanes need no transposing.
bool reduce_along_rows(Draft& draft, const std::string& op, const Nest& nest, const Shape& shape) {
  const Statement& statement = nest.statements().front();
  const std::string& loop = shape.reductions.back();
  const auto runs_along = [&](const std::string& own) {
    return std::ranges::all_of(shape.vector_operands, [&](const Expr& operand) {
      return is_contiguous(draft.kernel(), operand, own);
    });
  };
  return shape.rows.empty() && is_box(nest) && !is_short(statement, loop) && runs_along(loop) &&
         !runs_along(shape.vector) && draft.try_add(step::Vectorize{op, loop});
}

std::optional<std::string> paired_loop(const Draft& draft, const NestPtr& nest) {
  const auto factors = draft.machine().facts->multiplies_pairs
                           ? short_factors(nest->statements().front())
                           : std::nullopt;
  const auto shape = factors ? product_shape(draft, nest) : std::nullopt;
  // Packing puts the parts of each operand together, so both must be used many times.
  if (!shape || shape->vector_operands.size() != 1 || shape->broadcast_operands.size() != 1 ||
      expr::uses((*factors)[0], shape->vector) == expr::uses((*factors)[1], shape->vector))
    return std::nullopt;
  return shape->reductions.back();
}

void pair_products(Draft& draft, const std::string& op) {
  const NestPtr nest = draft.nest(op);
  const auto loop = paired_loop(draft, nest);
  if (!loop) return;
  const auto bytes = byte_factors(nest->statements().front());
  const auto is_tested = [&](const InputRead& read) {
    return read.access.tensor == tensor_of_factor((*bytes)[1]);
  };
  const bool takes_four = bytes && std::ranges::any_of(draft.kernel().quad_factors, is_tested);
  draft.try_add(step::Pair{op, *loop, takes_four ? 4 : 2});
}

}  // namespace

void plan_statement(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  if (!enclosure.in_cache) pair_products(draft, op);
  const NestPtr nest = draft.nest(op);
  const Statement& statement = nest->statements().front();
  const auto shape = shape_of(draft.kernel(), *nest, draft.machine());
  if (!shape) return;
  if (has_joined_rows(draft.kernel(), *nest)) {
    draft.add(step::Vectorize{op, statement.loops.back()});
    return;
  }
  if (shape->reductions.empty()) {
    plan_pointwise(draft, op, statement, *shape);
  } else if (reduce_along_rows(draft, op, *nest, *shape)) {
    return;
  } else if (is_box(*nest) || (enclosure.is_blocked && has_uniform_reductions(*nest, *shape))) {
    plan_reduction(
        draft, op, *shape,
        choose_blocking(draft.kernel(), *nest, *shape, draft.machine(), enclosure.in_cache));
  } else if (enclosure.is_blocked) {
    add_vectorize(draft, op, *shape);
  }
}

}  // namespace tilewright::plan
