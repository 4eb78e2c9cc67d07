#include "frontend/c/lift/fills.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>

#include "frontend/c/state/strides.h"

namespace tilewright::clang_c {
namespace {

// Up to this many elements get a statement each, so that a local array can become scalars.
constexpr int64_t kFewElements = 4;

// The pointer as it was before it became a `void *`.
const clang::Expr* typed_pointer(const clang::Expr* pointer) {
  const auto* cast = dyn_cast<clang::CastExpr>(pointer->IgnoreParens());
  return cast != nullptr && cast->getType()->isVoidPointerType() &&
                 cast->getCastKind() != clang::CK_LValueToRValue
             ? typed_pointer(cast->getSubExpr())
             : pointer;
}

// Narrows `run` to the bytes around `byte` in which a struct at `start` holds only `element`s.
void narrow_to_alike(const clang::ASTContext& context, clang::QualType type, int64_t start,
                     clang::QualType element, int64_t byte, std::pair<int64_t, int64_t>& run) {
  if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    for (const clang::FieldDecl* field : record->fields()) {
      narrow_to_alike(context, field->getType(),
                      start + static_cast<int64_t>(context.getFieldOffset(field) / 8), element,
                      byte, run);
    }
  } else if (!context.hasSameUnqualifiedType(context.getBaseElementType(type), element)) {
    const int64_t end = start + context.getTypeSizeInChars(type).getQuantity();
    if (start <= byte) run.first = std::max(run.first, end);
    if (end > byte) run.second = std::min(run.second, start);
  }
}

}  // namespace

void Fills::for_each_index(const Range& range, const Visit& visit) {
  const std::optional<int64_t> count = range.extent().constant();
  if (count && *count <= kFewElements) {
    for (int64_t index = 0; index < *count; ++index) visit(range.begin + index);
    return;
  }
  const Index counter = Index::variable(lifting_.kernel().names.fresh("element"));
  stores_.in_loop(counter.text(), inside(counter, range), [&] { visit(counter); });
}

// A null value stands for zeros.
void Fills::initialize(const Address& place, clang::QualType type, const clang::Expr* value,
                       clang::SourceLocation at) {
  const Syntax& syntax = lifting_.syntax;
  Addresses& places = values_.places();
  if (isa_and_nonnull<clang::ImplicitValueInitExpr>(value)) value = nullptr;
  const auto* list = dyn_cast_or_null<clang::InitListExpr>(value);
  const auto part = [&](unsigned index) {
    return list != nullptr && index < list->getNumInits() ? list->getInit(index) : nullptr;
  };
  const auto* array = syntax.context.getAsConstantArrayType(type);
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (value != nullptr && list == nullptr) {
    values_.write(place, type, values_.any(value), at);
  } else if (array != nullptr) {
    const clang::QualType element = array->getElementType();
    const auto set = [&](const Index& index, const clang::Expr* own) {
      initialize(places.moved(Addresses::first_element(place), index, element, at), element, own,
                 at);
    };
    unsigned given = list == nullptr ? 0 : list->getNumInits();
    // `{0}` is one loop, like any other fill.
    if (given == 1 && isa<clang::IntegerLiteral>(part(0)->IgnoreImpCasts()) &&
        cast<clang::IntegerLiteral>(part(0)->IgnoreImpCasts())->getValue() == 0) {
      given = 0;
    }
    for (unsigned index = 0; index < given; ++index) set(index, part(index));
    for_each_index({given, array->getSize().getSExtValue()},
                   [&](const Index& index) { set(index, nullptr); });
  } else if (record != nullptr && !record->isUnion()) {
    for (const clang::FieldDecl* field : record->fields())
      initialize(places.member(place, field, at), field->getType(), part(field->getFieldIndex()),
                 at);
  } else if (part(0) != nullptr && record == nullptr) {
    initialize(place, type, part(0), at);
  } else {
    values_.write(place, type, {expr::number(syntax.type_of(type, at), 0)}, at);
  }
}

void Fills::declare(const clang::Decl* declared) {
  const Syntax& syntax = lifting_.syntax;
  const auto* variable = dyn_cast<clang::VarDecl>(declared);
  const clang::SourceLocation at = declared->getLocation();
  if (variable == nullptr || !variables_.is_inner(variable) ||
      variable->hasAttr<clang::CleanupAttr>() ||
      !(variable->hasLocalStorage() ||
        (variable->hasInit() && variable->getType().isConstant(syntax.context)))) {
    syntax.decline(at, "this is no plain local variable; move the declaration before the region");
  }
  const clang::QualType type = variable->getType();
  lifting_.static_assertions.assert_type(type);
  for (clang::QualType row = type; !row.isNull(); row = syntax.subscripted(row)) {
    const auto* array = syntax.context.getAsVariableArrayType(row);
    if (array != nullptr) values_.run(array->getSizeExpr());
  }
  lifting_.known.erase(variable);
  const clang::Expr* value = variable->getInit();
  if (value == nullptr ||
      (type->isPointerType() &&
       value->isNullPointerConstant(syntax.context, clang::Expr::NPC_NeverValueDependent) != 0))
    return;
  if (isa<clang::InitListExpr>(value)) {
    initialize({variables_.path_of(variable)}, type, value, at);
  } else {
    values_.initialize(variable, values_.any(value), at);
  }
}

// Members of other types, and those of a local struct, are tensors of their own.
void Fills::require_one_tensor(const Address& place, clang::QualType element, const Index& bytes) {
  const clang::ASTContext& context = lifting_.syntax.context;
  const auto size_of = [&](clang::QualType type) {
    return context.getTypeSizeInChars(type).getQuantity();
  };
  Index first = place.member;
  std::pair<int64_t, int64_t> run;
  if (!place.record.isNull()) {
    run.second = size_of(place.record);
    narrow_to_alike(context, place.record, 0, element, first.offset(), run);
  } else if (variables_.is_inner(place.base.root) && !place.base.is_variable &&
             place.subscripts.size() == 1) {
    first = place.subscripts.front() * size_of(element);
    run.second = size_of(place.base.type);
  } else {
    return;
  }
  if (!is_affine(first)) fail("this call may reach past its member; write it as loops");
  indices_.require(at_most(run.first, first).intersect(at_most(first + bytes, run.second)));
}

bool Fills::lift_memory_function(const clang::CallExpr* call) {
  const Syntax& syntax = lifting_.syntax;
  const unsigned kind = call->getDirectCallee()->getMemoryFunctionKind();
  if ((kind != clang::Builtin::BImemset && kind != clang::Builtin::BImemcpy) ||
      call->getNumArgs() != 3)
    return false;
  const clang::SourceLocation at = call->getExprLoc();
  const bool copies = kind == clang::Builtin::BImemcpy;
  const clang::Expr* target = typed_pointer(call->getArg(0));
  const clang::Expr* source = typed_pointer(call->getArg(1));
  const clang::QualType element = target->getType()->getPointeeType();
  const Index bytes = indices_.affine(values_.value(call->getArg(2)));
  const bool is_plain = !element.isNull() && element->isArithmeticType();
  const int64_t size = is_plain ? syntax.context.getTypeSizeInChars(element).getQuantity() : 1;
  if (!is_plain || content_of(bytes) % size != 0 ||
      without(bytes.variables(), keys_of(lifting_.kernel().derived_sizes)) != bytes.variables() ||
      (copies ? !syntax.context.hasSameUnqualifiedType(element, source->getType()->getPointeeType())
              : !expr::same(values_.value(source), expr::integer(kInt, 0)))) {
    syntax.decline(at, "this call neither clears nor copies one row of numbers; write it as loops");
  }
  Addresses& places = values_.places();
  const Address to = places.address(target);
  const Address from = copies ? places.address(source) : to;
  for (const Address* place : {&to, &from}) require_one_tensor(*place, element, bytes);
  if (copies) values_.data().require_fixed_source(from, to, at);
  for_each_index({0, floor_div(bytes, size)}, [&](const Index& index) {
    const Expr value = copies ? values_.read(places.moved(from, index, element, at), element, at)
                              : expr::number(syntax.type_of(element, at), 0);
    values_.write(places.moved(to, index, element, at), element, {value}, at);
  });
  return true;
}

}  // namespace tilewright::clang_c
