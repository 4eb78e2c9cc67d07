#include "ir/ops/view.h"

namespace tilewright {

View View::of(const Tensor& whole) {
  View view{whole.name, whole.type, std::vector<Index>(whole.dimensions.size())};
  for (const Index& extent : whole.shape()) view.axes.push_back({view.axes.size(), 1, extent});
  return view;
}

Access View::at(const std::vector<Index>& subscripts) const {
  Access access{tensor, offsets};
  for (size_t index = 0; index < axes.size(); ++index) {
    Index& subscript = access.subscripts[axes[index].dimension];
    subscript = subscript + subscripts[index] * axes[index].stride;
  }
  return access;
}

Slice View::slice(const std::vector<Range>& elements) const {
  const Access first = at(mapped(elements, &Range::begin));
  const Access last = at(mapped(elements, [](const Range& range) { return range.end - 1; }));
  Slice slice{tensor, {}};
  for (size_t dimension = 0; dimension < offsets.size(); ++dimension) {
    slice.ranges.push_back({first.subscripts[dimension], last.subscripts[dimension] + 1});
  }
  return slice;
}

}  // namespace tilewright
