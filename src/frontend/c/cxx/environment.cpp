#include "frontend/c/cxx/environment.h"

#include <clang/Lex/Preprocessor.h>

#include <regex>

#include "support/text.h"

namespace tilewright::clang_c::cxx {
namespace {

// Those that change what the standard library's containers are or do.
bool is_switch_of_standard_library(llvm::StringRef name) {
  return name == "NDEBUG" || name == "_GLIBCXX_DEBUG" || name == "_GLIBCXX_ASSERTIONS" ||
         name == "_GLIBCXX_PARALLEL" || name == "_GLIBCXX_USE_CXX11_ABI" ||
         name == "_LIBCPP_HARDENING_MODE";
}

bool tells_compilers_apart(const clang::IdentifierInfo* name) {
  static const std::regex pattern("__(clang|llvm|GNUC|has_(feature|extension|warning|builtin)).*");
  return std::regex_match(name->getName().str(), pattern);
}

std::string outcome_of(const Directives::Test& test) {
  return fmt::format("{}({})", test.holds ? "" : "!", test.text);
}

std::string presence_of(const clang::IdentifierInfo* name, const clang::MacroInfo* macro) {
  return (macro == nullptr ? "!defined " : "defined ") + name->getName().str();
}

// A condition that calls it is an error where it is not defined.
bool takes_arguments(const clang::MacroInfo* macro) {
  return macro != nullptr && (macro->isBuiltinMacro() || macro->isFunctionLike());
}

// True for the likes of __LINE__.
bool depends_on_place(const clang::IdentifierInfo* name, const clang::MacroInfo* macro) {
  return macro != nullptr && macro->isBuiltinMacro() &&
         (!name->getName().starts_with("__has_") || name->isStr("__has_include_next"));
}

// The whole line, or nothing for a name that is not defined.
std::string definition_of(const Syntax& syntax, const clang::MacroInfo* macro) {
  if (macro == nullptr) return "";
  const llvm::StringRef text =
      clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(
                                      macro->getDefinitionLoc(), macro->getDefinitionEndLoc()),
                                  syntax.sources(), syntax.preprocessor.getLangOpts());
  return "#define " + replaced(text.str(), "\r\n", "\n") + "\n";
}

class Pins {
 public:
  explicit Pins(const Syntax& syntax)
      : sources_(syntax.sources()), preprocessor_(syntax.preprocessor) {}

  Glue::Environment environment() const { return {{macros_.begin(), macros_.end()}, outcomes_}; }

  void add(const std::string& condition) { macros_.insert(condition); }

  bool is_compilers(const clang::IdentifierInfo* name, const clang::MacroInfo& macro) const {
    return name->isStr("_OPENMP") || macro.isBuiltinMacro() ||
           sources_.isWrittenInBuiltinFile(macro.getDefinitionLoc());
  }

  // Repeats a test that would give the same at the top of the file. False for any other.
  bool add_outcome(const Directives::Test& test) {
    const auto is_settled = [&](const clang::IdentifierInfo* name) {
      const clang::MacroInfo* macro = at_start(name);
      const clang::MacroDirective* last = preprocessor_.getLocalMacroDirectiveHistory(name);
      if (macro == nullptr) return last == nullptr;
      if (macro->isBuiltinMacro()) return !depends_on_place(name, macro);
      return last->getPrevious() == nullptr &&
             (is_compilers(name, *macro) ||
              sources_.isWrittenInCommandLineFile(macro->getDefinitionLoc()));
    };
    // A quoted file is looked for beside the one that names it.
    if (test.text.empty() || test.text.find_first_of("\"'") != std::string::npos ||
        !std::ranges::all_of(test.names, is_settled))
      return false;
    for (const clang::IdentifierInfo* name : test.names) {
      if (takes_arguments(at_start(name))) add(presence_of(name, at_start(name)));
    }
    add_once(outcomes_, outcome_of(test));
    return true;
  }

  // Whether it is defined at the top of the file, and which number the command gives it.
  void add_macro(const clang::IdentifierInfo* name) {
    const clang::MacroInfo* macro = at_start(name);
    const clang::MacroInfo* last = preprocessor_.getMacroInfo(name);
    if (macro == nullptr && last != nullptr && last->isUsedForHeaderGuard()) return;
    add(presence_of(name, macro));
    if (macro != nullptr && !is_compilers(name, *macro)) add_number(name, *macro);
  }

  // Another compiler may give its own macros other values.
  void add_value(const Directives::Expansion& expansion) {
    const llvm::StringRef name = expansion.name->getName();
    if (!expansion.macro->isBuiltinMacro()) return add_number(expansion.name, *expansion.macro);
    if (name.starts_with("__is_") ||
        (name.starts_with("__has_") && !name.starts_with("__has_include")))
      add("defined __clang__");
  }

 private:
  const clang::MacroInfo* at_start(const clang::IdentifierInfo* name) const {
    const clang::MacroDirective* history = preprocessor_.getLocalMacroDirectiveHistory(name);
    const clang::SourceLocation start = sources_.getLocForStartOfFile(sources_.getMainFileID());
    return history == nullptr ? nullptr
                              : history->findDirectiveAtLoc(start, sources_).getMacroInfo();
  }

  void add_number(const clang::IdentifierInfo* name, const clang::MacroInfo& macro) {
    static const std::regex integer("(0x[0-9a-fA-F]+|[0-9]+)[uUlL]*");
    if (!macro.isObjectLike() || macro.getNumTokens() != 1) return;
    const std::string number = preprocessor_.getSpelling(macro.getReplacementToken(0));
    if (std::regex_match(number, integer))
      add(fmt::format("{} == {}", name->getName().str(), number));
  }

  const clang::SourceManager& sources_;
  const clang::Preprocessor& preprocessor_;
  std::set<std::string> macros_;
  Names outcomes_;
};

}  // namespace

bool is_standard(const clang::DeclContext* scope) {
  while (!scope->getParent()->isTranslationUnit() &&
         !isa<clang::LinkageSpecDecl>(scope->getParent()))
    scope = scope->getParent();
  const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
  return space != nullptr && (space->getName() == "std" || space->getName().starts_with("__"));
}

Glue::Environment environment_of(const Syntax& syntax,
                                 const std::vector<const clang::FunctionDecl*>& inlined) {
  const clang::SourceManager& sources = syntax.sources();
  const bool uses_other_library = std::ranges::any_of(inlined, [&](const clang::FunctionDecl* own) {
    return sources.isInSystemHeader(own->getLocation()) && !is_standard(own);
  });
  Pins pins(syntax);
  // Where a value of the compiler's own may bear on the tiles.
  std::vector<clang::SourceRange> texts =
      mapped(inlined, [](const clang::FunctionDecl* own) { return own->getSourceRange(); });
  for (const Directives::Test& test : syntax.directives.tests) {
    const bool is_users = !sources.isInSystemHeader(test.range.getBegin());
    if (is_users && pins.add_outcome(test)) continue;
    if (is_users && !test.text.empty()) texts.push_back(test.range);
    for (const auto& own : test.macros) pins.add_macro(own.first);
    for (const clang::IdentifierInfo* name : test.names) {
      const llvm::StringRef text = name->getName();
      if (is_switch_of_standard_library(text) || (uses_other_library && !text.starts_with("_")))
        pins.add_macro(name);
    }
  }
  for (const Directives::Expansion& own : syntax.directives.expansions) {
    if (pins.is_compilers(own.name, *own.macro) &&
        std::ranges::any_of(texts,
                            [&](clang::SourceRange text) { return syntax.within(own.use, text); }))
      pins.add_value(own);
  }
  // The two libraries lay their classes out differently. Before any header is read, only this file
  // of libc++'s tells them apart.
  if (syntax.preprocessor.getIdentifierInfo("_LIBCPP_VERSION")->hasMacroDefinition())
    pins.add("__has_include(<__config>)");
  if (syntax.preprocessor.getIdentifierInfo("__GLIBCXX__")->hasMacroDefinition())
    pins.add("!__has_include(<__config>)");
  Glue::Environment environment = pins.environment();
  const auto first =
      std::ranges::find_if(syntax.directives.tests, [&](const Directives::Test& own) {
        return !sources.isInSystemHeader(own.range.getBegin()) &&
               std::ranges::any_of(own.names, tells_compilers_apart);
      });
  if (first != syntax.directives.tests.end())
    environment.test_of_compiler = syntax.locate(first->range.getBegin());
  return environment;
}

void add_outcomes_at_end(const Syntax& syntax, Glue::Premises& premises) {
  const auto lasts = [&](const auto& own) {
    return syntax.preprocessor.getMacroInfo(own.first) == own.second &&
           !depends_on_place(own.first, own.second);
  };
  for (const Directives::Test& test : syntax.directives.tests) {
    if (test.macros.empty()) continue;
    const bool repeats = !test.text.empty() && std::ranges::all_of(test.macros, lasts);
    for (const auto& [name, macro] : filtered(test.macros, lasts)) {
      if (!repeats || takes_arguments(macro)) premises.macros.insert(presence_of(name, macro));
    }
    if (repeats) add_once(premises.outcomes, outcome_of(test));
    if (std::ranges::all_of(test.macros, lasts)) continue;
    if (syntax.sources().isWrittenInMainFile(test.range.getBegin())) premises.marks_branches = true;
    const auto has_place = [](const auto& own) { return depends_on_place(own.first, own.second); };
    if (test.text.empty() || std::ranges::any_of(test.macros, has_place)) continue;
    Glue::Premises::Retest retest{outcome_of(test)};
    for (const auto& own : test.macros) {
      if (!lasts(own))
        retest.definitions[own.first->getName().str()] = definition_of(syntax, own.second);
    }
    add_once(premises.retests, retest);
  }
}

}  // namespace tilewright::clang_c::cxx
