#include "frontend/c/lift/loops.h"

#include "ir/core/conditions.h"
#include "ir/core/irregular.h"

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
