#include "frontend/c/indices.h"

#include <bit>

namespace tilewright::clang_c {

bool Indices::wraps(Type type) const {
  return type.kind == Type::Kind::Unsigned || type.bits < 32 ||
         syntax_.context.getLangOpts().isSignedOverflowDefined();
}

void Indices::require_fits(const Index& value, Type type) {
  const Index linear = with_derived_sizes(kernel_, value);
  if (is_affine(linear)) {
    hazards_.where = hazards_.where.unite(inside(linear, values_of(type)).complement());
  } else {
    hazards_.polynomials.push_back({value, values_of(type)});
  }
}

Index Indices::exact(const clang::Expr* value) {
  const Integer lifted = integer(value);
  if (!lifted.is_exact) require_fits(lifted.value, syntax_.type_of(value));
  return lifted.value;
}

// Addresses wrap as 64-bit integers do, so there a congruent value is as good as the exact one.
Index Indices::displacement(const clang::Expr* value) {
  return syntax_.type_of(value).bits == 64 ? integer(value).value : exact(value);
}

Index Indices::affine(const clang::Expr* value) {
  Index linear = with_derived_sizes(kernel_, exact(value));
  if (!is_affine(linear)) {
    syntax_.decline(value->getExprLoc(), "'{}' multiplies an iterator by a variable",
                    linear.text());
  }
  return linear;
}

Indices::Integer Indices::variable(const clang::Expr* value) {
  const clang::VarDecl* declared = named_variable(value);
  if (declared == nullptr) {
    syntax_.decline(value->getExprLoc(), "a bound or subscript is read from memory here");
  }
  if (variables_.iterations.contains(declared)) return {variables_.iterations.at(declared)};
  if (const clang::Expr* definition = variables_.definition(declared)) return integer(definition);
  if (variables_.varies(declared)) {
    syntax_.decline(value->getExprLoc(),
                    "a bound or subscript depends on '{}', which changes inside the region",
                    declared->getNameAsString());
  }
  const Index size = variables_.size(declared);
  // The kernel receives the upper half of this type as negative numbers.
  const Type type = syntax_.type_of(value);
  if (type == Type{Type::Kind::Unsigned, 64}) require_fits(size, type);
  return {size};
}

Indices::Integer Indices::conversion(const clang::CastExpr* cast) {
  const clang::Expr* operand = cast->getSubExpr();
  if (cast->getCastKind() == clang::CK_LValueToRValue) {
    syntax_.type_of(operand);
    return variable(operand);
  }
  if (isa<clang::ExplicitCastExpr>(cast)) pins_.pin_type(cast->getType());
  const Type from = syntax_.type_of(operand);
  const Type to = syntax_.type_of(cast);
  if (from == to) return integer(operand);
  if (to.bits <= from.bits) return {integer(operand).value, false};
  return {exact(operand), to.kind == Type::Kind::Signed || from.kind == Type::Kind::Unsigned};
}

// C rounds toward zero, which is floor only from zero up.
Index Indices::division(const clang::BinaryOperator* operation) {
  const Index dividend = affine(operation->getLHS());
  const int64_t right = affine(operation->getRHS()).constant().value_or(-1);
  const clang::BinaryOperatorKind kind = operation->getOpcode();
  if (kind == clang::BO_Shr && right >= 0 && right < 62)
    return floor_div(dividend, int64_t{1} << right);
  if (kind == clang::BO_And && right >= 0 &&
      std::has_single_bit(static_cast<uint64_t>(right) + 1)) {
    return mod(dividend, right + 1);
  }
  if ((kind != clang::BO_Div && kind != clang::BO_Rem) || right <= 0) {
    syntax_.decline(operation->getOperatorLoc(), "this '{}' makes a bound or subscript non-affine",
                    operation->getOpcodeStr().str());
  }
  if (const auto known = dividend.constant())
    return kind == clang::BO_Div ? *known / right : *known % right;
  hazards_.where = hazards_.where.unite(less(dividend, 0));
  return kind == clang::BO_Div ? floor_div(dividend, right) : mod(dividend, right);
}

Indices::Integer Indices::arithmetic(const clang::BinaryOperator* operation) {
  const bool may_wrap = wraps(syntax_.type_of(operation));
  const auto operand = [&](const clang::Expr* side) {
    return may_wrap ? integer(side).value : exact(side);
  };
  if (!operation->isAdditiveOp() && operation->getOpcode() != clang::BO_Mul &&
      operation->getOpcode() != clang::BO_Shl) {
    return {division(operation)};
  }
  const Index left = operand(operation->getLHS());
  if (operation->getOpcode() == clang::BO_Shl) {
    const int64_t shift = exact(operation->getRHS()).constant().value_or(-1);
    if (shift < 0 || shift >= 62) return {division(operation)};
    return {left * (int64_t{1} << shift), false};
  }
  const Index right = operand(operation->getRHS());
  if (operation->getOpcode() == clang::BO_Mul) return {left * right, !may_wrap};
  return {operation->getOpcode() == clang::BO_Add ? left + right : left - right, !may_wrap};
}

Index Indices::extremum(const clang::ConditionalOperator* choice) {
  const isl::set holds = condition(choice->getCond());
  Index first = affine(choice->getTrueExpr());
  Index second = affine(choice->getFalseExpr());
  if (holds.is_empty()) return second;
  if (holds.complement().is_empty()) return first;
  if (less(first, second).is_subset(holds) && holds.is_subset(at_most(first, second))) {
    return min(first, second);
  }
  if (less(second, first).is_subset(holds) && holds.is_subset(at_most(second, first))) {
    return max(first, second);
  }
  syntax_.decline(choice->getQuestionLoc(),
                  "a '?:' in a bound or subscript must pick a minimum or a maximum");
}

Indices::Integer Indices::integer(const clang::Expr* value) {
  const Descent descent(syntax_, counters_, value);
  value = value->IgnoreParens();
  const Type type = syntax_.type_of(value);
  if (type.is_float())
    syntax_.decline(value->getExprLoc(), "a bound or subscript is not an integer here");
  if (const auto constant = pins_.pin_constant(value)) return {*constant};
  if (isa<clang::IntegerLiteral, clang::CharacterLiteral>(value)) {
    const llvm::APSInt literal = value->EvaluateKnownConstInt(syntax_.context);
    return {literal.extOrTrunc(64).getSExtValue(), literal.isRepresentableByInt64()};
  }
  if (const auto* cast = dyn_cast<clang::CastExpr>(value)) return conversion(cast);
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(value)) return arithmetic(operation);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(value)) return {extremum(choice)};
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(value)) {
    if (unary->getOpcode() == clang::UO_Plus) return integer(unary->getSubExpr());
    if (unary->getOpcode() == clang::UO_Minus)
      return {exact(unary->getSubExpr()) * -1, !wraps(type)};
  }
  syntax_.decline(value->getExprLoc(),
                  "a bound or subscript must be affine in iterators and sizes");
}

isl::set Indices::comparison(const clang::BinaryOperator* operation) {
  const Index first = affine(operation->getLHS());
  const Index second = affine(operation->getRHS());
  switch (operation->getOpcode()) {
    case clang::BO_LT:
      return less(first, second);
    case clang::BO_LE:
      return at_most(first, second);
    case clang::BO_GT:
      return less(second, first);
    case clang::BO_GE:
      return at_most(second, first);
    case clang::BO_EQ:
      return equal(first, second);
    default:
      return equal(first, second).complement();
  }
}

isl::set Indices::condition(const clang::Expr* value) {
  const Descent descent(syntax_, counters_, value);
  value = value->IgnoreParens();
  const auto* unary = dyn_cast<clang::UnaryOperator>(value);
  if (unary != nullptr && unary->getOpcode() == clang::UO_LNot) {
    return condition(unary->getSubExpr()).complement();
  }
  const auto* operation = dyn_cast<clang::BinaryOperator>(value);
  if (operation != nullptr && operation->isComparisonOp()) return comparison(operation);
  if (operation == nullptr || !operation->isLogicalOp())
    return equal(affine(value), 0).complement();
  const bool is_and = operation->getOpcode() == clang::BO_LAnd;
  const isl::set left = condition(operation->getLHS());
  const isl::set earlier = std::exchange(hazards_.where, poly::never());
  const isl::set right = condition(operation->getRHS());
  hazards_.where =
      earlier.unite(is_and ? hazards_.where.intersect(left) : hazards_.where.subtract(left));
  return (is_and ? left.intersect(right) : left.unite(right)).coalesce();
}

std::optional<isl::set> Indices::try_condition(const clang::Expr* value) {
  const Names sizes = kernel_.sizes;
  const auto derived = kernel_.derived_sizes;
  try {
    return condition(value);
  } catch (const Error&) {
    kernel_.sizes = sizes;
    kernel_.derived_sizes = derived;
    hazards_ = {};
    return std::nullopt;
  }
}

Indices::Place Indices::lvalue(const clang::Expr* value) {
  value = value->IgnoreParens();
  if (const clang::VarDecl* root = named_variable(value)) return {root, {}};
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(value)) {
    Place place = pointer(element->getBase());
    place.subscripts.back() = place.subscripts.back() + displacement(element->getIdx());
    return place;
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(value);
  if (unary != nullptr && unary->getOpcode() == clang::UO_Deref)
    return pointer(unary->getSubExpr());
  syntax_.decline(
      value->getExprLoc(), "{}",
      isa<clang::MemberExpr>(value)
          ? "struct members are not modelled; copy this one to a variable before the region"
          : "only variables and array elements can be read and written");
}

Indices::Place Indices::pointer(const clang::Expr* value) {
  const Descent descent(syntax_, counters_, value);
  value = value->IgnoreParens();
  const auto* operation = dyn_cast<clang::BinaryOperator>(value);
  if (operation != nullptr && operation->isAdditiveOp()) {
    const bool is_left = operation->getLHS()->getType()->isPointerType();
    Place place = pointer(is_left ? operation->getLHS() : operation->getRHS());
    const Index distance = displacement(is_left ? operation->getRHS() : operation->getLHS());
    place.subscripts.back() =
        place.subscripts.back() + distance * (operation->getOpcode() == clang::BO_Add ? 1 : -1);
    return place;
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(value);
  if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf) {
    Place place = lvalue(unary->getSubExpr());
    if (!place.subscripts.empty()) return place;
  }
  const auto* cast = dyn_cast<clang::CastExpr>(value);
  const clang::CastKind kind = cast == nullptr ? clang::CK_Dependent : cast->getCastKind();
  if (kind == clang::CK_NoOp) return pointer(cast->getSubExpr());
  if (kind != clang::CK_ArrayToPointerDecay && kind != clang::CK_LValueToRValue) {
    syntax_.decline(value->getExprLoc(), "this address is not an array plus a subscript");
  }
  Place place = lvalue(cast->getSubExpr());
  if (kind == clang::CK_LValueToRValue) {
    if (!place.subscripts.empty()) {
      syntax_.decline(value->getExprLoc(),
                      "rows that are reached through a table of pointers may overlap; use one "
                      "contiguous array");
    }
    if (const clang::Expr* definition = variables_.definition(place.root))
      return pointer(definition);
  }
  place.subscripts.emplace_back(0);
  return place;
}

Access Indices::place(const clang::Expr* target) {
  syntax_.type_of(target);
  const Place found = lvalue(target);
  return {variables_.tensor(found.root, target->getExprLoc()).name, found.subscripts};
}

}  // namespace tilewright::clang_c
