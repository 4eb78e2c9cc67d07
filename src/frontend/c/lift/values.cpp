#include "frontend/c/lift/values.h"

#include "ir/core/conditions.h"

namespace tilewright::clang_c {
namespace {

bool is_null(const Syntax& syntax, const clang::Expr* pointer) {
  return pointer->isNullPointerConstant(syntax.context, clang::Expr::NPC_NeverValueDependent) != 0;
}

// As in `__real__ z`.
const clang::UnaryOperator* as_part(const clang::Expr* source) {
  const auto* unary = dyn_cast<clang::UnaryOperator>(source->IgnoreParens());
  return unary != nullptr && unary->getSubExpr()->getType()->isAnyComplexType() &&
                 (unary->getOpcode() == clang::UO_Real || unary->getOpcode() == clang::UO_Imag)
             ? unary
             : nullptr;
}

}  // namespace

Values::Values(Lifting& lifting, Variables& variables, Inputs& inputs, Tensors& tensors,
               Indices& indices, Effects& effects)
    : lifting_(lifting),
      syntax_(lifting.syntax),
      variables_(variables),
      inputs_(inputs),
      tensors_(tensors),
      indices_(indices),
      effects_(effects),
      data_(lifting, variables, tensors, indices),
      addresses_(lifting, variables, inputs, *this) {}

bool Values::is_held(Declaration variable) const {
  return variables_.is_tracked(variable) ||
         (inlined != nullptr && variable->hasLocalStorage() &&
          variable->getType()->isScalarType() && variable->getParentFunctionOrMethod() == inlined);
}

const Folding& Values::folding() {
  return folding_ ? *folding_ : folding_.emplace(lifting_.scop.function);
}

Known Values::call(const clang::CallExpr* call) {
  const std::optional<Known> own = complex_function(call);
  return own ? *own : effects_.call(call);
}

Known Values::current(Declaration variable) {
  const auto known = lifting_.known.find(variable);
  if (known != lifting_.known.end()) return known->second;
  if (variables_.is_inner(variable)) return {};
  const Path path = variables_.path_of(variable);
  if (path.type->isAnyComplexType()) return {};
  if (path.type->isPointerType()) return {nullptr, Address{path, {0}}};
  return {inputs_.value_of(path)};
}

Expr Values::read(const Address& place, clang::QualType type, clang::SourceLocation at) {
  const Type element = syntax_.type_of(type, at);
  const Path& base = place.base;
  if (place.is_object() && base.is_variable && is_held(base.root)) {
    if (Expr known = current(base.root).value) return known;
    if (inlined != nullptr && variables_.is_callees(base.root))
      syntax_.decline(at, "'{}' may have no value here; initialize it", base.text);
    variables_.lose_track(base.root, at);
  }
  if (place.is_object() && !variables_.is_written(base)) return inputs_.value_of(base);
  if (const auto choice = data_.choice_in(place)) {
    const auto arm = [&](size_t side) {
      return [&, side] { return read(choice->places.at(side), type, at); };
    };
    return choose({choice->condition, negation(choice->condition)}, arm(0), arm(1));
  }
  if (data_.is_data(place)) return expr::cast(element, data_.gather(place, type, at));
  const Expr load =
      expr::load(type->isFloat16Type() ? kHalf : element, tensors_.element(place, type, at));
  if (place.is_object()) return expr::cast(element, load);
  if (const auto path = element.is_float() ? std::nullopt : addresses_.as_path(place, type)) {
    indices_.offer(load, [this, base, path = *path, reach = lifting_.reach]() -> Expr {
      if (variables_.is_written(base) || !inputs_.may_evaluate(path.text, reach)) return nullptr;
      lifting_.read_ahead.insert(base.key());
      return inputs_.value_of(path);
    });
  }
  const std::vector<Expr>& made = lifting_.reach.made;
  const auto earlier = std::ranges::find(made, load->access, &ExprNode::access);
  if (earlier != made.end()) return expr::cast(element, *earlier);
  const Expr& guard = lifting_.reach.guard;
  return expr::cast(element, guard ? expr::with_operands(load, {guard}) : load);
}

// C converts to _Bool by comparing.
Expr Values::converted(clang::QualType type, const Expr& value, clang::SourceLocation at) const {
  if (type->isFloat16Type()) return rounded_to_half(value);
  const bool compares = type->isBooleanType() && !expr::is_comparison(value);
  return expr::cast(syntax_.type_of(type, at),
                    compares ? expr::binary("!=", value, expr::number(value->type, 0)) : value);
}

// What the call site can compute once need not be affine.
Expr Values::offered(const clang::Expr* source, const Expr& value) {
  if (value->type.is_float() || !expr::loads(value).empty() || !variables_.is_invariant(source))
    return value;
  indices_.offer(value, [this, source, value, reach = lifting_.reach]() -> Expr {
    const std::string text = "(" + syntax_.text_of(source) + ")";
    if (!inputs_.may_evaluate(text, reach)) return nullptr;
    Expr input = inputs_.computed(value->type, "computed", text);
    lifting_.lifted.surroundings.computed[input->name] = value;
    return input;
  });
  return value;
}

void Values::check_halves(const clang::Expr* source) {
  for (const HalfUse use : half_uses(syntax_, source))
    lifting_.static_assertions.assert_excess(use);
}

Expr Values::operand(const clang::Expr* source, HalfUse use) {
  if (!is_half_arithmetic(source) || !keeps_excess(syntax_, use)) return value(source);
  source = source->IgnoreParens();
  const Descent descent(syntax_, counters_, source);
  check_halves(source);
  const auto* sign = dyn_cast<clang::UnaryOperator>(source);
  return sign != nullptr ? unary(sign) : binary(cast<clang::BinaryOperator>(source));
}

Expr Values::conversion(const clang::CastExpr* cast) {
  const clang::Expr* operand = cast->getSubExpr();
  const clang::SourceLocation at = operand->getExprLoc();
  if (cast->getCastKind() == clang::CK_LValueToRValue) {
    syntax_.type_of(operand);
    if (const clang::UnaryOperator* part = as_part(operand)) return unary(part);
    return read(addresses_.object(operand), operand->getType(), at);
  }
  if (isa<clang::ExplicitCastExpr>(cast)) lifting_.static_assertions.assert_type(cast->getType());
  // gcc's DBL_MAX and its like are long doubles that are cast.
  llvm::APFloat limit(0.0);
  if (isa<clang::FloatingLiteral>(operand->IgnoreParens()) &&
      operand->getType()->isSpecificBuiltinType(clang::BuiltinType::LongDouble) &&
      cast->getType()->isSpecificBuiltinType(clang::BuiltinType::Double) &&
      cast->EvaluateAsFloat(limit, syntax_.context))
    return expr::real(kDouble, limit.convertToDouble());
  if (cast->getCastKind() == clang::CK_FloatingComplexToReal) return complex(operand).value;
  const Expr source =
      cast->getType()->isBooleanType() ? truth(operand) : this->operand(operand, HalfUse::AsFloat);
  const Expr result = syntax_.at(cast, [&] { return converted(cast->getType(), source, at); });
  return source->type.is_float() && isa<clang::ExplicitCastExpr>(cast) ? offered(cast, result)
                                                                       : result;
}

Expr Values::truth(const clang::Expr* source) {
  if (is_half_arithmetic(source))
    syntax_.decline(source->getExprLoc(),
                    "compilers differ on whether they round this; put it in a variable");
  return source->getType()->isPointerType() ? addresses_.truth(source) : value(source);
}

Indices::Condition Values::condition(const clang::Expr* source) {
  return indices_.condition(truth(source));
}

Index Values::subscript(const clang::Expr* source) {
  const Expr index = value(source);
  return syntax_.at(source, [&] { return indices_.subscript(index); });
}

Index Values::offset(const clang::Expr* source) {
  const Expr index = value(source);
  return syntax_.at(source, [&] { return data_.subscript(index); });
}

void Values::join(const Expr& condition, const Knowledge& if_true) {
  std::vector<Declaration> changed;
  for (const Knowledge* arm : {&if_true, &std::as_const(lifting_.known)}) {
    for (const auto& [variable, known] : *arm) add_once(changed, variable);
  }
  std::ranges::sort(changed, {}, &clang::Decl::getID);
  for (const Declaration variable : changed) {
    const Known second = current(variable);
    lifting_.known.erase(variable);
    const Known first = if_true.contains(variable) ? if_true.at(variable) : current(variable);
    Known& joined = lifting_.known[variable];
    if (first.value && second.value) {
      if (!first.imaginary && expr::same(first.value, second.value)) {
        joined = first;
      } else if (expr::loads(condition).empty() || !variables_.is_tracked(variable) ||
                 (inlined != nullptr && variables_.is_callees(variable)) ||
                 (lifting_.lessons.steering.contains(variable) && data_.is_steady(condition))) {
        joined.value = expr::select(condition, first.value, second.value);
        if (first.imaginary) {
          const bool is_same = first.value == second.value && first.imaginary == second.imaginary;
          joined.imaginary = expr::select(condition, first.imaginary, second.imaginary);
          if (is_same) joined = first;
        }
      }
    } else if (first.place && second.place && first.place->has_array_of(*second.place) &&
               first.place->subscripts == second.place->subscripts) {
      joined = first;
    }
  }
}

Expr Values::choose(const Indices::Condition& condition, const std::function<Expr()>& if_true,
                    const std::function<Expr()>& if_false) {
  Reach& reach = lifting_.reach;
  const isl::set holds =
      reach.domain.intersect(condition.where.value_or(where_possible(condition.holds)));
  const isl::set fails = condition.where ? reach.domain.subtract(*condition.where)
                                         : reach.domain.intersect(where_possible(condition.fails));
  if (fails.is_empty()) return if_true();
  if (holds.is_empty()) return if_false();
  const auto arm = [&](const std::function<Expr()>& evaluate, const isl::set& where,
                       const Expr& test) {
    const Scoped outside(reach);
    for (const Expr& node : expr::nodes(condition.holds)) {
      if (node->kind == ExprKind::Load && (!guard_of(node) || guard_of(node) == reach.guard))
        add_once(reach.made, node);
    }
    reach.domain = where.coalesce();
    reach.guard = conjunction(reach.guard, test);
    reach.is_certain = reach.is_certain && condition.where;
    reach.is_in_operand = true;
    return evaluate();
  };
  const Knowledge before = lifting_.known;
  const Expr first = arm(if_true, holds, condition.holds);
  const Knowledge after = std::exchange(lifting_.known, before);
  const Expr second = arm(if_false, fails, condition.fails);
  join(condition.holds, after);
  if (!first || !second) return nullptr;
  // Tests that must all hold give a range of lanes, where alternatives would each need a mask.
  const bool is_swapped =
      condition.where && condition.holds->name == "||" && condition.fails->name != "||";
  return is_swapped ? expr::select(condition.fails, second, first)
                    : expr::select(condition.holds, first, second);
}

Known Values::choose_number(const Indices::Condition& condition,
                            const std::function<Known()>& if_true,
                            const std::function<Known()>& if_false) {
  Known first;
  Known second;
  const Expr real = choose(
      condition, [&] { return (first = if_true()).value; },
      [&] { return (second = if_false()).value; });
  // One of the two may never run.
  if (!first.imaginary || !second.imaginary)
    return {.value = real, .imaginary = first.imaginary ? first.imaginary : second.imaginary};
  return {.value = real,
          .imaginary = expr::select(condition.holds, first.imaginary, second.imaginary)};
}

Expr Values::unary(const clang::UnaryOperator* operation) {
  const clang::UnaryOperatorKind kind = operation->getOpcode();
  if (kind == clang::UO_LNot) return negation(truth(operation->getSubExpr()));
  if (as_part(operation) != nullptr) {
    const Known number = complex(operation->getSubExpr());
    return kind == clang::UO_Real ? number.value : number.imaginary;
  }
  if (kind == clang::UO_Plus) return operand(operation->getSubExpr(), HalfUse::Operand);
  if (!operation->isArithmeticOp())
    syntax_.decline(operation->getOperatorLoc(),
                    "this operator is not modelled; use plain numbers");
  return expr::unary(clang::UnaryOperator::getOpcodeStr(kind).str(),
                     operand(operation->getSubExpr(), HalfUse::Operand));
}

Expr Values::on_pointers(const clang::BinaryOperator* operation) {
  const clang::Expr* left = operation->getLHS();
  const clang::Expr* right = operation->getRHS();
  if (operation->isEqualityOp() && (is_null(syntax_, left) || is_null(syntax_, right))) {
    const Expr is_set = addresses_.truth(is_null(syntax_, left) ? right : left);
    return operation->getOpcode() == clang::BO_NE ? is_set : negation(is_set);
  }
  Expr distance = data_.value_of(addresses_.distance(left, right, !operation->isEqualityOp()));
  if (operation->getOpcode() == clang::BO_Sub) return distance;
  return expr::binary(operation->getOpcodeStr().str(), distance, expr::integer(kIndexType, 0));
}

Expr Values::binary(const clang::BinaryOperator* operation) {
  const std::string op = operation->getOpcodeStr().str();
  if (operation->isCommaOp()) {
    run(operation->getLHS());
    return value(operation->getRHS());
  }
  if (operation->isLogicalOp()) {
    const Indices::Condition left = condition(operation->getLHS());
    Expr right = expr::integer(kInt, 0);
    const std::function<Expr()> go_on = [&] {
      right = condition(operation->getRHS()).holds;
      return nullptr;
    };
    const std::function<Expr()> stop = [] { return nullptr; };
    choose(left, op == "&&" ? go_on : stop, op == "&&" ? stop : go_on);
    return expr::binary(op, left.holds, right);
  }
  if (operation->getLHS()->getType()->isPointerType()) return on_pointers(operation);
  if (operation->getLHS()->getType()->isAnyComplexType() ||
      operation->getRHS()->getType()->isAnyComplexType())
    return compare_complex(operation);
  const Expr left = operand(operation->getLHS(), HalfUse::Operand);
  const Expr result = expr::binary(op, left, operand(operation->getRHS(), HalfUse::Operand));
  const bool is_affine = operation->isAdditiveOp() || operation->isComparisonOp() || op == "*";
  return is_affine ? result : offered(operation, result);
}

Expr Values::value(const clang::Expr* source) {
  const Descent descent(syntax_, counters_, source);
  source = source->IgnoreParens();
  if (source->getType()->isAnyComplexType())
    syntax_.decline(source->getExprLoc(),
                    "this use of a complex number is not modelled; write it on its parts");
  check_halves(source);
  if (const auto* called = dyn_cast<clang::CallExpr>(source)) {
    Expr result = call(called).value;
    if (!result) syntax_.type_of(source);
    return result;
  }
  if (const auto* cast = dyn_cast<clang::CastExpr>(source)) return conversion(cast);
  const Type type = syntax_.type_of(source);
  if (changed_object(source) != nullptr) return change(source).value;
  if (const auto constant = lifting_.static_assertions.assert_constant(source))
    return expr::integer(type, *constant);
  if (isa<clang::FloatingLiteral, clang::CharacterLiteral>(source))
    lifting_.static_assertions.assert_literal(source);
  if (isa<clang::IntegerLiteral, clang::CharacterLiteral>(source)) {
    return expr::integer(
        type, source->EvaluateKnownConstInt(syntax_.context).extOrTrunc(64).getSExtValue());
  }
  if (const auto* literal = dyn_cast<clang::FloatingLiteral>(source))
    return expr::real(type, literal->getValueAsApproximateDouble());
  const auto rounded = [&](const Expr& result) {
    return is_half_arithmetic(source) ? rounded_to_half(result) : result;
  };
  if (const auto* operation = dyn_cast<clang::UnaryOperator>(source))
    return rounded(unary(operation));
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(source))
    return rounded(binary(operation));
  const auto* choice = dyn_cast<clang::ConditionalOperator>(source);
  if (choice == nullptr) {
    syntax_.decline(source->getExprLoc(),
                    "this kind of expression is not modelled; write it with C's plain operators");
  }
  return choose(
      condition(choice->getCond()), [&] { return value(choice->getTrueExpr()); },
      [&] { return value(choice->getFalseExpr()); });
}

Known Values::any(const clang::Expr* source) {
  if (source->getType()->isPointerType()) return {nullptr, addresses_.address(source)};
  if (source->getType()->isAnyComplexType()) return complex(source);
  if (!source->getType()->isRecordType()) return {value(source)};
  return {nullptr, addresses_.object(source->IgnoreParenImpCasts())};
}

}  // namespace tilewright::clang_c
