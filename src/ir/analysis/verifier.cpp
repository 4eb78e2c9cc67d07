#include "ir/analysis/verifier.h"

#include "ir/analysis/facts.h"
#include "support/error.h"

namespace tilewright {
namespace {

// The elements of a yield, as a condition on "#0", "#1", ... and on the loop's variables.
isl::set elements_of(const Yield& yield, Linearizer& linear) {
  if (yield.elements) return *yield.elements;
  isl::set elements = poly::always();
  for (size_t dimension = 0; dimension < yield.into.ranges.size(); ++dimension) {
    const Range& range = yield.into.ranges[dimension];
    elements = elements.intersect(inside(Index::variable(fmt::format("#{}", dimension)),
                                         {linear(range.begin), linear(range.end)}));
  }
  return elements;
}

bool tiles_overlap(const Facts& facts, const TiledLoop& loop, const TileIterator& along,
                   const Yield& yield) {
  Linearizer linear;
  Names variables;
  for (const TileIterator& iterator : loop.iterators) append(variables, iterator.variables());
  const isl::set earlier = elements_of(yield, linear).intersect(facts.about(variables, linear));
  isl::set later = earlier;
  for (const std::string& variable : linear.with_dependents(variables)) {
    later = poly::renamed(later, variable, variable + "'");
  }
  const isl::set in_order = at_most(along.tile.range.end, Index::variable(along.begin() + "'"));
  return !earlier.intersect(later).intersect(in_order).is_empty();
}

void verify_yield(const Kernel& kernel, const Facts& facts, const TiledLoop& loop,
                  const Yield& yield, const std::string& output) {
  if (yield.into.tensor != output) {
    fail("a tiled loop yields into '{}', but its output there is '{}'", yield.into.tensor, output);
  }
  const auto value = kernel.tensors.find(yield.value.tensor);
  const Tensor& destination = kernel.tensors.at(output);
  if (value == kernel.tensors.end() || value->second.type != destination.type) {
    fail("the tile {} does not have the type of '{}', which is {}", yield.value.text(), output,
         destination.type.name());
  }
  if (mapped(yield.value.ranges, &Range::extent) != mapped(yield.into.ranges, &Range::extent) ||
      yield.into.ranges.size() != destination.dimensions.size()) {
    fail("the tile {} does not have the shape of its slice {}", yield.value.text(),
         yield.into.text());
  }
  if (yield.value != yield.into) {
    fail("the tile {} is not computed in place, in {}", yield.value.text(), yield.into.text());
  }
  for (const TileIterator& iterator : loop.iterators) {
    if (iterator.kind == IteratorKind::Parallel &&
        iterator.partition.kind != Partition::Kind::Whole && !separates(iterator, yield.into) &&
        tiles_overlap(facts, loop, iterator, yield)) {
      fail("the parallel tiles along '{}' yield slices that overlap: {}", iterator.name,
           yield.into.text());
    }
  }
}

void verify_loop(const Kernel& kernel, Facts facts, const TiledLoop& loop) {
  if (loop.yields.size() != loop.outputs.size()) {
    fail("a tiled loop has {} yields for {} outputs", loop.yields.size(), loop.outputs.size());
  }
  facts.enter(loop);
  for (size_t index = 0; index < loop.yields.size(); ++index) {
    verify_yield(kernel, facts, loop, loop.yields[index], loop.outputs[index]);
  }
  for (const Node& node : loop.body.nodes) {
    if (node.loop() != nullptr) verify_loop(kernel, facts, *node.loop());
  }
}

}  // namespace

bool separates(const TileIterator& iterator, const Slice& slice) {
  return std::ranges::any_of(slice.ranges, [&](const Range& range) {
    const Index shift = range.begin - iterator.tile.range.begin;
    const Index ordinal = Index::variable(iterator.ordinal);
    return (shift.constant() && range.end == iterator.tile.range.end + shift) ||
           range == Range{ordinal, ordinal + 1};
  });
}

void verify(const Kernel& kernel, const TiledLoop& loop) {
  verify_loop(kernel, Facts(kernel, {}), loop);
}

void verify(const Kernel& kernel) {
  for (const Node& node : kernel.body.nodes) {
    if (node.loop() != nullptr) verify(kernel, *node.loop());
  }
}

}  // namespace tilewright
