#include <span>

#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

constexpr int64_t kMostTerms = 64;

// `value` after the steps of these reductions.
Expr after_steps(const Statement& update, std::span<const std::string> loops, IndexValues at,
                 Expr value) {
  if (loops.empty()) {
    return expr::rewrite(expr::substitute(update.value, at), [&](const Expr& node) {
      return node->access == update.target ? value : nullptr;
    });
  }
  for (int64_t step = 0; step < update.range(loops.front()).end.offset(); ++step) {
    at[loops.front()] = step;
    value = after_steps(update, loops.subspan(1), at, value);
  }
  return value;
}

}  // namespace

void write_out(Kernel& kernel, const OpPtr& op) {
  const Nest& nest = as_nest(op);
  const std::vector<Statement>& statements = nest.statements();
  if (!kernel.is_function || !is_as_written(nest) || statements.size() != 2 ||
      !statements.front().is_initializer() || statements.front().target != statements.back().target)
    refuse(Reason::Form, "write_out needs an untiled equation with one reduction");
  const Statement& update = statements.back();
  if (update.value->kind == ExprKind::Select)
    refuse(
        Reason::Limit,
        "a minimum or maximum cannot be written out, since its text would double with each term");
  const Names loops = update.ignored_loops();
  int64_t terms = 1;
  for (const std::string& loop : loops) {
    terms *= std::clamp<int64_t>(update.range(loop).extent().constant().value_or(INT64_MAX), 1,
                                 kMostTerms + 1);
    if (terms > kMostTerms)
      refuse(Reason::Form,
             "only a reduction of a constant number of terms, up to {}, can be written out",
             kMostTerms);
  }
  Statement whole = statements.front();
  whole.name = update.name;
  kernel.dissolved.push_back(update.origin.statement);
  whole.value = after_steps(update, loops, {}, whole.value);
  replace_op(kernel, op, Nest::make({.statements = {whole}}));
}

}  // namespace tilewright::transform
