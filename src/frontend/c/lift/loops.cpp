#include "frontend/c/lift/loops.h"

#include "frontend/c/lift/rotations.h"
#include "ir/analysis/conditions.h"
#include "ir/analysis/irregular.h"
#include "ir/core/index_text.h"

namespace tilewright::clang_c {
namespace {

// `condition` with `name` replaced by any value that `related` allows for "#old".
isl::set moved(const isl::set& condition, const std::string& name, const isl::set& related) {
  return poly::exists(poly::renamed(condition, name, "#old").intersect(related), {"#old"});
}

// True for a loop over blocks, in which another loop starts from the block's beginning or runs as
// far as it steps.
bool is_over_blocks(const LoopSyntax& source, Declaration variable) {
  const auto* step = dyn_cast_or_null<clang::CompoundAssignOperator>(source.step);
  const Declaration size = step == nullptr ? nullptr : named_variable(step->getRHS());
  return std::ranges::any_of(descendants(source.body), [&](const clang::Stmt* node) {
    const auto inner = LoopSyntax::of(node);
    return inner &&
           (mentions(inner->start, variable) || (size != nullptr && mentions(inner->test, size)));
  });
}

bool steps_in_another_type(const Syntax& syntax, const LoopSyntax& source, Declaration variable) {
  return std::ranges::any_of(descendants(source.whole), [&](const clang::Stmt* node) {
    const auto* step = dyn_cast<clang::BinaryOperator>(node);
    if (step == nullptr || node == source.start || modified_variable(node) != variable)
      return false;
    const clang::QualType type = step->getRHS()->IgnoreImpCasts()->getType();
    return type.getCanonicalType() != syntax.context.IntTy &&
           !syntax.context.hasSameUnqualifiedType(type, variable->getType());
  });
}

// The multiples of a hash's step are meant to wrap, which those of an index must not.
bool is_huge(const Index& step) {
  return std::ranges::any_of(terms_for_reading(step), [](const Index::Term& term) {
    return std::abs(term.coefficient) > UINT32_MAX;
  });
}

bool is_near_overflow(const Expr& start) {
  constexpr int64_t kFar = int64_t{1} << 60;
  return start && std::ranges::any_of(expr::nodes(start), [](const Expr& node) {
           return node->integer > kFar || node->integer < -kFar;
         });
}

}  // namespace

std::optional<LoopSyntax> LoopSyntax::of(const clang::Stmt* statement) {
  if (const auto* loop = dyn_cast<clang::ForStmt>(statement))
    return LoopSyntax{loop, loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody()};
  if (const auto* loop = dyn_cast<clang::WhileStmt>(statement))
    return LoopSyntax{loop, nullptr, loop->getCond(), nullptr, loop->getBody()};
  if (const auto* loop = dyn_cast<clang::DoStmt>(statement); loop != nullptr && is_loop(loop))
    return LoopSyntax{loop, nullptr, loop->getCond(), nullptr, loop->getBody()};
  return std::nullopt;
}

isl::set with_counter(const isl::set& condition, const std::string& name, const Index& value) {
  return moved(condition, name, equal(Index::variable("#old"), value));
}

bool mentions(const clang::Stmt* code, Declaration variable) {
  return std::ranges::any_of(
      descendants(code), [&](const clang::Stmt* node) { return named_variable(node) == variable; });
}

bool changes(const clang::Stmt* code, Declaration variable) {
  return std::ranges::any_of(descendants(code), [&](const clang::Stmt* node) {
    return modified_variable(node) == variable;
  });
}

bool continues(const clang::Stmt* body) {
  if (body == nullptr || isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::Expr>(body))
    return false;
  return isa<clang::ContinueStmt>(body) ||
         std::any_of(body->child_begin(), body->child_end(), continues);
}

bool breaks(const clang::Stmt* body) {
  if (body == nullptr ||
      isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::SwitchStmt, clang::Expr>(body))
    return false;
  return isa<clang::BreakStmt>(body) || std::any_of(body->child_begin(), body->child_end(), breaks);
}

// `i++`, `i += n`, `i = i + n` and their like.
Loops::Advance Loops::advance_by(Declaration variable, const clang::Expr* change) {
  if (const auto* step = dyn_cast<clang::UnaryOperator>(change))
    return step->isIncrementOp() ? 1 : -1;
  const auto* assignment = cast<clang::BinaryOperator>(change);
  const clang::Expr* amount = assignment->getRHS();
  clang::BinaryOperatorKind op = assignment->getOpcode();
  if (assignment->isCompoundAssignmentOp()) {
    op = clang::BinaryOperator::getOpForCompoundAssignment(op);
  } else if (const auto* sum = dyn_cast<clang::BinaryOperator>(amount->IgnoreParenImpCasts())) {
    op = sum->getOpcode();
    const bool is_swapped = op == clang::BO_Add && named_variable(sum->getRHS()) == variable;
    if (!is_swapped && named_variable(sum->getLHS()) != variable) return std::nullopt;
    amount = is_swapped ? sum->getLHS() : sum->getRHS();
  }
  if ((op != clang::BO_Add && op != clang::BO_Sub) ||
      amount->HasSideEffects(lifting_.syntax.context) || !amount->getType()->isIntegerType()) {
    return std::nullopt;
  }
  return values_.subscript(amount) * (op == clang::BO_Add ? 1 : -1);
}

Loops::Advance Loops::advance_in(Declaration variable, const LoopSyntax& inner) {
  if (changes(inner.start, variable) || declares(inner.whole, variable)) return std::nullopt;
  const Scoped outside(lifting_.known);
  const auto* start = dyn_cast_or_null<clang::Expr>(inner.start);
  if (start != nullptr) {
    values_.run(start);
  } else {
    follow(inner.start);
  }
  const Loop loop = lift(inner);
  set_variables(loop, std::nullopt);
  const Advance each = per_iteration(variable, inner);
  const Advance last = advance(variable, inner.test);
  if (!loop.trips || !each || !last || breaks(inner.body)) return std::nullopt;
  return *loop.trips * *each + *last;
}

void Loops::follow(const clang::Stmt* code) {
  const auto set = [&](Declaration variable, const clang::Expr* value) {
    Known known;
    try {
      if (value != nullptr && variables_.is_tracked(variable) &&
          !value->HasSideEffects(lifting_.syntax.context))
        known = values_.any(value);
      if (known.value) known.value = indices_.lasting(known.value);
    } catch (const Error&) {
      known = {};
    }
    if (variables_.is_tracked(variable)) lifting_.known[variable] = known;
  };
  if (const auto* declaration = dyn_cast_or_null<clang::DeclStmt>(code)) {
    for (const clang::Decl* declared : declaration->decls()) {
      if (const auto* own = dyn_cast<clang::VarDecl>(declared)) set(own, own->getInit());
    }
  }
  for (const clang::Stmt* node : descendants(code)) {
    const auto* assignment = dyn_cast<clang::BinaryOperator>(node);
    const bool is_plain =
        node == code && assignment != nullptr && assignment->getOpcode() == clang::BO_Assign;
    if (const Declaration variable = modified_variable(node))
      set(variable, is_plain ? assignment->getRHS() : nullptr);
  }
}

// How far one run of `code` moves the variable, where that is always the same.
Loops::Advance Loops::advance(Declaration variable, const clang::Stmt* code) {
  if (code == nullptr || !changes(code, variable)) return 0;
  if (modified_variable(code) == variable) return advance_by(variable, cast<clang::Expr>(code));
  if (const auto inner = LoopSyntax::of(code)) return advance_in(variable, *inner);
  if (const auto* branch = dyn_cast<clang::IfStmt>(code)) {
    const Advance taken = advance(variable, branch->getThen());
    const bool is_even =
        !changes(branch->getCond(), variable) && taken == advance(variable, branch->getElse());
    return is_even ? taken : std::nullopt;
  }
  const auto* operation = dyn_cast<clang::BinaryOperator>(code);
  if (isa<clang::AbstractConditionalOperator, clang::SwitchStmt, clang::UnaryExprOrTypeTraitExpr,
          clang::GenericSelectionExpr, clang::ChooseExpr>(code) ||
      (operation != nullptr && operation->isLogicalOp())) {
    return std::nullopt;
  }
  Index sum;
  const Scoped before(lifting_.known);
  for (const clang::Stmt* part : code->children()) {
    const Advance own = advance(variable, part);
    if (!own) return std::nullopt;
    follow(part);
    sum = sum + *own;
  }
  return sum;
}

// A test that passes has evaluated both sides of each `&&`.
Loops::Advance Loops::advance_in_passing(Declaration variable, const clang::Expr* test) {
  const auto* both =
      dyn_cast_or_null<clang::BinaryOperator>(test == nullptr ? test : test->IgnoreParens());
  if (both == nullptr || both->getOpcode() != clang::BO_LAnd) return advance(variable, test);
  const Advance left = advance_in_passing(variable, both->getLHS());
  const Advance right = advance_in_passing(variable, both->getRHS());
  return left && right ? Advance(*left + *right) : std::nullopt;
}

Loops::Advance Loops::per_iteration(Declaration variable, const LoopSyntax& source) {
  if (continues(source.body) && changes(source.body, variable)) return std::nullopt;
  Advance sum = advance_in_passing(variable, source.test);
  for (const clang::Stmt* part :
       std::initializer_list<const clang::Stmt*>{source.body, source.step}) {
    const Advance own = sum ? advance(variable, part) : sum;
    sum = sum && own ? Advance(*sum + *own) : std::nullopt;
  }
  return sum;
}

void Loops::find_inductions(const LoopSyntax& source, Loop& loop) {
  for (const clang::Stmt* part :
       std::initializer_list<const clang::Stmt*>{source.step, source.test, source.body}) {
    for (const clang::Stmt* node : descendants(part)) {
      const Declaration variable = modified_variable(node);
      if (variable != nullptr && variables_.is_tracked(variable)) add_once(loop.changed, variable);
    }
  }
  for (const Declaration variable : loop.changed) {
    if (declares(source.body, variable) || variable->getType()->isFloatingType()) continue;
    Advance step;
    const Violations earlier = indices_.take_violations();
    try {
      const Scoped before(lifting_.known);
      const Scoped probing(lifting_.reach.is_probe, true);
      for (const Declaration other : loop.changed) lifting_.known[other] = {};
      step = per_iteration(variable, source);
    } catch (const Error&) {
      step.reset();
    }
    indices_.put_back(earlier);
    const Known start = step && !is_huge(*step) ? values_.current(variable) : Known{};
    if (!start.is_set() || is_near_overflow(start.value)) continue;
    loop.inductions.push_back({variable, start, step.value_or(0),
                               steps_in_another_type(lifting_.syntax, source, variable)});
  }
}

bool Loops::put_counter_first(const LoopSyntax& source, Loop& loop) {
  const auto is_tested = [&](const Loop::Induction& own) {
    return mentions(source.test, own.variable);
  };
  const auto counter = std::ranges::find_if(loop.inductions, [&](const Loop::Induction& own) {
    return is_tested(own) && own.advance.constant().value_or(0) != 0;
  });
  if (counter != loop.inductions.end()) {
    std::rotate(loop.inductions.begin(), counter, counter + 1);
    return true;
  }
  const auto tested = std::ranges::find_if(loop.inductions, [&](const Loop::Induction& own) {
    return is_tested(own) && own.advance != 0;
  });
  if (tested == loop.inductions.end()) return false;
  std::rotate(loop.inductions.begin(), tested, tested + 1);
  return true;
}

// Such a loop is a part of another one's body. Around a nest, it would only stand in that nest's
// way.
bool Loops::may_end_by_data(const LoopSyntax& source) const {
  return !lifting_.reach.loops.empty() && !lifting_.reach.is_probe &&
         loop_depth(source.body) <= 1 &&
         (source.test == nullptr || !source.test->HasSideEffects(lifting_.syntax.context));
}

Loop Loops::opened(const LoopSyntax& source, Loop loop) {
  if (!may_end_by_data(source) || (source.test == nullptr && !breaks(source.body))) {
    lifting_.syntax.decline(
        source.whole->getBeginLoc(),
        "this loop tests nothing that it moves by a constant step; count it, as "
        "in 'for (i = 0; i < n; i++)'");
  }
  for (const clang::Stmt* node : descendants(source.test)) {
    const Declaration variable = named_variable(node);
    if (variable != nullptr && variable->getType()->isIntegerType())
      values_.data().follow_variable(variable);
  }
  if (loop.name.empty()) loop.name = lifting_.kernel().names.fresh("round");
  loop.end = Loop::End::Open;
  loop.first = 0;
  loop.domain = inside(Index::variable(loop.name), {0, Exit::kOpenTrips});
  return loop;
}

const SharedLoop* Loops::share_of(const LoopSyntax& source) const {
  const std::vector<SharedLoop>& shared = lifting_.scop.shared_loops;
  const auto found = std::ranges::find(shared, source.whole, &SharedLoop::loop);
  return found == shared.end() ? nullptr : &*found;
}

// The call site gives the counter's first value, and the number of iterations.
void Loops::take_share(const SharedLoop& share, Loop& loop) {
  const auto size = [&](const std::string& name) {
    return inputs_.size(inputs_.computed(kIndexType, name, name));
  };
  const Index first = size(share.first_name);
  const Index count = size(share.count_name);
  lifting_.kernel().usual_sizes[count.text()] = size(share.usual_name);
  lifting_.lifted.surroundings.computed[share.usual_name] = expr::scalar(kIndexType, count.text());
  const std::string counter = share.counter->getNameAsString();
  lifting_.lifted.spellings[first.text()] = "first(" + counter + ")";
  lifting_.lifted.spellings[count.text()] = "count(" + counter + ")";
  const clang::QualType type = share.counter->getType();
  if (!variables_.is_tracked(share.counter))
    lifting_.syntax.decline(share.loop->getBeginLoc(), "the loop's body changes its counter");
  lifting_.static_assertions.assert_type(type);
  lifting_.known[share.counter] = {
      expr::index_value(lifting_.syntax.type_of(type, share.counter->getLocation()), first)};
  loop.name = variables_.loop_name(share.counter);
  loop.first = share.step == 1 ? first : 0;
  loop.trips = count;
  loop.domain = inside(Index::variable(loop.name), {loop.first, loop.first + count});
}

void Loops::set_variables(const Loop& loop, const std::optional<Index>& count, bool passes) {
  for (const Declaration variable : loop.changed) lifting_.known[variable] = {};
  for (const auto& [variable, start, advance, is_converted] :
       count ? loop.inductions : std::vector<Loop::Induction>{}) {
    const Index distance = count.value_or(0) * advance;
    Known& now = lifting_.known[variable];
    if (start.place) {
      now.place = values_.places().moved(
          *start.place, distance, variable->getType()->getPointeeType(), variable->getLocation());
      continue;
    }
    const Type type = start.value->type;
    if (loop.end == Loop::End::Open || values_.data().is_data(start.value)) {
      const Expr wide = expr::binary("+", expr::cast(kIndexType, start.value),
                                     expr::index_value(kIndexType, distance));
      now.value = expr::cast(type, wide);
      if (!indices_.wraps(type) && now.value != wide) values_.data().equate(now.value, wide);
      continue;
    }
    const Index value = indices_.congruent(start.value) + distance;
    const bool is_counter = variable == loop.inductions.front().variable;
    // Where a narrower variable would wrap, the proof of its step finds a violation.
    const bool may_wrap = indices_.wraps(type) || (is_converted && (is_counter || type.bits == 64));
    if (may_wrap && is_counter && passes) indices_.require_fits(value, type);
    if (!may_wrap || (is_counter && passes)) {
      now.value = expr::index_value(type, value);
    } else {
      // A conversion from a type of another sign marks it as right only in its low bits.
      const Type other = type == kIndexType ? Type{Type::Kind::Unsigned, 64} : kIndexType;
      now.value = expr::cast(type, expr::index_value(other, value));
    }
  }
}

// An advance is a guess from the loop's text, and this is its proof.
void Loops::confirm_inductions(const Loop& loop, const Index& count) {
  for (const auto& [variable, start, advance, is_converted] : loop.inductions) {
    const clang::SourceLocation at = variable->getLocation();
    const Known now = values_.current(variable);
    bool holds = false;
    if (start.place) {
      holds = is_same_value(
          indices_, now,
          {nullptr, values_.places().moved(*start.place, count * advance,
                                           variable->getType()->getPointeeType(), at)});
    } else if (start.value && now.value) {
      try {
        DataSubscripts& data = values_.data();
        holds = indices_.is_zero(data.subscript(now.value, true) -
                                 data.subscript(start.value, true) - count * advance);
      } catch (const Error&) {
        holds = false;
      }
    }
    if (!holds) variables_.lose_track(variable, at);
  }
}

// Where the test holds, as far as it does not ask the data.
isl::set Loops::counted_part(const LoopSyntax& source, const Expr& test, Loop& loop) {
  isl::set holds;
  const auto obstacle = indices_.attempt([&] {
    holds = lifting_.syntax.at(source.test, [&] { return indices_.affine_condition(test); });
  });
  if (!obstacle) return holds;
  if (!may_end_by_data(source)) throw Error(*obstacle);
  holds = poly::always();
  for (const Expr& part :
       isa<clang::DoStmt>(source.whole) ? std::vector<Expr>{} : conjuncts(test)) {
    // The call site must not read ahead what only a test on data leads to.
    if (expr::loads(part).empty())
      indices_.attempt([&] { holds = holds.intersect(indices_.affine_condition(part)); });
  }
  loop.end = contains(poly::variables_of(holds), loop.name) ? Loop::End::Early : Loop::End::Open;
  return holds;
}

isl::set Loops::find_domain(const LoopSyntax& source, Loop& loop) {
  Reach& reach = lifting_.reach;
  const Index counter = Index::variable(loop.name);
  const isl::set candidates = at_most(loop.first, counter);
  const isl::set outer = reach.domain;
  const Violations earlier = indices_.take_violations();
  isl::set failures;
  {
    const Scoped known(lifting_.known);
    const Scoped outside(reach);
    reach.loops.push_back(loop.name);
    reach.domain = outer.intersect(candidates);
    reach.is_in_test = true;
    set_variables(loop, counter - loop.first);
    const Expr test = values_.truth(source.test);
    failures = candidates.subtract(counted_part(source, test, loop));
  }
  if (loop.end == Loop::End::Open) {
    indices_.put_back(earlier);
    return failures;
  }
  const Index old = Index::variable("#old");
  const isl::set ends = poly::exists(failures, {loop.name});
  loop.domain = candidates.subtract(moved(failures, loop.name, at_most(old, counter)))
                    .intersect(ends)
                    .coalesce();
  loop.tested = equal(counter, loop.first)
                    .unite(moved(loop.domain, loop.name, equal(old + 1, counter)))
                    .coalesce();
  Violations violations = indices_.take_violations();
  if (!violations.polynomials.empty())
    lifting_.syntax.decline(source.test->getExprLoc(),
                            "this bound is not affine; compute it before the loop");
  violations.where =
      poly::exists(violations.where.intersect(loop.tested), {loop.name}).unite(earlier.where);
  violations.polynomials = earlier.polynomials;
  indices_.put_back(violations);
  indices_.require(ends);
  // A `do` loop is a `while` loop wherever its first test would pass.
  if (isa<clang::DoStmt>(source.whole)) indices_.require(poly::exists(loop.domain, {loop.name}));
  return failures;
}

void Loops::find_trips(Loop& loop) {
  const Reach& reach = lifting_.reach;
  const Index counter = Index::variable(loop.name);
  if (loop.domain.is_disjoint(reach.domain)) {
    loop.trips = 0;
    return;
  }
  const Index end = bounds_of(counter, loop.domain, {loop.name}).end;
  if (!loop.domain.intersect(reach.domain)
           .is_equal(inside(counter, {loop.first, end}).intersect(reach.domain)))
    return;
  loop.trips = end - loop.first;
  if (without(reach.loops, loop.trips->variables()) != reach.loops)
    loop.trips = max(*loop.trips, 0);
}

void Loops::find_start(const LoopSyntax& source, Loop& loop) {
  auto& [iterator, start, advance, is_converted] = loop.inductions.front();
  if (!start.value) return;
  // Counting from a start that moves with an outer loop would shear the dependences.
  const Index origin = lifting_.syntax.at(
      source.whole, [&] { return indices_.affine(loop.inductions.front().start.value); });
  if (advance == 1 || (advance == -1 && moves(origin, lifting_.reach.loops)))
    loop.first = origin * advance;
  start.value = expr::index_value(start.value->type, origin);
}

// A loop with a step that is given at run time is first lifted with a step of one.
void Loops::lift_long_steps(const LoopSyntax& source, Loop& loop) {
  Loop::Induction& counter = loop.inductions.front();
  const Index advance = counter.advance;
  const bool has_blocks = counter.start.value && is_over_blocks(source, counter.variable);
  for (const std::string& size : advance.variables())
    inputs_.specialize(size, counter.start.value && !has_blocks && advance.variables().size() == 1,
                       true);
  const auto refuse = [&] {
    lifting_.syntax.decline(source.whole->getBeginLoc(),
                            "this loop steps by '{}'; make its step a constant", advance.text());
  };
  const auto is_tested = [&](const Loop::Induction& own) {
    return mentions(source.test, own.variable);
  };
  const int64_t sign = advance.terms().front().coefficient < 0 ? -1 : 1;
  const Index step = with_derived_sizes(lifting_.kernel(), advance * sign);
  if (lifting_.reach.is_probe || !is_affine(step) || moves(step, lifting_.reach.loops) ||
      counter.steps_in_another_type || filtered(loop.inductions, is_tested).size() > 1 ||
      changes(source.test, counter.variable) || isa<clang::DoStmt>(source.whole))
    refuse();
  counter.advance = sign;
  find_start(source, loop);
  const isl::set failures = find_domain(source, loop);
  find_trips(loop);
  const Index count = Index::variable(loop.name);
  const Index extent = loop.trips.value_or(0);
  // A longer step must not pass over the place where the test fails.
  if (!loop.trips || loop.end != Loop::End::Counted || moves(extent, lifting_.reach.loops) ||
      !at_most(loop.first + max(extent, 0), count)
           .intersect(lifting_.reach.domain)
           .is_subset(failures))
    refuse();
  indices_.require(at_most(1, step));
  if (counter.start.value)
    indices_.require_fits(counter.start.value->index + (extent + step) * sign,
                          counter.start.value->type);
  if (has_blocks) {
    if (sign < 0 || loop.inductions.size() > 1 || changes(source.body, counter.variable)) refuse();
    loop.block = step;
    return;
  }
  counter.advance = advance;
  loop.first = 0;
  loop.trips = with_derived_sizes(lifting_.kernel(), ceil_div(extent, max(step, 1)));
  loop.domain = inside(count, {0, *loop.trips});
}

Loop Loops::lift(const LoopSyntax& source) {
  const Syntax& syntax = lifting_.syntax;
  if (isa<clang::DoStmt>(source.whole) && source.test->HasSideEffects(syntax.context))
    syntax.decline(source.test->getExprLoc(), "this test also counts; write the loop with 'for'");
  Loop loop;
  const SharedLoop* share = share_of(source);
  if (share != nullptr) take_share(*share, loop);
  find_inductions(source, loop);
  const bool has_counter = put_counter_first(source, loop);
  if (share != nullptr) {
    if (!has_counter || loop.inductions.front().variable != share->counter ||
        loop.inductions.front().advance != share->step)
      syntax.decline(source.whole->getBeginLoc(), "the loop's body changes its counter");
    return loop;
  }
  const bool stops = breaks(source.body);
  if (stops && !may_end_by_data(source)) {
    syntax.decline(source.whole->getBeginLoc(),
                   "a 'break' makes the number of iterations unknown; put the limit in the loop's "
                   "test, or skip the rest with 'if'");
  }
  if (!has_counter) return opened(source, loop);
  loop.name = variables_.loop_name(loop.inductions.front().variable);
  const Known first = loop.inductions.front().start;
  if (first.value ? values_.data().is_data(first.value) &&
                        indices_.attempt([&] { indices_.affine(first.value); })
                  : values_.data().is_data(first.place.value_or(Address{})))
    return opened(source, loop);
  const bool has_long_steps = !loop.inductions.front().advance.constant();
  if (has_long_steps) {
    lift_long_steps(source, loop);
  } else {
    find_start(source, loop);
    find_domain(source, loop);
  }
  if (loop.end == Loop::End::Open || (stops && isa<clang::DoStmt>(source.whole)))
    return opened(source, loop);
  if (stops) loop.end = Loop::End::Early;
  if (loop.end == Loop::End::Early) {
    if (loop.block)
      syntax.decline(source.whole->getBeginLoc(),
                     "a 'break' leaves these blocks; make their size a constant");
    loop.trips.reset();
    return loop;
  }
  loop.carries_on = std::ranges::any_of(loop.inductions, [&](const Loop::Induction& own) {
    return !declares(source.start, own.variable) && !changes(source.start, own.variable);
  });
  const bool leaves_values = std::ranges::any_of(
      loop.changed, [&](Declaration own) { return !declares(source.whole, own); });
  if (!has_long_steps && (leaves_values || lifting_.reach.is_probe)) find_trips(loop);
  return loop;
}

}  // namespace tilewright::clang_c
