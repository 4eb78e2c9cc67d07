#pragma once

#include <map>

#include "generated/c_numbers.h"

namespace tilewright::generated {

/// Sizes of up to this keep a random region's subscripts in range.
inline constexpr int kLargestSize = 41;

/// How one function spells its loops and arrays. It has the matrices A, B and C, the
/// vectors x and y, the cubes V and W, the scalars s and r, and the sizes n, m and steps.
class Style {
 public:
  Style(Dice& dice, Numbers& numbers);

  /// The head of a loop over [begin, end). At times it counts down or skips values.
  std::string loop(const std::string& name, const std::string& begin, const std::string& end);

  /// Each subscript is moved by a little, with these odds.
  std::string element(const std::string& array, const Names& subscripts, size_t odds_of_shift = 12);

  bool overlaps() const { return overlaps_; }

  /// The statements before the region, which get memory for each array that it names.
  std::string declarations();

  /// The statements after it, which read some of its scalars and counters.
  std::string last_uses();

 private:
  enum class Layout : std::uint8_t { Array, Flat, Member, Table };

  struct Array {
    std::string type;
    size_t rank = 1;
    Layout layout = Layout::Array;
  };

  std::string declaration(const std::string& name, const Array& array, const std::string& memory);

  Dice& dice_;
  Numbers& numbers_;
  bool mixes_counters_;
  bool shares_counters_;  ///< They are declared before the region.
  bool mixes_layouts_;
  bool overlaps_;
  std::map<std::string, Array> arrays_;
};

}  // namespace tilewright::generated
