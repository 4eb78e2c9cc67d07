#include "codegen/tree/c_expr.h"

namespace tilewright::c {

using Kind = Expr::Kind;

Expr::Expr(Kind kind, std::string name, std::vector<Expr> operands, std::string type)
    : node_(std::make_shared<const Node>(
          Node{kind, std::move(name), std::move(operands), std::move(type)})) {}

std::optional<int64_t> Expr::constant() const {
  return kind() == Kind::Number ? std::optional<int64_t>(std::stoll(name())) : std::nullopt;
}

Expr Expr::with_operands(std::vector<Expr> others) const {
  return {kind(), name(), std::move(others), type()};
}

bool Expr::uses(const std::string& variable) const {
  return is(Kind::Variable, variable) ||
         std::ranges::any_of(operands(), [&](const Expr& own) { return own.uses(variable); });
}

void Expr::add_uses(std::set<std::string>& variables) const {
  if (kind() == Kind::Variable) variables.insert(name());
  for (const Expr& operand : operands()) operand.add_uses(variables);
}

bool Expr::operator==(const Expr& other) const {
  return node_ == other.node_ || (is(other.kind(), other.name()) && type() == other.type() &&
                                  operands() == other.operands());
}

Expr variable(const std::string& name) {
  return {Kind::Variable, name};
}

Expr number(int64_t value) {
  return {Kind::Number, std::to_string(value)};
}

Expr word(const std::string& text) {
  return {Kind::Word, text};
}

Expr unary(const std::string& op, const Expr& operand) {
  return {Kind::Unary, op, {operand}};
}

Expr binary(const std::string& op, const Expr& left, const Expr& right) {
  return {Kind::Binary, op, {left, right}};
}

Expr ternary(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  return {Kind::Ternary, "?", {condition, if_true, if_false}};
}

Expr cast(const std::string& type, const Expr& operand) {
  return {Kind::Cast, "", {operand}, type};
}

Expr subscript(const Expr& array, const Expr& index, const std::string& element) {
  return {Kind::Subscript, "", {array, index}, element};
}

Expr member(const Expr& record, const std::string& name) {
  return {Kind::Member, name, {record}};
}

Expr call(const std::string& function, const std::vector<Expr>& arguments) {
  return {Kind::Call, function, arguments};
}

Expr load(const std::string& type, const std::string& function,
          const std::vector<Expr>& arguments) {
  return {Kind::Call, function, arguments, type};
}

Expr braces(const std::vector<Expr>& items, const std::string& type) {
  return {Kind::Braces, "", items, type};
}

Expr let(const std::string& type, const std::string& name, const Expr& value, const Expr& body) {
  return {Kind::Let, name, {value, body}, type};
}

Expr rewritten(const Expr& root, const std::function<Expr(const Expr&)>& change) {
  if (root.operands().empty()) return change(root);
  return change(root.with_operands(
      mapped(root.operands(), [&](const Expr& own) { return rewritten(own, change); })));
}

// Only the left operand of a link goes on, so no addend changes its place.
Sum::Sum(const Expr& chain) {
  Expr rest = chain;
  for (bool is_link = true; is_link; rest = is_link ? Expr(rest[0]) : rest) {
    const bool is_subtracted = rest.is(Kind::Binary, "-");
    is_link = is_subtracted || rest.is(Kind::Binary, "+");
    const Expr own = is_link ? rest[1] : rest;
    if (const auto known = own.constant()) {
      constant += is_subtracted ? -*known : *known;
    } else {
      addends.insert(addends.begin(), {own, is_subtracted});
    }
  }
}

Expr Sum::value() const {
  const bool starts_with_constant = addends.empty() || addends.front().is_subtracted;
  Expr all = starts_with_constant ? number(constant) : addends.front().value;
  for (size_t at = starts_with_constant ? 0 : 1; at < addends.size(); ++at)
    all = binary(addends[at].is_subtracted ? "-" : "+", all, addends[at].value);
  if (starts_with_constant || constant == 0) return all;
  return binary(constant < 0 ? "-" : "+", all, number(std::abs(constant)));
}

}  // namespace tilewright::c
