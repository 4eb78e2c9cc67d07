#include "ir/core/partition.h"

#include <map>

namespace tilewright {

bool Partition::is_unit() const {
  return size == 1 && divisor == 1 && kind != Kind::Counted && kind != Kind::Whole;
}

Index Partition::largest_tile(const Index& extent) const {
  if (limit) return *limit;
  if (kind == Kind::Whole) return extent;
  if (kind == Kind::Counted) return ceil_div(ceil_div(extent, divisor), size) * divisor;
  return ceil_div(size, divisor) * divisor;
}

Index Partition::most_tiles(const Index& extent) const {
  constexpr int64_t kPowersOfTwo = 41;
  if (kind == Kind::Whole) return 1;
  if (kind == Kind::Counted) return min(size, extent);
  // A multi-size cut makes the fewest tiles within the limit. Its size may vary with outer tiles.
  if (limit) return ceil_div(extent, *limit);
  const Index count = ceil_div(extent, ceil_div(size, divisor) * divisor);
  return kind == Kind::Descending ? count + min(size, kPowersOfTwo) : count;
}

std::string Partition::text() const {
  if (kind == Kind::Fixed || kind == Kind::Exact) return size.text();
  if (kind == Kind::Whole) return "count(1)";
  static const std::map<Kind, std::string> names = {{Kind::Even, "even"},
                                                    {Kind::Spread, "spread"},
                                                    {Kind::Counted, "count"},
                                                    {Kind::Descending, "descending"}};
  std::string text = names.at(kind) + "(" + size.text();
  if (divisor != 1) text += ", divisor = " + std::to_string(divisor);
  if (overhead != 0) text += ", overhead = " + overhead.text();
  return text + ")";
}

}  // namespace tilewright
