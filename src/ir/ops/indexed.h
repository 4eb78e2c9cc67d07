#pragma once

#include "ir/core/intervals.h"
#include "ir/ops/named.h"

namespace tilewright {

/// One assignment under loops, whose subscripts may come from data or miss most of the target: a
/// gather, a scatter, or an update of a part. Its slices hold all that the data might pick.
class Indexed final : public NamedOp {
 public:
  struct Loop {
    std::string name;
    Span span;
  };

  /// A subscript from data. An iteration in which it is not below `extent` does nothing.
  struct Pick {
    std::string variable;
    Expr value;
    Index extent;
  };

  struct Parts {
    std::vector<Loop> loops;  ///< Outermost first.
    std::vector<Pick> picks;
    Assignment assignment;
    bool defines_all = false;  ///< Else the target keeps what it had in other elements.
  };

  Indexed(std::string name, Parts parts) : NamedOp(std::move(name)), parts_(std::move(parts)) {}

  const Parts& parts() const { return parts_; }

  std::string text() const override;
  Names iterators() const override { return mapped(parts_.loops, &Loop::name); }
  Span span(const std::string& iterator) const override;
  IteratorKind kind(const std::string& iterator) const override;
  Result<Tile> tile(const Box& box) const override;
  std::vector<Slice> results() const override { return {slice(parts_.assignment.target)}; }
  std::vector<Slice> operands() const override;
  Result<Box> box_for(size_t result, const std::vector<Range>& elements) const override;

  /// Takes each pick to be zero, and so only serves to estimate a cost.
  std::vector<Assignment> point(const IndexValues& at) const override;
  std::vector<Piece> pieces(const NewVariable& new_variable) const override;

 private:
  Intervals intervals() const;
  Slice slice(const Access& access) const;
  /// The target's dimension that `iterator` alone moves along, or their count.
  size_t dimension_of(const std::string& iterator) const;

  Parts parts_;
};

}  // namespace tilewright
