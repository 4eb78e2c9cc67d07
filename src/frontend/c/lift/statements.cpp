#include "frontend/c/lift/statements.h"

#include "frontend/c/lift/blocks.h"
#include "frontend/c/syntax/sequencing.h"
#include "ir/core/conditions.h"
#include "ir/core/irregular.h"

namespace tilewright::clang_c {
namespace {

const clang::Stmt* without_braces(const clang::Stmt* statement) {
  const auto* block = dyn_cast_or_null<clang::CompoundStmt>(statement);
  return block != nullptr && block->size() == 1 ? without_braces(block->body_front()) : statement;
}

bool may_store(const clang::Stmt* code) {
  return std::ranges::any_of(descendants(code), [](const clang::Stmt* node) {
    const auto* call = dyn_cast<clang::CallExpr>(node);
    return changed_object(node) != nullptr || (call != nullptr && Calls::may_store(call));
  });
}

// `statement`, where it assigns one number and does nothing more.
const clang::BinaryOperator* lone_assignment(const clang::Stmt* statement) {
  const auto* assignment = dyn_cast_or_null<clang::BinaryOperator>(without_braces(statement));
  const bool is_alone = assignment != nullptr && assignment->isAssignmentOp() &&
                        assignment->getType()->isRealType() &&
                        !assignment->getType()->isFloat16Type() &&
                        !assignment->getRHS()->getType()->isAnyComplexType() &&
                        !may_store(assignment->getLHS()) && !may_store(assignment->getRHS());
  return is_alone ? assignment : nullptr;
}

// True where every path through `statement` is one assignment to the object that `text` names.
bool only_assigns(const Syntax& syntax, const clang::Stmt* statement, const std::string& text) {
  if (const auto* choice = dyn_cast_or_null<clang::IfStmt>(without_braces(statement))) {
    return !may_store(choice->getCond()) && only_assigns(syntax, choice->getThen(), text) &&
           only_assigns(syntax, choice->getElse(), text);
  }
  const clang::BinaryOperator* assignment = lone_assignment(statement);
  return assignment != nullptr && syntax.text_of(assignment->getLHS()) == text;
}

void refuse_jump(const Syntax& syntax, const clang::Stmt* node) {
  const clang::SourceLocation at = node->getBeginLoc();
  if (isa<clang::SwitchStmt>(node))
    syntax.decline(at, "'switch' is not modelled; write it with 'if', or move it out of the loops");
  if (isa<clang::GotoStmt, clang::IndirectGotoStmt, clang::ReturnStmt>(node)) {
    syntax.decline(at,
                   "a jump makes the number of iterations unknown; put the limit in the loop's "
                   "test, or skip the rest with 'if'");
  }
}

}  // namespace

Statements::Statements(Lifting& lifting, Variables& variables, Inputs& inputs, Tensors& tensors,
                       Indices& indices, Stores& stores)
    : lifting_(lifting),
      syntax_(lifting.syntax),
      variables_(variables),
      tensors_(tensors),
      indices_(indices),
      stores_(stores),
      values_(lifting, variables, inputs, tensors, indices, *this),
      calls_(lifting, variables, inputs, values_),
      loops_(lifting, variables, inputs, indices, values_),
      fills_(lifting, variables, indices, values_, stores),
      live_outs_(lifting, variables, inputs, tensors, stores) {}

void Statements::lift_region() {
  const Pending& statements = lifting_.scop.statements;
  for (const clang::Stmt* statement : statements) {
    for (const clang::Stmt* node : descendants(statement)) refuse_jump(syntax_, node);
    require_one_order(syntax_, statement);
    if (continues(statement) || breaks(statement))
      syntax_.decline(statement->getBeginLoc(),
                      "a 'continue' or a 'break' leaves the region; put the marks around its loop");
  }
  run({statements.rbegin(), statements.rend()});
  stores_.settle();
  live_outs_.add_statements();
}

void Statements::store(const Access& target, Expr value, clang::SourceLocation at) {
  stores_.add(target, std::move(value), at);
}

// Every bin gets a term, of which all but one are zero.
void Statements::count(const Address& place, clang::QualType type, const Expr& amount,
                       clang::SourceLocation at) {
  const DataSubscripts::Bins bins = values_.data().bins_of(place, at);
  const Access target = values_.target(bins.place, type, at);
  stores_.in_loop(bins.loop, inside(Index::variable(bins.loop), bins.range), [&] {
    const Count count{bins.picked, amount, std::exchange(lifting_.reach.guard, nullptr)};
    stores_.add(target, expr::binary("+", expr::load(amount->type, target), count.term(bins.loop)),
                at);
  });
}

void Statements::changed(Declaration variable, clang::SourceLocation at) {
  if (!counted_.contains(variable)) live_outs_.note(variable, values_.current(variable), at);
}

Known Statements::call(const clang::CallExpr* call) {
  const clang::FunctionDecl* function = calls_.definition(call);
  if (function == nullptr)
    return fills_.lift_memory_function(call) ? Known{} : Known{calls_.from_library(call)};
  if (Calls::is_expression(function)) return calls_.inlined(call, function);
  const Reach& reach = lifting_.reach;
  const clang::SourceLocation at = call->getExprLoc();
  const std::string name = function->getNameAsString();
  if (reach.is_in_operand || reach.is_in_test || reach.is_probe || values_.inlined != nullptr)
    syntax_.decline(at,
                    "'{}' has loops or stores, and is called under a condition; call it in a "
                    "statement of its own",
                    name);
  if (values_.reads_back)
    syntax_.decline(
        at, "'{}' may change what this expression has assigned; call it in a statement of its own",
        name);
  // One copy of a whole nest serves all its callers.
  if (!lifting_.scop.is_marked && loop_depth(function->getBody()) > 1)
    syntax_.decline(
        at, "'{}' holds a nest of its own; mark the loops around the call to take them together",
        name);
  Callee callee{reach.loops.size()};
  if (!function->getReturnType()->isVoidType())
    callee.result =
        tensors_.temporary(name + "_result", syntax_.type_of(function->getReturnType(), at));
  return calls_.with_arguments(call, function, false, [&]() -> Known {
    const Scoped inside(callee_, std::optional(callee));
    run({function->getBody()});
    return {callee.result ? expr::load(syntax_.type_of(call), *callee.result) : nullptr};
  });
}

void Statements::leave(const clang::ReturnStmt* exit) {
  if (!callee_ || callee_->depth != lifting_.reach.loops.size()) refuse_jump(syntax_, exit);
  if (exit->getRetValue() == nullptr) return;
  if (const auto result = callee_ ? callee_->result : std::nullopt) {
    stores_.add(*result, values_.value(exit->getRetValue()), exit->getReturnLoc());
  } else {
    values_.run(exit->getRetValue());
  }
}

void Statements::simple(const clang::Stmt* statement) {
  if (const auto counted = LoopSyntax::of(statement)) {
    loop(*counted);
  } else if (const auto* declaration = dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* declared : declaration->decls()) fills_.declare(declared);
  } else if (const auto* expression = dyn_cast<clang::Expr>(statement)) {
    values_.run(expression);
  } else if (!isa<clang::NullStmt>(statement)) {
    refuse_jump(syntax_, statement);
    syntax_.decline(statement->getBeginLoc(),
                    "this kind of statement is not modelled; move it out of the loops");
  }
}

void Statements::run(Pending pending) {
  const Descent descent(syntax_, counters_, lifting_.scop.function->getBody());
  while (!pending.empty()) {
    const clang::Stmt* next = without_attributes(pending.back());
    pending.pop_back();
    if (next == nullptr) continue;
    values_.reads_back = false;
    const auto* once = dyn_cast<clang::DoStmt>(next);
    if (const auto* block = dyn_cast<clang::CompoundStmt>(next)) {
      pending.insert(pending.end(), block->body_rbegin(), block->body_rend());
    } else if (once != nullptr && !is_loop(once) && !continues(once->getBody()) &&
               !breaks(once->getBody())) {
      pending.push_back(once->getBody());
    } else if (const auto* choice = dyn_cast<clang::IfStmt>(next)) {
      // An arm that may jump takes along what it would jump over.
      const bool jumps = continues(choice) || breaks(choice) || holds<clang::ReturnStmt>(choice);
      syntax_.at(choice, [&] { branch(choice, jumps ? std::exchange(pending, {}) : Pending{}); });
    } else if (isa<clang::ContinueStmt, clang::ReturnStmt>(next)) {
      if (const auto* exit = dyn_cast<clang::ReturnStmt>(next)) leave(exit);
      return;
    } else if (isa<clang::BreakStmt>(next) && exit_) {
      const Access goes_on = exit_->goes_on;
      keep_counters(next->getBeginLoc());
      stores_.add(goes_on, expr::integer(kInt, 0), next->getBeginLoc());
      return;
    } else {
      syntax_.at(next, [&] { simple(next); });
    }
  }
}

// The iteration that has `count` others before it.
void Statements::iterate(const LoopSyntax& source, const Loop& loop, const Index& count,
                         const Knowledge& rotating) {
  const Scoped outside(counted_);
  if (loop.trips) {
    for (const Loop::Induction& own : loop.inductions) counted_.insert(own.variable);
  }
  loops_.set_variables(loop, count, true);
  for (const auto& [variable, value] : rotating) lifting_.known[variable] = value;
  if (may_store(source.test)) values_.truth(source.test);
  run({source.body});
  if (loop.block) return;
  if (source.step != nullptr) values_.run(source.step);
  loops_.confirm_inductions(loop, count + 1);
}

// One iteration of the kernel's loop takes a whole period.
void Statements::iterate_in_turns(const LoopSyntax& source, const Loop& loop,
                                  const Rotation& rotation) {
  const Index periods = Index::variable(loop.name);
  const auto domain_of = [&](int64_t turn) {
    return with_counter(loop.domain, loop.name, loop.first + periods * rotation.period + turn)
        .intersect(at_most(0, periods));
  };
  stores_.in_loop(loop.name, domain_of(0), [&] {
    isl::set& domain = lifting_.reach.domain;
    Knowledge rotating = rotation.values;
    for (int64_t turn = 0; turn < rotation.period; ++turn) {
      domain = domain.intersect(domain_of(turn)).coalesce();
      if (domain.is_empty()) return;
      iterate(source, loop, periods * rotation.period + turn, rotating);
      for (auto& [variable, value] : rotating) value = values_.current(variable);
    }
    for (const auto& [variable, value] : rotating) {
      if (!is_same_value(indices_, value, rotation.values.at(variable)))
        variables_.lose_track(variable, source.whole->getBeginLoc());
    }
  });
}

void Statements::iterate_over_blocks(const LoopSyntax& source, const Loop& loop) {
  std::vector<Statement>& statements = stores_.statements();
  const size_t first = statements.size();
  const size_t live_outs = live_outs_.count();
  stores_.in_loop(loop.name, loop.domain,
                  [&] { iterate(source, loop, Index::variable(loop.name) - loop.first); });
  const Declaration counter = loop.inductions.front().variable;
  loops_.set_variables(loop, std::nullopt);
  if (!variables_.is_inner(counter)) changed(counter, source.whole->getBeginLoc());
  if (live_outs_.count() != live_outs)
    fail("a counter in these blocks is read after the loops; declare it in its loop");
  if (statements.size() > first)
    lifting_.merged_loops.push_back(
        merge_blocks(lifting_.kernel(), loop, std::span(statements).subspan(first)));
}

void Statements::leave_loop(const LoopSyntax& source, const Loop& loop) {
  std::optional<Index> trips = loop.block ? std::nullopt : loop.trips;
  // A variable that goes on from loop to loop stays affine only while no count is negative.
  if (trips && loop.carries_on) indices_.require(at_most(0, *trips));
  if (trips && !loop.carries_on && !lifting_.reach.domain.is_subset(at_most(0, *trips)))
    trips = max(*trips, 0);
  loops_.set_variables(loop, trips);
  for (const Loop::Induction& own : trips ? loop.inductions : std::vector<Loop::Induction>{}) {
    if (!variables_.is_inner(own.variable)) changed(own.variable, source.whole->getBeginLoc());
  }
  if (std::ranges::any_of(loop.changed, [&](Declaration own) {
        return changes(source.test, own) && !declares(source.whole, own);
      }))
    values_.truth(source.test);
  std::erase_if(lifting_.known,
                [&](const auto& entry) { return declares(source.whole, entry.first); });
}

void Statements::loop(const LoopSyntax& source) {
  if (source.start != nullptr && loops_.share_of(source) == nullptr) simple(source.start);
  const Loop loop = loops_.lift(source);
  if (loop.end != Loop::End::Counted) return iterate_until_exit(source, loop);
  std::vector<RequestedTiles>& requests = lifting_.kernel().requested_tiles;
  const auto sizes = lifting_.scop.tiles.find(source.whole);
  const size_t request = requests.size();
  if (sizes != lifting_.scop.tiles.end()) {
    requests.push_back(
        {.sizes = sizes->second, .location = syntax_.locate(source.whole->getBeginLoc())});
    open_tiles_ = request;
  }
  if (open_tiles_) {
    RequestedTiles& open = requests[*open_tiles_];
    open.loops.push_back(loop.name);
    if (open.loops.size() == open.sizes.size()) open_tiles_.reset();
  }
  const std::vector<Statement>& statements = stores_.statements();
  const size_t first = statements.size();
  const Rotation rotation =
      find_rotation(lifting_, variables_, values_, indices_, loops_, source, loop);
  if (loop.block) {
    iterate_over_blocks(source, loop);
  } else if (rotation.period > 1) {
    iterate_in_turns(source, loop, rotation);
  } else {
    stores_.in_loop(loop.name, loop.domain,
                    [&] { iterate(source, loop, Index::variable(loop.name) - loop.first); });
  }
  open_tiles_.reset();
  for (size_t index = first; sizes != lifting_.scop.tiles.end() && index < statements.size();
       ++index)
    requests[request].statements.push_back(statements[index].name);
  leave_loop(source, loop);
}

// `if (c) x = a; else x = b;` is `x = c ? a : b`, and so is `x = b; if (c) x = a;`.
bool Statements::merge_arms(const clang::IfStmt* choice, const Indices::Condition& condition) {
  const clang::BinaryOperator* first = lone_assignment(choice->getThen());
  if (first == nullptr) return false;
  const clang::Expr* object = first->getLHS();
  const clang::QualType type = object->getType();
  const clang::SourceLocation at = choice->getIfLoc();
  const Declaration variable = named_variable(object);
  // Elements are better set by a statement for each part of the domain.
  if ((variable == nullptr && condition.where) ||
      (variable != nullptr && variables_.is_tracked(variable)))
    return false;
  const bool has_else = choice->getElse() != nullptr;
  if (has_else ? !only_assigns(syntax_, choice->getElse(), syntax_.text_of(object))
               : variable == nullptr)
    return false;
  const Address place = values_.places().object(object);
  if (values_.data().is_data(place)) return false;
  const Access target = values_.target(place, type, at);
  const Expr before = has_else ? nullptr : stores_.take_back(target);
  if (!has_else && !before) return false;
  const std::function<Expr(const clang::Stmt*)> assigned = [&](const clang::Stmt* arm) {
    if (arm == nullptr) return Expr(before);
    const auto* inner = dyn_cast<clang::IfStmt>(without_braces(arm));
    if (inner == nullptr)
      return values_.assigned(lone_assignment(arm), [&] { return values_.read(place, type, at); });
    return values_.choose(
        inner == choice ? condition : values_.condition(inner->getCond()),
        [&] { return assigned(inner->getThen()); }, [&] { return assigned(inner->getElse()); });
  };
  stores_.add(
      target,
      expr::rewrite(assigned(choice),
                    [&](const Expr& node) { return node->access == target ? before : nullptr; }),
      at);
  return true;
}

// It is false wherever the guard is, and so takes no value over from an earlier iteration.
void Statements::set_flag(const Access& flag, const Expr& holds, clang::SourceLocation at) {
  Expr exits;
  Expr rest;
  for (const Expr& part : conjuncts(lifting_.reach.guard)) {
    Expr& all = Exit::of(part) ? exits : rest;
    all = conjunction(all, part);
  }
  const Scoped always(lifting_.reach.guard, exits);
  stores_.add(flag, conjunction(rest, holds), at);
}

// The arms may change what the condition reads, so it is evaluated once.
Indices::Condition Statements::remembered(const Indices::Condition& condition,
                                          clang::SourceLocation at) {
  const Access flag = tensors_.temporary("taken", kInt);
  lifting_.flags.push_back(flag.tensor);
  set_flag(flag, condition.holds, at);
  const Expr is_taken = expr::load(kInt, flag);
  return {is_taken, negation(is_taken)};
}

void Statements::branch(const clang::IfStmt* choice, const Pending& rest) {
  const Indices::Condition condition = values_.condition(choice->getCond());
  if (rest.empty() && merge_arms(choice, condition)) return;
  Reach& reach = lifting_.reach;
  const bool is_one_store =
      rest.empty() && choice->getElse() == nullptr && lone_assignment(choice->getThen()) != nullptr;
  const Indices::Condition guards =
      is_one_store || expr::loads(condition.holds).empty() ||
              (lifting_.lessons.has_gathers && values_.data().is_steady(condition.holds, false))
          ? condition
          : remembered(condition, choice->getIfLoc());
  const auto arm = [&](const clang::Stmt* first, const isl::set& where, const Expr& guard) {
    const Scoped outside(reach);
    reach.domain = reach.domain.intersect(where).coalesce();
    if (!condition.where) {
      reach.guard = conjunction(reach.guard, guard);
      reach.is_certain = false;
    }
    Pending pending = rest;
    pending.push_back(first);
    const bool runs = !reach.domain.is_empty();
    if (runs) run(pending);
    return runs;
  };
  const Knowledge before = lifting_.known;
  const bool may_hold = arm(
      choice->getThen(), condition.where.value_or(where_possible(condition.holds)), guards.holds);
  const Knowledge after = std::exchange(lifting_.known, before);
  const bool may_fail =
      arm(choice->getElse(),
          condition.where ? condition.where->complement() : where_possible(condition.fails),
          guards.fails);
  if (may_hold && may_fail) values_.join(guards.holds, after);
  if (!may_fail) lifting_.known = after;
}

}  // namespace tilewright::clang_c
