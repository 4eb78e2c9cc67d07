#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tilewright/expr.h"
#include "tilewright/result.h"

namespace tilewright {

/// The values that one iterator takes in a tile.
struct Span {
  Span(const Range& values = {}) : range(values), capacity(max(values.extent(), 0)) {}
  Span(Range values, Index most) : range(std::move(values)), capacity(std::move(most)) {}

  Range range;
  Index capacity;  ///< A bound on the extent that depends on the kernel's sizes alone.
};

/// Restricts some iterators, by name.
using Box = std::map<std::string, Span>;

enum class IteratorKind : std::uint8_t {
  Parallel,    ///< Iterations that differ in it touch no common result.
  Reduction,   ///< It accumulates, in order, into results that do not depend on it.
  Sequential,  ///< Its iterations must run in order.
  Wavefront,   ///< Of tiled loops only: each row of tiles follows the one before.
};

/// A box of a tensor's elements.
struct Slice {
  std::string tensor;
  std::vector<Range> ranges;

  /// `x[offsets][sizes]`.
  std::string text() const;
  friend bool operator==(const Slice&, const Slice&) = default;
};

struct Assignment {
  Access target;
  Expr value;
};

/// Loops around assignments.
struct Piece {
  struct Loop {
    std::string variable;
    Range range;  ///< It may depend on the loops around it, and may be empty.
    Expr picked =
        nullptr;  ///< Where set, only the iteration with this value runs, if there is one.
  };

  std::vector<Loop> loops;  ///< Outermost first.
  std::vector<Assignment> body;
  Index condition = 1;  ///< The piece runs where this is positive.
};

class Op;
using OpPtr = std::shared_ptr<const Op>;

struct Tile {
  std::vector<OpPtr> ops;     ///< They compute the tile, in this order.
  std::vector<Slice> values;  ///< For each result, the part that they compute.
};

/// The tiling interface. Ops are immutable, and a tile of an op is the same op on a smaller box.
/// Tiles use the coordinates of the whole tensors, wherever their elements are stored.
class Op {
 public:
  /// Gives a variable, named after the hint, that nothing else uses.
  using NewVariable = std::function<std::string(const std::string& hint)>;

  virtual ~Op() = default;

  /// One line for `--emit ir` and for the comment in the generated C.
  virtual std::string text() const = 0;

  /// The iterators that a box may restrict, outermost first.
  virtual Names iterators() const = 0;
  virtual Span span(const std::string& iterator) const = 0;
  virtual IteratorKind kind(const std::string& iterator) const = 0;

  /// Each range of `box` lies within span(). Iterators that it does not name keep theirs.
  virtual Result<Tile> tile(const Box& box) const = 0;

  /// What this op produces of each result, and what it reads of each operand.
  virtual std::vector<Slice> results() const = 0;
  virtual std::vector<Slice> operands() const = 0;

  /// A box whose tile, run on its own, produces at least these elements of a result.
  virtual Result<Box> box_for(size_t result, const std::vector<Range>& elements) const = 0;

  /// The computation of one iteration, where `at` holds each iterator's value.
  virtual std::vector<Assignment> point(const IndexValues& at) const = 0;

  /// Loops that run every iteration. By default, one for each iterator around point().
  virtual std::vector<Piece> pieces(const NewVariable& new_variable) const;
};

/// A tensor as an op's author sees it.
struct TensorType {
  std::string name;
  Type element;
  std::vector<Index> shape;
};

/// What `let (a, b) = name(x, y)` defines.
struct Definition {
  OpPtr op;
  std::vector<TensorType> results;  ///< With the names that were asked for.
};

using OpFactory = std::function<Result<Definition>(const std::vector<TensorType>& operands,
                                                   const Names& result_names)>;

/// Ops from outside the library, by the names under which kernels call them.
using OpRegistry = std::map<std::string, OpFactory>;

}  // namespace tilewright
