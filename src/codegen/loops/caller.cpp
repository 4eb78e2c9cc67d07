#include "codegen/loops/caller.h"

#include "ir/analysis/errors.h"

namespace tilewright::codegen {
namespace {

bool has_node(const Kernel& kernel, const std::function<bool(const Expr&)>& is_wanted) {
  return std::ranges::any_of(statements_in(kernel.body), [&](const Statement& statement) {
    return std::ranges::any_of(expr::nodes(statement.value), is_wanted);
  });
}

}  // namespace

bool computes_floats(const Kernel& kernel) {
  return has_node(kernel, [](const Expr& node) {
    return node->kind != ExprKind::Load &&
           ((node->type.is_float() && !node->operands.empty()) ||
            std::ranges::any_of(node->operands,
                                [](const Expr& own) { return own->type.is_float(); }));
  });
}

Caller::Caller(Unit& unit)
    : unit_(unit),
      // An op from outside may compute anything.
      is_needed_(unit.kernel().is_function || has_parallel_loop(unit.kernel().body) ||
                 may_set_errno(unit.kernel())),
      address_(c::unary("&", unit.variable("caller"))) {}

c::Body Caller::enter() const {
  if (!is_needed_) return {};
  c::Body body = {c::declare("tw_caller", unit_.variable("caller"), std::nullopt),
                  c::evaluate(c::call("tw_enter", {address_}))};
  // Where floating-point traps are on, a C region runs its original loops.
  if (unit_.kernel().is_function) body.push_back(c::evaluate(c::call("tw_hold_modes", {address_})));
  return body;
}

c::Body Caller::leave() const {
  if (!is_needed_) return {};
  c::Body body = report_errors();
  body.push_back(c::evaluate(c::call("tw_leave", {address_})));
  return body;
}

c::Body Caller::report_errors() const {
  const Kernel& kernel = unit_.kernel();
  if (!may_set_errno(kernel)) return {};
  const bool is_dated =
      has_node(kernel, [](const Expr& node) { return sets_errno(node) && !date_of(node).empty(); });
  return {c::evaluate(c::call(is_dated ? "tw_report_latest" : "tw_report_errno", {address_}))};
}

c::Body Caller::on_team(const c::Expr& team, const c::Body& share) const {
  const c::Expr member = c::unary("&", unit_.variable("member"));
  c::Body inside = {c::declare("tw_member", unit_.variable("member"), std::nullopt),
                    c::evaluate(c::call("tw_join_team", {address_, member}))};
  append(inside, share);
  append(inside, report_errors());
  inside.push_back(c::evaluate(c::call("tw_leave_team", {address_, member})));

  // Threads that the source starts too take signals as they would there.
  const c::Expr takes_signals = c::number(unit_.kernel().needs_threads ? 1 : 0);
  c::Body body = report_errors();
  append(body, {c::evaluate(c::call("tw_prepare_team", {address_, team, takes_signals})),
                c::openmp("parallel num_threads({})", {team}), c::block(inside),
                // OpenMP's library may have set it.
                c::assign(c::unary("*", c::call("tw_errno", {})), c::number(0))});
  return body;
}

}  // namespace tilewright::codegen
