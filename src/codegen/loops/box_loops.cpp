#include "codegen/loops/box_loops.h"

#include <span>

#include "codegen/loops/isl_loops.h"
#include "codegen/loops/steered_loops.h"
#include "codegen/vector/body_loop.h"
#include "codegen/vector/squares.h"
#include "codegen/vector/vector_loop.h"
#include "ir/analysis/errors.h"
#include "ir/core/conditions.h"

namespace tilewright::codegen {
namespace {

using Statements = std::span<const Statement>;

bool has_plain_loops(const Nest& nest, const isl::set& known) {
  const Statement* before = nullptr;
  for (const Statement& statement : nest.statements()) {
    isl::set box = known;
    for (size_t level = 0; level < statement.loops.size(); ++level) {
      const std::string& loop = statement.loops[level];
      const Range range = nest.span(statement, loop).range;
      const bool is_shared = before != nullptr && level < shared_depth(*before, statement);
      if (!is_affine(range.begin) || !is_affine(range.end) ||
          (is_shared && (before->loops[level] != loop || range != nest.span(*before, loop).range)))
        return false;
      box = poly::both(box, inside(Index::variable(loop), range));
    }
    if (box.is_empty() || !box.is_equal(poly::both(known, nest.instances(statement)))) return false;
    before = &statement;
  }
  return true;
}

class BoxLoops {
 public:
  BoxLoops(Unit& unit, const Nest& nest) : unit_(unit), nest_(nest) {}

  // Assumes that the statements share `level` loops.
  c::Body body(Statements statements, size_t level, const Scalars& scalars) const {
    c::Body code;
    while (!statements.empty()) {
      size_t count = 1;
      while (count < statements.size() &&
             shared_depth(statements.front(), statements[count]) > level)
        ++count;
      append(code, statements.front().loops.size() == level
                       ? c::Body{scalars.assignment(statements.front())}
                       : loop(statements.first(count), level, scalars));
      statements = statements.subspan(count);
    }
    return code;
  }

 private:
  bool runs_once(const Statement& statement, const std::string& loop) const {
    return nest_.span(statement, loop).range.extent() == 1;
  }

  std::optional<c::Stmt> as_body_loop(Statements statements, size_t level,
                                      const Scalars& scalars) const {
    const RegisterBlock& registers = nest_.registers();
    const Statement& first = statements.front();
    if (!registers.is_outer || registers.moves_squares ||
        (first.loops[level] != registers.vectorized &&
         !contains(registers.joined, first.loops[level])))
      return std::nullopt;
    const size_t inside = position_of(first.loops, registers.vectorized) + 1;
    if (inside > shared_depth(first, statements.back())) return std::nullopt;
    const auto loops = mapped(
        std::span(first.loops).subspan(level, inside - level),
        [&](const std::string& loop) { return std::pair(loop, nest_.span(first, loop).range); });
    return body_loop(unit_, nest_, statements, loops, scalars,
                     [&](const Scalars& own) { return body(statements, inside, own); });
  }

  c::Body loop(Statements statements, size_t level, Scalars scalars) const {
    const std::string& name = statements.front().loops[level];
    const Range range = nest_.span(statements.front(), name).range;
    const c::Expr begin = scalars.index(range.begin);
    const c::Expr end = scalars.index(range.end);
    if (const auto count = Count::of(statements.front());
        count && level + 1 == statements.front().loops.size())
      return {count_in_bin(scalars, statements.front(), *count)};
    if (const auto exit = exit_of(statements.front(), name)) {
      return {
          loop_with_exit(scalars, *exit, range,
                         body(before_exit(unit_.kernel(), statements, *exit), level + 1, scalars))};
    }
    if (const auto vectors = as_body_loop(statements, level, scalars)) return {*vectors};
    if (nest_.registers().moves_squares && name == nest_.registers().joined.front()) {
      Scalars plain = scalars;
      plain.bindings[name] = c::variable(name);
      return {square_loops(unit_, nest_, scalars,
                           {c::for_range(name, begin, end, body(statements, level + 1, plain))})};
    }
    const bool is_single = runs_once(statements.front(), name);
    scalars.bindings[name] = is_single ? begin : c::variable(name);
    if (is_single) return body(statements, level + 1, scalars);
    if (const auto instances = lanes_of(statements, level, scalars))
      return {vector_loop(unit_, nest_, *instances, begin, end)};
    const Expr test = common_test(statements, level);
    if (!test) return {c::for_range(name, begin, end, body(statements, level + 1, scalars))};
    const std::vector<Statement> taken = mapped(statements, [&](Statement own) {
      if (conjuncts(own.value->operands[0]).size() == conjuncts(test).size())
        own.stores_conditionally = false;
      own.value = assuming(own.value, conjuncts(test));
      return own;
    });
    // The source may make the test only in the innermost loop.
    const c::Expr holds = c::binary("&&", runs_at_all(statements, level, scalars),
                                    c::binary("!=", scalars.value(test), c::number(0)));
    return {c::if_then(holds, {c::for_range(name, begin, end, body(taken, level + 1, scalars))})};
  }

  // True where one of the statements has an instance in the loop at `level`.
  c::Expr runs_at_all(Statements statements, size_t level, const Scalars& scalars) const {
    std::vector<std::vector<Range>> boxes;
    for (const Statement& own : statements) {
      add_once(boxes, mapped(std::span(own.loops).subspan(level),
                             [&](const std::string& loop) { return nest_.span(own, loop).range; }));
    }
    std::optional<c::Expr> any;
    for (const std::vector<Range>& box : boxes) {
      std::optional<c::Expr> all;
      for (const auto& [begin, end] : box) {
        const c::Expr runs = c::binary("<", scalars.index(begin), scalars.index(end));
        all = all ? c::binary("&&", *all, runs) : runs;
      }
      if (all) any = any ? c::binary("||", *any, *all) : all;
    }
    return any.value_or(c::number(0));
  }

  // A test on data that skips all of the loop at `level`, as it did in the source. Else null.
  Expr common_test(Statements statements, size_t level) const {
    const auto outside = [&](const Statement& own) {
      const Names inner(own.loops.begin() + static_cast<ptrdiff_t>(level), own.loops.end());
      return data_test_outside(own.value, own.target, inner);
    };
    Expr test = outside(statements.front());
    const auto is_skipped = [&](const Statement& own) {
      const Expr own_test = outside(own);
      return own_test && expr::same(own_test, test) &&
             !contains(mapped(expr::loads(test), &Access::tensor), own.target.tensor);
    };
    return test && !may_set_errno(test) && !steers_loops(test) &&
                   std::ranges::all_of(statements, is_skipped)
               ? test
               : nullptr;
  }

  // Nothing unless this is the vectorized loop, and holds no other.
  std::optional<std::vector<Instance>> lanes_of(Statements statements, size_t level,
                                                const Scalars& scalars) const {
    if (!nest_.registers().is_innermost() ||
        statements.front().loops[level] != nest_.registers().vectorized)
      return std::nullopt;
    std::vector<Instance> instances;
    for (const Statement& statement : statements) {
      Instance& own = instances.emplace_back(Instance{&statement, scalars});
      for (const std::string& inner : std::span(statement.loops).subspan(level + 1)) {
        if (!runs_once(statement, inner)) return std::nullopt;
        own.scalars.bindings[inner] = scalars.index(nest_.span(statement, inner).range.begin);
      }
    }
    return instances;
  }

  Unit& unit_;
  const Nest& nest_;
};

}  // namespace

std::optional<c::Body> box_loops(Unit& unit, const Nest& nest, const isl::set& known) {
  const bool is_in_order = std::ranges::is_sorted(nest.statements(), {}, &Statement::ranks);
  if (!is_in_order || !nest.is_rectangular()) return std::nullopt;
  const isl::set occupied = nest.has_instances();
  if (!has_plain_loops(nest, poly::both(known, occupied))) return std::nullopt;
  const c::Body code = BoxLoops(unit, nest).body(nest.statements(), 0, {unit.kernel()});
  return known.is_subset(occupied) ? code : c::Body{c::if_then(test_for(occupied, known), code)};
}

}  // namespace tilewright::codegen
