#include "frontend/c/cxx/environment.h"

#include <clang/Lex/Preprocessor.h>

namespace tilewright::clang_c::cxx {
namespace {

// Those that change what the standard library's containers are or do.
bool is_switch_of_standard_library(llvm::StringRef name) {
  return name == "NDEBUG" || name == "_GLIBCXX_DEBUG" || name == "_GLIBCXX_ASSERTIONS" ||
         name == "_GLIBCXX_PARALLEL" || name == "_GLIBCXX_USE_CXX11_ABI" ||
         name == "_LIBCPP_HARDENING_MODE";
}

}  // namespace

bool is_standard(const clang::DeclContext* scope) {
  while (!scope->getParent()->isTranslationUnit() &&
         !isa<clang::LinkageSpecDecl>(scope->getParent()))
    scope = scope->getParent();
  const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
  return space != nullptr && (space->getName() == "std" || space->getName().starts_with("__"));
}

Names environment_of(const Syntax& syntax, const std::vector<const clang::FunctionDecl*>& inlined) {
  const clang::SourceManager& sources = syntax.sources();
  const clang::Preprocessor& preprocessor = syntax.preprocessor;
  const clang::SourceLocation start = sources.getLocForStartOfFile(sources.getMainFileID());
  const bool uses_other_library = std::ranges::any_of(inlined, [&](const clang::FunctionDecl* own) {
    return sources.isInSystemHeader(own->getLocation()) && !is_standard(own);
  });
  std::set<std::string> conditions;
  const auto pin = [&](const clang::IdentifierInfo* name) {
    const clang::MacroDirective* history = preprocessor.getLocalMacroDirectiveHistory(name);
    const clang::MacroInfo* macro =
        history == nullptr ? nullptr : history->findDirectiveAtLoc(start, sources).getMacroInfo();
    const std::string text = name->getName().str();
    if (macro != nullptr && macro->isBuiltinMacro()) return;

    const clang::MacroInfo* last = preprocessor.getMacroInfo(name);
    if (macro == nullptr && last != nullptr && last->isUsedForHeaderGuard()) return;
    conditions.insert((macro == nullptr ? "!defined " : "defined ") + text);
    // Another compiler gives its own macros other values.
    if (macro == nullptr || text == "_OPENMP" ||
        sources.isWrittenInBuiltinFile(macro->getDefinitionLoc()))
      return;
    const bool is_number =
        macro->isObjectLike() && macro->getNumTokens() == 1 &&
        preprocessor.getSpelling(macro->getReplacementToken(0)).find_first_not_of("0123456789") ==
            std::string::npos;
    if (is_number)
      conditions.insert(
          fmt::format("{} == {}", text, preprocessor.getSpelling(macro->getReplacementToken(0))));
  };
  for (const auto& [name, place] : syntax.directives.tested) {
    const llvm::StringRef text = name->getName();
    if (!sources.isInSystemHeader(place) || is_switch_of_standard_library(text) ||
        (uses_other_library && !text.starts_with("_")))
      pin(name);
  }
  // The two libraries lay their classes out differently. Before any header is read, only this file
  // of libc++'s tells them apart.
  if (preprocessor.getIdentifierInfo("_LIBCPP_VERSION")->hasMacroDefinition())
    conditions.insert("__has_include(<__config>)");
  if (preprocessor.getIdentifierInfo("__GLIBCXX__")->hasMacroDefinition())
    conditions.insert("!__has_include(<__config>)");
  return {conditions.begin(), conditions.end()};
}

}  // namespace tilewright::clang_c::cxx
