#include "frontend/c/regions.h"

#include <clang/AST/Attr.h>
#include <clang/AST/RawCommentList.h>

#include "frontend/c/statements.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

using Mark = Directives::Mark;

std::string_view main_text(const Syntax& syntax) {
  return syntax.sources().getBufferData(syntax.sources().getMainFileID());
}

size_t after_line_break(std::string_view text, size_t at) {
  if (text.substr(at).starts_with('\r')) ++at;
  return text.substr(at).starts_with('\n') ? at + 1 : at;
}

// The start of the line, unless that would take other text along.
size_t with_indent(std::string_view text, size_t at) {
  const size_t start = line_start(text, at);
  return text.find_first_not_of(" \t", start) >= at ? start : at;
}

// The pragma on the last line before `at` that is not blank, or an invalid place.
clang::SourceLocation pragma_above(const Syntax& syntax, size_t at) {
  const std::string_view text = main_text(syntax);
  size_t end = text.substr(0, at).find_last_not_of(" \t\r\n");
  if (end == std::string_view::npos) return {};
  size_t begin = line_start(text, end);
  while (begin > 1 && text[text.find_last_not_of("\r\n", begin - 1)] == '\\') {
    begin = line_start(text, text.find_last_not_of("\r\n", begin - 1));
  }
  for (const clang::SourceLocation pragma : syntax.directives.pragmas) {
    const size_t offset = syntax.offset(pragma);
    if (syntax.sources().isWrittenInMainFile(pragma) && offset >= begin && offset <= end) {
      return pragma;
    }
  }
  return {};
}

bool is_mark(const Syntax& syntax, clang::SourceLocation pragma) {
  return contains(mapped(syntax.directives.marks, &Mark::begin), pragma);
}

// Where declarations can go so that they precede `function` and part it from nothing of its own.
size_t function_begin(const Syntax& syntax, const Scop& scop) {
  const clang::FunctionDecl& function = *scop.function;
  const std::string_view text = main_text(syntax);
  size_t begin = syntax.offset(function.getBeginLoc());
  // Whatever stands between the previous declaration and this one, on its line, is its own.
  const size_t start = line_start(text, begin);
  if (text.substr(start, begin - start).find_first_of(";}/") == std::string_view::npos)
    begin = start;
  for (const clang::Attr* attribute : function.attrs()) {
    if (attribute->isStandardAttributeSyntax() && !attribute->isInherited()) {
      begin = std::min(begin, line_start(text, syntax.offset(attribute->getLocation())));
    }
  }
  for (const clang::SourceRange conditional : syntax.directives.conditionals) {
    if (syntax.within(function.getBeginLoc(), conditional) &&
        !syntax.within(scop.range.getBegin(), conditional)) {
      begin = std::min(begin, line_start(text, syntax.offset(conditional.getBegin())));
    }
  }
  const auto binds_to_function = [&](clang::SourceLocation pragma) {
    const std::string line = locate(syntax.sources(), pragma).line_text;
    return line.find("omp") != std::string::npos || line.find("acc") != std::string::npos;
  };
  for (auto above = pragma_above(syntax, begin); above.isValid() && binds_to_function(above);
       above = pragma_above(syntax, begin)) {
    begin = line_start(text, syntax.offset(above));
  }
  const clang::RawComment* comment = syntax.context.getRawCommentForDeclNoCache(&function);
  if (comment != nullptr && !comment->isTrailingComment() &&
      syntax.sources().isWrittenInMainFile(comment->getBeginLoc())) {
    begin = std::min(begin, with_indent(text, syntax.offset(comment->getBeginLoc())));
  }
  return begin;
}

const clang::FunctionDecl* function_around(const Syntax& syntax, clang::SourceLocation place) {
  for (const clang::Decl* declaration : syntax.context.getTranslationUnitDecl()->decls()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr && function->doesThisDeclarationHaveABody() &&
        syntax.within(place, function->getBody()->getSourceRange())) {
      return function;
    }
  }
  return nullptr;
}

std::vector<const clang::Stmt*> statements_between(const Syntax& syntax, const Scop& scop) {
  const clang::SourceLocation open = scop.range.getBegin();
  const clang::Stmt* innermost = nullptr;
  for (const clang::Stmt* node : descendants(scop.function->getBody())) {
    if (!syntax.within(open, node->getSourceRange())) continue;
    if (isa<clang::StmtExpr>(node)) syntax.decline(open, "it lies in a statement expression");
    innermost = node;
  }
  const auto* block = dyn_cast<clang::CompoundStmt>(innermost);
  if (block == nullptr) {
    syntax.decline(open, "it starts in the middle of a statement; put braces around the region");
  }
  const auto holds_end = [&](const clang::Stmt* node) {
    return syntax.within(scop.range.getEnd(), node->getSourceRange());
  };
  if (!holds_end(block) || std::any_of(block->body_begin(), block->body_end(), holds_end)) {
    syntax.decline(scop.range.getEnd(), "both pragmas must stand in the same block");
  }
  std::vector<const clang::Stmt*> inside;
  for (const clang::Stmt* statement : block->body()) {
    if (syntax.within(statement->getBeginLoc(), scop.range)) inside.push_back(statement);
  }
  return inside;
}

void require_plain_text(const Syntax& syntax, const Mark& open, const Mark& close) {
  if (open.is_operator || close.is_operator) {
    syntax.decline(open.begin, "its marks must be '#pragma' lines");
  }
  if (!syntax.sources().isWrittenInMainFile(open.begin) ||
      !syntax.sources().isWrittenInMainFile(close.begin)) {
    syntax.decline(open.begin, "it lies in an included file, which is not rewritten");
  }
  const clang::SourceLocation inside = syntax.first_directive({open.begin, close.begin});
  if (inside.isValid()) {
    syntax.decline(inside, "it holds a preprocessor directive; move that out of the region");
  }
  const clang::SourceLocation above = pragma_above(syntax, syntax.offset(open.begin));
  if (above.isValid() && !is_mark(syntax, above)) {
    syntax.decline(above, "this pragma applies to its first statement; remove the pragma");
  }
}

void lift_region(const Syntax& syntax, const Mark& open, const Mark& close, Scop scop,
                 Region& region) {
  require_plain_text(syntax, open, close);
  if (scop.function == nullptr || !syntax.sources().isInMainFile(scop.function->getBeginLoc())) {
    syntax.decline(open.begin, "it lies in no function of this file");
  }
  if (scop.function->isInlineSpecified() && scop.function->isExternallyVisible()) {
    syntax.decline(scop.function->getLocation(),
                   "an inline function cannot call static ones; make it 'static inline'");
  }
  scop.statements = statements_between(syntax, scop);
  const std::string_view text = main_text(syntax);
  region.marked = {with_indent(text, syntax.offset(open.begin)),
                   after_line_break(text, syntax.offset(close.end))};
  region.body = {after_line_break(text, syntax.offset(open.end)),
                 with_indent(text, syntax.offset(close.begin))};
  const clang::SourceLocation last =
      syntax.sources().getExpansionRange(scop.function->getEndLoc()).getEnd();
  region.function = {function_begin(syntax, scop), syntax.offset(last) + 1};
  poly::within_budget([&] { region.lifted = lift(syntax, scop, region.name); });
}

}  // namespace

std::vector<Region> find_regions(const Syntax& syntax) {
  const std::vector<Mark>& marks = syntax.directives.marks;
  std::vector<Region> regions;
  NameTable names;
  for (size_t index = 0; index < marks.size(); index += 2) {
    const Mark& open = marks[index];
    if (!open.opens)
      syntax.decline(open.begin, "'#pragma endscop' has no '#pragma scop' before it");
    if (index + 1 == marks.size() || marks[index + 1].opens) {
      syntax.decline(open.begin, "'#pragma scop' has no '#pragma endscop' after it");
    }
    const Mark& close = marks[index + 1];
    const Scop scop{function_around(syntax, open.begin), {}, {open.begin, close.begin}};
    Region region{
        .name = names.fresh(scop.function == nullptr ? "region" : scop.function->getNameAsString()),
        .location = locate(syntax.sources(), open.begin)};
    try {
      lift_region(syntax, open, close, scop, region);
    } catch (const Error& error) {
      region.obstacle = error;
    }
    regions.push_back(std::move(region));
  }
  return regions;
}

}  // namespace tilewright::clang_c
