#include "ir/lanes/idioms.h"

#include <bit>

namespace tilewright {
namespace {

using Id = ValueGraph::Id;
using GraphNode = ValueGraph::Node;

constexpr Type kU8{Type::Kind::Unsigned, 8};
constexpr Type kI8{Type::Kind::Signed, 8};
constexpr Type kU16{Type::Kind::Unsigned, 16};
constexpr Type kI16{Type::Kind::Signed, 16};

class Idioms {
 public:
  Idioms(ValueGraph& graph, Type type) : graph_(graph), type_(type) {}

  std::optional<Id> choice(Id condition, Id if_true, Id if_false) {
    const GraphNode test = graph_[condition];
    if ((!test.is("<") && !test.is("<=")) || !graph_[test.operands[0]].is_integer())
      return std::nullopt;
    const Id left = test.operands[0];
    const Id right = test.operands[1];
    if (if_true == left && if_false == right) return extremum(false, left, right);
    if (if_true == right && if_false == left) return extremum(true, left, right);
    if (is_difference(if_true, right, left) && is_difference(if_false, left, right))
      return distance(left, right);
    const int64_t strict = test.is("<") ? 1 : 0;
    if (const auto limit = graph_.constant(right))
      return at_threshold(left, *limit - strict, if_true, if_false);
    if (const auto limit = graph_.constant(left))
      return at_threshold(right, *limit + strict - 1, if_false, if_true);
    return std::nullopt;
  }

  // `least <= value && value <= most` takes one comparison, once `least` is moved to the lowest
  // value of the lanes.
  std::optional<Id> within(Id lower, Id upper) {
    const GraphNode first = graph_[lower];
    const GraphNode second = graph_[upper];
    const auto is_bound = [&](const GraphNode& test, size_t side) {
      return (test.is("<") || test.is("<=")) && graph_.constant(test.operands[side]);
    };
    if (!is_bound(first, 0) || !is_bound(second, 1) || first.operands[1] != second.operands[0])
      return std::nullopt;
    const Id value = first.operands[1];
    const ValueRange range = graph_[value].range;
    const ValueRange kept{graph_[first.operands[0]].range.least + (first.is("<") ? 1 : 0),
                          graph_[second.operands[1]].range.most - (second.is("<") ? 1 : 0)};
    const Type type{Type::Kind::Signed, narrowest_type(range).bits};
    if (type.bits >= kInt.bits || kept.least < range.least || kept.most > range.most ||
        kept.least > kept.most)
      return std::nullopt;
    const double offset = range_of(type).least - kept.least;
    const Id moved = with_constant("+", value, static_cast<int64_t>(offset));
    const Id wrapped = graph_.apply(expr::cast(type, expr::scalar(kInt, "")), {moved});
    return graph_.binary("<", kInt, wrapped,
                         graph_.integer(kInt, static_cast<int64_t>(kept.most + offset + 1)));
  }

  std::optional<Id> shift(Id value, int64_t count) {
    const GraphNode node = graph_[value];
    if (count == 1 && node.is("+") && graph_.is_exact(value) &&
        graph_.constant(node.operands[1]) == 1) {
      const GraphNode sum = graph_[node.operands[0]];
      for (const Type type : {kU8, kU16}) {
        if (sum.is("+") && graph_.is_exact(node.operands[0]) && all_fit(sum.operands, type))
          return call("average", type, sum.operands, shifted(node.range, 1));
      }
    }
    for (const Type type : {kU16, kI16}) {
      if (count >= type.bits && node.is("*") && graph_.is_exact(value) &&
          all_fit(node.operands, type)) {
        const Id high = call("multiply_high", type, node.operands, shifted(node.range, type.bits));
        return with_constant(">>", high, count - type.bits);
      }
    }
    return std::nullopt;
  }

  std::optional<Id> quotient(Id value, int64_t divisor) {
    const ValueRange range = graph_[value].range;
    if (range.least < 0) return std::nullopt;
    if (std::has_single_bit(static_cast<uint64_t>(divisor)))
      return with_constant(">>", value, std::countr_zero(static_cast<uint64_t>(divisor)));
    if (!fits(range, kU16)) return std::nullopt;
    const auto most = static_cast<int64_t>(range.most);
    for (int count = 0; count < kU16.bits; ++count) {
      // The factor is rounded up. Its excess must never add up to one more in the quotient.
      const int64_t one = int64_t{1} << (kU16.bits + count);
      const int64_t factor = (one + divisor - 1) / divisor;
      if (factor > UINT16_MAX || most * (factor * divisor - one) >= one) continue;
      const Id high = call("multiply_high", kU16, {value, graph_.integer(kU16, factor)},
                           shifted({0, static_cast<double>(most * factor)}, kU16.bits));
      return with_constant(">>", high, count);
    }
    return std::nullopt;
  }

  std::optional<Id> remainder(Id value, int64_t divisor) {
    if (graph_[value].range.least < 0) return std::nullopt;
    if (std::has_single_bit(static_cast<uint64_t>(divisor)))
      return with_constant("&", value, divisor - 1);
    const auto times = quotient(value, divisor);
    if (!times) return std::nullopt;
    return graph_.add(binary_shape("-", type_), {value, with_constant("*", *times, divisor)},
                      {0, static_cast<double>(divisor - 1)});
  }

 private:
  static ValueRange shifted(const ValueRange& range, int count) {
    const auto own = static_cast<double>(count);
    return range_of(binary_shape(">>", kIndexType), {range, {own, own}});
  }

  Id call(const char* name, Type type, const std::vector<Id>& operands, const ValueRange& range) {
    return graph_.add(expr::call(type, name, {}), operands, range);
  }

  Id with_constant(const char* op, Id value, int64_t constant) {
    return graph_.binary(op, type_, value, graph_.integer(type_, constant));
  }

  bool all_fit(const std::vector<Id>& operands, Type type) const {
    return std::ranges::all_of(operands, [&](Id id) { return fits(graph_[id].range, type); });
  }

  bool is_difference(Id id, Id first, Id second) const {
    return graph_[id].is("-") && graph_[id].operands == std::vector{first, second} &&
           graph_.is_exact(id);
  }

  Id extremum(bool is_greater, Id first, Id second) {
    if (graph_.constant(first)) std::swap(first, second);
    const ValueRange a = graph_[first].range;
    const ValueRange b = graph_[second].range;
    if (a.most <= b.least) return is_greater ? second : first;
    if (b.most <= a.least) return is_greater ? first : second;
    const ValueRange range = is_greater
                                 ? ValueRange{std::max(a.least, b.least), std::max(a.most, b.most)}
                                 : ValueRange{std::min(a.least, b.least), std::min(a.most, b.most)};
    const Id id = call(is_greater ? "greater" : "lesser", type_, {first, second}, range);
    const Clamp clamp = as_clamp(graph_, id);
    const GraphNode inner = graph_[clamp.value];
    if (inner.operands.size() != 2 || !(inner.is("+") || inner.is("-")) ||
        !graph_.is_exact(clamp.value))
      return id;
    for (const Type type : {kU8, kI8, kU16, kI16}) {
      if (all_fit(inner.operands, type) && clamp.saturates(graph_, type))
        return call(inner.is("+") ? "add_saturated" : "subtract_saturated", type, inner.operands,
                    range);
    }
    return id;
  }

  // |first - second|, in lanes that need only hold the two. Assumes that the difference is exact.
  Id distance(Id first, Id second) {
    const ValueRange a = graph_[first].range;
    const ValueRange b = graph_[second].range;
    const Id larger = extremum(true, first, second);
    return graph_.add(binary_shape("-", type_), {larger, extremum(false, first, second)},
                      {0, std::max(a.most - b.least, b.most - a.least)});
  }

  std::optional<Id> absolute(Id value) {
    const GraphNode node = graph_[value];
    if (node.is("-") && node.operands.size() == 2 && graph_.is_exact(value) &&
        narrowest_type(hull(graph_[node.operands[0]].range, graph_[node.operands[1]].range)).bits <
            narrowest_type(node.range).bits)
      return distance(node.operands[0], node.operands[1]);
    return call("absolute", type_, {value}, {0, std::max(-node.range.least, node.range.most)});
  }

  // A choice that takes `below` while `value` is at most `last`, and `above` from there on.
  std::optional<Id> at_threshold(Id value, int64_t last, Id below, Id above) {
    const auto is_near = [&](std::optional<int64_t> own) { return own == last || own == last + 1; };
    const auto bound_of = [&](Id id, const char* name) {
      const GraphNode& node = graph_[id];
      return node.is(name) && node.operands[0] == value ? graph_.constant(node.operands[1])
                                                        : std::nullopt;
    };
    if (const auto least = graph_.constant(below);
        is_near(least) && (above == value || bound_of(above, "lesser") >= least))
      return extremum(true, above, below);
    if (const auto most = graph_.constant(above);
        is_near(most) && (below == value || bound_of(below, "greater").value_or(INT64_MAX) <= most))
      return extremum(false, below, above);
    const GraphNode& negated = graph_[below];
    const bool is_negation =
        negated.is("-") && negated.operands.back() == value && graph_.is_exact(below) &&
        (negated.operands.size() == 1 || graph_.constant(negated.operands[0]) == 0);
    return is_near(0) && above == value && is_negation ? absolute(value) : std::nullopt;
  }

  ValueGraph& graph_;
  Type type_;
};

}  // namespace

std::optional<Id> as_idiom(ValueGraph& graph, const Expr& shape, const std::vector<Id>& operands) {
  Idioms idioms(graph, shape->type);
  if (shape->kind == ExprKind::Select) return idioms.choice(operands[0], operands[1], operands[2]);
  if (shape->name == "&&") {
    const auto own = idioms.within(operands[0], operands[1]);
    return own ? own : idioms.within(operands[1], operands[0]);
  }
  const int64_t constant =
      shape->kind == ExprKind::Binary ? graph.constant(operands[1]).value_or(0) : 0;
  if (constant <= 0 || constant > INT32_MAX) return std::nullopt;
  if (shape->name == ">>" && constant < shape->type.bits)
    return idioms.shift(operands[0], constant);
  if (shape->name == "/") return idioms.quotient(operands[0], constant);
  return shape->name == "%" ? idioms.remainder(operands[0], constant) : std::nullopt;
}

bool Clamp::saturates(const ValueGraph& graph, Type type) const {
  const ValueRange limits = range_of(type);
  const ValueRange own = graph[value].range;
  return (least ? static_cast<double>(*least) == limits.least : own.least >= limits.least) &&
         (most ? static_cast<double>(*most) == limits.most : own.most <= limits.most);
}

Clamp as_clamp(const ValueGraph& graph, Id id) {
  Clamp clamp{id};
  for (;;) {
    const GraphNode& node = graph[clamp.value];
    std::optional<int64_t>& bound = node.is("greater") ? clamp.least : clamp.most;
    if (!(node.is("greater") || node.is("lesser")) || bound || !graph.constant(node.operands[1]))
      return clamp;
    bound = graph.constant(node.operands[1]);
    clamp.value = node.operands[0];
  }
}

}  // namespace tilewright
