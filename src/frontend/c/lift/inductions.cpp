// The part of Loops for the variables that each iteration moves equally far.
#include "frontend/c/lift/loops.h"
#include "frontend/c/lift/rotations.h"
#include "ir/core/index_text.h"

namespace tilewright::clang_c {
namespace {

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

Loops::Advance Loops::advance_by(const clang::Expr* change) {
  const std::optional<Increment> step = increment_of(change);
  if (!step) return std::nullopt;
  if (step->amount == nullptr) return step->sign;
  if (step->amount->HasSideEffects(lifting_.syntax.context) ||
      !step->amount->getType()->isIntegerType())
    return std::nullopt;
  return values_.subscript(step->amount) * step->sign;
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
  if (modified_variable(code) == variable) return advance_by(cast<clang::Expr>(code));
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

}  // namespace tilewright::clang_c
