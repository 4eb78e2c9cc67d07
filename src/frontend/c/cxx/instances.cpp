#include "frontend/c/cxx/instances.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include "frontend/c/cxx/speller.h"

namespace tilewright::clang_c::cxx {
namespace {

using Functions = std::vector<const clang::FunctionDecl*>;

// A parameter without a name bears on the body only through the type of an argument.
// `inner` are the functions from the region's up to this one.
void add_parameters(const Speller& speller, const Functions& inner, Glue& glue) {
  const clang::FunctionDecl* function = inner.back();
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
    const auto hides_it = [&](const clang::FunctionDecl* own) {
      return has_namesake(own, function->getParamDecl(index));
    };
    if (std::ranges::any_of(inner, hides_it)) glue.instance.emplace_back();
    glue.tag.push_back("decltype(" + parameter->getName().str() + ")");
    glue.instance.push_back(speller.type(function->getParamDecl(index)->getType()));
  }
}

// Gives the tag and the instance alone, with an empty name for a type that has none.
Glue identity_of(const Syntax& syntax, const clang::FunctionDecl* function) {
  const Speller speller(syntax.context);
  Glue glue;
  Functions inner;
  for (const clang::DeclContext* scope = function; scope != nullptr;) {
    const auto* own = dyn_cast<clang::FunctionDecl>(scope);
    if (own != nullptr) {
      inner.push_back(own);
      add_parameters(speller, inner, glue);
    }
    const auto* record = dyn_cast<clang::CXXRecordDecl>(scope);
    if (record != nullptr && record->isLocalClass() == nullptr && !record->isLambda()) {
      if (record->getTemplateInstantiationPattern() == nullptr) break;
      // Within a class, its bare name stands for it with all its arguments.
      const std::string kind = record->getKindName().str() + " ";
      glue.tag.push_back(kind + record->getNameAsString());
      glue.instance.push_back(speller.name(record).empty() ? "" : kind + speller.name(record));
      break;
    }
    scope = own != nullptr && own->getFriendObjectKind() != clang::Decl::FOK_None
                ? scope->getLexicalParent()
                : scope->getParent();
  }
  return glue;
}

// A compiler must instantiate such a function at its first use, to know the type that it returns.
bool is_instantiated_early(const clang::FunctionDecl* function) {
  for (const clang::DeclContext* scope = function; scope != nullptr; scope = scope->getParent()) {
    const auto* own = dyn_cast<clang::FunctionDecl>(scope);
    const auto* method = dyn_cast<clang::CXXMethodDecl>(scope);
    const bool is_plain_lambda = method != nullptr && method->getParent()->isLambda() &&
                                 !method->getParent()->isGenericLambda();
    if (own != nullptr && !is_plain_lambda && own->isTemplateInstantiation() &&
        own->getDeclaredReturnType()->getContainedAutoType() != nullptr)
      return true;
  }
  return false;
}

}  // namespace

bool has_namesake(const clang::FunctionDecl* function, const clang::NamedDecl* declared) {
  const auto is_namesake = [&](const clang::Decl* other) {
    const auto* named = dyn_cast<clang::NamedDecl>(other);
    return named != nullptr && named != declared && named->getDeclName() == declared->getDeclName();
  };
  const auto declares_one = [&](const clang::Decl* other) {
    const auto* parts = dyn_cast<clang::DecompositionDecl>(other);
    return is_namesake(other) ||
           (parts != nullptr && std::ranges::any_of(parts->bindings(), is_namesake));
  };
  const auto captures_one = [&](const clang::LambdaCapture& own) {
    return own.capturesVariable() && own.getCapturedVar()->isInitCapture() &&
           is_namesake(own.getCapturedVar());
  };
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  return (method != nullptr && method->getParent()->isLambda() &&
          std::ranges::any_of(method->getParent()->captures(), captures_one)) ||
         std::ranges::any_of(function->parameters(), is_namesake) ||
         std::ranges::any_of(descendants(function->getBody()), [&](const clang::Stmt* node) {
           const auto* declaration = dyn_cast<clang::DeclStmt>(node);
           return declaration != nullptr &&
                  std::any_of(declaration->decl_begin(), declaration->decl_end(),
                              [&](const clang::Decl* own) {
                                return own->getDeclContext() == function && declares_one(own);
                              });
         });
}

void identify_instance(const Syntax& syntax, const clang::FunctionDecl* function, Glue& glue) {
  const Glue own = identity_of(syntax, function);
  glue.tag = own.tag;
  glue.instance = own.instance;
  if (contains(glue.instance, ""))
    fail(
        "this template is instantiated with a lambda, a local or private type, or a value that is "
        "no "
        "integer, which the end of the file cannot name");
  const auto is_twin = [&](const clang::FunctionDecl* other) {
    return other != function &&
           other->getBody()->getBeginLoc() == function->getBody()->getBeginLoc() &&
           identity_of(syntax, other).instance == glue.instance;
  };
  if (std::ranges::any_of(syntax.functions, is_twin))
    fail(
        "nothing tells this instantiation from another; make it a function template with named "
        "parameters");
  if (!glue.has_builtin_instance() && is_instantiated_early(function))
    fail(
        "a template that deduces its return type is instantiated before its tiles can be named; "
        "write that type out");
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
