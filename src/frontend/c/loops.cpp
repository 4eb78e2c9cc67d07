#include "frontend/c/loops.h"

namespace tilewright::clang_c {
namespace {

const clang::Expr* first_value(const clang::Stmt* start, const clang::VarDecl* iterator) {
  if (const auto* declaration = dyn_cast_or_null<clang::DeclStmt>(start)) {
    const bool declares = declaration->isSingleDecl() && declaration->getSingleDecl() == iterator;
    return declares ? iterator->getInit() : nullptr;
  }
  const auto* expression = dyn_cast_or_null<clang::Expr>(start);
  if (expression == nullptr) return nullptr;
  const auto* assignment = dyn_cast<clang::BinaryOperator>(expression->IgnoreParens());
  const bool assigns = assignment != nullptr && assignment->getOpcode() == clang::BO_Assign &&
                       modified_variable(assignment) == iterator;
  return assigns ? assignment->getRHS() : nullptr;
}

// The constant that `step` adds to the iterator, or zero.
int64_t stride_of(const clang::Expr* step, const clang::VarDecl* iterator, const std::string& name,
                  Variables& variables, Indices& indices) {
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(step))
    return unary->isIncrementOp() ? 1 : -1;
  const auto* assignment = cast<clang::BinaryOperator>(step);
  const Index old = variables.iterations[iterator] = Index::variable(name);
  const Index right = indices.affine(assignment->getRHS());
  // The iterator's own range is checked instead.
  indices.take_hazards();
  if (assignment->getOpcode() == clang::BO_Assign) return (right - old).constant().value_or(0);
  if (assignment->getOpcode() == clang::BO_AddAssign) return right.constant().value_or(0);
  return assignment->getOpcode() == clang::BO_SubAssign ? -right.constant().value_or(0) : 0;
}

// `condition` with `name` replaced by any value that `related` allows for "#old".
isl::set moved(const isl::set& condition, const std::string& name, const isl::set& related) {
  return poly::exists(poly::renamed(condition, name, "#old").intersect(related), {"#old"});
}

}  // namespace

Loop lift_loop(const Syntax& syntax, const clang::ForStmt* source, const Names& enclosing,
               Variables& variables, Indices& indices) {
  const clang::SourceLocation at = source->getForLoc();
  Loop loop{.iterator = iterator_of(source)};
  const clang::Expr* initial =
      loop.iterator == nullptr ? nullptr : first_value(source->getInit(), loop.iterator);
  if (initial == nullptr || source->getCond() == nullptr ||
      !loop.iterator->getType()->isIntegerType()) {
    syntax.decline(at,
                   "a loop must set, test and step one integer, as in 'for (i = 0; i < n; i++)'");
  }
  const Type type = syntax.type_of(loop.iterator->getType(), at);
  const Index start = indices.affine(initial);
  loop.at_start = indices.take_hazards();
  loop.name = variables.start_loop(loop.iterator, enclosing, at);
  const int64_t stride =
      stride_of(source->getInc()->IgnoreParens(), loop.iterator, loop.name, variables, indices);
  if (stride == 0)
    syntax.decline(source->getInc()->getExprLoc(), "a loop's step must be a constant");

  // Counting from a start that moves with an outer loop would shear the dependences.
  const bool start_moves = without(start.variables(), enclosing) != start.variables();
  const bool keeps_origin = stride == 1 || (stride == -1 && start_moves);
  const Index counter = Index::variable(loop.name);
  const Index first = keeps_origin ? start * stride : 0;
  const Index value = keeps_origin ? counter * stride : start + counter * stride;
  variables.iterations[loop.iterator] = value;

  const isl::set candidates = at_most(first, counter);
  const isl::set failures = candidates.subtract(indices.condition(source->getCond()));
  const Index old = Index::variable("#old");
  const isl::set ends = poly::exists(failures, {loop.name});
  loop.domain = candidates.subtract(moved(failures, loop.name, at_most(old, counter)))
                    .intersect(ends)
                    .coalesce();
  loop.tested = equal(counter, first)
                    .unite(moved(loop.domain, loop.name, equal(old + 1, counter)))
                    .coalesce();
  loop.at_start.where = loop.at_start.where.unite(ends.complement());
  // A step that is computed in a wider type is cut back to the iterator's, and so may wrap too.
  const auto* compound = dyn_cast<clang::BinaryOperator>(source->getInc()->IgnoreParens());
  if (indices.wraps(type) ||
      (compound != nullptr && compound->getRHS()->IgnoreImpCasts()->getType().getCanonicalType() !=
                                  syntax.context.IntTy)) {
    indices.require_fits(value, type);
  }
  loop.at_test = indices.take_hazards();
  return loop;
}

}  // namespace tilewright::clang_c
