#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tilewright/type.h"

namespace tilewright::harness {

/// Calls `use` with the bytes as elements of `type`.
template <typename Use>
auto with_elements(Type type, std::span<std::byte> bytes, const Use& use) {
  const auto as = [&]<typename Element>(Element) {
    return use(std::span(reinterpret_cast<Element*>(bytes.data()), bytes.size() / sizeof(Element)));
  };
  const bool is_signed = type.kind == Type::Kind::Signed;
  if (type.is_float()) return type.bits == 32 ? as(float{}) : as(double{});
  if (type.bits == 8) return is_signed ? as(int8_t{}) : as(uint8_t{});
  if (type.bits == 16) return is_signed ? as(int16_t{}) : as(uint16_t{});
  if (type.bits == 32) return is_signed ? as(int32_t{}) : as(uint32_t{});
  return is_signed ? as(int64_t{}) : as(uint64_t{});
}

}  // namespace tilewright::harness
