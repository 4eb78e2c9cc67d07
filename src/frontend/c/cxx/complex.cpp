// The part of Translator for complex numbers, as pairs of real ones.
#include "frontend/c/cxx/translator.h"
#include "support/text.h"

namespace tilewright::clang_c::cxx {
namespace {

// Annex G of the C standard: a product with an infinite factor is infinite, also where the plain
// formula gives two NaNs. `$T` is the type, `$F` ends its functions' names, and `$R` is the result.
constexpr std::string_view kProduct = R"(static inline $T product_$P_$T_tw($T a, $T b, $T c, $T d) {
  const $T x = a * c - b * d, y = a * d + b * c, huge = __builtin_inf$F();
  if (x == x || y == y) return $N;
  const int left = __builtin_fabs$F(a) == huge || __builtin_fabs$F(b) == huge;
  const int right = __builtin_fabs$F(c) == huge || __builtin_fabs$F(d) == huge;
  if (!left && !right && __builtin_fabs$F(a * c) != huge && __builtin_fabs$F(b * d) != huge &&
      __builtin_fabs$F(a * d) != huge && __builtin_fabs$F(b * c) != huge) return $N;
  a = left || a != a ? __builtin_copysign$F(__builtin_fabs$F(a) == huge, a) : a;
  b = left || b != b ? __builtin_copysign$F(__builtin_fabs$F(b) == huge, b) : b;
  c = right || c != c ? __builtin_copysign$F(__builtin_fabs$F(c) == huge, c) : c;
  d = right || d != d ? __builtin_copysign$F(__builtin_fabs$F(d) == huge, d) : d;
  return huge * ($R);
}
)";

std::string operation(const std::string& left, const char* op, const std::string& right) {
  return fmt::format("({} {} {})", left, op, right);
}

}  // namespace

std::string complex_helpers(const std::string& translation) {
  std::string text;
  for (const std::string type : {"float", "double"}) {
    for (const std::string part : {"real", "imag"}) {
      if (translation.find(fmt::format("product_{}_{}_tw(", part, type)) == std::string::npos)
        continue;
      std::string own = replaced(replaced(std::string(kProduct), "$T", type), "$P", part);
      own = replaced(replaced(own, "$F", type == "float" ? "f" : ""), "$N",
                     part == "real" ? "x" : "y");
      text += replaced(own, "$R", part == "real" ? "a * c - b * d" : "a * d + b * c");
    }
  }
  return text;
}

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
  if (op == clang::BO_Div && d.empty()) return {operation(a, "/", c), operation(b, "/", c)};
  if (op != clang::BO_Mul)
    fail(
        "each compiler's library divides complex numbers in its own way; multiply by a reciprocal "
        "from before the loops");
  if (b.empty() || d.empty())
    return {operation(a, "*", c), b.empty() ? operation(a, "*", d) : operation(b, "*", c)};
  if (!is_innermost_) {
    const std::string call =
        fmt::format("{}_tw({}, {}, {}, {})", layouts_.declarator(element), a, b, c, d);
    return {"product_real_" + call, "product_imag_" + call};
  }
  // Finite factors never give two NaNs.
  for (const auto& [real, imaginary] : {left, right})
    writer_.add_assertion(
        fmt::format("(__builtin_isfinite({}) & __builtin_isfinite({}))", real, imaginary));
  return {operation(operation(a, "*", c), "-", operation(b, "*", d)),
          operation(operation(a, "*", d), "+", operation(b, "*", c))};
}

Translator::Complex Translator::complex_operation(const clang::Expr* source) {
  const clang::QualType type = source->getType();
  const clang::QualType element = type->castAs<clang::ComplexType>()->getElementType();
  const std::string zero = converted("0", syntax_.context.IntTy, element);
  if (const auto* literal = dyn_cast<clang::ImaginaryLiteral>(source))
    return {zero, text(literal->getSubExpr())};
  if (const auto* both = dyn_cast<clang::BinaryOperator>(source)) {
    const std::vector<const clang::Expr*> operands = {both->getLHS(), both->getRHS()};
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
