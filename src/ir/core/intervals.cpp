#include "ir/core/intervals.h"

#include "support/error.h"

namespace tilewright {
namespace {

using Kind = Index::Kind;

bool varies(const Index& index, const Intervals& variables) {
  return std::ranges::any_of(index.variables(),
                             [&](const std::string& name) { return variables.contains(name); });
}

Index extreme(const Index& index, const Intervals& variables, bool greatest);

Index factor_extreme(const Index::Factor& factor, const Intervals& variables, bool greatest) {
  if (factor.kind == Kind::Variable) {
    const Range& range = variables.at(factor.text);
    return greatest ? range.end - 1 : range.begin;
  }
  const Index right = extreme(factor.operands[1], variables, greatest);
  if (factor.kind == Kind::Gate) return greatest ? max(right, 0) : min(right, 0);
  if (factor.kind == Kind::Mod) return greatest ? right - 1 : 0;
  if (factor.kind != Kind::Min && factor.kind != Kind::Max &&
      varies(factor.operands[1], variables)) {
    refuse(Reason::Form, "'{}' divides by a value that changes from tile to tile", factor.text);
  }
  return Index::apply(factor.kind, extreme(factor.operands[0], variables, greatest), right);
}

Index extreme(const Index& index, const Intervals& variables, bool greatest) {
  Index sum = index.offset();
  for (const Index::Term& term : index.terms()) {
    Index product = term.coefficient;
    for (const auto& factor : term.factors) {
      const Index own(Index::Term{1, {factor}});
      product =
          product * (varies(own, variables)
                         ? factor_extreme(*factor, variables, greatest == (term.coefficient > 0))
                         : own);
    }
    sum = sum + product;
  }
  return sum;
}

// Joins `second` to `first` where it continues it along one dimension.
bool join(std::vector<Range>& first, const std::vector<Range>& second) {
  for (size_t dimension = 0; dimension < first.size(); ++dimension) {
    std::vector<Range> next = first;
    next[dimension] = {first[dimension].end, second[dimension].end};
    if (next != second) continue;
    first[dimension].end = second[dimension].end;
    return true;
  }
  return false;
}

bool join_any(std::vector<std::vector<Range>>& boxes) {
  // Neighbours in the list first, since a grid of tiles is listed row by row.
  for (size_t distance = 1; distance < boxes.size(); ++distance) {
    for (size_t first = 0; first + distance < boxes.size(); ++first) {
      if (!join(boxes[first], boxes[first + distance])) continue;
      boxes.erase(boxes.begin() + static_cast<ptrdiff_t>(first + distance));
      return true;
    }
  }
  return false;
}

}  // namespace

Range values_of(const Index& index, const Intervals& variables) {
  return {extreme(index, variables, false), extreme(index, variables, true) + 1};
}

void include(std::vector<Slice>& slices, const Slice& slice) {
  const auto known = std::ranges::find(slices, slice.tensor, &Slice::tensor);
  if (known == slices.end()) {
    slices.push_back(slice);
    return;
  }
  std::ranges::transform(known->ranges, slice.ranges, known->ranges.begin(),
                         [](const Range& own, const Range& other) { return hull(own, other); });
}

std::optional<Slice> slice_of(const std::vector<Slice>& slices, const std::string& tensor) {
  const auto found = std::ranges::find(slices, tensor, &Slice::tensor);
  return found == slices.end() ? std::nullopt : std::optional(*found);
}

bool fill_exactly(std::vector<std::vector<Range>> boxes, const std::vector<Range>& whole) {
  while (join_any(boxes)) {
  }
  return boxes.size() == 1 && boxes.front() == whole;
}

}  // namespace tilewright
