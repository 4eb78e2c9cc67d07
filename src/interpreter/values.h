#pragma once

#include <functional>
#include <optional>
#include <random>
#include <span>
#include <string>

#include "tilewright/type.h"

namespace tilewright::harness {

/// Elements in memory, to fill with random values and to compare.
struct Values {
  Type type;
  std::span<std::byte> bytes;

  size_t count() const { return bytes.size() / static_cast<size_t>(type.bytes()); }
  Values at(size_t index) const;

  /// Floats use every bit, so that a changed order shows. Integers are small, so that none
  /// overflows.
  void fill(std::mt19937_64& random, bool is_positive) const;

  /// The first element that differs from the one in `expected`, of those that `counts`. Bits must
  /// be equal, or with a `tolerance`, floats within that many roundings of the largest value.
  std::optional<size_t> first_difference(const Values& expected, double tolerance,
                                         const std::function<bool(size_t)>& counts) const;

  std::string text(size_t index) const;
};

}  // namespace tilewright::harness
