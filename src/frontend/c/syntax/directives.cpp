#include "frontend/c/syntax/directives.h"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

#include <memory>
#include <regex>

#include "frontend/c/syntax/settings.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

class MarkHandler final : public clang::PragmaHandler {
 public:
  MarkHandler(bool opens, Directives& directives)
      : PragmaHandler(opens ? "scop" : "endscop"), opens_(opens), directives_(directives) {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& token) override {
    while (token.isNot(clang::tok::eod)) preprocessor.LexUnexpandedToken(token);
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    directives_.marks.push_back({opens_, introducer.Kind != clang::PIK_HashPragma,
                                 sources.getExpansionLoc(introducer.Loc), token.getLocation()});
  }

 private:
  bool opens_;
  Directives& directives_;
};

// True for a macro of the system's that means the same under each compiler, however it is spelled.
bool is_standard(const clang::Preprocessor& preprocessor, llvm::StringRef name) {
  static const std::regex standard(
      "(__)?(S?CHAR|UCHAR|U?SHRT|U?INT|U?L?LONG|SIZE|PTRDIFF|U?INT(8|16|32|64)|FLT|DBL)_"
      "(MAX|MIN|TRUE_MIN|EPSILON|BIT|C)(__)?|INFINITY|NAN|HUGE_VALF?|NULL|bool|true|false|"
      "isnan|isinf|isfinite|assert|complex|(_Complex_)?I|CMPLXF?");
  const clang::MacroInfo* macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name));
  if (macro == nullptr ||
      (name == "assert" && preprocessor.getMacroInfo(preprocessor.getIdentifierInfo("NDEBUG"))))
    return false;
  return preprocessor.getSourceManager().isInSystemHeader(macro->getDefinitionLoc()) &&
         name != "CHAR_MAX" && name != "CHAR_MIN" && std::regex_match(name.str(), standard);
}

class Recorder final : public clang::PPCallbacks {
 public:
  Recorder(const clang::Preprocessor& preprocessor, Directives& directives)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        directives_(directives) {}

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*end*/) override {
    if (!sources_.isInSystemHeader(range.getBegin())) {
      directives_.skipped_text.push_back(clang::Lexer::getSourceText(
          clang::CharSourceRange::getCharRange(range), sources_, preprocessor_.getLangOpts()));
    }
    if (!sources_.isWrittenInMainFile(range.getBegin())) return;
    directives_.skipped.push_back(
        {sources_.getFileOffset(range.getBegin()), sources_.getFileOffset(range.getEnd())});
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange /*range*/, const clang::MacroArgs* arguments) override {
    const clang::SourceLocation use = sources_.getExpansionLoc(name.getLocation());
    if (sources_.isInSystemHeader(use) || directives_.is_preprocessed) return;
    std::vector<size_t> items(arguments == nullptr ? 0 : arguments->getNumMacroArguments());
    for (unsigned index = 0; index < items.size(); ++index) {
      const clang::Token* first = arguments->getUnexpArgument(index);
      items[index] = 1 + commas_in({first, clang::MacroArgs::getArgLength(first)});
    }
    directives_.expansions.push_back({name.getIdentifierInfo(), definition.getMacroInfo(), use,
                                      is_in_standard_macro(name), items});
  }

  void If(clang::SourceLocation place, clang::SourceRange /*test*/,
          ConditionValueKind value) override {
    note_test(place, value);
  }
  void Elif(clang::SourceLocation place, clang::SourceRange /*test*/, ConditionValueKind value,
            clang::SourceLocation /*first*/) override {
    note_test(place, value);
  }
  void Defined(const clang::Token& name, const clang::MacroDefinition& /*macro*/,
               clang::SourceRange range) override {
    if (range.getBegin().isMacroID()) note_tested(name.getIdentifierInfo(), range.getBegin());
  }
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;
  void Elifdef(clang::SourceLocation place, const clang::Token& name,
               const clang::MacroDefinition& /*macro*/) override {
    note_tested(name.getIdentifierInfo(), place);
  }
  void Elifndef(clang::SourceLocation place, const clang::Token& name,
                const clang::MacroDefinition& /*macro*/) override {
    note_tested(name.getIdentifierInfo(), place);
  }
  void Ifdef(clang::SourceLocation place, const clang::Token& name,
             const clang::MacroDefinition& /*macro*/) override {
    note_tested(name.getIdentifierInfo(), place);
  }
  void Ifndef(clang::SourceLocation place, const clang::Token& name,
              const clang::MacroDefinition& /*macro*/) override {
    note_tested(name.getIdentifierInfo(), place);
  }

  void Endif(clang::SourceLocation end, clang::SourceLocation begin) override {
    if (!sources_.isInSystemHeader(begin)) directives_.conditionals.emplace_back(begin, end);
  }

 private:
  void note_tested(const clang::IdentifierInfo* name, clang::SourceLocation place) {
    if (preprocessor_.getLangOpts().CPlusPlus) add({sources_.getExpansionLoc(place), {name}});
  }

  void add(Directives::Test test) {
    std::vector<const clang::IdentifierInfo*> names;
    if (!sources_.isInSystemHeader(test.range.getBegin())) names = test.names;
    for (size_t next = 0; next < names.size(); ++next) {
      const clang::MacroInfo* macro = preprocessor_.getMacroInfo(names[next]);
      test.macros.emplace_back(names[next], macro);
      if (macro == nullptr || test.text.empty()) continue;
      for (const clang::Token& token : macro->tokens()) {
        const clang::IdentifierInfo* name = token.getIdentifierInfo();
        if (token.is(clang::tok::identifier) && !name->isStr("defined") &&
            macro->getParameterNum(name) < 0)
          add_once(names, name);
      }
    }
    directives_.tests.push_back(std::move(test));
  }

  // `place` is that of the word `if` or `elif`.
  void note_test(clang::SourceLocation place, ConditionValueKind value) {
    if (!preprocessor_.getLangOpts().CPlusPlus || value == CVK_NotEvaluated) return;
    const auto [file, at] = sources_.getDecomposedLoc(place);
    const llvm::StringRef text = sources_.getBufferData(file);
    clang::Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(),
                       text.begin(), text.begin() + at, text.end());
    lexer.setParsingPreprocessorDirective(true);
    clang::Token token;
    lexer.LexFromRawLexer(token);
    Directives::Test test{.range = place, .holds = value == CVK_True};
    for (lexer.LexFromRawLexer(token); !token.isOneOf(clang::tok::eod, clang::tok::eof);
         lexer.LexFromRawLexer(token)) {
      const std::string word = preprocessor_.getSpelling(token);
      test.text += token.hasLeadingSpace() && !test.text.empty() ? " " + word : word;
      test.range.setEnd(token.getLocation());
      if (token.isNot(clang::tok::raw_identifier) || word == "defined") continue;
      const clang::IdentifierInfo* name = preprocessor_.getIdentifierInfo(word);
      if (!name->isCPlusPlusOperatorKeyword()) test.names.push_back(name);
    }
    add(test);
  }

  bool is_in_standard_macro(const clang::Token& name) const {
    if (is_standard(preprocessor_, name.getIdentifierInfo()->getName())) return true;
    for (clang::SourceLocation at = name.getLocation(); sources_.isInSystemMacro(at);
         at = sources_.getImmediateMacroCallerLoc(at)) {
      if (is_standard(preprocessor_, clang::Lexer::getImmediateMacroName(
                                         at, sources_, preprocessor_.getLangOpts())))
        return true;
    }
    return false;
  }

  // Those outside parentheses, also in the macros that `tokens` name.
  size_t commas_in(llvm::ArrayRef<clang::Token> tokens, int levels = 4) const {
    size_t count = 0;
    int open = 0;
    for (const clang::Token& token : tokens) {
      if (token.is(clang::tok::l_paren)) ++open;
      if (token.is(clang::tok::r_paren)) --open;
      if (open != 0) continue;
      if (token.is(clang::tok::comma)) ++count;
      const clang::MacroInfo* macro = token.is(clang::tok::identifier) && levels > 0
                                          ? preprocessor_.getMacroInfo(token.getIdentifierInfo())
                                          : nullptr;
      if (macro != nullptr) count += commas_in(macro->tokens(), levels - 1);
    }
    return count;
  }

  const clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  Directives& directives_;
};

// Reads the rest of the directive that `hash` starts.
Directives::Line read_line(const clang::Preprocessor& preprocessor, clang::Lexer& lexer,
                           const clang::Token& hash) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  Directives::Line line{.place = hash.getLocation()};
  lexer.setParsingPreprocessorDirective(true);
  clang::Token token;
  for (lexer.LexFromRawLexer(token); !token.isOneOf(clang::tok::eod, clang::tok::eof);
       lexer.LexFromRawLexer(token)) {
    line.words.push_back(preprocessor.getSpelling(token));
    line.word_offsets.push_back(sources.getFileOffset(token.getLocation()));
  }
  const std::string_view text = sources.getBufferData(sources.getMainFileID());
  line.text = {with_indent(text, sources.getFileOffset(line.place)),
               after_line_break(text, sources.getFileOffset(token.getLocation()))};
  return line;
}

template <typename Item, typename Offset>
std::span<const Item> items_in(const std::vector<Item>& items, Extent extent, Offset offset) {
  return {std::ranges::lower_bound(items, extent.begin, {}, offset),
          std::ranges::lower_bound(items, std::max(extent.begin, extent.end), {}, offset)};
}

// True for a pragma of another tool, or of one that the command does not turn on.
bool is_ignored(const clang::Preprocessor& preprocessor, const Directives::Line& line) {
  static const Names of_others = {"xmp", "dvm", "hmpp",  "oss",
                                  "HLS", "hls", "cetus", "offload_attribute"};
  const std::string& first = line.words.size() > 1 ? line.words[1] : line.words[0];
  const auto lacks = [&](const char* macro) {
    return !preprocessor.getIdentifierInfo(macro)->hadMacroDefinition();
  };
  if (first == "omp")
    return lacks("_OPENMP") && without(line.words, {"simd", "loop", "tile"}) == line.words;
  return first == "acc" ? lacks("_OPENACC") : contains(of_others, first);
}

}  // namespace

bool Directives::Line::starts(const Names& first) const {
  return words.size() >= first.size() && std::equal(first.begin(), first.end(), words.begin());
}

bool Directives::Line::is_conditional() const {
  return opens() || closes() || (!words.empty() && words[0].starts_with("el"));
}

std::span<const Directives::Line> Directives::lines_in(Extent extent) const {
  return items_in(lines, extent, [](const Line& line) { return line.text.begin; });
}

std::span<const Directives::Word> Directives::words_in(Extent extent) const {
  return items_in(words, extent, &Word::offset);
}

void read_main_file(const clang::Preprocessor& preprocessor, Directives& directives) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  const clang::FileID file = sources.getMainFileID();
  clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, preprocessor.getLangOpts());
  size_t waiting = 0;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const size_t offset = sources.getFileOffset(token.getLocation());
    if (token.is(clang::tok::hash) && token.isAtStartOfLine()) {
      Directives::Line line = read_line(preprocessor, lexer, token);
      // The line markers and macros of preprocessed text have no bearing on its code.
      if (!directives.is_preprocessed ||
          (line.starts({"pragma"}) && !is_ignored(preprocessor, line)))
        directives.lines.push_back(std::move(line));
      continue;
    }
    for (; waiting < directives.lines.size(); ++waiting)
      directives.lines[waiting].next_token = offset;
    if (token.is(clang::tok::raw_identifier))
      directives.words.push_back({offset, token.getRawIdentifier()});
  }
  // A skipped range ends within the directive after which the text counts again.
  for (const Extent skipped : directives.skipped) {
    const auto inside = directives.lines_in({skipped.begin, skipped.end});
    auto line = directives.lines.begin() + (inside.data() - directives.lines.data());
    if (line != directives.lines.begin() && (line - 1)->text.end > skipped.begin) --line;
    for (; line + 1 < directives.lines.end() && (line + 1)->text.begin < skipped.end; ++line)
      line->is_active = false;
  }
}

void record(clang::Preprocessor& preprocessor, Directives& directives) {
  // The preprocessor owns its handlers.
  preprocessor.AddPragmaHandler(std::make_unique<MarkHandler>(true, directives).release());
  preprocessor.AddPragmaHandler(std::make_unique<MarkHandler>(false, directives).release());
  preprocessor.addPPCallbacks(std::make_unique<Recorder>(preprocessor, directives));
  record_settings(preprocessor, directives);
}

}  // namespace tilewright::clang_c
