// The part of Translator for operators, conversions and names.
#include "frontend/c/cxx/constants.h"
#include "frontend/c/cxx/translator.h"
#include "frontend/c/state/lifting.h"

namespace tilewright::clang_c::cxx {
namespace {

// The expression that `source` only wraps, or null.
const clang::Expr* wrapped_by(const clang::Expr* source) {
  if (const auto* own = dyn_cast<clang::ParenExpr>(source)) return own->getSubExpr();
  if (const auto* own = dyn_cast<clang::FullExpr>(source)) return own->getSubExpr();
  if (const auto* own = dyn_cast<clang::CXXDefaultArgExpr>(source)) return own->getExpr();
  if (const auto* own = dyn_cast<clang::CXXDefaultInitExpr>(source)) return own->getExpr();
  if (const auto* own = dyn_cast<clang::CompoundLiteralExpr>(source))
    return own->isPRValue() ? own->getInitializer() : nullptr;
  if (const auto* own = dyn_cast<clang::CXXBindTemporaryExpr>(source)) return own->getSubExpr();
  if (const auto* own = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(source))
    return own->getReplacement();
  if (const auto* own = dyn_cast<clang::CXXRewrittenBinaryOperator>(source))
    return own->getSemanticForm();
  if (const auto* own = dyn_cast<clang::InitListExpr>(source))
    return own->getNumInits() == 1 && (own->isTransparent() || (own->getType()->isScalarType() &&
                                                                !has_parts(own->getType())))
               ? own->getInit(0)
               : nullptr;
  if (const auto* own = dyn_cast<clang::UnaryOperator>(source))
    return own->getOpcode() == clang::UO_Extension || own->getOpcode() == clang::UO_Plus
               ? own->getSubExpr()
               : nullptr;
  const auto* cast = dyn_cast<clang::CastExpr>(source);
  const bool is_idle = cast != nullptr && (cast->getCastKind() == clang::CK_NoOp ||
                                           cast->getCastKind() == clang::CK_UserDefinedConversion ||
                                           cast->getCastKind() == clang::CK_ConstructorConversion);
  return is_idle ? cast->getSubExpr() : nullptr;
}

bool intersect(const std::set<std::string>& first, const std::set<std::string>& second) {
  return std::ranges::any_of(first, [&](const std::string& own) { return second.contains(own); });
}

bool is_complex_number(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return type->isAnyComplexType() ||
         (record != nullptr && record->isInStdNamespace() && record->getName() == "complex");
}

[[noreturn]] void refuse(const clang::Expr* source) {
  if (isa<clang::CXXThrowExpr>(source)) fail("this may throw an exception, which tiles cannot");
  if (isa<clang::CXXNewExpr, clang::CXXDeleteExpr>(source))
    fail("this allocates or frees memory; do that outside the loops");
  fail("this kind of expression is not modelled; write it with plain operators");
}

}  // namespace

Place Translator::place(const clang::Expr* source) {
  return objects_.element(evaluate(source, {Goal::Kind::Address, source->getType()}),
                          source->getType());
}

Value Translator::deliver(const Place& object, const Goal& goal) {
  if (goal.kind == Goal::Kind::Construction) objects_.copy(goal.place, object);
  if (goal.kind == Goal::Kind::Value) return objects_.load(object);
  return goal.kind == Goal::Kind::Address ? Objects::address(object) : Value{};
}

// The translation rounds after each operation.
void Translator::note_halves(const clang::Expr* source) {
  for (const HalfUse use : clang_c::half_uses(syntax_, source)) {
    if (keeps_excess(syntax_, use))
      fail("this compiler keeps more bits of this '_Float16'; compute with floats");
    add_once(half_uses_, use);
  }
}

// Null for what is no constant. A function's expressions come here once for each of its calls.
const clang::APValue* Translator::folded(const clang::Expr* source) {
  const auto [known, is_new] = constants_.try_emplace(source);
  clang::Expr::EvalResult result;
  if (is_new && source->EvaluateAsRValue(result, syntax_.context) && !result.HasSideEffects &&
      !result.HasUndefinedBehavior)
    known->second = result.Val;
  return known->second.isAbsent() ? nullptr : &known->second;
}

void Translator::require_one_rounding(const clang::Expr* source) {
  if (folded(source) == nullptr || rounded_alike_.contains(source)) return;
  if (!folds_alike(source))
    fail(
        "compilers round this constant's complex product in different ways; pass it in a variable");
  rounded_alike_.insert(source);
}

Value Translator::evaluate(const clang::Expr* source, const Goal& goal) {
  const Descent descent(syntax_, counters_, source);
  const clang::QualType type = source->getType();
  if (source->containsErrors() || source->isInstantiationDependent())
    fail("Clang cannot read this expression");
  if (type.isVolatileQualified()) layouts_.declarator(type);
  note_halves(source);
  const bool is_number = type->isIntegralOrEnumerationType() || type->isRealFloatingType();
  const bool may_fold =
      is_number && (goal.kind == Goal::Kind::Value || goal.kind == Goal::Kind::Nothing);
  if (may_fold || (source->isPRValue() && is_complex_number(type))) require_one_rounding(source);
  if (const clang::APValue* constant = may_fold ? folded(source) : nullptr)
    return {goal.kind == Goal::Kind::Value ? objects_.literal(*constant, type) : ""};
  if (source->isPRValue() &&
      (goal.kind == Goal::Kind::Address || (goal.kind == Goal::Kind::Nothing && has_parts(type))))
    return deliver(temporary(source), goal);
  if (isa<clang::ConstantExpr>(source) && asks_if_constant(source))
    fail("this is computed in another way than at run time; declare it before the loops");
  if (const clang::Expr* inner = wrapped_by(source)) return evaluate(inner, goal);
  return evaluate_by_form(source, goal);
}

Value Translator::evaluate_by_form(const clang::Expr* source, const Goal& goal) {
  const auto* cast = dyn_cast<clang::CastExpr>(source);
  if (cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue)
    return evaluate(cast->getSubExpr(), goal);
  if (cast != nullptr && source->getType()->isVoidType()) return evaluate(cast->getSubExpr(), {});
  if (const auto* called = dyn_cast<clang::CallExpr>(source)) return call(called, goal);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(source)) {
    return pick(
        choice->getCond(), {choice->getTrueExpr(), choice->getFalseExpr()},
        [&] { return evaluate(choice->getTrueExpr(), goal); },
        [&] { return evaluate(choice->getFalseExpr(), goal); }, goal);
  }
  if (const auto* both = dyn_cast<clang::BinaryOperator>(source);
      both != nullptr && both->isCommaOp()) {
    discard(both->getLHS());
    return evaluate(both->getRHS(), goal);
  }
  if (const auto* block = dyn_cast<clang::StmtExpr>(source);
      block != nullptr && goal.kind == Goal::Kind::Nothing) {
    statement(block->getSubStmt());
    return {};
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(source);
  if (unary != nullptr && unary->isIncrementDecrementOp() && is_in_test_ &&
      goal.kind == Goal::Kind::Value) {
    const std::string counter = objects_.modifiable(place(unary->getSubExpr()));
    const std::string op = unary->isIncrementOp() ? "++" : "--";
    return {"(" + (unary->isPrefix() ? op + counter : counter + op) + ")"};
  }
  if (source->isGLValue()) return deliver(object(source), goal);
  if (goal.kind != Goal::Kind::Construction) return scalar(source);
  construct(goal.place, source);
  return {};
}

// Compilers differ on which operand comes first.
void Translator::in_any_order(size_t operands, const std::function<void(size_t)>& evaluate_one) {
  Objects::Accesses all = std::exchange(objects_.accesses, {});
  Objects::Accesses earlier;
  for (size_t index = 0; index < operands; ++index) {
    evaluate_one(index);
    Objects::Accesses own = std::exchange(objects_.accesses, {});
    if (intersect(own.writes, earlier.reads) || intersect(own.writes, earlier.writes) ||
        intersect(own.reads, earlier.writes))
      fail(
          "one operand changes what another uses, and compilers differ on their order; give it a "
          "statement of its own");
    earlier.reads.merge(own.reads);
    earlier.writes.merge(own.writes);
  }
  all.reads.merge(earlier.reads);
  all.writes.merge(earlier.writes);
  objects_.accesses = std::move(all);
}

Place Translator::referent(const Place& place) {
  return place.type->isReferenceType()
             ? objects_.element(objects_.load(place), place.type->getPointeeType())
             : place;
}

Place Translator::variable(const clang::ValueDecl* declared) {
  if (const auto own = frame().variables.find(declared); own != frame().variables.end())
    return own->second;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(frame().function);
  if (const std::optional<Place>& closure = frame().self;
      closure && method != nullptr && method->getParent()->isLambda()) {
    llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures;
    clang::FieldDecl* captured_self = nullptr;
    method->getParent()->getCaptureFields(captures, captured_self);
    if (captures.contains(declared))
      return referent(objects_.member(*closure, captures.lookup(declared)));
  }
  if (!isa<clang::VarDecl, clang::BindingDecl>(declared))
    fail("'{}' is used as a value; call it by its name", declared->getNameAsString());
  return roots_.variable(declared);
}

Place Translator::self(clang::QualType type) {
  const std::optional<Place>& own = frame().self;
  if (!own) return roots_.self(type);
  const clang::CXXRecordDecl* record = own->type->getAsCXXRecordDecl();
  if (!record->isLambda()) return *own;
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures;
  clang::FieldDecl* captured_self = nullptr;
  record->getCaptureFields(captures, captured_self);
  const Place field = objects_.member(*own, captured_self);
  return field.type->isPointerType() ? objects_.element(objects_.load(field), type) : field;
}

Place Translator::related_class(Place object, const clang::CastExpr* cast) {
  const auto class_of = [](clang::QualType type) {
    return type->isPointerType() ? type->getPointeeType() : type;
  };
  const bool descends = cast->getCastKind() == clang::CK_BaseToDerived;
  const clang::QualType wanted = class_of(cast->getType());
  clang::QualType derived = descends ? wanted : class_of(cast->getSubExpr()->getType());
  int64_t offset = 0;
  for (const clang::CXXBaseSpecifier* base : cast->path())
    offset += objects_.offset_of_base(std::exchange(derived, base->getType()), base->getType());
  return Objects::part(std::move(object), wanted, descends ? -offset : offset);
}

Place Translator::object(const clang::Expr* source) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(source)) return variable(name->getDecl());
  if (const auto* made = dyn_cast<clang::MaterializeTemporaryExpr>(source))
    return temporary(made->getSubExpr());
  if (const auto* access = dyn_cast<clang::MemberExpr>(source)) {
    const auto* field = dyn_cast<clang::FieldDecl>(access->getMemberDecl());
    const clang::Expr* base = access->getBase();
    if (field == nullptr) {
      discard(base);
      return variable(access->getMemberDecl());
    }
    return referent(objects_.member(
        access->isArrow() ? objects_.element(value(base), base->getType()->getPointeeType())
                          : place(base),
        field));
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(source);
      element != nullptr && element->getBase()->getType()->isPointerType()) {
    const Value pointer = value(element->getBase());
    return objects_.element(pointer, source->getType(), text(element->getIdx()));
  }
  if (const auto* assignment = dyn_cast<clang::BinaryOperator>(source);
      assignment != nullptr && assignment->isAssignmentOp())
    return assign(assignment);
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(source)) {
    if (unary->getOpcode() == clang::UO_Deref)
      return objects_.element(value(unary->getSubExpr()), source->getType());
    Place operand = place(unary->getSubExpr());
    if (operand.type->isAnyComplexType() == unary->isIncrementDecrementOp()) refuse(source);
    if (operand.type->isAnyComplexType())
      return objects_.complex_part(operand, unary->getOpcode() == clang::UO_Imag);
    step(unary, operand);
    return operand;
  }
  const auto* cast = dyn_cast<clang::CastExpr>(source);
  if (cast == nullptr || cast->path_empty()) refuse(source);
  return related_class(place(cast->getSubExpr()), cast);
}

std::string Translator::converted(const std::string& number, clang::QualType from,
                                  clang::QualType to) {
  const std::string name = layouts_.declarator(to);
  if ((layouts_.declarator(from) == name && !to->isFloat16Type()) ||
      (from->isBooleanType() && name == "int"))
    return number;
  if (to->isBooleanType()) return number == "0" || number == "1" ? number : "(" + number + " != 0)";
  return fmt::format("(({}){})", name, number);
}

// A pointer keeps its type in C on the way through `void *`.
Value Translator::pointer_conversion(const clang::CastExpr* cast) {
  Value pointer = value(cast->getSubExpr());
  const clang::QualType wanted = cast->getType()->getPointeeType();
  if (!cast->path_empty()) {
    return Objects::address(related_class(
        objects_.element(pointer, cast->getSubExpr()->getType()->getPointeeType()), cast));
  }
  if (wanted->isVoidType() || (!pointer.pointee.isNull() &&
                               syntax_.context.hasSameUnqualifiedType(pointer.pointee, wanted)))
    return pointer;
  return {
      .text = fmt::format("(({}){})", layouts_.declarator(cast->getType()), objects_.text(pointer)),
      .pointee = wanted};
}

Value Translator::conversion(const clang::CastExpr* cast) {
  const clang::Expr* operand = cast->getSubExpr();
  switch (cast->getCastKind()) {
    case clang::CK_ArrayToPointerDecay:
      return objects_.first_element(place(operand));
    case clang::CK_NullToPointer:
      if (operand->HasSideEffects(syntax_.context)) discard(operand);
      return {.text = "0", .pointee = cast->getType()->getPointeeType()};
    case clang::CK_BitCast:
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
    case clang::CK_BaseToDerived:
      if (!cast->getType()->isPointerType()) refuse(cast);
      return pointer_conversion(cast);
    case clang::CK_PointerToBoolean: {
      const Value pointer = value(operand);
      return {pointer.target && pointer.target->local ? "1"
                                                      : "(" + objects_.text(pointer) + " != 0)"};
    }
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingToIntegral:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingCast:
      return {converted(text(operand), operand->getType(), cast->getType())};
    default:
      refuse(cast);
  }
}

Value Translator::binary(const clang::BinaryOperator* operation) {
  const clang::Expr* right = operation->getRHS();
  if (operation->isLogicalOp()) {
    const bool is_and = operation->getOpcode() == clang::BO_LAnd;
    const Arm goes_on = [&] { return value(right); };
    const Arm stops = [&] { return Value{is_and ? "0" : "1"}; };
    return pick(operation->getLHS(), {}, is_and ? goes_on : stops, is_and ? stops : goes_on,
                {Goal::Kind::Value, operation->getType()});
  }
  if (operation->isPtrMemOp() || has_parts(right->getType()) ||
      has_parts(operation->getLHS()->getType()))
    refuse(operation);
  const std::vector<const clang::Expr*> operands = {operation->getLHS(), right};
  std::array<Value, 2> values;
  in_any_order(2, [&](size_t side) { values.at(side) = value(operands[side]); });
  const auto is_copy = [&](const Value& own) {
    return objects_.copied_tables.contains(own.target ? own.target->owner : own.owner);
  };
  if (operands[0]->getType()->isPointerType() && right->getType()->isPointerType() &&
      is_copy(values[0]) != is_copy(values[1]))
    fail("this compares the address of a constant table; do that before the loops");
  const clang::QualType type = operation->getType();
  for (const clang::Expr* own : operands) {
    if (own->getType()->isPointerType() && has_parts(own->getType()->getPointeeType()))
      layouts_.note_array(own->getType()->getPointeeType());
  }
  const std::string result = fmt::format("({} {} {})", objects_.text(values[0]),
                                         operation->getOpcodeStr().str(), objects_.text(values[1]));
  return {.text = type->isFloat16Type() ? "((_Float16)" + result + ")" : result,
          .pointee = type->isPointerType() ? type->getPointeeType() : clang::QualType(),
          .owner = type->isPointerType() ? values[0].owner + values[1].owner : ""};
}

Place Translator::assign(const clang::BinaryOperator* assignment) {
  const auto* update = dyn_cast<clang::CompoundAssignOperator>(assignment);
  const clang::BinaryOperatorKind op =
      update == nullptr ? clang::BO_Assign
                        : clang::BinaryOperator::getOpForCompoundAssignment(update->getOpcode());
  const clang::QualType type = assignment->getLHS()->getType();
  if (type->isAnyComplexType()) {
    if (update != nullptr &&
        !syntax_.context.hasSameUnqualifiedType(type, update->getComputationResultType()))
      refuse(update);
    require_no_integer(assignment);
    const Complex right = complex(assignment->getRHS());
    Place target = place(assignment->getLHS());
    store_complex(target, update == nullptr
                              ? right
                              : complex_arithmetic(op, load_complex(target), right, type));
    return target;
  }
  const Value right = value(assignment->getRHS());
  Place target = place(assignment->getLHS());
  if (type->isPointerType() && has_parts(type->getPointeeType()) && update != nullptr)
    layouts_.note_array(type->getPointeeType());
  if (update == nullptr) {
    objects_.store(target, right);
  } else if (objects_.is_held(target)) {
    Value old = objects_.load(target);
    const std::string sum = fmt::format("({} {} {})", objects_.text(old),
                                        clang::BinaryOperator::getOpcodeStr(op).str(), right.text);
    objects_.store(target, {.text = converted(sum, update->getComputationResultType(), type),
                            .pointee = old.pointee,
                            .owner = old.owner});
  } else {
    objects_.update(target,
                    fmt::format(" {} {}", update->getOpcodeStr().str(), objects_.text(right)));
  }
  return target;
}

// Gives the old value.
Value Translator::step(const clang::UnaryOperator* operation, const Place& place) {
  const clang::QualType type = place.type;
  if (type->isPointerType() && has_parts(type->getPointeeType()))
    layouts_.note_array(type->getPointeeType());
  Value old = objects_.load(place);
  if (objects_.is_held(place)) {
    const std::string sum =
        fmt::format("({} {} 1)", objects_.text(old), operation->isIncrementOp() ? '+' : '-');
    const bool is_promoted = syntax_.context.isPromotableIntegerType(type) || type->isFloat16Type();
    objects_.store(place, {.text = is_promoted ? converted(sum, syntax_.context.IntTy, type) : sum,
                           .pointee = old.pointee,
                           .owner = old.owner});
  } else {
    objects_.update(place, operation->isIncrementOp() ? "++" : "--");
  }
  return old;
}

Value Translator::scalar(const clang::Expr* source) {
  const clang::QualType type = source->getType();
  if (const auto* cast = dyn_cast<clang::CastExpr>(source)) return conversion(cast);
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(source)) return binary(operation);
  if (isa<clang::CXXThisExpr>(source)) return Objects::address(self(type->getPointeeType()));
  if (isa<clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr, clang::CXXScalarValueInitExpr,
          clang::ImplicitValueInitExpr, clang::InitListExpr>(source))
    return {"0"};
  const auto* unary = dyn_cast<clang::UnaryOperator>(source);
  if (unary == nullptr) refuse(source);
  const clang::Expr* operand = unary->getSubExpr();
  if (unary->isIncrementDecrementOp()) return step(unary, place(operand));
  if (unary->getOpcode() == clang::UO_AddrOf && type->isPointerType())
    return Objects::address(place(operand));
  if (operand->getType()->isAnyComplexType()) {
    const Complex number = complex(operand);
    return {unary->getOpcode() == clang::UO_Imag ? number.imaginary : number.real};
  }
  if (!unary->isArithmeticOp()) refuse(source);
  const std::string number = text(operand);
  if (unary->getOpcode() == clang::UO_LNot && (number == "0" || number == "1"))
    return {number == "0" ? "1" : "0"};
  return {
      fmt::format("({}{})", clang::UnaryOperator::getOpcodeStr(unary->getOpcode()).str(), number)};
}

}  // namespace tilewright::clang_c::cxx
