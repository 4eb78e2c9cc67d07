#include "frontend/c/lift/definitions.h"

#include <span>

#include "ir/core/conditions.h"
#include "ir/core/irregular.h"

namespace tilewright::clang_c {
namespace {

// Conditions that all hold.
using Tests = std::vector<Expr>;

bool holds(const Tests& known, const Expr& test) {
  return std::ranges::any_of(known, [&](const Expr& own) { return expr::same(own, test); });
}

bool fails(const Tests& known, const Expr& test) {
  return holds(known, negation(test)) || std::ranges::any_of(known, [&](const Expr& own) {
           return expr::same(negation(own), test);
         });
}

Tests with(Tests known, const Expr& test) {
  append(known, conjuncts(test));
  return known;
}

// True where one of the guards must hold. `splits` bounds the cases that are told apart.
bool implies_any(const Tests& known, const std::vector<Tests>& guards, int splits = 8) {
  Expr open;
  for (const Tests& guard : guards) {
    const Tests rest = filtered(guard, [&](const Expr& own) { return !holds(known, own); });
    if (rest.empty()) return true;
    if (!open && std::ranges::none_of(rest, [&](const Expr& own) { return fails(known, own); }))
      open = rest.front();
  }
  return open && splits > 0 && implies_any(with(known, open), guards, splits - 1) &&
         implies_any(with(known, negation(open)), guards, splits - 1);
}

bool reads_only_under(const std::string& scalar, const Expr& value, const Tests& known,
                      const std::vector<Tests>& guards) {
  if (value->kind == ExprKind::Load && value->access.tensor == scalar)
    return implies_any(known, guards);
  const std::vector<Expr>& operands = value->operands;
  for (size_t index = 0; index < operands.size(); ++index) {
    const bool is_under_test =
        index > 0 && (value->kind == ExprKind::Select || value->name == "&&");
    if (!reads_only_under(
            scalar, operands[index],
            is_under_test ? with(known, index == 1 ? operands[0] : negation(operands[0])) : known,
            guards))
      return false;
  }
  return true;
}

bool shares_iteration(const Statement& first, const Statement& later) {
  return shared_depth(first, later) == first.loops.size();
}

// True where the first statement's guard gives the same throughout the rest of its iteration.
bool has_steady_guard(std::span<const Statement> rest) {
  const Statement& store = rest.front();
  if (!store.stores_conditionally) return true;
  const Names read = mapped(expr::loads(store.value->operands[0]), &Access::tensor);
  return std::ranges::none_of(rest, [&](const Statement& own) {
    return shares_iteration(store, own) && contains(read, own.target.tensor);
  });
}

}  // namespace

void start_afresh(const std::string& scalar, std::vector<Statement>& statements) {
  const auto stores_under_test = [&](const Statement& own) {
    return own.target.tensor == scalar && own.stores_conditionally;
  };
  if (std::ranges::none_of(statements, stores_under_test)) return;
  std::vector<Statement*> firsts;
  std::vector<const Statement*> stores;  // Those of the latest first one's iteration.
  for (auto own = statements.begin(); own != statements.end(); ++own) {
    if (!own->touches(scalar)) continue;
    if (steers_loops(own->value)) return;
    const bool is_first = firsts.empty() || !shares_iteration(*firsts.back(), *own);
    if (is_first) stores.clear();
    std::vector<Tests> guards;
    for (const Statement* store : stores) {
      if (own->domain.is_subset(store->domain))
        guards.push_back(store->stores_conditionally ? conjuncts(store->value->operands[0])
                                                     : Tests{});
    }
    // The old value that a store keeps is no read.
    Expr value = own->value;
    if (stores_under_test(*own))
      value = expr::select(value->operands[0], value->operands[1], expr::number(value->type, 0));
    if (!reads_only_under(scalar, value, {}, guards)) return;
    if (own->target.tensor != scalar) continue;
    if (is_first) firsts.push_back(&*own);
    if (own->loops == firsts.back()->loops && has_steady_guard({own, statements.end()}))
      stores.push_back(&*own);
  }
  for (Statement* first : firsts) {
    if (!std::exchange(first->stores_conditionally, false)) continue;
    const std::vector<Expr> choice = first->value->operands;
    first->value = expr::select(choice[0], choice[1], expr::number(choice[1]->type, 0));
  }
}

}  // namespace tilewright::clang_c
