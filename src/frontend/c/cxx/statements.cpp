// The part of Translator for the flow of control.
#include <clang/Basic/Builtins.h>

#include "frontend/c/cxx/constants.h"
#include "frontend/c/cxx/translator.h"
#include "frontend/c/state/lifting.h"
#include "frontend/c/syntax/clauses.h"
#include "support/text.h"

namespace tilewright::clang_c::cxx {
namespace {

using Kind = Writer::Line::Kind;

bool holds_return(const clang::Stmt* source) {
  return source != nullptr && !isa<clang::Expr>(source) &&
         (isa<clang::ReturnStmt>(source) ||
          std::any_of(source->child_begin(), source->child_end(), holds_return));
}

// The parts of any loop, with those that a range's loop implies.
struct LoopParts {
  std::vector<const clang::Stmt*> start;
  const clang::Expr* test = nullptr;
  const clang::Expr* step = nullptr;
  const clang::Stmt* element = nullptr;
  const clang::Stmt* body = nullptr;
};

LoopParts parts_of(const clang::Stmt* source) {
  if (const auto* range = dyn_cast<clang::CXXForRangeStmt>(source)) {
    return {{range->getInit(), range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()},
            range->getCond(),
            range->getInc(),
            range->getLoopVarStmt(),
            range->getBody()};
  }
  if (const auto* repeated = dyn_cast<clang::DoStmt>(source))
    return {.test = repeated->getCond(), .body = repeated->getBody()};
  const auto* counted = dyn_cast<clang::ForStmt>(source);
  const auto* tested = dyn_cast<clang::WhileStmt>(source);
  if ((counted != nullptr ? counted->getConditionVariable() : tested->getConditionVariable()) !=
      nullptr)
    fail("this loop's test declares a variable; declare it in the body");
  if (counted == nullptr) return {.test = tested->getCond(), .body = tested->getBody()};
  return {{counted->getInit()}, counted->getCond(), counted->getInc(), nullptr, counted->getBody()};
}

}  // namespace

bool never_ends(const clang::Stmt* source) {
  if (const auto* block = dyn_cast_or_null<clang::CompoundStmt>(source)) {
    for (const clang::Stmt* own : block->body()) {
      if (never_ends(own)) return true;
      if (holds<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(own))
        break;
    }
  }
  const auto* expression = dyn_cast_or_null<clang::Expr>(without_attributes(source));
  if (expression == nullptr) return false;
  expression = expression->IgnoreParenCasts();
  const auto* call = dyn_cast<clang::CallExpr>(expression);
  return isa<clang::CXXThrowExpr>(expression) ||
         (call != nullptr && call->getDirectCallee() != nullptr &&
          call->getDirectCallee()->isNoReturn());
}

// Its clauses must name no variable, since the translation has other ones.
std::string carried_pragma(const Directives::Line& line) {
  const bool has_team = line.starts({"pragma", "omp", "parallel", "for"});
  const auto is_idle = [](const Clause& own) {
    static const Names idle = {"collapse", "schedule", "safelen", "simdlen"};
    const auto is_constant = [](const std::string& word) {
      return !starts_identifier(word.front()) ||
             contains(Names{"static", "dynamic", "guided", "auto"}, word);
    };
    return contains(idle, own.name) && std::ranges::all_of(own.arguments, is_constant);
  };
  if ((!has_team && !line.starts({"pragma", "omp", "simd"})) ||
      !std::ranges::all_of(clauses_of(line), is_idle))
    return "";
  return "#" + joined(line.words, " ");
}

Writer::Lines Translator::run() {
  frames_.push_back({scop_.function});
  pragmas_end_ = whole_.begin;
  writer_.origin = scop_.range.getBegin();
  try {
    return writer_.nested([&] {
      for (const clang::Stmt* source : scop_.statements) statement(source);
    });
  } catch (const Error& error) {
    throw error.placed(syntax_.locate(writer_.origin));
  }
}

// Messages name the user's statement, however deep in a library they arise.
void Translator::take_step(const clang::Stmt* source) {
  if (source->getBeginLoc().isValid() &&
      !syntax_.sources().isInSystemHeader(syntax_.sources().getExpansionLoc(source->getBeginLoc())))
    writer_.origin = source->getBeginLoc();
}

Names Translator::pragmas_before(const clang::Stmt* source) {
  const size_t begin = syntax_.offset(source->getBeginLoc());
  Extent before{pragmas_end_, begin};
  if (is_in_region()) {
    if (begin <= pragmas_end_) return {};
    pragmas_end_ = begin;
  } else {
    if (!is_loop(source) || !syntax_.sources().isWrittenInMainFile(
                                syntax_.sources().getExpansionLoc(source->getBeginLoc())))
      return {};
    before.begin = std::min(begin, syntax_.offset(frame().function->getBeginLoc()));
  }
  Names pragmas;
  for (const Directives::Line& line : syntax_.directives.lines_in(before)) {
    if (line.starts({"pragma", "omp"}) && line.next_token == begin)
      pragmas.push_back(is_in_region() ? "#" + joined(expanded(syntax_, line).words, " ")
                                       : carried_pragma(line));
  }
  return pragmas;
}

void Translator::statement(const clang::Stmt* source) {
  source = without_attributes(source);
  if (source == nullptr) return;
  const Descent descent(syntax_, counters_, source);
  take_step(source);
  const Names pragmas = pragmas_before(source);
  if (is_loop(source) || isa<clang::DoStmt>(source)) return loop(source, pragmas);
  if (pragmas.empty() && !(is_in_region() && isa<clang::CompoundStmt>(source)))
    return plain_statement(source);
  writer_.add({.kind = Kind::Block,
               .body = block(source),
               .pragmas = pragmas,
               .origin = source->getBeginLoc()});
}

Writer::Lines Translator::block(const clang::Stmt* source) {
  const size_t first = objects_.local_count();
  Writer::Lines lines = writer_.nested([&] { plain_statement(source); });
  objects_.release_names(first);
  return lines;
}

void Translator::plain_statement(const clang::Stmt* source) {
  if (const auto* all = dyn_cast<clang::CompoundStmt>(source)) {
    for (const clang::Stmt* own : all->body()) statement(own);
  } else if (const auto* declaration = dyn_cast<clang::DeclStmt>(source)) {
    for (const clang::Decl* declared : declaration->decls()) declare(declared);
  } else if (const auto* expression = dyn_cast<clang::Expr>(source)) {
    discard(expression);
  } else if (const auto* choice = dyn_cast<clang::IfStmt>(source)) {
    branch(choice, std::nullopt, {});
  } else if (isa<clang::BreakStmt, clang::ContinueStmt>(source)) {
    writer_.add_statement(isa<clang::BreakStmt>(source) ? "break" : "continue");
  } else if (isa<clang::ReturnStmt, clang::GotoStmt>(source)) {
    fail(
        "a jump makes the number of iterations unknown; put the limit in the loop's test, or skip "
        "the rest with 'if'");
  } else if (isa<clang::SwitchStmt>(source)) {
    fail("'switch' is not modelled; write it with 'if', or move it out of the loops");
  } else if (!isa<clang::NullStmt>(source)) {
    fail("this kind of statement is not modelled; move it out of the loops");
  }
}

void Translator::declare(const clang::Decl* declared) {
  const auto* variable = dyn_cast<clang::VarDecl>(declared);
  if (variable == nullptr) return;
  if (variable->isInvalidDecl() || variable->hasAttr<clang::CleanupAttr>())
    fail("this is no plain local variable; move the declaration before the region");
  if (!variable->hasLocalStorage()) {
    if (variable->getType().isConstQualified() && variable->hasConstantInitialization()) return;
    fail("this is no plain local variable; move the declaration before the region");
  }
  // A function may give another result while it is evaluated as a constant.
  if (variable->isUsableInConstantExpressions(syntax_.context) &&
      !variable->getType()->isReferenceType() && asks_if_constant(variable->getInit()))
    fail("'{}' is computed in another way than at run time; declare it before the loops",
         variable->getNameAsString());
  frame().variables[variable] =
      initialized(variable, variable->getInit(), is_in_region() && !variable->isImplicit());
  if (const auto* parts = dyn_cast<clang::DecompositionDecl>(variable)) {
    for (const clang::BindingDecl* binding : parts->bindings()) {
      if (binding->getHoldingVar() != nullptr) declare(binding->getHoldingVar());
      frame().variables[binding] = place(binding->getBinding());
    }
  }
}

std::string Translator::loop_test(const clang::Expr* test) {
  std::string condition;
  const Scoped testing(is_in_test_, true);
  if (test != nullptr &&
      !Writer::is_pure(writer_.nested([&] { condition = writer_.expanded(text(test)); })))
    fail("this loop's test does more than compute a value; move that into the body");
  return condition;
}

void Translator::loop(const clang::Stmt* source, const Names& pragmas) {
  const LoopParts parts = parts_of(source);
  const auto shared = std::ranges::find(scop_.shared_loops, source, &SharedLoop::loop);
  const size_t first = objects_.local_count();
  const Scoped testing(is_in_test_, false);
  Line line{.kind = isa<clang::DoStmt>(source) ? Kind::Do : Kind::For,
            .pragmas = pragmas,
            .origin = writer_.origin};
  line.start = writer_.nested([&] {
    if (shared == scop_.shared_loops.end()) {
      for (const clang::Stmt* own : parts.start) statement(own);
      writer_.settle();
      line.text = loop_test(parts.test);
    } else {
      // The call site gives the bounds of a thread's part.
      const clang::VarDecl* counter = shared->counter;
      if (!shared->type.empty())
        frame().variables[counter] =
            objects_.create(counter, counter->getType(), shared->name, true);
      objects_.store(variable(counter), {"0"});
      writer_.settle();
      line.text = objects_.modifiable(variable(counter)) + (shared->step > 0 ? " < 0" : " > 0");
    }
    line.step = writer_.nested([&] {
      if (parts.step != nullptr) discard(parts.step);
    });
    line.body = writer_.nested([&] {
      statement(parts.element);
      const clang::Stmt* body = without_attributes(parts.body);
      const bool has_pragma =
          is_in_region() &&
          !syntax_.directives.lines_in({pragmas_end_, syntax_.offset(body->getBeginLoc())}).empty();
      if (isa<clang::CompoundStmt>(body) && !has_pragma) return plain_statement(body);
      statement(body);
    });
  });
  objects_.release_names(first);
  writer_.origin = line.origin;
  Writer::prune(line.step);
  if (std::ranges::any_of(line.step, [](const Line& own) { return own.kind != Kind::Statement; }))
    fail("this loop's step does more than count; move that into the body");
  // `do { } while (0)` stands around the statements of many macros.
  if (line.kind == Kind::Do && line.text == "0" && Writer::is_pure(line.body)) return;
  writer_.add(line);
}

// Where a `return` stands in an arm, both take along the `rest` of their function.
Value Translator::branch(const clang::IfStmt* choice, const std::optional<Pending>& rest,
                         const Goal& goal) {
  statement(choice->getInit());
  statement(choice->getConditionVariableDeclStmt());
  const auto arm = [&](const clang::Stmt* source) -> Arm {
    return [&, source]() -> Value {
      if (rest) {
        Pending pending = *rest;
        pending.push_back(source);
        return run_body(pending, goal);
      }
      const bool has_pragma =
          source != nullptr && is_in_region() &&
          !syntax_.directives.lines_in({pragmas_end_, syntax_.offset(source->getBeginLoc())})
               .empty();
      isa_and_nonnull<clang::CompoundStmt>(source) && !has_pragma ? plain_statement(source)
                                                                  : statement(source);
      return {};
    };
  };
  if (choice->isConsteval())
    return arm(choice->isNegatedConsteval() ? choice->getThen() : choice->getElse())();
  return pick(choice->getCond(), {choice->getThen(), choice->getElse()}, arm(choice->getThen()),
              arm(choice->getElse()), goal);
}

// `pending` holds the statements that are still to run, the next one last.
Value Translator::run_body(Pending pending, const Goal& goal) {
  while (!pending.empty()) {
    const clang::Stmt* next = without_attributes(pending.back());
    pending.pop_back();
    if (const auto* exit = dyn_cast_or_null<clang::ReturnStmt>(next)) {
      take_step(exit);
      const clang::VarDecl* named = exit->getNRVOCandidate();
      if (named != nullptr && has_parts(named->getType()) &&
          !named->getType().isTriviallyCopyableType(syntax_.context))
        fail("a compiler may leave out the copy of '{}'; return a new object",
             named->getNameAsString());
      return exit->getRetValue() == nullptr ? Value{} : evaluate(exit->getRetValue(), goal);
    }
    if (const auto* all = dyn_cast_or_null<clang::CompoundStmt>(next)) {
      pending.insert(pending.end(), all->body_rbegin(), all->body_rend());
    } else if (isa_and_nonnull<clang::IfStmt>(next) && holds_return(next)) {
      take_step(next);
      return branch(cast<clang::IfStmt>(next), pending, goal);
    } else {
      statement(next);
    }
  }
  if (goal.kind != Goal::Kind::Nothing)
    fail("'{}' does not return a value on every path", frame().function->getNameAsString());
  return {};
}

// An arm that throws is one that the tiles must never come to.
Value Translator::pick(const clang::Expr* test, const std::array<const clang::Stmt*, 2>& arms,
                       const Arm& if_true, const Arm& if_false, const Goal& goal) {
  const std::string condition = text(test);
  if (condition == "0" || condition == "1") return condition == "1" ? if_true() : if_false();
  if (!never_ends(arms[0]) && !never_ends(arms[1]))
    return choose(condition, if_true, if_false, goal);
  writer_.add_assertion(never_ends(arms[0]) ? "(!" + condition + ")" : condition);
  return never_ends(arms[0]) ? if_false() : if_true();
}

Value Translator::choose(const std::string& condition, const Arm& if_true, const Arm& if_false,
                         const Goal& goal) {
  const clang::SourceLocation origin = writer_.origin;
  const size_t reads = writer_.read_count();
  std::array<Value, 2> values;
  std::array<Writer::Lines, 2> lines;
  for (size_t side = 0; side < 2; ++side) {
    const size_t first = objects_.local_count();
    lines.at(side) = writer_.nested([&] {
      Value& own = values.at(side) = side == 0 ? if_true() : if_false();
      if (goal.kind == Goal::Kind::Value) own.text = writer_.expanded(objects_.text(own));
    });
    objects_.release_names(first);
  }
  writer_.origin = origin;
  const bool is_pure = Writer::is_pure(lines[0]) && Writer::is_pure(lines[1]);
  if (goal.kind == Goal::Kind::Address) {
    if (!is_pure || writer_.read_count() != reads)
      fail("a test picks the object that a reference is bound to; take its value instead");
    const Place first = values[0].target.value_or(Place{});
    return Objects::address({.type = first.type,
                             .condition = condition,
                             .arms = {first, values[1].target.value_or(Place{})}});
  }
  Value result;
  if (goal.kind == Goal::Kind::Value) {
    const auto& [first, second] = std::pair(values[0].text, values[1].text);
    std::string chosen = fmt::format("({} ? {} : {})", condition, first, second);
    if (goal.type->isBooleanType() && second == "0")
      chosen = fmt::format("({} && {})", condition, first);
    if (goal.type->isBooleanType() && first == "1")
      chosen = fmt::format("({} || {})", condition, second);
    if (is_pure)
      return {.text = writer_.read(goal.type, "chosen", chosen, {}), .pointee = values[0].pointee};
    result.text = objects_.new_name("chosen");
    writer_.declare(goal.type, result.text);
    for (size_t side = 0; side < 2; ++side)
      lines.at(side).push_back(
          {.text = result.text + " = " + values.at(side).text, .origin = origin});
  }
  if (!is_pure)
    writer_.add({.kind = Kind::If,
                 .text = writer_.expanded(condition),
                 .body = lines[0],
                 .otherwise = lines[1]});
  return result;
}

}  // namespace tilewright::clang_c::cxx
