// The part of Translator that makes objects.
#include "frontend/c/cxx/translator.h"
#include "frontend/c/state/lifting.h"

namespace tilewright::clang_c::cxx {

// Nothing is written where an object's life ends, so nothing must happen there.
void Translator::require_idle_destructor(clang::QualType type) {
  const clang::CXXRecordDecl* record =
      syntax_.context.getBaseElementType(type)->getAsCXXRecordDecl();
  if (record == nullptr || record->hasTrivialDestructor()) return;
  const clang::CXXDestructorDecl* destructor = record->getDestructor();
  const auto* body = destructor == nullptr
                         ? nullptr
                         : dyn_cast_or_null<clang::CompoundStmt>(destructor->getBody());
  if (body == nullptr || !body->body_empty())
    fail("the destructor of '{}' has effects; make this object before the loops",
         record->getNameAsString());
  for (const clang::CXXBaseSpecifier& base : record->bases())
    require_idle_destructor(base.getType());
  for (const clang::FieldDecl* field : record->fields()) require_idle_destructor(field->getType());
}

Place Translator::temporary(const clang::Expr* source) {
  require_idle_destructor(source->getType());
  Place target = objects_.create(source, source->getType(), "temporary", false);
  initialize(target, source);
  return target;
}

// A reference is the object that it is bound to.
Place Translator::initialized(const clang::ValueDecl* declared, const clang::Expr* source,
                              bool is_users) {
  const clang::QualType type = declared->getType();
  if (type->isReferenceType()) return place(source);
  require_idle_destructor(type);
  Place target = objects_.create(declared, type, declared->getNameAsString(), is_users);
  if (source != nullptr) initialize(target, source);
  if (source == nullptr && is_users) objects_.modifiable(target);
  return target;
}

void Translator::initialize(const Place& target, const clang::Expr* source) {
  if (target.type->isReferenceType()) {
    objects_.store(target, Objects::address(place(source)));
  } else if (has_parts(target.type) || target.type->isArrayType()) {
    evaluate(source, {Goal::Kind::Construction, target.type, target});
  } else {
    objects_.store(target, value(source));
  }
}

void Translator::construct_from_list(const Place& target, llvm::ArrayRef<const clang::Expr*> parts,
                                     const clang::Expr* filler) {
  if (const auto* array = syntax_.context.getAsConstantArrayType(target.type)) {
    if (parts.size() < array->getSize().getZExtValue()) {
      if (!isa_and_nonnull<clang::ImplicitValueInitExpr>(filler))
        fail("this local array's members are not modelled; give each an array of its own");
      objects_.clear(target);
    }
    for (size_t index = 0; index < parts.size(); ++index)
      initialize(objects_.element(objects_.first_element(target), array->getElementType(),
                                  std::to_string(index)),
                 parts[index]);
    return;
  }
  std::vector<Place> members;
  if (const clang::CXXRecordDecl* record = target.type->getAsCXXRecordDecl()) {
    for (const clang::CXXBaseSpecifier& base : record->bases())
      members.push_back(objects_.base(target, base.getType()));
    for (const clang::FieldDecl* field : record->fields())
      members.push_back(objects_.member(target, field));
  } else if (parts.size() == 1) {
    members = {target};
  } else {
    members = {objects_.complex_part(target, false), objects_.complex_part(target, true)};
  }
  for (size_t index = 0; index < members.size(); ++index) {
    if (index >= parts.size()) {
      objects_.clear(members[index]);
      continue;
    }
    // In a member's own initializer, `this` is the new object.
    const bool is_default = isa<clang::CXXDefaultInitExpr>(parts[index]);
    if (is_default) frames_.push_back({frame().function, target});
    initialize(members[index], parts[index]);
    if (is_default) frames_.pop_back();
  }
}

void Translator::initialize_members(const clang::CXXConstructorDecl* constructor,
                                    const Place& target) {
  for (const clang::CXXCtorInitializer* own : constructor->inits()) {
    if (own->isIndirectMemberInitializer())
      fail("the members of this union share their bytes; give each a variable");
    if (own->isMemberInitializer()) {
      initialize(objects_.member(target, own->getMember()), own->getInit());
    } else {
      initialize(
          own->isBaseInitializer() ? objects_.base(target, {own->getBaseClass(), 0}) : target,
          own->getInit());
    }
  }
}

void Translator::run_constructor(const Place& target, const clang::CXXConstructExpr* source) {
  const clang::CXXConstructorDecl* constructor = source->getConstructor();
  if (target.type->isArrayType())
    fail("this local array's members are not modelled; give each an array of its own");
  if (constructor->getParent()->isDynamicClass())
    fail("'{}' has virtual functions; make it before the loops",
         constructor->getParent()->getNameAsString());
  if (source->requiresZeroInitialization()) objects_.clear(target);
  if (constructor->isTrivial()) {
    if (source->getNumArgs() == 1) objects_.copy(target, place(source->getArg(0)));
    return;
  }
  if (source->isElidable())
    fail("a compiler may leave out this copy of a '{}'; use C++17",
         constructor->getParent()->getNameAsString());
  const Scoped testing(is_in_test_, false);
  const clang::FunctionDecl* function = definition(constructor);
  Frame inner{function, target, bind(function, {source->getArgs(), source->getNumArgs()})};
  enter(std::move(inner), {});
}

void Translator::construct(const Place& target, const clang::Expr* source) {
  if (const auto* made = dyn_cast<clang::CXXConstructExpr>(source))
    return run_constructor(target, made);
  if (const auto* list = dyn_cast<clang::InitListExpr>(source))
    return construct_from_list(target, {list->getInits(), list->getNumInits()},
                               list->getArrayFiller());
  if (const auto* list = dyn_cast<clang::CXXParenListInitExpr>(source)) {
    const std::vector<const clang::Expr*> parts(list->getInitExprs().begin(),
                                                list->getInitExprs().end());
    return construct_from_list(target, parts, list->getArrayFiller());
  }
  if (isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(source))
    return objects_.clear(target);
  if (source->getType()->isAnyComplexType())
    return store_complex(target, complex_operation(source));
  if (isa<clang::CXXStdInitializerListExpr>(source))
    fail("a std::initializer_list is not modelled; use an array, or nest the calls");
  const auto* lambda = dyn_cast<clang::LambdaExpr>(source);
  if (lambda == nullptr)
    fail("this way to make an object is not modelled; make it before the loops");
  auto field = lambda->getLambdaClass()->field_begin();
  for (const clang::Expr* first : lambda->capture_inits()) {
    if (first == nullptr) fail("this array has no fixed size; use a pointer to it");
    initialize(objects_.member(target, *field++), first);
  }
}

}  // namespace tilewright::clang_c::cxx
