// Which integers are sizes, and which sizes must agree.
#include "frontend/mlir/read/reader.h"

namespace tilewright::from_mlir {
namespace {

// The name of an argument's extent, where the index is just that.
std::optional<std::string> argument_extent(const Index& index) {
  const Names names = index.variables();
  if (names.size() != 1 || index != Index::variable(names.front()) ||
      names.front().find("_dim") == std::string::npos)
    return std::nullopt;
  return names.front();
}

// 1 where the margin is not negative, and else 0.
Index indicator(const Index& margin) {
  return min(max(margin + 1, 0), 1);
}

Index truth_of(const std::string& op, const Index& left, const Index& right) {
  if (op == "&&") return min(left, right);
  if (op == "||") return max(left, right);
  if (op == "==") return indicator(min(left - right, right - left));
  if (op == "!=") return 1 - truth_of("==", left, right);
  return indicator((op.starts_with('<') ? right - left : left - right) - (op.size() == 1 ? 1 : 0));
}

}  // namespace

/// Turns integer arithmetic into an index. It notes what must hold for that not to wrap.
class IndexFinder {
 public:
  using Need = Reader::Need;

  IndexFinder(Reader& reader, Need need) : reader_(reader), need_(need) {}

  std::optional<Index> of(const Value& value) {
    constexpr int64_t kLargest = 200;
    if (value->kind == graph::Kind::Index) return value->index;
    if (value->type.is_float() || value->size > kLargest || value->kind == graph::Kind::Load)
      return std::nullopt;
    if (const auto number = graph::constant_of(value))
      return number->integer == INT64_MIN ||
                     (number->integer < 0 && value->type.kind == Type::Kind::Unsigned)
                 ? std::nullopt
                 : std::optional<Index>(number->integer);
    if (value->kind == graph::Kind::Scalar && need_ == Need::Size &&
        value->type.kind == Type::Kind::Signed) {
      reader_.findings_.index_arguments.insert(value->name);
      return Index::variable(value->name);
    }
    std::vector<Index> parts;
    for (const Value& operand : value->operands) {
      const auto part = of(operand);
      if (!part) return std::nullopt;
      parts.push_back(*part);
    }
    if (parts.empty() || (value->type != graph::kLong && !takes(value->type))) return std::nullopt;
    if (value->type == graph::kTruth) return truth(*value, parts);
    const auto result = applied(*value, parts);
    if (result && value->type != graph::kLong) require_within(*result, value->type);
    return result;
  }

  Values conditions;

 private:
  // Narrower integers are often meant to wrap.
  bool takes(Type type) const {
    if (need_ == Need::Size) return type.bits >= kInt.bits || type == graph::kTruth;
    return need_ == Need::Subscript && type == kInt && !reader_.body_;
  }

  bool may_wrap(const Index& index) const {
    return graph::may_wrap(index, need_ == Need::Size ? SIZE_MAX : 2);
  }

  void require_within(const Index& index, Type type) {
    const int64_t half = type.bits == graph::kLong.bits ? 0 : int64_t{1} << (type.bits - 1);
    const int64_t least = type.kind == Type::Kind::Signed ? -half : 0;
    const Value number = graph::index_value(index);
    if (!reader_.graph_.is_natural(index - least))
      conditions.push_back(graph::binary(">=", number, graph::index_value(least)));
    if (half != 0)
      conditions.push_back(graph::binary(
          "<=", number, graph::index_value(std::min<int64_t>(least + (2 * half) - 1, INT32_MAX))));
  }

  std::optional<Index> truth(const graph::Node& node, const std::vector<Index>& parts) const {
    if (node.name == "select") return choice(parts);
    if (node.kind != graph::Kind::Operator ||
        std::ranges::any_of(parts, [&](const Index& own) { return may_wrap(own); }))
      return std::nullopt;
    return node.name == "!" ? 1 - parts[0] : truth_of(node.name, parts[0], parts[1]);
  }

  static Index choice(const std::vector<Index>& parts) {
    return parts[2] + (parts[1] - parts[2]) * parts[0];
  }

  std::optional<Index> applied(const graph::Node& node, const std::vector<Index>& parts) const {
    constexpr int64_t kWidestShift = 22;
    const std::string& op = node.name;
    if (op == graph::type_name(node.type)) return parts[0];
    if (op == "select") return choice(parts);
    if (parts.size() != 2) return std::nullopt;
    const auto& [left, right] = std::tie(parts[0], parts[1]);
    constexpr int64_t kLargestTerm = int64_t{1} << 62;
    if (std::ranges::any_of(parts, [](const Index& own) {
          return own.offset() <= -kLargestTerm || own.offset() >= kLargestTerm;
        }))
      return std::nullopt;
    // Sums and products come out right in the end even if they wrap on the way.
    if (op == "+" || op == "-") return op == "+" ? left + right : left - right;
    if (op == "*")
      return may_wrap(left) || may_wrap(right) ? std::nullopt : std::optional(left * right);
    if (may_wrap(left) || may_wrap(right)) return std::nullopt;
    if (op == "min" || op == "max") return op == "min" ? min(left, right) : max(left, right);
    const int64_t shift = right.constant().value_or(-1);
    if (op != "<<" && op != ">>") return quotient(op, left, right);
    if (shift < 0 || shift > kWidestShift) return std::nullopt;
    return op == "<<" ? left * (int64_t{1} << shift) : floor_div(left, int64_t{1} << shift);
  }

  std::optional<Index> quotient(const std::string& op, const Index& left,
                                const Index& right) const {
    if (!reader_.graph_.is_natural(right) || right == 0) return std::nullopt;
    if (op == "floor_div") return floor_div(left, right);
    if (op == "floor_mod") return mod(left, right);
    if (op == "ceil_div") return ceil_div(left, right);
    if (op != "/" && op != "%") return std::nullopt;
    const Index::Kind kind = op == "/" ? Index::Kind::FloorDiv : Index::Kind::Mod;
    if (reader_.graph_.is_natural(left)) return Index::apply(kind, left, right);
    return Index::apply(kind, max(left, 0), right) - Index::apply(kind, max(0 - left, 0), right);
  }

  Reader& reader_;
  Need need_;
};

std::optional<Index> Reader::as_index(const Value& value, Need need) {
  IndexFinder finder(*this, need);
  std::optional<Index> index = finder.of(value);
  if (!index || (need == Need::Value && graph::may_wrap(*index))) return std::nullopt;
  for (const Value& condition : finder.conditions)
    add_assertion(condition, "an integer that gives a size or a subscript wraps");
  return index;
}

Value Reader::settled(const Value& value, Need need) {
  const auto index = value->type == graph::kLong ? as_index(value, need) : std::nullopt;
  return index ? graph::index_value(*index) : value;
}

Index Reader::size_of(const Value& value) {
  const auto size = as_index(graph::converted(graph::kLong, value), Need::Size);
  if (!size) refuse(op_, " with a size or a bound that comes from data");
  return *size;
}

Value Reader::scalar_of(mlir::OpFoldResult given) {
  const auto value = llvm::dyn_cast<mlir::Value>(given);
  return value ? scalar_of(value) : number_of(llvm::cast<mlir::Attribute>(given));
}

Shape Reader::sizes_of(llvm::ArrayRef<mlir::OpFoldResult> sizes) {
  return mapped(sizes, [&](mlir::OpFoldResult own) { return size_of(scalar_of(own)); });
}

Shape Reader::shape_of(mlir::Type type, mlir::ValueRange dynamic) {
  auto next = dynamic.begin();
  return mapped(llvm::cast<mlir::ShapedType>(type).getShape(), [&](int64_t extent) {
    return mlir::ShapedType::isDynamic(extent) ? size_of(scalar_of(*next++)) : extent;
  });
}

// Extents of arguments that must always agree become one size.
void Reader::require_equal(const Index& left, const Index& right) {
  if (left == right) return;
  IndexValues& known = findings_.equal_sizes;
  Index one = left.substitute(known);
  Index other = right.substitute(known);
  if (one == other) return;
  const std::string message =
      fmt::format("the extents {} and {} must be equal", one.text(), other.text());
  if ((one - other).constant()) throw Error(message);
  if (!argument_extent(other) || (argument_extent(one) && one.text() > other.text()))
    std::swap(one, other);
  const auto name = argument_extent(other);
  if (!name || !counters_.empty() || guard_ || (!one.constant() && !argument_extent(one))) {
    const std::optional<Iterators> outer = std::exchange(body_, std::nullopt);
    add_assertion(graph::binary("==", graph::index_value(left), graph::index_value(right)),
                  message);
    body_ = outer;
    return;
  }
  for (auto& [size, value] : known) value = value.substitute({{*name, one}});
  known[*name] = one;
}

void Reader::require_type(const Shape& shape, mlir::Type type) {
  const auto shaped = llvm::cast<mlir::ShapedType>(type);
  if (!shaped.hasRank()) return;
  if (shaped.getRank() != std::ssize(shape))
    fail("this has {} dimensions, and its type {}", shape.size(), shaped.getRank());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!shaped.isDynamicDim(axis)) require_equal(shape[axis], shaped.getDimSize(axis));
  }
}

}  // namespace tilewright::from_mlir
