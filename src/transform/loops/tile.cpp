#include <bit>

#include "support/error.h"
#include "transform/boxes.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

using Kind = Partition::Kind;

constexpr size_t kMaxLoopNests = 256;
constexpr size_t kMaxLevels = 32;

// Has the caller test that `divisor` divides the range, by way of the outer tile that it may be.
void require_divisible(Kernel& kernel, const Site& site, Range range, const Index& divisor) {
  for (auto loop = site.enclosing.rbegin(); loop != site.enclosing.rend(); ++loop) {
    for (const TileIterator& outer : (*loop)->iterators) {
      const Partition& partition = outer.partition;
      const Index unit = partition.kind == Kind::Fixed ? partition.size : partition.divisor;
      if (outer.tile.range.extent() == range.extent() && !range.extent().constant() &&
          (partition.kind == Kind::Whole || mod(unit, divisor) == 0)) {
        range = outer.whole.range;
      }
    }
  }
  const Facts facts(kernel, site.enclosing);
  const Index leftover = mod(facts.simplified(max(range.extent(), 0)), divisor);
  const std::string claim = fmt::format("the divisor {} does not divide the extent {}",
                                        divisor.text(), range.extent().text());
  if (!facts.is_invariant(leftover))
    refuse(Reason::Form, "{} of every outer tile; add 'remainder = true'", claim);
  require(kernel, leftover * -1, claim);
}

std::vector<Axis> multisize_parts(Kernel& kernel, const Site& site, const Axis& axis,
                                  const MultiSizeOptions& options) {
  const Facts facts(kernel, site.enclosing);
  const auto& [begin, end] = axis.whole.range;
  const Index extent = facts.simplified(max(end - begin, 0));
  const MultiSize sizes = checked(multisize(extent, axis.partition.size, options));
  const Index divisor = max(options.divisor, 1);
  if (!options.allows_remainder) require_divisible(kernel, site, axis.whole.range, divisor);
  const Index limit = ceil_div(axis.partition.size, divisor) * divisor;
  const auto part = [&](const Range& range, const Index& size, const Index& largest) {
    return Axis{
        axis.iterator,
        {range, axis.whole.capacity},
        {.size = max(size, 1), .limit = size.constant() ? std::nullopt : std::optional(largest)}};
  };
  const Index middle = begin + sizes.split;
  const Index last = options.allows_remainder ? end - sizes.leftover : end;
  return {part({begin, middle}, sizes.low, limit), part({middle, last}, sizes.high, limit),
          part({last, end}, divisor, divisor)};
}

std::vector<Axis> descending_parts(const Axis& axis, int64_t extent, int64_t size) {
  std::vector<Axis> parts;
  Index begin = axis.whole.range.begin;
  for (; extent > 0; size = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(extent)))) {
    const int64_t length = extent / size * size;
    parts.push_back({axis.iterator, {{begin, begin + length}, length}, {.size = size}});
    begin = begin + length;
    extent -= length;
  }
  return parts;
}

// The ranges of one iterator that each get a loop of their own.
std::vector<Axis> parts_of(Kernel& kernel, const Site& site, const Op& op, const Cut& cut) {
  const auto* nest = dynamic_cast<const Nest*>(&op);
  const bool narrows =
      nest != nullptr && nest->statements().size() == 1 && nest->parts().box.contains(cut.iterator);
  const Axis axis{cut.iterator, narrows ? nest->occupied(cut.iterator) : op.span(cut.iterator),
                  cut.partition};
  const auto extent = axis.whole.range.extent().constant();
  const auto size = cut.partition.size.constant();
  std::vector<Axis> parts = {axis};
  if (cut.multisize) {
    parts = multisize_parts(kernel, site, axis, *cut.multisize);
  } else if (cut.partition.kind == Kind::Descending && extent && size) {
    parts = descending_parts(axis, *extent, *size);
  }
  return filtered(
      parts, [](const Axis& part) { return part.whole.range.extent().constant().value_or(1) > 0; });
}

// True for a buffer that only `op` uses, and whose elements each belong to one tile.
bool is_private(const std::string& buffer, const Block& block, const OpPtr& op,
                const TiledLoop& loop) {
  for (const OpPtr& other : ops_in(block)) {
    if (touches({other}, buffer) != (other == op)) return false;
  }
  const std::vector<poly::Dependence> uses =
      filtered(as_nest(op).dependences(),
               [&](const poly::Dependence& use) { return use.source.tensor == buffer; });
  return std::ranges::none_of(loop.iterators, [&](const TileIterator& iterator) {
    return poly::first_crossing(uses, iterator.name).has_value();
  });
}

void move_private_buffers(const Kernel& kernel, const Site& site, const OpPtr& op,
                          TiledLoop& loop) {
  if (!nest_or_null(op)) return;
  Facts facts(kernel, site.enclosing);
  facts.enter(loop);
  std::erase_if(site.block().buffers, [&](const Buffer& buffer) {
    if (buffer.alias || !is_private(buffer.name, site.block(), op, loop)) return false;
    const auto written = slice_of(slices_written(loop.body.nodes.front()), buffer.name);
    if (written) {
      loop.body.buffers.push_back(buffer_for(*written, storage_of(kernel, buffer).ranges(), facts));
    }
    return written.has_value();
  });
}

}  // namespace

std::vector<int> tile(Kernel& kernel, OpPtr op, const std::vector<Cut>& cuts) {
  if (cuts.empty())
    refuse(Reason::Form, "name at least one iterator and its tile size, as in 'i = 64'");
  op = with_iterators(kernel, op, mapped(cuts, &Cut::iterator));
  const Site site = find_op(kernel, op);
  if (site.enclosing.size() >= kMaxLevels)
    refuse(Reason::Limit, "tiles would nest deeper than {}", kMaxLevels);
  std::vector<std::vector<Axis>> nests = {{}};
  for (const Cut& cut : cuts) {
    const std::vector<Axis> parts = parts_of(kernel, site, *op, cut);
    std::vector<std::vector<Axis>> longer;
    for (const std::vector<Axis>& outer : nests) {
      for (const Axis& part : parts) longer.emplace_back(outer).push_back(part);
    }
    if (longer.size() > kMaxLoopNests)
      refuse(Reason::Limit, "this would make more than {} loop nests", kMaxLoopNests);
    nests = longer;
  }
  // Each of several nests runs to its end before the next, whatever its outer tiles are.
  const auto ordering = [&](const Cut& cut) {
    return Ordering{cut.iterator, nests.size() == 1 && !cut.multisize && cut.partition.is_unit()};
  };
  // One tile that holds all of an iterator changes no order.
  const auto reorders = [&](const Cut& cut) {
    return cut.multisize || cut.partition.kind != Kind::Fixed ||
           cut.partition.most_tiles(op->span(cut.iterator).range.extent()) != 1;
  };
  require_order(kernel, op, mapped(filtered(cuts, reorders), ordering), "this tiling");

  std::vector<TiledLoop> loops = mapped(nests, [&](const std::vector<Axis>& axes) {
    return make_loop(kernel, op, axes, site.enclosing.size());
  });
  if (loops.size() == 1) move_private_buffers(kernel, site, op, loops.front());
  replace_op(kernel, op, mapped(loops, [](const TiledLoop& loop) { return Node{loop}; }));
  return mapped(loops, &TiledLoop::id);
}

}  // namespace tilewright::transform
