#include "frontend/c/marks/placement.h"

#include <clang/Lex/Lexer.h>

#include "frontend/c/marks/pragmas.h"
#include "frontend/c/syntax/functions.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

using Line = Directives::Line;

// How many conditionals the lines leave open. Negative where one goes on with an earlier one.
int left_open(std::span<const Line> lines) {
  int open = 0;
  for (const Line& line : lines) {
    if (line.is_conditional() && !line.opens() && open == 0) return -1;
    open += static_cast<int>(line.opens()) - static_cast<int>(line.closes());
  }
  return open;
}

// A kernel stands for the branches that were taken, and must not run where another one is.
std::string other_branches(const Syntax& syntax, std::span<const Line> lines) {
  std::string text;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (!line->opens()) continue;
    std::string own;
    bool has_else = false;
    bool has_taken = false;
    auto last = line;
    for (int depth = 0;; ++last) {
      depth += static_cast<int>(last->opens());
      if (depth == 1 && last->closes()) break;
      if (depth == 1 && last->is_conditional()) {
        own += syntax.main_text().substr(last->text.begin, last->text.end - last->text.begin);
        if (!last->is_active) own += Placement::kOtherBranch;
        has_else = has_else || last->starts({"else"});
        has_taken = has_taken || last->is_active;
      }
      depth -= static_cast<int>(last->closes());
    }
    const bool is_reached = line == lines.begin() || (line - 1)->is_active;
    if (has_taken && !has_else) own += fmt::format("#else\n{}", Placement::kOtherBranch);
    if (is_reached && line->next_token < last->text.begin) text += own + "#endif\n";
  }
  return replaced(text, "\r\n", "\n");
}

}  // namespace

// With the `;` that Clang leaves out.
size_t end_of(const Syntax& syntax, const clang::Stmt* statement) {
  const clang::SourceManager& sources = syntax.sources();
  const clang::LangOptions& language = syntax.context.getLangOpts();
  const clang::SourceLocation last = statement->getEndLoc();
  const std::string_view text = syntax.main_text();
  size_t end = syntax.extent(statement->getSourceRange()).end;
  bool is_whole = text[end - 1] == ';' || text[end - 1] == '}';
  if (last.isMacroID()) {
    const clang::SourceLocation spelled = sources.getSpellingLoc(last);
    const auto next = clang::Lexer::findNextToken(spelled, sources, language);
    is_whole =
        clang::Lexer::isAtEndOfMacroExpansion(last, sources, language) ||
        (sources.isMacroBodyExpansion(last) && next && next->is(clang::tok::semi) &&
         clang::Lexer::isAtEndOfMacroExpansion(
             last.getLocWithOffset(static_cast<int>(sources.getFileOffset(next->getLocation()) -
                                                    sources.getFileOffset(spelled))),
             sources, language));
  }
  const auto next =
      clang::Lexer::findNextToken(sources.getExpansionRange(last).getEnd(), sources, language);
  if (next && next->is(clang::tok::semi)) {
    end = syntax.offset(next->getLocation()) + 1;
    is_whole = is_whole || last.isFileID();
  }
  if (!is_whole || !sources.isWrittenInMainFile(sources.getExpansionLoc(last)))
    syntax.decline(
        last, "it ends in the middle of a macro or a directive; put braces around the loop's body");
  const size_t line_end = std::min(text.find('\n', end), text.size() - 1) + 1;
  const std::string_view rest = text.substr(end, line_end - end);
  const size_t word = rest.find_first_not_of(" \t\r\n");
  const bool is_idle =
      word == std::string_view::npos ||
      (rest.substr(word).starts_with("//") && rest.find('\\') == std::string_view::npos);
  return is_idle ? line_end : end;
}

std::vector<SkippedBranch> skipped_branches(const Syntax& syntax) {
  const Directives& directives = syntax.directives;
  const std::vector<const clang::FunctionDecl*> functions = syntax.functions;
  const std::vector<Line> tests = filtered(directives.lines, &Line::is_conditional);
  std::vector<SkippedBranch> branches;
  for (size_t index = 0; index + 1 < tests.size(); ++index) {
    const auto holds_it = [&](const clang::FunctionDecl* function) {
      return syntax.within(tests[index].place, function->getBody()->getSourceRange());
    };
    if (tests[index].is_active || std::ranges::any_of(functions, holds_it)) continue;
    const Extent text{tests[index].text.end, tests[index + 1].text.begin};
    SkippedBranch& branch = branches.emplace_back(SkippedBranch{text.begin});
    for (const auto& word : directives.words_in(text)) branch.words.push_back(word.text.str());
    for (const Line& line : directives.lines_in(text)) append(branch.words, line.words);
  }
  return branches;
}

Placement place(const Syntax& syntax, const Scop& scop, size_t gap, std::optional<Extent> marks) {
  const Directives& directives = syntax.directives;
  const clang::SourceLocation first = without_attributes(scop.statements.front())->getBeginLoc();
  Extent whole = marks ? *marks
                       : Extent{with_indent(syntax.main_text(), syntax.offset(first)),
                                end_of(syntax, scop.statements.back())};
  const std::span<const Line> above = directives.lines_in({gap, whole.begin});
  if (const auto bound = std::ranges::find_if(above, binds); bound != above.end())
    whole.begin = bound->text.begin;
  // A pragma may have a conditional of its own around it.
  for (auto line = above.rbegin();
       line != above.rend() && left_open(directives.lines_in(whole)) < 0; ++line)
    whole.begin = std::min(whole.begin, line->text.begin);
  for (const Line& line : directives.lines_in({whole.end, SIZE_MAX})) {
    if (line.text.begin != whole.end || left_open(directives.lines_in(whole)) <= 0) break;
    whole.end = line.text.end;
  }
  const std::span<const Line> lines = directives.lines_in(whole);
  if (left_open(lines) != 0) {
    syntax.decline(std::ranges::find_if(lines, &Line::is_conditional)->place,
                   "this conditional holds only a part of the loops; put it around or inside them");
  }
  const auto after = directives.words_in({whole.end, SIZE_MAX});
  const auto below = directives.lines_in({whole.end, SIZE_MAX});
  if (!after.empty() && after.front().text == "else" && !below.empty() &&
      !below.front().is_active && below.front().next_token == after.front().offset &&
      syntax.main_text().substr(whole.end, below.front().text.begin - whole.end).find('}') ==
          std::string_view::npos) {
    syntax.decline(below.front().place,
                   "this conditional may add an 'else' to the loops; put braces around their body");
  }
  return {.whole = whole,
          .function_end = syntax.extent(scop.function->getSourceRange()).end,
          .other_branches = other_branches(syntax, lines)};
}

}  // namespace tilewright::clang_c
