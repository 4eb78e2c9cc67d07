#include "ir/analysis/operands.h"
#include "ir/analysis/reductions.h"
#include "ir/core/irregular.h"
#include "support/error.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/storage/staging.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The nest with `iterator` as two loops, of which `part` picks the partial result.
Nest with_part_loop(const Nest& nest, const std::string& iterator, const std::string& part,
                    int64_t count, bool is_chunked) {
  const Span whole = nest.span(iterator);
  const std::string& outer = is_chunked ? part : iterator;
  const std::string& inner = is_chunked ? iterator : part;
  Nest::Parts parts = nest.parts();
  Statement& statement = parts.statements.front();
  statement.domain = statement.domain.intersect(inside(Index::variable(iterator), whole.range));
  statement = statement.substituted(
      {{iterator, whole.range.begin + Index::variable(outer) * count + Index::variable(inner)}});
  statement.domain = statement.domain.intersect(inside(Index::variable(inner), {0, count}));
  statement.loops.insert(std::ranges::find(statement.loops, iterator) + (is_chunked ? 0 : 1), part);
  statement.ranks.push_back(0);
  parts.box.erase(iterator);
  parts.box[inner] = Range{0, count};
  // The bounds of a tile are no sizes, so its capacity must be stated.
  if (nest.parts().box.contains(iterator)) {
    parts.box[outer] = {{0, ceil_div(whole.range.extent(), count)},
                        ceil_div(whole.capacity, count)};
  }
  parts.whole.erase(iterator);
  for (const std::string& loop : {outer, inner}) {
    if (parts.box.contains(loop)) parts.whole[loop] = parts.box.at(loop).range;
  }
  return Nest(parts);
}

// A tile of one of the other loops may have no term for a result. Even adding nothing would then
// race with the tile that has one.
OpPtr for_each_result(const Nest& nest, const Names& kept, const std::string& name,
                      const Assignment& assignment) {
  Nest::Parts parts = nest_over(nest, kept, name, assignment);
  if (!nest.has_affine_box()) return Nest::make(parts);
  const Statement& statement = nest.statements().front();
  const isl::set has_terms =
      poly::exists(nest.instances(statement), without(statement.loops, kept)).coalesce();
  Statement& own = parts.statements.front();
  if (!Nest(parts).instances(own).intersect(nest.box_facts()).is_subset(has_terms))
    own.part = own.part.intersect(has_terms);
  return Nest::make(parts);
}

}  // namespace

std::array<OpPtr, 2> split_reduction(Kernel& kernel, OpPtr op, const std::string& iterator,
                                     int64_t count, bool is_chunked) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  const Statement& statement = only_statement(nest);
  require_iterators(nest, {iterator});
  if (statement.stores_conditionally) require_unconditional(nest);
  if (nest.registers().is_set())
    refuse(Reason::Form, "split_reduction must come before unroll and vectorize");
  if (statement.target.uses(iterator) || !as_reduction(statement)) {
    refuse(Reason::Form, "{} is no sum, product, minimum or maximum along '{}'", statement.text(),
           iterator);
  }
  require_reorderable(kernel, nest, "splitting this reduction");

  const std::string part = kernel.names.fresh(iterator + "_part");
  const Nest split = with_part_loop(nest, iterator, part, count, is_chunked);
  const auto reduction = as_reduction(split.statements().front());
  if (!reduction) throw std::logic_error("a substitution hid a reduction");
  const Type type = statement.value->type;
  const Expr running = expr::load(type, statement.target);
  Names kept = loops_used(statement, running);
  kept.insert(is_chunked ? kept.begin() : kept.end(), part);
  const Access partial = buffer_over(kernel, find_op(kernel, op).block(), split, kept,
                                     statement.target.tensor + "_partial", type);

  Nest::Parts update = split.parts();
  update.statements.front().name = partial.tensor;
  update.statements.front().origin.copied_writes.clear();
  update.statements.front().target = partial;
  update.statements.front().value =
      combine(reduction->combiner, expr::load(type, partial), reduction->term);
  Nest::Parts merge =
      as_nest(for_each_result(split, kept, statement.name,
                              {statement.target,
                               combine(reduction->combiner, running, expr::load(type, partial))}))
          .parts();
  // A bin that nothing is counted in need not exist.
  if (Count::of(statement)) {
    Statement& own = merge.statements.front();
    const Expr has_count = expr::binary("!=", expr::load(type, partial), expr::number(type, 0));
    own.value = expr::select(has_count,
                             combine(reduction->combiner, expr::with_operands(running, {has_count}),
                                     expr::load(type, partial)),
                             running);
    own.stores_conditionally = true;
  }
  const std::array<OpPtr, 2> ops = {Nest::make(update), Nest::make(merge)};
  const std::string initializer = partial.tensor + std::string(kInitializerSuffix);
  insert_before(
      kernel, op,
      for_each_result(split, kept, initializer, {partial, identity_of(reduction->combiner, type)}));
  insert_before(kernel, op, ops[0]);
  replace_op(kernel, op, ops[1]);
  return ops;
}

}  // namespace tilewright::transform
