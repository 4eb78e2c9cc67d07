#include "frontend/mlir/write/spelling.h"

#include <cmath>

#include "frontend/text/terms.h"

namespace tilewright::graph {
namespace {

constexpr int kPrimary = 100;

int level_of(const std::string& op) {
  const std::vector<Names>& levels = text::operator_levels();
  return static_cast<int>(
      std::ranges::find_if(levels, [&](const Names& own) { return contains(own, op); }) -
      levels.begin());
}

int level_of(const Node& node) {
  if (node.kind == Kind::Index)
    return node.index.text().find(' ') == std::string::npos ? kPrimary : level_of("+");
  if (node.kind != Kind::Operator || node.operands.size() == 1) return kPrimary;
  return level_of(node.name);
}

// The bodies of the functions of `a` and `b` that the language lacks.
const std::map<std::string, std::string>& helper_bodies() {
  static const std::map<std::string, std::string> bodies = {
      {"maximumf", "select(a > b, a, select(b > a || (a == b && a != 0), b, a + b))"},
      {"minimumf", "select(a < b, a, select(b < a || (a == b && a != 0), b, -(-a - b)))"},
      // These two take zeros of both signs as equal, as the language's own reductions do.
      {"greatest", "select(a > b || a != a, a, b)"},
      {"least", "select(a < b || a != a, a, b)"},
      {"floor_div", "a / b - select(a % b != 0 && (a ^ b) < 0, 1, 0)"},
      {"ceil_div", "a / b + select(a % b != 0 && (a ^ b) >= 0, 1, 0)"},
      {"floor_mod", "a % b + select(a % b < 0, b, 0)"}};
  return bodies;
}

// What a function must get as an argument.
bool is_leaf(const Value& node) {
  return node->is_branch || (node->kind != Kind::Operator && node->kind != Kind::Call);
}

}  // namespace

std::string spell_literal(Type type, Number number) {
  if (type == kTruth) return number.integer != 0 ? "true" : "false";
  if (type.kind == Type::Kind::Unsigned)
    return std::to_string(static_cast<uint64_t>(number.integer));
  if (type.kind == Type::Kind::Signed) return std::to_string(number.integer);
  if (std::isnan(number.real)) return std::signbit(number.real) ? "-nan" : "nan";
  return type == kDouble ? fmt::format("{}", number.real)
                         : fmt::format("{}", static_cast<float>(number.real));
}

std::string Speller::text(const Value& value, const std::string& running) {
  // A statement may have 1,000 terms.
  constexpr int64_t kLongest = 900;
  constexpr int64_t kLengthy = 300;
  running_ = std::string(running);
  const bool repeats_much = value->size > kLengthy && value->size > 3 * std::ssize(nodes_of(value));
  return !is_leaf(value) && (value->size > kLongest || repeats_much) ? outlined(value)
                                                                     : operand(value, -1, true);
}

// Subscripts round down, so what does not must be seen to be data.
std::string Speller::subscripts(const Values& subscripts) {
  return joined(mapped(subscripts, [&](const Value& own) {
    if (own->kind == Kind::Index) return own->index.text();
    return own->kind == Kind::Load ? spelled(*own) : "i64(" + text(own, running_) + ")";
  }));
}

std::string Speller::operand(const Value& value, int least_level, bool has_type) {
  if (named_.contains(value.get())) return named_.at(value.get());
  const std::string own = spelled(*value);
  if (constant_of(value) && !has_type && value->type != kTruth)
    return fmt::format("{}({})", type_name(value->type), own);
  return level_of(*value) < least_level ? "(" + own + ")" : own;
}

std::string Speller::spelled(const Node& node) {
  const Values& parts = node.operands;
  // A literal takes the type of another operand.
  const auto part = [&](size_t place, int level) {
    const bool is_shifted = place == 0 && (node.name == "<<" || node.name == ">>");
    return operand(parts[place], level,
                   !is_shifted && std::ranges::any_of(parts, [&](const Value& other) {
                     return other->type == parts[place]->type && !constant_of(other);
                   }));
  };
  switch (node.kind) {
    case Kind::Literal:
      return spell_literal(node.type, node.number);
    case Kind::Index:
      return index(node.index);
    case Kind::Scalar:
      return node.name;
    case Kind::Running:
      return running_;
    case Kind::Load:
      return fmt::format("{}[{}]", storage_.at(node.name), subscripts(parts));
    case Kind::Operator:
      if (parts.size() == 1) return node.name + part(0, kPrimary);
      return fmt::format("{} {} {}",
                         part(0, level_of(node) + (node.type == parts[0]->type ? 0 : 1)), node.name,
                         part(1, level_of(node) + 1));
    default:
      Names arguments;
      for (const Value& own : parts)
        arguments.push_back(node.is_branch && !constant_of(own) ? text(own, running_)
                                                                : part(arguments.size(), -1));
      return fmt::format("{}({})", helper(node.name, node.type), joined(arguments));
  }
}

std::string Speller::index(const Index& index) {
  Index sum = index.offset();
  for (const Index::Term& term : index.terms()) {
    Index product = term.coefficient;
    for (const auto& factor : term.factors)
      product = product * Index::variable(factor_text(*factor));
    sum = sum + product;
  }
  return sum.text();
}

// As a value, a quotient rounds toward zero. As a size it rounds down, and can keep a read inside.
std::string Speller::factor_text(const Index::Factor& factor) {
  using Factor = Index::Kind;
  static const std::map<Factor, std::string> names = {{Factor::FloorDiv, "floor_div"},
                                                      {Factor::CeilDiv, "ceil_div"},
                                                      {Factor::Mod, "floor_mod"},
                                                      {Factor::Min, "min"},
                                                      {Factor::Max, "max"}};
  const std::vector<Index>& parts = factor.operands;
  if (parts.empty()) return factor.text;
  const bool divides = factor.kind != Factor::Min && factor.kind != Factor::Max;
  if (divides && parts[1].constant() &&
      without(parts[0].variables(), iterators_) == parts[0].variables()) {
    std::string name = fmt::format("size{}", sizes_++);
    declarations_.push_back(fmt::format("let {} = {}", name, factor.text));
    return name;
  }
  const bool is_plain = divides && factor.kind != Factor::CeilDiv && graph_.is_natural(parts[0]);
  const Names sides = mapped(parts, [&](const Index& own) {
    return operand(index_value(own), is_plain ? kPrimary : -1, true);
  });
  return is_plain ? "(" + joined(sides, factor.kind == Factor::Mod ? " % " : " / ") + ")"
                  : fmt::format("{}({})", helper(names.at(factor.kind), kLong), joined(sides));
}

std::string Speller::helper(const std::string& name, Type type) {
  const auto body = helper_bodies().find(name);
  if (body == helper_bodies().end()) return name == "as_data" ? type_name(type) : name;
  const std::string own = functions_.free_name(type.is_float() ? name + "_" + type.name() : name);
  functions_.lines[own] = {fmt::format("function {0}(a: {1}, b: {1}) -> {1} {{", own, type.name()),
                           "  return " + body->second, "}"};
  return own;
}

// A function can name what is used twice, or is long.
std::string Speller::outlined(const Value& value) {
  constexpr int64_t kLongestLine = 40;
  Names arguments;
  Names parameters;
  Values inner;
  std::map<const Node*, int> uses;
  std::map<const Node*, std::string> names;
  const std::function<void(const Value&)> visit = [&](const Value& node) {
    if (constant_of(node) || ++uses[node.get()] > 1) return;
    if (!is_leaf(node)) {
      std::ranges::for_each(node->operands, std::cref(visit));
      return inner.push_back(node);
    }
    const std::string argument = spelled(*node);
    const std::string& name = names[node.get()] =
        fmt::format("x{}", position_of(arguments, argument));
    if (contains(arguments, argument)) return;
    arguments.push_back(argument);
    parameters.push_back(name + ": " + type_name(node->type));
  };
  visit(value);
  named_ = names;
  Names lines;
  std::map<const Node*, int64_t> lengths;
  for (const Value& node : inner) {
    int64_t& length = lengths[node.get()] = 1;
    for (const Value& own : node->operands) length += std::max<int64_t>(lengths[own.get()], 1);
    if (node == value || (uses.at(node.get()) == 1 && length <= kLongestLine)) continue;
    const std::string name = fmt::format("y{}", lines.size());
    lines.push_back(fmt::format("  let {} = {}", name, spelled(*node)));
    named_[node.get()] = name;
    length = 1;
  }
  append(lines, {"  return " + spelled(*value), "}"});
  named_.clear();
  const std::string name = functions_.free_name(fmt::format("body_{}", functions_.lines.size()));
  lines.insert(lines.begin(), fmt::format("function {}({}) -> {} {{", name, joined(parameters),
                                          type_name(value->type)));
  functions_.lines[name] = lines;
  return fmt::format("{}({})", name, joined(arguments));
}

}  // namespace tilewright::graph
