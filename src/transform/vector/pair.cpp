#include "ir/analysis/conditions.h"
#include "ir/analysis/pairs.h"
#include "support/error.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

Expr guarded(const Expr& value, const Expr& condition) {
  return expr::rewrite(value, [&](const Expr& node) -> Expr {
    if (node->kind != ExprKind::Load) return nullptr;
    return expr::with_operands(node, {conjunction(condition, guard_of(node))});
  });
}

}  // namespace

void pair(Kernel& kernel, OpPtr op, const std::string& iterator) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  const Statement& old = only_statement(nest);
  require_iterators(nest, {iterator});
  if (nest.registers().is_set()) refuse(Reason::Form, "pair must come before unroll and vectorize");
  const auto factors = short_factors(old);
  if (!factors || old.target.uses(iterator) || !binding_dependences(kernel, nest).empty())
    refuse(Reason::Form, "{} is no 32-bit sum over '{}' of products of 16-bit values", old.name,
           iterator);
  if (nest.parts().box.contains(iterator) || !nest.is_rectangular() || !old.origin.spans.empty() ||
      !old.origin.copied_reads.empty())
    refuse(Reason::Form, "pair needs a box in which '{}' is not tiled", iterator);

  const Range all = old.range(iterator);
  const Index at = Index::variable(iterator);
  const Index first = all.begin + at * 2;
  Statement paired = old.substituted({{iterator, first}});
  const Range halved{0, ceil_div(all.extent(), 2)};
  if (old.declared_ranges.contains(iterator)) paired.declared_ranges[iterator] = halved;
  const bool is_even = mod(all.extent(), 2) == 0;
  const Expr has_second = test_of(all.end - first - 2);
  const auto both = [&](const Expr& factor) {
    Expr second = expr::substitute(factor, {{iterator, first + 1}});
    if (!is_even)
      second = expr::select(has_second, guarded(second, has_second), expr::integer(kInt, 0));
    return expr::call(kInt, kPair, {expr::substitute(factor, {{iterator, first}}), second});
  };
  const Type type = old.value->type;
  paired.value = expr::call(
      type, kAddPairs, {expr::load(type, old.target), both((*factors)[0]), both((*factors)[1])});
  paired.origin = old.origin.for_all(iterator, {first, min(first + 2, all.end)});

  Nest::Parts parts = nest.parts();
  parts.statements = {paired};
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
