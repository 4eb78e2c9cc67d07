#include "ir/analysis/pairs.h"
#include "ir/core/conditions.h"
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

void pair(Kernel& kernel, OpPtr op, const std::string& iterator, int64_t terms) {
  if (terms != 2 && terms != 4) refuse(Reason::Form, "pair takes 2 or 4 terms");
  const bool is_quad = terms == 4;
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  const std::vector<Statement> inside = filtered(
      nest.statements(), [&](const Statement& own) { return contains(own.loops, iterator); });
  // Alone in an innermost loop, its terms follow each other anyway.
  const bool is_innermost = inside.size() == 1 && inside.front().loops.back() == iterator;
  const Statement& old = is_innermost ? inside.front() : only_statement(nest);
  if (!is_innermost) require_iterators(nest, {iterator});
  if (nest.registers().is_set()) refuse(Reason::Form, "pair must come before unroll and vectorize");
  const auto factors = is_quad ? byte_factors(old) : short_factors(old);
  const bool reads_sum =
      factors && std::ranges::any_of(*factors, [&](const Expr& factor) {
        return contains(mapped(expr::loads(factor), &Access::tensor), old.target.tensor);
      });
  if (!factors || old.target.uses(iterator) ||
      (is_innermost ? reads_sum : !binding_dependences(kernel, nest).empty()))
    refuse(Reason::Form, "{} is no 32-bit sum over '{}' of products of {}", old.name, iterator,
           is_quad ? "an unsigned and a signed byte" : "16-bit values");
  if (nest.parts().box.contains(iterator) || !nest.is_rectangular() || !old.origin.spans.empty() ||
      !old.origin.copied_reads.empty())
    refuse(Reason::Form, "pair needs a box in which '{}' is not tiled", iterator);

  const Range all = old.range(iterator);
  const Index at = Index::variable(iterator);
  const Index first = all.begin + at * terms;
  Statement paired = old.substituted({{iterator, first}});
  // A mask holds for single terms.
  paired.mask = filtered(old.mask, [&](const Index& own) { return !own.uses(iterator); });
  if (old.declared_ranges.contains(iterator))
    paired.declared_ranges[iterator] = {0, ceil_div(all.extent(), terms)};
  const auto joined = [&](const Expr& factor) {
    std::vector<Expr> parts;
    for (int64_t term = 0; term < terms; ++term) {
      const Expr own = expr::substitute(factor, {{iterator, first + term}});
      const Expr exists = test_of(all.end - first - term - 1);
      parts.push_back(term == 0 || mod(all.extent(), terms) == 0
                          ? own
                          : expr::select(exists, guarded(own, exists), expr::integer(kInt, 0)));
    }
    return expr::call(kInt, is_quad ? kQuad : kPair, parts);
  };
  const auto is_tested = [&](const InputRead& read) {
    return read.access.tensor == tensor_of_factor((*factors)[1]);
  };
  const char* function = is_quad ? kAddQuads : kAddPairs;
  if (is_quad && std::ranges::any_of(kernel.quad_factors, is_tested)) function = kAddFittingQuads;
  const Type type = old.value->type;
  paired.value = expr::call(
      type, function, {expr::load(type, old.target), joined((*factors)[0]), joined((*factors)[1])});
  paired.origin = old.origin.for_all(iterator, {first, min(first + terms, all.end)});

  Nest::Parts parts = nest.parts();
  *std::ranges::find(parts.statements, old.name, &Statement::name) = paired;
  replace_op(kernel, op, Nest::make(parts));
}

void require_fitting_quads(Kernel& kernel, const std::string& tensor) {
  if (!contains(kernel.arguments, tensor) || writes_to(kernel.body, tensor) ||
      kernel.tensors.at(tensor).type != Type{Type::Kind::Signed, 8})
    refuse(Reason::Form, "'{}' is no input of signed bytes", tensor);
  for (const OpPtr& op : ops_in(kernel.body)) {
    if (!nest_or_null(op) && touches({op}, tensor))
      refuse(Reason::Form, "{} needs '{}' to be read by loops alone", kFitsQuads, tensor);
  }
  for (const Statement& statement : statements_in(kernel.body)) {
    for (const Expr& node : expr::nodes(statement.value)) {
      if (node->kind != ExprKind::Load || node->access.tensor != tensor) continue;
      const auto row = std::ranges::find_if(statement.loops, [&](const std::string& loop) {
        return step_of(kernel, node->access, loop) == 1 &&
               !changes_row(kernel.tensors.at(tensor), node->access, loop);
      });
      if (has_guards(node) || why_not_rectangular(statement) || row == statement.loops.end())
        refuse(Reason::Form, "{} needs '{}' to be read in whole rows, and under no test",
               kFitsQuads, tensor);
      InputRead read{node->access, *row};
      for (const std::string& loop : statement.loops) read.loops[loop] = statement.range(loop);
      kernel.quad_factors.push_back(read);
    }
  }
}

}  // namespace tilewright::transform
