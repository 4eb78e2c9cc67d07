#include "frontend/c/syntax/clauses.h"

#include <clang/Lex/Preprocessor.h>

namespace tilewright::clang_c {
namespace {

using Line = Directives::Line;

// True where the function around `at` has something of its own by this name.
bool is_shadowed(const Syntax& syntax, const std::string& name, clang::SourceLocation at) {
  const std::function<bool(const clang::Decl*)> names_it = [&](const clang::Decl* declared) {
    const auto* named = dyn_cast<clang::NamedDecl>(declared);
    const auto* scope = dyn_cast<clang::DeclContext>(declared);
    return (named != nullptr && named->getNameAsString() == name) ||
           (scope != nullptr && std::any_of(scope->decls_begin(), scope->decls_end(), names_it));
  };
  // A class or a namespace may have one too.
  return syntax.is_cxx() ||
         std::ranges::any_of(syntax.functions, [&](const clang::FunctionDecl* function) {
           return syntax.within(at, function->getSourceRange()) &&
                  (names_it(function) || std::ranges::any_of(function->parameters(), names_it));
         });
}

void expand(const Syntax& syntax, const std::string& word, clang::SourceLocation at, int levels,
            Names& out) {
  constexpr size_t kMostWords = 4096;
  const clang::IdentifierInfo* name = syntax.preprocessor.getIdentifierInfo(word);
  const clang::MacroInfo* macro =
      syntax.preprocessor.getMacroDefinitionAtLoc(name, at).getMacroInfo();
  if (macro != nullptr && macro->isObjectLike() && levels > 0 && out.size() < kMostWords) {
    for (const clang::Token& token : macro->tokens())
      expand(syntax, syntax.preprocessor.getSpelling(token), at, levels - 1, out);
    return;
  }
  out.push_back(word);
  for (const clang::NamedDecl* found : syntax.context.getTranslationUnitDecl()->lookup(name)) {
    const auto* enumerator = dyn_cast<clang::EnumConstantDecl>(found);
    if (enumerator != nullptr && !is_shadowed(syntax, word, at))
      out.back() = std::to_string(enumerator->getInitVal().getExtValue());
  }
}

}  // namespace

std::vector<Clause> clauses_of(const Line& line) {
  static const Names directives = {"pragma", "omp", "parallel", "for"};
  std::vector<Clause> clauses;
  int open = 0;
  for (const std::string& word : line.words) {
    open -= static_cast<int>(word == ")");
    if (open > 0) {
      clauses.back().arguments.push_back(word);
    } else if (word != "(" && word != ")" && word != "," && !contains(directives, word)) {
      clauses.push_back({word});
    }
    open += static_cast<int>(word == "(" && !clauses.empty());
  }
  return clauses;
}

Names arguments_of(const Line& line, const std::string& clause) {
  Names arguments;
  for (const Clause& own : clauses_of(line)) {
    if (own.name == clause) append(arguments, own.arguments);
  }
  return arguments;
}

bool has_any(const Line& line, const Names& words) {
  return without(words, line.words) != words;
}

Line expanded(const Syntax& syntax, Line line) {
  constexpr int kMostLevels = 8;
  for (const std::string& word : std::exchange(line.words, {}))
    expand(syntax, word, line.place, kMostLevels, line.words);
  line.word_offsets.clear();
  return line;
}

Names names_read_by(const Syntax& syntax, const Line& line) {
  if (!line.starts({"pragma", "omp"}) && !line.starts({"pragma", "acc"})) return {};
  const Line whole = expanded(syntax, line);
  Names names = whole.words;
  // These matter only where the code under the pragma uses the variable too.
  for (const char* sharing : {"private", "firstprivate", "lastprivate", "shared", "reduction"}) {
    for (const std::string& name : arguments_of(whole, sharing)) {
      const auto one_use = std::ranges::find(names, name);
      if (one_use != names.end()) names.erase(one_use);
    }
  }
  return names;
}

}  // namespace tilewright::clang_c
