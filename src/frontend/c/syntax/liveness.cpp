#include "frontend/c/syntax/liveness.h"

#include <clang/AST/Attr.h>
#include <clang/Analysis/CFG.h>

#include <sstream>

#include "frontend/c/syntax/clauses.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

bool overwrites(const clang::Stmt* node, const clang::VarDecl* variable) {
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(node)) {
    return declaration->isSingleDecl() && declaration->getSingleDecl() == variable;
  }
  const auto* assignment = dyn_cast<clang::BinaryOperator>(node);
  return assignment != nullptr && assignment->getOpcode() == clang::BO_Assign &&
         named_variable(assignment->getLHS()) == variable;
}

bool picks_an_argument(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  return callee != nullptr && callee->isInStdNamespace() && call->getNumArgs() == 2 &&
         contains(Names{"min", "max"}, callee->getNameAsString());
}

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

// Adds a use that keeps no reference, and the operands that it may stand for.
void add_harmless(const clang::Stmt* use, std::set<const clang::Stmt*>& harmless) {
  const auto* value = dyn_cast_or_null<clang::Expr>(use);
  if (value == nullptr) return;
  value = value->IgnoreParens();
  harmless.insert(value);
  const auto* both = dyn_cast<clang::BinaryOperator>(value);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(value)) {
    add_harmless(choice->getTrueExpr(), harmless);
    add_harmless(choice->getFalseExpr(), harmless);
  } else if (both != nullptr && both->isCommaOp()) {
    add_harmless(both->getLHS(), harmless);
    add_harmless(both->getRHS(), harmless);
  } else if (const auto* whole = dyn_cast<clang::FullExpr>(value)) {
    add_harmless(whole->getSubExpr(), harmless);
  } else if (const auto* same = dyn_cast<clang::ImplicitCastExpr>(value);
             same != nullptr && same->getCastKind() == clang::CK_NoOp) {
    add_harmless(same->getSubExpr(), harmless);
  } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(value)) {
    const clang::Expr* array = element->getBase()->IgnoreParenImpCasts();
    if (array->getType()->isArrayType()) add_harmless(array, harmless);
  } else if (const auto* call = dyn_cast<clang::CallExpr>(value);
             call != nullptr && picks_an_argument(call)) {
    for (const clang::Expr* argument : call->arguments()) add_harmless(argument, harmless);
  } else if (const clang::Expr* changed = changed_object(value);
             changed != nullptr &&
             isa<clang::DeclRefExpr, clang::ArraySubscriptExpr>(changed->IgnoreParens())) {
    add_harmless(changed, harmless);
  }
}

std::vector<const clang::Stmt*> statements_of(const clang::CFGBlock& block) {
  std::vector<const clang::Stmt*> statements;
  for (const clang::CFGElement& element : block) {
    if (const auto own = element.getAs<clang::CFGStmt>()) statements.push_back(own->getStmt());
  }
  return statements;
}

}  // namespace

Liveness::Liveness(const Syntax& syntax, const clang::FunctionDecl* function)
    : syntax_(syntax), function_(function), nodes_(descendants(function->getBody())) {
  clang::CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  // A condition that is constant now may not be under another -D.
  options.PruneTriviallyFalseEdges = false;
  graph_ = clang::CFG::buildCFG(function, function->getBody(), &syntax.context, options);
  std::set<const clang::Stmt*> subscripted;
  for (const clang::Stmt* node : nodes_) {
    if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(node))
      subscripted.insert(element->getBase());
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(node);
    if (cast != nullptr && cast->getCastKind() == clang::CK_ArrayToPointerDecay &&
        !subscripted.contains(cast)) {
      addressed_.insert(owner_of(cast));
    }
    const auto* unary = dyn_cast<clang::UnaryOperator>(node);
    if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf)
      addressed_.insert(owner_of(unary->getSubExpr()));
    if (const auto* assembly = dyn_cast<clang::AsmStmt>(node)) {
      for (const clang::Expr* output : assembly->outputs()) addressed_.insert(owner_of(output));
    }
    modified_.insert(modified_variable(node));
    const auto* binary = dyn_cast<clang::BinaryOperator>(node);
    if (binary != nullptr && binary->getOpcode() == clang::BO_Assign)
      assigned_names_.insert(binary->getLHS()->IgnoreParens());
  }
  if (syntax.is_cxx()) find_bound_variables();
  find_hidden_names();
  find_constructs();
}

Liveness::~Liveness() = default;

// In C++, any use of a variable may bind a reference to it, but for those that only read or assign
// it.
void Liveness::find_bound_variables() {
  std::set<const clang::Stmt*> harmless;
  const auto keeps_nothing_of = [&](const clang::Stmt* use) { add_harmless(use, harmless); };
  for (const clang::Stmt* node : nodes_) {
    const auto* cast = dyn_cast<clang::CastExpr>(node);
    if (cast != nullptr &&
        (cast->getCastKind() == clang::CK_LValueToRValue || cast->getType()->isVoidType()))
      keeps_nothing_of(cast->getSubExpr());
    if (const auto* step = dyn_cast<clang::UnaryOperator>(node);
        step != nullptr && step->isPostfix())
      keeps_nothing_of(step);
    if (!isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt, clang::AsmStmt>(node))
      std::for_each(node->child_begin(), node->child_end(), keeps_nothing_of);
    // What a lambda captures may be used whenever it is called.
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) {
      for (const clang::LambdaCapture& own : lambda->captures()) {
        if (own.getCaptureKind() == clang::LCK_ByRef)
          addressed_.insert(dyn_cast<clang::VarDecl>(own.getCapturedVar()));
      }
    }
  }
  for (const clang::Stmt* node : nodes_) {
    if (isa<clang::DeclRefExpr>(node) && !harmless.contains(node))
      addressed_.insert(named_variable(node));
    // The graph has no edges for exceptions, so any variable may be read in or after a handler.
    if (isa<clang::CXXTryStmt>(node)) graph_.reset();
  }
  if (isa<clang::CXXConstructorDecl>(function_))
    addressed_.insert(function_->param_begin(), function_->param_end());
}

// A name that the text has and the tree lacks stands in a skipped branch, or in the argument of a
// macro such as `assert`.
void Liveness::find_hidden_names() {
  std::set<size_t> parsed;
  const auto note = [&](clang::SourceLocation place) {
    parsed.insert(syntax_.sources().getFileOffset(syntax_.sources().getFileLoc(place)));
  };
  for (const clang::Decl* declared : function_->decls()) {
    const auto* named = dyn_cast<clang::NamedDecl>(declared);
    if (named != nullptr) local_names_.insert(named->getNameAsString());
    note(declared->getLocation());
  }
  for (const clang::ParmVarDecl* parameter : function_->parameters())
    local_names_.insert(parameter->getNameAsString());
  for (const clang::Stmt* node : nodes_) {
    if (const auto* reference = dyn_cast<clang::DeclRefExpr>(node)) note(reference->getLocation());
    if (const auto* member = dyn_cast<clang::MemberExpr>(node)) note(member->getMemberLoc());
    for (const std::string& name : extents_from_macros(syntax_, node)) read_unseen_.insert(name);
  }
  const Directives& directives = syntax_.directives;
  const Extent body = syntax_.extent(function_->getBody()->getSourceRange());
  for (const auto& [offset, text] : directives.words_in(body)) {
    if (!parsed.contains(offset)) hidden_names_.insert(text.str());
  }
  for (const Directives::Line& line : directives.lines_in(body)) {
    for (const std::string& name : names_read_by(syntax_, line)) read_unseen_.insert(name);
  }
  for (const Directives::Line& line : directives.lines_in({0, body.end})) {
    if (line.is_active || !line.starts({"define"}) || line.words.size() < 3) continue;
    const bool has_parameters =
        line.words[2] == "(" && line.word_offsets[2] == line.word_offsets[1] + line.words[1].size();
    const auto first = has_parameters ? std::ranges::find(line.words, ")") : line.words.begin() + 2;
    for (const std::string& word : without({first, line.words.end()}, {line.words.begin(), first}))
      hidden_names_.insert(word);
  }
  // So does one in another definition of a header's macro, where the function uses that macro.
  for (const llvm::StringRef text : directives.skipped_text) {
    for (const auto& [macro, names] : definitions_in(text)) {
      if (hidden_names_.contains(macro)) hidden_names_.insert(names.begin(), names.end());
    }
  }
}

void Liveness::find_constructs() {
  std::set<size_t> starts;
  for (const Directives::Line& line :
       syntax_.directives.lines_in(syntax_.extent(function_->getSourceRange()))) {
    if (line.starts({"pragma", "omp"}) || line.starts({"pragma", "acc"}))
      starts.insert(line.next_token);
  }
  for (const clang::Stmt* node : nodes_) {
    if (!starts.empty() && starts.erase(syntax_.offset(node->getBeginLoc())) != 0)
      constructs_.push_back(node->getSourceRange());
  }
}

// The innermost one that does not hold the region, or the number of constructs for none.
size_t Liveness::construct_around(const clang::Stmt* write, clang::SourceRange range) const {
  for (size_t index = constructs_.size(); index-- > 0;) {
    if (syntax_.within(write->getBeginLoc(), constructs_[index]) &&
        !syntax_.within(range.getBegin(), constructs_[index]))
      return index;
  }
  return constructs_.size();
}

bool Liveness::escapes(const clang::VarDecl* variable) const {
  return !variable->hasLocalStorage() || addressed_.contains(variable) ||
         variable->hasAttr<clang::CleanupAttr>() ||
         hidden_names_.contains(variable->getNameAsString());
}

bool Liveness::is_fixed(const clang::VarDecl* variable) const {
  return !escapes(variable) && !modified_.contains(variable);
}

bool Liveness::is_named_outside(const clang::VarDecl* variable, clang::SourceRange range) const {
  return hidden_names_.contains(variable->getNameAsString()) || addressed_.contains(variable) ||
         std::ranges::any_of(nodes_, [&](const clang::Stmt* node) {
           return named_variable(node) == variable && !syntax_.within(node->getBeginLoc(), range);
         });
}

bool Liveness::is_visible(const clang::NamedDecl* global, clang::SourceLocation place) const {
  return global->getParentFunctionOrMethod(true) == nullptr &&
         !local_names_.contains(global->getNameAsString()) &&
         !(isa<clang::VarDecl>(global) && hidden_names_.contains(global->getNameAsString())) &&
         syntax_.sources().isBeforeInTranslationUnit(global->getLocation(), place);
}

bool Liveness::reads(const clang::Stmt* node, const clang::VarDecl* variable) const {
  return isa<clang::DeclRefExpr>(node) && named_variable(node) == variable &&
         !assigned_names_.contains(node);
}

// Another -D may take an assignment away, and leave both the region and a read of its variable.
bool Liveness::may_vanish(const clang::Stmt* write, const clang::VarDecl* variable,
                          clang::SourceRange range) const {
  if (isa<clang::DeclStmt>(write)) return false;
  return std::ranges::any_of(syntax_.directives.conditionals, [&](clang::SourceRange own) {
    return syntax_.within(write->getBeginLoc(), own) && !syntax_.within(range.getBegin(), own) &&
           std::ranges::any_of(nodes_, [&](const clang::Stmt* use) {
             return reads(use, variable) && !syntax_.within(use->getBeginLoc(), own) &&
                    !syntax_.within(use->getBeginLoc(), range);
           });
  });
}

// The phase, and the construct that hides the value.
std::pair<Liveness::Phase, size_t> Liveness::after_write(const clang::Stmt* write,
                                                         const clang::VarDecl* variable,
                                                         clang::SourceRange range,
                                                         bool entering) const {
  const size_t none = constructs_.size();
  if (entering || isa<clang::DeclStmt>(write)) return {Phase::Searching, none};
  if (may_vanish(write, variable, range)) return {Phase::Crossed, none};
  const size_t hiding = construct_around(write, range);
  return {hiding == none ? Phase::Searching : Phase::Crossed, hiding};
}

bool Liveness::is_live(const clang::VarDecl* variable, clang::SourceRange range,
                       bool entering) const {
  if (escapes(variable) || graph_ == nullptr || read_unseen_.contains(variable->getNameAsString()))
    return true;
  // A write to a thread's own copy hides the value only until its construct ends.
  const size_t none = constructs_.size();
  using State = std::tuple<const clang::CFGBlock*, Phase, size_t>;
  std::vector<State> waiting = {
      {&graph_->getEntry(), entering ? Phase::AtBorder : Phase::Searching, none}};
  std::set<State> seen;
  while (!waiting.empty()) {
    auto [block, phase, hiding] = waiting.back();
    waiting.pop_back();
    if (block == nullptr || !seen.insert({block, phase, hiding}).second) continue;
    for (const clang::Stmt* node : statements_of(*block)) {
      if (hiding != none && syntax_.within(node->getBeginLoc(), constructs_[hiding])) continue;
      hiding = none;
      const bool is_past_border = syntax_.within(node->getBeginLoc(), range) == entering;
      if (phase == Phase::AtBorder && is_past_border) phase = Phase::Crossed;
      if (phase == Phase::Crossed && reads(node, variable)) return true;
      if (phase == Phase::Crossed && overwrites(node, variable))
        std::tie(phase, hiding) = after_write(node, variable, range, entering);
      if (phase == Phase::Searching && !is_past_border) phase = Phase::AtBorder;
    }
    for (const clang::CFGBlock* next : block->succs()) waiting.emplace_back(next, phase, hiding);
  }
  // Another -D may also take away the jump that keeps a read out of reach.
  const auto reads_unreached = [&](const clang::CFGBlock* block) {
    const auto next = seen.lower_bound({block, Phase::Searching, 0});
    return (next == seen.end() || std::get<0>(*next) != block) &&
           std::ranges::any_of(statements_of(*block),
                               [&](const clang::Stmt* node) { return reads(node, variable); });
  };
  return !entering && std::any_of(graph_->begin(), graph_->end(), reads_unreached);
}

}  // namespace tilewright::clang_c
