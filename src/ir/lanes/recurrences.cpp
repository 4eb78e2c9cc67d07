#include "ir/lanes/recurrences.h"

#include "ir/analysis/errors.h"
#include "ir/analysis/reductions.h"
#include "ir/core/borders.h"
#include "ir/core/conditions.h"
#include "ir/core/ranges.h"

namespace tilewright {
namespace {

using Statements = std::span<const Statement>;

bool is_load_of(const Expr& node, const Access& access) {
  return node->kind == ExprKind::Load && node->access == access;
}

size_t count_loads(const Expr& value, const std::string& tensor) {
  return filtered(expr::nodes(value),
                  [&](const Expr& own) {
                    return own->kind == ExprKind::Load && own->access.tensor == tensor;
                  })
      .size();
}

size_t count_loads(Statements statements, const std::string& tensor) {
  size_t count = 0;
  for (const Statement& own : statements) count += count_loads(own.value, tensor);
  return count;
}

const Statement* only_writer(Statements statements, const std::string& tensor) {
  const auto writes = [&](const Statement& own) { return own.target.tensor == tensor; };
  return std::ranges::count_if(statements, writes) == 1 ? &*std::ranges::find_if(statements, writes)
                                                        : nullptr;
}

// The sum may pass through any integers that hold its low `bits`.
Expr without_addend(const Expr& node, const Access& carried, int bits) {
  if (node->type.is_float() || node->type.bits < bits) return nullptr;
  if (is_load_of(node, carried)) return guard_of(node) ? nullptr : expr::integer(node->type, 0);
  const bool is_binary = node->kind == ExprKind::Binary;
  size_t sides = node->kind == ExprKind::Cast || (is_binary && node->name == "-") ? 1 : 0;
  if (is_binary && node->name == "+") sides = 2;
  for (size_t side = 0; side < sides; ++side) {
    std::vector<Expr> operands = node->operands;
    operands[side] = without_addend(operands[side], carried, bits);
    if (operands[side]) return expr::with_operands(node, operands);
  }
  return nullptr;
}

Expr without_guards(const Expr& value) {
  return expr::rewrite(value, [](const Expr& own) {
    return guard_of(own) ? expr::with_operands(own, {}) : nullptr;
  });
}

class SearchFinder {
 public:
  SearchFinder(Statements statements, const std::string& loop)
      : statements_(statements), loop_(loop) {}

  std::optional<Search> at(const Statement& update) const {
    if (!keeps_or_replaces(update)) return std::nullopt;
    const Expr& condition = update.value->operands[0];
    const Statement* tester = condition->kind == ExprKind::Load && !guard_of(condition)
                                  ? only_writer(statements_, condition->access.tensor)
                                  : nullptr;
    if (tester != nullptr &&
        (tester->target != condition->access || tester >= &update || tester->loops.back() != loop_))
      return std::nullopt;
    auto search = compared(tester != nullptr ? tester->value : condition, update);
    if (!search) return std::nullopt;
    for (const Statement& own : statements_) {
      // A test that is spelled out must see the old best.
      const bool is_in_time = tester != nullptr ? tester < &own : &own <= &update;
      if (is_in_time && keeps_or_replaces(own) && expr::same(own.value->operands[0], condition))
        search->statements.push_back(&own);
    }
    return is_alone(*search, tester) ? with_tester(*search, tester) : std::nullopt;
  }

 private:
  // Only the last winner runs, so the others must leave no trace.
  bool keeps_or_replaces(const Statement& own) const {
    return own.loops.back() == loop_ && !may_set_errno(own.value) && !own.target.uses(loop_) &&
           own.value->kind == ExprKind::Select && is_load_of(own.value->operands[2], own.target) &&
           only_writer(statements_, own.target.tensor) == &own;
  }

  static std::optional<Search> compared(const Expr& test, const Statement& update) {
    if (!expr::is_comparison(test) || test->name == "==" || test->name == "!=") return std::nullopt;
    const Type type = update.value->type;
    const auto narrow = [&](const Expr& own) {
      const bool widens = own->kind == ExprKind::Cast && own->operands[0]->type == type &&
                          !type.is_float() && !own->type.is_float() &&
                          fits(range_of(type), own->type);
      return widens ? own->operands[0] : own;
    };
    for (const size_t side : {0, 1}) {
      const Expr candidate = narrow(test->operands[side]);
      const Expr best = narrow(test->operands[1 - side]);
      if (is_load_of(best, update.target) && !guard_of(best) && !has_guards(candidate) &&
          expr::same(candidate, without_guards(update.value->operands[1])))
        return Search{update.target, candidate, test->name.starts_with('<') == (side == 0),
                      test->name.size() == 1};
    }
    return std::nullopt;
  }

  // True where nothing else sees what the search has found so far, or whether it has just found it.
  bool is_alone(const Search& search, const Statement* tester) const {
    const std::string& best = search.best.tensor;
    size_t in_tests = tester != nullptr ? 1 : 0;
    size_t flags = 0;
    for (const Statement* own : search.statements) {
      const std::vector<Expr>& choice = own->value->operands;
      if (tester == nullptr) in_tests += count_loads(choice[0], best);
      if (tester != nullptr) flags += count_loads(own->value, tester->target.tensor);
      if (count_loads(without_guards(choice[1]), best) != 0 ||
          (tester != nullptr && count_loads(without_guards(choice[1]), tester->target.tensor) != 0))
        return false;
      // A guard there repeats the test.
      in_tests += count_loads(choice[1], best) + count_loads(choice[2], best);
      if (own->target != search.best && count_loads(statements_, own->target.tensor) != 1)
        return false;
    }
    return count_loads(search.candidate, best) == 0 && count_loads(statements_, best) == in_tests &&
           (tester == nullptr || count_loads(statements_, tester->target.tensor) == flags);
  }

  // The candidate must mean the same in the test and in the update.
  std::optional<Search> with_tester(Search search, const Statement* tester) const {
    if (tester != nullptr) search.statements.insert(search.statements.begin(), tester);
    const bool is_settled = std::ranges::none_of(statements_, [&](const Statement& own) {
      return &own >= search.statements.front() &&
             count_loads(search.candidate, own.target.tensor) != 0;
    });
    return is_settled ? std::optional(search) : std::nullopt;
  }

  Statements statements_;
  const std::string& loop_;
};

}  // namespace

bool sums_over(const Statement& statement, const std::string& loop) {
  if (statement.target.uses(loop) || statement.value->type.is_float()) return false;
  const auto reduction = as_reduction(statement);
  return reduction && reduction->combiner != Combiner::Product;
}

Names summed_tensors(Statements statements, const std::string& loop) {
  Names tensors;
  for (const Statement& own : statements) {
    const auto reduction = sums_over(own, loop) ? as_reduction(own) : std::nullopt;
    if (!reduction) continue;
    const std::string& tensor = own.target.tensor;
    const auto is_apart = [&](const Statement& other) {
      return &other == &own || !other.touches(tensor);
    };
    if (std::ranges::all_of(statements, is_apart) && count_loads(reduction->term, tensor) == 0)
      tensors.push_back(tensor);
  }
  return tensors;
}

Expr term_of(const Expr& value, const Access& carried) {
  const Expr term = without_addend(value, carried, value->type.bits);
  return term && !contains(expr::loads(term), carried) ? term : nullptr;
}

std::vector<Scan> scans_in(Statements statements, const std::string& loop) {
  const Names sums = summed_tensors(statements, loop);
  std::vector<Scan> scans;
  for (const Statement& own : statements) {
    const std::string& tensor = own.target.tensor;
    if (own.value->type.is_float() || own.stores_conditionally || contains(sums, tensor) ||
        !own.reads(tensor) || only_writer(statements, tensor) != &own)
      continue;
    const Access carried = expr::substitute(own.target, {{loop, Index::variable(loop) - 1}});
    const Expr term = term_of(interior_of(own.value, {loop}).value, carried);
    if (term && (own.target.uses(loop) || count_loads(term, tensor) == 0))
      scans.push_back({&own, carried});
  }
  return scans;
}

std::vector<Search> searches_in(Statements statements, const std::string& loop) {
  const Names sums = summed_tensors(statements, loop);
  std::vector<Search> searches;
  for (const Statement& own : statements) {
    const auto search =
        contains(sums, own.target.tensor) ? std::nullopt : SearchFinder(statements, loop).at(own);
    if (search) searches.push_back(*search);
  }
  return searches;
}

std::vector<std::vector<Access>> handed_on(Statements statements, const std::string& loop) {
  Names tensors = summed_tensors(statements, loop);
  const std::vector<Scan> scans = scans_in(statements, loop);
  for (const Scan& scan : scans) {
    if (!scan.carried.uses(loop)) tensors.push_back(scan.carried.tensor);
  }
  for (const Search& search : searches_in(statements, loop)) {
    for (const Statement* own : search.statements) {
      if (own->is_update()) tensors.push_back(own->target.tensor);
    }
  }
  return mapped(statements, [&](const Statement& own) {
    return filtered(own.accesses(), [&](const Access& access) {
      const auto scan = std::ranges::find(scans, &own, &Scan::statement);
      return contains(tensors, access.tensor) || (scan != scans.end() && scan->carried == access);
    });
  });
}

}  // namespace tilewright
