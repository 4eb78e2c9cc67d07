#include "frontend/c/cxx/premises.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

#include <cmath>

#include "frontend/c/cxx/environment.h"
#include "frontend/c/cxx/speller.h"
#include "support/text.h"

namespace tilewright::clang_c::cxx {
namespace {

constexpr unsigned kMostTestedElements = 2048;

class PremiseCollector {
 public:
  explicit PremiseCollector(const Syntax& syntax) : syntax_(syntax), context_(syntax.context) {}

  // Those that the text of these functions and members names.
  void add_declarations(const std::vector<const clang::FunctionDecl*>& functions,
                        const Layouts::Uses& uses) {
    const clang::SourceManager& sources = syntax_.sources();
    std::multimap<clang::FileID, Extent> texts;
    const auto add_text = [&](const clang::Decl* declared) {
      texts.emplace(sources.getFileID(sources.getExpansionLoc(declared->getBeginLoc())),
                    syntax_.extent(declared->getSourceRange()));
    };
    std::ranges::for_each(uses.fields, add_text);
    for (const clang::FunctionDecl* function : functions) {
      while (const auto* outer =
                 dyn_cast_or_null<clang::FunctionDecl>(function->getParentFunctionOrMethod()))
        function = outer;
      add_text(function);
    }
    for (const Directives::Name& own : syntax_.directives.names) {
      const auto [file, at] = sources.getDecomposedExpansionLoc(own.place);
      for (auto [text, end] = texts.equal_range(file); text != end; ++text) {
        if (text->second.begin <= at && at < text->second.end) mentioned_.insert(own.name);
      }
    }
    add_named(context_.getTranslationUnitDecl());
  }

  Glue::Premises premises;

  void add_size(const clang::CXXRecordDecl* record) {
    const std::string name = class_name(record);
    if (name.empty()) return;
    add(premises.constant,
        fmt::format("sizeof({}) == {}", name,
                    context_.getASTRecordLayout(record).getSize().getQuantity()));
  }

  void add_field(const clang::FieldDecl* field) {
    const std::string owner = class_name(dyn_cast<clang::CXXRecordDecl>(field->getParent()));
    if (owner.empty() || field->getName().empty()) return;
    add_offset(owner, field, 0);
    add_type(
        fmt::format("decltype({}::{})", speller_.name(field->getParent()), field->getName().str()),
        field->getType());
  }

  // No constant expression gives the offset of a base, but one does that of its members.
  void add_base(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base) {
    if (derived->isLocalClass() != nullptr && !base->field_empty())
      fail("compilers may lay out '{}' in different ways; declare it outside the function",
           derived->getNameAsString());
    const std::string owner = class_name(derived);
    if (owner.empty() || base->field_empty() || derived->getNumVBases() != 0) return;
    const clang::FieldDecl* first = *base->field_begin();
    if (!first->getName().empty() && !first->isBitField() && count_named(derived, first) == 1)
      add_offset(owner, first,
                 context_.getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity());
  }

  void add_named(const clang::DeclContext* scope) {
    for (const clang::Decl* declared : scope->decls()) {
      if (syntax_.sources().isInSystemHeader(declared->getLocation()) || declared->isImplicit())
        continue;
      if (const auto* family = dyn_cast<clang::ClassTemplateDecl>(declared)) {
        for (const clang::CXXRecordDecl* own : family->specializations()) add_named(own);
      } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::TagDecl>(declared)) {
        const auto* inner = cast<clang::DeclContext>(declared);
        if (inner->isDependentContext()) continue;
        add_named(inner);
      }
      const auto* named = dyn_cast<clang::NamedDecl>(declared);
      if (named == nullptr || !mentioned_.contains(named->getIdentifier())) continue;
      if (const auto* family = dyn_cast<clang::VarTemplateDecl>(named)) {
        for (const clang::VarDecl* own : family->specializations()) add_declaration(own);
      } else {
        add_declaration(named);
      }
    }
  }

 private:
  // Such a name may mean something else at the end of the file.
  void add(std::set<std::string>& tests, const std::string& test) const {
    const clang::Preprocessor& preprocessor = syntax_.preprocessor;
    if (std::ranges::none_of(identifiers_in(test), [&](const std::string& own) {
          const clang::MacroInfo* macro =
              preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(own));
          return macro != nullptr && macro->isObjectLike();
        }))
      tests.insert(test);
  }

  std::string class_name(const clang::CXXRecordDecl* record) const {
    return record == nullptr || is_standard(record) ? ""
                                                    : speller_.type(context_.getRecordType(record));
  }

  static size_t count_named(const clang::CXXRecordDecl* record, const clang::NamedDecl* member) {
    const auto own = record->lookup(member->getDeclName());
    size_t count = std::distance(own.begin(), own.end());
    for (const clang::CXXBaseSpecifier& base : record->bases())
      count += count_named(base.getType()->getAsCXXRecordDecl(), member);
    return count;
  }

  void add_offset(const std::string& owner, const clang::FieldDecl* field, int64_t start) {
    if (!field->getType()->isReferenceType())
      add(premises.constant,
          fmt::format("__builtin_offsetof({}, {}) == {}", owner, field->getName().str(),
                      start + static_cast<int64_t>(context_.getFieldOffset(field) / 8)));
  }

  void add_type(const std::string& spelled, clang::QualType type) {
    std::string extents;
    for (; const auto* array = context_.getAsConstantArrayType(type);
         type = array->getElementType())
      extents += fmt::format("[{}]", array->getSize().getZExtValue());
    if (const std::string name = speller_.type(type); !name.empty())
      add(premises.constant, fmt::format("__is_same({}, {}{})", spelled, name, extents));
  }

  void add_real(std::set<std::string>& tests, const std::string& name, llvm::APFloat value) {
    bool is_inexact = false;
    value.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &is_inexact);
    const char* sign = value.isNegative() ? "-" : "";
    if (value.isZero()) add(tests, fmt::format("__builtin_copysign(1, {}) == {}1", name, sign));
    if (value.isInfinity()) add(tests, fmt::format("{} == {}__builtin_inf()", name, sign));
    if (value.isFinite())
      add(tests, fmt::format("(double){} == {:.17e}", name, value.convertToDouble()));
  }

  void add_value(std::set<std::string>& tests, const std::string& name, clang::QualType type,
                 const clang::APValue& value) {
    if (value.isInt() && value.getInt().getBitWidth() <= 64)
      add(tests, fmt::format("(unsigned long long){} == {}u", name,
                             value.getInt().extOrTrunc(64).getZExtValue()));
    if (value.isFloat()) add_real(tests, name, value.getFloat());
    if (value.isComplexFloat()) {
      add_real(tests, "__real__ " + name, value.getComplexFloatReal());
      add_real(tests, "__imag__ " + name, value.getComplexFloatImag());
    }
    if (value.isStruct()) add_members(tests, name, type->getAsCXXRecordDecl(), nullptr, value);
    if (!value.isArray() || value.getArraySize() > kMostTestedElements) return;
    for (unsigned at = 0; at < value.getArraySize(); ++at) {
      add_value(tests, fmt::format("{}[{}]", name, at), syntax_.subscripted(type),
                at < value.getArrayInitializedElts() ? value.getArrayInitializedElt(at)
                                                     : value.getArrayFiller());
    }
  }

  // `base` is the part of `whole` that has this value, if not all of it.
  void add_members(std::set<std::string>& tests, const std::string& name,
                   const clang::CXXRecordDecl* whole, const clang::CXXRecordDecl* base,
                   const clang::APValue& value) {
    const bool sees_private = &tests == &premises.constant;
    const clang::CXXRecordDecl* record = base == nullptr ? whole : base;
    unsigned index = 0;
    for (const clang::CXXBaseSpecifier& own : record->bases()) {
      const clang::APValue& part = value.getStructBase(index++);
      if (part.isStruct() && (sees_private || own.getAccessSpecifier() == clang::AS_public))
        add_members(tests, name, whole, own.getType()->getAsCXXRecordDecl(), part);
    }
    for (const clang::FieldDecl* field : record->fields()) {
      if (!field->getName().empty() && !field->isMutable() &&
          !field->getType().isVolatileQualified() && count_named(whole, field) == 1 &&
          (sees_private || field->getAccess() == clang::AS_public))
        add_value(tests, name + "." + field->getName().str(), field->getType(),
                  value.getStructField(field->getFieldIndex()));
    }
  }

  std::string enumerator_name(const clang::EnumConstantDecl* enumerator) const {
    const auto* list = cast<clang::EnumDecl>(enumerator->getDeclContext());
    if (!list->isScoped()) return speller_.name(enumerator);
    const std::string outer = speller_.name(list);
    return outer.empty() ? "" : outer + "::" + enumerator->getName().str();
  }

  void add_declaration(const clang::NamedDecl* named) {
    const auto* enumerator = dyn_cast<clang::EnumConstantDecl>(named);
    const std::string name =
        enumerator != nullptr ? enumerator_name(enumerator) : speller_.name(named);
    if (name.empty() || named->isInvalidDecl()) return;
    if (enumerator != nullptr)
      add_value(premises.constant, name, {}, clang::APValue(enumerator->getInitVal()));
    if (const auto* record = dyn_cast<clang::CXXRecordDecl>(named);
        record != nullptr && record->isCompleteDefinition())
      add_size(record);
    if (const auto* list = dyn_cast<clang::EnumDecl>(named); list != nullptr && list->isFixed())
      add_type("__underlying_type(" + speller_.type(context_.getEnumType(list)) + ")",
               list->getIntegerType());
    if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(named))
      add_type(name, alias->getUnderlyingType());
    const auto* variable = dyn_cast<clang::VarDecl>(named);
    if (variable == nullptr || !variable->isReferenced()) return;
    const clang::QualType type = variable->getType();
    add_type("decltype(" + name + ")", type);
    if (!type.isConstant(context_) || variable->getInit() == nullptr ||
        variable->getInit()->isValueDependent() || variable->evaluateValue() == nullptr)
      return;
    // As for a `const double`, the compiler knows the value but may not use it in a template.
    const bool is_constant = variable->isUsableInConstantExpressions(context_);
    if (is_constant || !Speller(context_).name(variable).empty())
      add_value(is_constant ? premises.constant : premises.folded, name, type,
                *variable->evaluateValue());
  }

  const Syntax& syntax_;
  const clang::ASTContext& context_;
  Speller speller_{context_, true};
  std::set<const clang::IdentifierInfo*> mentioned_;
};

}  // namespace

Glue::Premises premises_of(const Syntax& syntax,
                           const std::vector<const clang::FunctionDecl*>& functions,
                           const Layouts::Uses& uses) {
  PremiseCollector collector(syntax);
  for (const clang::CXXRecordDecl* record : uses.classes) collector.add_size(record);
  for (const clang::FieldDecl* field : uses.fields) collector.add_field(field);
  for (const auto& [derived, base] : uses.bases) collector.add_base(derived, base);
  // In preprocessed text only the layouts are still up to the compiler.
  if (!syntax.directives.is_preprocessed) collector.add_declarations(functions, uses);
  return collector.premises;
}

}  // namespace tilewright::clang_c::cxx
