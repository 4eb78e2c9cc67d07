#include "frontend/c/state/variables.h"

namespace tilewright::clang_c {
namespace {

std::vector<Declaration> mentioned_by(const clang::Stmt* node) {
  std::vector<Declaration> variables;
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(node)) {
    for (const clang::Decl* declared : declaration->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(declared)) variables.push_back(variable);
    }
  } else if (const Declaration variable = named_variable(node)) {
    variables.push_back(variable);
  }
  return variables;
}

}  // namespace

std::optional<int64_t> constant_of(const Lifting& lifting, Declaration variable) {
  const clang::Expr* initial = variable->getAnyInitializer();
  if (initial == nullptr ||
      !(variable->getType().isConstQualified() || lifting.liveness.is_fixed(variable))) {
    return std::nullopt;
  }
  const clang::ASTContext& context = lifting.syntax.context;
  clang::Expr::EvalResult result;
  if (variable->getType()->isIntegerType() && initial->EvaluateAsInt(result, context))
    return result.Val.getInt().tryExtValue();
  llvm::APFloat real(0.0);
  llvm::APSInt whole(32, false);
  bool is_exact = false;
  if (variable->getType()->isRealFloatingType() && initial->EvaluateAsFloat(real, context) &&
      !real.isZero())
    real.convertToInteger(whole, llvm::APFloat::rmTowardZero, &is_exact);
  return is_exact ? whole.tryExtValue() : std::nullopt;
}

Variables::Variables(Lifting& lifting) : lifting_(lifting) {
  note_changes();
  for (const clang::Stmt* statement : lifting.scop.statements) {
    for (const clang::Stmt* node : descendants(statement)) {
      const Declaration variable = named_variable(node);
      if (variable != nullptr && !is_inner(variable)) add_once(outer_, variable);
    }
    if (!isa<clang::DeclStmt>(statement)) continue;
    for (const Declaration variable : mentioned_by(statement)) {
      if (lifting.liveness.is_named_outside(variable, lifting.scop.range)) {
        lifting.syntax.decline(variable->getLocation(),
                               "'{}' is used after the region; declare it before the region",
                               variable->getNameAsString());
      }
    }
  }
}

// Loops look for counters in their own text, so what a called function changes gets memory.
void Variables::note_changes() {
  std::vector<const clang::Stmt*> code = lifting_.scop.statements;
  for (size_t next = 0; next < code.size(); ++next) {
    const bool is_called = next >= lifting_.scop.statements.size();
    for (const clang::Stmt* node : descendants(code[next])) {
      const auto* call = dyn_cast<clang::CallExpr>(node);
      const clang::FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
      if (callee != nullptr && callee->hasBody()) add_once(code, {callee->getBody()});
      const Declaration named = is_called ? named_variable(node) : nullptr;
      if (named != nullptr && named->isFileVarDecl()) shared_.insert(named);
      const Declaration variable = modified_variable(node);
      if (variable == nullptr || (is_called && variable->hasLocalStorage())) continue;
      modified_.insert(variable);
      if (is_called) lifting_.lessons.untracked.insert(variable);
    }
  }
}

bool Variables::is_callees(Declaration variable) const {
  return variable->hasLocalStorage() &&
         variable->getParentFunctionOrMethod() != lifting_.scop.function;
}

bool Variables::is_inner(Declaration variable) const {
  return is_callees(variable) ||
         lifting_.syntax.within(variable->getLocation(), lifting_.scop.range);
}

bool Variables::varies(Declaration variable) const {
  return modified_.contains(variable) || is_inner(variable);
}

bool Variables::is_written(const Path& path) const {
  return (!path.is_indirect && varies(path.root) && !path.root->getType()->isPointerType()) ||
         lifting_.lessons.written.contains(path.key());
}

bool Variables::is_tracked(Declaration variable) const {
  const clang::QualType type = variable->getType();
  return varies(variable) && !lifting_.lessons.untracked.contains(variable) &&
         (type->isIntegerType() || type->isPointerType() ||
          lifting_.lessons.steering.contains(variable)) &&
         !type.isVolatileQualified();
}

void Variables::lose_track(Declaration variable, clang::SourceLocation at) {
  if (variable->getType()->isPointerType() || lifting_.reach.is_probe) {
    lifting_.syntax.decline(
        at, "'{}' does not follow from the loops' counters; use subscripts of one fixed pointer",
        variable->getNameAsString());
  }
  lifting_.lessons.untracked.insert(variable);
  throw StartOver{};
}

bool Variables::is_invariant(const clang::Expr* value) const {
  return std::ranges::none_of(descendants(value), [&](const clang::Stmt* part) {
    const Declaration variable = named_variable(part);
    return isa<clang::CallExpr, clang::StmtExpr>(part) || changed_object(part) != nullptr ||
           (variable != nullptr && varies(variable));
  });
}

Path Variables::path_of(Declaration variable) const {
  const std::string name = variable->getNameAsString();
  // Generated names own this prefix.
  const bool clashes = name.starts_with("tw_") || name.starts_with("TW_");
  return {.root = variable,
          .text = name,
          .hint = clashes ? "my_" + name : name,
          .type = variable->getType()};
}

// Loops that spell their iterator alike share a name, which is how a schedule finds them.
std::string Variables::loop_name(Declaration iterator) {
  if (lifting_.reach.is_probe) return fmt::format("#probe{}", lifting_.reach.loops.size());
  const std::string wanted =
      path_of(iterator).hint + (iterator->getType()->isPointerType() ? "_step" : "");
  NameTable& names = lifting_.kernel().names;
  if (!loop_names_.contains(wanted)) loop_names_[wanted] = names.fresh(wanted);
  std::string name = loop_names_.at(wanted);
  if (contains(lifting_.reach.loops, name)) name = names.fresh(wanted);
  lifting_.lifted.spellings[name] = iterator->getNameAsString();
  return name;
}

}  // namespace tilewright::clang_c
