#pragma once

#include <map>

#include "generated/dice.h"

namespace tilewright::generated {

/// Sizes of up to this keep a random region's subscripts in range.
inline constexpr int kLargestSize = 41;

/// How one function spells its loops, arrays and numbers. It has the matrices A, B and C, the
/// vectors x and y, the cubes V and W, the scalars s and r, and the sizes n, m and steps.
class Style {
 public:
  explicit Style(Dice& dice);

  /// The head of a loop over [begin, end). At times it counts down or skips values.
  std::string loop(const std::string& name, const std::string& begin, const std::string& end);

  /// Each subscript is moved by a little, with these odds.
  std::string element(const std::string& array, const Names& subscripts, size_t odds_of_shift = 12);

  /// Values that neither overflow nor grow without bound.
  std::string small(const std::string& value) const;
  std::string blend(const Names& terms);

  /// The statements before the region, which get memory for each array that it names.
  std::string declarations();

 private:
  enum class Layout : std::uint8_t { Array, Flat, Member, Table };

  struct Array {
    std::string type;
    size_t rank = 1;
    Layout layout = Layout::Array;
  };

  std::string element_type();
  std::string declaration(const std::string& name, const Array& array, const std::string& memory);

  Dice& dice_;
  bool is_float_;
  bool mixes_types_;
  bool mixes_counters_;
  bool mixes_layouts_;
  bool overlaps_;
  std::string type_;
  std::map<std::string, Array> arrays_;
};

}  // namespace tilewright::generated
