#include "frontend/text/operand.h"

#include <span>

#include "frontend/text/bounds.h"

namespace tilewright::text {
namespace {

Index placeholder(size_t dimension) {
  return Index::variable(fmt::format("#{}", dimension));
}

Index product_of(std::span<const Index> extents) {
  Index product = 1;
  for (const Index& extent : extents) product = product * extent;
  return product;
}

// The fewest first dimensions of each shape that are known to hold as many elements, or else all.
std::pair<size_t, size_t> first_group(const Kernel& kernel, std::span<const Index> old,
                                      std::span<const Index> wanted) {
  const auto count = [&](std::span<const Index> extents) {
    return product_of(extents).substitute(kernel.derived_sizes);
  };
  for (size_t both = 1; both < old.size() + wanted.size(); ++both) {
    for (size_t own = both - std::min(both, wanted.size()); own <= std::min(both, old.size());
         ++own) {
      if (count(old.first(own)) == count(wanted.first(both - own))) return {own, both - own};
    }
  }
  return {old.size(), wanted.size()};
}

}  // namespace

Operand Operand::of(const Tensor& whole) {
  return {View::of(whole), whole.is_boolean ? kBool : whole.type};
}

std::vector<Index> Operand::in_view(const std::vector<Index>& subscripts) const {
  if (!reshape_) return subscripts;
  IndexValues values;
  for (size_t index = 0; index < subscripts.size(); ++index)
    values[placeholder(index).text()] = subscripts[index];
  return mapped(reshape_->subscripts, [&](const Index& own) { return own.substitute(values); });
}

Access Operand::at(const std::vector<Index>& subscripts) const {
  return view_.at(in_view(subscripts));
}

bool Operand::is_whole(const Kernel& kernel) const {
  const auto is_dense = [](const View::Axis& axis) { return axis.stride == 1; };
  return !reshape_ && view_.shape() == kernel.tensors.at(tensor()).shape() &&
         view_.offsets == std::vector<Index>(view_.axes.size()) &&
         std::ranges::all_of(view_.axes, is_dense);
}

Operand Operand::rest(const std::vector<Index>& first) const {
  Operand part = *this;
  std::vector<Index> subscripts = first;
  const std::vector<Index> extents = shape();
  while (subscripts.size() < extents.size())
    subscripts.push_back(reshape_ ? placeholder(subscripts.size() - first.size()) : 0);
  if (reshape_) {
    part.reshape_ = {{extents.begin() + std::ssize(first), extents.end()}, in_view(subscripts)};
  } else {
    part.view_.offsets = at(subscripts).subscripts;
    part.view_.axes.erase(part.view_.axes.begin(), part.view_.axes.begin() + std::ssize(first));
  }
  return part;
}

// Dimensions that the reshape leaves alone keep a plain subscript.
Operand Operand::reshaped(Kernel& kernel, const std::vector<Index>& wanted) const {
  const std::vector<Index> extents = shape();
  require_equal(kernel, with_derived_sizes(kernel, product_of(extents)),
                with_derived_sizes(kernel, product_of(wanted)),
                fmt::format("{} cannot be reshaped to {}", type_text(type_, extents),
                            type_text(type_, wanted)));
  std::vector<Index> subscripts;
  for (size_t next = 0; subscripts.size() < extents.size();) {
    const std::span old = std::span(extents).subspan(subscripts.size());
    const auto [olds, news] = first_group(kernel, old, std::span(wanted).subspan(next));
    Index position;
    for (const size_t end = next + news; next < end; ++next)
      position = position * wanted[next] + placeholder(next);
    const size_t first = subscripts.size();
    subscripts.resize(first + olds);
    for (size_t index = olds; index-- > 0;) {
      subscripts[first + index] = index == 0 ? position : mod(position, max(old[index], 1));
      position = floor_div(position, max(old[index], 1));
    }
  }
  Operand other = *this;
  other.reshape_ = {wanted, in_view(subscripts)};
  return other;
}

}  // namespace tilewright::text
