#include "frontend/c/syntax/hidden_uses.h"

#include <sstream>

#include "frontend/c/syntax/clauses.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

// The type that `node` spells, where the tree does not list its extents as children.
clang::QualType spelled_type(const clang::Stmt* node) {
  if (isa<clang::ExplicitCastExpr, clang::CompoundLiteralExpr, clang::VAArgExpr>(node))
    return cast<clang::Expr>(node)->getType();
  const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(node);
  if (size != nullptr && size->isArgumentType()) return size->getArgumentType();
  const auto* declaration = dyn_cast<clang::DeclStmt>(node);
  const auto* variable =
      declaration == nullptr ? nullptr : dyn_cast<clang::VarDecl>(*declaration->decl_begin());
  return variable != nullptr && variable->getType()->isPointerType() ? variable->getType()
                                                                     : clang::QualType();
}

// The variables that a macro puts into the extents of that type.
Names extents_from_macros(const Syntax& syntax, const clang::Stmt* node) {
  Names names;
  for (clang::QualType type = spelled_type(node); !type.isNull(); type = syntax.subscripted(type)) {
    const auto* array = syntax.context.getAsVariableArrayType(type);
    for (const clang::Stmt* part : descendants(array == nullptr ? nullptr : array->getSizeExpr())) {
      const clang::VarDecl* variable = named_variable(part);
      if (variable != nullptr && part->getBeginLoc().isMacroID())
        names.push_back(variable->getNameAsString());
    }
  }
  return names;
}

// Each macro that `text` defines, with the words of its body that are no parameters.
std::vector<std::pair<std::string, Names>> definitions_in(llvm::StringRef text) {
  std::vector<std::pair<std::string, Names>> definitions;
  std::istringstream lines(replaced(replaced(text.str(), "\r", ""), "\\\n", " "));
  for (std::string line; std::getline(lines, line);) {
    const Names words = identifiers_in(line);
    if (words.size() < 2 || words[0] != "define") continue;
    const size_t after =
        line.find(words[1], line.find("define") + words[0].size()) + words[1].size();
    const Names head = identifiers_in(
        line.substr(0, line.substr(after).starts_with('(') ? line.find(')') : after));
    definitions.emplace_back(words[1], without(words, head));
  }
  return definitions;
}

// Adds the names in the definitions of macros that other flags would choose.
void add_from_skipped_macros(const Directives& directives, size_t end,
                             std::set<std::string>& names) {
  for (const Directives::Line& line : directives.lines_in({0, end})) {
    if (line.is_active || !line.starts({"define"}) || line.words.size() < 3) continue;
    const bool has_parameters =
        line.words[2] == "(" && line.word_offsets[2] == line.word_offsets[1] + line.words[1].size();
    const auto first = has_parameters ? std::ranges::find(line.words, ")") : line.words.begin() + 2;
    for (const std::string& word : without({first, line.words.end()}, {line.words.begin(), first}))
      names.insert(word);
  }
  // A header's macro counts only where the function uses it.
  for (const llvm::StringRef text : directives.skipped_text) {
    for (const auto& [macro, words] : definitions_in(text)) {
      if (names.contains(macro)) names.insert(words.begin(), words.end());
    }
  }
}

}  // namespace

HiddenUses hidden_uses(const Syntax& syntax, const clang::FunctionDecl* function) {
  HiddenUses uses;
  std::set<size_t> parsed;
  const auto note = [&](clang::SourceLocation place) {
    parsed.insert(syntax.sources().getFileOffset(syntax.sources().getFileLoc(place)));
  };
  for (const clang::Decl* declared : function->decls()) note(declared->getLocation());
  for (const clang::Stmt* node : descendants(function->getBody())) {
    if (const auto* reference = dyn_cast<clang::DeclRefExpr>(node)) note(reference->getLocation());
    if (const auto* member = dyn_cast<clang::MemberExpr>(node)) note(member->getMemberLoc());
    for (const std::string& name : extents_from_macros(syntax, node)) uses.reads.insert(name);
  }
  const Extent body = syntax.extent(function->getBody()->getSourceRange());
  for (const auto& [offset, text] : syntax.directives.words_in(body)) {
    if (!parsed.contains(offset)) uses.any.insert(text.str());
  }
  for (const Directives::Line& line : syntax.directives.lines_in(body)) {
    for (const std::string& name : names_read_by(syntax, line)) uses.reads.insert(name);
  }
  add_from_skipped_macros(syntax.directives, body.end, uses.any);
  return uses;
}

}  // namespace tilewright::clang_c
