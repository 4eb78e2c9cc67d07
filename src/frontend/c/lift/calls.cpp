#include "frontend/c/lift/calls.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Preprocessor.h>

#include <cmath>

#include "frontend/c/lift/library.h"
#include "frontend/c/syntax/sequencing.h"
#include "ir/analysis/errors.h"
#include "ir/core/math_functions.h"

namespace tilewright::clang_c {
namespace {

bool has_only_literals(const Expr& value) {
  return std::ranges::all_of(expr::nodes(value), [](const Expr& node) {
    return node->kind == ExprKind::Literal ||
           (node->kind != ExprKind::Load && !node->operands.empty());
  });
}

// Without a prototype, a call passes promoted values, which the function converts back.
bool takes_arguments(const Syntax& syntax, const clang::FunctionDecl* function,
                     const clang::CallExpr* call) {
  if (function->getNumParams() != call->getNumArgs()) return false;
  const clang::ASTContext& context = syntax.context;
  return std::ranges::all_of(function->parameters(), [&](const clang::ParmVarDecl* parameter) {
    const clang::QualType given = call->getArg(parameter->getFunctionScopeIndex())->getType();
    const clang::QualType taken = parameter->getType();
    if (function->hasWrittenPrototype() && call->getDirectCallee()->hasPrototype()) return true;
    return context.hasSameUnqualifiedType(given, taken) ||
           (context.hasSameUnqualifiedType(taken, context.FloatTy) &&
            context.hasSameUnqualifiedType(given, context.DoubleTy));
  });
}

}  // namespace

const clang::FunctionDecl* Calls::definition(const clang::CallExpr* call) {
  const Syntax& syntax = lifting_.syntax;
  const clang::SourceLocation at = call->getExprLoc();
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr)
    syntax.decline(at,
                   "a call through a pointer has unknown effects; move it to a loop of its own");
  const clang::FunctionDecl* function = callee->getDefinition();
  if (function == nullptr || syntax.sources().isInSystemHeader(function->getLocation()))
    return nullptr;
  if (function->isVariadic() || !takes_arguments(syntax, function, call) ||
      contains(active_, function) || function == lifting_.scop.function) {
    syntax.decline(at,
                   "'{}' calls itself, or its arguments do not match its parameters; write its "
                   "body in the loop",
                   function->getNameAsString());
  }
  return function;
}

bool Calls::is_expression(const clang::FunctionDecl* function) {
  if (!function->getReturnType()->isScalarType()) return false;
  return std::ranges::none_of(with_callees(function->getBody()), [&](const clang::Stmt* node) {
    if (const auto* call = dyn_cast<clang::CallExpr>(node)) {
      const clang::FunctionDecl* callee = call->getDirectCallee();
      return callee != nullptr && callee->hasBody() && !callee->getReturnType()->isScalarType();
    }
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(node)) {
      const auto* first = dyn_cast<clang::VarDecl>(*declaration->decl_begin());
      return first != nullptr && !first->getType()->isScalarType();
    }
    const Declaration variable = modified_variable(node);
    return is_loop(node) || (changed_object(node) != nullptr &&
                             (variable == nullptr || !variable->hasLocalStorage()));
  });
}

bool Calls::may_store(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  return callee == nullptr || callee->getMemoryFunctionKind() != 0 ||
         (callee->hasBody() && !is_expression(callee->getDefinition()));
}

Expr Calls::from_library(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  const auto is_number = [](const clang::Expr* part) {
    return part->getType()->isArithmeticType();
  };
  Expr result;
  if (callee->getBuiltinID() != 0 && !callee->hasAttr<clang::AsmLabelAttr>() &&
      call->getType()->isRealType() && std::all_of(call->arg_begin(), call->arg_end(), is_number)) {
    std::vector<Expr> arguments;
    for (const clang::Expr* argument : call->arguments()) {
      const Known number = values_.complex(argument);
      arguments.push_back(number.value);
      if (number.imaginary) arguments.push_back(number.imaginary);
    }
    result = library_value(callee->getNameAsString(), lifting_.syntax.type_of(call), arguments);
  }
  if (!result) {
    lifting_.syntax.decline(
        call->getExprLoc(),
        "the call of '{}' has unknown effects; move it to a loop of its own, or "
        "define it in this file or a header",
        callee->getNameAsString());
  }
  // Where the result is an argument, as for __builtin_expect, that has been here already.
  if (result->kind != ExprKind::Call || callee->getName().contains("expect")) return result;
  if (!is_exact_function(result->name)) result = as_folded(call, result);
  const bool has_errno = !lifting_.syntax.compilers_macro("__NO_MATH_ERRNO__");
  if (result->kind != ExprKind::Call || lifting_.reach.is_probe || !has_errno) return result;
  Expr noted = lifting_.library_calls.note(call, result, lifting_.reach.guard);
  // A square that is a call reports its overflow, unless the compiler makes a product of it.
  if (noted->name == "pow" && !sets_errno(noted)) lifting_.static_assertions.assert_optimization();
  return noted;
}

// The call site makes the call, where the compiler knows as much as in the source. Null where the
// arguments change in the region.
Expr Calls::made_ahead(const clang::CallExpr* call, const Expr& value) {
  const auto is_plain = [&](const Expr& node) {
    return node->kind != ExprKind::Load && node->kind != ExprKind::IndexValue &&
           !expr::may_trap(node);
  };
  const auto is_invariant = [&](const clang::Expr* argument) {
    return variables_.is_invariant(argument) && !holds<clang::ArraySubscriptExpr>(argument) &&
           !holds<clang::MemberExpr>(argument) && !argument->getType()->isAnyComplexType();
  };
  if (!active_.empty() || !std::ranges::all_of(expr::nodes(value), is_plain) ||
      !std::all_of(call->arg_begin(), call->arg_end(), is_invariant))
    return nullptr;
  Names arguments;
  for (const clang::Expr* own : call->arguments())
    arguments.push_back(lifting_.syntax.text_of(own));
  const std::string text = fmt::format(
      "__builtin_{}({})", library_function(value->name, value->type), joined(arguments));
  add_once(lifting_.lifted.preconditions, fmt::format("TW_IS_QUIET({})", text));
  return inputs_.computed(value, value->name + "_value", text);
}

// Compilers compute some powers in other ways, such as those of two, or with the exponent 0.5.
void Calls::require_no_hidden_constant(const Folding& folding, const clang::Expr* source,
                                       Expr operand) {
  if (has_only_literals(operand) || !folding.may_be_known(source)) return;
  while (operand->kind == ExprKind::Cast) operand = operand->operands.front();
  if (operand->kind == ExprKind::Scalar) inputs_.specialize(operand->name, false, false);
  constexpr double kRounding = 1e-6;
  const double bits = std::log2(std::abs(folding.constant(source).value_or(1)));
  if (std::abs(bits - std::round(bits)) > kRounding) return;
  lifting_.syntax.decline(source->getExprLoc(),
                          "a compiler that knows this value may compute the power in another way; "
                          "write it as a literal");
}

// A compiler that knows the arguments may compute the call itself, and round otherwise than libm.
// So it must know as much in the output as in the source.
Expr Calls::as_folded(const clang::CallExpr* call, const Expr& value) {
  const Folding& folding = values_.folding();
  const bool is_known =
      std::all_of(call->arg_begin(), call->arg_end(),
                  [&](const clang::Expr* own) { return folding.may_be_known(own); });
  if (!is_known || folding.is_steady(call)) {
    if (Expr input = made_ahead(call, value)) return input;
  }
  if (is_known && !has_only_literals(value)) {
    lifting_.syntax.decline(call->getExprLoc(),
                            "a compiler that unrolls the loops may compute this call itself, and "
                            "round otherwise; put its values in a table before the loops");
  }
  for (unsigned side = 0; value->name == "pow" && side < 2; ++side)
    require_no_hidden_constant(folding, call->getArg(side), value->operands[side]);
  return value;
}

Known Calls::with_arguments(const clang::CallExpr* call, const clang::FunctionDecl* function,
                            bool is_expression, const std::function<Known()>& body) {
  lifting_.static_assertions.assert_function(function, call->getExprLoc());
  require_one_order(lifting_.syntax, function->getBody());
  std::vector<Known> arguments;
  for (const clang::Expr* argument : call->arguments()) arguments.push_back(values_.any(argument));
  const Scoped calling(active_);
  active_.push_back(function);
  const Scoped holding(values_.inlined, is_expression ? function : values_.inlined);
  for (const clang::ParmVarDecl* parameter : function->parameters()) {
    Known argument = arguments[parameter->getFunctionScopeIndex()];
    if (argument.value && !argument.imaginary)
      argument.value = expr::cast(lifting_.syntax.type_of(parameter->getType(), call->getExprLoc()),
                                  argument.value);
    values_.initialize(parameter, argument, call->getExprLoc());
  }
  Known result = body();
  std::erase_if(lifting_.known, [&](const auto& entry) {
    return entry.first->getParentFunctionOrMethod() == function;
  });
  return result;
}

void Calls::declare(const clang::Decl* declared) {
  const auto* local = dyn_cast<clang::VarDecl>(declared);
  if (local == nullptr || !local->hasLocalStorage() || !local->getType()->isScalarType() ||
      local->hasAttrs()) {
    lifting_.syntax.decline(
        declared->getLocation(),
        "a called function may declare only plain scalars; move this out of it");
  }
  lifting_.static_assertions.assert_type(local->getType());
  const Known initial = local->hasInit() ? values_.any(local->getInit()) : Known{};
  lifting_.known[local] = initial;
}

// `pending` holds the statements that are still to run, the next one last.
Known Calls::returned(Pending pending) {
  while (!pending.empty()) {
    const clang::Stmt* next = pending.back();
    pending.pop_back();
    if (next == nullptr || isa<clang::NullStmt>(next)) continue;
    const auto* exit = dyn_cast<clang::ReturnStmt>(next);
    if (exit != nullptr && exit->getRetValue() != nullptr) return values_.any(exit->getRetValue());
    if (const auto* block = dyn_cast<clang::CompoundStmt>(next)) {
      pending.insert(pending.end(), block->body_rbegin(), block->body_rend());
    } else if (const auto* branch = dyn_cast<clang::IfStmt>(next)) {
      // An arm that may return takes the rest of the function along.
      const bool returns = holds<clang::ReturnStmt>(branch);
      const auto arm = [&](const clang::Stmt* first) {
        Pending own = returns ? pending : Pending{};
        own.push_back(first);
        return [this, own] { return returned(own); };
      };
      Known result = values_.choose_number(values_.condition(branch->getCond()),
                                           arm(branch->getThen()), arm(branch->getElse()));
      if (returns) return result;
    } else if (const auto* declaration = dyn_cast<clang::DeclStmt>(next)) {
      for (const clang::Decl* declared : declaration->decls()) declare(declared);
    } else if (const auto* expression = dyn_cast<clang::Expr>(next)) {
      values_.run(expression);
    } else {
      lifting_.syntax.decline(
          next->getBeginLoc(),
          "a called function may only assign, branch and return; use 'if' here");
    }
  }
  return {};
}

Known Calls::inlined(const clang::CallExpr* call, const clang::FunctionDecl* function) {
  constexpr size_t kMostReturns = 32;
  const auto exits = filtered(descendants(function->getBody()),
                              [](const clang::Stmt* node) { return isa<clang::ReturnStmt>(node); });
  Known result;
  if (exits.size() <= kMostReturns && function->getReturnType()->isScalarType())
    result = with_arguments(call, function, true, [&] { return returned({function->getBody()}); });
  if (!result.is_set()) {
    lifting_.syntax.decline(call->getExprLoc(),
                            "'{}' does not return one number or address on every path; write its "
                            "body in the loop",
                            function->getNameAsString());
  }
  return result;
}

}  // namespace tilewright::clang_c
