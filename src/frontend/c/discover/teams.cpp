#include "frontend/c/discover/teams.h"

#include <clang/Lex/Preprocessor.h>

#include "frontend/c/discover/clauses.h"
#include "frontend/c/lift/calls.h"
#include "frontend/c/lift/loops.h"

namespace tilewright::clang_c {
namespace {

using Line = Directives::Line;

bool is_listed_private(const Line& line, const std::string& name) {
  if (contains(arguments_of(line, "private"), name) ||
      contains(arguments_of(line, "firstprivate"), name))
    return true;
  const Names otherwise = arguments_of(line, "default");
  return (contains(otherwise, "private") || contains(otherwise, "firstprivate")) &&
         !contains(arguments_of(line, "shared"), name) &&
         !contains(arguments_of(line, "reduction"), name);
}

// The counters of the loops that it shares out.
Names private_counters(const Construct& construct) {
  Names names;
  for (const clang::Stmt* node : descendants(construct.statement)) {
    const auto* loop = dyn_cast<clang::ForStmt>(node);
    if (loop == nullptr || (node != construct.statement && !has_any(construct.line, {"collapse"})))
      continue;
    const clang::VarDecl* iterator = modified_variable(loop->getInit());
    if (iterator != nullptr) names.push_back(iterator->getNameAsString());
  }
  return names;
}

// Under OpenMP these keep the values that they had, and without it they do not.
void require_private_dead(const Syntax& syntax, const Liveness& liveness,
                          const Construct& construct) {
  const Line& line = construct.line;
  const clang::Stmt* statement = construct.statement;
  const Names counters = private_counters(construct);
  // A macro with arguments may stand for any clause.
  const bool is_unclear = std::ranges::any_of(line.words, [&](const std::string& word) {
    const clang::MacroInfo* macro =
        syntax.preprocessor
            .getMacroDefinitionAtLoc(syntax.preprocessor.getIdentifierInfo(word), line.place)
            .getMacroInfo();
    return macro != nullptr && macro->isFunctionLike() && word != "min" && word != "max";
  });
  std::set<const clang::VarDecl*> seen;
  for (const clang::Stmt* node : descendants(statement)) {
    const clang::VarDecl* variable = named_variable(node);
    if (variable == nullptr || !seen.insert(variable).second) continue;
    const std::string name = variable->getNameAsString();
    const bool is_changed = changes(statement, variable);
    const bool is_private =
        is_listed_private(line, name) || contains(counters, name) || (is_unclear && is_changed);
    if (is_private && !contains(arguments_of(line, "lastprivate"), name) &&
        (is_changed || !variable->getType()->isScalarType()) &&
        !syntax.within(variable->getLocation(), statement->getSourceRange()) &&
        liveness.is_live_after(variable, statement->getSourceRange())) {
      syntax.decline(line.place,
                     "'{}' is private here, and may be read later; declare it inside the loop",
                     name);
    }
  }
}

void require_no_thread_local(const Syntax& syntax, const Construct& team) {
  Names listed;
  for (const Line& line : syntax.directives.lines)
    append(listed, arguments_of(line, "threadprivate"));
  for (const clang::Stmt* node : descendants(team.statement)) {
    const clang::VarDecl* variable = named_variable(node);
    if (variable != nullptr && !variable->hasLocalStorage() &&
        (variable->getTLSKind() != clang::VarDecl::TLS_None ||
         contains(listed, variable->getNameAsString()))) {
      syntax.decline(node->getBeginLoc(), "each thread has its own '{}'; use a local variable",
                     variable->getNameAsString());
    }
  }
}

// Every thread runs what the team does not share out, so that may only set the thread's variables.
void require_shared_out(const Syntax& syntax, const Construct& team,
                        const std::vector<Construct>& constructs) {
  for (const clang::Stmt* node : descendants(team.statement)) {
    const auto* call = dyn_cast<clang::CallExpr>(node);
    const bool stores = call == nullptr ? changed_object(node) != nullptr : Calls::may_store(call);
    const clang::VarDecl* variable = modified_variable(node);
    const bool is_own = variable != nullptr && variable->hasLocalStorage() &&
                        (syntax.within(variable->getLocation(), team.statement->getSourceRange()) ||
                         is_listed_private(team.line, variable->getNameAsString()));
    if (!stores || is_own || std::ranges::any_of(constructs, [&](const Construct& own) {
          return own.shares_work &&
                 syntax.within(node->getBeginLoc(), own.statement->getSourceRange());
        }))
      continue;
    syntax.decline(node->getBeginLoc(), "every thread makes this store; put 'omp for' on its loop");
  }
}

}  // namespace

void require_like_one_thread(const Syntax& syntax, const Liveness& liveness,
                             const std::vector<Construct>& constructs) {
  for (const Construct& construct : constructs) {
    require_private_dead(syntax, liveness, construct);
    if (!construct.starts_threads) continue;
    require_no_thread_local(syntax, construct);
    require_shared_out(syntax, construct, constructs);
  }
}

}  // namespace tilewright::clang_c
