#include "frontend/c/folding.h"

#include "support/lists.h"

namespace tilewright::clang_c {
namespace {

// The variable that holds an object, or that points to it.
const clang::VarDecl* root_of(const clang::Expr* object) {
  object = object->IgnoreParenCasts();
  if (const auto* member = dyn_cast<clang::MemberExpr>(object)) return root_of(member->getBase());
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(object))
    return root_of(element->getBase());
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(object))
    return root_of(unary->getSubExpr());
  return named_variable(object);
}

}  // namespace

Folding::Folding(const clang::FunctionDecl* function) : function_(function) {
  std::vector<const clang::Stmt*> bodies = {function->getBody()};
  for (size_t next = 0; next < bodies.size(); ++next) {
    for (const clang::Stmt* node : descendants(bodies[next])) {
      if (const clang::Expr* object = changed_object(node)) {
        const auto* assignment = dyn_cast<clang::BinaryOperator>(node);
        assigned_.emplace(root_of(object), assignment != nullptr ? assignment->getRHS() : object);
      }
      const auto* call = dyn_cast<clang::CallExpr>(node);
      const clang::FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
      if (callee == nullptr || !callee->hasBody(callee)) continue;
      add_once(bodies, {callee->getBody()});
      for (unsigned index = 0; index < std::min(call->getNumArgs(), callee->getNumParams());
           ++index)
        assigned_.emplace(callee->getParamDecl(index), call->getArg(index));
    }
  }
}

bool Folding::is_data(const clang::VarDecl* variable, std::set<const clang::Decl*>& seen) const {
  if (!seen.insert(variable).second) return false;
  const clang::Expr* initial = variable->getAnyInitializer();
  const bool is_constant = variable->getType().isConstant(variable->getASTContext());
  if (isa<clang::ParmVarDecl>(variable) && variable->getParentFunctionOrMethod() == function_)
    return true;
  if (variable->hasLocalStorage()) {
    // Something else fills it, through its address.
    if (initial == nullptr && !assigned_.contains(variable)) return true;
  } else if (initial == nullptr || (variable->isExternallyVisible() && !is_constant)) {
    return true;
  }
  const auto [first, last] = assigned_.equal_range(variable);
  return is_data(initial, seen) ||
         std::any_of(first, last, [&](const auto& own) { return is_data(own.second, seen); });
}

bool Folding::is_data(const clang::Stmt* value, std::set<const clang::Decl*>& seen) const {
  if (value == nullptr || isa<clang::UnaryExprOrTypeTraitExpr>(value)) return false;
  if (const clang::VarDecl* variable = named_variable(value)) return is_data(variable, seen);
  // A compiler may make the call once for each of the two.
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(value))
    return is_data(choice->getTrueExpr(), seen) || is_data(choice->getFalseExpr(), seen);
  if (const auto* call = dyn_cast<clang::CallExpr>(value)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr || (!callee->hasBody() && !call->getType()->isRealFloatingType()) ||
        (!callee->hasBody() && callee->getBuiltinID() == 0))
      return true;
    if (callee->hasBody() && seen.insert(callee).second && is_data(callee->getBody(), seen))
      return true;
  }
  return std::any_of(value->child_begin(), value->child_end(),
                     [&](const clang::Stmt* part) { return is_data(part, seen); });
}

bool Folding::may_be_known(const clang::Expr* value) const {
  std::set<const clang::Decl*> seen;
  return !is_data(value, seen);
}

bool Folding::is_steady(const clang::Expr* value) const {
  return std::ranges::all_of(descendants(value), [&](const clang::Stmt* node) {
    const clang::VarDecl* variable = named_variable(node);
    if (variable == nullptr) return true;
    const clang::Expr* initial = variable->getAnyInitializer();
    return initial != nullptr && !assigned_.contains(variable) &&
           !contains(descendants(initial), node) && is_steady(initial);
  });
}

std::optional<double> Folding::constant(const clang::Expr* value, int levels) const {
  value = value->IgnoreParens();
  clang::Expr::EvalResult result;
  if (value->EvaluateAsRValue(result, function_->getASTContext())) {
    if (result.Val.isInt()) return result.Val.getInt().roundToDouble(true);
    if (result.Val.isFloat() && value->getType()->isRealFloatingType() &&
        !value->getType()->isSpecificBuiltinType(clang::BuiltinType::LongDouble))
      return result.Val.getFloat().convertToDouble();
  }
  if (levels == 0 || !is_steady(value)) return std::nullopt;
  if (const clang::VarDecl* variable = named_variable(value))
    return constant(variable->getAnyInitializer(), levels - 1);
  if (!value->getType()->isRealFloatingType()) return std::nullopt;
  if (const auto* cast = dyn_cast<clang::CastExpr>(value))
    return constant(cast->getSubExpr(), levels - 1);
  const auto* operation = dyn_cast<clang::BinaryOperator>(value);
  if (operation == nullptr || !operation->isMultiplicativeOp()) return std::nullopt;
  const auto left = constant(operation->getLHS(), levels - 1);
  const auto right = constant(operation->getRHS(), levels - 1);
  if (!left || !right) return std::nullopt;
  return operation->getOpcode() == clang::BO_Mul ? *left * *right : *left / *right;
}

}  // namespace tilewright::clang_c
