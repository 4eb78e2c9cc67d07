#pragma once

#include "ir/ops/movement.h"

namespace tilewright {

/// How a plain tensor is stored in blocks. The packed tensor has one outer dimension for each
/// plain one, in `order`, and then one inner dimension for each block size.
struct Blocks {
  std::vector<size_t> dimensions;  ///< Those of the plain tensor that are blocked.
  std::vector<Index> sizes;
  std::vector<size_t> order;  ///< Outer dimension `n` is the plain dimension `order[n]`.

  /// The block size of a plain dimension, which is 1 where it is not blocked.
  Index size_of(size_t plain) const;

  /// The packed dimensions that hold a plain one. It must be blocked to have an inner one.
  size_t outer(size_t plain) const { return position_of(order, plain); }
  size_t inner(size_t plain) const { return order.size() + position_of(dimensions, plain); }

  std::vector<Index> packed_shape(const std::vector<Index>& plain) const;
  std::vector<Index> to_plain(const std::vector<Index>& packed) const;
  std::string text() const;
};

/// Stores a tensor in blocks, and fills up the last ones with `value`.
class Pack final : public Movement {
 public:
  Pack(const View& source, const std::string& result, Blocks blocks, Expr value,
       const std::vector<Index>& shape)
      : Movement(source, result, shape), blocks_(std::move(blocks)), value_(std::move(value)) {}

  const Blocks& blocks() const { return blocks_; }
  const Expr& value() const { return value_; }

  std::string text() const override;
  std::vector<Slice> operands() const override;
  std::vector<Piece> pieces(const NewVariable& new_variable) const override;

 private:
  std::shared_ptr<Movement> clone() const override { return std::make_shared<Pack>(*this); }
  Expr element(const std::vector<Index>& subscripts) const override;

  Blocks blocks_;
  Expr value_;
};

/// The inverse of Pack. Its tiles need not align with the blocks.
class Unpack final : public Movement {
 public:
  Unpack(const View& source, const std::string& result, Blocks blocks,
         const std::vector<Index>& shape)
      : Movement(source, result, shape), blocks_(std::move(blocks)) {}

  const Blocks& blocks() const { return blocks_; }

  std::string text() const override;
  std::vector<Slice> operands() const override;
  std::vector<Piece> pieces(const NewVariable& new_variable) const override;

 private:
  std::vector<Range> source_ranges() const;
  std::shared_ptr<Movement> clone() const override { return std::make_shared<Unpack>(*this); }
  Expr element(const std::vector<Index>& subscripts) const override;

  Blocks blocks_;
};

}  // namespace tilewright
