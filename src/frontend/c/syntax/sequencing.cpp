#include "frontend/c/syntax/sequencing.h"

namespace tilewright::clang_c {
namespace {

// True for a scalar or a part of an array that lives only as long as one call.
bool is_automatic(const clang::Expr* object) {
  const clang::VarDecl* owner = owner_of(object);
  return owner != nullptr && owner->hasLocalStorage();
}

bool stores_to_memory(const clang::Stmt* node) {
  const auto* call = dyn_cast<clang::CallExpr>(node);
  const clang::FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
  return callee != nullptr &&
         std::ranges::any_of(with_callees(callee->getBody()), [](const clang::Stmt* inner) {
           const auto* other = dyn_cast<clang::CallExpr>(inner);
           if (other != nullptr && other->getDirectCallee() != nullptr)
             return other->getDirectCallee()->getMemoryFunctionKind() != 0;
           return changed_object(inner) != nullptr && !is_automatic(changed_object(inner));
         });
}

// No region stores a pointer, or takes the address of a scalar variable.
bool uses_memory(const clang::Stmt* node) {
  const auto* load = dyn_cast<clang::ImplicitCastExpr>(node);
  const clang::Expr* object = load != nullptr && load->getCastKind() == clang::CK_LValueToRValue
                                  ? load->getSubExpr()
                                  : changed_object(node);
  if (object == nullptr || object->getType()->isPointerType()) return false;
  const clang::VarDecl* variable = named_variable(object);
  return variable == nullptr || !variable->hasLocalStorage() || variable->getType()->isRecordType();
}

}  // namespace

void require_one_order(const Syntax& syntax, const clang::Stmt* code) {
  const std::vector<const clang::Stmt*> nodes = descendants(code);
  if (std::ranges::none_of(nodes, stores_to_memory)) return;
  for (const clang::Stmt* node : nodes) {
    const auto* op = dyn_cast<clang::BinaryOperator>(node);
    if (op != nullptr ? op->isCommaOp() || op->isLogicalOp()
                      : !isa<clang::CallExpr, clang::ArraySubscriptExpr, clang::InitListExpr>(node))
      continue;
    const auto stores = [](const clang::Stmt* operand) {
      return std::ranges::any_of(descendants(operand), stores_to_memory);
    };
    const auto uses = [&](const clang::Stmt* operand) {
      return stores(operand) || std::ranges::any_of(with_callees(operand), uses_memory);
    };
    if (std::any_of(node->child_begin(), node->child_end(), stores) &&
        std::count_if(node->child_begin(), node->child_end(), uses) > 1)
      syntax.decline(node->getBeginLoc(),
                     "a call here stores to memory that another operand may use, and compilers "
                     "differ on their order; give it a statement of its own");
  }
}

}  // namespace tilewright::clang_c
