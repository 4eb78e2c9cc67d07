#include "interpreter/values.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "interpreter/arithmetic.h"
#include "interpreter/elements.h"
#include "support/lists.h"

namespace tilewright::harness {
namespace {

template <typename Element>
void fill_elements(std::span<Element> elements, std::mt19937_64& random, bool is_positive) {
  for (Element& element : elements) {
    if constexpr (std::is_floating_point_v<Element>) {
      const double unit = std::ldexp(static_cast<double>(random() >> 11U), -53);
      element = static_cast<Element>(is_positive ? unit + 0.5 : (2 * unit) - 1);
    } else {
      const auto small = static_cast<int64_t>(random() % 17);
      element = static_cast<Element>(
          is_positive || std::is_unsigned_v<Element> ? small + (is_positive ? 1 : 0) : small - 8);
    }
  }
}

void fill_storage(Type type, std::span<std::byte> bytes, std::mt19937_64& random,
                  bool is_positive) {
  const std::span elements(reinterpret_cast<uint16_t*>(bytes.data()), bytes.size() / 2);
  std::vector<float> values(elements.size());
  fill_elements(std::span(values), random, is_positive);
  std::ranges::transform(values, elements.begin(), [&](float value) {
    return static_cast<uint16_t>(converted(type, {kFloat, value}).integer);
  });
}

std::vector<float> storage_values(Type type, std::span<std::byte> bytes) {
  return mapped(
      std::span(reinterpret_cast<uint16_t*>(bytes.data()), bytes.size() / 2),
      [&](uint16_t bits) { return static_cast<float>(converted(kFloat, {type, 0, bits}).real); });
}

template <typename Element>
std::optional<size_t> find_difference(std::span<Element> found, const void* other, double tolerance,
                                      const std::function<bool(size_t)>& counts) {
  const std::span expected(static_cast<const Element*>(other), found.size());
  double allowed = 0;
  if constexpr (std::is_floating_point_v<Element>) {
    for (size_t index = 0; index < expected.size() && tolerance > 0; ++index) {
      if (std::isfinite(expected[index]) && std::abs(expected[index]) > allowed && counts(index))
        allowed = std::abs(expected[index]);
    }
    allowed *= tolerance * std::numeric_limits<Element>::epsilon();
  }
  for (size_t index = 0; index < found.size(); ++index) {
    if (std::ranges::equal(std::as_bytes(found.subspan(index, 1)),
                           std::as_bytes(expected.subspan(index, 1))))
      continue;
    if constexpr (std::is_floating_point_v<Element>) {
      // C does not say which payload a NaN gets.
      if (std::isnan(found[index]) && std::isnan(expected[index])) continue;
      if (tolerance > 0 && std::abs(found[index] - expected[index]) <= allowed) continue;
    }
    if (counts(index)) return index;
  }
  return std::nullopt;
}

}  // namespace

Values Values::at(size_t index) const {
  const auto size = static_cast<size_t>(type.bytes());
  return {type, bytes.subspan(index * size, size)};
}

void Values::fill(std::mt19937_64& random, bool is_positive) const {
  if (type.is_storage()) {
    fill_storage(type, bytes, random, is_positive);
  } else {
    with_elements(type, bytes,
                  [&](auto elements) { fill_elements(elements, random, is_positive); });
  }
}

std::optional<size_t> Values::first_difference(const Values& expected, double tolerance,
                                               const std::function<bool(size_t)>& counts) const {
  if (bytes.empty() || std::memcmp(bytes.data(), expected.bytes.data(), bytes.size()) == 0)
    return std::nullopt;
  if (!type.is_storage()) {
    return with_elements(type, bytes, [&](auto elements) {
      return find_difference(elements, expected.bytes.data(), tolerance, counts);
    });
  }
  // A value that may differ at all may round the other way.
  const double last_place = type.kind == Type::Kind::Half ? 0x1p13 : 0x1p16;
  std::vector<float> values = storage_values(type, bytes);
  return find_difference(std::span(values), storage_values(type, expected.bytes).data(),
                         tolerance > 0 ? tolerance + last_place : 0, counts);
}

std::string Values::text(size_t index) const {
  if (type.is_storage()) return fmt::format("{}", storage_values(type, at(index).bytes).front());
  return with_elements(type, bytes,
                       [&](auto elements) { return fmt::format("{}", elements[index]); });
}

}  // namespace tilewright::harness
