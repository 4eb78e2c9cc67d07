#include "frontend/c/discover/marks.h"

#include "frontend/c/discover/pragmas.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

using Line = Directives::Line;
using Mark = Directives::Mark;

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

Marked between(const Syntax& syntax, const Mark& open, const Mark& close) {
  Marked marked{{open.begin, close.begin}};
  for (const clang::FunctionDecl* function : functions_of(syntax)) {
    if (syntax.within(open.begin, function->getBody()->getSourceRange()))
      marked.function = function;
  }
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

// True where no code stands between the line and the function.
bool stands_above(const Syntax& syntax, const Line& line, const clang::FunctionDecl* function) {
  const size_t begin = syntax.offset(function->getBeginLoc());
  return line.text.begin < begin && line.next_token >= line_start(syntax.main_text(), begin) &&
         line.next_token <= begin;
}

}  // namespace

std::vector<const clang::FunctionDecl*> functions_of(const Syntax& syntax) {
  std::vector<const clang::FunctionDecl*> functions;
  const clang::SourceManager& sources = syntax.sources();
  for (const clang::Decl* declaration : syntax.context.getTranslationUnitDecl()->decls()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr && function->doesThisDeclarationHaveABody() &&
        sources.isWrittenInMainFile(sources.getExpansionLoc(function->getBeginLoc())) &&
        !sources.isInSystemHeader(function->getLocation())) {
      functions.push_back(function);
    }
  }
  return functions;
}

std::vector<const clang::FunctionDecl*> included_functions(const Syntax& syntax) {
  std::vector<const clang::FunctionDecl*> functions;
  const clang::SourceManager& sources = syntax.sources();
  for (const clang::Decl* declaration : syntax.context.getTranslationUnitDecl()->decls()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    const clang::SourceLocation place = sources.getExpansionLoc(declaration->getBeginLoc());
    if (function != nullptr && function->doesThisDeclarationHaveABody() &&
        !sources.isWrittenInMainFile(place) && !sources.isInSystemHeader(place) &&
        !is_idle(syntax, function))
      functions.push_back(function);
  }
  return functions;
}

bool is_idle(const Syntax& syntax, const clang::FunctionDecl* function) {
  return !syntax.sources().isInMainFile(
             syntax.sources().getExpansionLoc(function->getBeginLoc())) &&
         !function->isReferenced() && !syntax.context.DeclMustBeEmitted(function);
}

std::vector<Marked> marked_regions(const Syntax& syntax) {
  const std::vector<Mark>& marks = syntax.directives.marks;
  std::vector<Marked> regions;
  for (size_t index = 0; index < marks.size(); index += 2) {
    const Mark& open = marks[index];
    if (!open.opens)
      syntax.decline(open.begin, "'#pragma endscop' has no '#pragma scop' before it");
    if (index + 1 == marks.size() || marks[index + 1].opens)
      syntax.decline(open.begin, "'#pragma scop' has no '#pragma endscop' after it");
    regions.push_back(between(syntax, open, marks[index + 1]));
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
  const std::vector<const clang::FunctionDecl*> functions = functions_of(syntax);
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
    if (!is_placed) {
      syntax.decline(line.place, "this pragma must stand above a loop, a block or '#pragma scop'{}",
                     kind == Pragma::Off ? ", or above a function" : "");
    }
  }
}

void require_plain_function(const Syntax& syntax, const clang::FunctionDecl* function) {
  if (function->isInlineSpecified() && function->isExternallyVisible())
    syntax.decline(function->getLocation(),
                   "an inline function cannot call static ones; make it 'static inline'");
}

const Line* thread_variables(const Syntax& syntax) {
  for (const Line& line : syntax.directives.lines) {
    if (line.starts({"pragma", "omp", "threadprivate"})) return &line;
  }
  return nullptr;
}

void require_readable(const Syntax& syntax, const clang::FunctionDecl* function) {
  if (syntax.unread.contains(function)) {
    syntax.decline(function->getLocation(),
                   "'{}' uses an extension that Clang cannot read; move that to another function",
                   function->getNameAsString());
  }
  const clang::SourceManager& sources = syntax.sources();
  const clang::FileID own = sources.getFileID(sources.getExpansionLoc(function->getBeginLoc()));
  for (const clang::Stmt* node : descendants(function->getBody())) {
    for (const clang::SourceLocation place : {node->getBeginLoc(), node->getEndLoc()}) {
      if (place.isInvalid() || sources.getFileID(sources.getExpansionLoc(place)) == own) continue;
      syntax.decline(place,
                     "this part of '{}' lies in an included file, which is not rewritten; build it "
                     "with 'tilewright cc'",
                     function->getNameAsString());
    }
  }
}

}  // namespace tilewright::clang_c
