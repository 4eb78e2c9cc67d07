#include "ir/analysis/errors.h"

#include "ir/core/math_functions.h"

namespace tilewright {

bool sets_errno(const Expr& node) {
  return node->kind == ExprKind::Call && node->integer != 0;
}

bool may_set_errno(const Expr& value) {
  return sets_errno(value) ||
         std::ranges::any_of(value->operands, [](const Expr& own) { return may_set_errno(own); });
}

bool may_set_errno(const Kernel& kernel) {
  return std::ranges::any_of(statements_in(kernel.body),
                             [](const Statement& own) { return may_set_errno(own.value); });
}

std::vector<Expr> arguments_of(const Expr& call) {
  std::vector<Expr> arguments = call->operands;
  arguments.resize(math_function_arity(call->name).value_or(arguments.size()));
  return arguments;
}

std::vector<Index> date_of(const Expr& call) {
  std::vector<Index> date;
  for (size_t index = arguments_of(call).size(); index < call->operands.size(); ++index)
    date.push_back(call->operands[index]->index);
  return date;
}

bool is_conditional(const Expr& node, size_t operand) {
  return node->kind == ExprKind::Load || node->kind == ExprKind::Gather ||
         (operand > 0 && (node->kind == ExprKind::Select || expr::is_logical(node)));
}

std::vector<Expr> certain_nodes(const Expr& value) {
  std::vector<Expr> nodes = {value};
  for (size_t index = 0; index < value->operands.size(); ++index) {
    if (!is_conditional(value, index)) append(nodes, certain_nodes(value->operands[index]));
  }
  return nodes;
}

}  // namespace tilewright
