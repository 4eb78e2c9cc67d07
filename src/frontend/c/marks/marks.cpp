#include "frontend/c/marks/marks.h"

#include <clang/AST/DeclTemplate.h>

#include "frontend/c/marks/pragmas.h"
#include "frontend/c/syntax/functions.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

using Line = Directives::Line;
using Mark = Directives::Mark;
using Functions = std::vector<const clang::FunctionDecl*>;

const clang::CompoundStmt* block_around(const Syntax& syntax, const Marked& marked) {
  const clang::SourceLocation open = marked.range.getBegin();
  const clang::Stmt* innermost = nullptr;
  for (const clang::Stmt* node : descendants(marked.function->getBody())) {
    if (!syntax.within(open, node->getSourceRange()) || without_attributes(node) != node) continue;
    if (isa<clang::StmtExpr>(node))
      syntax.decline(open, "it lies in a statement expression; move it out");
    innermost = node;
  }
  const auto* block = dyn_cast<clang::CompoundStmt>(innermost);
  if (block == nullptr)
    syntax.decline(open, "it starts in the middle of a statement; put braces around the region");
  const auto holds_end = [&](const clang::Stmt* node) {
    return syntax.within(marked.range.getEnd(), without_attributes(node)->getSourceRange());
  };
  if (!holds_end(block) || std::any_of(block->body_begin(), block->body_end(), holds_end))
    syntax.decline(marked.range.getEnd(), "both pragmas must stand in the same block");
  return block;
}

Marked between(const Syntax& syntax, const Mark& open, const Mark& close,
               const clang::FunctionDecl* function) {
  Marked marked{.range = {open.begin, close.begin}, .function = function};
  try {
    if (open.is_operator || close.is_operator)
      syntax.decline(open.begin, "its marks must be '#pragma' lines");
    if (!syntax.sources().isWrittenInMainFile(open.begin) ||
        !syntax.sources().isWrittenInMainFile(close.begin))
      syntax.decline(open.begin, "it lies in an included file, which is not rewritten");
    if (marked.function == nullptr)
      syntax.decline(open.begin, "it lies in no function of this file");
    require_readable(syntax, marked.function);
    marked.block = block_around(syntax, marked);
    marked.lines = {with_indent(syntax.main_text(), syntax.offset(open.begin)),
                    after_line_break(syntax.main_text(), syntax.offset(close.end))};
  } catch (const Error& error) {
    marked.obstacle = error;
  }
  return marked;
}

// The innermost function around a place. A template has one for each instantiation.
Functions functions_around(const Syntax& syntax, clang::SourceLocation place) {
  Functions around;
  for (const clang::FunctionDecl* function : syntax.functions) {
    if (!syntax.within(place, function->getBody()->getSourceRange())) continue;
    const auto start_of = [&](const clang::FunctionDecl* own) {
      return syntax.offset(own->getBody()->getBeginLoc());
    };
    if (!around.empty() && start_of(function) > start_of(around.front())) around.clear();
    if (around.empty() || start_of(function) == start_of(around.front()))
      around.push_back(function);
  }
  return around;
}

// True where no code stands between the line and the function.
bool stands_above(const Syntax& syntax, const Line& line, const clang::FunctionDecl* function) {
  const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  const size_t begin = syntax.offset((pattern != nullptr ? pattern : function)->getOuterLocStart());
  const clang::FunctionTemplateDecl* family =
      pattern == nullptr ? nullptr : pattern->getDescribedFunctionTemplate();
  if (family != nullptr && line.next_token == syntax.offset(family->getBeginLoc())) return true;
  return line.text.begin < begin && line.next_token >= line_start(syntax.main_text(), begin) &&
         line.next_token <= begin;
}

}  // namespace

std::vector<Marked> marked_regions(const Syntax& syntax) {
  const std::vector<Mark>& marks = syntax.directives.marks;
  std::vector<Marked> regions;
  for (size_t index = 0; index < marks.size(); index += 2) {
    const Mark& open = marks[index];
    if (!open.opens)
      syntax.decline(open.begin, "'#pragma endscop' has no '#pragma scop' before it");
    if (index + 1 == marks.size() || marks[index + 1].opens)
      syntax.decline(open.begin, "'#pragma scop' has no '#pragma endscop' after it");
    Functions around = functions_around(syntax, open.begin);
    // In C++, it may lie in a template that this file does not use.
    if (around.empty() && (!syntax.is_cxx() || !syntax.sources().isWrittenInMainFile(open.begin)))
      around = {nullptr};
    for (const clang::FunctionDecl* function : around)
      regions.push_back(between(syntax, open, marks[index + 1], function));
  }
  return regions;
}

bool is_switched_off(const Syntax& syntax, const clang::FunctionDecl* function) {
  return std::ranges::any_of(syntax.directives.lines, [&](const Line& line) {
    return line.next_token <= syntax.offset(function->getBeginLoc()) &&
           pragma_of(line) == Pragma::Off && stands_above(syntax, line, function);
  });
}

void require_own_pragmas_placed(const Syntax& syntax) {
  const Functions& functions = syntax.functions;
  for (const Line& line : syntax.directives.lines) {
    const Pragma kind = pragma_of(line);
    if ((kind != Pragma::Off && kind != Pragma::Schedule) ||
        syntax.sources().isInSystemHeader(line.place))
      continue;
    if (kind == Pragma::Schedule) schedule_steps(syntax, line);
    const bool is_placed = std::ranges::any_of(functions, [&](const clang::FunctionDecl* function) {
      if (kind == Pragma::Off && stands_above(syntax, line, function)) return true;
      if (!syntax.within(line.place, function->getBody()->getSourceRange())) return false;
      if (syntax.unread.contains(function)) return true;
      const auto starts_region = [&](const Line& other) {
        return other.starts({"pragma", "scop"}) && other.next_token == line.next_token;
      };
      return std::ranges::any_of(syntax.directives.lines, starts_region) ||
             std::ranges::any_of(descendants(function->getBody()), [&](const clang::Stmt* node) {
               return syntax.offset(node->getBeginLoc()) == line.next_token &&
                      (kind == Pragma::Off || !isa<clang::Expr, clang::DeclStmt>(node));
             });
    });
    // A template that is never instantiated has no statements to look at.
    const bool may_be_unused =
        syntax.is_cxx() && (kind == Pragma::Off || functions_around(syntax, line.place).empty());
    if (!is_placed && !may_be_unused) {
      syntax.decline(line.place, "this pragma must stand above a loop, a block or '#pragma scop'{}",
                     kind == Pragma::Off ? ", or above a function" : "");
    }
  }
}

const Line* thread_variables(const Syntax& syntax) {
  for (const Line& line : syntax.directives.lines) {
    if (line.starts({"pragma", "omp", "threadprivate"})) return &line;
  }
  return nullptr;
}

}  // namespace tilewright::clang_c
