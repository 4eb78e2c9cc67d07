#include "ir/lanes/squares.h"

#include <bit>

#include "ir/analysis/operands.h"
#include "ir/lanes/iteration.h"
#include "support/error.h"

namespace tilewright {

int Transposition::side() const {
  return 16 / static_cast<int>(std::bit_ceil(static_cast<unsigned>(bytes)));
}

Transposition transposition_of(const Kernel& kernel, const Nest& nest,
                               std::span<const Statement> statements, const std::string& outer,
                               const std::string& inner) {
  const Iteration iteration = iteration_of(kernel, nest, statements, inner, {});
  const auto require = [&](bool holds) {
    if (!holds) refuse(Reason::Form, "this is no copy that swaps '{}' and '{}'", outer, inner);
  };
  require(!iteration.stores.empty() && iteration.margins.empty() && iteration.sums.empty() &&
          iteration.period == 1);
  const auto source_of = [&](const Iteration::Store& store) {
    const ValueGraph::Node& node = iteration.graph[store.value];
    require(!store.condition && node.shape->kind == ExprKind::Load && node.shape->operands.empty());
    return node.shape->access;
  };
  Transposition own{iteration.stores.front().target, source_of(iteration.stores.front())};
  const Tensor& to = kernel.tensors.at(own.target.tensor);
  const Tensor& from = kernel.tensors.at(own.source.tensor);
  require(to.name != from.name && to.type == from.type && to.c_type != "_Bool" && !to.is_local &&
          !from.is_local && to.table_levels + from.table_levels == 0);
  const auto fields = std::ssize(iteration.stores);
  for (int64_t field = 0; field < fields; ++field) {
    const Iteration::Store& store = iteration.stores[static_cast<size_t>(field)];
    const auto follows = [&](const Tensor& tensor, const Access& first, const Access& access) {
      return access.tensor == tensor.name &&
             tensor.offset_of(access.subscripts) - tensor.offset_of(first.subscripts) == field &&
             moves_evenly(expr::load(tensor.type, access), outer);
    };
    require(follows(to, own.target, store.target) && follows(from, own.source, source_of(store)));
  }
  const auto runs_along = [&](const Access& access, const std::string& loop) {
    return std::abs(step_of(kernel, access, loop).constant().value_or(0)) == fields;
  };
  own.along_target = runs_along(own.target, inner) ? inner : outer;
  own.along_source = own.along_target == inner ? outer : inner;
  require(runs_along(own.target, own.along_target) && runs_along(own.source, own.along_source));
  own.bytes = static_cast<int>(fields) * to.type.bytes();
  if (!contains(std::array{1, 2, 3, 4, 6, 8}, own.bytes))
    refuse(Reason::Limit, "a record must have 1, 2, 3, 4, 6 or 8 bytes");
  return own;
}

}  // namespace tilewright
