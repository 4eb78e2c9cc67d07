#include "codegen/loops/nests.h"

#include "codegen/loops/box_loops.h"
#include "codegen/loops/convex_loops.h"
#include "codegen/loops/isl_loops.h"
#include "codegen/tree/scalars.h"
#include "codegen/vector/lane_reduction.h"
#include "codegen/vector/register_kernel.h"
#include "codegen/vector/vector_loop.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/operands.h"
#include "ir/analysis/rows.h"
#include "ir/analysis/twin_sums.h"
#include "ir/core/borders.h"
#include "ir/core/intervals.h"
#include "poly/memo.h"
#include "support/error.h"

namespace tilewright::codegen {
namespace {

// Works out which tiles of a one-statement nest can run its register kernel.
class Coverage {
 public:
  Coverage(const Kernel& kernel, const Nest& nest, const isl::set& known)
      : kernel_(kernel),
        nest_(nest),
        statement_(nest.statements().front()),
        domain_(statement_.domain.intersect(statement_.part)),
        known_(known),
        box_(box_over(statement_.loops)),
        occupied_(poly::exists(box_.intersect(domain_), statement_.loops).intersect(known_)) {}

  // The tiles that hold any instance.
  const isl::set& occupied() const { return occupied_; }

  // The tiles that lie wholly in the domain.
  isl::set full() const { return where_none(box_.subtract(domain_)); }

  // The range of lanes in each row of a block of results, where that is not the same in all.
  std::optional<Range> ragged_lanes() const {
    const std::string& loop = nest_.registers().vectorized;
    if (loop.empty() || step_of(kernel_, statement_.target, loop) != 1) return std::nullopt;
    const Names reductions = filtered(statement_.ignored_loops(), [&](const std::string& other) {
      return nest_.span(other).range.extent() != 1;
    });
    Range row = bounds_of(Index::variable(loop), poly::exists(domain_, reductions), {loop});
    const auto is_ragged = [&](const std::string& other) {
      return nest_.span(other).range.extent() != 1 &&
             (row.begin.uses(other) || row.end.uses(other));
    };
    if (reductions.empty() || std::ranges::none_of(statement_.loops, is_ragged))
      return std::nullopt;
    return row;
  }

  // The tiles whose instances are just those lanes, and whose other lanes read only what some
  // instance reads.
  isl::set masked_by(const Range& row) const {
    const isl::set lanes = inside(Index::variable(nest_.registers().vectorized), row);
    isl::set tiles = where_none(box_.intersect(lanes).subtract(domain_));
    for (const Expr& node : expr::nodes(statement_.value)) {
      if (expr::may_trap(node) || sets_errno(node)) return poly::never();
      if (node->kind != ExprKind::Load || node->access == statement_.target ||
          kernel_.tensors.at(node->access.tensor).has_vector_padding) {
        continue;
      }
      const Names used = loops_used(statement_, node);
      const isl::set read = poly::exists(domain_, without(statement_.loops, used));
      tiles = tiles.intersect(where_none(box_over(used).subtract(read)));
    }
    return tiles;
  }

 private:
  isl::set box_over(const Names& loops) const {
    isl::set box = poly::always();
    for (const std::string& loop : loops)
      box = poly::both(box, inside(Index::variable(loop), nest_.span(loop).range));
    return box;
  }

  isl::set where_none(const isl::set& points) const {
    return poly::Memo::answer(
        [&] {
          return occupied_.subtract(poly::exists(points.intersect(known_), statement_.loops))
              .coalesce();
        },
        "none", occupied_, points, known_, statement_.loops);
  }

  const Kernel& kernel_;
  const Nest& nest_;
  const Statement& statement_;
  isl::set domain_;
  isl::set known_;
  isl::set box_;
  isl::set occupied_;
};

std::string path_of(const Nest& nest, const char* way) {
  const Nest core = nest.core();
  const Statement& last = core.statements().back();
  return last.name.starts_with("pack ") ? last.target.tensor + ": packed" : last.name + ": " + way;
}

c::Body loop_code(Unit& unit, const Nest& nest, const isl::set& known) {
  c::Body body =
      unit.reach(path_of(nest, nest.registers().is_loop ? "vector loop" : "plain loops"));
  if (!body.empty() && !known.is_subset(nest.has_instances()))
    body = {c::if_then(test_for(nest.has_instances(), known), body)};
  std::optional<c::Body> loops = box_loops(unit, nest, known);
  if (!loops) loops = convex_loops(unit, nest, known);
  append(body, loops ? *loops : general_loops(unit, nest, known));
  return body;
}

// One vector loop over the two innermost loops.
c::Body joined_rows(Unit& unit, const Nest& nest) {
  const Statement& statement = nest.statements().front();
  auto loop = statement.loops.rbegin();
  const Range inner = nest.span(*loop++).range;
  const Range outer = nest.span(*loop).range;
  const Scalars scalars{unit.kernel(), {{*loop++, outer.begin}}};
  c::Body body = {vector_loop(unit, nest, {{&statement, scalars}}, scalars.index(inner.begin),
                              scalars.index(inner.begin + inner.extent() * outer.extent()))};
  for (; loop != statement.loops.rend(); ++loop)
    body = {scalars.loop(*loop, nest.span(*loop).range, body)};
  return body;
}

// A tile that touches no border runs a kernel without bounds tests.
c::Body kernel_by_place(Unit& unit, const Nest& nest, const std::optional<Range>& ragged) {
  if (nest.registers().reduces)
    return unit.reach(path_of(nest, "sums in lanes"), lane_reduction(unit, nest));
  if (nest.registers().is_loop)
    return unit.reach(path_of(nest, "vector loop"), joined_rows(unit, nest));
  const auto kernel = [&](const Nest& own, const char* way) {
    return unit.reach(path_of(nest, way), register_kernel(unit, own, ragged));
  };
  const size_t main =
      position_of(mapped(nest.statements(), &Statement::turn), Statement::Turn::Every);
  const Statement& statement = nest.statements()[main];
  const auto [value, margins] = interior_of(statement.value, statement.loops, statement.target);
  if (margins.empty()) return kernel(nest, "register kernel");
  Intervals tile;
  for (const std::string& loop : statement.loops) tile[loop] = nest.span(statement, loop).range;
  Expr is_inside;
  for (const Index& margin : margins)
    is_inside = conjunction(is_inside, test_of(values_of(margin, tile).begin));
  Nest::Parts plain = nest.parts();
  plain.statements[main].value = value;
  const c::Body interior = kernel(Nest(plain), "register kernel");
  const Unit::Outlined border = unit.outline(
      "TW_FUNCTION __attribute__((__noinline__)) void", statement.name + "_border",
      statement.name + " on a tile that tests its bounds.", kernel(nest, "border kernel"));
  return {
      c::if_then(Scalars{unit.kernel()}.value(is_inside), interior, {c::evaluate(border.call())})};
}

}  // namespace

// The register kernel takes the tiles that it can, and general loops the rest.
c::Body nest_code(Unit& unit, const Nest& nest, const Facts& facts) {
  isl::set known = nest.box_facts();
  if (!nest.is_rectangular())
    known = known.intersect(facts.about(poly::variables_of(nest.has_instances()))).coalesce();
  const RegisterBlock& registers = nest.registers();
  const bool is_joined = registers.is_innermost() && registers.joins &&
                         has_joined_rows(unit.kernel(), nest) &&
                         nest.statements().front().loops.back() == registers.vectorized;
  if (!registers.is_set() || (registers.is_loop && !is_joined)) return loop_code(unit, nest, known);

  const Nest core = nest.core();
  const bool has_twins = core.statements().size() > 1;
  if (has_twins && !holds_twin_sums(core)) return loop_code(unit, nest, known);
  const Coverage coverage(unit.kernel(), core, known);
  isl::set fast = coverage.full();
  std::optional<Range> ragged;
  if (!coverage.occupied().is_subset(fast) && !registers.reduces && !is_joined && !has_twins)
    ragged = coverage.ragged_lanes();
  if (ragged) {
    const isl::set masked = coverage.masked_by(*ragged);
    if (masked.is_subset(fast)) ragged.reset();
    if (ragged) fast = masked;
  }
  if (nest.registers().group != 0 && !coverage.occupied().is_subset(fast))
    fail("a tile of {} can be partly outside its domain, and so cannot run in groups", nest.text());
  if (fast.is_empty()) return loop_code(unit, nest, known);

  c::Body kernel = kernel_by_place(unit, nest, ragged);
  if (known.is_subset(fast)) return kernel;
  return {
      c::if_then(test_for(fast, known), kernel,
                 coverage.occupied().is_subset(fast) ? c::Body{} : loop_code(unit, nest, known))};
}

}  // namespace tilewright::codegen
