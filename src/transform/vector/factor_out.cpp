#include "ir/analysis/reductions.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/storage/staging.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// `value - offset`, where the offset stays the same throughout the sum.
struct Factor {
  Expr value;
  Expr offset;  // Null for none.
};

Factor factor_of(const Expr& factor, const Names& reductions) {
  const auto varies = [&](const std::string& loop) {
    return expr::uses(factor->operands[1], loop);
  };
  if (factor->kind != ExprKind::Binary || factor->name != "-" ||
      std::ranges::any_of(reductions, varies))
    return {factor, nullptr};
  return {factor->operands[0], factor->operands[1]};
}

// Adds an equation for the sum of `value` alone, and returns its element.
Expr add_sum(Kernel& kernel, const OpPtr& op, const Expr& value) {
  const Nest& nest = as_nest(op);
  const Statement& update = nest.statements().back();
  const Names reductions = update.ignored_loops();
  Names loops = filtered(without(update.loops, reductions),
                         [&](const std::string& loop) { return expr::uses(value, loop); });
  const std::string name = kernel.names.fresh(update.target.tensor + "_sums");
  const auto dimension = [&](const std::string& loop) {
    return Tensor::Dimension{update.range(loop).begin, update.range(loop).extent()};
  };
  kernel.tensors[name] = {.name = name,
                          .type = value->type,
                          .c_type = value->type.stdint_name(),
                          .dimensions = mapped(loops, dimension),
                          .is_defined_once = true};
  kernel.body.buffers.push_back({name});
  const Access element{name, mapped(loops, Index::variable)};
  Expr sum = expr::load(value->type, element);
  const Nest alone({.statements = {update}});
  const auto over = [&](const std::string& own, const Expr& next) {
    return nest_over(alone, loops, own, {element, next}).statements.front();
  };
  std::vector<Statement> statements = {
      over(name + std::string(kInitializerSuffix), expr::number(value->type, 0))};
  append(loops, reductions);
  statements.push_back(over(name, combine(Combiner::Sum, sum, value)));
  for (Statement& own : statements) {
    std::erase_if(own.declared_ranges,
                  [&](const auto& entry) { return !contains(own.loops, entry.first); });
    own.domain = poly::always();
    for (const auto& [loop, range] : own.declared_ranges)
      own.domain = own.domain.intersect(inside(Index::variable(loop), range));
  }
  assign_ranks(statements, {0, element.subscripts.size()});
  insert_before(kernel, op, Nest::make({.statements = statements}));
  return sum;
}

}  // namespace

// The sum of (x - p)(w - q) is that of xw, less q times that of x, less p times that of w - q.
void factor_out(Kernel& kernel, const OpPtr& op) {
  Nest::Parts parts = as_nest(op).parts();
  Statement& first = parts.statements.front();
  Statement& update = parts.statements.back();
  const auto reduction = as_reduction(update);
  if (!kernel.is_function || !is_as_written(as_nest(op)) || parts.statements.size() != 2 ||
      !first.is_initializer() || !find_op(kernel, op).enclosing.empty() || !reduction ||
      reduction->combiner != Combiner::Sum || update.value->type.is_float() ||
      reduction->term->name != "*")
    refuse(Reason::Form, "factor_out needs an untiled equation with an integer sum of products");
  const Factor left = factor_of(reduction->term->operands[0], update.ignored_loops());
  const Factor right = factor_of(reduction->term->operands[1], update.ignored_loops());
  if (!left.offset && !right.offset)
    refuse(Reason::Form, "no factor of {} has an offset", update.name);
  // The sums run also where the product has no results, and must then read nothing that it would
  // not.
  for (const Access& access : expr::loads(reduction->term)) {
    const std::vector<Range> whole = kernel.tensors.at(access.tensor).ranges();
    for (size_t index = 0; index < whole.size(); ++index) {
      const std::string loop = access.subscripts[index].text();
      if (!contains(update.loops, loop) || update.range(loop) != whole[index])
        refuse(Reason::Form, "factor_out needs operands that are read whole, and {} is not",
               access.text());
    }
  }
  if (right.offset)
    first.value = expr::binary("-", first.value,
                               expr::binary("*", right.offset, add_sum(kernel, op, left.value)));
  if (left.offset)
    first.value = expr::binary(
        "-", first.value,
        expr::binary("*", left.offset, add_sum(kernel, op, reduction->term->operands[1])));
  update.value = combine(Combiner::Sum, expr::load(update.value->type, update.target),
                         expr::binary("*", left.value, right.value));
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
