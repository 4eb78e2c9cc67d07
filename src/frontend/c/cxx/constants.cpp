#include "frontend/c/cxx/constants.h"

#include <clang/Basic/Builtins.h>

namespace tilewright::clang_c::cxx {

namespace {

bool is_inexact(const clang::BinaryOperator* op) {
  const bool divides = op->getOpcode() == clang::BO_Div || op->getOpcode() == clang::BO_DivAssign;
  const bool multiplies =
      op->getOpcode() == clang::BO_Mul || op->getOpcode() == clang::BO_MulAssign;
  return op->getRHS()->getType()->isAnyComplexType() &&
         (divides || (multiplies && op->getLHS()->getType()->isAnyComplexType()));
}

}  // namespace

bool folds_alike(const clang::Expr* constant) {
  std::vector<const clang::Expr*> values = {constant};
  for (size_t next = 0; next < values.size(); ++next) {
    for (const clang::Stmt* node : with_callees(values[next])) {
      const auto* op = dyn_cast<clang::BinaryOperator>(node);
      if (op != nullptr && is_inexact(op)) return false;
      const clang::VarDecl* variable = named_variable(node);
      if (variable != nullptr && variable->getAnyInitializer() != nullptr)
        add_once(values, variable->getAnyInitializer());
    }
  }
  return true;
}

bool asks_if_constant(const clang::Expr* constant) {
  return std::ranges::any_of(with_callees(constant), [](const clang::Stmt* node) {
    const auto* call = dyn_cast<clang::CallExpr>(node);
    const auto* choice = dyn_cast<clang::IfStmt>(node);
    return (call != nullptr &&
            call->getBuiltinCallee() == clang::Builtin::BI__builtin_is_constant_evaluated) ||
           (choice != nullptr && choice->isConsteval());
  });
}

}  // namespace tilewright::clang_c::cxx
