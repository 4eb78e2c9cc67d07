#include "frontend/c/values.h"

#include <cmath>

#include "ir/math_functions.h"

namespace tilewright::clang_c {

Expr Values::read(const clang::Expr* target) {
  const Type type = syntax_.type_of(target);
  const clang::VarDecl* variable = named_variable(target);
  if (locals_) {
    if (locals_->contains(variable)) return locals_->at(variable);
    syntax_.decline(target->getExprLoc(), "a called function may read only its own scalars");
  }
  if (variables_.iterations.contains(variable)) {
    return expr::index_value(type, variables_.iterations.at(variable));
  }
  if (variable != nullptr && !variables_.varies(variable)) return variables_.scalar(variable);
  return expr::load(type, indices_.place(target));
}

Expr Values::conversion(const clang::CastExpr* cast) {
  if (cast->getCastKind() == clang::CK_LValueToRValue) return read(cast->getSubExpr());
  if (isa<clang::ExplicitCastExpr>(cast)) pins_.pin_type(cast->getType());
  return expr::cast(syntax_.type_of(cast), value(cast->getSubExpr()));
}

Expr Values::unary(const clang::UnaryOperator* operation) {
  if (!operation->isArithmeticOp()) {
    syntax_.decline(operation->getOperatorLoc(), "'{}' must be a statement of its own",
                    clang::UnaryOperator::getOpcodeStr(operation->getOpcode()).str());
  }
  Expr operand = value(operation->getSubExpr());
  if (operation->getOpcode() == clang::UO_Plus) return operand;
  return expr::unary(clang::UnaryOperator::getOpcodeStr(operation->getOpcode()).str(), operand);
}

Expr Values::library_call(const clang::CallExpr* call, std::string name,
                          const std::vector<Expr>& arguments) {
  const Type type = syntax_.type_of(call);
  if (name.starts_with("__builtin_")) name.erase(0, std::string_view("__builtin_").size());
  if (name == "abs" || name == "labs" || name == "llabs") {
    const Expr& operand = arguments.front();
    return expr::select(expr::binary("<", operand, expr::integer(type, 0)),
                        expr::unary("-", operand), operand);
  }
  if (type.bits == 32 && name.ends_with('f')) name.pop_back();
  if (name == "inf" || name == "huge_val") return expr::real(type, INFINITY);
  if (!type.is_float() || !math_function_arity(name)) return nullptr;
  return expr::call(type, name, arguments);
}

// `pending` holds the statements that are still to run, the next one last.
Expr Values::returned(std::vector<const clang::Stmt*> pending, const clang::CallExpr* call) {
  const Descent descent(syntax_, counters_, call);
  while (!pending.empty()) {
    const clang::Stmt* next = pending.back();
    pending.pop_back();
    if (next == nullptr) continue;
    if (const auto* block = dyn_cast<clang::CompoundStmt>(next)) {
      pending.insert(pending.end(), block->body_rbegin(), block->body_rend());
    } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(next);
               exit != nullptr && exit->getRetValue() != nullptr) {
      return value(exit->getRetValue());
    } else if (const auto* branch = dyn_cast<clang::IfStmt>(next)) {
      const Expr condition = value(branch->getCond());
      pending.push_back(branch->getThen());
      const Expr if_true = returned(pending, call);
      pending.back() = branch->getElse();
      return expr::select(condition, if_true, returned(pending, call));
    } else if (const auto* declaration = dyn_cast<clang::DeclStmt>(next)) {
      for (const clang::Decl* declared : declaration->decls()) {
        const auto* local = dyn_cast<clang::VarDecl>(declared);
        if (local == nullptr || !local->hasLocalStorage() || !local->hasInit() ||
            local->hasAttrs()) {
          syntax_.decline(declared->getLocation(),
                          "a called function may only declare initialized scalars");
        }
        pins_.pin_type(local->getType());
        const Expr initial = value(local->getInit());
        if (locals_) (*locals_)[local] = initial;
      }
    } else {
      break;
    }
  }
  syntax_.decline(call->getExprLoc(),
                  "a called function may only declare scalars, branch and return");
}

Expr Values::inlined(const clang::CallExpr* call, const clang::FunctionDecl* function,
                     const std::vector<Expr>& arguments) {
  if (!function->hasWrittenPrototype() || function->getNumParams() != arguments.size())
    return nullptr;
  pins_.pin_function(function, call->getExprLoc());
  std::map<const clang::VarDecl*, Expr> parameters;
  for (const clang::ParmVarDecl* parameter : function->parameters()) {
    const Type type = syntax_.type_of(parameter->getType(), parameter->getLocation());
    parameters[parameter] = expr::cast(type, arguments[parameter->getFunctionScopeIndex()]);
  }
  auto callers = std::exchange(locals_, parameters);
  Expr result = returned({function->getBody()}, call);
  locals_ = std::move(callers);
  return result;
}

Expr Values::call(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr)
    syntax_.decline(call->getExprLoc(), "a call through a pointer has unknown effects");
  const auto is_number = [](const clang::Expr* part) {
    return part->getType()->isArithmeticType();
  };
  Expr result;
  if (is_number(call) && std::all_of(call->arg_begin(), call->arg_end(), is_number)) {
    std::vector<Expr> arguments;
    for (const clang::Expr* argument : call->arguments()) arguments.push_back(value(argument));
    const clang::FunctionDecl* definition = callee->getDefinition();
    if (definition != nullptr && !syntax_.sources().isInSystemHeader(definition->getLocation())) {
      result = inlined(call, definition, arguments);
    } else if (callee->getBuiltinID() != 0) {
      result = library_call(call, callee->getNameAsString(), arguments);
    }
  }
  if (!result) {
    syntax_.decline(call->getExprLoc(), "the call of '{}' has unknown effects",
                    callee->getNameAsString());
  }
  return result;
}

Expr Values::value(const clang::Expr* source) {
  const Descent descent(syntax_, counters_, source);
  source = source->IgnoreParens();
  if (const auto* called = dyn_cast<clang::CallExpr>(source)) return call(called);
  if (const auto* cast = dyn_cast<clang::CastExpr>(source)) return conversion(cast);
  const Type type = syntax_.type_of(source);
  if (const auto constant = pins_.pin_constant(source)) return expr::integer(type, *constant);
  if (isa<clang::IntegerLiteral, clang::CharacterLiteral>(source)) {
    return expr::integer(
        type, source->EvaluateKnownConstInt(syntax_.context).extOrTrunc(64).getSExtValue());
  }
  if (const auto* literal = dyn_cast<clang::FloatingLiteral>(source)) {
    return expr::real(type, literal->getValueAsApproximateDouble());
  }
  if (const auto* operation = dyn_cast<clang::UnaryOperator>(source)) return unary(operation);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(source)) {
    const Expr condition = value(choice->getCond());
    const Expr if_true = value(choice->getTrueExpr());
    return expr::select(condition, if_true, value(choice->getFalseExpr()));
  }
  const auto* operation = dyn_cast<clang::BinaryOperator>(source);
  if (operation == nullptr)
    syntax_.decline(source->getExprLoc(), "this kind of expression is not modelled");
  if (operation->isAssignmentOp() || operation->isCommaOp()) {
    syntax_.decline(operation->getOperatorLoc(), "'{}' must be a statement of its own",
                    operation->getOpcodeStr().str());
  }
  const Expr left = value(operation->getLHS());
  return expr::binary(operation->getOpcodeStr().str(), left, value(operation->getRHS()));
}

}  // namespace tilewright::clang_c
