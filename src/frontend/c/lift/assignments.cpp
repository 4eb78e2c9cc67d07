// The part of Values that changes variables and memory.
#include "frontend/c/lift/values.h"
#include "ir/core/conditions.h"

namespace tilewright::clang_c {
namespace {

// `old op right` in `computed`.
Expr updated(const Expr& old, const std::string& op, Type computed, const Expr& right) {
  const bool shifts = op == "<<" || op == ">>";
  return expr::binary(op, expr::cast(computed, old), shifts ? right : expr::cast(computed, right));
}

bool has_pointer(clang::QualType type) {
  const clang::RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (record == nullptr) return type->getBaseElementTypeUnsafe()->isPointerType();
  return std::any_of(record->field_begin(), record->field_end(),
                     [](const clang::FieldDecl* field) { return has_pointer(field->getType()); });
}

// The test of an `assert`, or of any other choice between nothing and a call that never returns.
const clang::Expr* asserted(const clang::Expr* source) {
  const auto never_returns = [](const clang::Stmt* arm) {
    const auto* call = dyn_cast_or_null<clang::CallExpr>(arm);
    return call != nullptr && call->getDirectCallee() != nullptr &&
           call->getDirectCallee()->isNoReturn();
  };
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(source)) {
    const bool is_idle = choice->getTrueExpr()->IgnoreParenCasts()->getStmtClass() ==
                         clang::Stmt::IntegerLiteralClass;
    return is_idle && never_returns(choice->getFalseExpr()->IgnoreParens()) ? choice->getCond()
                                                                            : nullptr;
  }
  const auto* block = dyn_cast<clang::StmtExpr>(source);
  const auto* branch = block == nullptr || block->getSubStmt()->size() != 1
                           ? nullptr
                           : dyn_cast<clang::IfStmt>(block->getSubStmt()->body_front());
  return branch != nullptr && isa<clang::NullStmt>(branch->getThen()) &&
                 never_returns(branch->getElse())
             ? branch->getCond()
             : nullptr;
}

}  // namespace

Access Values::target(const Address& place, clang::QualType type, clang::SourceLocation at) {
  const Path& base = place.base;
  if (inlined != nullptr) {
    syntax_.decline(
        at, "'{}' writes to memory in the middle of an expression; let it only return a value",
        inlined->getNameAsString());
  }
  if (lifting_.reach.is_in_operand || lifting_.reach.is_in_test || lifting_.reach.is_probe)
    syntax_.decline(at, "this assignment is part of a condition; make it a statement of its own");
  data_.require_affine_store(place, at);
  if (base.copy != nullptr) variables_.lose_track(base.copy, at);
  const bool was_constant =
      place.is_object() ? !variables_.is_written(base) : lifting_.read_ahead.contains(base.key());
  if (was_constant || !place.is_object()) lifting_.lessons.written.insert(base.key());
  if (was_constant) throw StartOver{};
  return tensors_.element(place, type, at);
}

void Values::copy(const Address& to, const Address& from, clang::QualType type,
                  clang::SourceLocation at) {
  const Descent descent(syntax_, counters_, lifting_.scop.statements.front());
  if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    if (record->isUnion())
      syntax_.decline(at, "this copies a union; copy the member that it holds");
    for (const clang::FieldDecl* field : record->fields())
      copy(addresses_.member(to, field, at), addresses_.member(from, field, at), field->getType(),
           at);
  } else if (const auto* array = syntax_.context.getAsConstantArrayType(type)) {
    const clang::QualType element = array->getElementType();
    for (int64_t index = 0; index < array->getSize().getSExtValue(); ++index) {
      copy(addresses_.moved(Addresses::first_element(to), index, element, at),
           addresses_.moved(Addresses::first_element(from), index, element, at), element, at);
    }
  } else {
    write(to, type,
          type->isAnyComplexType() ? read_complex(from, type, at) : Known{read(from, type, at)},
          at);
  }
}

void Values::store(const Address& place, clang::QualType type, const Expr& value,
                   clang::SourceLocation at) {
  const auto choice = data_.choice_in(place);
  if (!choice)
    return effects_.store(target(place, type, at), type->isFloat16Type() ? to_half(value) : value,
                          at);
  Reach& reach = lifting_.reach;
  for (size_t side = 0; side < 2; ++side) {
    const Scoped outside(reach);
    reach.guard =
        conjunction(reach.guard, side == 0 ? choice->condition : negation(choice->condition));
    reach.is_certain = false;
    store(choice->places.at(side), type, value, at);
  }
}

void Values::write(const Address& place, clang::QualType type, const Known& value,
                   clang::SourceLocation at) {
  if (type->isRecordType() && value.place) {
    data_.require_fixed_source(*value.place, place, at);
    copy(place, *value.place, type, at);
    return;
  }
  const Declaration variable = place.base.root;
  if (!place.is_object() || !place.base.is_variable || !is_held(variable)) {
    if (type->isPointerType())
      syntax_.decline(at, "this stores a pointer; set up the pointers in a loop of their own");
    return value.imaginary ? store_complex(place, type, value, at)
                           : store(place, type, value.value, at);
  }
  const bool is_callees = inlined != nullptr && variables_.is_callees(variable);
  if (inlined != nullptr && !is_callees) target(place, type, at);
  // Null for a number that may be another by the time that it is used.
  const auto lasting = [&](const Expr& number) -> Expr {
    if (!number || is_callees) return number;
    if (Expr steady = indices_.lasting(number)) return steady;
    if (!lifting_.lessons.steering.contains(variable)) return nullptr;
    data_.follow_variables(number);
    // On one thread, such a read may go untested, and so must stay in its place.
    const auto gathers_float = [](const Expr& node) {
      return node->kind == ExprKind::Gather && (node->type.is_float() || node->type.is_storage());
    };
    return std::ranges::none_of(expr::nodes(number), gathers_float) && data_.is_steady(number)
               ? number
               : nullptr;
  };
  const Known kept{lasting(value.value), value.place, lasting(value.imaginary)};
  if (!kept.is_set() || (value.imaginary && !kept.imaginary) ||
      (kept.place && !data_.is_steady(*kept.place)))
    variables_.lose_track(variable, at);
  lifting_.known[variable] = kept;
  if (!variables_.is_inner(variable) && !lifting_.reach.is_probe && !lifting_.reach.is_in_test)
    effects_.changed(variable, at);
}

// A struct with pointers in it cannot be copied, and stands for its source while it is unchanged.
void Values::initialize(Declaration variable, const Known& value, clang::SourceLocation at) {
  const clang::QualType type = variable->getType();
  if (type->isRecordType() && value.place) {
    const bool is_read_only = inlined != nullptr;
    if (is_read_only || (has_pointer(type) && !data_.is_data(*value.place) &&
                         !variables_.is_inner(value.place->base.root) &&
                         !lifting_.lessons.untracked.contains(variable))) {
      Address source = *value.place;
      if (!is_read_only) source.base.copy = variable;
      lifting_.known[variable] = {nullptr, source};
      return;
    }
  }
  write({variables_.path_of(variable)}, type, value, at);
}

Expr Values::assigned(const clang::BinaryOperator* assignment, const std::function<Expr()>& old) {
  const auto* compound = dyn_cast<clang::CompoundAssignOperator>(assignment);
  if (compound == nullptr) return value(assignment->getRHS());
  check_halves(compound);
  const Expr right = operand(assignment->getRHS(), HalfUse::Operand);
  const clang::SourceLocation at = compound->getExprLoc();
  const clang::BinaryOperatorKind op =
      clang::BinaryOperator::getOpForCompoundAssignment(compound->getOpcode());
  return converted(compound->getLHS()->getType(),
                   updated(old(), clang::BinaryOperator::getOpcodeStr(op).str(),
                           syntax_.type_of(compound->getComputationResultType(), at), right),
                   at);
}

Known Values::changed_pointer(const clang::Expr* source, Declaration pointer) {
  const clang::SourceLocation at = source->getExprLoc();
  const auto* assignment = dyn_cast<clang::BinaryOperator>(source);
  const auto* step = dyn_cast<clang::UnaryOperator>(source);
  Known result;
  Known before;
  if (assignment != nullptr && assignment->getOpcode() == clang::BO_Assign) {
    result = any(assignment->getRHS());
  } else {
    const bool falls =
        step != nullptr ? step->isDecrementOp() : assignment->getOpcode() == clang::BO_SubAssign;
    const Index count = step != nullptr ? 1 : offset(assignment->getRHS());
    before.place = addresses_.held_by(pointer, at);
    result.place = addresses_.moved(*before.place, count * (falls ? -1 : 1),
                                    pointer->getType()->getPointeeType(), at);
  }
  write({variables_.path_of(pointer)}, pointer->getType(), result, at);
  return step != nullptr && step->isPostfix() ? before : result;
}

// Lifts `source` where it adds to an integer at a place that data picks.
bool Values::counts(const clang::Expr* source, const Address& place) {
  const clang::QualType type = changed_object(source)->getType();
  const auto* step = dyn_cast<clang::UnaryOperator>(source);
  const auto* update = dyn_cast<clang::CompoundAssignOperator>(source);
  const bool adds =
      update != nullptr &&
      (update->getOpcode() == clang::BO_AddAssign || update->getOpcode() == clang::BO_SubAssign) &&
      update->getRHS()->getType()->isIntegerType();
  if ((step == nullptr && !adds) || !type->isIntegerType() || type->isBooleanType() ||
      !data_.is_data(place) || data_.choice_in(place))
    return false;
  const clang::SourceLocation at = source->getBeginLoc();
  const Type own = syntax_.type_of(type, at);
  Expr amount = step != nullptr ? expr::integer(own, step->isIncrementOp() ? 1 : -1)
                                : expr::cast(own, value(update->getRHS()));
  if (adds && update->getOpcode() == clang::BO_SubAssign) amount = expr::unary("-", amount);
  effects_.count(place, type, amount, at);
  return true;
}

Known Values::change(const clang::Expr* source, bool is_wanted) {
  const clang::Expr* object = changed_object(source);
  const clang::QualType type = object->getType();
  const clang::SourceLocation at = source->getBeginLoc();
  const Declaration variable = named_variable(object);
  if (type->isPointerType() && variable != nullptr) return changed_pointer(source, variable);
  if (type->isPointerType())
    syntax_.decline(at, "this stores a pointer; set up the pointers in a loop of their own");
  if (const auto* assignment = dyn_cast<clang::BinaryOperator>(source);
      assignment != nullptr &&
      (type->isAnyComplexType() || assignment->getRHS()->getType()->isAnyComplexType()))
    return change_complex(assignment, is_wanted);
  if (!type->isRecordType()) syntax_.type_of(object);
  const Address place = addresses_.object(object);
  if (!is_wanted && counts(source, place)) return {};
  const auto now = [&] { return read(place, type, at); };
  const auto result = [&] {
    Expr value = now();
    reads_back = reads_back || (inlined == nullptr && !expr::loads(value).empty());
    return value;
  };
  if (const auto* assignment = dyn_cast<clang::BinaryOperator>(source)) {
    write(place, type,
          type->isRecordType() ? any(assignment->getRHS()) : Known{assigned(assignment, now)}, at);
    return {is_wanted ? result() : nullptr};
  }
  const auto* step = cast<clang::UnaryOperator>(source);
  const Expr old = now();
  if (is_wanted && step->isPostfix() && !expr::loads(old).empty() && inlined == nullptr) {
    syntax_.decline(step->getOperatorLoc(),
                    "the old value is used here; make the '{}' a statement of its own",
                    clang::UnaryOperator::getOpcodeStr(step->getOpcode()).str());
  }
  const Expr stepped =
      updated(old, step->isIncrementOp() ? "+" : "-", old->type.bits < kInt.bits ? kInt : old->type,
              expr::integer(kInt, 1));
  write(place, type, {converted(type, stepped, at)}, at);
  return {is_wanted && step->isPrefix() ? result() : old};
}

void Values::require(const clang::Expr* test) {
  const Indices::Condition asserted = condition(test);
  if (asserted.where) return indices_.require(*asserted.where);
  const clang::SourceLocation at = test->getExprLoc();
  const Reach& reach = lifting_.reach;
  data_.follow_variables(asserted.holds);
  if (!reach.is_certain || reach.is_in_operand || reach.is_in_test || reach.is_probe ||
      inlined != nullptr || !data_.is_steady(asserted.holds, false))
    syntax_.decline(
        at,
        "a test that must not fail depends on what the loops compute; make it before the loops");
  assert_data(asserted.holds, at);
}

void Values::assert_data(const Expr& holds, clang::SourceLocation at) {
  const Access flag = tensors_.temporary("holds", kInt);
  lifting_.assertions.push_back(flag.tensor);
  effects_.store(flag, holds, at);
}

void Values::run(const clang::Expr* source) {
  const Descent descent(syntax_, counters_, source);
  source = source->IgnoreParens();
  const auto* binary = dyn_cast<clang::BinaryOperator>(source);
  const auto* cast = dyn_cast<clang::CastExpr>(source);
  const auto* choice = dyn_cast<clang::ConditionalOperator>(source);
  if (binary != nullptr && binary->isCommaOp()) {
    run(binary->getLHS());
    run(binary->getRHS());
  } else if (cast != nullptr && cast->getType()->isVoidType()) {
    if (cast->getSubExpr()->HasSideEffects(syntax_.context)) run(cast->getSubExpr());
  } else if (const clang::Expr* test = asserted(source)) {
    // Where it fails, the original loops run and report that.
    require(test);
  } else if (changed_object(source) != nullptr) {
    change(source, false);
  } else if (const auto* called = dyn_cast<clang::CallExpr>(source)) {
    call(called);
  } else if (choice != nullptr && choice->getType()->isVoidType()) {
    syntax_.decline(choice->getQuestionLoc(), "this '?:' picks an action; write it with 'if'");
  } else {
    complex(source);
  }
}

}  // namespace tilewright::clang_c
