#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// Up to here a tile's size is its capacity, so that register tiles have constant shapes.
constexpr int64_t kLargestConstantCapacity = 256;

// Holds for every ordered partition: no dependence may run backwards along a cut, unless an
// earlier cut into single iterations has already put its ends in order.
void require_legal(const Op& op, const std::vector<Cut>& cuts) {
  for (poly::Dependence dependence : op.dependences()) {
    for (const Cut& cut : cuts) {
      const poly::Dependence backwards = poly::with_decreasing(dependence, cut.iterator);
      if (!backwards.pairs.is_empty()) {
        fail("tiling '{}' would change the result: {}", cut.iterator, poly::describe(backwards));
      }
      if (cut.partition.is_unit()) dependence = poly::with_equal(dependence, cut.iterator);
    }
  }
}

std::string carried_dependence(const Op& op, const std::vector<Cut>& cuts) {
  for (const Cut& cut : cuts) {
    if (const auto crossing = poly::first_crossing(op.dependences(), cut.iterator)) {
      return poly::describe(*crossing);
    }
  }
  return "";
}

TileIterator make_iterator(NameTable& names, const Op& op, const Cut& cut, size_t level) {
  const Span whole = op.span(cut.iterator);
  const bool ends_in_digit = cut.iterator.back() >= '0' && cut.iterator.back() <= '9';
  const std::string first =
      names.fresh(fmt::format("{}{}{}", cut.iterator, ends_in_digit ? "_" : "", level));
  const Index begin = Index::variable(first);
  const Index end =
      cut.partition.is_unit() ? begin + 1 : Index::variable(names.fresh(first + "_end"));
  const Index largest = cut.partition.largest_tile();
  const bool keeps_shape = largest.constant().value_or(INT64_MAX) <= kLargestConstantCapacity &&
                           !whole.capacity.constant();
  return {.name = cut.iterator,
          .kind = op.kind(cut.iterator),
          .whole = whole,
          .partition = cut.partition,
          .ordinal = names.fresh(first + "_tile"),
          .tile = {{begin, end}, keeps_shape ? largest : min(largest, whole.capacity)}};
}

// The dimension of `buffer` that every access of `op` subscripts with just `iterator`.
std::optional<size_t> dimension_following(const Op& op, const Tensor& buffer,
                                          const std::string& iterator) {
  std::vector<Access> accesses = op.reads();
  append(accesses, op.writes());
  for (size_t dimension = 0; dimension < buffer.dimensions.size(); ++dimension) {
    if (std::ranges::all_of(accesses, [&](const Access& access) {
          return access.tensor != buffer.name ||
                 access.subscripts[dimension] == Index::variable(iterator);
        })) {
      return dimension;
    }
  }
  return std::nullopt;
}

// A buffer that only `op` uses, and whose elements each belong to one tile, shrinks to a tile.
bool shrink_to_tile(Tensor& buffer, const Block& block, const OpPtr& op, const TiledLoop& loop) {
  for (const OpPtr& other : ops_in(block)) {
    if (touches(*other, buffer.name) != (other == op)) return false;
  }
  Tensor shrunk = buffer;
  for (const TileIterator& iterator : loop.iterators) {
    const auto dimension = dimension_following(*op, buffer, iterator.name);
    if (!dimension) return false;
    shrunk.dimensions[*dimension] = {iterator.tile.range.begin, iterator.tile.capacity};
  }
  buffer = shrunk;
  return true;
}

}  // namespace

int tile(Kernel& kernel, const OpPtr& op, const std::vector<Cut>& cuts) {
  if (cuts.empty()) fail("name at least one iterator and its tile size, as in 'i = 64'");
  require_iterators(*op, mapped(cuts, &Cut::iterator));
  require_legal(*op, cuts);

  const Site site = find_op(kernel, op);
  TiledLoop loop{.id = ++kernel.loop_count,
                 .work = op->work(),
                 .carried_dependence = carried_dependence(*op, cuts)};
  Box box;
  for (const Cut& cut : cuts) {
    loop.iterators.push_back(make_iterator(kernel.names, *op, cut, site.enclosing.size()));
    box[cut.iterator] = loop.iterators.back().tile;
  }
  loop.body.nodes.push_back({op->tile(box)});
  for (const std::string& buffer : site.block->buffers) {
    if (shrink_to_tile(kernel.tensors.at(buffer), *site.block, op, loop)) {
      loop.body.buffers.push_back(buffer);
    }
  }
  site.block->buffers = without(site.block->buffers, loop.body.buffers);
  site.node() = {loop};
  return loop.id;
}

}  // namespace tilewright::transform
