// The part of Statements for loops that data ends. Their statements run under a condition that
// fails from then on, and that tells the code generator to leave the loop.

#include "frontend/c/lift/statements.h"
#include "ir/core/conditions.h"
#include "ir/core/irregular.h"

namespace tilewright::clang_c {

// The condition of an open loop, where it reads nothing that changes. Else null.
Expr Statements::steady_test(const LoopSyntax& source, const Loop& loop) {
  if (loop.end != Loop::End::Open || source.test == nullptr || breaks(source.body) ||
      isa<clang::DoStmt>(source.whole))
    return nullptr;
  const Scoped known(lifting_.known);
  const Scoped outside(lifting_.reach);
  Reach& reach = lifting_.reach;
  reach.loops.push_back(loop.name);
  reach.open_loops.push_back(loop.name);
  const Index count = Index::variable(loop.name);
  loops_.set_variables(loop, count);
  const Expr test = values_.condition(source.test).holds;
  DataSubscripts& data = values_.data();
  data.follow_variables(test);
  if (!data.is_steady(test)) return nullptr;

  const auto under_guard = [&](const Expr& value) {
    return reach.guard ? expr::select(reach.guard, value, expr::number(value->type, 0)) : value;
  };
  // `e < end`, with `e` counting up by one, has `end - e` iterations.
  const Loop::Induction* counter = loop.inductions.empty() ? nullptr : &loop.inductions.front();
  const Expr now = counter == nullptr || counter->advance != 1
                       ? nullptr
                       : lifting_.known.at(counter->variable).value;
  const bool compares_it =
      now && (test->name == "<" || (test->name == "<=" && !indices_.wraps(now->type))) &&
      !expr::uses(test->operands[1], loop.name) && expr::same(test->operands[0], now);
  if (!compares_it) return under_guard(test);
  const Expr first = counter->start.value;
  const Expr& end = test->operands[1];
  Expr trips = expr::binary("-", expr::cast(kIndexType, end), expr::cast(kIndexType, first));
  if (test->name == "<=") trips = expr::binary("+", trips, expr::integer(kIndexType, 1));
  if (now->type == kAddressType)
    trips = expr::select(expr::binary("<", first, end), trips, expr::integer(kIndexType, 0));
  return expr::binary("<", expr::index_value(kIndexType, count), under_guard(trips));
}

void Statements::keep_counters(clang::SourceLocation at) {
  for (const auto& [variable, element] :
       exit_ ? exit_->counters : std::map<Declaration, Access>{}) {
    const Expr value = values_.current(variable).value;
    if (!value) variables_.lose_track(variable, at);
    stores_.add(element, value, at);
  }
}

// A scalar that is stored under a condition would seem to pass its value from one run of the loop
// to the next.
void Statements::clear_temporaries(const LoopSyntax& source, Stores::Gap gap, size_t first_buffer) {
  const Kernel& kernel = lifting_.kernel();
  const Names buffers = kernel.body.buffer_names();
  std::vector<Access> cleared;
  for (const Statement& statement : std::span(stores_.statements()).subspan(gap.index)) {
    const Access& target = statement.target;
    if (statement.loops.size() == gap.next.loops.size() || !target.subscripts.empty() ||
        !contains(buffers, target.tensor))
      continue;
    const Path* path = tensors_.path_of(target.tensor);
    const bool is_dead =
        path == nullptr
            ? position_of(buffers, target.tensor) >= first_buffer
            : declares(source.body, path->root) ||
                  (path->is_variable && !variables_.is_callees(path->root) && !callee_ &&
                   !changes(source.start, path->root) && !declares(source.start, path->root) &&
                   !lifting_.liveness.is_live_before(path->root, source.whole->getSourceRange()));
    if (is_dead) add_once(cleared, target);
  }
  for (const Access& own : cleared)
    stores_.fill(gap, own, expr::number(kernel.tensors.at(own.tensor).type, 0));
}

void Statements::iterate_until_exit(const LoopSyntax& source, const Loop& loop) {
  const clang::SourceLocation at = source.whole->getBeginLoc();
  Reach& reach = lifting_.reach;
  const Expr steady = steady_test(source, loop);
  const auto flag = [&](const std::string& name, Type type) {
    Access own = tensors_.temporary(name, type);
    lifting_.flags.push_back(own.tensor);
    return own;
  };
  const Scoped enclosing(exit_, std::optional(EarlyExit{}));
  EarlyExit exit;
  for (const Loop::Induction& own : loop.inductions) {
    if (own.start.value && !declares(source.whole, own.variable))
      exit.counters[own.variable] =
          flag(own.variable->getNameAsString() + "_end", own.start.value->type);
  }
  if (!steady) {
    exit.goes_on = flag("goes_on", kInt);
    set_flag(exit.goes_on, expr::integer(kInt, 1), at);
  }
  exit_ = exit;
  keep_counters(at);
  const Stores::Gap gap = stores_.leave_gap(at);
  const size_t first_buffer = lifting_.kernel().body.buffers.size();

  stores_.in_loop(loop.name, loop.domain, [&] {
    const bool is_open = loop.end == Loop::End::Open;
    const Expr goes_on = steady ? nullptr : expr::load(kInt, exit.goes_on);
    const Exit end{loop.name, steady ? steady : goes_on, is_open};
    if (is_open) reach.open_loops.push_back(loop.name);
    reach.guard = conjunction(conjunction(reach.guard, end.value()), goes_on);
    reach.is_certain = false;
    const Index count = Index::variable(loop.name) - loop.first;
    loops_.set_variables(loop, count, true);
    if (steady && end.trips()) {
      const Expr& counter = lifting_.known.at(loop.inductions.front().variable).value;
      if (counter->kind == ExprKind::Cast) values_.data().equate(counter, counter->operands[0]);
    }
    const auto test = [&] {
      if (!steady && source.test != nullptr)
        stores_.add(exit.goes_on, values_.condition(source.test).holds, at);
    };
    const bool tests_last = isa<clang::DoStmt>(source.whole);
    if (!tests_last) test();
    run({source.body});
    if (source.step != nullptr) values_.run(source.step);
    loops_.confirm_inductions(loop, count + 1);
    keep_counters(at);
    if (tests_last) test();
  });
  clear_temporaries(source, gap, first_buffer);

  loops_.set_variables(loop, std::nullopt);
  for (const auto& [variable, element] : exit.counters)
    lifting_.known[variable] = {
        expr::load(lifting_.kernel().tensors.at(element.tensor).type, element)};
  for (const Declaration variable : loop.changed) {
    if (!variables_.is_inner(variable)) changed(variable, at);
  }
  std::erase_if(lifting_.known,
                [&](const auto& entry) { return declares(source.whole, entry.first); });
}

}  // namespace tilewright::clang_c
