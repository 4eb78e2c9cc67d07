#include "codegen/vector/pairs.h"

#include "ir/analysis/narrowing.h"
#include "ir/analysis/operands.h"
#include "ir/core/conditions.h"

namespace tilewright::codegen {

std::optional<c::Expr> neighbouring_factors(const Vectors& vectors, const Expr& call) {
  const Kernel& kernel = vectors.scalars.kernel;
  const std::string& loop = vectors.loop;
  const Expr& first = call->operands[0];
  const int terms = static_cast<int>(call->operands.size());
  const Type part{Type::Kind::Signed, kInt.bits / terms};
  const auto next = [&](Access access) {
    if (access.uses(loop)) access.subscripts.back() = access.subscripts.back() + 1;
    return access;
  };
  const auto has_neighbour = [&](const Expr& node) {
    if (node->kind != ExprKind::Load || !node->access.uses(loop)) return !node->index.uses(loop);
    if (!kernel.tensors.contains(node->access.tensor)) return false;
    const Tensor& tensor = kernel.tensors.at(node->access.tensor);
    return tensor.table_levels == 0 && step_of(kernel, node->access, loop) != 1 &&
           tensor.type.bytes() <= part.bytes() &&
           tensor.offset_of(next(node->access).subscripts) ==
               tensor.offset_of(node->access.subscripts) + 1;
  };
  Expr value = first;
  while (value->kind == ExprKind::Cast && value->type.bits > part.bits &&
         !value->operands[0]->type.is_float())
    value = value->operands[0];
  value = narrowed(expr::cast(part, value));
  if (has_guards(call) || !moves_evenly(first, loop) || widest_along(value, loop) > part.bytes() ||
      !std::ranges::all_of(expr::nodes(first), has_neighbour))
    return std::nullopt;
  for (int term = 1; term < terms; ++term) {
    if (!expr::same(expr::with_accesses(call->operands[term - 1], next), call->operands[term]))
      return std::nullopt;
  }

  Vectors parts{vectors.scalars, loop, terms * vectors.lanes};
  parts.load = [&](const Access& access) {
    const Type type = kernel.tensors.at(access.tensor).type;
    const Index step = step_of(kernel, access, loop);
    if (step == terms) {
      return c::call(
          parts.helper("load_part", type),
          {vectors.address(access), c::binary("*", c::number(terms), vectors.lane_count())});
    }
    return c::cast(
        parts.type_name(type),
        c::call(vectors.helper("gather_unaligned", {Type::Kind::Unsigned, terms * type.bits}),
                {vectors.address(access), vectors.scalars.index(step * type.bytes()),
                 vectors.lane_count()}));
  };
  return c::call(vectors.helper("as_" + call->name + "s", kInt), {parts.value(value)});
}

}  // namespace tilewright::codegen
