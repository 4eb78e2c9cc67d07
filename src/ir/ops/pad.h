#pragma once

#include <cstdint>

#include "ir/ops/movement.h"

namespace tilewright {

/// Surrounds a tensor with padding. A tile of a pad is a pad of a slice of the source.
class Pad final : public Movement {
 public:
  /// Past Constant, these are NumPy's, and assume a source that is not empty.
  enum class Mode : std::uint8_t { Constant, Edge, Reflect, Wrap };

  struct Options {
    std::vector<Index> low;
    std::vector<Index> high;
    Mode mode = Mode::Constant;
    Expr value;
    bool nofold = false;  ///< Copy even where there is nothing to pad.
    bool guard = false;   ///< Test for a tile that lies wholly in the padding.
  };

  /// One dimension of a tile: padding, then elements of the source, then padding.
  struct Parts {
    Index low;
    Range data;
    Index high;
  };

  Pad(const View& source, const std::string& result, Options options);

  static const Names& mode_names();

  const Options& options() const { return options_; }
  std::shared_ptr<const Pad> with_guard() const;
  std::vector<Parts> parts() const;

  /// Positive where this tile holds no padding and is not empty.
  Index is_interior() const;

  /// The element of the source that an element of the interior equals.
  Access unpadded(std::vector<Index> subscripts) const;

  std::string text() const override;
  std::vector<Slice> operands() const override;
  std::vector<Piece> pieces(const NewVariable& new_variable) const override;

 private:
  bool pads(size_t dimension) const;
  Index has_data() const;
  Index source_subscript(size_t dimension, const Index& subscript) const;
  Range source_range(size_t dimension) const;
  std::shared_ptr<Movement> clone() const override { return std::make_shared<Pad>(*this); }
  Expr element(const std::vector<Index>& subscripts) const override;

  Options options_;
};

}  // namespace tilewright
