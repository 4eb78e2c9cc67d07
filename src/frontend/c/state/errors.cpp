#include "frontend/c/state/errors.h"

#include <cmath>

#include "ir/analysis/errors.h"
#include "ir/core/conditions.h"
#include "ir/core/math_functions.h"

namespace tilewright::clang_c {
namespace {

size_t count_data_tests(const Expr& condition) {
  return filtered(conjuncts(condition), std::not_fn(has_only_tests)).size();
}

bool is_square(const Expr& node) {
  const std::vector<Expr>& operands = node->operands;
  if (node->name == "*") return node->type.is_float() && expr::same(operands[0], operands[1]);
  return node->name == "pow" && operands[1]->kind == ExprKind::Literal && operands[1]->real == 2;
}

// It may be NaN.
bool is_never_negative(const Expr& node) {
  if (!node->type.is_float()) return false;
  if (node->kind == ExprKind::Literal) return node->real >= 0 && !std::signbit(node->real);
  if (node->kind == ExprKind::Call && (node->name == "fabs" || node->name == "exp")) return true;
  const bool keeps_sign =
      node->kind == ExprKind::Cast || (node->kind == ExprKind::Binary && node->name != "-");
  return is_square(node) || (keeps_sign && std::ranges::all_of(node->operands, is_never_negative));
}

// Notes the fewest tests on data that each call stands under.
void find_calls(const Expr& node, size_t tests, std::map<int64_t, size_t>& fewest) {
  if (node->kind == ExprKind::Load) return;
  if (sets_errno(node)) {
    const auto known = fewest.try_emplace(node->integer, tests).first;
    known->second = std::min(known->second, tests);
  }
  for (size_t index = 0; index < node->operands.size(); ++index) {
    size_t more = 0;
    if (is_conditional(node, index)) {
      const Expr& condition = node->operands[0];
      more = count_data_tests(index == 2 || node->name == "||" ? negation(condition) : condition);
    }
    find_calls(node->operands[index], tests + more, fewest);
  }
}

// A call that repeats with the same arguments is dated by its last run, so that it can be packed.
Index date_in(const std::vector<Statement>& all, const Statement& statement, const Expr& call,
              const std::string& loop) {
  const auto changes = [&](const Access& access) {
    return std::ranges::any_of(
        all, [&](const Statement& own) { return own.target.tensor == access.tensor; });
  };
  const bool repeats =
      !expr::uses(call, loop) && std::ranges::none_of(expr::loads(call), changes) &&
      contains(certain_nodes(statement.value), call) && !why_not_rectangular(statement);
  return repeats ? statement.range(loop).end - 1 : Index::variable(loop);
}

// Equal calls become equal nodes again. `all` is empty where no dates are needed.
Expr with_dates(const std::vector<Statement>& all, const Statement& statement, const Expr& value) {
  return expr::rewrite(value, [&](const Expr& node) -> Expr {
    if (!sets_errno(node)) return nullptr;
    std::vector<Expr> operands =
        mapped(node->operands, [&](const Expr& own) { return with_dates(all, statement, own); });
    for (size_t level = 0; !all.empty() && level < statement.ranks.size(); ++level) {
      operands.push_back(expr::index_value(kInt, statement.ranks[level]));
      operands.push_back(
          expr::index_value(kInt, level < statement.loops.size()
                                      ? date_in(all, statement, node, statement.loops[level])
                                      : Index(node->integer)));
    }
    ExprNode call = *node;
    call.integer = 1;
    return expr::with_operands(std::make_shared<const ExprNode>(std::move(call)), operands);
  });
}

// Idle lanes raise flags that the source does not. C allows that, unless it is told otherwise.
void require_flags_unread(const Syntax& syntax, const std::vector<Statement>& statements) {
  const bool has_floats = std::ranges::any_of(statements, [](const Statement& statement) {
    return std::ranges::any_of(expr::nodes(statement.value),
                               [](const Expr& node) { return node->type.is_float(); });
  });
  for (const char* name : {"fetestexcept", "fegetexceptflag"}) {
    for (const clang::NamedDecl* function :
         syntax.context.getTranslationUnitDecl()->lookup(&syntax.context.Idents.get(name))) {
      if (has_floats && function->isReferenced())
        fail(
            "this file calls '{}', and tiles may raise other flags; move the loops to another file",
            name);
    }
  }
}

}  // namespace

Expr LibraryCalls::note(const clang::CallExpr* call, const Expr& value, const Expr& guard) {
  const auto [domain, range] = errors_of(value->name);
  // Compilers make a product of a square.
  if ((!domain && !range) || is_square(value) ||
      (value->name == "sqrt" && is_never_negative(value->operands[0])))
    return value;
  const size_t number = position_of(mapped(calls_, &Call::source), call);
  if (number == calls_.size()) calls_.push_back({call, SIZE_MAX});
  calls_[number].tests = std::min(calls_[number].tests, count_data_tests(guard));
  ExprNode node = *value;
  node.integer = static_cast<int64_t>(number) + 1;
  return std::make_shared<const ExprNode>(std::move(node));
}

void LibraryCalls::settle(const Syntax& syntax, std::vector<Statement>& statements) const {
  require_flags_unread(syntax, statements);
  std::map<int64_t, size_t> fewest;
  MathErrors all;
  for (const Statement& statement : statements) {
    find_calls(statement.value, 0, fewest);
    for (const Expr& node : filtered(expr::nodes(statement.value), sets_errno)) {
      all.domain = all.domain || errors_of(node->name).domain;
      all.range = all.range || errors_of(node->name).range;
    }
  }
  for (size_t number = 0; number < calls_.size(); ++number) {
    const auto found = fewest.find(static_cast<int64_t>(number) + 1);
    if (found == fewest.end() || found->second > calls_[number].tests) {
      syntax.decline(calls_[number].source->getExprLoc(),
                     "this call may set errno where its value is not used; make it only there");
    }
  }
  const std::vector<Statement> dated =
      all.domain && all.range ? statements : std::vector<Statement>{};
  for (Statement& statement : statements)
    statement.value = with_dates(dated, statement, statement.value);
}

}  // namespace tilewright::clang_c
