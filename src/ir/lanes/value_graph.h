#pragma once

#include <map>

#include "ir/core/ranges.h"

namespace tilewright {

/// A call of this adds up its operand over the iterations so far, from the element in its access.
inline constexpr const char* kScan = "scan";

/// The values of one iteration of a loop, each once. An integer node stands for a number, whatever
/// type held it, so a cast that changes no value leaves no node.
///
/// Beside C's operations there are calls of `lesser`, `greater`, `absolute`, `average`,
/// `multiply_high`, `add_saturated` and `subtract_saturated`. See idioms.h.
class ValueGraph {
 public:
  using Id = size_t;

  struct Node {
    /// The operation and its C types. For a node without operands, the whole value.
    Expr shape;
    std::vector<Id> operands;  ///< They all have a lower number.
    ValueRange range;
    bool varies = false;  ///< Along the loop.

    bool is(std::string_view name) const { return !operands.empty() && shape->name == name; }
    bool is_integer() const { return !shape->type.is_float(); }
    bool is_truth() const { return expr::is_comparison(shape) || expr::is_logical(shape); }
  };

  explicit ValueGraph(std::string loop) : loop_(std::move(loop)) {}

  const Node& operator[](Id id) const { return nodes_[id]; }
  size_t size() const { return nodes_.size(); }

  /// A value that is taken as a whole. `range` is for one that is known better than it shows.
  Id leaf(const Expr& value, const std::optional<ValueRange>& range = std::nullopt);
  Id integer(Type type, int64_t value) { return leaf(expr::integer(type, value)); }

  /// The operation of `shape` on these operands, in its simplest form.
  Id apply(const Expr& shape, std::vector<Id> operands);
  Id binary(const std::string& op, Type type, Id left, Id right);

  /// The same as it stands.
  Id add(const Expr& shape, const std::vector<Id>& operands, ValueRange range);

  std::optional<int64_t> constant(Id id) const;
  /// False where the node's arithmetic may wrap around.
  bool is_exact(Id id) const;

 private:
  ValueRange unwrapped(const Expr& shape, const std::vector<Id>& operands) const;
  std::optional<Id> folded(const Expr& shape, const std::vector<Id>& operands);
  Id compare(const Expr& shape, std::vector<Id> operands);
  Id near(Id limit, const ValueRange& range);
  Id insert(const std::string& key, Node node);

  std::string loop_;
  std::vector<Node> nodes_;
  std::map<std::string, Id> known_;
};

/// The shape of a binary operation in `type`.
Expr binary_shape(const std::string& op, Type type);

}  // namespace tilewright
