#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Utils/ReshapeOpsUtils.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

#include <variant>

#include "frontend/mlir/read/functions.h"
#include "ir/core/intervals.h"
#include "support/error.h"

namespace tilewright::from_mlir {

using graph::Definition;
using graph::Iterators;
using graph::Shape;
using graph::Value;
using graph::Values;

/// What a tensor or a memref stands for: some elements of a tensor of the graph.
struct View {
  std::string tensor;
  std::optional<size_t> cell;  ///< A memref sees whichever tensor this holds when it is read.
  Shape shape;
  std::vector<Index> subscripts;  ///< In terms of placeholder(0), placeholder(1), ...

  static Index placeholder(size_t axis) { return Index::variable(fmt::format("#{}", axis)); }
  static View of(const std::string& tensor, const Shape& shape);

  std::vector<Index> at(const std::vector<Index>& own) const;
  /// A view of this one, whose placeholders give these subscripts here.
  View through(const Shape& other, const std::vector<Index>& own) const;
  /// The same elements in row-major order.
  View reshaped(const Shape& wanted, llvm::ArrayRef<mlir::ReassociationIndices> groups) const;
};

/// What reading a function has shown about its arguments. It is then read again.
struct Findings {
  IndexValues equal_sizes;
  std::set<std::string> index_arguments;  ///< Integers that give sizes.

  friend bool operator==(const Findings&, const Findings&) = default;
};

/// Runs a function symbolically. Its methods throw Error, which read() places at the op.
class Reader {
 public:
  Reader(const Source& source, Findings& findings) : source_(source), findings_(findings) {}

  Function function(mlir::func::FuncOp function);

 private:
  using Binding = std::variant<Value, View>;
  using Bindings = std::vector<Binding>;
  struct Bound {
    Binding binding;
    bool is_in_body = false;
  };
  struct Subscript {
    Index value;
    Index extent;  ///< Of its dimension.
    bool operator==(const Subscript&) const = default;
  };
  /// One of a guarded store, which may leave its tensor.
  struct Doubt {
    Subscript subscript;
    Names counters;          ///< Of the loops around the store.
    bool is_tested = false;  ///< The guard fails where it is outside.
  };

  // functions.cpp
  void add_argument(mlir::BlockArgument argument);
  Index size_of_argument(const std::string& name) const;
  Bindings read(mlir::Region& region, const Bindings& arguments);
  void read(mlir::Operation* op);
  [[noreturn]] static void refuse(mlir::Operation* op, std::string_view why = "");
  void bind(mlir::Value value, Binding binding);
  void bind(mlir::ValueRange values, const Bindings& bindings);
  Binding binding_of(mlir::Value value);
  Bindings bindings_of(mlir::ValueRange values);
  Value scalar_of(mlir::Value value);
  Values scalars_of(mlir::ValueRange values);
  View view_of(mlir::Value value) { return std::get<View>(binding_of(value)); }
  /// Reads the scalar code of an op with these iterators.
  Values read_body(mlir::Region& region, const Iterators& iterators, const Values& arguments);

  // control.cpp. Each of these tells whether the op was its own.
  bool read_control(mlir::Operation* op);
  void read_call(mlir::func::CallOp call);
  void read_if(mlir::Operation* op);
  void read_guarded(mlir::Operation* op, const Value& condition, bool stores);
  void read_branches(mlir::Operation* op, const Index& holds);
  void add_assertion(Value condition, const std::string& message);

  // loops.cpp
  void read_loops(mlir::Operation* op);
  void repeat(const Index& trips, const std::function<void(const Index&)>& body);
  void repeat_in_pieces(const Index& trips, const std::function<void(const Index&)>& body);

  // scalars.cpp
  bool read_scalar(mlir::Operation* op);
  bool read_affine(mlir::Operation* op);
  Value compared(const std::string& op, const Value& left, const Value& right) const;
  Value value_of(mlir::AffineExpr expression, const Values& operands, unsigned dimensions);
  Values values_of(mlir::AffineMap map, const Values& operands);

  // sizes.cpp
  /// What an integer is wanted for. The further down, the more is done to make an index of it.
  enum class Need : std::uint8_t { Value, Subscript, Size };
  friend class IndexFinder;
  std::optional<Index> as_index(const Value& value, Need need);
  Value settled(const Value& value, Need need = Need::Value);
  Index size_of(const Value& value);
  Value scalar_of(mlir::OpFoldResult given);
  Shape sizes_of(llvm::ArrayRef<mlir::OpFoldResult> sizes);
  Shape shape_of(mlir::Type type, mlir::ValueRange dynamic);
  void require_equal(const Index& left, const Index& right);
  void require_type(const Shape& shape, mlir::Type type);

  // views.cpp
  std::string tensor_of(const View& view) const;
  Type type_of(const View& view) const { return graph_.tensors.at(tensor_of(view)).type; }
  bool is_whole(const View& view) const;
  Values in_tensor(const View& view, const Values& subscripts);
  bool stays_inside(const Index& subscript, const Index& extent) const;
  bool can_be_bounded(const Index& subscript, const Index& extent) const;
  Values with_data_marked(const std::string& tensor, Values subscripts) const;
  Value element(const View& view, const Values& subscripts);
  /// For a read under a test, which must be seen to keep it inside.
  View with_plain_subscripts(const View& view);
  View define(Type type, Definition definition, const Shape& shape);
  View define(Type type, const Iterators& iterators, const Value& value);
  View filled(Type type, const Shape& shape, const Value& value);
  std::string whole(const Binding& binding);
  View in_cell(const Binding& binding);
  View contents(const View& view) const;
  /// Stores in a memref, or else gives the tensor with these elements replaced.
  View update(const View& target, const Iterators& iterators, Values subscripts,
              const Value& value);
  /// The value as it is now, so that its tensors can change in place.
  Value snapshot(const Value& value);
  bool reads_other_elements(const Definition& store) const;
  bool guard_implies(const Index& margin) const;
  void apply_guard(Definition& store);
  View store(const View& target, const View& whole);
  std::pair<Iterators, Values> slice_of(mlir::OffsetSizeAndStrideOpInterface op, size_t rank);
  View slice(mlir::Operation* op, const View& source, size_t rank);
  View insert_slice(mlir::Operation* op, const View& source, const View& target);

  // tensors.cpp, memrefs.cpp and structured.cpp
  bool read_tensor(mlir::Operation* op);
  bool read_shaping(mlir::Operation* op);
  View constant(mlir::Attribute attribute);
  View pad(mlir::Operation* op);
  /// By an equation, for a value that the language's `pad` does not take.
  View surrounded(const View& source, const Shape& low, const Iterators& iterators,
                  const Value& value);
  View concatenated(mlir::Operation* op);
  View gathered(mlir::Operation* op);
  View reshaped(mlir::Operation* op);
  bool read_memref(mlir::Operation* op);
  bool read_linalg(mlir::Operation* op);
  void read_blocks(mlir::Operation* op);
  void read_softmax(mlir::Operation* op);
  friend class StructuredReader;

  const Source& source_;
  Findings& findings_;
  Function function_;
  graph::Graph& graph_ = function_.graph;
  graph::Block* block_ = &graph_.body;
  llvm::DenseMap<mlir::Value, Bound> bound_;
  std::vector<std::string> cells_;

  /// The values of the tensors that hold one throughout, and of those that list their elements.
  std::map<std::string, Value> splats_;
  std::map<std::string, Value> fills_;  ///< The same where a script may want to see the op.
  std::map<std::string, Values> lists_;
  std::map<std::string, Value> snapshots_;

  mlir::Operation* op_ = nullptr;
  std::optional<Iterators> body_;  ///< The iterators around scalar code.
  Values loops_;                   ///< What `linalg.index` gives there.
  Value guard_;                    ///< The condition under which it runs.
  std::vector<mlir::Operation*> callers_;
  Intervals counters_;  ///< Of the loops around the op.
  std::vector<Doubt> doubts_;
  std::vector<Subscript> known_inside_;
  std::vector<Subscript> known_outside_;
  bool may_split_loops_ = true;
  int64_t ops_ = 0;
};

/// Throws Error for a type that the tensor language lacks.
Type element_type(mlir::Type type);

/// True where `op`, or an op inside it, passes the test.
bool contains_op(mlir::Operation* op, llvm::function_ref<bool(mlir::Operation*)> test);

/// True for a loop, and for an op that makes or changes a tensor or a memref.
bool is_beyond_scalars(mlir::Operation* op);

/// Null for an attribute that is no number.
Value number_of(mlir::Attribute attribute);

}  // namespace tilewright::from_mlir
