#include "frontend/c/cxx/speller.h"

#include <clang/AST/DeclTemplate.h>

namespace tilewright::clang_c::cxx {

namespace {

// True where the name of a member of an anonymous namespace also means something else around it.
bool is_found_beside(const clang::NamespaceDecl* space, const clang::NamedDecl* member) {
  std::vector<const clang::DeclContext*> scopes = {space->getParent()->getRedeclContext()};
  for (size_t next = 0; next < scopes.size(); ++next) {
    if (!scopes[next]->Equals(space) && !scopes[next]->lookup(member->getDeclName()).empty())
      return true;
    for (const clang::UsingDirectiveDecl* own : scopes[next]->using_directives())
      add_once(scopes, own->getNominatedNamespace()->getPrimaryContext());
  }
  return false;
}

}  // namespace

std::string Speller::type(clang::QualType type) const {
  type = type.getCanonicalType();
  std::string text;
  if (type->isBuiltinType()) {
    text = type->isNullPtrType()
               ? ""
               : type.getUnqualifiedType().getAsString(context_.getPrintingPolicy());
  } else if (const clang::TagDecl* tag = type->getAsTagDecl()) {
    // The keyword passes over a function of the same name.
    text = name(tag);
    if (!text.empty() && tag->getIdentifier() != nullptr)
      text = tag->getKindName().str() + " " + text;
  } else if (type->isPointerType() || type->isReferenceType()) {
    text = this->type(type->getPointeeType());
    const char* sign = type->isLValueReferenceType() ? "&" : "&&";
    if (type->getPointeeType()->isArrayType()) text.clear();
    if (!text.empty()) text += type->isPointerType() ? "*" : sign;
  }
  return text.empty() ? text
                      : text + (type.isConstQualified() ? " const" : "") +
                            (type.isVolatileQualified() ? " volatile" : "");
}

std::string Speller::name(const clang::NamedDecl* named, bool is_open) const {
  if (const auto* tag = dyn_cast<clang::TagDecl>(named);
      tag != nullptr && tag->getTypedefNameForAnonDecl() != nullptr)
    return name(tag->getTypedefNameForAnonDecl(), is_open);
  const bool is_public =
      named->getAccess() == clang::AS_none || named->getAccess() == clang::AS_public;
  if (named->getIdentifier() == nullptr || !(is_public || is_open || sees_private_)) return "";
  std::string text = "::" + named->getName().str();
  if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(named)) {
    const Names all = arguments(instance->getTemplateArgs().asArray(), false);
    if (contains(all, "") || name(instance->getSpecializedTemplate()).empty()) return "";
    text += "< " + joined(all) + " >";
  }
  if (const auto* instance = dyn_cast<clang::VarTemplateSpecializationDecl>(named)) {
    const Names all = arguments(instance->getTemplateArgs().asArray(), false);
    if (contains(all, "")) return "";
    text += "< " + joined(all) + " >";
  }
  const clang::NamedDecl* inner = named;
  for (const clang::DeclContext* scope = named->getDeclContext(); !scope->isTranslationUnit();
       scope = scope->getParent()) {
    const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
    if (const auto* record = dyn_cast<clang::RecordDecl>(scope)) {
      const std::string outer = name(record);
      return outer.empty() ? "" : outer + text;
    }
    if (scope->isFunctionOrMethod()) return "";
    // The inline namespaces of the standard library differ from one build to the next.
    if (space == nullptr ||
        (space->isInline() && context_.getSourceManager().isInSystemHeader(space->getLocation())))
      continue;
    if (space->isAnonymousNamespace()) {
      if (is_found_beside(space, inner)) return "";
    } else {
      text.insert(0, "::" + space->getName().str());
      inner = space;
    }
  }
  return text;
}

Names Speller::arguments(llvm::ArrayRef<clang::TemplateArgument> given, bool is_for_tag) const {
  Names all;
  for (const clang::TemplateArgument& own : given) {
    if (own.getKind() == clang::TemplateArgument::Pack) {
      append(all, arguments(own.pack_elements(), is_for_tag));
    } else if (own.getKind() == clang::TemplateArgument::Type) {
      all.push_back(type(own.getAsType()));
    } else if (own.getKind() == clang::TemplateArgument::Integral &&
               own.getAsIntegral().isRepresentableByInt64()) {
      const int64_t number = own.getAsIntegral().getExtValue();
      const std::string whole = type(own.getIntegralType());
      all.push_back(is_for_tag      ? fmt::format("{}<{}>", Glue::kNumber, number)
                    : whole.empty() ? ""
                                    : fmt::format("({}){}", whole, number));
    } else if (own.getKind() == clang::TemplateArgument::Template && !is_for_tag &&
               own.getAsTemplate().getAsTemplateDecl() != nullptr) {
      all.push_back(name(own.getAsTemplate().getAsTemplateDecl()));
    } else {
      all.emplace_back();
    }
    // A type that holds another twice doubles its name with each level.
    constexpr size_t kLongestName = 4096;
    if (!all.empty() && (all.back().empty() || all.back().size() > kLongestName)) return {""};
  }
  return all;
}

}  // namespace tilewright::clang_c::cxx
