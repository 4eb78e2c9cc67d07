#pragma once

#include <map>
#include <set>
#include <utility>

#include "frontend/mlir/graph/value.h"
#include "support/names.h"
#include "tilewright/diagnostic.h"

// A function as tensors that are each defined once. Memory comes in only when it is written out.
namespace tilewright::graph {

using Shape = std::vector<Index>;

/// It runs from zero.
struct Iterator {
  std::string name;
  Index extent;

  Index variable() const { return Index::variable(name); }
};
using Iterators = std::vector<Iterator>;

struct Tensor {
  Type type;
  Shape shape;
  /// For a constant, its elements in row-major order.
  std::optional<std::string_view> bytes;
  std::shared_ptr<const std::string> owner;  ///< Of those bytes, unless MLIR holds them.

  /// Nothing where an extent is a run-time value.
  std::optional<int64_t> count() const;
};

/// A tensor that a loop passes from one iteration to the next.
struct Carried {
  std::string initial;
  std::string inner;  ///< As an iteration finds it.
  std::string next;   ///< As an iteration leaves it.
  std::string result;
};

struct Definition {
  enum class Form : std::uint8_t {
    Equation,   ///< Each element of the target is `value`, or a reduction of it from `first`.
    Update,     ///< The source, in which each iteration in turn replaces one element.
    Pad,        ///< The source, with `value` around it.
    Blocks,     ///< A pack or an unpack of the source, which `text` spells. `value` fills blocks.
    Loop,       ///< The body, for each value of the one iterator.
    Assertion,  ///< `value` must hold in each iteration, or `text` says what is wrong.
  };

  Form form = Form::Equation;
  Location location;
  std::string target;
  Iterators iterators;
  Values subscripts;  ///< Of the target.
  Value value;
  Iterators reductions;
  Value first;

  std::string source;
  bool may_repeat = false;  ///< An update may replace an element more than once.
  Shape low;
  Shape high;
  std::string text;
  Names arguments;
  std::vector<Carried> carried;
  std::vector<Definition> body;

  /// True for an equation whose subscripts are its iterators.
  bool is_plain() const;
  bool is_elementwise() const { return is_plain() && !first; }
  Iterators all_iterators() const;

  /// Those in its own values, without the body. Equal ones stand once.
  Values loads() const;
  /// The tensors that it takes whole.
  Names sources() const;
  Names results() const;
  /// All tensors that it or its body reads.
  std::set<std::string> reads() const;

  void change_values(const std::function<Value(const Value&)>& change);
  void substitute(const IndexValues& values);
};

using Form = Definition::Form;
using Block = std::vector<Definition>;

struct Parameter {
  enum class Role : std::uint8_t { Index, Scalar, Input, Result };

  Role role = Role::Input;
  std::string name;
  Type type;
  Shape strides;      ///< Empty where it is dense.
  std::string value;  ///< The tensor that a result is to hold in the end.
};

struct Graph {
  std::string name;
  Location location;
  std::vector<Parameter> parameters;
  std::map<std::string, Tensor> tensors;
  Block body;
  NameTable names;

  /// Returns its name, which is `wanted` and a number.
  std::string add(const std::string& wanted, Tensor tensor);
  bool is_constant(const std::string& tensor) const { return tensors.at(tensor).bytes.has_value(); }
  Value element(const std::string& tensor, Values subscripts) const;

  /// True where no value of the sizes and iterators makes it negative.
  bool is_natural(const Index& index) const;

  std::map<std::string, int> counts;  ///< Of the tensors that `add` has named.
};

/// `d0`, `d1`, ... over these extents.
Iterators iterators_over(const Shape& shape);
Values variables_of(const Iterators& iterators);
Definition equation(const std::string& target, const Iterators& iterators, const Value& value,
                    const Location& location);

/// Visits a loop before its body.
void for_each_definition(Block& block, const std::function<void(Definition&)>& visit);

/// Who reads each tensor.
struct Readers {
  explicit Readers(Graph& graph);

  /// By loads.
  std::map<std::string, std::vector<Definition*>> of;
  /// Tensors that something takes whole, so that their shapes must stay. The parameters are such.
  std::set<std::string> whole;
};

}  // namespace tilewright::graph
