#pragma once

#include <cstdint>
#include <string>

namespace tilewright {

/// The type of an element or a value.
struct Type {
  /// Half is IEEE's binary16, and Brain is bfloat16.
  enum class Kind : std::uint8_t { Signed, Unsigned, Float, Half, Brain };

  Kind kind = Kind::Signed;
  int bits = 32;

  bool is_float() const { return kind == Kind::Float; }
  /// True for a type that holds its value's bits, and can only be moved or cast from and to f32.
  bool is_storage() const { return kind == Kind::Half || kind == Kind::Brain; }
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
inline constexpr Type kFloat{Type::Kind::Float, 32};
inline constexpr Type kDouble{Type::Kind::Float, 64};

}  // namespace tilewright
