#include "codegen/vector/pairs.h"

#include "ir/analysis/conditions.h"
#include "ir/analysis/narrowing.h"
#include "ir/analysis/operands.h"

namespace tilewright::codegen {

std::optional<c::Expr> neighbouring_pair(const Vectors& vectors, const Expr& pair) {
  const Kernel& kernel = vectors.scalars.kernel;
  const std::string& loop = vectors.loop;
  const Expr& first = pair->operands[0];
  const auto next = [&](Access access) {
    if (access.uses(loop)) access.subscripts.back() = access.subscripts.back() + 1;
    return access;
  };
  const auto has_neighbour = [&](const Expr& node) {
    if (node->kind != ExprKind::Load || !node->access.uses(loop)) return !node->index.uses(loop);
    const Tensor& tensor = kernel.tensors.at(node->access.tensor);
    return tensor.table_levels == 0 && tensor.type.bytes() <= 2 &&
           tensor.offset_of(next(node->access).subscripts) ==
               tensor.offset_of(node->access.subscripts) + 1;
  };
  Expr value = first;
  while (value->kind == ExprKind::Cast && value->type.bits > 16 &&
         !value->operands[0]->type.is_float())
    value = value->operands[0];
  value = narrowed(expr::cast({Type::Kind::Signed, 16}, value));
  if (has_guards(pair) || !moves_evenly(first, loop) || widest_along(value, loop) > 2 ||
      !std::ranges::all_of(expr::nodes(first), has_neighbour) ||
      !expr::same(expr::with_accesses(first, next), pair->operands[1]))
    return std::nullopt;

  Vectors halves{vectors.scalars, loop, 2 * vectors.lanes};
  halves.load = [&](const Access& access) {
    const Type type = kernel.tensors.at(access.tensor).type;
    const Index step = step_of(kernel, access, loop);
    if (step == 2) {
      return c::call(halves.helper("load_part", type),
                     {vectors.address(access), c::binary("*", c::number(2), vectors.lane_count())});
    }
    return c::cast(
        halves.type_name(type),
        c::call(vectors.helper("gather_unaligned", {Type::Kind::Unsigned, 2 * type.bits}),
                {vectors.address(access), vectors.scalars.index(step * type.bytes()),
                 vectors.lane_count()}));
  };
  return c::call(vectors.helper("as_pairs", kInt), {halves.value(value)});
}

}  // namespace tilewright::codegen
