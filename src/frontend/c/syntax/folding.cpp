#include "frontend/c/syntax/folding.h"

#include "support/lists.h"

namespace tilewright::clang_c {
namespace {

// No compiler follows the elements of a larger array.
constexpr int64_t kLargestTable = 1024;

// The variable or member that is an object, or the array that holds it. Null behind a pointer.
const clang::ValueDecl* holder_of(const clang::Expr* object) {
  object = object->IgnoreParenCasts();
  if (const auto* member = dyn_cast<clang::MemberExpr>(object)) return member->getMemberDecl();
  if (const auto* address = dyn_cast<clang::UnaryOperator>(object))
    return address->getOpcode() == clang::UO_AddrOf ? holder_of(address->getSubExpr()) : nullptr;
  const auto* element = dyn_cast<clang::ArraySubscriptExpr>(object);
  if (element == nullptr) return named_variable(object);
  const clang::Expr* array = element->getBase()->IgnoreParenImpCasts();
  return array->getType()->isArrayType() ? holder_of(array) : nullptr;
}

// The pointer through which an element is reached.
const clang::ValueDecl* pointer_to(const clang::Expr* object) {
  if (!isa<clang::ArraySubscriptExpr, clang::UnaryOperator>(object->IgnoreParens()) ||
      !object->isLValue())
    return nullptr;
  for (const clang::Stmt* node : descendants(object)) {
    const clang::VarDecl* variable = named_variable(node);
    if (variable != nullptr && variable->getType()->isPointerType()) return variable;
  }
  return nullptr;
}

}  // namespace

Folding::Folding(const clang::FunctionDecl* function) : function_(function) {
  std::vector<const clang::Stmt*> bodies = {function->getBody()};
  for (size_t next = 0; next < bodies.size(); ++next) {
    for (const clang::Stmt* node : descendants(bodies[next])) note(node, bodies);
  }
}

// In one branch of such a test, the compiler knows the value. A call at zero has one right result.
void Folding::note_comparison(const clang::Stmt* node) {
  const auto add = [&](const clang::Expr* object) {
    if (const clang::ValueDecl* holder = holder_of(object)) compared_.insert(holder);
  };
  if (const auto* choice = dyn_cast<clang::SwitchStmt>(node)) add(choice->getCond());
  const auto* test = dyn_cast<clang::BinaryOperator>(node);
  if (test == nullptr || !test->isEqualityOp()) return;
  if (constant(test->getRHS(), 0).value_or(0) != 0) add(test->getLHS());
  if (constant(test->getLHS(), 0).value_or(0) != 0) add(test->getRHS());
}

void Folding::note(const clang::Stmt* node, std::vector<const clang::Stmt*>& bodies) {
  note_comparison(node);
  if (const clang::Expr* object = changed_object(node)) {
    const auto* assignment = dyn_cast<clang::BinaryOperator>(node);
    const Assignment own{assignment != nullptr ? assignment->getRHS() : nullptr,
                         assignment == nullptr || assignment->isCompoundAssignmentOp()};
    assigned_.insert({holder_of(object), own});
    if (const clang::ValueDecl* pointer = pointer_to(object)) stored_.insert({pointer, own});
  }
  const auto* call = dyn_cast<clang::CallExpr>(node);
  const clang::FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
  if (callee == nullptr) return;
  if (callee->getMemoryFunctionKind() != 0 && call->getNumArgs() == 3)
    assigned_.insert({holder_of(call->getArg(0)), {call->getArg(1), false}});
  if (!callee->hasBody(callee)) return;
  add_once(bodies, {callee->getBody()});
  for (unsigned index = 0; index < std::min(call->getNumArgs(), callee->getNumParams()); ++index)
    assigned_.insert({callee->getParamDecl(index), {call->getArg(index), false}});
}

// One assignment of a known value is enough, since the order of statements is not followed. A
// literal counts only where nothing else is assigned, as it usually starts a sum or a maximum.
Folding::Kind Folding::kind_of_object(const clang::ValueDecl* object) const {
  if (const auto [known, is_new] = kinds_.try_emplace(object, Kind::Literal); !is_new)
    return known->second;
  const clang::ASTContext& context = function_->getASTContext();
  const clang::QualType type = object->getType();
  const auto* variable = dyn_cast<clang::VarDecl>(object);
  const bool is_constant = type.isConstant(context);
  const auto* table = context.getAsConstantArrayType(type);
  if (table != nullptr && !is_constant &&
      context.getConstantArrayElementCount(table) > kLargestTable)
    return kinds_[object] = Kind::Data;

  if (compared_.contains(object) && type->isArithmeticType()) return kinds_[object] = Kind::Known;

  std::vector<Assignment> all;
  if (variable != nullptr && variable->getAnyInitializer() != nullptr &&
      (is_constant || !variable->isExternallyVisible()))
    all.push_back({variable->getAnyInitializer(), false});
  const auto [first, last] = assigned_.equal_range(object);
  for (auto own = first; own != last; ++own) all.push_back(own->second);
  const bool is_given =
      isa<clang::ParmVarDecl>(object) && object->getParentFunctionOrMethod() == function_;
  bool has_data = is_given || all.empty();
  bool has_known = false;
  for (const auto& [value, is_update] : all) {
    const Kind kind = kind_of(value);
    if (is_update && kind == Kind::Data) return kinds_[object] = Kind::Data;
    has_data = has_data || kind == Kind::Data;
    // The difference of two counters may be known, wherever they start.
    has_known = has_known || kind == Kind::Known || (is_update && type->isIntegerType());
  }
  if (has_data && (!has_known || type->isPointerType())) return kinds_[object] = Kind::Data;
  return kinds_[object] = has_known ? Kind::Known : Kind::Literal;
}

// A compiler hands a stored value on to a later load.
bool Folding::may_hold_constant(const Assignments& all, const clang::ValueDecl* target) const {
  const auto [first, last] = all.equal_range(target);
  return std::any_of(first, last,
                     [&](const auto& own) {
                       return !own.second.is_update && constant(own.second.value).value_or(0) != 0;
                     }) &&
         std::none_of(first, last, [](const auto& own) { return own.second.is_update; });
}

Folding::Kind Folding::kind_of_call(const clang::CallExpr* call) const {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr) return Kind::Data;
  if (!callee->hasBody()) {
    const bool is_math = callee->getBuiltinID() != 0 && call->getType()->isFloatingType();
    return is_math ? Kind::Literal : Kind::Data;
  }
  if (const auto [known, is_new] = kinds_.try_emplace(callee, Kind::Literal); !is_new)
    return known->second;
  return kinds_[callee] = kind_of(callee->getBody());
}

Folding::Kind Folding::kind_of(const clang::Stmt* value) const {
  if (value == nullptr || isa<clang::UnaryExprOrTypeTraitExpr>(value)) return Kind::Literal;
  if (const clang::VarDecl* variable = named_variable(value)) return kind_of_object(variable);
  const auto* member = dyn_cast<clang::MemberExpr>(value);
  if (member != nullptr && assigned_.contains(member->getMemberDecl())) {
    if (pointer_to(member->getBase()) == nullptr) return kind_of_object(member->getMemberDecl());
    if (may_hold_constant(assigned_, member->getMemberDecl())) return Kind::Known;
  }
  const auto* element = dyn_cast<clang::Expr>(value);
  if (element != nullptr && may_hold_constant(stored_, pointer_to(element))) return Kind::Known;
  // A compiler may make the call once for each of the two.
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(value)) {
    const std::array arms = {choice->getTrueExpr(), choice->getFalseExpr()};
    const Kind most = std::max(kind_of(arms[0]), kind_of(arms[1]));
    const auto is_known = [&](const clang::Expr* arm) {
      return kind_of(arm) != Kind::Data && constant(arm, 0).value_or(1) != 0;
    };
    return most == Kind::Data && std::ranges::any_of(arms, is_known) ? Kind::Known : most;
  }
  const auto* call = dyn_cast<clang::CallExpr>(value);
  Kind kind = call == nullptr ? Kind::Literal : kind_of_call(call);
  for (const clang::Stmt* part : value->children()) kind = std::max(kind, kind_of(part));
  return kind;
}

bool Folding::may_be_known(const clang::Expr* value) const {
  return kind_of(value) != Kind::Data;
}

bool Folding::is_steady(const clang::Expr* value) const {
  std::vector<const clang::Expr*> values = {value};
  for (size_t next = 0; next < values.size(); ++next) {
    for (const clang::Stmt* node : descendants(values[next])) {
      const clang::VarDecl* variable = named_variable(node);
      if (variable == nullptr) continue;
      const clang::Expr* initial = variable->getAnyInitializer();
      if (initial == nullptr || assigned_.contains(variable) || initial == values[next])
        return false;
      add_once(values, initial);
    }
  }
  return true;
}

std::optional<double> Folding::constant(const clang::Expr* value, int levels) const {
  value = value->IgnoreParens();
  clang::Expr::EvalResult result;
  if (value->EvaluateAsRValue(result, function_->getASTContext())) {
    if (result.Val.isInt()) return result.Val.getInt().roundToDouble(true);
    if (result.Val.isFloat() && value->getType()->isRealFloatingType() &&
        !value->getType()->isSpecificBuiltinType(clang::BuiltinType::LongDouble))
      return result.Val.getFloat().convertToDouble();
  }
  if (levels == 0 || !is_steady(value)) return std::nullopt;
  if (const clang::VarDecl* variable = named_variable(value))
    return constant(variable->getAnyInitializer(), levels - 1);
  if (!value->getType()->isRealFloatingType()) return std::nullopt;
  if (const auto* cast = dyn_cast<clang::CastExpr>(value))
    return constant(cast->getSubExpr(), levels - 1);
  const auto* operation = dyn_cast<clang::BinaryOperator>(value);
  if (operation == nullptr || !operation->isMultiplicativeOp()) return std::nullopt;
  const auto left = constant(operation->getLHS(), levels - 1);
  const auto right = constant(operation->getRHS(), levels - 1);
  if (!left || !right) return std::nullopt;
  return operation->getOpcode() == clang::BO_Mul ? *left * *right : *left / *right;
}

}  // namespace tilewright::clang_c
