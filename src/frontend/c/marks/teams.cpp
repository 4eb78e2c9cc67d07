#include "frontend/c/marks/teams.h"

#include <clang/Lex/Preprocessor.h>

#include "frontend/c/lift/calls.h"
#include "frontend/c/lift/loops.h"
#include "frontend/c/syntax/clauses.h"
#include "support/names.h"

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
  for (const clang::Stmt* node : with_callees(team.statement)) {
    const clang::VarDecl* variable = named_variable(node);
    if (variable != nullptr && !variable->hasLocalStorage() &&
        (variable->getTLSKind() != clang::VarDecl::TLS_None ||
         contains(listed, variable->getNameAsString()))) {
      syntax.decline(node->getBeginLoc(), "each thread has its own '{}'; use a local variable",
                     variable->getNameAsString());
    }
  }
}

// The left side of `node` and the old value that it reads, where it is `v += x`, `v++` or `v = v +
// x` for this operator.
std::vector<const clang::Stmt*> accumulator_of(const clang::Stmt* node, const std::string& op) {
  const clang::Expr* target = changed_object(node);
  if (target == nullptr || target->getType()->isBooleanType()) return {};
  const auto* update = dyn_cast<clang::BinaryOperator>(node);
  const auto is_alike = [&](llvm::StringRef own) { return own == op || (op == "+" && own == "-"); };
  if (update == nullptr)
    return op == "+" ? std::vector<const clang::Stmt*>{target} : std::vector<const clang::Stmt*>{};
  const clang::Expr* value = update->getRHS()->IgnoreParenImpCasts();
  if (target->getType()->isIntegerType() && !value->getType()->isIntegerType()) return {};
  if (update->isCompoundAssignmentOp() && is_alike(update->getOpcodeStr().drop_back()))
    return {target};
  for (const clang::BinaryOperator* sum = nullptr;
       !update->isCompoundAssignmentOp() &&
       (sum = dyn_cast<clang::BinaryOperator>(value)) != nullptr &&
       is_alike(sum->getOpcodeStr());) {
    value = sum->getLHS()->IgnoreParenImpCasts();
    if (named_variable(value) != nullptr && named_variable(value) == named_variable(target))
      return {target, value};
  }
  return {};
}

// Each thread starts from the operator's identity, and only a plain accumulation does not see that.
void require_accumulations(const Syntax& syntax, const Construct& construct) {
  for (const auto& [name, words] : clauses_of(construct.line)) {
    if (name != "reduction" || words.empty()) continue;
    std::set<const clang::Stmt*> harmless;
    for (const clang::Stmt* parent : descendants(construct.statement)) {
      for (const clang::Stmt* child : parent->children()) {
        const bool is_statement =
            child != nullptr &&
            (isa<clang::CompoundStmt>(parent) ||
             (isa<clang::ForStmt>(parent) && cast<clang::ForStmt>(parent)->getCond() != child) ||
             (isa<clang::IfStmt>(parent) && cast<clang::IfStmt>(parent)->getCond() != child));
        for (const clang::Stmt* use : is_statement ? accumulator_of(child, words.front())
                                                   : std::vector<const clang::Stmt*>{})
          harmless.insert(cast<clang::Expr>(use)->IgnoreParens());
      }
    }
    for (const clang::Stmt* node : descendants(construct.statement)) {
      const clang::VarDecl* variable =
          isa<clang::DeclRefExpr>(node) ? named_variable(node) : nullptr;
      if (variable != nullptr && contains(words, variable->getNameAsString()) &&
          !harmless.contains(node))
        syntax.decline(node->getBeginLoc(), "each thread has its own '{}' until the reduction",
                       variable->getNameAsString());
    }
  }
}

// A kernel evaluates no clause.
void require_pure_clauses(const Syntax& syntax, const Line& line) {
  static const Names comparisons = {"==", "!=", "<=", ">="};
  for (const auto& [name, words] : clauses_of(line)) {
    for (size_t at = 0; at < words.size(); ++at) {
      const std::string& word = words[at];
      const bool calls = at + 1 < words.size() && words[at + 1] == "(" &&
                         (word == ")" || word == "]" || continues_identifier(word.front())) &&
                         word != "sizeof" && !word.starts_with("omp_get_");
      if (calls || word == "++" || word == "--" ||
          (word.ends_with('=') && !contains(comparisons, word)))
        syntax.decline(line.place,
                       "the clause '{}' may have an effect; compute its value before the pragma",
                       name);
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
    if (construct.is_kept) continue;
    require_accumulations(syntax, construct);
    require_pure_clauses(syntax, construct.line);
    if (!construct.starts_threads) continue;
    require_no_thread_local(syntax, construct);
    require_shared_out(syntax, construct, constructs);
  }
}

}  // namespace tilewright::clang_c
