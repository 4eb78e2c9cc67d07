#include "frontend/c/liveness.h"

#include <clang/AST/Attr.h>
#include <clang/Analysis/CFG.h>

namespace tilewright::clang_c {
namespace {

// A path counts from where it first passes from one side of the region's border to the other.
enum class Phase : std::uint8_t { Searching, AtBorder, Crossed };

bool overwrites(const clang::Stmt* node, const clang::VarDecl* variable) {
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(node)) {
    return declaration->isSingleDecl() && declaration->getSingleDecl() == variable;
  }
  const auto* assignment = dyn_cast<clang::BinaryOperator>(node);
  return assignment != nullptr && assignment->getOpcode() == clang::BO_Assign &&
         named_variable(assignment->getLHS()) == variable;
}

}  // namespace

Liveness::Liveness(const Syntax& syntax, const Scop& scop) : syntax_(syntax), range_(scop.range) {
  clang::CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  // A condition that is constant now may not be under another -D.
  options.PruneTriviallyFalseEdges = false;
  graph_ = clang::CFG::buildCFG(scop.function, scop.function->getBody(), &syntax.context, options);
  for (const clang::Stmt* node : descendants(scop.function->getBody())) {
    const auto* unary = dyn_cast<clang::UnaryOperator>(node);
    if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf) {
      addressed_.insert(named_variable(unary->getSubExpr()));
    }
    const auto* binary = dyn_cast<clang::BinaryOperator>(node);
    if (binary != nullptr && binary->getOpcode() == clang::BO_Assign) {
      assigned_names_.insert(binary->getLHS()->IgnoreParens());
    }
  }
}

Liveness::~Liveness() = default;

bool Liveness::escapes(const clang::VarDecl* variable) const {
  return !variable->hasLocalStorage() || addressed_.contains(variable) ||
         variable->hasAttr<clang::CleanupAttr>();
}

bool Liveness::is_live(const clang::VarDecl* variable, bool entering) const {
  if (escapes(variable) || graph_ == nullptr) return true;
  using State = std::pair<const clang::CFGBlock*, Phase>;
  std::vector<State> waiting = {
      {&graph_->getEntry(), entering ? Phase::AtBorder : Phase::Searching}};
  std::set<State> seen;
  while (!waiting.empty()) {
    auto [block, phase] = waiting.back();
    waiting.pop_back();
    if (block == nullptr || !seen.insert({block, phase}).second) continue;
    for (const clang::CFGElement& element : *block) {
      const auto statement = element.getAs<clang::CFGStmt>();
      if (!statement) continue;
      const clang::Stmt* node = statement->getStmt();
      const bool is_past_border = syntax_.within(node->getBeginLoc(), range_) == entering;
      if (phase == Phase::AtBorder && is_past_border) phase = Phase::Crossed;
      if (phase == Phase::Crossed && isa<clang::DeclRefExpr>(node) &&
          named_variable(node) == variable && !assigned_names_.contains(node)) {
        return true;
      }
      if (phase == Phase::Crossed && overwrites(node, variable)) phase = Phase::Searching;
      if (phase == Phase::Searching && !is_past_border) phase = Phase::AtBorder;
    }
    for (const clang::CFGBlock* next : block->succs()) waiting.emplace_back(next, phase);
  }
  return false;
}

}  // namespace tilewright::clang_c
