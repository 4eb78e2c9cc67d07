#include "frontend/c/cxx/instances.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace tilewright::clang_c::cxx {
namespace {

using Functions = std::vector<const clang::FunctionDecl*>;

class Collector {
 public:
  explicit Collector(const clang::SourceManager& sources) : sources_(sources) {}

  Functions functions;

  void add(const clang::Decl* declared) {
    if (declared == nullptr || !seen_.insert(declared).second) return;
    // A namespace of the system's may hold a user's header.
    if (!isa<clang::TranslationUnitDecl, clang::NamespaceDecl, clang::LinkageSpecDecl>(declared) &&
        sources_.isInSystemHeader(declared->getLocation()))
      return;
    if (const auto* family = dyn_cast<clang::FunctionTemplateDecl>(declared)) {
      for (const clang::FunctionDecl* own : family->specializations()) add(own->getDefinition());
    } else if (const auto* classes = dyn_cast<clang::ClassTemplateDecl>(declared)) {
      for (const clang::Decl* own : classes->specializations()) add(own);
    } else if (const auto* granted = dyn_cast<clang::FriendDecl>(declared)) {
      add(granted->getFriendDecl());
    } else if (const auto* variable = dyn_cast<clang::VarDecl>(declared)) {
      if (variable->isFileVarDecl()) add_lambdas(variable->getInit());
    } else if (const auto* scope = dyn_cast<clang::DeclContext>(declared);
               scope != nullptr && !scope->isDependentContext()) {
      const auto* function = dyn_cast<clang::FunctionDecl>(declared);
      if (function != nullptr && function->doesThisDeclarationHaveABody() &&
          !function->isDefaulted() && !function->isImplicit() && !function->isConsteval() &&
          isa_and_nonnull<clang::CompoundStmt>(function->getBody())) {
        functions.push_back(function);
        add_lambdas(function->getBody());
      }
      for (const clang::Decl* own : scope->decls()) add(own);
    }
  }

 private:
  void add_lambdas(const clang::Stmt* code) {
    for (const clang::Stmt* node : descendants(code)) {
      if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) add(lambda->getLambdaClass());
    }
  }

  const clang::SourceManager& sources_;
  std::set<const clang::Decl*> seen_;
};

// Writes names as they are at the end of the file, or nothing where there is none.
class Speller {
 public:
  explicit Speller(const clang::ASTContext& context) : context_(context) {}

  std::string type(clang::QualType type) const {
    type = type.getCanonicalType();
    std::string text;
    if (type->isBuiltinType()) {
      text = type->isNullPtrType()
                 ? ""
                 : type.getUnqualifiedType().getAsString(context_.getPrintingPolicy());
    } else if (const clang::TagDecl* tag = type->getAsTagDecl()) {
      text = name(tag);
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

  std::string name(const clang::NamedDecl* named, bool is_open = false) const {
    if (named->getIdentifier() == nullptr || (!is_open && named->getAccess() != clang::AS_none &&
                                              named->getAccess() != clang::AS_public))
      return "";
    std::string text = "::" + named->getName().str();
    if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(named)) {
      const Names all = arguments(instance->getTemplateArgs().asArray(), false);
      if (contains(all, "") || name(instance->getSpecializedTemplate()).empty()) return "";
      text += "< " + joined(all) + " >";
    }
    for (const clang::DeclContext* scope = named->getDeclContext(); !scope->isTranslationUnit();
         scope = scope->getParent()) {
      const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
      if (const auto* record = dyn_cast<clang::RecordDecl>(scope)) {
        const std::string outer = name(record);
        return outer.empty() ? "" : outer + text;
      }
      if (scope->isFunctionOrMethod()) return "";
      if (space != nullptr && !space->isAnonymousNamespace() && !space->isInline())
        text = "::" + space->getName().str() + text;
    }
    return text;
  }

  // In a tag, each number is wrapped in a type.
  Names arguments(llvm::ArrayRef<clang::TemplateArgument> given, bool is_for_tag) const {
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
    }
    return all;
  }

 private:
  const clang::ASTContext& context_;
};

// A parameter without a name bears on the body only through the type of an argument.
void add_parameters(const Speller& speller, const clang::FunctionDecl* function, Glue& glue) {
  const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  const clang::FunctionTemplateDecl* family =
      pattern == nullptr ? nullptr : pattern->getDescribedFunctionTemplate();
  const clang::TemplateArgumentList* given = function->getTemplateSpecializationArgs();
  if (family == nullptr || given == nullptr) return;
  bool has_invented = false;
  for (unsigned index = 0; index < given->size(); ++index) {
    const clang::NamedDecl* parameter = family->getTemplateParameters()->getParam(index);
    has_invented = has_invented || parameter->isImplicit();
    if (parameter->isImplicit() || parameter->getName().empty()) continue;
    const std::string name = parameter->getName().str();
    const auto* number = dyn_cast<clang::NonTypeTemplateParmDecl>(parameter);
    // Another instantiation must compile too, whatever its arguments are.
    const bool is_plain = number == nullptr ? isa<clang::TemplateTypeParmDecl>(parameter)
                                            : !number->isParameterPack() &&
                                                  !number->getType()->isDependentType() &&
                                                  number->getType()->isIntegralOrEnumerationType();
    if (!is_plain) glue.instance.emplace_back();
    glue.tag.push_back((number == nullptr
                            ? name
                            : fmt::format("{}<static_cast<long long>({})>", Glue::kNumber, name)) +
                       (parameter->isParameterPack() ? "..." : ""));
    append(glue.instance, speller.arguments(given->get(index), true));
  }
  for (unsigned index = 0; has_invented && index < pattern->getNumParams(); ++index) {
    const clang::ParmVarDecl* parameter = pattern->getParamDecl(index);
    if (parameter->isParameterPack()) {
      glue.instance.emplace_back();
      return;
    }
    if (parameter->getName().empty() || !parameter->getType()->isDependentType()) continue;
    glue.tag.push_back("decltype(" + parameter->getName().str() + ")");
    glue.instance.push_back(speller.type(function->getParamDecl(index)->getType()));
  }
}

}  // namespace

Functions defined_functions(const clang::ASTContext& context) {
  Collector collector(context.getSourceManager());
  collector.add(context.getTranslationUnitDecl());
  return collector.functions;
}

void identify_instance(const Syntax& syntax, const clang::FunctionDecl* function, Glue& glue) {
  const Speller speller(syntax.context);
  for (const clang::DeclContext* scope = function; scope != nullptr;) {
    const auto* own = dyn_cast<clang::FunctionDecl>(scope);
    if (own != nullptr) add_parameters(speller, own, glue);
    const auto* record = dyn_cast<clang::CXXRecordDecl>(scope);
    // Within a class, its bare name stands for it with all its arguments.
    if (record != nullptr && record->isLocalClass() == nullptr && !record->isLambda()) {
      if (record->getTemplateInstantiationPattern() == nullptr) break;
      glue.tag.push_back(record->getNameAsString());
      glue.instance.push_back(speller.name(record));
      break;
    }
    scope = own != nullptr && own->getFriendObjectKind() != clang::Decl::FOK_None
                ? scope->getLexicalParent()
                : scope->getParent();
  }
  if (contains(glue.instance, ""))
    fail(
        "this template is instantiated with a lambda, a local or private type, or a value that is "
        "no "
        "integer, which the end of the file cannot name");
  if (glue.tag.empty() && function->isTemplateInstantiation())
    fail("nothing tells this instantiation from others; give the template's parameters names");
}

std::string name_in(const Syntax& syntax, const clang::VarDecl* variable,
                    const clang::FunctionDecl* function) {
  if (isa<clang::VarTemplateSpecializationDecl>(variable)) return "";
  const clang::DeclContext* scope = variable->getDeclContext();
  const bool is_inside = scope->isRecord() && scope->Encloses(function);
  // Another instantiation may lack the access, or the class.
  if (variable->getTemplateInstantiationPattern() != nullptr && function->isTemplateInstantiation())
    return "";
  return Speller(syntax.context).name(variable, is_inside);
}

}  // namespace tilewright::clang_c::cxx
