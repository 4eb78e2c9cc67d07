#include "exec/data.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "exec/arithmetic.h"
#include "exec/elements.h"

namespace tilewright::exec {
namespace {

// Floats use every bit, so that a changed order shows. Integers are small, so that none overflows.
template <typename Element>
void fill(std::span<Element> elements, std::mt19937_64& random, bool is_positive) {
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
  fill(std::span(values), random, is_positive);
  std::ranges::transform(values, elements.begin(), [&](float value) {
    return static_cast<uint16_t>(converted(type, {kFloat, value}).integer);
  });
}

std::vector<float> storage_values(Type type, std::span<std::byte> bytes) {
  return mapped(
      std::span(reinterpret_cast<uint16_t*>(bytes.data()), bytes.size() / 2),
      [&](uint16_t bits) { return static_cast<float>(converted(kFloat, {type, 0, bits}).real); });
}

// True where a negative or zero input would fault, or turn the results into NaN.
bool needs_positive_inputs(const Kernel& kernel) {
  static const Names partial = {"sqrt", "log", "log2", "log10", "pow", "<<", ">>"};
  return std::ranges::any_of(statements_in(kernel.body), [](const Statement& statement) {
    return std::ranges::any_of(expr::nodes(statement.value), [](const Expr& node) {
      return expr::may_trap(node) || (!node->operands.empty() && contains(partial, node->name));
    });
  });
}

template <typename Element>
std::optional<size_t> first_difference(std::span<Element> found, const std::byte* other,
                                       double tolerance) {
  const std::span expected(reinterpret_cast<const Element*>(other), found.size());
  double allowed = 0;
  if constexpr (std::is_floating_point_v<Element>) {
    for (const Element value : expected) {
      if (std::isfinite(value)) allowed = std::max<double>(allowed, std::abs(value));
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
    return index;
  }
  return std::nullopt;
}

// A value that may differ at all may round the other way.
std::optional<size_t> first_storage_difference(Type type, std::span<std::byte> found,
                                               std::span<std::byte> expected, double tolerance) {
  const double last_place = type.kind == Type::Kind::Half ? 0x1p13 : 0x1p16;
  std::vector<float> values = storage_values(type, found);
  return first_difference(
      std::span(values),
      std::as_bytes(std::span<const float>(storage_values(type, expected))).data(),
      tolerance > 0 ? tolerance + last_place : 0);
}

}  // namespace

void require_memory(double bytes, const std::string& what) {
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes > memory / 4)
    fail("{} would take {:.1f} GB, over a quarter of this machine's memory", what, bytes / 1e9);
}

void Data::Array::allocate(int64_t count, Placement placement) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t used = static_cast<size_t>(count) * static_cast<size_t>(type.bytes());
  const size_t pages = (used + page - 1) / page * page;
  const int margins = placement == Placement::WithMargins ? PROT_READ : PROT_NONE;
  void* start = mmap(nullptr, pages + (2 * page), margins, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapping.reset(start, [length = pages + (2 * page)](void* own) { munmap(own, length); });
  std::byte* usable = static_cast<std::byte*>(start) + page;
  if (mprotect(usable, pages, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  bytes = {usable + (placement == Placement::AtPageEnd ? pages - used : 0), used};
}

std::string Data::Array::element_name(size_t index) const {
  int64_t offset = first + static_cast<int64_t>(index);
  std::string subscripts;
  for (size_t level = extents.size(); level-- > 0;) {
    const bool is_outermost = level == 0 || extents[level] <= 0;
    subscripts.insert(0, fmt::format("[{}]", is_outermost ? offset : offset % extents[level]));
    offset = is_outermost ? 0 : offset / extents[level];
  }
  return name + subscripts;
}

Data::Data(const Kernel& kernel, const SizeChooser& chooser, const Sizes& sizes,
           Placement placement) {
  require_memory(chooser.bytes(sizes), "the arrays at " + chooser.describe(sizes));
  for (const std::string& size : kernel.sizes) sizes_.push_back(sizes.at(size));
  for (const auto& [name, type] : kernel.scalars) {
    arrays_.push_back({name, type});
    arrays_.back().allocate(1, placement);
  }
  for (const std::string& name : kernel.arguments) {
    const Tensor& tensor = kernel.tensors.at(name);
    const Footprint footprint = chooser.footprint(name, sizes);
    arrays_.push_back({name, tensor.type, writes_to(kernel.body, name), footprint.first,
                       mapped(tensor.dimensions, [&](const auto& dimension) {
                         return evaluate(dimension.extent, sizes);
                       })});
    arrays_.back().allocate(footprint.count, placement);
  }
  std::mt19937_64 random(arrays_.size());
  const bool is_positive = needs_positive_inputs(kernel);
  for (const Array& array : arrays_) {
    with_elements(array.type, array.bytes, [&](auto elements) {
      fill(elements, random, is_positive || array.extents.empty());
    });
    if (array.type.is_storage()) fill_storage(array.type, array.bytes, random, is_positive);
    addresses_.push_back(array.bytes.data() - (array.first * array.type.bytes()));
  }
}

void Data::restore(const Data& other) {
  for (size_t index = 0; index < arrays_.size(); ++index) {
    if (arrays_[index].is_written)
      std::ranges::copy(other.arrays_[index].bytes, arrays_[index].bytes.begin());
  }
}

std::optional<std::string> Data::difference(const Data& expected, double tolerance) const {
  for (size_t index = 0; index < arrays_.size(); ++index) {
    const Array& array = arrays_[index];
    const std::span<std::byte> other = expected.arrays_[index].bytes;
    const auto at = with_elements(array.type, array.bytes, [&](auto elements) {
      if (array.type.is_storage())
        return first_storage_difference(array.type, array.bytes, other, tolerance);
      return first_difference(elements, other.data(), tolerance);
    });
    if (!at) continue;
    const auto value_in = [&](std::span<std::byte> bytes) {
      return with_elements(array.type, bytes,
                           [&](auto elements) { return fmt::format("{}", elements[*at]); });
    };
    return fmt::format("{} is {}, where the original gives {}", array.element_name(*at),
                       value_in(array.bytes), value_in(other));
  }
  return std::nullopt;
}

}  // namespace tilewright::exec
