#pragma once

#include <cstdint>
#include <string>

namespace tilewright {

/// The type of an element or a value.
struct Type {
  enum class Kind : std::uint8_t { Signed, Unsigned, Float };

  Kind kind = Kind::Signed;
  int bits = 32;

  bool is_float() const { return kind == Kind::Float; }
  int bytes() const { return bits / 8; }

  /// `f32`, `i8`, `u64` and so on.
  std::string name() const;

  /// A C type with the same values on every LP64 target.
  std::string c_name() const;

  /// `float`, `int8_t` and so on.
  std::string stdint_name() const;

  friend bool operator==(const Type&, const Type&) = default;
};

/// The type of C's comparisons and logical operators.
inline constexpr Type kInt{Type::Kind::Signed, 32};

}  // namespace tilewright
