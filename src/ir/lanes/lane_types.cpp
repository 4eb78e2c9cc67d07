#include "ir/lanes/lane_types.h"

#include <bit>

#include "ir/analysis/pairs.h"
#include "ir/lanes/idioms.h"

namespace tilewright {
namespace {

constexpr int kAll = 64;

Type unsigned_type(int bits) {
  return {Type::Kind::Unsigned, bits};
}

int lane_bits(int bits) {
  return std::clamp(static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits))), 8, kAll);
}

// Reads the same lanes as signed or unsigned.
Expr reinterpreted(Type type, const Expr& value) {
  const bool is_undone = value->kind == ExprKind::Cast && value->operands[0]->type == type;
  return is_undone ? value->operands[0] : expr::cast(type, value);
}

bool has_fixed_type(const std::string& name) {
  static const Names names = {"add_saturated", "subtract_saturated", "average", "multiply_high"};
  return contains(names, name);
}

}  // namespace

bool is_lane_function(const std::string& name) {
  static const Names names = {"lesser", "greater", "absolute", "saturated", "fitting", kScan};
  return contains(names, name) || has_fixed_type(name) || joins_factors(name) ||
         adds_products(name);
}

LaneTypes::LaneTypes(const ValueGraph& graph, const std::vector<std::pair<Id, int>>& results,
                     std::map<Id, std::string> names, std::string loop,
                     const std::map<Id, int>& widened)
    : graph_(graph), names_(std::move(names)), loop_(std::move(loop)), choices_(graph.size()) {
  const auto use = [&](Id id, int bits) {
    ++choices_[id].uses;
    choices_[id].demanded = std::max(choices_[id].demanded, bits);
  };
  for (const auto& [id, bits] : results) use(id, bits);
  for (Id id = graph.size(); id-- > 0;) {
    for (size_t at = 0; choices_[id].uses > 0 && at < graph[id].operands.size(); ++at)
      use(graph[id].operands[at], demand_on(id, at));
  }
  for (Id id = 0; id < graph.size(); ++id) {
    if (choices_[id].uses > 0 && graph[id].varies) choose(id);
    if (widened.contains(id)) choices_[id].bits = widened.at(id);
  }
}

// Whether the low bits of the result follow from those of the operands, or it takes their numbers.
LaneTypes::Role LaneTypes::role_of(Id id) const {
  static const Names wrapping = {"+", "-", "*", "&", "|", "^", "~"};
  const auto& [shape, operands, range, varies] = graph_[id];
  if (operands.empty() || !graph_[id].is_integer() || shape->kind == ExprKind::Load)
    return Role::AsWritten;
  if (shape->name == kScan || joins_factors(shape->name) || adds_products(shape->name))
    return Role::AsWritten;
  if (shape->kind == ExprKind::Select) return Role::Wraps;
  if (!graph_[operands[0]].is_integer() || expr::is_logical(shape)) return Role::AsWritten;
  if (shape->kind == ExprKind::Cast || contains(wrapping, shape->name)) return Role::Wraps;
  if (expr::is_comparison(shape) || is_lane_function(shape->name)) return Role::Exact;
  const int64_t constant = graph_.constant(operands.back()).value_or(0);
  if (shape->kind != ExprKind::Binary || constant <= 0) return Role::AsWritten;
  if (shape->name == "/" || shape->name == "%") return Role::Exact;
  if (constant >= shape->type.bits) return Role::AsWritten;
  return shape->name == "<<" || bits_under_shift(id) ? Role::Wraps : Role::Exact;
}

// For a shift to the right of which only low bits are used, lanes that hold those before the shift,
// where they are narrower than the whole operand needs.
std::optional<int> LaneTypes::bits_under_shift(Id id) const {
  const ValueGraph::Node& node = graph_[id];
  const int64_t count = node.is(">>") ? graph_.constant(node.operands[1]).value_or(0) : 0;
  if (count <= 0 || count >= node.shape->type.bits) return std::nullopt;
  const int bits = lane_bits(choices_[id].demanded + static_cast<int>(count));
  return bits < std::min(narrowest_type(graph_[node.operands[0]].range).bits, node.shape->type.bits)
             ? std::optional(bits)
             : std::nullopt;
}

// The bits of an operand that a mask lets through.
int LaneTypes::mask_bits(Id user, size_t operand) const {
  const ValueGraph::Node& node = graph_[user];
  const int64_t mask = node.is("&") ? graph_.constant(node.operands[1 - operand]).value_or(-1) : -1;
  return lane_bits(static_cast<int>(std::bit_width(static_cast<uint64_t>(mask))));
}

int LaneTypes::demand_on(Id user, size_t operand) const {
  const Expr& shape = graph_[user].shape;
  if (role_of(user) != Role::Wraps || (shape->kind == ExprKind::Select && operand == 0))
    return kAll;
  if (const auto bits = bits_under_shift(user)) return *bits;
  return std::min({choices_[user].demanded, shape->type.bits, mask_bits(user, operand)});
}

// One that holds each operand, and in which none has to be narrowed.
Type LaneTypes::exact_type(Id id) const {
  const ValueGraph::Node& node = graph_[id];
  if (has_fixed_type(node.shape->name)) return node.shape->type;
  ValueRange all = graph_[node.operands[0]].range;
  int bits = 8;
  for (const Id operand : node.operands) {
    all = hull(all, graph_[operand].range);
    bits = std::max(bits, choices_[operand].bits);
  }
  if (node.is("absolute")) all.least = std::min(all.least, -1.0);
  if (node.is("/") || node.is("%")) bits = std::max(bits, 16);
  if (node.is(">>"))
    bits = std::max(bits, lane_bits(static_cast<int>(graph_[node.operands[1]].range.most) + 1));
  const Type type = narrowest_type(all, bits);
  // x86 compares only signed lanes, and shifts unsigned ones best.
  return node.is_truth() || all.least < 0 ? type : unsigned_type(type.bits);
}

void LaneTypes::choose(Id id) {
  const ValueGraph::Node& node = graph_[id];
  Choice& own = choices_[id];
  own.bits = node.shape->type.bits;
  const Role role = role_of(id);
  if (role == Role::Exact) {
    own.bits = exact_type(id).bits;
  } else if (node.is_truth()) {
    own.bits = 8;
    for (const Id operand : node.operands) own.bits = std::max(own.bits, choices_[operand].bits);
  } else if (node.shape->kind == ExprKind::IndexValue && own.demanded < own.bits) {
    own.valid = own.bits = own.demanded;
  }
  if (role != Role::Wraps) return;
  if (const auto bits = bits_under_shift(id)) {
    own.bits = std::max(*bits, choices_[node.operands[0]].bits);
    own.valid = own.demanded;
    return;
  }

  const int enough = narrowest_type(node.range).bits;
  int bits = std::min(enough, own.demanded);
  int valid = kAll;
  for (size_t at = 0; at < node.operands.size(); ++at) {
    const Choice& operand = choices_[node.operands[at]];
    // A choice between constants is as wide as its mask.
    if (node.shape->kind != ExprKind::Select || at != 0 ||
        !(graph_[node.operands[1]].varies || graph_[node.operands[2]].varies))
      bits = std::max(bits, operand.bits);
    if (operand.valid < mask_bits(id, at)) valid = std::min(valid, operand.valid);
  }
  const auto is_power_of_two = [&](Id operand) {
    return std::has_single_bit(static_cast<uint64_t>(graph_.constant(operand).value_or(0)));
  };
  // x86 multiplies no bytes.
  if (node.is("*") && std::ranges::none_of(node.operands, is_power_of_two))
    bits = std::max(bits, 16);
  if (node.is("<<"))
    bits = std::max(bits, lane_bits(static_cast<int>(graph_[node.operands[1]].range.most) + 1));
  own.bits = std::min(bits, own.bits);
  own.valid = valid >= own.bits && enough <= own.bits ? kAll : std::min(valid, own.bits);
  if (own.valid < own.demanded) throw std::logic_error("the lanes lose bits that are needed");
}

std::string LaneTypes::hint_for(Id id) const {
  if (names_.contains(id)) return names_.at(id);
  const Expr& shape = graph_[id].shape;
  return shape->kind == ExprKind::Load ? shape->access.tensor : "value";
}

Expr LaneTypes::named(const std::string& hint, const Expr& value) {
  const std::string name =
      fmt::format("{}#{}", hint.substr(0, hint.find('#')), definitions_.size());
  definitions_.push_back({name, value});
  return expr::load(value->type, {name, {Index::variable(loop_)}});
}

Expr LaneTypes::condition(Id id) {
  const ValueGraph::Node& node = graph_[id];
  if (!node.varies || (node.is_truth() && node.operands.empty())) return node.shape;
  if (node.is_truth()) return compute(id);
  const Expr value = held(id);
  return expr::binary("!=", value, expr::number(value->type, 0));
}

Expr LaneTypes::wrapping(Id id) {
  const auto& [shape, operands, range, varies] = graph_[id];
  const Type type = unsigned_type(choices_[id].bits);
  if (shape->kind == ExprKind::Select) {
    const Expr holds = condition(operands[0]);
    const Expr if_true = as(operands[1], type);
    return expr::select(holds, if_true, as(operands[2], type));
  }
  Expr first = as(operands[0], type);
  if (shape->kind == ExprKind::Cast) return first;
  return operands.size() == 1 ? expr::unary(shape->name, first)
                              : expr::binary(shape->name, first, as(operands[1], type));
}

Expr LaneTypes::compute(Id id) {
  const auto& [shape, operands, range, varies] = graph_[id];
  if (shape->kind == ExprKind::IndexValue)
    return expr::index_value({shape->type.kind, choices_[id].bits}, shape->index);
  if (operands.empty() && shape->kind == ExprKind::Load)
    return expr::cast({shape->type.kind, choices_[id].bits}, shape);
  if (operands.empty()) return shape;
  const Role role = role_of(id);
  if (role == Role::Wraps) return wrapping(id);
  std::vector<Expr> values;
  for (const Id operand : operands) {
    const bool is_test = expr::is_logical(shape) || shape->kind == ExprKind::Load ||
                         (shape->kind == ExprKind::Select && values.empty());
    Type type = role == Role::Exact ? exact_type(id) : shape->operands[values.size()]->type;
    if (shape->kind == ExprKind::Cast && fits(graph_[operand].range, kInt)) type = kInt;
    values.push_back(is_test ? condition(operand) : as(operand, type));
  }
  if (shape->name == kScan) return expr::call(shape->type, kScan, values);
  if (role == Role::AsWritten) return expr::with_operands(shape, values);
  return shape->kind == ExprKind::Call ? expr::call(values[0]->type, shape->name, values)
                                       : expr::binary(shape->name, values[0], values[1]);
}

// In the node's own lanes, which are signed only where its number may be negative.
Expr LaneTypes::held(Id id) {
  const ValueGraph::Node& node = graph_[id];
  const Choice& own = choices_[id];
  if (!known_.contains({id, own.bits})) {
    Expr value = compute(id);
    // A product that fuses stays with its sum.
    if ((own.uses > 1 || names_.contains(id)) && value->fusing == ExprNode::Fusing::Never &&
        value->access.tensor.find('#') == std::string::npos)
      value = named(hint_for(id), value);
    known_[{id, own.bits}] = value;
  }
  const Expr& value = known_.at({id, own.bits});
  if (!node.is_integer()) return value;
  return reinterpreted({node.range.least < 0 ? Type::Kind::Signed : Type::Kind::Unsigned, own.bits},
                       value);
}

Expr LaneTypes::narrowed(Id id, Type type) {
  const auto packed = [&](const char* name, Id value) {
    return expr::call(type, name, {as(value, {Type::Kind::Signed, choices_[id].bits})});
  };
  const Type wide{Type::Kind::Signed, choices_[id].bits};
  const Clamp clamp = as_clamp(graph_, id);
  if (clamp.value != id && clamp.saturates(graph_, type) && fits(graph_[clamp.value].range, wide))
    return packed("saturated", clamp.value);
  if (choices_[id].valid == kAll && fits(graph_[id].range, type)) return packed("fitting", id);
  return expr::cast(type, held(id));
}

Expr LaneTypes::as(Id id, Type type) {
  const ValueGraph::Node& node = graph_[id];
  if (!node.varies) return expr::cast(type, node.shape);
  if (node.is_truth())
    return expr::select(condition(id), expr::number(type, 1), expr::number(type, 0));
  const Choice& own = choices_[id];
  if (!node.is_integer() || type.bits == own.bits) return reinterpreted(type, held(id));
  if (!known_.contains({id, type.bits})) {
    Expr value = type.bits < own.bits ? narrowed(id, type) : expr::cast(type, held(id));
    if (own.uses > 1) value = named(hint_for(id), value);
    known_[{id, type.bits}] = value;
  }
  return reinterpreted(type, known_.at({id, type.bits}));
}

}  // namespace tilewright
