#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/core/expr.h"

namespace tilewright {

/// `f32[M, N + 2]`, for extents that are indices or numbers.
std::string type_text(Type type, const auto& shape) {
  return fmt::format("{}[{}]", type.name(),
                     joined(mapped(shape, [](const Index& extent) { return extent.text(); })));
}

/// Storage, row-major unless it is strided: an argument of the kernel, or a buffer that it
/// allocates.
struct Tensor {
  struct Dimension {
    Index origin;                 ///< The subscript of the first stored element.
    Index extent;                 ///< Unknown in the first dimension of a C region's argument.
    std::optional<Index> stride;  ///< In every dimension, or in none where the storage is dense.
  };

  std::string name;
  Type type;
  std::string c_type;  ///< Tells `long` from `long long`, as C's aliasing rules do.
  std::vector<Dimension> dimensions;

  /// Rows end at a whole vector, and the lanes past the data may be read and written freely.
  bool has_vector_padding = false;

  /// This many subscripts each pick a pointer from a table. The others count from the last pointer.
  size_t table_levels = 0;

  /// Where a table's pointers are members of structs: how many pointers would fit into one of
  /// those, and how many before the member.
  struct Spacing {
    int64_t step = 1;
    int64_t offset = 0;

    friend bool operator==(const Spacing&, const Spacing&) = default;
  };
  std::vector<Spacing> table_spacing;  ///< For each level.

  /// The place of a row's pointer in its table, taken as an array of pointers.
  Index slot_of(size_t level, const Index& row) const {
    return row * table_spacing[level].step + table_spacing[level].offset;
  }

  /// Tensors that name the same array of structs are its members, and share no byte.
  std::string record;
  /// One op defines each of its elements, and no other name reaches them. So its tiles may be
  /// computed anywhere before they are read, and more than once.
  bool is_defined_once = false;

  /// Its elements are bytes that stand for truth values.
  bool is_boolean = false;

  /// It has no dimensions, and stands for any element of an array. See irregular.h.
  bool is_gathered = false;

  /// It lives on the stack of one nest. See locals.h.
  bool is_local = false;

  /// For a small constant table of integers, the elements that are read, by their subscripts. The
  /// kernel tests them as it starts.
  std::map<std::vector<int64_t>, int64_t> contents;

  /// One of those, where the subscripts are constants.
  std::optional<int64_t> content_at(const std::vector<Index>& subscripts) const {
    const auto found = contents.find(
        mapped(subscripts, [](const Index& own) { return own.constant().value_or(-1); }));
    return found == contents.end() ? std::nullopt : std::optional(found->second);
  }

  bool is_strided() const { return !dimensions.empty() && dimensions.front().stride; }
  std::vector<Index> shape() const { return mapped(dimensions, &Dimension::extent); }

  /// Assumes that it is dense.
  Index bytes() const {
    Index product = type.bytes();
    for (const Dimension& own : dimensions) product = product * own.extent;
    return product;
  }

  /// In C.
  std::string pointer_type(bool is_written) const {
    std::string text = (is_written ? "" : "const ") + c_type + " *";
    for (size_t level = 0; level < table_levels; ++level) text += "const *";
    return text;
  }

  /// Every element.
  std::vector<Range> ranges() const {
    return mapped(dimensions,
                  [](const Dimension& own) { return Range{own.origin, own.origin + own.extent}; });
  }

  /// The distance in elements from the start of the storage, or of a table's row.
  Index offset_of(const std::vector<Index>& subscripts) const {
    Index offset;
    for (size_t index = table_levels; index < dimensions.size(); ++index) {
      const auto& [origin, extent, stride] = dimensions[index];
      const Index position = subscripts[index] - origin;
      offset = stride ? offset + position * *stride : offset * extent + position;
    }
    return offset;
  }
};

}  // namespace tilewright
