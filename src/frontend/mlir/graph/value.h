#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/lists.h"
#include "tilewright/type.h"

// Scalar values, with the operators and functions of the tensor language.
namespace tilewright::graph {

inline constexpr Type kTruth{Type::Kind::Unsigned, 1};
inline constexpr Type kLong{Type::Kind::Signed, 64};

/// One of the two is meant, by the type. An integer holds its value, and a `u64` its bits.
struct Number {
  double real = 0;
  int64_t integer = 0;
};

struct Node;
using Value = std::shared_ptr<const Node>;
using Values = std::vector<Value>;

struct Node {
  enum class Kind : std::uint8_t {
    Literal,
    Index,    ///< An `i64` that follows from sizes and iterators. Small literals are such too.
    Scalar,   ///< An argument.
    Running,  ///< What the target's element holds so far.
    Load,     ///< Its operands are the subscripts.
    Operator,
    Call,  ///< Also `select`, and a conversion under the name of its type.
  };

  Kind kind = Kind::Literal;
  Type type;  ///< Never `f16` or `bf16`, which are computed as `f32`.
  std::string name;
  Values operands;
  Number number;
  Index index;
  bool is_branch = false;  ///< A `select` whose arms may read only where they are chosen.
  int64_t size = 1;        ///< As a tree, up to a bound.
};

using Kind = Node::Kind;

/// `f32`, `bool` and so on.
std::string type_name(Type type);
Type computed_as(Type type);

Value literal(Type type, Number number);
Value real(Type type, double number);
Value integer(Type type, int64_t number);
Value index_value(const Index& index);
Values index_values(const std::vector<Index>& indices);
Value scalar(Type type, const std::string& name);
Value running(Type type, const std::string& name = "");
Value load(Type type, const std::string& tensor, Values subscripts);

/// These fold what is constant, and keep sums and products of indices as such.
Value unary(const std::string& op, const Value& operand);
Value binary(const std::string& op, const Value& left, const Value& right);
Value call(const std::string& function, Values operands);
Value select(const Value& condition, const Value& if_true, const Value& if_false);
Value branch(const Value& condition, const Value& if_true, const Value& if_false);
Value converted(Type type, const Value& operand);

/// True where 64 bits might not hold it. Arithmetic on values wraps, and that on indices must not.
/// A product of up to `factors` sizes is taken to fit.
bool may_wrap(const Index& index, size_t factors = 2);

std::optional<Number> constant_of(const Value& value);
std::optional<Index> index_of(const Value& value);
/// Nothing where a subscript comes from data.
std::optional<std::vector<Index>> indices_of(const Values& subscripts);

bool same(const Value& left, const Value& right);
bool same(const Values& left, const Values& right);

/// Each node once, after its operands. A null value has none.
Values nodes_of(const Value& value);
Values nodes_of(const Value& value, Kind kind);
bool uses(const Value& value, const std::string& variable);

/// True for what `pad` and `pack` take as a value. A longer one might need a temporary.
bool can_fill(const Value& value);
/// True where no equation can take this step of a reduction. The running value may decide whether a
/// subscript from data is used, which no test ahead of the equation can know. Or it may be written
/// out too often, since no temporary can hold a part that depends on it.
bool needs_loop(const Value& value);
bool has_affine_indices(const Value& value);
/// True where a branch could not be seen to keep its reads inside.
bool hides_bounds(const Value& value);

/// From the leaves up, puts what `replacement` gives in place of each node, unless that is null.
Value rewritten(const Value& value, const std::function<Value(const Value&)>& replacement);
Value with_indices(const Value& value, const std::function<Index(const Index&)>& replacement);
/// The index as a value, where some of its variables come from data.
Value with_data(const Index& index, const std::map<std::string, Value>& data);
Value substituted(const Value& value, const IndexValues& values);

}  // namespace tilewright::graph
