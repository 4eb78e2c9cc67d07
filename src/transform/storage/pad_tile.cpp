#include "ir/analysis/errors.h"
#include "ir/analysis/operands.h"
#include "ir/analysis/reductions.h"
#include "support/error.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/storage/staging.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

constexpr int64_t kLargestPaddedExtent = 4096;

void require_paddable(const Kernel& kernel, const Nest& nest) {
  const Statement& statement = only_statement(nest);
  if (nest.registers().is_set())
    refuse(Reason::Form, "pad_tile must come before unroll and vectorize");
  if (const auto why = why_not_rectangular(statement))
    refuse(Reason::Form, "this op is not rectangular, since {}", *why);
  for (const poly::Dependence& dependence : nest.dependences()) {
    if (!nest.accumulates(dependence)) {
      refuse(Reason::Dependence, "copies of the operands would change the result: {}",
             poly::describe(dependence));
    }
  }
  if (std::ranges::any_of(statement.loops, [&](const std::string& loop) {
        return nest.kind(loop) == IteratorKind::Sequential;
      })) {
    refuse(Reason::Dependence,
           "several iterations of this op write one element, in an order that copies would lose");
  }
  if (!kernel.is_function && std::ranges::any_of(expr::nodes(statement.value), expr::may_trap)) {
    refuse(Reason::Dependence, "the extra iterations could divide by zero");
  }
  if (may_set_errno(statement.value))
    refuse(Reason::Dependence, "the extra iterations could set errno");
}

// The nest on a box of constant extents, in which extra steps of a reduction add its identity.
Nest rounded_up(const Kernel& kernel, const Nest& nest, const Names& iterators) {
  Nest::Parts parts = nest.parts();
  Statement& statement = parts.statements.front();
  for (const std::string& iterator : iterators) {
    const Span span = nest.span(iterator);
    if (span.capacity.constant().value_or(INT64_MAX) > kLargestPaddedExtent) {
      refuse(Reason::Limit, "tile '{}' by a constant of at most {} first", iterator,
             kLargestPaddedExtent);
    }
    const Range whole = parts.whole.contains(iterator) ? parts.whole.at(iterator) : span.range;
    parts.whole[iterator] = {whole.begin, whole.end + span.capacity};
    parts.box[iterator] = {{span.range.begin, span.range.begin + span.capacity}, span.capacity};
    statement.domain = poly::exists(statement.domain, {iterator})
                           .intersect(inside(Index::variable(iterator), parts.whole[iterator]));
    statement.origin.margins.push_back(span.range.end - 1 - Index::variable(iterator));
    if (statement.target.uses(iterator)) continue;
    const auto reduction = as_reduction(statement);
    if (!reduction)
      refuse(Reason::Form, "{} is no sum, product, minimum or maximum along '{}'", statement.text(),
             iterator);
    require_reorderable(kernel, nest, fmt::format("padding '{}'", iterator));
    const Type type = statement.value->type;
    const Expr is_real = expr::binary("<", expr::index_value(kIndexType, Index::variable(iterator)),
                                      expr::index_value(kIndexType, span.range.end));
    statement.value =
        combine(reduction->combiner, expr::load(type, statement.target),
                expr::select(is_real, reduction->term, identity_of(reduction->combiner, type)));
  }
  return Nest(parts);
}

}  // namespace

void pad_tile(Kernel& kernel, OpPtr op, const Names& iterators) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  require_iterators(nest, iterators);
  require_paddable(kernel, nest);
  require_unconditional(nest);
  const Names partial = filtered(iterators, [&](const std::string& iterator) {
    return nest.span(iterator).range.extent() != nest.span(iterator).capacity;
  });
  const Nest padded = rounded_up(kernel, nest, partial);
  const Statement& original = nest.statements().front();
  Nest::Parts parts = padded.parts();
  Statement& statement = parts.statements.front();
  std::vector<Node> copy_back;
  std::vector<Access> distinct;
  for (const Access& access : original.accesses()) add_once(distinct, access);
  for (const Access& access : distinct) {
    const Expr element = expr::load(kernel.tensors.at(access.tensor).type, access);
    const Names loops = in_memory_order(loops_used(original, element), element);
    if (without(loops, partial) == loops) continue;
    const Access copy = buffer_over(kernel, find_op(kernel, op).block(), padded, loops,
                                    access.tensor + "_padded", element->type);
    const Expr copied = expr::load(element->type, copy);
    if (contains(expr::loads(original.value), access)) {
      insert_before(kernel, op,
                    Nest::make(nest_over(padded, loops, "clear " + copy.tensor,
                                         {copy, expr::number(element->type, 0)})));
      insert_before(kernel, op,
                    Nest::make(nest_over(nest, loops, "copy " + copy.tensor, {copy, element})));
    }
    statement.value = expr::rewrite(statement.value, [&](const Expr& node) {
      return expr::same(node, element) ? copied : nullptr;
    });
    statement.origin.copied_reads.push_back(access);
    if (access != original.target) continue;
    statement.origin.copied_writes.push_back(access);
    statement.target = copy;
    copy_back.push_back(
        {Nest::make(nest_over(nest, loops, "store " + copy.tensor, {access, copied}))});
  }
  const auto [block, index] = find_op(kernel, op).levels.back();
  insert_nodes(*block, index + 1, copy_back);
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
