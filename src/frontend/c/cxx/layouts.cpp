#include "frontend/c/cxx/layouts.h"

#include <clang/AST/DeclCXX.h>

namespace tilewright::clang_c::cxx {

namespace {

// True for a scalar that has another type in C.
bool is_renamed(clang::QualType type) {
  if (type->isPointerType())
    return !type->getPointeeType()->isBuiltinType() || is_renamed(type->getPointeeType());
  return type->isEnumeralType() || (type->isAnyCharacterType() && !type->isCharType());
}

}  // namespace

bool has_parts(clang::QualType type) {
  return type->isRecordType() || type->isAnyComplexType();
}

std::string Layouts::declarator(clang::QualType type, const std::string& name) {
  const clang::ASTContext& context = syntax_.context;
  if (type.isVolatileQualified())
    fail("volatile accesses must stay in their order; move them out of the loops");
  if (type->isVariablyModifiedType()) fail("this array has no fixed size; use a pointer to it");
  if (type->isPointerType() || type->isReferenceType()) {
    const clang::QualType target = type->getPointeeType();
    uses.renames_elements = uses.renames_elements || is_renamed(context.getBaseElementType(target));
    if (target->isFunctionType() || target->isIncompleteType()) return "void *" + name;
    return declarator(target, target->isArrayType() ? "(*" + name + ")" : "*" + name);
  }
  if (const clang::ArrayType* array = context.getAsArrayType(type)) {
    const auto* fixed = dyn_cast<clang::ConstantArrayType>(array);
    uses.renames_elements = uses.renames_elements || is_renamed(array->getElementType());
    if (has_parts(array->getElementType())) note_array(array->getElementType());
    return declarator(
        array->getElementType(),
        name + "[" + (fixed ? std::to_string(fixed->getSize().getZExtValue()) : "") + "]");
  }
  const std::string gap = name.empty() ? "" : " ";
  if (has_parts(type)) return struct_of(type) + gap + name;
  if (type->isNullPtrType()) return "void *" + name;
  if (const auto* named = type->getAs<clang::EnumType>()) type = named->getDecl()->getIntegerType();
  const Type modelled = syntax_.type_of(type, {});
  const bool is_wide_character = type->isAnyCharacterType() && !type->isCharType();
  return (is_wide_character ? modelled.c_name() : syntax_.c_name(type)) + gap + name;
}

Layouts::Struct& Layouts::find(clang::QualType type) {
  clang::Qualifiers dropped;
  type =
      syntax_.context.getUnqualifiedArrayType(type.getCanonicalType(), dropped).getCanonicalType();
  const auto known = std::ranges::find(structs_, type, &Struct::type);
  if (known != structs_.end()) return *known;
  const clang::RecordDecl* record = type->getAsRecordDecl();
  const std::string hint = record == nullptr || record->getIdentifier() == nullptr
                               ? "object"
                               : record->getName().ltrim('_').str();
  return structs_.emplace_back(
      Struct{type, fmt::format("struct {}{}{}", hint, kOwnName, structs_.size())});
}

std::string Layouts::struct_of(clang::QualType type) {
  return find(type).name;
}

void Layouts::note_array(clang::QualType element) {
  find(element).is_element = true;
  if (const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl())
    uses.classes.insert(record);
}

// In the C struct, which knows nothing of packing and of a typedef's attributes.
int64_t Layouts::alignment_of(clang::QualType type) const {
  const clang::ASTContext& context = syntax_.context;
  const clang::QualType own = type->isReferenceType() ? context.VoidPtrTy : type.getCanonicalType();
  return context.getTypeAlignInChars(own).getQuantity();
}

std::string Layouts::member(clang::QualType whole, int64_t offset, clang::QualType type,
                            const std::string& hint) {
  if (offset < 0 || offset % alignment_of(type) != 0)
    fail("this member is not aligned; do not pack the struct");
  Struct& own = find(whole);
  if (!own.members.contains(offset)) {
    const std::string name = own.names.fresh(hint);
    own.members[offset] = {type, name, declarator(type, name)};
  }
  const Member& known = own.members.at(offset);
  if (declarator(type, known.name) != known.declarator)
    fail("these bytes are used as two types; give each a variable");
  return known.name;
}

// A base class's struct reaches as far as the members of derived ones that it is cast to.
void Layouts::define(const Struct& own, Names& defined, std::string& text) const {
  if (contains(defined, own.name)) return;
  defined.push_back(own.name);
  std::string members;
  int64_t end = 0;
  const auto pad_to = [&](int64_t offset) {
    if (offset > end) members += fmt::format("  char {}_gap{}[{}];\n", kOwnName, end, offset - end);
  };
  for (const auto& [offset, member] : own.members) {
    const clang::QualType element = syntax_.context.getBaseElementType(member.type);
    for (const Struct& other : structs_) {
      if (has_parts(element) && syntax_.context.hasSameUnqualifiedType(other.type, element))
        define(other, defined, text);
    }
    if (offset < end) fail("these bytes are used as two types; give each a variable");
    if (own.is_element && size_of(own.type) % alignment_of(member.type) != 0)
      fail("this member is not aligned; do not pack the struct");
    pad_to(offset);
    members += "  " + member.declarator + ";\n";
    end = offset + size_of(member.type);
  }
  if (own.is_element && end > size_of(own.type))
    fail("an element of this array is cast to a larger class; make it an array of that class");
  pad_to(size_of(own.type));
  text += fmt::format("{} {{\n{}}} __attribute__((__may_alias__));\n", own.name, members);
}

std::string Layouts::definitions() const {
  std::string text;
  for (const Struct& own : structs_) text += own.name + ";\n";
  Names defined;
  for (const Struct& own : structs_) define(own, defined, text);
  return text;
}

}  // namespace tilewright::clang_c::cxx
