#include "frontend/mlir/graph/value.h"

#include <bit>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "frontend/mlir/graph/arithmetic.h"
#include "ir/core/affine.h"

namespace tilewright::graph {
namespace {

// The product of two such numbers fits.
bool is_small(int64_t number) {
  return number > INT32_MIN && number <= INT32_MAX;
}

bool is_comparison(const std::string& op) {
  return contains(Names{"<", "<=", ">", ">=", "==", "!="}, op);
}

Value made(Node node) {
  constexpr int64_t kLargestSize = 1'000'000;
  node.size = 1;
  for (const Value& operand : node.operands) node.size += operand->size;
  node.size = std::min(node.size, kLargestSize);
  return std::make_shared<const Node>(std::move(node));
}

Value folded(const Node& node) {
  std::vector<Number> numbers;
  for (const Value& operand : node.operands) {
    const auto number = constant_of(operand);
    if (!number) return made(node);
    numbers.push_back(*number);
  }
  const Operation operation = operation_of(node);
  return operation ? literal(node.type, operation(numbers.front(), numbers.back())) : made(node);
}

Value on_indices(const std::string& op, const Index& left, const Index& right) {
  if (may_wrap(left) || may_wrap(right)) return nullptr;
  if (op == "+" || op == "-" || op == "*") {
    const Index result = op == "*" ? left * right : op == "+" ? left + right : left - right;
    return may_wrap(result) ? nullptr : index_value(result);
  }
  if (op == "min") return index_value(min(left, right));
  if (op == "max") return index_value(max(left, right));
  const auto distance = (left - right).constant();
  if (!distance || !is_comparison(op) || left.constant()) return nullptr;
  return binary(op, integer(kLong, *distance), integer(kLong, 0));
}

Value rebuilt(const Node& node, const Values& operands) {
  if (node.kind == Kind::Load) return load(node.type, node.name, operands);
  if (node.kind == Kind::Operator)
    return operands.size() == 1 ? unary(node.name, operands[0])
                                : binary(node.name, operands[0], operands[1]);
  if (node.name == "select")
    return (node.is_branch ? branch : select)(operands[0], operands[1], operands[2]);
  Node other = node;
  other.operands = operands;
  return operands.size() == 2 ? call(node.name, operands) : folded(other);
}

bool are_same(const Value& left, const Value& right,
              std::set<std::pair<const Node*, const Node*>>& known) {
  if (left == right) return true;
  if (left->kind != right->kind || left->type != right->type || left->name != right->name ||
      left->size != right->size || left->index != right->index ||
      left->number.integer != right->number.integer ||
      std::bit_cast<uint64_t>(left->number.real) != std::bit_cast<uint64_t>(right->number.real))
    return false;
  return !known.emplace(left.get(), right.get()).second ||
         std::ranges::equal(left->operands, right->operands,
                            [&](const Value& a, const Value& b) { return are_same(a, b, known); });
}

// As `maximumf` does when it is written out, and what tests its operands to have a defined result.
bool repeats_operands(const Node& node) {
  if (node.kind == Kind::Call && node.operands.size() == 2) return true;
  if (node.type.is_float() || node.operands.empty()) return false;
  return contains(Names{"/", "%", "<<", ">>"}, node.name) ||
         (node.name == type_name(node.type) && node.operands[0]->type.is_float());
}

}  // namespace

std::string type_name(Type type) {
  return type == kTruth ? "bool" : type.name();
}

Type computed_as(Type type) {
  return type.is_storage() ? kFloat : type;
}

Value literal(Type type, Number number) {
  if (type == kLong && is_small(number.integer))
    return made({.kind = Kind::Index, .type = kLong, .index = number.integer});
  return made({.type = computed_as(type), .number = fitted(computed_as(type), number)});
}

Value real(Type type, double number) {
  return literal(type, {.real = number});
}

Value integer(Type type, int64_t number) {
  return literal(type, {static_cast<double>(number), number});
}

Value index_value(const Index& index) {
  if (index.constant()) return integer(kLong, index.offset());
  return made({.kind = Kind::Index, .type = kLong, .index = index});
}

Values index_values(const std::vector<Index>& indices) {
  return mapped(indices, index_value);
}

Value scalar(Type type, const std::string& name) {
  return made({Kind::Scalar, computed_as(type), name});
}

Value running(Type type, const std::string& name) {
  return made({Kind::Running, computed_as(type), name});
}

Value load(Type type, const std::string& tensor, Values subscripts) {
  return made({Kind::Load, computed_as(type), tensor, std::move(subscripts)});
}

Value unary(const std::string& op, const Value& operand) {
  if (op == "!" && operand->kind == Kind::Operator && operand->name == "!")
    return operand->operands[0];
  return folded({Kind::Operator, operand->type, op, {operand}});
}

Value binary(const std::string& op, const Value& left, const Value& right) {
  if (left->kind == Kind::Index && right->kind == Kind::Index) {
    if (Value known = on_indices(op, left->index, right->index)) return known;
  }
  if (op == "&&" || op == "||") {
    for (const auto& [one, other] : {std::pair(left, right), {right, left}}) {
      if (const auto truth = constant_of(one))
        return (truth->integer != 0) == (op == "&&") ? other : one;
    }
  }
  return folded({Kind::Operator, is_comparison(op) ? kTruth : left->type, op, {left, right}});
}

Value call(const std::string& function, Values operands) {
  if (operands.size() == 2 && operands[0]->kind == Kind::Index &&
      operands[1]->kind == Kind::Index) {
    if (Value known = on_indices(function, operands[0]->index, operands[1]->index)) return known;
  }
  const Type type = operands.front()->type;
  return folded({Kind::Call, type, function, std::move(operands)});
}

Value select(const Value& condition, const Value& if_true, const Value& if_false) {
  if (const auto truth = constant_of(condition)) return truth->integer != 0 ? if_true : if_false;
  const std::string op = condition->kind == Kind::Operator ? condition->name : "";
  if (op == "!") return select(condition->operands[0], if_false, if_true);
  const auto arms = indices_of({if_true, if_false});
  const auto sides = indices_of(condition->operands);
  if (arms && sides && (op.starts_with('<') || op.starts_with('>'))) {
    const Index lead = op.starts_with('<') ? (*sides)[0] - (*sides)[1] : (*sides)[1] - (*sides)[0];
    if (lead == (*arms)[0] - (*arms)[1]) return call("min", {if_true, if_false});
    if (lead == (*arms)[1] - (*arms)[0]) return call("max", {if_true, if_false});
  }
  return made({Kind::Call, if_true->type, "select", {condition, if_true, if_false}});
}

Value branch(const Value& condition, const Value& if_true, const Value& if_false) {
  Node node = *select(condition, if_true, if_false);
  if (constant_of(condition) || node.name != "select") return select(condition, if_true, if_false);
  node.is_branch =
      !nodes_of(if_true, Kind::Load).empty() || !nodes_of(if_false, Kind::Load).empty();
  return made(node);
}

bool may_wrap(const Index& index, size_t factors) {
  // A size has at most 40 bits, and no machine has the memory for two factors of 28.
  constexpr int64_t kLargestStep = int64_t{1} << 22U;
  constexpr int64_t kLargestOfProducts = 128;
  return std::abs(index.offset()) > INT32_MAX ||
         std::ranges::any_of(index.terms(), [&](const Index::Term& term) {
           const auto has_wrapping_part = [&](const auto& factor) {
             return std::ranges::any_of(factor->operands,
                                        [&](const Index& own) { return may_wrap(own, factors); });
           };
           return term.factors.size() > factors ||
                  std::ranges::any_of(term.factors, has_wrapping_part) ||
                  std::abs(term.coefficient) >
                      (term.factors.size() == 1 || factors > 2 ? kLargestStep : kLargestOfProducts);
         });
}

Value converted(Type type, const Value& operand) {
  if (operand->type == type) return operand;
  return folded({Kind::Call, computed_as(type), type_name(type), {operand}});
}

std::optional<Number> constant_of(const Value& value) {
  if (value->kind == Kind::Literal) return value->number;
  if (value->kind != Kind::Index || !value->index.constant()) return std::nullopt;
  return Number{.integer = value->index.offset()};
}

std::optional<Index> index_of(const Value& value) {
  if (value->kind == Kind::Index) return value->index;
  if (value->kind == Kind::Literal && value->type == kLong) return value->number.integer;
  return std::nullopt;
}

std::optional<std::vector<Index>> indices_of(const Values& subscripts) {
  std::vector<Index> all;
  for (const Value& subscript : subscripts) {
    if (subscript->kind != Kind::Index) return std::nullopt;
    all.push_back(subscript->index);
  }
  return all;
}

bool same(const Value& left, const Value& right) {
  std::set<std::pair<const Node*, const Node*>> known;
  return are_same(left, right, known);
}

bool same(const Values& left, const Values& right) {
  return std::ranges::equal(left, right, [](const Value& a, const Value& b) { return same(a, b); });
}

Values nodes_of(const Value& value) {
  Values all;
  std::unordered_set<const Node*> seen;
  const std::function<void(const Value&)> visit = [&](const Value& node) {
    if (!seen.insert(node.get()).second) return;
    std::ranges::for_each(node->operands, std::cref(visit));
    all.push_back(node);
  };
  if (value) visit(value);
  return all;
}

Values nodes_of(const Value& value, Kind kind) {
  return filtered(nodes_of(value), [&](const Value& node) { return node->kind == kind; });
}

bool uses(const Value& value, const std::string& variable) {
  return std::ranges::any_of(nodes_of(value),
                             [&](const Value& node) { return node->index.uses(variable); });
}

bool can_fill(const Value& value) {
  constexpr int64_t kLongest = 8;
  return value->size <= kLongest && nodes_of(value, Kind::Load).empty();
}

bool needs_loop(const Value& value) {
  constexpr double kMostWritten = 1000;
  constexpr double kCopies = 7;
  const auto gathers = [](const Value& load) { return !indices_of(load->operands); };
  std::unordered_map<const Node*, double> written;  // For the nodes that use the running value.
  for (const Value& node : nodes_of(value)) {
    const auto runs = [&](const Value& own) { return written.contains(own.get()); };
    if (node->kind != Kind::Running && std::ranges::none_of(node->operands, runs)) continue;
    if (node->is_branch && runs(node->operands[0]) &&
        std::ranges::any_of(nodes_of(node, Kind::Load), gathers))
      return true;
    const double copies = repeats_operands(*node) ? kCopies : 1;
    double size = 1;
    for (const Value& own : node->operands)
      size += copies * (runs(own) ? written.at(own.get()) : 1);
    if (size > kMostWritten) return true;
    written[node.get()] = size;
  }
  return false;
}

bool has_affine_indices(const Value& value) {
  return std::ranges::all_of(nodes_of(value),
                             [](const Value& node) { return is_affine(node->index); });
}

bool hides_bounds(const Value& value) {
  return std::ranges::any_of(
      nodes_of(value), [](const Value& own) { return own->is_branch && !has_affine_indices(own); });
}

Value rewritten(const Value& value, const std::function<Value(const Value&)>& replacement) {
  std::unordered_map<const Node*, Value> done;
  for (const Value& node : nodes_of(value)) {
    const Values operands =
        mapped(node->operands, [&](const Value& own) { return done.at(own.get()); });
    const Value current = operands == node->operands ? node : rebuilt(*node, operands);
    // What folded into one of its operands has had its turn.
    const Value other = contains(operands, current) ? nullptr : replacement(current);
    done[node.get()] = other ? other : current;
  }
  return done[value.get()];
}

Value with_indices(const Value& value, const std::function<Index(const Index&)>& replacement) {
  std::unordered_map<const Node*, Value> done;
  for (const Value& node : nodes_of(value)) {
    const Values operands =
        mapped(node->operands, [&](const Value& own) { return done.at(own.get()); });
    done[node.get()] = node->kind == Kind::Index    ? index_value(replacement(node->index))
                       : operands == node->operands ? node
                                                    : rebuilt(*node, operands);
  }
  return done[value.get()];
}

Value with_data(const Index& index, const std::map<std::string, Value>& data) {
  static const std::map<Index::Kind, std::string> functions = {{Index::Kind::FloorDiv, "floor_div"},
                                                               {Index::Kind::CeilDiv, "ceil_div"},
                                                               {Index::Kind::Mod, "floor_mod"},
                                                               {Index::Kind::Min, "min"},
                                                               {Index::Kind::Max, "max"}};
  Index rest = index;
  Value sum;
  for (const Index::Term& term : index.terms()) {
    const Names variables = Index(term).variables();
    if (without(variables, keys_of(data)) == variables) continue;
    rest = rest - Index(term);
    Value product = term.coefficient == 1 ? nullptr : index_value(term.coefficient);
    for (const auto& factor : term.factors) {
      const Value own = !factor->operands.empty()
                            ? call(functions.at(factor->kind),
                                   mapped(factor->operands,
                                          [&](const Index& part) { return with_data(part, data); }))
                        : data.contains(factor->text) ? data.at(factor->text)
                                                      : index_value(Index::variable(factor->text));
      product = product ? binary("*", product, own) : own;
    }
    sum = sum ? binary("+", sum, product) : product;
  }
  if (!sum) return index_value(rest);
  return rest == 0 ? sum : binary("+", sum, index_value(rest));
}

Value substituted(const Value& value, const IndexValues& values) {
  return with_indices(value, [&](const Index& index) { return index.substitute(values); });
}

}  // namespace tilewright::graph
