#include "ir/lanes/value_graph.h"

#include "ir/lanes/idioms.h"

namespace tilewright {

using Id = ValueGraph::Id;

Expr binary_shape(const std::string& op, Type type) {
  return expr::binary(op, expr::number(type, 0), expr::number(type, 0));
}

Id ValueGraph::insert(const std::string& key, Node node) {
  const auto [found, is_new] = known_.emplace(key, nodes_.size());
  if (is_new) nodes_.push_back(std::move(node));
  return found->second;
}

Id ValueGraph::leaf(const Expr& value, const std::optional<ValueRange>& range) {
  // The text shows neither types nor which products fuse.
  std::string key = expr::text(value);
  for (const Expr& node : expr::nodes(value))
    key += fmt::format(" {} {}", node->type.name(), static_cast<int>(node->fusing));
  return insert(key, {value, {}, range.value_or(range_of(value)), expr::uses(value, loop_)});
}

Id ValueGraph::add(const Expr& shape, const std::vector<Id>& operands, ValueRange range) {
  if (!fits(range, shape->type)) range = range_of(shape->type);
  if (range.least == range.most) return integer(shape->type, static_cast<int64_t>(range.least));
  std::string key =
      fmt::format("#{} {} {} {} {}", static_cast<int>(shape->kind), shape->name, shape->type.name(),
                  static_cast<int>(shape->fusing), shape->access.text());
  for (const Id operand : operands) key += fmt::format(" {}", operand);
  return insert(key, {shape, operands, range, true});
}

Id ValueGraph::binary(const std::string& op, Type type, Id left, Id right) {
  return apply(binary_shape(op, type), {left, right});
}

std::optional<int64_t> ValueGraph::constant(Id id) const {
  const Node& node = nodes_[id];
  if (!node.is_integer() || node.range.least != node.range.most) return std::nullopt;
  return static_cast<int64_t>(node.range.least);
}

bool ValueGraph::is_exact(Id id) const {
  const Node& node = nodes_[id];
  return fits(unwrapped(node.shape, node.operands), node.shape->type);
}

ValueRange ValueGraph::unwrapped(const Expr& shape, const std::vector<Id>& operands) const {
  return range_of(shape, mapped(operands, [&](Id id) { return nodes_[id].range; }));
}

// Past the ends of `range`, all limits compare alike. So narrow lanes can hold any limit.
Id ValueGraph::near(Id limit, const ValueRange& range) {
  const Node node = nodes_[limit];
  if (node.varies || !fits({range.least - 1, range.most + 1}, kInt)) return limit;
  const auto clamped = [&](double end) { return std::clamp(end, range.least - 1, range.most + 1); };
  const ValueRange kept{clamped(node.range.least), clamped(node.range.most)};
  const Type type = node.shape->type;
  if (!fits(kept, type)) return limit;
  const Expr least = expr::integer(type, static_cast<int64_t>(kept.least));
  const Expr most = expr::integer(type, static_cast<int64_t>(kept.most));
  if (kept.least == kept.most) return leaf(least);
  Expr value = node.shape;
  if (node.range.most > kept.most)
    value = expr::select(expr::binary(">", node.shape, most), most, value);
  if (node.range.least < kept.least)
    value = expr::select(expr::binary("<", node.shape, least), least, value);
  return leaf(value, kept);
}

// Between integers, leaves `<`, `<=`, `==` and `!=`.
Id ValueGraph::compare(const Expr& shape, std::vector<Id> operands) {
  std::string op = shape->name;
  if (op.front() == '>') {
    op.front() = '<';
    std::swap(operands[0], operands[1]);
  }
  const ValueRange left = nodes_[operands[0]].range;
  const ValueRange right = nodes_[operands[1]].range;
  const double gap = op == "<" ? 1 : 0;
  if (op.front() == '<' && fits(left, kInt) && fits(right, kInt)) {
    if (left.most + gap <= right.least) return integer(kInt, 1);
    if (left.least + gap > right.most) return integer(kInt, 0);
  }
  for (const size_t side : {0, 1}) {
    const ValueRange other = side == 0 ? right : left;
    if (!constant(operands[side]) &&
        narrowest_type(side == 0 ? left : right).bits > narrowest_type(other, 16).bits)
      operands[side] = near(operands[side], other);
  }
  return add(binary_shape(op, shape->operands[0]->type), operands, {0, 1});
}

// The operand that an integer operation passes on.
std::optional<Id> ValueGraph::folded(const Expr& shape, const std::vector<Id>& operands) {
  const Node first = nodes_[operands.front()];
  if (shape->kind == ExprKind::Cast && first.is_integer() && fits(first.range, shape->type))
    return operands.front();
  // CPUs convert floats to integers of 32 bits or more.
  if (shape->kind == ExprKind::Cast && !first.is_integer() && shape->type.bits < kInt.bits) {
    const Expr whole = expr::cast(kInt, shape->operands.front());
    return apply(expr::cast(shape->type, whole), {apply(whole, operands)});
  }
  if (shape->kind != ExprKind::Binary) return std::nullopt;
  static const std::map<std::string, int64_t> neutral = {{"+", 0}, {"*", 1}, {"|", 0}, {"^", 0}};
  static const Names at_zero = {"-", "<<", ">>"};
  for (const size_t side : {0, 1}) {
    if (neutral.contains(shape->name) && constant(operands[side]) == neutral.at(shape->name))
      return operands[1 - side];
  }
  if (contains(at_zero, shape->name) && constant(operands[1]) == 0) return operands[0];
  return std::nullopt;
}

Id ValueGraph::apply(const Expr& shape, std::vector<Id> operands) {
  if (shape->kind == ExprKind::Select) {
    if (const auto holds = constant(operands[0])) return operands[*holds != 0 ? 1 : 2];
    if (operands[1] == operands[2]) return operands[1];
  }
  const bool is_load = shape->kind == ExprKind::Load;
  if (!(is_load && shape->access.uses(loop_)) &&
      std::ranges::none_of(operands, [&](Id id) { return nodes_[id].varies; })) {
    std::vector<Expr> values;
    values.reserve(operands.size());
    for (const Id id : operands)
      values.push_back(expr::cast(shape->operands[values.size()]->type, nodes_[id].shape));
    const ValueRange range = unwrapped(shape, operands);
    if (!fits(range, shape->type)) return leaf(expr::with_operands(shape, values));
    return range.least == range.most ? integer(shape->type, static_cast<int64_t>(range.least))
                                     : leaf(expr::with_operands(shape, values), range);
  }
  if (expr::is_comparison(shape) && !shape->operands[0]->type.is_float())
    return compare(shape, operands);
  if (!shape->type.is_float() && !is_load) {
    if (const auto same = folded(shape, operands)) return *same;
    if (const auto idiom = as_idiom(*this, shape, operands)) return *idiom;
  }
  return add(shape, operands, unwrapped(shape, operands));
}

}  // namespace tilewright
