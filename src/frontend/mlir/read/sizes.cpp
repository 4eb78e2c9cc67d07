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

std::optional<Index> Reader::quotient(const std::string& op, const Index& left,
                                      const Index& right) const {
  if (!graph_.is_natural(right) || right == 0) return std::nullopt;
  if (op == "floor_div") return floor_div(left, right);
  if (op == "floor_mod") return mod(left, right);
  if (op == "ceil_div") return ceil_div(left, right);
  const Index::Kind kind = op == "/" ? Index::Kind::FloorDiv : Index::Kind::Mod;
  if (graph_.is_natural(left)) return Index::apply(kind, left, right);
  return Index::apply(kind, max(left, 0), right) - Index::apply(kind, max(0 - left, 0), right);
}

// Where one is needed, a choice between sizes becomes a product with a truth value.
std::optional<Index> Reader::as_index(const Value& value, bool is_needed) {
  constexpr int64_t kLargest = 200;
  if (value->kind == graph::Kind::Index || (is_needed && graph::index_of(value)))
    return graph::index_of(value);
  if (value->type.is_float() || value->size > kLargest || value->kind == graph::Kind::Load)
    return std::nullopt;
  if (is_needed && value->kind == graph::Kind::Scalar && value->type.kind == Type::Kind::Signed) {
    findings_.index_arguments.insert(value->name);
    return Index::variable(value->name);
  }
  std::vector<Index> parts;
  for (const Value& operand : value->operands) {
    const auto part = as_index(operand, is_needed);
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  const std::string& op = value->name;
  if (parts.empty()) return std::nullopt;
  if (op == graph::type_name(value->type) && value->type != graph::kTruth) {
    const bool fits =
        value->type == graph::kLong || (value->type.kind == Type::Kind::Signed &&
                                        findings_.index_arguments.contains(parts[0].text()));
    return fits ? std::optional(parts[0]) : std::nullopt;
  }
  if (value->type == graph::kTruth && is_needed && value->kind == graph::Kind::Operator)
    return op == "!" ? 1 - parts[0] : truth_of(op, parts[0], parts[1]);
  if (value->type != graph::kLong) return std::nullopt;
  if (op == "select" && is_needed) return parts[2] + (parts[1] - parts[2]) * parts[0];
  if (contains(Names{"/", "%", "floor_div", "floor_mod", "ceil_div"}, op))
    return quotient(op, parts[0], parts[1]);
  if (parts.size() != 2 || !contains(Names{"+", "-", "*", "min", "max"}, op)) return std::nullopt;
  const Values operands = graph::index_values(parts);
  return graph::index_of(value->kind == graph::Kind::Call
                             ? graph::call(op, operands)
                             : graph::binary(op, operands[0], operands[1]));
}

Value Reader::settled(const Value& value) {
  const auto index = value->type == graph::kLong ? as_index(value, false) : std::nullopt;
  return index ? graph::index_value(*index) : value;
}

Index Reader::size_of(const Value& value) {
  const auto size = as_index(graph::converted(graph::kLong, value), true);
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
  if (!name || depth_ != 0 || guard_ || (!one.constant() && !argument_extent(one))) {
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
