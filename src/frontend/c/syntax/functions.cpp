#include "frontend/c/syntax/functions.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace tilewright::clang_c {
namespace {

using Functions = std::vector<const clang::FunctionDecl*>;

// In C++, members, lambdas and each instantiation of a template count too.
class Collector {
 public:
  explicit Collector(const clang::SourceManager& sources) : sources_(sources) {}

  Functions functions;

  void add(const clang::Decl* declared) {
    if (declared == nullptr || !seen_.insert(declared).second) return;
    // A namespace of the system's may hold a user's header.
    if (!isa<clang::TranslationUnitDecl, clang::NamespaceDecl, clang::LinkageSpecDecl>(declared) &&
        sources_.isInSystemHeader(declared->getLocation()))
      return;
    if (const auto* family = dyn_cast<clang::FunctionTemplateDecl>(declared)) {
      for (const clang::FunctionDecl* own : family->specializations()) add(own->getDefinition());
    } else if (const auto* classes = dyn_cast<clang::ClassTemplateDecl>(declared)) {
      for (const clang::Decl* own : classes->specializations()) add(own);
    } else if (const auto* granted = dyn_cast<clang::FriendDecl>(declared)) {
      add(granted->getFriendDecl());
    } else if (const auto* variable = dyn_cast<clang::VarDecl>(declared)) {
      if (variable->isFileVarDecl()) add_lambdas(variable->getInit());
    } else if (const auto* scope = dyn_cast<clang::DeclContext>(declared);
               scope != nullptr && !scope->isDependentContext()) {
      const auto* function = dyn_cast<clang::FunctionDecl>(declared);
      if (function != nullptr && function->doesThisDeclarationHaveABody() &&
          !function->isDefaulted() && !function->isImplicit() && !function->isConsteval() &&
          isa_and_nonnull<clang::CompoundStmt>(function->getBody())) {
        functions.push_back(function);
        add_lambdas(function->getBody());
      }
      for (const clang::Decl* own : scope->decls()) add(own);
    }
  }

 private:
  void add_lambdas(const clang::Stmt* code) {
    for (const clang::Stmt* node : descendants(code)) {
      if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) add(lambda->getLambdaClass());
    }
  }

  const clang::SourceManager& sources_;
  std::set<const clang::Decl*> seen_;
};

// Those outside system headers.
Functions users_functions(const Syntax& syntax) {
  if (syntax.is_cxx()) {
    Collector collector(syntax.sources());
    collector.add(syntax.context.getTranslationUnitDecl());
    return collector.functions;
  }
  Functions functions;
  for (const clang::Decl* declaration : syntax.context.getTranslationUnitDecl()->decls()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr && function->doesThisDeclarationHaveABody() &&
        !syntax.sources().isInSystemHeader(function->getLocation()))
      functions.push_back(function);
  }
  return functions;
}

bool is_in_main_file(const Syntax& syntax, const clang::FunctionDecl* function) {
  return syntax.sources().isWrittenInMainFile(
      syntax.sources().getExpansionLoc(function->getEndLoc()));
}

}  // namespace

Functions defined_functions(const Syntax& syntax) {
  return filtered(users_functions(syntax),
                  [&](const clang::FunctionDecl* own) { return is_in_main_file(syntax, own); });
}

Functions included_functions(const Syntax& syntax) {
  return filtered(users_functions(syntax), [&](const clang::FunctionDecl* own) {
    return !is_in_main_file(syntax, own) && !is_idle(syntax, own);
  });
}

bool is_idle(const Syntax& syntax, const clang::FunctionDecl* function) {
  return !syntax.sources().isInMainFile(
             syntax.sources().getExpansionLoc(function->getBeginLoc())) &&
         !function->isReferenced() && !syntax.context.DeclMustBeEmitted(function);
}

void require_plain_function(const Syntax& syntax, const clang::FunctionDecl* function) {
  if (!syntax.is_cxx() && function->isInlineSpecified() && function->isExternallyVisible())
    syntax.decline(function->getLocation(),
                   "an inline function cannot call static ones; make it 'static inline'");
}

void require_readable(const Syntax& syntax, const clang::FunctionDecl* function) {
  if (syntax.unread.contains(function)) {
    syntax.decline(
        function->getLocation(),
        "'{}' has an error, or an extension that Clang cannot read; move that to another function",
        function->getNameAsString());
  }
  const clang::SourceManager& sources = syntax.sources();
  const clang::FileID own = sources.getFileID(sources.getExpansionLoc(function->getEndLoc()));
  for (const clang::Stmt* node : descendants(function->getBody())) {
    for (const clang::SourceLocation place : {node->getBeginLoc(), node->getEndLoc()}) {
      if (place.isInvalid() || sources.getFileID(sources.getExpansionLoc(place)) == own) continue;
      syntax.decline(place,
                     "this part of '{}' lies in an included file, which is not rewritten; build it "
                     "with 'tilewright cc'",
                     function->getNameAsString());
    }
  }
}

}  // namespace tilewright::clang_c
