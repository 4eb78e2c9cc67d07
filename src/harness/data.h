#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/sizes.h"
#include "interpreter/values.h"

namespace tilewright::harness {

/// Puts one argument into the memory of another. In one table, it makes two rows the same.
struct Overlap {
  enum class Kind : std::uint8_t { Same, Shifted, AtLast, Behind };

  std::string first;
  std::string second;
  Kind kind = Kind::Same;

  std::string text(const Subject& subject) const;
};

/// The ways in which a caller could pass a region's arguments that bear on its results.
std::vector<Overlap> overlaps_of(const Subject& subject);

/// Seeded random scalars and arrays for one run. Each array lies between pages that fault.
class Data {
 public:
  enum class Placement : std::uint8_t {
    AtPageStart,
    AtPageEnd,
    WithMargins,  ///< Page-aligned, and forgiving of a peer that reads past the ends.
  };

  /// Throws Error where the arrays would not fit in memory.
  Data(const Subject& subject, const SizeChooser& chooser, const Sizes& sizes, Placement placement,
       const std::optional<Overlap>& overlap = std::nullopt);

  const std::vector<long long>& sizes() const { return sizes_; }
  const std::vector<void*>& addresses() const { return addresses_; }

  /// Makes the written arrays equal to those of `other`, which has the same sizes.
  void restore(const Data& other);

  /// Describes the first element that differs from the one in `expected`, as Values does.
  std::optional<std::string> difference(const Data& expected, double tolerance = 0) const;

  /// A place that holds an address in, or near, a block of memory.
  struct Link {
    void* const* place;
    size_t target;
  };

  /// All memory, and the addresses in it and in addresses().
  std::vector<std::span<const std::byte>> blocks() const;
  const std::vector<Link>& links() const { return links_; }

 private:
  struct Array {
    std::string name;
    std::string spelling;
    Values values;
    bool is_written = false;
    bool holds_address = false;
    std::vector<int64_t> extents;
    Footprint row;
    std::vector<Footprint> table;
    std::vector<Tensor::Spacing> spacing;
    std::vector<bool> members;  ///< In an array of structs, the places that hold this type.

    std::string block;  ///< Arrays of one block share their memory.
    int64_t begin = 0;  ///< In bytes from the start of the block's first array.

    int64_t bytes() const;
    bool holds(size_t index) const;
    std::string element_name(size_t index) const;
  };

  struct Block {
    std::span<std::byte> bytes;
    std::shared_ptr<void> mapping;
  };

  void add_argument(const Subject& subject, const SizeChooser& chooser, const Sizes& sizes,
                    const std::string& name);
  void place(const Overlap& overlap);
  size_t add_block(int64_t bytes, Placement placement);
  size_t allocate(const std::string& block, Placement placement);
  void link(size_t index, size_t block, Placement placement, bool repeats_a_row);
  void fill(const Subject& subject, const Sizes& sizes);
  static void conform(const Array& array, const Tensor& tensor);
  bool is_same_address(const Data& expected, size_t index) const;

  std::vector<long long> sizes_;
  std::vector<Array> arrays_;
  std::vector<Block> blocks_;
  std::vector<void*> addresses_;
  std::vector<Link> links_;
};

}  // namespace tilewright::harness
