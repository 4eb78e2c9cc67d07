#include "ir/core/expr.h"

#include <array>
#include <bit>
#include <string_view>
#include <tuple>

#include "support/error.h"

namespace tilewright {

bool Access::uses(const std::string& variable) const {
  return std::ranges::any_of(subscripts, [&](const Index& index) { return index.uses(variable); });
}

std::string Access::text() const {
  std::string text = tensor;
  for (const Index& subscript : subscripts) text += "[" + subscript.text() + "]";
  return text;
}

namespace expr {
namespace {

constexpr std::array<std::string_view, 6> kComparisons = {"<", "<=", ">", ">=", "==", "!="};
constexpr std::array<std::string_view, 3> kLogicalOperators = {"&&", "||", "!"};

Expr make(ExprNode node) {
  node.size = 1;
  for (const Expr& operand : node.operands) node.size += operand->size;
  if (node.size > kMaxSize)
    refuse(Reason::Limit, "an expression has more than {} operations", kMaxSize);
  return std::make_shared<const ExprNode>(std::move(node));
}

Type result_type(const std::string& op, const Expr& first) {
  return contains(kComparisons, op) || contains(kLogicalOperators, op) ? kInt : first->type;
}

void collect(const Expr& node, std::vector<Expr>& all) {
  all.push_back(node);
  for (const Expr& operand : node->operands) collect(operand, all);
}

std::string operand_text(const Expr& node) {
  const bool compound = node->kind == ExprKind::Binary || node->kind == ExprKind::IndexValue;
  return compound ? "(" + text(node) + ")" : text(node);
}

}  // namespace

Expr real(Type type, double value) {
  return make({.kind = ExprKind::Literal, .type = type, .real = value});
}

Expr integer(Type type, int64_t value) {
  // Keep the low bits, and extend them by the type's sign.
  const auto unused = static_cast<unsigned>(64 - type.bits);
  const uint64_t high = static_cast<uint64_t>(value) << unused;
  value = type.kind == Type::Kind::Signed ? static_cast<int64_t>(high) >> unused
                                          : static_cast<int64_t>(high >> unused);
  return make({.kind = ExprKind::Literal, .type = type, .integer = value});
}

Expr scalar(Type type, const std::string& name) {
  return make({.kind = ExprKind::Scalar, .type = type, .name = name});
}

Expr number(Type type, int64_t value) {
  return type.is_float() ? real(type, static_cast<double>(value)) : integer(type, value);
}

Expr index_value(Type type, const Index& index) {
  return make({.kind = ExprKind::IndexValue, .type = type, .index = index});
}

Expr load(Type type, const Access& access) {
  return make({.kind = ExprKind::Load, .type = type, .access = access});
}

Expr unary(const std::string& op, const Expr& operand) {
  return make({.kind = ExprKind::Unary,
               .type = result_type(op, operand),
               .name = op,
               .operands = {operand}});
}

Expr binary(const std::string& op, const Expr& left, const Expr& right) {
  return make({.kind = ExprKind::Binary,
               .type = result_type(op, left),
               .name = op,
               .operands = {left, right}});
}

Expr cast(Type type, const Expr& operand) {
  if (operand->type == type) return operand;
  if (operand->kind == ExprKind::Literal && !operand->type.is_float() &&
      !operand->type.is_storage()) {
    if (!type.is_float()) return integer(type, operand->integer);
    constexpr int64_t kExactInFloat = 1 << 24;
    if (operand->integer >= 0 && operand->integer <= kExactInFloat) {
      return real(type, static_cast<double>(operand->integer));
    }
  }
  return make({.kind = ExprKind::Cast, .type = type, .operands = {operand}});
}

Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  return make({.kind = ExprKind::Select,
               .type = if_true->type,
               .operands = {condition, if_true, if_false}});
}

Expr call(Type type, const std::string& function, const std::vector<Expr>& arguments) {
  return make({.kind = ExprKind::Call, .type = type, .name = function, .operands = arguments});
}

Expr with_operands(const Expr& node, const std::vector<Expr>& operands) {
  if (operands == node->operands) return node;
  ExprNode copy = *node;
  copy.operands = operands;
  return make(std::move(copy));
}

bool is_comparison(const Expr& node) {
  return node->kind == ExprKind::Binary && contains(kComparisons, node->name);
}

bool is_logical(const Expr& node) {
  return contains(kLogicalOperators, node->name);
}

bool steers_loop(const Expr& node) {
  return node->kind == ExprKind::Binary &&
         (node->name == kOpenExit || node->name == kEarlyExit || node->name == kPick);
}

Expr gather(const std::vector<Expr>& operands) {
  return make({.kind = ExprKind::Gather, .type = operands.front()->type, .operands = operands});
}

bool may_trap(const Expr& node) {
  if (node->kind == ExprKind::Gather || steers_loop(node)) return true;
  if (node->type.is_float() || (node->name != "/" && node->name != "%")) return false;
  const ExprNode& divisor = *node->operands[1];
  return divisor.kind != ExprKind::Literal || divisor.integer <= 0;
}

bool may_overflow(const Expr& node) {
  static const Names operators = {"+", "-", "*", "<<"};
  return node->type.kind == Type::Kind::Signed && contains(operators, node->name);
}

std::vector<Expr> nodes(const Expr& root) {
  std::vector<Expr> all;
  collect(root, all);
  return all;
}

std::vector<Access> loads(const Expr& root) {
  std::vector<Access> accesses;
  for (const Expr& node : nodes(root)) {
    if (node->kind == ExprKind::Load) add_once(accesses, node->access);
  }
  return accesses;
}

bool uses(const Expr& root, const std::string& variable) {
  return root->index.uses(variable) || root->access.uses(variable) ||
         std::ranges::any_of(root->operands,
                             [&](const Expr& node) { return uses(node, variable); });
}

Expr rewrite(const Expr& root, const std::function<Expr(const Expr&)>& replacement) {
  if (Expr other = replacement(root)) return other;
  return with_operands(
      root, mapped(root->operands, [&](const Expr& node) { return rewrite(node, replacement); }));
}

Access substitute(Access access, const IndexValues& values) {
  for (Index& subscript : access.subscripts) subscript = subscript.substitute(values);
  return access;
}

Expr with_accesses(const Expr& root, const std::function<Access(const Access&)>& replacement) {
  return rewrite(root, [&](const Expr& node) -> Expr {
    if (node->kind != ExprKind::Load) return nullptr;
    return with_operands(load(node->type, replacement(node->access)),
                         mapped(node->operands, [&](const Expr& guard) {
                           return with_accesses(guard, replacement);
                         }));
  });
}

Expr substitute(const Expr& root, const IndexValues& values) {
  const Expr moved =
      with_accesses(root, [&](const Access& access) { return substitute(access, values); });
  return rewrite(moved, [&](const Expr& node) -> Expr {
    if (node->kind != ExprKind::IndexValue) return nullptr;
    return index_value(node->type, node->index.substitute(values));
  });
}

bool same(const Expr& left, const Expr& right) {
  const auto fields = [](const ExprNode& node) {
    return std::tie(node.kind, node.fusing, node.type, node.name, node.integer, node.index,
                    node.access);
  };
  return fields(*left) == fields(*right) &&
         std::bit_cast<uint64_t>(left->real) == std::bit_cast<uint64_t>(right->real) &&
         std::ranges::equal(left->operands, right->operands, same);
}

std::string literal_text(const ExprNode& literal) {
  if (literal.type.kind == Type::Kind::Signed) return std::to_string(literal.integer);
  if (!literal.type.is_float()) return std::to_string(static_cast<uint64_t>(literal.integer));
  const std::string digits = literal.type.bits == 32
                                 ? fmt::format("{}", static_cast<float>(literal.real))
                                 : fmt::format("{}", literal.real);
  return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

std::string text(const Expr& root) {
  const std::vector<Expr>& operands = root->operands;
  switch (root->kind) {
    case ExprKind::Literal:
      return literal_text(*root);
    case ExprKind::Scalar:
      return root->name;
    case ExprKind::IndexValue:
      return root->index.text();
    case ExprKind::Load:
      if (operands.empty()) return root->access.text();
      return fmt::format("({} if {})", root->access.text(), text(operands[0]));
    case ExprKind::Unary:
      return root->name + operand_text(operands[0]);
    case ExprKind::Binary:
      return joined(mapped(operands, operand_text), " " + root->name + " ");
    case ExprKind::Cast:
      return fmt::format("{}({})", root->type.name(), text(operands[0]));
    case ExprKind::Select:
      return fmt::format("select({})", joined(mapped(operands, text)));
    case ExprKind::Call:
      return fmt::format("{}({})", root->name, joined(mapped(operands, text)));
    case ExprKind::Gather: {
      const std::string element =
          fmt::format("{}[{}{}]", text(operands[0]), text(operands[1]),
                      operands[2]->index == 0 ? "" : " + " + operand_text(operands[2]));
      return operands[3]->operands.empty()
                 ? element
                 : fmt::format("({} if {})", element, text(operands[3]->operands[0]));
    }
  }
  throw std::logic_error("unknown kind of expression");
}

}  // namespace expr
}  // namespace tilewright
