#include "frontend/c/syntax/settings.h"

#include <clang/Lex/Preprocessor.h>

#include <regex>

#include "support/text.h"

namespace tilewright::clang_c {
namespace {

using Setting = Directives::Setting;

// std::regex would overflow the stack on a very long text.
constexpr size_t kLongestSetting = 1024;

std::string compact(std::string text) {
  std::erase_if(text, [](unsigned char byte) { return std::isspace(byte) != 0 || byte == '\\'; });
  return replaced(text, "__", "").substr(0, kLongestSetting);
}

bool has(const std::string& text, const char* pattern) {
  return std::regex_search(text, std::regex(pattern));
}

// Follows the tokens that the parser gets.
class Watcher {
 public:
  Watcher(const clang::Preprocessor& preprocessor, Directives& directives)
      : preprocessor_(preprocessor), directives_(directives) {}

  void see(const clang::Token& token) {
    if (token.isAnnotation()) return;
    const clang::SourceLocation place = token.getLocation();
    if (begin_.isInvalid()) begin_ = place;
    if (!directives_.is_preprocessed && token.getIdentifierInfo() != nullptr &&
        !sources().isInSystemHeader(sources().getExpansionLoc(place)))
      directives_.names.push_back({token.getIdentifierInfo(), place});
    read_attribute(token);
    if (token.is(clang::tok::l_brace) && braces_++ == 0)
      is_body_ = previous_ == clang::tok::r_paren || previous_ == clang::tok::semi;
    const bool ends_body = token.is(clang::tok::r_brace) && --braces_ == 0 && is_body_;
    if (ends_body || (token.is(clang::tok::semi) && braces_ == 0)) {
      for (; placed_ < directives_.settings.size(); ++placed_)
        directives_.settings[placed_].declaration = {begin_, place};
      begin_ = {};
    }
    previous_ = token.getKind();
  }

  void see_pragma(clang::SourceLocation place) {
    const auto* lexer = static_cast<const clang::Lexer*>(preprocessor_.getCurrentLexer());
    const char* const first = lexer->getBufferLocation();
    const char* end = first;
    while (*end != '\0' &&
           (*end != '\n' || end[-1] == '\\' || (end[-1] == '\r' && end[-2] == '\\')))
      ++end;
    const std::string text = compact({first, end});
    static const std::regex wanted(
        "^(STDC|GCC(optimize|target|push_options|pop_options|reset_options)|clang(fp|optimize)|"
        "float_control|fp_contract|fenv_access|scalar_storage_order)");
    if (std::regex_search(text, wanted))
      directives_.settings.push_back({text, true, braces_ > 0, place});
  }

 private:
  const clang::SourceManager& sources() const { return preprocessor_.getSourceManager(); }

  void read_attribute(const clang::Token& token) {
    if (token.is(clang::tok::kw___attribute)) {
      attribute_ = " ";
      open_ = 0;
    } else if (!attribute_.empty()) {
      if (token.isOneOf(clang::tok::l_paren, clang::tok::l_square)) ++open_;
      if (token.isOneOf(clang::tok::r_paren, clang::tok::r_square)) --open_;
      attribute_ += preprocessor_.getSpelling(token);
      if (open_ <= 0) note_attributes(compact(std::exchange(attribute_, {})), token.getLocation());
    } else if (token.is(clang::tok::l_square) && previous_ == clang::tok::l_square) {
      attribute_ = "[";
      open_ = 1;
    }
  }

  void note_attributes(const std::string& list, clang::SourceLocation place) {
    static const std::regex wanted(
        R"(\b(optimize|target|copy|scalar_storage_order|hardbool|optnone)\b(\([^)]*\))?)");
    const bool may_hold_one =
        std::ranges::any_of(std::array{"opt", "target", "copy", "storage", "hardbool"},
                            [&](const char* part) { return list.find(part) != std::string::npos; });
    if (!may_hold_one || (sources().isInSystemHeader(sources().getExpansionLoc(place)) &&
                          list.find("target") != std::string::npos))
      return;
    for (std::sregex_iterator match(list.begin(), list.end(), wanted), end; match != end; ++match)
      directives_.settings.push_back({match->str(), false, braces_ > 0, place});
  }

  const clang::Preprocessor& preprocessor_;
  Directives& directives_;
  clang::SourceLocation begin_;  // Of the declaration at file scope.
  size_t placed_ = 0;            // The settings that know their declaration.
  int braces_ = 0;
  bool is_body_ = false;
  clang::tok::TokenKind previous_ = clang::tok::unknown;
  std::string attribute_;  // Not empty within one.
  int open_ = 0;
};

class PragmaWatcher final : public clang::PPCallbacks {
 public:
  explicit PragmaWatcher(std::shared_ptr<Watcher> watcher) : watcher_(std::move(watcher)) {}

  void PragmaDirective(clang::SourceLocation place, clang::PragmaIntroducerKind kind) override {
    if (kind != clang::PIK___pragma) watcher_->see_pragma(place);
  }

 private:
  std::shared_ptr<Watcher> watcher_;
};

// The functions in namespaces that have `place` in their declarations, before their names.
void collect_owners(const Syntax& syntax, const clang::DeclContext* scope,
                    clang::SourceLocation place, Names& owners) {
  for (const clang::Decl* declared : scope->decls()) {
    const clang::FunctionDecl* function = declared->getAsFunction();
    if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declared)) {
      collect_owners(syntax, cast<clang::DeclContext>(declared), place, owners);
    } else if (function != nullptr && function->getIdentifier() != nullptr &&
               !function->isImplicit() &&
               syntax.sources().isPointWithin(place, declared->getBeginLoc(),
                                              function->getLocation())) {
      owners.push_back(function->getNameAsString());
    }
  }
}

// Any setting counts, unless it is plainly an attribute of a function with another name.
std::vector<const Setting*> settings_in_cxx(
    const Syntax& syntax, const std::vector<const clang::FunctionDecl*>& functions) {
  Names names;
  for (const clang::DeclContext* scope : functions) {
    for (; scope != nullptr; scope = scope->getLexicalParent()) {
      if (const auto* own = dyn_cast<clang::FunctionDecl>(scope))
        add_once(names, own->getNameAsString());
    }
  }
  std::vector<const Setting*> all;
  for (const Setting& own : syntax.directives.settings) {
    if (syntax.sources().isInSystemHeader(own.place) || own.text.ends_with("_options")) continue;
    if (!own.owners) {
      own.owners.emplace();
      if (!own.is_pragma)
        collect_owners(syntax, syntax.context.getTranslationUnitDecl(), own.place, *own.owners);
    }
    if (own.owners->empty() || without(names, *own.owners) != names) all.push_back(&own);
  }
  return all;
}

// Its attributes, its own pragmas, and those at file scope that are in force where it is declared.
std::vector<const Setting*> settings_of(const Syntax& syntax, const clang::FunctionDecl* function) {
  const auto precedes = [&](clang::SourceLocation first, clang::SourceLocation second) {
    return syntax.sources().isBeforeInTranslationUnit(first, second);
  };
  std::vector<const Setting*> all;
  for (const clang::FunctionDecl* declared : function->redecls()) {
    const clang::SourceLocation name = declared->getLocation();
    std::vector<std::vector<const Setting*>> pushed = {{}};
    for (const Setting& setting : syntax.directives.settings) {
      const clang::SourceRange around = setting.declaration;
      if (!setting.is_pragma || setting.is_in_braces) {
        if (around.isValid() && !precedes(name, around.getBegin()) &&
            !precedes(around.getEnd(), name))
          all.push_back(&setting);
      } else if (!precedes(setting.place, name)) {
        continue;
      } else if (setting.text == "GCCpush_options" || setting.text == "float_control(push)") {
        pushed.push_back(pushed.back());
      } else if (setting.text == "GCCpop_options" || setting.text == "float_control(pop)") {
        if (pushed.size() > 1) pushed.pop_back();
      } else {
        if (setting.text.ends_with(",push)")) pushed.push_back(pushed.back());
        pushed.back().push_back(&setting);
      }
    }
    append(all, pushed.back());
  }
  return all;
}

// False for an option of gcc's that may bear on a result.
bool follow_options(const std::string& list, Arithmetic& arithmetic) {
  static const std::regex option(R"([\w=-]+)");
  static const std::regex harmless(
      "-?f?(no-)?(unroll|tree|inline|omit|align|stack|prefetch|peel|split|loop|gcse|schedule|"
      "strict-aliasing|vect|crossjumping|ipa|unswitch)[\\w=-]*");
  arithmetic.has_options = true;
  for (std::sregex_iterator match(list.begin(), list.end(), option), end; match != end; ++match) {
    if (has(match->str(), "^-?O?[0-3sgz]$")) {
      arithmetic.ends_fast_math = true;
    } else if (has(match->str(), "^-?f?fp-contract=off$")) {
      arithmetic.may_fuse = false;
    } else if (!std::regex_match(match->str(), harmless)) {
      return false;
    }
  }
  return true;
}

bool follow(const std::string& setting, Arithmetic& arithmetic) {
  const std::string text = setting.starts_with("GCC") ? setting.substr(3) : setting;
  if (text.starts_with("optimize")) return follow_options(text.substr(8), arithmetic);
  if (text.starts_with("target")) {
    if (has(text, "no-|arch=")) arithmetic.may_fuse = false;
    return !has(text, "fpmath|general-regs|no-sse2?\\b");
  }
  if (has(text, R"(^(STDCFP_CONTRACTOFF|clangfpcontract\(off\)$|fp_contract\(off\)))")) {
    arithmetic.may_fuse = false;
    return true;
  }
  return has(text,
             "^(STDC(FP_CONTRACT|CX_LIMITED|FENV_ACCESS(OFF|DEFAULT))|reset_options|"
             R"(clangfpcontract\(\w+\)$|clangoptimizeon|scalar_storage_order))");
}

bool has_skipped(const Syntax& syntax, const Names& words) {
  return std::ranges::any_of(syntax.directives.skipped_text, [&](llvm::StringRef text) {
    return std::ranges::any_of(words, [&](const std::string& word) { return text.contains(word); });
  });
}

}  // namespace

void record_settings(clang::Preprocessor& preprocessor, Directives& directives) {
  const auto watcher = std::make_shared<Watcher>(preprocessor, directives);
  preprocessor.setTokenWatcher([watcher](const clang::Token& token) { watcher->see(token); });
  preprocessor.addPPCallbacks(std::make_unique<PragmaWatcher>(watcher));
}

Arithmetic arithmetic_of(const Syntax& syntax, const clang::FunctionDecl* function,
                         std::vector<const clang::FunctionDecl*> callees) {
  Arithmetic arithmetic;
  callees.push_back(function);
  for (const Setting* setting :
       syntax.is_cxx() ? settings_in_cxx(syntax, callees) : settings_of(syntax, function)) {
    if (follow(setting->text, arithmetic)) continue;
    syntax.decline(setting->place,
                   "'{}' has compiler options of its own; give them to the whole file, on the "
                   "command line",
                   function->getNameAsString());
  }
  arithmetic.may_differ_in_clang =
      has_skipped(syntax, {"float_control", "clang fp", "FENV_", "FP_CONTRACT", "optnone"});
  return arithmetic;
}

void require_plain_structs(const Syntax& syntax, clang::SourceLocation use) {
  const auto is_foreign = [](const Setting& own) {
    return own.text.starts_with("scalar_storage_order") || own.text.starts_with("hardbool");
  };
  if (std::ranges::any_of(syntax.directives.settings, is_foreign) ||
      has_skipped(syntax, {"scalar_storage_order"})) {
    syntax.decline(use,
                   "this file gives structs a byte order of their own; copy the members to plain "
                   "variables or arrays first");
  }
}

}  // namespace tilewright::clang_c
