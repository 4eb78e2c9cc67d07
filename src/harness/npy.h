#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tilewright/type.h"

namespace tilewright::harness {

/// A dense row-major array in this machine's byte order.
struct HostArray {
  Type type;
  std::vector<int64_t> shape;
  std::vector<std::byte> bytes;
  bool is_boolean = false;

  /// `f32[2, 3]`.
  std::string type_text() const;

  /// For each element in order, its distance from the first in storage with these strides.
  void for_each_offset(const std::vector<int64_t>& strides,
                       const std::function<void(size_t index, int64_t offset)>& visit) const;
};

/// Reads NumPy's format, versions 1 to 3, in either byte order and either element order.
/// Throws an Error that names the file.
HostArray parse_npy(const std::string& content, const std::string& path);

std::string to_npy(const HostArray& array);

}  // namespace tilewright::harness
