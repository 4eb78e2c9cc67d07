// The part of Values for complex numbers, as pairs of real ones.
#include <clang/Basic/Builtins.h>

#include "frontend/c/call_site/data_assertions.h"
#include "frontend/c/lift/library.h"
#include "frontend/c/lift/values.h"
#include "ir/core/conditions.h"
#include "ir/core/math_functions.h"

namespace tilewright::clang_c {
namespace {

clang::QualType part_type(clang::QualType type) {
  return type->castAs<clang::ComplexType>()->getElementType();
}

Known pair(Expr real, Expr imaginary) {
  return {.value = std::move(real), .imaginary = std::move(imaginary)};
}

Known with_zero(Known number) {
  if (!number.imaginary) number.imaginary = expr::number(number.value->type, 0);
  return number;
}

// The compiler's flags then give a product no second try.
bool ignores_infinities(const Syntax& syntax) {
  return syntax.compilers_macro("__FINITE_MATH_ONLY__") == 1 ||
         (syntax.compilers_macro("__GCC_IEC_559_COMPLEX") == 0 &&
          syntax.compilers_macro("__GCC_IEC_559") > 0);
}

// A real operand takes no part in the other's imaginary one, which keeps the sign of a zero.
Known sum(const std::string& op, const Known& left, const Known& right) {
  const Expr real = expr::binary(op, left.value, right.value);
  if (!right.imaginary) return pair(real, left.imaginary);
  if (left.imaginary) return pair(real, expr::binary(op, left.imaginary, right.imaginary));
  return pair(real, op == "+" ? right.imaginary : expr::unary("-", right.imaginary));
}

}  // namespace

Known Values::read_complex(const Address& place, clang::QualType type, clang::SourceLocation at) {
  const Path& base = place.base;
  if (place.is_object() && base.is_variable && is_held(base.root)) {
    if (Known known = current(base.root); known.imaginary) return known;
    if (inlined != nullptr && variables_.is_callees(base.root))
      syntax_.decline(at, "'{}' may have no value here; initialize it", base.text);
    variables_.lose_track(base.root, at);
  }
  const Expr real = read(addresses_.part(place, type, false, at), part_type(type), at);
  return pair(real, read(addresses_.part(place, type, true, at), part_type(type), at));
}

void Values::store_complex(const Address& place, clang::QualType type, const Known& number,
                           clang::SourceLocation at) {
  const Address real = addresses_.part(place, type, false, at);
  const Expr old = read(real, part_type(type), at);
  const auto may_be_real_part = [&](const Access& own) {
    return std::ranges::any_of(expr::loads(old), [&](const Access& stored) {
      return own.tensor == stored.tensor &&
             (own.subscripts.empty() ||
              (own.subscripts.back() - stored.subscripts.back()).constant().value_or(0) == 0);
    });
  };
  Expr imaginary = number.imaginary;
  if (std::ranges::any_of(expr::loads(imaginary), may_be_real_part)) {
    const Access saved = tensors_.temporary(place.base.hint + "_next_imag", imaginary->type);
    effects_.store(saved, imaginary, at);
    imaginary = expr::load(imaginary->type, saved);
  }
  store(real, part_type(type), number.value, at);
  store(addresses_.part(place, type, true, at), part_type(type), imaginary, at);
}

// Has the kernel's entry test that both are finite, where that takes little time.
bool Values::assume_finite(const Known& left, const Known& right, clang::SourceLocation at) {
  const Reach& reach = lifting_.reach;
  if (!reach.is_certain || reach.is_in_operand || reach.is_in_test || reach.is_probe ||
      reach.loops.size() < 2)
    return false;
  std::vector<Expr> tests;
  for (const Known* factor : {&left, &right}) {
    const Expr test = expr::binary("&", library_value("isfinite", kInt, {factor->value}),
                                   library_value("isfinite", kInt, {factor->imaginary}));
    data_.follow_variables(test);
    if (!is_quick_to_test({.loops = reach.loops, .domain = reach.domain, .value = test}) ||
        !data_.is_steady(test, false))
      return false;
    tests.push_back(test);
  }
  for (const Expr& test : tests) assert_data(test, at);
  return true;
}

// Annex G of the C standard has a product computed again where both its parts are NaN. Finite
// factors never give that.
Known Values::product(const Known& left, const Known& right, clang::SourceLocation at) {
  const auto times = [](const Expr& first, const Expr& second) {
    return expr::binary("*", first, second);
  };
  const auto& [a, b] = std::pair(left.value, left.imaginary);
  const auto& [c, d] = std::pair(right.value, right.imaginary);
  if (!b || !d) return pair(times(a, c), b ? times(b, c) : times(a, d));
  const Expr real = expr::binary("-", times(a, c), times(b, d));
  const Expr imaginary = expr::binary("+", times(a, d), times(b, c));
  if (ignores_infinities(syntax_) || assume_finite(left, right, at)) return pair(real, imaginary);
  return pair(expr::call(a->type, kRealOfProduct, {real, a, b, c, d}),
              expr::call(a->type, kImaginaryOfProduct, {imaginary, a, b, c, d}));
}

// `left` has the type in which the operation computes.
Known Values::complex_operation(const clang::BinaryOperator* operation, const Known& left) {
  const clang::SourceLocation at = operation->getOperatorLoc();
  const std::string op = operation->getOpcodeStr().take_front().str();
  const std::array sources = {operation->getLHS(), operation->getRHS()};
  const Known right = complex(sources[1]);
  for (const clang::Expr* own : sources) {
    if (own->IgnoreParenImpCasts()->getType()->isIntegerType())
      lifting_.static_assertions.assert_real_integers();
  }
  if (!left.imaginary && !right.imaginary) return {expr::binary(op, left.value, right.value)};
  if (op == "+" || op == "-") return sum(op, left, right);
  if (right.imaginary && (left.imaginary || op == "/")) {
    if (folding().may_be_known(sources[0]) && folding().may_be_known(sources[1]))
      syntax_.decline(at,
                      "a compiler that knows both numbers may round this otherwise; compute it "
                      "before the loops");
  }
  if (op == "*") return product(left, right, at);
  if (!right.imaginary)
    return pair(expr::binary(op, left.value, right.value),
                expr::binary(op, left.imaginary, right.value));
  if (ignores_infinities(syntax_))
    syntax_.decline(at,
                    "under these flags the compiler divides in a way of its own; multiply by a "
                    "reciprocal from before the loops");
  const std::vector<Expr> operands = {left.value, with_zero(left).imaginary, right.value,
                                      right.imaginary};
  return pair(expr::call(left.value->type, kRealOfQuotient, operands),
              expr::call(left.value->type, kImaginaryOfQuotient, operands));
}

Known Values::converted(clang::QualType type, const Known& number, clang::SourceLocation at) const {
  if (!type->isAnyComplexType()) return {converted(type, number.value, at)};
  const Type part = syntax_.type_of(part_type(type), at);
  return pair(expr::cast(part, number.value), expr::cast(part, with_zero(number).imaginary));
}

Known Values::change_complex(const clang::BinaryOperator* assignment, bool is_wanted) {
  const clang::Expr* object = assignment->getLHS();
  const clang::QualType type = object->getType();
  const clang::SourceLocation at = assignment->getBeginLoc();
  const auto* update = dyn_cast<clang::CompoundAssignOperator>(assignment);
  if (!type->isAnyComplexType())
    syntax_.decline(at, "this drops the imaginary part of a result; write it with 'creal'");
  const Address place = addresses_.object(object);
  const Known number =
      update == nullptr ? complex(assignment->getRHS())
                        : complex_operation(update, converted(update->getComputationLHSType(),
                                                              read_complex(place, type, at), at));
  write(place, type, converted(type, number, at), at);
  if (!is_wanted) return {};
  reads_back = reads_back || inlined == nullptr;
  return read_complex(place, type, at);
}

Expr Values::compare_complex(const clang::BinaryOperator* test) {
  const Known left = with_zero(complex(test->getLHS()));
  const Known right = with_zero(complex(test->getRHS()));
  const Expr is_same = expr::binary("&&", expr::binary("==", left.value, right.value),
                                    expr::binary("==", left.imaginary, right.imaginary));
  return test->getOpcode() == clang::BO_EQ ? is_same : negation(is_same);
}

std::optional<Known> Values::complex_function(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || callee->getBuiltinID() == 0 || callee->hasBody()) return std::nullopt;
  llvm::StringRef name = callee->getName();
  name.consume_front("__builtin_");
  name.consume_back("f");
  if (name == "complex") {
    const Expr real = value(call->getArg(0));
    return pair(real, value(call->getArg(1)));
  }
  if (name != "creal" && name != "cimag" && name != "conj") return std::nullopt;
  const Known number = with_zero(complex(call->getArg(0)));
  if (name == "conj") return pair(number.value, expr::unary("-", number.imaginary));
  return Known{name == "creal" ? number.value : number.imaginary};
}

Known Values::complex(const clang::Expr* source) {
  const Descent descent(syntax_, counters_, source);
  source = source->IgnoreParens();
  const clang::QualType type = source->getType();
  const clang::SourceLocation at = source->getExprLoc();
  if (!type->isAnyComplexType())
    return {source->isLValue() ? read(addresses_.object(source), type, at) : value(source)};
  if (type.isVolatileQualified() || !part_type(type)->isRealFloatingType() ||
      part_type(type)->isFloat16Type())
    syntax_.type_of(source);
  const Type part = syntax_.type_of(part_type(type), at);
  if (source->isLValue()) return read_complex(addresses_.object(source), type, at);
  if (const auto* literal = dyn_cast<clang::ImaginaryLiteral>(source))
    return pair(expr::number(part, 0), value(literal->getSubExpr()));
  if (const auto* called = dyn_cast<clang::CallExpr>(source)) return call(called);
  if (const auto* cast = dyn_cast<clang::CastExpr>(source)) {
    if (isa<clang::ExplicitCastExpr>(cast)) lifting_.static_assertions.assert_type(type);
    return converted(type, complex(cast->getSubExpr()), at);
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(source)) {
    return choose_number(
        condition(choice->getCond()), [&] { return complex(choice->getTrueExpr()); },
        [&] { return complex(choice->getFalseExpr()); });
  }
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(source)) {
    if (operation->isAssignmentOp()) return change_complex(operation, true);
    if (!operation->isCommaOp()) return complex_operation(operation, complex(operation->getLHS()));
    run(operation->getLHS());
    return complex(operation->getRHS());
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(source);
  if (unary == nullptr || !unary->isArithmeticOp())
    syntax_.decline(at,
                    "this operation on complex numbers is not modelled; write it on their parts");
  Known number = complex(unary->getSubExpr());
  if (unary->getOpcode() == clang::UO_Plus) return number;
  return pair(unary->getOpcode() == clang::UO_Not ? number.value : expr::unary("-", number.value),
              expr::unary("-", number.imaginary));
}

}  // namespace tilewright::clang_c
