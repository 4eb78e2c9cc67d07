#include "ir/core/conditions.h"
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

// True where `margin` ties a reduction to the place of the result.
bool bounds_window(const Statement& statement, const Index& margin) {
  const Names moving = moving_part(margin, statement.loops).variables();
  const size_t places = without(moving, statement.ignored_loops()).size();
  return places > 0 && places < moving.size();
}

bool bounds_subscript(const Statement& statement, const Access& access, const Index& margin) {
  const Index moving = moving_part(margin, statement.loops);
  return std::ranges::any_of(access.subscripts, [&](const Index& subscript) {
    const Index own = moving_part(subscript, statement.loops);
    return own == moving || own == moving * -1;
  });
}

// Where a window of fixed width starts, if the reduction at `level` runs over one that moves.
std::optional<Index> window_start(const Statement& statement, size_t level) {
  const std::string& loop = statement.loops[level];
  const Names inner(statement.loops.begin() + static_cast<ptrdiff_t>(level) + 1,
                    statement.loops.end());
  if (statement.target.uses(loop)) return std::nullopt;
  const auto margins =
      margins_of(poly::exists(statement.domain, inner)).value_or(std::vector<Index>{});
  std::optional<Index> start;
  for (const Index& lower : margins) {
    const Index moving = moving_part(lower, statement.loops);
    const bool is_closed =
        lower.step(loop) == 1 && std::ranges::any_of(margins, [&](const Index& upper) {
          return moving_part(upper, statement.loops) == moving * -1;
        });
    // The loop's own bounds are the narrower ones where they are constants.
    if (is_closed && moving == Index::variable(loop) && statement.range(loop).extent().constant())
      return std::nullopt;
    if (!is_closed || moving == Index::variable(loop) || !bounds_window(statement, lower)) continue;
    const bool is_array_bound = std::ranges::any_of(
        expr::loads(statement.value),
        [&](const Access& access) { return bounds_subscript(statement, access, lower); });
    if (!is_array_bound) start = Index::variable(loop) - moving;
  }
  return start;
}

// Lets each such reduction count from its window's start, which changes no order.
bool count_from_windows(std::vector<Statement>& statements) {
  bool changed = false;
  for (size_t index = 0; index < statements.size(); ++index) {
    for (size_t level = 0; level < statements[index].loops.size(); ++level) {
      const Statement leader = statements[index];
      const std::optional<Index> start =
          leader.is_update() ? window_start(leader, level) : std::nullopt;
      if (!start || std::ranges::none_of(expr::loads(leader.value), [&](const Access& own) {
            return own.uses(leader.loops[level]);
          }))
        continue;
      const std::string& loop = leader.loops[level];
      for (Statement& statement : statements) {
        if (shared_depth(statement, leader) > level)
          statement = statement.substituted({{loop, Index::variable(loop) + *start}});
      }
      changed = true;
    }
  }
  return changed;
}

// The statement on a box, or nothing where its domain is not a box less the bounds tests of
// windows, which `all` read.
std::optional<Statement> with_guards(const Statement& old, const std::vector<Statement>& all) {
  const auto margins = margins_of(old.domain);
  if (!old.is_update() || old.stores_conditionally || !margins) return std::nullopt;
  Statement statement = old;
  statement.domain = poly::always();
  std::vector<Index> tests;
  for (const Index& margin : *margins) {
    const auto reads_window = [&](const Statement& other) {
      return other.loops == old.loops &&
             std::ranges::any_of(expr::loads(other.value), [&](const Access& access) {
               return bounds_subscript(other, access, margin);
             });
    };
    if (bounds_window(old, margin) && std::ranges::any_of(all, reads_window)) {
      tests.push_back(margin);
    } else {
      statement.domain = statement.domain.intersect(at_most(0, margin));
    }
  }
  if (tests.empty()) return std::nullopt;
  append(statement.origin.margins, tests);
  // A loop's own bound is lost where a test implies it.
  for (const std::string& loop : old.loops) {
    const Index counter = Index::variable(loop);
    const auto has_bound = [&](int64_t sign) {
      return std::ranges::any_of(*margins, [&](const Index& own) {
        return own.step(loop).offset() * sign > 0 && !contains(tests, own);
      });
    };
    if (!has_bound(1))
      statement.domain = statement.domain.intersect(at_most(old.range(loop).begin, counter));
    if (!has_bound(-1))
      statement.domain = statement.domain.intersect(less(counter, old.range(loop).end));
  }
  const auto all_of = [](const std::vector<Index>& own) {
    Expr condition;
    for (const Index& margin : own) condition = conjunction(condition, test_of(margin));
    return condition;
  };
  const std::function<Expr(const Expr&)> guarded = [&](const Expr& node) -> Expr {
    const Expr own = guard_of(node);
    const Expr needed = own ? conjunction(all_of(tests), expr::rewrite(own, guarded))
                            : all_of(filtered(tests, [&](const Index& margin) {
                                return bounds_subscript(old, node->access, margin);
                              }));
    return needed ? expr::with_operands(node, {needed}) : nullptr;
  };
  const Expr value = expr::rewrite(old.value, guarded);
  statement.value = expr::select(all_of(tests), value, expr::load(value->type, old.target));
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
        const bool is_stored = own == other.target && !other.stores_conditionally;
        const bool is_certain =
            is_stored || (other.name == statement.name && access != statement.target);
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
  if (!kernel.has_original_loops || !nest.parts().box.empty() || nest.registers().is_set())
    refuse(Reason::Form, "guard applies to a C region, before it is tiled");
  Nest::Parts parts = nest.parts();
  bool changed = count_from_windows(parts.statements);
  const std::vector<Statement> all = parts.statements;
  for (Statement& statement : parts.statements) {
    const auto guarded = with_guards(statement, all);
    if (!guarded) continue;
    const isl::set unsafe = touches_more(*guarded, statements_in(kernel.body));
    // Leaving out the sizes for which it never runs keeps the test short.
    const isl::set busy = poly::exists(statement.domain, statement.loops);
    if (!unsafe.is_disjoint(kernel.assumptions))
      kernel.assumptions = kernel.assumptions.intersect(busy).subtract(unsafe).coalesce();
    if (kernel.assumptions.is_disjoint(statement.domain))
      refuse(Reason::Dependence, "on a box, {} would touch elements that it never does now",
             statement.name);
    statement = *guarded;
    changed = true;
  }
  if (!changed)
    refuse(Reason::Form, "no statement of this op skips the part of a window that leaves an array");
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
