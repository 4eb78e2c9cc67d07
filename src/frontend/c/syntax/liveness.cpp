#include "frontend/c/syntax/liveness.h"

#include <clang/AST/Attr.h>
#include <clang/Analysis/CFG.h>

#include "frontend/c/syntax/addressed.h"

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

std::vector<const clang::Stmt*> statements_of(const clang::CFGBlock& block) {
  std::vector<const clang::Stmt*> statements;
  for (const clang::CFGElement& element : block) {
    if (const auto own = element.getAs<clang::CFGStmt>()) statements.push_back(own->getStmt());
  }
  return statements;
}

}  // namespace

Liveness::Liveness(const Syntax& syntax, const clang::FunctionDecl* function)
    : syntax_(syntax),
      function_(function),
      nodes_(descendants(function->getBody())),
      addressed_(addressed_variables(syntax, function)),
      hidden_(hidden_uses(syntax, function)) {
  clang::CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  // A condition that is constant now may not be under another -D.
  options.PruneTriviallyFalseEdges = false;
  graph_ = clang::CFG::buildCFG(function, function->getBody(), &syntax.context, options);
  for (const clang::Decl* declared : function->decls()) {
    if (const auto* named = dyn_cast<clang::NamedDecl>(declared))
      local_names_.insert(named->getNameAsString());
  }
  for (const clang::ParmVarDecl* parameter : function->parameters())
    local_names_.insert(parameter->getNameAsString());
  for (const clang::Stmt* node : nodes_) {
    // The graph has no edges for exceptions, so any variable may be read in or after a handler.
    if (isa<clang::CXXTryStmt>(node)) graph_.reset();
    modified_.insert(modified_variable(node));
    const auto* binary = dyn_cast<clang::BinaryOperator>(node);
    if (binary != nullptr && binary->getOpcode() == clang::BO_Assign)
      assigned_names_.insert(binary->getLHS()->IgnoreParens());
  }
  find_constructs();
}

Liveness::~Liveness() = default;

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
         hidden_.any.contains(variable->getNameAsString());
}

bool Liveness::is_fixed(const clang::VarDecl* variable) const {
  return !escapes(variable) && !modified_.contains(variable);
}

bool Liveness::is_named_outside(const clang::VarDecl* variable, clang::SourceRange range) const {
  return hidden_.any.contains(variable->getNameAsString()) || addressed_.contains(variable) ||
         std::ranges::any_of(nodes_, [&](const clang::Stmt* node) {
           return named_variable(node) == variable && !syntax_.within(node->getBeginLoc(), range);
         });
}

bool Liveness::is_visible(const clang::NamedDecl* global, clang::SourceLocation place) const {
  return global->getParentFunctionOrMethod(true) == nullptr &&
         !local_names_.contains(global->getNameAsString()) &&
         !(isa<clang::VarDecl>(global) && hidden_.any.contains(global->getNameAsString())) &&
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
  if (escapes(variable) || graph_ == nullptr || hidden_.reads.contains(variable->getNameAsString()))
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
