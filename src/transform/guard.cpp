#include "ir/borders.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

Index moving_part(const Index& index, const Names& loops) {
  IndexValues zeros;
  for (const std::string& loop : loops) zeros[loop] = 0;
  return index - index.substitute(zeros);
}

// True where `margin` bounds a subscript of `access` that slides a window over its array.
bool bounds_window(const Statement& statement, const Access& access, const Index& margin) {
  const Index moving = moving_part(margin, statement.loops);
  const size_t reductions =
      moving.variables().size() - without(moving.variables(), statement.ignored_loops()).size();
  return reductions > 0 && reductions < moving.variables().size() &&
         std::ranges::any_of(
             access.subscripts,
             [&](const Index& subscript) {
               const Index own = moving_part(subscript, statement.loops);
               return own == moving || own == moving * -1;
             });
}

Expr tests_for(const Statement& statement, const Access& access,
               const std::vector<Index>& margins) {
  Expr tests;
  for (const Index& margin : margins) {
    if (bounds_window(statement, access, margin)) tests = conjunction(tests, test_of(margin));
  }
  return tests;
}

// The statement on a box, or nothing where its domain is not a box less some bounds tests.
std::optional<Statement> with_guards(const Statement& old) {
  const auto margins = margins_of(old.domain);
  if (!old.is_update() || old.stores_conditionally || !margins) return std::nullopt;
  Statement statement = old;
  statement.domain = poly::always();
  Expr inside;
  for (const Index& margin : *margins) {
    if (std::ranges::any_of(expr::loads(old.value), [&](const Access& access) {
          return bounds_window(old, access, margin);
        })) {
      inside = conjunction(inside, test_of(margin));
    } else {
      statement.domain = statement.domain.intersect(at_most(0, margin));
    }
  }
  if (!inside) return std::nullopt;
  const std::function<Expr(const Expr&)> guarded = [&](const Expr& node) -> Expr {
    const Expr own = guard_of(node);
    const Expr tests = own ? conjunction(inside, expr::rewrite(own, guarded))
                           : tests_for(old, node->access, *margins);
    return tests ? expr::with_operands(node, {tests}) : nullptr;
  };
  const Expr value = expr::rewrite(old.value, guarded);
  statement.value = expr::select(inside, value, expr::load(value->type, old.target));
  try {
    for (const std::string& loop : statement.loops) statement.range(loop);
  } catch (const Error&) {
    return std::nullopt;
  }
  return why_not_rectangular(statement) ? std::nullopt : std::optional(statement);
}

// The sizes for which `statement` touches an element that none of `before` does.
isl::set touches_more(const Statement& statement, const std::vector<Statement>& before) {
  isl::set sizes = poly::never();
  for (const Access& access : statement.accesses()) {
    if (access.subscripts.empty()) continue;
    isl::set extra = statement.footprint(access);
    for (const Statement& other : before) {
      for (const Access& own : other.accesses()) {
        const bool is_certain =
            other.name == statement.name || (own == other.target && !other.stores_conditionally);
        if (own.tensor == access.tensor && is_certain) extra = extra.subtract(other.footprint(own));
      }
    }
    sizes = sizes.unite(extra.params());
  }
  return sizes;
}

}  // namespace

void guard(Kernel& kernel, const OpPtr& op) {
  const Nest& nest = as_nest(op);
  if (kernel.is_function || !nest.parts().box.empty() || nest.registers().is_set())
    fail("guard applies to a C region, before it is tiled");
  Nest::Parts parts = nest.parts();
  bool changed = false;
  for (Statement& statement : parts.statements) {
    const auto guarded = with_guards(statement);
    if (!guarded) continue;
    const isl::set unsafe = touches_more(*guarded, statements_in(kernel.body));
    kernel.assumptions = kernel.assumptions.subtract(unsafe).coalesce();
    if (kernel.assumptions.is_disjoint(statement.domain))
      fail("on a box, {} would touch elements that it never does now", statement.name);
    statement = *guarded;
    changed = true;
  }
  if (!changed) fail("no statement of this op skips the part of a window that leaves an array");
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
