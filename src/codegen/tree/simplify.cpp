#include "codegen/tree/simplify.h"

#include <span>

namespace tilewright::c {
namespace {

using Kind = Expr::Kind;

// Of two arguments that differ by a constant, only one can win.
void add_candidates(const std::string& function, const Expr& value, std::vector<Sum>& all) {
  if (value.is(Kind::Call, function)) {
    for (const Expr& own : value.operands()) add_candidates(function, own, all);
    return;
  }
  const Sum sum(value);
  const auto rival = std::ranges::find(all, sum.addends, &Sum::addends);
  if (rival == all.end()) {
    all.push_back(sum);
  } else if ((sum.constant > rival->constant) == (function == "tw_max")) {
    *rival = sum;
  }
}

Expr folded_extremum(const Expr& node) {
  std::vector<Sum> candidates;
  add_candidates(node.name(), node, candidates);
  Expr all = candidates.front().value();
  for (const Sum& own : std::span(candidates).subspan(1))
    all = call(node.name(), {all, own.value()});
  return all;
}

std::optional<bool> compared(const std::string& op, int64_t left, int64_t right) {
  if (op == "==" || op == "!=") return (left == right) == (op == "==");
  if (op == "<" || op == ">=") return (left < right) == (op == "<");
  if (op == ">" || op == "<=") return (left > right) == (op == ">");
  return std::nullopt;
}

// A Number is never the operand of a float, so a sum that holds one may be reordered.
Expr folded_binary(const Expr& node) {
  const std::string& op = node.name();
  const auto left = node[0].constant();
  const auto right = node[1].constant();

  if (!left && !right) return node;
  if (op == "+" || op == "-") return Sum(node).value();
  if (op == "*" && (left == 0 || right == 0)) return number(0);
  if (op == "*" && (left == 1 || right == 1)) return node[left == 1 ? 1 : 0];
  // C would multiply two small literals as ints.
  if (int64_t product = 0;
      op == "*" && left && right && !__builtin_mul_overflow(*left, *right, &product))
    return number(product);
  const auto holds = left && right ? compared(op, *left, *right) : std::nullopt;
  return holds ? number(*holds ? 1 : 0) : node;
}

Expr folded(const Expr& node) {
  if (node.kind() == Kind::Binary) return folded_binary(node);
  if (node.is(Kind::Call, "tw_max") || node.is(Kind::Call, "tw_min")) return folded_extremum(node);
  if (node.is(Kind::Call, "tw_floor_div") && node[1].constant() == 1) return node[0];
  return node;
}

// True where a statement there assigns or declares it.
bool changes(std::span<const Stmt> body, const std::string& name) {
  return std::ranges::any_of(body, [&](const Stmt& own) {
    return own.assigned() == name || own.declares == name || changes(own.body, name) ||
           changes(own.otherwise, name);
  });
}

void substitute(std::span<Stmt> body, const std::string& name, const Expr& value) {
  for (Stmt& own : body) {
    for (Expr& operand : own.operands) {
      if (!operand.uses(name)) continue;
      operand = rewritten(
          operand, [&](const Expr& node) { return node.is(Kind::Variable, name) ? value : node; });
    }
    substitute(own.body, name, value);
    substitute(own.otherwise, name, value);
  }
}

// A constant stays where its name gives a product the type of an index.
bool is_copy(const Stmt& statement, std::span<const Stmt> rest) {
  if (statement.kind != Stmt::Kind::Declare || statement.label != "const tw_index" ||
      statement.operands.size() != 1 || changes(rest, statement.declares))
    return false;
  const Expr& value = statement.operands.front();
  return value.constant() == 0 || (value.kind() == Kind::Variable && !changes(rest, value.name()));
}

bool declares_any(const Body& body) {
  return contains(mapped(body, &Stmt::kind), Stmt::Kind::Declare);
}

std::optional<int64_t> status_of(const Stmt& own) {
  const bool leaves = own.kind == Stmt::Kind::If && own.otherwise.empty() && own.body.size() == 1 &&
                      own.body[0].kind == Stmt::Kind::Return;
  return leaves ? own.body[0].operands[0].constant() : std::nullopt;
}

// The inside of a loop or a branch is a scope already.
Body as_scope(Body body) {
  body = simplified(std::move(body));
  return body.size() == 1 && body.front().kind == Stmt::Kind::Block ? body.front().body : body;
}

}  // namespace

Expr simplified(const Expr& expression) {
  return rewritten(expression, folded);
}

Body simplified(Body body) {
  Body result;
  for (size_t at = 0; at < body.size(); ++at) {
    Stmt& own = body[at];
    for (Expr& operand : own.operands) operand = simplified(operand);
    if (const auto rest = std::span(body).subspan(at + 1); is_copy(own, rest)) {
      substitute(rest, own.declares, own.operands.front());
      continue;
    }
    own.body = as_scope(std::move(own.body));
    own.otherwise = as_scope(std::move(own.otherwise));
    if (own.kind == Stmt::Kind::If && own.operands[0].constant())
      own = block(own.operands[0].constant() != 0 ? own.body : own.otherwise);
    const bool has_directive = !result.empty() && result.back().kind == Stmt::Kind::OpenMp;
    if (own.kind == Stmt::Kind::Block && !has_directive && !declares_any(own.body)) {
      append(result, own.body);
    } else if (!result.empty() && status_of(own) && status_of(own) == status_of(result.back())) {
      result.back().operands[0] = binary("||", result.back().operands[0], own.operands[0]);
    } else {
      result.push_back(std::move(own));
    }
  }
  return result;
}

}  // namespace tilewright::c
