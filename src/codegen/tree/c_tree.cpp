#include "codegen/tree/c_tree.h"

namespace tilewright::c {

std::string Stmt::assigned() const {
  const bool assigns = kind == Stmt::Kind::Assign || kind == Stmt::Kind::For;
  return assigns && operands[0].kind() == Expr::Kind::Variable ? operands[0].name() : "";
}

Stmt evaluate(const Expr& expression) {
  return {Stmt::Kind::Evaluate, {expression}};
}

Stmt assign(const Expr& target, const Expr& value, const std::string& op) {
  return {Stmt::Kind::Assign, {target, value}, op};
}

Stmt leave_with(const Expr& value) {
  return {Stmt::Kind::Return, {value}};
}

Stmt declare(const std::string& type, const Expr& variable, const std::optional<Expr>& value,
             const std::vector<Expr>& extents) {
  Stmt declaration{Stmt::Kind::Declare, extents, type, variable.name(), !value};
  if (value) declaration.operands.push_back(*value);
  return declaration;
}

Stmt declare_index(const Expr& variable, const Expr& value) {
  return declare("const tw_index", variable, value);
}

Stmt block(Body body) {
  return {.body = std::move(body)};
}

Stmt if_then(const Expr& condition, Body body, Body otherwise) {
  return {.kind = Stmt::Kind::If,
          .operands = {condition},
          .body = std::move(body),
          .otherwise = std::move(otherwise)};
}

Stmt switch_on(const Expr& value, const std::vector<std::pair<int64_t, Stmt>>& cases) {
  return {.kind = Stmt::Kind::Switch,
          .operands = {value},
          .body = mapped(cases, [](const auto& own) {
            return Stmt{
                .kind = Stmt::Kind::Case, .operands = {number(own.first)}, .body = {own.second}};
          })};
}

Stmt openmp(const std::string& directive, const std::vector<Expr>& operand) {
  return {Stmt::Kind::OpenMp, operand, directive};
}

Stmt go_on_while(const Expr& counter, const Expr& condition, int64_t step, Body body) {
  return {.kind = Stmt::Kind::For,
          .operands = {counter, condition, number(step)},
          .body = std::move(body)};
}

Stmt for_while(const std::string& name, const Expr& first, const Expr& condition, const Expr& step,
               Body body) {
  return {.kind = Stmt::Kind::For,
          .operands = {variable(name), condition, step, first},
          .declares = name,
          .body = std::move(body)};
}

Stmt for_range(const std::string& name, const Expr& begin, const Expr& end, Body body,
               int64_t step) {
  return for_while(name, begin, binary("<", variable(name), end), number(step), std::move(body));
}

Stmt unrolled(const std::string& name, const Expr& count, Body body) {
  Stmt loop = for_range(name, number(0), count, std::move(body));
  loop.label = "TW_UNROLL";
  return loop;
}

std::set<std::string> close_over(Body& body) {
  std::set<std::string> needed;
  for (size_t index = body.size(); index-- > 0;) {
    Stmt& statement = body[index];
    if (statement.kind == Stmt::Kind::Declare && needed.erase(statement.declares) == 0) {
      body.erase(body.begin() + static_cast<ptrdiff_t>(index));
      continue;
    }
    std::set<std::string> uses = close_over(statement.body);
    uses.merge(close_over(statement.otherwise));
    for (const Expr& operand : statement.operands) operand.add_uses(uses);
    if (statement.kind == Stmt::Kind::For) uses.erase(statement.declares);
    needed.merge(uses);
  }
  return needed;
}

}  // namespace tilewright::c
