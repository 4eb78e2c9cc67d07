#include "frontend/c/lift/addresses.h"

#include "frontend/c/lift/values.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

// True where two addresses differ in their last subscript alone.
bool share_row(const Address& first, const Address& second) {
  return first.has_array_of(second) && !first.is_object() && first.record.isNull() &&
         second.record.isNull() && first.subscripts.size() == second.subscripts.size() &&
         std::equal(first.subscripts.begin(), first.subscripts.end() - 1,
                    second.subscripts.begin());
}

// In C, with zero for each subscript.
std::string first_of(const Address& place) {
  std::string text = place.table_levels == 0 ? place.base.text : place.row;
  for (size_t level = place.table_levels; level < place.subscripts.size(); ++level) text += "[0]";
  return text;
}

}  // namespace

std::optional<Path> Addresses::as_path(const Address& place, clang::QualType type) const {
  Path path = place.base;
  if (place.is_object()) return path;
  if (!place.record.isNull() || place.table_levels != 0 || variables_.is_inner(path.root))
    return std::nullopt;
  if (path.type->isPointerType()) {
    path.is_indirect = true;
    path.pointers.push_back(path.object());
  }
  path.uncast.clear();
  for (const Index& subscript : place.subscripts) {
    const auto text = inputs_.spelled(subscript);
    if (!text) return std::nullopt;
    path.text += "[" + *text + "]";
    const bool is_word = std::ranges::all_of(*text, continues_identifier);
    if (is_word && (subscript != 0 || !type->isRecordType())) path.hint += "_" + *text;
  }
  path.type = type;
  path.is_variable = false;
  return path;
}

std::optional<Path> Addresses::fixed(const Address& place, clang::QualType type,
                                     clang::SourceLocation at) {
  if (place.is_object()) return place.base;
  if (!place.record.isNull() || place.table_levels != 0 ||
      lifting_.lessons.walked.contains(place.base.key())) {
    return std::nullopt;
  }
  auto path = as_path(place, type);
  if (!path) {
    lifting_.lessons.walked.insert(place.base.key());
    throw StartOver{};
  }
  const bool is_referent =
      lifting_.scop.references.contains(path->root) && path->pointers.size() == 1;
  const bool is_safe = (!path->is_indirect || is_referent) &&
                       std::ranges::all_of(place.subscripts, [](const Index& own) {
                         return own.constant().has_value();
                       });
  if (!is_safe && !inputs_.may_evaluate(path->text, lifting_.reach)) {
    lifting_.syntax.decline(at, "'{}' is reached only for some data; read it before the loops",
                            path->text);
  }
  return path;
}

Address Addresses::member(Address place, const clang::FieldDecl* field, clang::SourceLocation at) {
  const Syntax& syntax = lifting_.syntax;
  lifting_.static_assertions.assert_byte_order(at);
  if (field->isBitField())
    syntax.decline(at, "a bit-field has no address; copy it to a variable before the loops");
  // Those of a union from outside are told apart by the test for overlap.
  if (field->getParent()->isUnion() && variables_.is_inner(place.base.root))
    syntax.decline(at, "the members of this union share their bytes; give each a variable");
  const clang::TypeDecl* parent = field->getParent();
  const clang::QualType record = syntax.context.getTypeDeclType(parent);
  if (auto path = fixed(place, record, at)) {
    if (field->isAnonymousStructOrUnion()) return {*path};
    const bool is_pointee = place.subscripts.size() == 1 && place.subscripts[0] == 0 &&
                            place.base.type->isPointerType();
    path->text = (is_pointee ? place.base.text + "->" : path->text + ".") + field->getName().str();
    // The members of a library's classes have no names of the user's.
    if (!field->getName().starts_with("_tw")) path->hint += "_" + field->getName().str();
    path->type = field->getType();
    path->is_variable = false;
    return {*path};
  }
  if (field->getParent()->isUnion() || variables_.is_inner(place.base.root))
    syntax.decline(at, "this array's members are not modelled; give each an array of its own");
  if (place.record.isNull()) place.record = record;
  place.member = place.member + static_cast<int64_t>(syntax.context.getFieldOffset(field) / 8);
  place.member_text += "." + field->getName().str();
  lifting_.static_assertions.assert_member(first_of(place), place.record, field);
  return place;
}

Address Addresses::part(Address place, clang::QualType type, bool is_imaginary,
                        clang::SourceLocation at) {
  const Syntax& syntax = lifting_.syntax;
  const clang::QualType element = type->castAs<clang::ComplexType>()->getElementType();
  if (auto path = fixed(place, type, at)) {
    if (path->is_variable && variables_.is_tracked(path->root))
      variables_.lose_track(path->root, at);
    if (!variables_.is_inner(path->root)) inputs_.assert_type_of(*path);
    const std::string name = is_imaginary ? "imag" : "real";
    path->text = fmt::format("(__{}__ {})", name, path->text);
    path->hint += "_" + name;
    path->type = element.withCVRQualifiers(type.getCVRQualifiers());
    path->is_variable = false;
    return {*path};
  }
  if (variables_.is_inner(place.base.root))
    syntax.decline(at, "this array's members are not modelled; give each an array of its own");
  if (place.record.isNull()) place.record = type;
  if (is_imaginary)
    place.member = place.member + syntax.context.getTypeSizeInChars(element).getQuantity();
  return place;
}

Address Addresses::first_element(Address array) {
  if (array.record.isNull()) array.subscripts.emplace_back(0);
  if (!array.record.isNull()) array.member_text += "[0]";
  return array;
}

Address Addresses::moved(Address place, const Index& count, clang::QualType type,
                         clang::SourceLocation at) {
  if (count == 0) return place;
  if (place.is_object() || type->isVoidType() ||
      (!place.record.isNull() && !type->isConstantSizeType())) {
    lifting_.syntax.decline(
        at, "this address is not an array plus a subscript; index the array itself");
  }
  if (place.record.isNull()) {
    place.subscripts.back() = place.subscripts.back() + count;
  } else {
    place.member =
        place.member + count * lifting_.syntax.context.getTypeSizeInChars(type).getQuantity();
  }
  return place;
}

std::optional<Address> Addresses::known_place(Declaration variable) const {
  const auto known = lifting_.known.find(variable);
  return known == lifting_.known.end() ? std::nullopt : known->second.place;
}

Address Addresses::object(const clang::Expr* value) {
  const Descent descent(lifting_.syntax, counters_, value);
  value = value->IgnoreParens();
  const clang::SourceLocation at = value->getExprLoc();
  if (const Declaration variable = named_variable(value)) {
    const std::optional<Address> known = known_place(variable);
    if (known && variable->getType()->isRecordType()) return *known;
    return {variables_.path_of(variable)};
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(value)) {
    const Address row = address(element->getBase());
    return moved(row, values_.offset(element->getIdx()), value->getType(), at);
  }
  const auto* access = dyn_cast<clang::MemberExpr>(value);
  if (access != nullptr && isa<clang::FieldDecl>(access->getMemberDecl())) {
    return member(access->isArrow() ? address(access->getBase()) : object(access->getBase()),
                  cast<clang::FieldDecl>(access->getMemberDecl()), at);
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(value);
  if (unary != nullptr && unary->getSubExpr()->getType()->isAnyComplexType())
    return part(object(unary->getSubExpr()), unary->getSubExpr()->getType(),
                unary->getOpcode() == clang::UO_Imag, at);
  if (unary == nullptr || unary->getOpcode() != clang::UO_Deref) {
    // What is wrong with the call itself says more.
    if (const auto* call = dyn_cast<clang::CallExpr>(value)) values_.call(call);
    lifting_.syntax.decline(
        at, "only variables, members and array elements are modelled; put this in a variable");
  }
  return address(unary->getSubExpr());
}

Address Addresses::held_by(Declaration pointer, clang::SourceLocation at) {
  if (const std::optional<Address> known = known_place(pointer)) return *known;
  if (lifting_.known.contains(pointer) || variables_.is_inner(pointer))
    variables_.lose_track(pointer, at);
  const Path path = variables_.path_of(pointer);
  lifting_.followed.emplace(path.text, path);
  return {path, {0}};
}

// What the pointer at a place points to.
Address Addresses::followed(const Address& pointer, clang::QualType type,
                            clang::SourceLocation at) {
  const Syntax& syntax = lifting_.syntax;
  if (type.isVolatileQualified()) syntax.type_of(type, at);
  if (pointer.is_object() && pointer.base.is_variable) return held_by(pointer.base.root, at);
  if (variables_.is_inner(pointer.base.root))
    syntax.decline(at,
                   "this pointer lies in a local array or struct; give it a variable of its own");
  if (auto path = fixed(pointer, type, at)) {
    path->copy = nullptr;
    lifting_.followed.emplace(path->text, *path);
    return {*path, {0}};
  }
  const int64_t bytes = syntax.context.getTypeSizeInChars(type).getQuantity();
  const int64_t apart = pointer.record.isNull()
                            ? bytes
                            : syntax.context.getTypeSizeInChars(pointer.record).getQuantity();
  if (!pointer.member.constant() || (pointer.member.offset() | apart) % bytes != 0 ||
      pointer.subscripts.size() != pointer.table_levels + 1) {
    syntax.decline(at,
                   "a loop picks this pointer from among other data; use a plain table of rows");
  }
  Address row{pointer.base,
              pointer.subscripts,
              pointer.subscripts.size(),
              pointer.table_spacing,
              first_of(pointer) + pointer.member_text,
              type};
  row.table_spacing.push_back({apart / bytes, pointer.member.offset() / bytes});
  return first_element(row);
}

// A pointer that is cast stands for an array of its own, which the test for overlap tells apart.
Address Addresses::converted(const clang::CastExpr* cast) {
  const Syntax& syntax = lifting_.syntax;
  const clang::Expr* operand = cast->getSubExpr();
  // `(unsigned *)(void *)p` is `(unsigned *)p`.
  const auto* between = dyn_cast<clang::CastExpr>(operand->IgnoreParens());
  if (between != nullptr && between->getCastKind() == clang::CK_BitCast &&
      between->getType()->isVoidPointerType())
    operand = between->getSubExpr();
  Address place = address(operand);
  const clang::QualType to = cast->getType()->getPointeeType();
  const clang::QualType from = operand->getType()->getPointeeType();
  if (isa<clang::ExplicitCastExpr>(cast)) lifting_.static_assertions.assert_type(cast->getType());
  if (syntax.context.hasSameUnqualifiedType(from, to)) return place;
  const bool keeps_size = from->isArithmeticType() && to->isArithmeticType() &&
                          syntax.context.getTypeSize(from) == syntax.context.getTypeSize(to);
  const bool keeps_subscript = place.subscripts.size() == 1 &&
                               (place.subscripts[0] == 0 || keeps_size) && place.record.isNull() &&
                               !variables_.is_inner(place.base.root);
  if (!keeps_subscript || to->isVariablyModifiedType() ||
      !syntax.context.getBaseElementType(to)->isArithmeticType()) {
    syntax.decline(cast->getExprLoc(),
                   "this cast changes what a pointer points to; make it before the loops");
  }
  inputs_.assert_type_of(place.base);
  place.base.uncast = place.base.object();
  place.base.type = cast->getType().getCanonicalType();
  place.base.text = fmt::format("(({}){})", syntax.c_name(place.base.type), place.base.text);
  place.base.is_variable = false;
  return place;
}

Address Addresses::address(const clang::Expr* value) {
  const Descent descent(lifting_.syntax, counters_, value);
  value = value->IgnoreParens();
  const clang::SourceLocation at = value->getExprLoc();
  if (modified_variable(value) != nullptr) return values_.change(value).place.value_or(Address{});
  const auto* operation = dyn_cast<clang::BinaryOperator>(value);
  if (operation != nullptr && operation->isAdditiveOp()) {
    const bool is_left = operation->getLHS()->getType()->isPointerType();
    const Address place = address(is_left ? operation->getLHS() : operation->getRHS());
    const Index count = values_.offset(is_left ? operation->getRHS() : operation->getLHS());
    return moved(place, count * (operation->getOpcode() == clang::BO_Add ? 1 : -1),
                 value->getType()->getPointeeType(), at);
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(value);
  if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf) {
    Address place = object(unary->getSubExpr());
    if (!place.is_object() || !place.base.is_variable || place.base.type->isRecordType())
      return place;
  }
  if (const auto* call = dyn_cast<clang::CallExpr>(value))
    return values_.call(call).place.value_or(Address{});
  const auto* cast = dyn_cast<clang::CastExpr>(value);
  switch (cast == nullptr ? clang::CK_Dependent : cast->getCastKind()) {
    case clang::CK_NoOp:
    case clang::CK_BitCast:
      return converted(cast);
    case clang::CK_ArrayToPointerDecay:
      return first_element(object(cast->getSubExpr()));
    case clang::CK_LValueToRValue:
      return followed(object(cast->getSubExpr()), cast->getSubExpr()->getType(), at);
    default:
      lifting_.syntax.decline(
          at, "this address is not an array plus a subscript; compute it before the loops");
  }
}

Index Addresses::distance(const clang::Expr* first, const clang::Expr* second, bool are_related) {
  // The length of one row of a table, as in `rows[0].end - rows[0].begin`, touches none of its
  // elements.
  const bool is_fixed = variables_.is_invariant(first) && variables_.is_invariant(second);
  std::optional<Scoped<std::set<Path::Key>>> unwalked;
  if (is_fixed) unwalked.emplace(lifting_.lessons.walked, std::set<Path::Key>{});
  const Address to = address(first);
  const Address from = address(second);
  if (share_row(to, from)) return to.subscripts.back() - from.subscripts.back();
  if (to.table_levels != 0 && from.table_levels != 0) {
    const bool is_rising = from.table_spacing.back().offset < to.table_spacing.back().offset;
    if (const auto length = is_rising ? row_length(to, from) : row_length(from, to))
      return *length * (is_rising ? 1 : -1) + to.subscripts.back() - from.subscripts.back();
  }
  for (const Address* place : {&to, &from}) {
    if (place->subscripts.size() != 1 || !place->record.isNull() ||
        variables_.is_inner(place->base.root)) {
      lifting_.syntax.decline(first->getExprLoc(),
                              "these pointers lie in different rows; compare subscripts instead");
    }
    inputs_.assert_type_of(place->base);
  }
  const clang::QualType object = first->getType()->getPointeeType();
  if ((object->isIncompleteType() && !object->isVoidType()) || object->isFunctionType())
    lifting_.syntax.decline(first->getExprLoc(),
                            "these point to objects without a size; compare them before the loops");
  const bool is_swapped = to.base.text < from.base.text;
  const Path& high = is_swapped ? from.base : to.base;
  const Path& low = is_swapped ? to.base : from.base;
  std::string text = fmt::format("({} - {})", high.text, low.text);
  if (!are_related) {
    const std::string bytes = fmt::format(
        "(long long)((__UINTPTR_TYPE__){} - (__UINTPTR_TYPE__){})", high.text, low.text);
    const std::string element = fmt::format("(long long)sizeof *{}", high.text);
    add_once(lifting_.lifted.preconditions, fmt::format("{} % {} == 0", bytes, element));
    text = fmt::format("({} / {})", bytes, element);
  }
  const Index apart =
      inputs_.size(inputs_.computed(kIndexType, low.hint + "_to_" + high.hint, text));
  lifting_.pointer_sizes.push_back({apart.text(), high, low});
  return apart * (is_swapped ? -1 : 1) + to.subscripts[0] - from.subscripts[0];
}

Expr Addresses::truth(const clang::Expr* pointer) {
  const Address place = address(pointer);
  if (place.table_levels != 0)
    lifting_.syntax.decline(pointer->getExprLoc(),
                            "this tests a row of a table; test it before the loops");
  if (place.is_object() || !place.base.type->isPointerType()) {
    if (place.base.root != nullptr && place.base.root->isWeak())
      lifting_.syntax.decline(pointer->getExprLoc(),
                              "this object may be missing; test it before the loops");
    return expr::integer(kInt, 1);
  }
  inputs_.assert_type_of(place.base);
  const Expr is_set =
      inputs_.computed(kInt, "has_" + place.base.hint, "(" + place.base.text + " != 0)");
  lifting_.pointer_sizes.push_back({is_set->name, place.base});
  return expr::binary(">", is_set, expr::integer(kInt, 0));
}

}  // namespace tilewright::clang_c
