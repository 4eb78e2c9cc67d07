#include "frontend/c/syntax/addressed.h"

#include "support/text.h"

namespace tilewright::clang_c {
namespace {

using VariableSet = std::set<const clang::VarDecl*>;

bool picks_an_argument(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  return callee != nullptr && callee->isInStdNamespace() && call->getNumArgs() == 2 &&
         contains(Names{"min", "max"}, callee->getNameAsString());
}

// Adds a use that keeps no reference, and the operands that it may stand for.
void add_harmless(const clang::Stmt* use, std::set<const clang::Stmt*>& harmless) {
  const auto* value = dyn_cast_or_null<clang::Expr>(use);
  if (value == nullptr) return;
  value = value->IgnoreParens();
  harmless.insert(value);
  const auto* both = dyn_cast<clang::BinaryOperator>(value);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(value)) {
    add_harmless(choice->getTrueExpr(), harmless);
    add_harmless(choice->getFalseExpr(), harmless);
  } else if (both != nullptr && both->isCommaOp()) {
    add_harmless(both->getLHS(), harmless);
    add_harmless(both->getRHS(), harmless);
  } else if (const auto* whole = dyn_cast<clang::FullExpr>(value)) {
    add_harmless(whole->getSubExpr(), harmless);
  } else if (const auto* same = dyn_cast<clang::ImplicitCastExpr>(value);
             same != nullptr && same->getCastKind() == clang::CK_NoOp) {
    add_harmless(same->getSubExpr(), harmless);
  } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(value)) {
    const clang::Expr* array = element->getBase()->IgnoreParenImpCasts();
    if (array->getType()->isArrayType()) add_harmless(array, harmless);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(value);
             call != nullptr && picks_an_argument(call)) {
    for (const clang::Expr* argument : call->arguments()) add_harmless(argument, harmless);
  } else if (const clang::Expr* changed = changed_object(value);
             changed != nullptr &&
             isa<clang::DeclRefExpr, clang::ArraySubscriptExpr>(changed->IgnoreParens())) {
    add_harmless(changed, harmless);
  }
}

// In C++, any use of a variable may bind a reference to it, but for those that only read or assign
// it.
void add_bound_variables(const std::vector<const clang::Stmt*>& nodes, VariableSet& addressed) {
  std::set<const clang::Stmt*> harmless;
  const auto keeps_nothing_of = [&](const clang::Stmt* use) { add_harmless(use, harmless); };
  for (const clang::Stmt* node : nodes) {
    const auto* cast = dyn_cast<clang::CastExpr>(node);
    if (cast != nullptr &&
        (cast->getCastKind() == clang::CK_LValueToRValue || cast->getType()->isVoidType()))
      keeps_nothing_of(cast->getSubExpr());
    if (const auto* step = dyn_cast<clang::UnaryOperator>(node);
        step != nullptr && step->isPostfix())
      keeps_nothing_of(step);
    if (!isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt, clang::AsmStmt>(node))
      std::for_each(node->child_begin(), node->child_end(), keeps_nothing_of);
    // What a lambda captures may be used whenever it is called.
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) {
      for (const clang::LambdaCapture& own : lambda->captures()) {
        if (own.getCaptureKind() == clang::LCK_ByRef)
          addressed.insert(dyn_cast<clang::VarDecl>(own.getCapturedVar()));
      }
    }
  }
  for (const clang::Stmt* node : nodes) {
    if (isa<clang::DeclRefExpr>(node) && !harmless.contains(node))
      addressed.insert(named_variable(node));
  }
}

}  // namespace

VariableSet addressed_variables(const Syntax& syntax, const clang::FunctionDecl* function) {
  const std::vector<const clang::Stmt*> nodes = descendants(function->getBody());
  VariableSet addressed;
  std::set<const clang::Stmt*> subscripted;
  for (const clang::Stmt* node : nodes) {
    if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(node))
      subscripted.insert(element->getBase());
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(node);
    if (cast != nullptr && cast->getCastKind() == clang::CK_ArrayToPointerDecay &&
        !subscripted.contains(cast)) {
      addressed.insert(owner_of(cast));
    }
    const auto* unary = dyn_cast<clang::UnaryOperator>(node);
    if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf)
      addressed.insert(owner_of(unary->getSubExpr()));
    if (const auto* assembly = dyn_cast<clang::AsmStmt>(node)) {
      for (const clang::Expr* output : assembly->outputs()) addressed.insert(owner_of(output));
    }
  }
  if (syntax.is_cxx()) add_bound_variables(nodes, addressed);
  if (isa<clang::CXXConstructorDecl>(function))
    addressed.insert(function->param_begin(), function->param_end());
  return addressed;
}

}  // namespace tilewright::clang_c
