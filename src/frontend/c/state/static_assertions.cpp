#include "frontend/c/state/static_assertions.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>

#include <regex>
#include <sstream>

#include "frontend/c/syntax/functions.h"
#include "frontend/c/syntax/settings.h"

namespace tilewright::clang_c {
namespace {

// A number stands for each parameter, since a number can be pasted to any name or number.
std::string placeholder(const Directives::Expansion& expansion, size_t parameter) {
  Names numbers;
  for (size_t item = 0; item < expansion.items.at(parameter); ++item)
    numbers.push_back(std::to_string(101 + parameter + item));
  return joined(numbers);
}

// What a macro expands to for the placeholders, or nothing where that cannot be an argument.
std::optional<std::string> replacement(const clang::Preprocessor& preprocessor,
                                       const Directives::Expansion& expansion) {
  const clang::MacroInfo& macro = *expansion.macro;
  const llvm::ArrayRef<clang::Token> tokens = macro.tokens();
  const auto is_word = [](const clang::Token& token) {
    return token.getIdentifierInfo() != nullptr || token.is(clang::tok::numeric_constant);
  };
  for (size_t index = 0; index + (macro.isVariadic() ? 1 : 0) < expansion.items.size(); ++index) {
    if (expansion.items[index] > 1) return std::nullopt;
  }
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
    // `#define A(i, j) A[...]` does not call itself.
    const bool is_subscripted = macro.isFunctionLike() && index + 1 < tokens.size() &&
                                tokens[index + 1].is(clang::tok::l_square);
    const bool recurs =
        parameter < 0 && token.getIdentifierInfo() == expansion.name && !is_subscripted;
    if (token.is(clang::tok::hash) || (recurs && tokens.size() > 1)) return std::nullopt;
    if (index > 0 && token.hasLeadingSpace() && tokens[index - 1].isNot(clang::tok::hashhash)) {
      text += ' ';
    }
    text += parameter < 0 ? preprocessor.getSpelling(token) : placeholder(expansion, parameter);
  }
  return open == 0 ? std::optional(text) : std::nullopt;
}

// True for a type's name that may stand for another type in another build.
bool is_open_alias(const Syntax& syntax, clang::QualType type) {
  static const std::regex fixed("_*(u?int(8|16|32|64|ptr)|s?size|ptrdiff)_t");
  const auto* alias = type->getAs<clang::TypedefType>();
  return alias != nullptr && !(syntax.sources().isInSystemHeader(alias->getDecl()->getLocation()) &&
                               std::regex_match(alias->getDecl()->getNameAsString(), fixed));
}

// The enumerator or the type that this part of a constant spells.
std::vector<const clang::NamedDecl*> constant_names(const Syntax& syntax, const clang::Stmt* node) {
  const auto* reference = dyn_cast<clang::DeclRefExpr>(node);
  if (reference != nullptr && isa<clang::EnumConstantDecl>(reference->getDecl()))
    return {reference->getDecl()};
  const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(node);
  if (size == nullptr || !size->isArgumentType()) return {};
  for (clang::QualType type = size->getArgumentType(); !type.isNull();
       type = syntax.subscripted(type)) {
    if (const auto* alias = type->getAs<clang::TypedefType>()) return {alias->getDecl()};
    if (const clang::TagDecl* tag = type->getAsTagDecl()) return {tag};
  }
  return {};
}

}  // namespace

void StaticAssertions::assert_name(const clang::IdentifierInfo* name) {
  static const Names idle = {"for",   "while",  "do",     "if",     "else",     "continue",
                             "const", "static", "inline", "return", "restrict", "register"};
  if (!syntax_.directives.is_preprocessed && !name->getName().starts_with("_") &&
      !contains(idle, name->getName()) &&
      !syntax_.preprocessor.getMacroDefinitionAtLoc(name, scop_.range.getBegin()))
    add_once(plain_names_, name->getName().str());
}

std::string StaticAssertions::spelled(clang::QualType type) {
  std::string name = syntax_.c_name(type);
  std::istringstream words(name);
  for (std::string word; words >> word;) assert_name(syntax_.preprocessor.getIdentifierInfo(word));
  return name;
}

void StaticAssertions::assert_macros(clang::SourceRange range) {
  for (const auto& [name, place] : syntax_.directives.names) {
    if (!syntax_.within(place, range)) continue;
    if (name->isStr("_Generic"))
      syntax_.decline(place, "no test could check that this picks the same type; write its choice");
    assert_name(name);
  }
  for (const Directives::Expansion& expansion : syntax_.directives.expansions) {
    if (!syntax_.within(expansion.use, range)) continue;
    // Conditionals are repeated at the call site, and pragmas do not change a result.
    const size_t at = syntax_.offset(expansion.use);
    const auto before = syntax_.directives.lines_in({0, at});
    if (!syntax_.sources().isWrittenInMainFile(expansion.use) || before.empty() ||
        before.back().text.end <= at)
      assert_macro(expansion);
  }
}

void StaticAssertions::assert_command_line() {
  for (const Directives::Expansion& expansion : syntax_.directives.expansions) {
    if (syntax_.sources().isWrittenInCommandLineFile(expansion.macro->getDefinitionLoc()) &&
        !expansion.name->isStr("_OPENMP"))
      assert_macro(expansion);
  }
}

void StaticAssertions::assert_users_macros(clang::SourceRange range) {
  const clang::SourceManager& sources = syntax_.sources();
  for (const Directives::Expansion& expansion : syntax_.directives.expansions) {
    const clang::MacroInfo* macro = expansion.macro;
    if (syntax_.within(expansion.use, range) && !macro->isBuiltinMacro() &&
        !sources.isInSystemHeader(macro->getDefinitionLoc()) &&
        !sources.isWrittenInMainFile(macro->getDefinitionLoc()) &&
        !sources.isWrittenInBuiltinFile(macro->getDefinitionLoc()) &&
        std::ranges::none_of(macro->tokens(),
                             [](const clang::Token& own) {
                               return own.is(clang::tok::identifier) &&
                                      own.getIdentifierInfo()->isStr("_Pragma");
                             }) &&
        !expansion.name->isStr("_OPENMP") && replacement(syntax_.preprocessor, expansion) &&
        syntax_.preprocessor.getMacroDefinitionAtLoc(expansion.name, scop_.range.getBegin())
                .getMacroInfo() == macro)
      assert_macro(expansion);
  }
}

void StaticAssertions::assert_macro(const Directives::Expansion& expansion) {
  const clang::MacroInfo& macro = *expansion.macro;
  std::string use = expansion.name->getName().str();
  if (expansion.is_standard) return;
  if (macro.isBuiltinMacro())
    syntax_.decline(expansion.use, "'{}' has a meaning only at its place; move it out of the loops",
                    use);
  const auto body = replacement(syntax_.preprocessor, expansion);
  const clang::MacroDefinition at_region =
      syntax_.preprocessor.getMacroDefinitionAtLoc(expansion.name, scop_.range.getBegin());
  if (!body || at_region.getMacroInfo() != &macro) {
    syntax_.decline(expansion.use,
                    "no test could check that the macro '{}' keeps its meaning; write it out", use);
  }
  if (macro.isFunctionLike()) {
    Names arguments;
    for (unsigned index = 0; index < macro.getNumParams(); ++index) {
      arguments.push_back(placeholder(expansion, index));
    }
    use += "(" + joined(arguments) + ")";
  }
  add_once(assertions_, fmt::format("TW_ASSERT_MACRO({}, {})", use, *body));
}

bool StaticAssertions::is_conditional(clang::SourceLocation place) const {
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

void StaticAssertions::require_declared(const clang::VarDecl* variable) const {
  const auto words = syntax_.directives.words_in(syntax_.extent(scop_.range));
  const auto is_conditional_only = [&](const clang::VarDecl* own) {
    return is_conditional(own->getLocation());
  };
  if (std::all_of(variable->redecls_begin(), variable->redecls_end(), is_conditional_only) &&
      std::ranges::none_of(words,
                           [&](const auto& own) { return own.text == variable->getName(); })) {
    syntax_.decline(variable->getLocation(),
                    "another build may not declare '{}'; declare it outside the conditional",
                    variable->getNameAsString());
  }
}

void StaticAssertions::assert_object(std::string text, clang::QualType type) {
  for (int depth = 0; !syntax_.subscripted(type).isNull(); ++depth) {
    if (syntax_.subscripted(type)->isIncompleteArrayType())
      fail("the rows of '{}' have no length; give them one", text);
    if (depth > 0)
      add_once(assertions_,
               fmt::format("TW_ASSERT_{}({})", type->isArrayType() ? "ROW" : "POINTER", text));
    text += "[0]";
    type = syntax_.subscripted(type);
  }
  if (!type->isArithmeticType()) return;
  add_once(assertions_, fmt::format("TW_ASSERT_TYPE({}, {})", text, spelled(type)));
  if (syntax_.c_name(type) == "char") assert_type(type.getCanonicalType());
}

void StaticAssertions::assert_byte_order(clang::SourceLocation use) {
  require_plain_structs(syntax_, use);
  add_once(assertions_, std::string("TW_ASSERT_BYTE_ORDER()"));
}

void StaticAssertions::assert_literal(const clang::Expr* literal) {
  const auto* character = dyn_cast<clang::CharacterLiteral>(literal);
  if (character != nullptr && character->getValue() > SCHAR_MAX)
    assert_type(syntax_.context.CharTy);
  if (literal->getType()->isSpecificBuiltinType(clang::BuiltinType::Double))
    add_once(assertions_, std::string("TW_ASSERT_VALUE(sizeof 0.1, 8)"));
}

void StaticAssertions::assert_settings(const clang::FunctionDecl* function,
                                       const std::vector<const clang::FunctionDecl*>& callees) {
  const Arithmetic arithmetic = arithmetic_of(syntax_, function, callees);
  may_fuse_ = may_fuse_ && arithmetic.may_fuse;
  if (arithmetic.ends_fast_math) add_once(assertions_, std::string("TW_ASSERT_EXACT_MATH()"));
  if (arithmetic.may_differ_in_clang) add_once(plain_names_, std::string("__clang__"));
  if (!syntax_.directives.is_preprocessed &&
      !syntax_.context.getLangOpts().isSignedOverflowDefined())
    add_once(assertions_, std::string("TW_ASSERT_NO_WRAP()"));
  if (arithmetic.has_options || syntax_.directives.is_preprocessed || syntax_.is_cxx()) return;
  require_visible(function->getFirstDecl());
  add_once(assertions_, fmt::format("TW_ASSERT_NO_OPTIONS({})", function->getNameAsString()));
}

void StaticAssertions::assert_member(const std::string& element, clang::QualType record,
                                     const clang::FieldDecl* field) {
  const clang::ASTContext& context = syntax_.context;
  // The way from the element down to the struct that has the member.
  const std::function<void(const std::string&, clang::QualType)> visit =
      [&](const std::string& object, clang::QualType type) {
        if (type->isArrayType()) visit(object + "[0]", syntax_.subscripted(type));
        if (!type->isRecordType()) return;
        for (const clang::FieldDecl* own : type->getAsRecordDecl()->fields()) {
          if (own->getName().empty()) {
            if (own == field)
              syntax_.decline(own->getLocation(), "this member has no name; give it one");
            continue;
          }
          const std::string member = object + "." + own->getName().str();
          visit(member, own->getType());
          if (own != field) continue;
          add_once(assertions_, fmt::format("TW_ASSERT_MEMBER({}, {}, {}, {})", object,
                                            own->getName().str(), context.getFieldOffset(own) / 8,
                                            context.getTypeSizeInChars(type).getQuantity()));
          assert_object(member, own->getType());
          for (auto [text, row] = std::pair(member, own->getType()); row->isConstantArrayType();
               text += "[0]", row = syntax_.subscripted(row)) {
            add_once(assertions_, fmt::format("TW_ASSERT_VALUE(sizeof {}, {})", text,
                                              context.getTypeSizeInChars(row).getQuantity()));
          }
        }
      };
  visit(element, record);
}

// A function that the region calls may use names that the region could not.
void StaticAssertions::require_visible(const clang::NamedDecl* name) const {
  const bool is_own = name->getParentFunctionOrMethod() == scop_.function &&
                      !syntax_.within(name->getLocation(), scop_.range);
  if (is_own || liveness_.is_visible(name, scop_.range.getBegin())) return;
  syntax_.decline(name->getLocation(),
                  "'{}' is not in sight where the loops start; declare it before '{}', with a name "
                  "of its own",
                  name->getNameAsString(), scop_.function->getNameAsString());
}

void StaticAssertions::assert_type(clang::QualType type) {
  while (!is_open_alias(syntax_, type) && !syntax_.subscripted(type).isNull()) {
    type = syntax_.subscripted(type);
  }
  if (is_open_alias(syntax_, type)) {
    const clang::TypedefNameDecl* alias = type->getAs<clang::TypedefType>()->getDecl();
    const std::string name = alias->getName().str();
    if (!type->isRecordType()) require_visible(alias);
    if (type->isArithmeticType()) {
      add_once(assertions_, fmt::format("TW_ASSERT_TYPE({}, {})", name, spelled(type)));
    } else if (!type->isRecordType()) {
      assert_object("(*(" + name + " *)0)", type);
    }
  }
  if (syntax_.c_name(type) == "char") {
    add_once(assertions_,
             fmt::format("TW_ASSERT_VALUE((char)-1 == -1, {:d})", type->isSignedIntegerType()));
  }
}

void StaticAssertions::assert_function(const clang::FunctionDecl* function,
                                       clang::SourceLocation call) {
  require_readable(syntax_, function);
  const bool holds_conditional =
      std::ranges::any_of(syntax_.directives.conditionals, [&](clang::SourceRange range) {
        return syntax_.within(range.getBegin(), function->getSourceRange());
      });
  const bool holds_directive =
      syntax_.sources().isWrittenInMainFile(
          syntax_.sources().getExpansionLoc(function->getBeginLoc())) &&
      !syntax_.directives.lines_in(syntax_.extent(function->getSourceRange())).empty();
  if (is_conditional(function->getBeginLoc()) || holds_conditional || holds_directive ||
      function->isWeak()) {
    syntax_.decline(call,
                    "'{}' may have another definition in another build; define it once, with no "
                    "directive inside",
                    function->getNameAsString());
  }
  assert_settings(function);
  assert_macros(function->getSourceRange());
  assert_type(function->getReturnType());
  for (const clang::ParmVarDecl* parameter : function->parameters())
    assert_type(parameter->getType());
}

std::optional<int64_t> StaticAssertions::assert_constant(const clang::Expr* value) {
  const auto* reference = dyn_cast<clang::DeclRefExpr>(value);
  const bool is_enumerator =
      reference != nullptr && isa<clang::EnumConstantDecl>(reference->getDecl());
  if (!is_enumerator && !isa<clang::UnaryExprOrTypeTraitExpr>(value)) return std::nullopt;
  const auto constant = value->getIntegerConstantExpr(syntax_.context);
  if (!constant)
    syntax_.decline(value->getExprLoc(), "this size is not a constant; take it before the loops");
  const bool names_inner = std::ranges::any_of(descendants(value), [&](const clang::Stmt* node) {
    const clang::VarDecl* variable = named_variable(node);
    return variable != nullptr && (!syntax_.within(value->getExprLoc(), scop_.range) ||
                                   syntax_.within(variable->getLocation(), scop_.range));
  });
  if (!names_inner) {
    for (const clang::Stmt* node : descendants(value)) {
      for (const clang::NamedDecl* name : constant_names(syntax_, node)) require_visible(name);
    }
    add_once(assertions_, fmt::format("TW_ASSERT_VALUE({}, {})", syntax_.text_of(value),
                                      constant->getExtValue()));
    return constant->getExtValue();
  }
  // The type of a variable that the call site cannot name was pinned with its declaration.
  const clang::QualType measured =
      cast<clang::UnaryExprOrTypeTraitExpr>(value)->getTypeOfArgument();
  const bool names_global = std::ranges::any_of(descendants(value), [&](const clang::Stmt* node) {
    return isa<clang::MemberExpr>(node) ||
           (named_variable(node) != nullptr && !named_variable(node)->hasLocalStorage());
  });
  if (names_global || !syntax_.context.getBaseElementType(measured)->isArithmeticType())
    syntax_.decline(value->getExprLoc(),
                    "this size cannot be checked here; take it before the loops");
  return constant->getExtValue();
}

}  // namespace tilewright::clang_c
