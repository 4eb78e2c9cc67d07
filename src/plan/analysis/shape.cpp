#include "plan/analysis/shape.h"

#include <bit>

#include "ir/analysis/narrowing.h"
#include "ir/analysis/operands.h"
#include "ir/core/borders.h"

namespace tilewright::plan {
namespace {

int64_t extent_or_large(const Nest& nest, const std::string& loop) {
  return nest.statements().front().range(loop).extent().constant().value_or(INT32_MAX);
}

// True where the operands that vary along `loop` all stay the same along another of `loops`.
bool is_reused(const Statement& statement, const std::string& loop, const Names& loops) {
  const std::vector<Expr> operands = filtered(
      operands_of(statement), [&](const Expr& operand) { return expr::uses(operand, loop); });
  return !operands.empty() && std::ranges::any_of(loops, [&](const std::string& other) {
    return std::ranges::none_of(operands, [&](const Expr& own) { return expr::uses(own, other); });
  });
}

// The target's contiguous loop, unless that is known to leave most lanes idle and another is not.
// A sum with bounds tests prefers a loop that they ignore, since its lanes then need no masks.
std::string choose_vector_loop(const Nest& nest, const Statement& interior, const Shape& shape,
                               const std::vector<Index>& margins, int lanes) {
  const Names wide = filtered(shape.parallel, [&](const std::string& loop) {
    return 2 * extent_or_large(nest, loop) >= lanes;
  });
  const Names untested = filtered(wide, [&](const std::string& loop) {
    return std::ranges::none_of(margins, [&](const Index& own) { return own.uses(loop); }) &&
           is_reused(interior, loop, shape.parallel);
  });
  if (!margins.empty() && !shape.reductions.empty() && !untested.empty()) return untested.back();
  return wide.empty() ? shape.parallel.back() : wide.back();
}

bool ignores(const std::vector<Expr>& operands, const std::string& loop) {
  return std::ranges::any_of(operands,
                             [&](const Expr& operand) { return !expr::uses(operand, loop); });
}

void sort_operands(const Statement& statement, Shape& shape) {
  for (const Expr& operand : operands_of(statement)) {
    const auto used = [&](const std::string& loop) { return expr::uses(operand, loop); };
    if (std::ranges::none_of(shape.reductions.empty() ? shape.parallel : shape.reductions, used)) {
      continue;
    }
    (used(shape.vector) ? shape.vector_operands : shape.broadcast_operands).push_back(operand);
  }
}

// Results lie in runs that end at their last row loop, whatever the order of the columns outside
// it. So those follow the operand, whose runs then grow.
void order_outer_columns(Shape& shape) {
  if (shape.rows.empty() || shape.vector_operands.empty()) return;
  Names inner;
  for (auto loop = shape.parallel.rbegin(); !contains(shape.rows, *loop); ++loop) {
    if (contains(shape.columns, *loop)) inner.insert(inner.begin(), *loop);
  }
  shape.columns = in_memory_order(without(shape.columns, inner), shape.vector_operands.front());
  append(shape.columns, inner);
}

// True for a value without calls and choices, which keep a C compiler from vectorizing it.
bool is_arithmetic(const Statement& statement) {
  return std::ranges::none_of(expr::nodes(statement.value), [](const Expr& node) {
    return node->kind == ExprKind::Call || node->kind == ExprKind::Select;
  });
}

}  // namespace

Names open_loops(const Op& op) {
  return filtered(op.iterators(), [&](const std::string& loop) {
    return op.span(loop).range.extent().constant().value_or(2) > 1;
  });
}

Names open_loops(const Nest& nest, const Statement& statement) {
  return filtered(statement.loops, [&](const std::string& loop) {
    return nest.span(statement, loop).range.extent().constant().value_or(2) > 1;
  });
}

Names long_loops(const Nest& nest, const Statement& statement) {
  constexpr int64_t kLong = 8;
  return filtered(statement.loops, [&](const std::string& loop) {
    return nest.span(statement, loop).range.extent().constant().value_or(kLong) >= kLong;
  });
}

std::optional<std::string> outer_loop(const Nest& nest) {
  const Statement& first = nest.statements().front();
  const Names open = open_loops(nest, first);
  if (open.empty()) return std::nullopt;
  for (const Statement& statement : nest.statements()) {
    if (shared_depth(first, statement) <= position_of(first.loops, open.front()))
      return std::nullopt;
  }
  return open.front();
}

bool is_box(const Nest& nest) {
  if (nest.is_rectangular()) return true;
  const Statement& statement = nest.statements().front();
  const isl::set instances = nest.instances(statement);
  const Names open = open_loops(nest);
  isl::set box = poly::exists(instances, open);
  for (const std::string& loop : open)
    box = box.intersect(
        inside(Index::variable(loop), bounds_of(Index::variable(loop), instances, open)));
  return box.is_subset(instances);
}

bool has_uniform_reductions(const Nest& nest, const Shape& shape) {
  const isl::set instances = nest.instances(nest.statements().front());
  return poly::exists(instances, shape.reductions)
      .intersect(poly::exists(instances, shape.parallel))
      .is_subset(instances);
}

bool has_product(const Nest& nest) {
  const Statement& main = deepest(nest.statements());
  const Names open = open_loops(nest, main);
  return main.is_update() &&
         std::ranges::any_of(main.ignored_loops(), [&](const std::string& loop) {
           return contains(open, loop) &&
                  std::ranges::any_of(expr::loads(main.value), [&](const Access& access) {
                    return access.uses(loop) && std::ranges::any_of(without(open, {loop}),
                                                                    [&](const std::string& other) {
                                                                      return access.uses(other);
                                                                    });
                  });
         });
}

const Statement& deepest(const std::vector<Statement>& statements) {
  if (statements.size() == 1) return statements.front();
  const std::vector<size_t> dimensions = mapped(statements, dimensions_of);
  return statements[position_of(dimensions, std::ranges::max(dimensions))];
}

bool is_contiguous(const Kernel& kernel, const Expr& operand, const std::string& loop) {
  return std::ranges::all_of(expr::loads(operand), [&](const Access& access) {
    const Index step = step_of(kernel, access, loop);
    return step == 0 || step == 1;
  });
}

std::optional<Shape> shape_of(const Kernel& kernel, const Nest& nest, const Machine& machine) {
  Statement statement = nest.statements().front();
  const Interior interior =
      interior_of(narrowed(statement.value), statement.loops, statement.target);
  statement.value = interior.value;
  Shape shape;
  for (const std::string& loop : open_loops(nest)) {
    const IteratorKind kind = nest.kind(loop);
    if (kind == IteratorKind::Sequential) return std::nullopt;
    (kind == IteratorKind::Parallel ? shape.parallel : shape.reductions).push_back(loop);
  }
  if (shape.parallel.empty()) return std::nullopt;
  const Type type = kernel.tensors.at(statement.target.tensor).type;
  shape.parallel = in_memory_order(shape.parallel, expr::load(type, statement.target));
  shape.vector = choose_vector_loop(nest, statement, shape, interior.margins,
                                    machine.vector_bytes / type.bytes());
  if (machine.choices.vectorizes_rows && !shape.reductions.empty() && shape.parallel.size() > 1)
    shape.vector = without(shape.parallel, {shape.vector}).back();
  const auto fitting = std::bit_ceil(static_cast<uint64_t>(extent_or_large(nest, shape.vector)));
  shape.lanes = static_cast<int>(std::clamp<uint64_t>(
      fitting, 2, machine.vector_bytes / widest_along(statement.value, shape.vector)));

  sort_operands(statement, shape);
  for (const std::string& loop : without(shape.parallel, {shape.vector})) {
    if (ignores(shape.vector_operands, loop)) {
      shape.rows.push_back(loop);
    } else {
      (ignores(shape.broadcast_operands, loop) ? shape.columns : shape.batch).push_back(loop);
    }
  }
  // The row loop that is unrolled comes last. If an operand runs along it, packing only copies.
  std::ranges::stable_partition(shape.rows, [&](const std::string& loop) {
    return shape.reductions.empty() ||
           std::ranges::none_of(shape.broadcast_operands, [&](const Expr& operand) {
             return expr::uses(operand, loop) && is_contiguous(kernel, operand, loop);
           });
  });
  order_outer_columns(shape);
  shape.columns.push_back(shape.vector);
  const bool is_outer_product = !shape.rows.empty() && !shape.broadcast_operands.empty();
  shape.is_contraction = !shape.reductions.empty() || is_outer_product;
  return shape;
}

bool is_scattered(const Kernel& kernel, const Nest& nest) {
  const Names loops = long_loops(nest, deepest(nest.statements()));
  const auto jumps = [&](const Access& access) {
    return std::ranges::all_of(loops, [&](const std::string& loop) {
      return access.uses(loop) && is_strided(kernel, access, loop);
    });
  };
  return !loops.empty() && std::ranges::all_of(nest.statements(), is_arithmetic) &&
         (std::ranges::any_of(nest.reads(), jumps) || std::ranges::any_of(nest.writes(), jumps));
}

Names privatizable_buffers(const Kernel& kernel, const Nest& nest) {
  const size_t depth = deepest(nest.statements()).loops.size();
  const Names read = mapped(nest.reads(), &Access::tensor);
  Names names;
  for (const Access& target : nest.writes()) {
    if (!kernel.tensors.at(target.tensor).is_defined_once &&
        !contains(kernel.arguments, target.tensor) && target.subscripts.size() >= depth &&
        contains(read, target.tensor)) {
      add_once(names, target.tensor);
    }
  }
  return names;
}

std::optional<OuterSum> outer_sum(const Kernel& kernel, const Nest& nest) {
  const Statement& main = deepest(nest.statements());
  const Access& term = main.target;
  if (kernel.tensors.at(term.tensor).is_defined_once || contains(kernel.arguments, term.tensor) ||
      !main.is_update() || main.ignored_loops().empty())
    return std::nullopt;
  for (const Statement& other : nest.statements()) {
    if (&other == &main || !other.is_update() || !other.reads(term.tensor)) continue;
    const Names picking =
        filtered(open_loops(nest, other), [&](const std::string& loop) { return term.uses(loop); });
    const Names results = without(picking, other.ignored_loops());
    if (results.size() > 1 && results != picking && nest.is_rectangular())
      return OuterSum{other.target, without(picking, results)};
  }
  return std::nullopt;
}

bool is_short(const Statement& statement, const std::string& loop) {
  constexpr int64_t kMostTaps = 16;
  return statement.range(loop).extent().constant().value_or(INT64_MAX) <= kMostTaps;
}

}  // namespace tilewright::plan
