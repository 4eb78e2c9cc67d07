#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/sizes.h"

namespace tilewright::exec {

/// Throws Error where `what` would take over a quarter of the memory. A job keeps a few copies.
void require_memory(double bytes, const std::string& what);

/// Seeded random scalars and arrays for one run. Each array lies between pages that fault.
class Data {
 public:
  enum class Placement : std::uint8_t {
    AtPageStart,
    AtPageEnd,
    WithMargins,  ///< Page-aligned, and forgiving of a peer that reads past the ends.
  };

  /// Throws Error where the arrays would not fit in memory.
  Data(const Kernel& kernel, const SizeChooser& chooser, const Sizes& sizes, Placement placement);

  const std::vector<long long>& sizes() const { return sizes_; }
  const std::vector<void*>& addresses() const { return addresses_; }

  /// Makes the written arrays equal to those of `other`, which has the same sizes.
  void restore(const Data& other);

  /// Describes the first element that differs from the one in `expected`. Bits must be equal, or
  /// with a `tolerance`, floats within that many roundings of the array's largest value.
  std::optional<std::string> difference(const Data& expected, double tolerance = 0) const;

 private:
  struct Array {
    std::string name;
    Type type;
    bool is_written = false;
    int64_t first = 0;
    std::vector<int64_t> extents;
    std::span<std::byte> bytes;
    std::shared_ptr<void> mapping;

    void allocate(int64_t count, Placement placement);
    std::string element_name(size_t index) const;
  };

  std::vector<long long> sizes_;
  std::vector<Array> arrays_;
  std::vector<void*> addresses_;
};

}  // namespace tilewright::exec
