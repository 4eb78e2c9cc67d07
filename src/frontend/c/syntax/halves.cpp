#include "frontend/c/syntax/halves.h"

namespace tilewright::clang_c {
namespace {

// gcc would convert it straight to float, and Clang to 16 bits first.
bool is_inexact_conversion(const Syntax& syntax, const clang::Expr* source) {
  constexpr int kLargestExact = 2048;
  const auto* cast = dyn_cast<clang::ImplicitCastExpr>(source->IgnoreParens());
  if (cast == nullptr || cast->getCastKind() != clang::CK_IntegralToFloating) return false;
  const clang::Expr* whole = cast->getSubExpr()->IgnoreParenImpCasts();
  const auto constant = whole->getIntegerConstantExpr(syntax.context);
  return constant ? *constant > kLargestExact || *constant < -kLargestExact
                  : syntax.context.getTypeSize(whole->getType()) > 8;
}

}  // namespace

bool is_half_arithmetic(const clang::Expr* source) {
  source = source->IgnoreParens();
  if (!source->getType()->isFloat16Type()) return false;
  if (const auto* sign = dyn_cast<clang::UnaryOperator>(source))
    return sign->isArithmeticOp() && is_half_arithmetic(sign->getSubExpr());
  const auto* operation = dyn_cast<clang::BinaryOperator>(source);
  return operation != nullptr && (operation->isAdditiveOp() || operation->isMultiplicativeOp());
}

bool keeps_excess(const Syntax& syntax, HalfUse use) {
  if (syntax.compilers_macro("__AVX512FP16__")) return false;
  if (syntax.compilers_macro("__clang__")) return use == HalfUse::Operand;
  return !syntax.is_cxx() || syntax.compilers_macro("__GNUC__") >= 13;
}

std::vector<HalfUse> half_uses(const Syntax& syntax, const clang::Expr* node) {
  const auto* literal = dyn_cast<clang::FloatingLiteral>(node);
  if (literal != nullptr && literal->getType()->isFloat16Type() && !literal->isExact())
    syntax.decline(node->getExprLoc(),
                   "compilers round this literal in different places; put it in a variable");
  const auto* binary = dyn_cast<clang::BinaryOperator>(node);
  const auto* cast = dyn_cast<clang::CastExpr>(node);
  if (const auto* update = dyn_cast<clang::CompoundAssignOperator>(node);
      update != nullptr && update->getComputationResultType()->isFloat16Type() &&
      !update->getType()->isFloat16Type())
    syntax.decline(node->getExprLoc(),
                   "compilers convert this integer in different ways; cast it to 'float'");
  // A result is rounded where it is assigned, passed or cast to its own type.
  if (isa<clang::ParenExpr, clang::CallExpr, clang::CXXConstructExpr, clang::InitListExpr,
          clang::FullExpr, clang::MaterializeTemporaryExpr>(node) ||
      (binary != nullptr && binary->getOpcode() == clang::BO_Assign) ||
      (cast != nullptr && cast->getType()->isFloat16Type()))
    return {};
  std::vector<HalfUse> uses;
  for (const clang::Stmt* child : node->children()) {
    const auto* operand = dyn_cast_or_null<clang::Expr>(child);
    if (operand == nullptr || !operand->getType()->isFloat16Type()) continue;
    if (is_inexact_conversion(syntax, operand))
      syntax.decline(operand->getExprLoc(),
                     "compilers convert this integer in different ways; cast it to 'float'");
    if (!is_half_arithmetic(operand)) continue;
    const bool is_operand = is_half_arithmetic(node) || isa<clang::CompoundAssignOperator>(node);
    if (!is_operand &&
        (cast == nullptr || !cast->getType()->isSpecificBuiltinType(clang::BuiltinType::Float)))
      syntax.decline(operand->getExprLoc(),
                     "compilers differ on whether they round this; put it in a variable");
    uses.push_back(is_operand ? HalfUse::Operand : HalfUse::AsFloat);
  }
  return uses;
}

Expr to_half(const Expr& number) {
  if (number->kind == ExprKind::Cast && number->operands[0]->type == kHalf)
    return number->operands[0];
  if (number->type == kDouble)
    fail("a double is rounded to '_Float16' here; compute with floats, as in '0.5f'");
  return expr::cast(kHalf, expr::cast(kFloat, number));
}

Expr rounded_to_half(const Expr& number) {
  const Expr value = number->type.is_float() ? number : expr::cast(kFloat, number);
  if (value->kind != ExprKind::Literal) return expr::cast(kFloat, to_half(value));
  llvm::APFloat constant(value->real);
  bool is_inexact = false;
  constant.convert(llvm::APFloat::IEEEhalf(), llvm::APFloat::rmNearestTiesToEven, &is_inexact);
  return expr::real(kFloat, constant.convertToDouble());
}

}  // namespace tilewright::clang_c
