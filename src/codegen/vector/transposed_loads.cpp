#include "codegen/vector/transposed_loads.h"

#include "ir/analysis/operands.h"
#include "ir/analysis/rows.h"
#include "ir/core/conditions.h"

namespace tilewright::codegen {
namespace {

bool has_even_subscripts(const Statement& statement, const Access& access,
                         const std::string& loop) {
  return std::ranges::none_of(expr::nodes(statement.value), [&](const Expr& node) {
    return node->access == access && (guard_of(node) || !moves_evenly(node, loop));
  });
}

}  // namespace

bool reads_evenly(const Kernel& kernel, const Statement& statement, const Access& access,
                  const std::string& loop) {
  return !changes_row(kernel.tensors.at(access.tensor), access, loop) &&
         has_even_subscripts(statement, access, loop);
}

void TransposedLoads::choose(const Statement& statement, const std::string& loop,
                             bool reads_no_result) {
  const Kernel& kernel = unit_.kernel();
  if (vectors_.lanes > kMaxTransposedLanes) return;
  for (const Access& access : expr::loads(statement.value)) {
    const Index across = step_of(kernel, access, vectors_.loop);
    const bool is_near = across == 0 || across == 1 || (across == 2 && kernel.is_function);
    const bool has_even_rows = reads_evenly(kernel, statement, access, vectors_.loop) ||
                               (walks_table(kernel, access, vectors_.loop) &&
                                has_even_subscripts(statement, access, vectors_.loop));
    if (!is_near && step_of(kernel, access, loop) == 1 && has_even_rows &&
        (reads_no_result || access.tensor != statement.target.tensor)) {
      accesses_.push_back(access);
      loop_ = loop;
    }
  }
}

Axes TransposedLoads::axes_of(const Access& access) const {
  return filtered(axes_, [&](const Axis& axis) { return access.uses(axis.loop); });
}

std::string TransposedLoads::stage_name(const Access& access) const {
  const size_t number = position_of(accesses_, access);
  return unit_.local(access.tensor + "_columns" + (number == 0 ? "" : std::to_string(number)));
}

std::optional<c::Expr> TransposedLoads::vector_of(const Access& access) const {
  if (!contains(accesses_, access)) return std::nullopt;
  return c::subscript(entry(stage_name(access), axes_of(access)), c::variable(column_name()));
}

c::Body TransposedLoads::around(c::Body update, const Index& end, bool is_whole) const {
  const Kernel& kernel = unit_.kernel();
  const Scalars& scalars = vectors_.scalars;
  const Index chunk = Index::variable(chunk_name());
  const Index length = is_whole ? vectors_.lanes : end - chunk;
  Scalars at_chunk = scalars;
  at_chunk.indices[loop_] = chunk;
  c::Body body;
  for (const Access& access : accesses_) {
    const Tensor& tensor = kernel.tensors.at(access.tensor);
    const std::string stage = stage_name(access);
    body.push_back(
        declare_array(vectors_.type_name(tensor.type), stage, axes_of(access), vectors_.lanes));
    const bool by_rows = walks_table(kernel, access, vectors_.loop);
    const std::string helper =
        fmt::format("transpose{}{}", by_rows ? "_rows" : "", is_whole ? "" : "_part");
    std::vector<c::Expr> arguments = {
        entry(stage, axes_of(access)),
        c::unary("&",
                 by_rows ? at_chunk.row(access, tensor.table_levels) : at_chunk.element(access)),
        scalars.index(by_rows ? tensor.table_spacing.back().step
                              : step_of(kernel, access, vectors_.loop)),
        vectors_.lane_count(), scalars.index(length)};
    if (by_rows) arguments.push_back(at_chunk.offset(access));
    append(body, for_each(scalars, axes_of(access),
                          {c::evaluate(c::call(vectors_.helper(helper, tensor.type), arguments))}));
  }
  update.insert(
      update.begin(),
      c::declare_index(c::variable(loop_), scalars.index(chunk + Index::variable(column_name()))));
  body.push_back(is_whole ? c::unrolled(column_name(), scalars.index(length), update)
                          : scalars.loop(column_name(), {0, length}, update));
  return body;
}

}  // namespace tilewright::codegen
