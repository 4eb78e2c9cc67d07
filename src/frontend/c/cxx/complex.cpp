// The part of Translator for complex numbers, as pairs of real ones.
#include "frontend/c/cxx/translator.h"

namespace tilewright::clang_c::cxx {
namespace {

std::string operation(const std::string& left, const char* op, const std::string& right) {
  return fmt::format("({} {} {})", left, op, right);
}

}  // namespace

Translator::Complex Translator::load_complex(const Place& number) {
  return {objects_.load(objects_.complex_part(number, false)).text,
          objects_.load(objects_.complex_part(number, true)).text};
}

void Translator::store_complex(const Place& target, const Complex& number) {
  objects_.store(objects_.complex_part(target, false), {number.real});
  objects_.store(objects_.complex_part(target, true), {number.imaginary});
}

Translator::Complex Translator::complex(const clang::Expr* source) {
  return source->getType()->isAnyComplexType() ? load_complex(place(source))
                                               : Complex{text(source)};
}

Translator::Complex Translator::complex_arithmetic(clang::BinaryOperatorKind op,
                                                   const Complex& left, const Complex& right,
                                                   clang::QualType type) {
  const auto& [a, b] = left;
  const auto& [c, d] = right;
  const clang::QualType element = type->castAs<clang::ComplexType>()->getElementType();
  if (!element->isRealFloatingType())
    fail("complex integers are not modelled; use float or double");
  if (op == clang::BO_Add)
    return {operation(a, "+", c), b.empty() ? d : d.empty() ? b : operation(b, "+", d)};
  if (op == clang::BO_Sub)
    return {operation(a, "-", c), b.empty()   ? "(-" + d + ")"
                                  : d.empty() ? b
                                              : operation(b, "-", d)};
  // The lifter knows what C asks of these.
  const std::string result = operation(left.text(), op == clang::BO_Mul ? "*" : "/", right.text());
  return {"(__real__ " + result + ")", "(__imag__ " + result + ")"};
}

// Some compilers give it an imaginary part.
void Translator::require_no_integer(const clang::BinaryOperator* operation) {
  for (const clang::Expr* own : {operation->getLHS(), operation->getRHS()}) {
    if (operation->getOpcode() != clang::BO_Assign &&
        own->IgnoreParenImpCasts()->getType()->isIntegerType())
      fail("compilers differ on an integer beside a complex number; write it as '2.0'");
  }
}

Translator::Complex Translator::complex_operation(const clang::Expr* source) {
  const clang::QualType type = source->getType();
  const clang::QualType element = type->castAs<clang::ComplexType>()->getElementType();
  const std::string zero = converted("0", syntax_.context.IntTy, element);
  if (const auto* literal = dyn_cast<clang::ImaginaryLiteral>(source))
    return {zero, text(literal->getSubExpr())};
  if (const auto* both = dyn_cast<clang::BinaryOperator>(source)) {
    const std::vector<const clang::Expr*> operands = {both->getLHS(), both->getRHS()};
    require_no_integer(both);
    std::array<Complex, 2> values;
    in_any_order(2, [&](size_t side) { values.at(side) = complex(operands[side]); });
    return complex_arithmetic(both->getOpcode(), values[0], values[1], type);
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(source);
  if (unary != nullptr &&
      (unary->getOpcode() == clang::UO_Minus || unary->getOpcode() == clang::UO_Not)) {
    const Complex number = complex(unary->getSubExpr());
    return {unary->getOpcode() == clang::UO_Not ? number.real : "(-" + number.real + ")",
            "(-" + number.imaginary + ")"};
  }
  const auto* cast = dyn_cast<clang::CastExpr>(source);
  const clang::CastKind kind = cast == nullptr ? clang::CK_Dependent : cast->getCastKind();
  if (kind == clang::CK_FloatingRealToComplex) return {text(cast->getSubExpr()), zero};
  if (kind != clang::CK_FloatingComplexCast)
    fail("this operation on complex numbers is not modelled; write it on their parts");
  const clang::QualType from =
      cast->getSubExpr()->getType()->castAs<clang::ComplexType>()->getElementType();
  const Complex number = complex(cast->getSubExpr());
  return {converted(number.real, from, element), converted(number.imaginary, from, element)};
}

}  // namespace tilewright::clang_c::cxx
