#include "frontend/c/cxx/objects.h"

#include <clang/AST/RecordLayout.h>

#include <cmath>

namespace tilewright::clang_c::cxx {
namespace {

constexpr int64_t kMostCopied = 64;

bool is_pointer(clang::QualType type) {
  return type->isPointerType() || type->isReferenceType();
}

}  // namespace

std::string Objects::new_name(const std::string& wanted, bool is_for_good) {
  const std::set<std::string>& taken = is_for_good ? ever_used_ : in_sight_;
  const std::string base = wanted.empty() ? "value" : wanted;
  std::string name = base;
  for (int number = 2; taken.contains(name) || is_keyword(name); ++number)
    name = fmt::format("{}_{}", base, number);
  in_sight_.insert(name);
  ever_used_.insert(name);
  return name;
}

void Objects::release_names(size_t first) {
  for (; first < locals_.size(); ++first) {
    for (auto& [offset, leaf] : locals_[first].leaves)
      in_sight_.erase(std::exchange(leaf.variable, {}));
  }
}

Place Objects::create(const void* site, clang::QualType type, const std::string& name,
                      bool is_users) {
  if (type.isVolatileQualified()) layouts_.declarator(type);
  locals_.push_back({site, llvm::StringRef(name).ltrim('_').str(), is_users, writer_.block()});
  const Place place{.type = type, .local = locals_.size() - 1};
  for (auto [offset, leaf] : variables_[site]) {
    leaf.local = place.local;
    name_leaf(leaf);
    writer_.declare(leaf.type, leaf_of(leaf).variable);
  }
  return place;
}

void Objects::name_leaf(const Place& place) {
  if (has_parts(syntax_.context.getBaseElementType(place.type)))
    fail("this local array's members are not modelled; give each an array of its own");
  const Local& local = locals_[place.local.value_or(0)];
  leaf_of(place).variable =
      new_name(place.hint.empty() ? local.name : local.name + "_" + place.hint, !local.is_users);
}

// A part that changes in a loop or under a test needs a variable from its object's start.
void Objects::require_own_block(const Place& place) {
  const Local& local = locals_[place.local.value_or(0)];
  if (local.block == writer_.block()) return;
  variables_[local.site][place.offset] = place;
  throw NeedsVariable{};
}

Place Objects::part(Place object, clang::QualType type, int64_t offset) {
  for (Place& arm : object.arms) arm = part(arm, type, offset);
  object.type = type;
  object.offset += offset;
  return object;
}

Place Objects::member(const Place& object, const clang::FieldDecl* field) const {
  if (field->isBitField())
    fail("a bit-field has no address; copy it to a variable before the loops");
  if (field->getParent()->isUnion())
    fail("the members of this union share their bytes; give each a variable");
  if (field->isInvalidDecl() || field->getParent()->isInvalidDecl())
    fail("Clang cannot read the class of '{}'", field->getNameAsString());
  const auto* closure = dyn_cast<clang::CXXRecordDecl>(field->getParent());
  if (!object.local && closure != nullptr && closure->isLambda())
    fail(
        "each compiler lays out this lambda's captures in its own way; define it in this function");
  layouts_.uses.fields.insert(field);
  Place place = part(object, field->getType(),
                     static_cast<int64_t>(syntax_.context.getFieldOffset(field) / 8));
  for (size_t side = 0; side < place.arms.size(); ++side)
    place.arms[side] = member(object.arms[side], field);
  if (!field->getName().empty() && !syntax_.sources().isInSystemHeader(field->getLocation()))
    place.hint += (place.hint.empty() ? "" : "_") + field->getName().str();
  return place;
}

int64_t Objects::offset_of_base(clang::QualType derived, clang::QualType base) const {
  const clang::CXXRecordDecl* record = derived->getAsCXXRecordDecl();
  const bool is_virtual = std::any_of(
      record->vbases_begin(), record->vbases_end(),
      [&](const auto& own) { return syntax_.context.hasSameUnqualifiedType(own.getType(), base); });
  if (is_virtual || record->isInvalidDecl())
    fail("a virtual base class is found at run time; take its members before the loops");
  layouts_.uses.bases.emplace(record, base->getAsCXXRecordDecl());
  return syntax_.context.getASTRecordLayout(record)
      .getBaseClassOffset(base->getAsCXXRecordDecl())
      .getQuantity();
}

Place Objects::base(const Place& object, clang::QualType type) const {
  return part(object, type, offset_of_base(object.type, type));
}

Place Objects::complex_part(const Place& number, bool is_imaginary) const {
  const clang::QualType type = number.type->castAs<clang::ComplexType>()->getElementType();
  Place place = part(number, type, is_imaginary ? layouts_.size_of(type) : 0);
  place.hint += std::string(place.hint.empty() ? "" : "_") + (is_imaginary ? "imag" : "real");
  return place;
}

Place Objects::element(const Value& pointer, clang::QualType type, const std::string& index) {
  if (pointer.target && index == "0") return *pointer.target;
  const clang::QualType held = syntax_.context.getBaseElementType(type);
  // The kernel would read them as integers, which C++ lets a compiler take for other objects.
  if (held->isEnumeralType() ||
      (held->isAnyCharacterType() && !held->isCharType() && layouts_.size_of(held) > 1))
    fail("arrays of '{}' are not modelled; use plain integers", held.getAsString());
  if (has_parts(type) && index != "0") layouts_.note_array(type);
  return {.type = type,
          .text = text(pointer) + "[" + index + "]",
          .whole = has_parts(type) ? type : clang::QualType(),
          .owner = pointer.owner};
}

Value Objects::first_element(const Place& array) {
  const std::string name = lvalue(array);
  return {.text = name,
          .pointee = syntax_.subscripted(array.type),
          .owner = array.local ? name : array.owner};
}

std::string Objects::lvalue(const Place& place) {
  if (!place.arms.empty()) fail("a test picks the object that is changed here; write it with 'if'");
  if (place.local) {
    Leaf& leaf = leaf_of(place);
    if (!leaf.variable.empty()) return leaf.variable;
    require_own_block(place);
    name_leaf(place);
    writer_.declare(place.type, leaf.variable, leaf.held ? text(*leaf.held) : "");
    leaf.is_set = true;
    return leaf.variable;
  }
  if (place.whole.isNull()) return place.text;
  const std::string hint =
      place.hint.empty() ? fmt::format("{}{}", kOwnName, place.offset) : place.hint;
  return place.text + "." + layouts_.member(place.whole, place.offset, place.type, hint);
}

std::string Objects::text(const Value& value) {
  if (!value.target) return value.text;
  const Place& place = *value.target;
  const bool is_whole = !place.whole.isNull() && place.offset == 0 &&
                        syntax_.context.hasSameUnqualifiedType(place.whole, place.type);
  if (place.local || !place.arms.empty() || (has_parts(place.type) && !is_whole))
    fail("this address is not an array plus a subscript; index the array itself");
  return "(&" + (has_parts(place.type) ? place.text : lvalue(place)) + ")";
}

void Objects::note(std::set<std::string>& keys, const Place& place) const {
  keys.insert(place.local ? fmt::format("{} {}", *place.local, place.offset) : place.owner);
}

Writer::Storage Objects::storage_of(const Place& place) {
  using Kind = Writer::Storage::Kind;
  if (place.local || place.owner == place.text) return {Kind::Variable, lvalue(place)};
  if (place.whole.isNull()) return {.kind = Kind::Memory, .type = layouts_.declarator(place.type)};
  return {Kind::Member, layouts_.struct_of(place.whole), place.offset,
          layouts_.declarator(place.type)};
}

Value Objects::load(const Place& place) {
  const clang::QualType pointee =
      is_pointer(place.type) ? place.type->getPointeeType() : clang::QualType();
  if (!place.arms.empty()) {
    Names arms;
    for (const Place& arm : place.arms)
      writer_.nested([&] { arms.push_back(writer_.expanded(text(load(arm)))); });
    return {
        .text = writer_.read(place.type, "chosen",
                             fmt::format("({} ? {} : {})", place.condition, arms[0], arms[1]), {}),
        .pointee = pointee};
  }
  note(accesses.reads, place);
  if (place.local && leaf_of(place).variable.empty())
    return leaf_of(place).held.value_or(Value{.text = "0", .pointee = pointee});
  if (place.local) leaf_of(place).is_set = true;
  const std::string name = lvalue(place);
  const std::string hint = place.local || place.owner == name ? name : place.hint;
  return {.text = writer_.read(place.type, hint.empty() ? "value" : hint, name, storage_of(place)),
          .pointee = pointee};
}

bool Objects::is_held(const Place& place) const {
  if (!place.local) return false;
  const Local& local = locals_[*place.local];
  const auto leaf = local.leaves.find(place.offset);
  return leaf == local.leaves.end() || leaf->second.variable.empty();
}

std::string Objects::modifiable(const Place& place) {
  note(accesses.writes, place);
  std::string name = lvalue(place);
  if (place.local) leaf_of(place).is_set = true;
  return name;
}

void Objects::update(const Place& place, const std::string& change) {
  const std::string name = modifiable(place);
  writer_.add_store(name + change, storage_of(place));
}

void Objects::store(const Place& place, const Value& value) {
  note(accesses.writes, place);
  if (!place.local) return update(place, " = " + text(value));
  const Local& local = locals_[*place.local];
  Leaf& leaf = leaf_of(place);
  if (leaf.variable.empty()) {
    require_own_block(place);
    // Each use of a held number would compute it again, and without a use it would set no errno.
    constexpr size_t kLongestHeld = 2000;
    const std::string whole = writer_.expanded(value.text);
    const bool is_named =
        !is_pointer(place.type) &&
        (ErrnoCalls::are_in(whole) || whole.size() > kLongestHeld ||
         (local.is_users && (place.type->isRealFloatingType() || place.hint.empty())));
    if (!is_named) {
      leaf.held = value;
      return;
    }
    name_leaf(place);
  }
  if (!std::exchange(leaf.is_set, true) && local.block == writer_.block())
    return writer_.declare(place.type, leaf.variable, text(value));
  update(place, " = " + text(value));
}

void Objects::for_each_leaf(const Place& first, const Place& second,
                            const std::function<void(const Place&, const Place&)>& visit) {
  constexpr int kMostVisits = 20'000;
  if (++leaf_visits_ > kMostVisits) fail("this copies too many members at once; write it as loops");
  const clang::QualType type = first.type;
  if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
    layouts_.uses.classes.insert(record);
    if (record->isEmpty()) return;
    if (record->isDynamicClass())
      fail("'{}' has virtual functions; make it before the loops", type.getAsString());
    for (const clang::CXXBaseSpecifier& own : record->bases())
      for_each_leaf(base(first, own.getType()), base(part(second, type, 0), own.getType()), visit);
    for (const clang::FieldDecl* field : record->fields())
      for_each_leaf(member(first, field), member(second, field), visit);
  } else if (type->isAnyComplexType()) {
    for (const bool is_imaginary : {false, true})
      visit(complex_part(first, is_imaginary), complex_part(second, is_imaginary));
  } else if (const auto* array = syntax_.context.getAsConstantArrayType(type)) {
    if (array->getSize().ugt(kMostCopied))
      fail("this copies more than {} elements at once; write it as a loop", kMostCopied);
    for (uint64_t index = 0; index < array->getSize().getZExtValue(); ++index) {
      const auto at = [&](const Place& own) {
        return element(first_element(own), array->getElementType(), std::to_string(index));
      };
      for_each_leaf(at(first), at(second), visit);
    }
  } else {
    visit(first, second);
  }
}

void Objects::copy(const Place& to, const Place& from) {
  for_each_leaf(to, from,
                [&](const Place& target, const Place& source) { store(target, load(source)); });
}

void Objects::clear(const Place& place) {
  const auto* array = syntax_.context.getAsConstantArrayType(place.type);
  if (array != nullptr && array->getElementType()->isArithmeticType() &&
      !has_parts(array->getElementType())) {
    const Value first = first_element(place);
    accesses.writes.insert(first.owner);
    return writer_.add_statement(
        fmt::format("__builtin_memset({}, 0, {})", first.text, layouts_.size_of(place.type)));
  }
  for_each_leaf(place, place, [&](const Place& target, const Place& /*same*/) {
    store(target, {.text = is_pointer(target.type)
                               ? "0"
                               : fmt::format("(({})0)", layouts_.declarator(target.type))});
  });
}

std::string Objects::literal(const clang::APValue& value, clang::QualType type) {
  if (value.isArray()) {
    Names items;
    for (unsigned index = 0; index < value.getArraySize(); ++index) {
      items.push_back(literal(index < value.getArrayInitializedElts()
                                  ? value.getArrayInitializedElt(index)
                                  : value.getArrayFiller(),
                              syntax_.subscripted(type)));
    }
    return "{" + joined(items) + "}";
  }
  const std::string name = layouts_.declarator(type);
  if (value.isFloat()) {
    const double real = value.getFloat().convertToDouble();
    if (std::isnan(real)) fail("a constant NaN is not modelled; pass it in a variable");
    const char* suffix = name == "float" ? "f" : "";
    const std::string size = std::isinf(real) ? fmt::format("__builtin_inf{}()", suffix)
                                              : fmt::format("{:.17e}{}", std::abs(real), suffix);
    const std::string number = std::signbit(real) ? "(-" + size + ")" : size;
    return type->isFloat16Type() ? "((_Float16)" + number + ")" : number;
  }
  if (!value.isInt()) fail("this constant is not modelled; put it in a variable");
  const llvm::APSInt& whole = value.getInt();
  const bool is_small = whole.isSigned() ? whole.abs().ule(INT32_MAX) : whole.ule(INT32_MAX);
  std::string digits = whole.isNegative() && !is_small
                           ? fmt::format("{}LL - 1", whole.getSExtValue() + 1)
                           : fmt::format("{}{}",
                                         whole.isSigned() ? std::to_string(whole.getSExtValue())
                                                          : std::to_string(whole.getZExtValue()),
                                         is_small ? "" : "ULL");
  if (whole.isNegative()) digits = "(" + digits + ")";
  return (name == "int" && is_small) || name == "_Bool" ? digits
                                                        : fmt::format("(({}){})", name, digits);
}

}  // namespace tilewright::clang_c::cxx
