#include "frontend/c/pins.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>

namespace tilewright::clang_c {
namespace {

// A number stands for each parameter, since a number can be pasted to any name or number.
std::string placeholder(int parameter) {
  return std::to_string(101 + parameter);
}

// What a macro expands to for the placeholders, or nothing where that cannot be an argument.
std::optional<std::string> replacement(const clang::Preprocessor& preprocessor,
                                       const Directives::Expansion& expansion) {
  const clang::MacroInfo& macro = *expansion.macro;
  const llvm::ArrayRef<clang::Token> tokens = macro.tokens();
  const auto is_word = [](const clang::Token& token) {
    return token.getIdentifierInfo() != nullptr || token.is(clang::tok::numeric_constant);
  };
  std::string text;
  int open = 0;
  for (size_t index = 0; index < tokens.size(); ++index) {
    const clang::Token& token = tokens[index];
    if (token.is(clang::tok::hashhash)) {
      if (!is_word(tokens[index - 1]) || !is_word(tokens[index + 1])) return std::nullopt;
      continue;
    }
    if (token.is(clang::tok::l_paren)) ++open;
    if (token.is(clang::tok::r_paren) && --open < 0) return std::nullopt;
    const int parameter = macro.getParameterNum(token.getIdentifierInfo());
    const bool recurs = parameter < 0 && token.getIdentifierInfo() == expansion.name;
    if (token.is(clang::tok::hash) || (recurs && tokens.size() > 1)) return std::nullopt;
    if (index > 0 && token.hasLeadingSpace() && tokens[index - 1].isNot(clang::tok::hashhash)) {
      text += ' ';
    }
    text += parameter < 0 ? preprocessor.getSpelling(token) : placeholder(parameter);
  }
  return open == 0 ? std::optional(text) : std::nullopt;
}

bool is_users_alias(const Syntax& syntax, clang::QualType type) {
  const auto* alias = type->getAs<clang::TypedefType>();
  return alias != nullptr && !syntax.sources().isInSystemHeader(alias->getDecl()->getLocation());
}

// What subscripting a value of this type gives, or a null type.
clang::QualType subscripted(const Syntax& syntax, clang::QualType type) {
  if (const clang::ArrayType* array = syntax.context.getAsArrayType(type)) {
    return array->getElementType();
  }
  return type->isPointerType() ? type->getPointeeType() : clang::QualType();
}

}  // namespace

void Pins::pin_macros(clang::SourceRange range) {
  for (const Directives::Expansion& expansion : syntax_.directives.expansions) {
    if (syntax_.within(expansion.use, range)) pin_macro(expansion);
  }
}

void Pins::pin_macro(const Directives::Expansion& expansion) {
  const clang::MacroInfo& macro = *expansion.macro;
  std::string use = expansion.name->getName().str();
  if (macro.isBuiltinMacro()) syntax_.decline(expansion.use, "'{}' depends on its place", use);
  if (syntax_.sources().isInSystemHeader(macro.getDefinitionLoc())) return;
  const auto body = replacement(syntax_.preprocessor, expansion);
  const clang::MacroDefinition at_region =
      syntax_.preprocessor.getMacroDefinitionAtLoc(expansion.name, scop_.range.getBegin());
  if (!body || at_region.getMacroInfo() != &macro) {
    syntax_.decline(expansion.use,
                    "no assertion could check that the macro '{}' keeps its meaning; write it out",
                    use);
  }
  if (macro.isFunctionLike()) {
    Names arguments;
    for (unsigned index = 0; index < macro.getNumParams(); ++index) {
      arguments.push_back(placeholder(static_cast<int>(index)));
    }
    use += "(" + joined(arguments) + ")";
  }
  add_once(assertions_, fmt::format("TW_PIN_MACRO({}, {});", use, *body));
}

bool Pins::is_conditional(clang::SourceLocation place) const {
  const clang::SourceManager& sources = syntax_.sources();
  for (place = sources.getExpansionLoc(place); place.isValid();
       place = sources.getIncludeLoc(sources.getFileID(place))) {
    const auto file = sources.getFileEntryRefForID(sources.getFileID(place));
    const bool has_include_guard = file && !sources.isWrittenInMainFile(place) &&
                                   syntax_.preprocessor.getHeaderSearchInfo()
                                       .getFileInfo(*file)
                                       .LazyControllingMacro.isValid();
    const auto count = std::ranges::count_if(
        syntax_.directives.conditionals, [&](auto range) { return syntax_.within(place, range); });
    if (count > (has_include_guard ? 1 : 0) &&
        std::ranges::any_of(syntax_.directives.conditionals, [&](clang::SourceRange range) {
          return syntax_.within(place, range) && !syntax_.within(scop_.range.getBegin(), range);
        })) {
      return true;
    }
  }
  return false;
}

bool Pins::may_change_type(const clang::VarDecl* variable) const {
  for (clang::QualType type = variable->getType(); !type.isNull();
       type = subscripted(syntax_, type)) {
    if (is_users_alias(syntax_, type) || isa<clang::TypeOfExprType>(type)) return true;
  }
  const clang::SourceRange specifiers(variable->getBeginLoc(), variable->getLocation());
  return is_conditional(specifiers.getBegin()) || is_conditional(specifiers.getEnd()) ||
         std::ranges::any_of(syntax_.directives.expansions, [&](const auto& expansion) {
           return syntax_.within(expansion.use, specifiers);
         });
}

void Pins::pin_variable(const clang::VarDecl* variable) {
  const bool may_change = may_change_type(variable);
  std::string element = variable->getNameAsString();
  clang::QualType type = variable->getType();
  for (int depth = 0; !subscripted(syntax_, type).isNull(); ++depth) {
    if (may_change && depth > 0) add_once(assertions_, fmt::format("TW_PIN_ROW({});", element));
    element += "[0]";
    type = subscripted(syntax_, type);
  }
  if (may_change) {
    add_once(assertions_,
             fmt::format("TW_PIN_TYPE(__typeof__({}), {});", element, syntax_.c_name(type)));
  }
  if (syntax_.c_name(type) == "char") pin_type(type.getCanonicalType());
}

void Pins::pin_type(clang::QualType type) {
  while (!is_users_alias(syntax_, type) && !subscripted(syntax_, type).isNull()) {
    type = subscripted(syntax_, type);
  }
  if (is_users_alias(syntax_, type)) {
    add_once(assertions_, fmt::format("TW_PIN_TYPE({}, {});",
                                      type->getAs<clang::TypedefType>()->getDecl()->getName().str(),
                                      syntax_.c_name(type)));
  }
  if (syntax_.c_name(type) == "char") {
    add_once(assertions_,
             fmt::format("TW_PIN_VALUE((char)-1 == -1, {:d});", type->isSignedIntegerType()));
  }
}

void Pins::pin_function(const clang::FunctionDecl* function, clang::SourceLocation call) {
  if (is_conditional(function->getBeginLoc()) ||
      syntax_.first_directive(function->getSourceRange()).isValid() || function->isWeak()) {
    syntax_.decline(call, "'{}' may have another definition in another build",
                    function->getNameAsString());
  }
  pin_macros(function->getSourceRange());
  pin_type(function->getReturnType());
  for (const clang::ParmVarDecl* parameter : function->parameters()) pin_type(parameter->getType());
}

std::optional<int64_t> Pins::pin_constant(const clang::Expr* value) {
  const auto* reference = dyn_cast<clang::DeclRefExpr>(value);
  const bool is_enumerator =
      reference != nullptr && isa<clang::EnumConstantDecl>(reference->getDecl());
  if (!is_enumerator && !isa<clang::UnaryExprOrTypeTraitExpr>(value)) return std::nullopt;
  const auto constant = value->getIntegerConstantExpr(syntax_.context);
  if (!constant) syntax_.decline(value->getExprLoc(), "this size is not a constant");
  for (const clang::Stmt* node : descendants(value)) {
    const clang::VarDecl* variable = named_variable(node);
    const bool is_visible =
        variable == nullptr || (syntax_.within(value->getExprLoc(), scop_.range) &&
                                !syntax_.within(variable->getLocation(), scop_.range));
    if (!is_visible) syntax_.decline(node->getBeginLoc(), "take this size before the region");
  }
  std::string text;
  llvm::raw_string_ostream stream(text);
  value->printPretty(stream, nullptr, syntax_.context.getPrintingPolicy());
  add_once(assertions_, fmt::format("TW_PIN_VALUE({}, {});", text, constant->getExtValue()));
  return constant->getExtValue();
}

}  // namespace tilewright::clang_c
