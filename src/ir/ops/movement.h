#pragma once

#include <memory>

#include "ir/ops/view.h"

namespace tilewright {

/// An op that moves the elements of one source to one result. Its iterators `d0`, `d1`, ... are the
/// result's dimensions.
class Movement : public Op {
 public:
  const View& source() const { return source_; }
  const std::string& result() const { return result_; }

  Names iterators() const final;
  Span span(const std::string& iterator) const final;
  IteratorKind kind(const std::string& /*iterator*/) const final { return IteratorKind::Parallel; }
  Result<Tile> tile(const Box& box) const final;
  std::vector<Slice> results() const final { return {{result_, ranges()}}; }
  Result<Box> box_for(size_t result, const std::vector<Range>& elements) const final;
  std::vector<Assignment> point(const IndexValues& at) const final;

 protected:
  Movement(View source, std::string result, const std::vector<Index>& shape);

  std::vector<Range> ranges() const { return mapped(spans_, &Span::range); }

  /// One variable for each dimension.
  Names new_variables(const NewVariable& new_variable) const;

  /// Sets the result's elements in `box` to `value`, which is written in terms of `variables`.
  Piece piece(const Names& variables, const std::vector<Range>& box, const Expr& value) const;

  virtual std::shared_ptr<Movement> clone() const = 0;

  /// The value of one element of the result.
  virtual Expr element(const std::vector<Index>& subscripts) const = 0;

 private:
  View source_;
  std::string result_;
  std::vector<Span> spans_;
};

}  // namespace tilewright
