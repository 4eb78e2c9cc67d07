#include "plan/cost/traffic.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "ir/core/affine.h"
#include "target/hardware.h"

namespace tilewright::plan {
namespace {

// A line that is written goes back, too. And fewer stores than loads can wait for lines at once.
constexpr double kWriteWeight = 1.2;
// Memory takes longer still to take it back.
constexpr double kMemoryWrite = 1.3;
// Memory serves this many cores at their full speed.
constexpr double kMemoryShares = 1.7;
// Other cores fill the rest of L3.
constexpr double kOwnShare = 0.48;

// Rows that lie a power of two apart use just one set in this many, up to a page's worth.
Amounts sets_apart(const Amounts& lines) {
  return Amounts::combined(lines, 0, [](double pitch, double) {
    const bool is_whole = pitch == std::floor(pitch) && pitch < 0x1p40;
    return is_whole ? static_cast<double>(std::gcd(static_cast<int64_t>(pitch), int64_t{64})) : 1;
  });
}

std::vector<Stencil> stencils_of(const std::vector<Access>& accesses) {
  std::vector<Stencil> stencils;
  for (const Access& access : accesses) {
    const std::vector<Index> moving =
        mapped(access.subscripts, [](const Index& own) { return own - own.offset(); });
    auto found = std::ranges::find(stencils, moving, &Stencil::subscripts);
    if (found == stencils.end())
      found = stencils.insert(found, {moving, std::vector<std::set<int64_t>>(moving.size())});
    for (size_t level = 0; level < moving.size(); ++level)
      found->offsets[level].insert(access.subscripts[level].offset());
  }
  return stencils;
}

}  // namespace

Traffic::Traffic(const Kernel& kernel, const Machine& machine, const Bindings& values)
    : machine_(machine), values_(values), loops_(1) {
  for (const std::string& name : kernel.arguments) {
    Amounts lines = 1;
    const std::vector<Range> box = argument_box(kernel, name);
    for (const Range& range : box) {
      const Amounts extent = max(evaluate(range.extent(), values), 1);
      const double element =
          static_cast<double>(kernel.tensors.at(name).type.bytes()) / kCacheLineBytes;
      lines *= &range == &box.back() ? extent * element + 1 : extent;
    }
    sizes_[name] = lines;
  }
}

Amounts Traffic::distance_of(const Index& index, const Bindings& distances) const {
  Amounts distance;
  for (const std::string& variable : index.variables()) {
    const auto found = distances.find(variable);
    if (found == distances.end()) continue;
    const Index step = index.step(variable);
    const bool is_unit = step.uses(variable) || std::abs(step.constant().value_or(0)) == 1;
    distance += is_unit ? found->second : found->second * abs(evaluate(step, values_));
  }
  return distance;
}

void Traffic::enter(const Amounts& trips, const std::vector<Motion>& motions,
                    const Amounts& speedup) {
  for (const Motion& motion : motions) {
    const std::string moved = fmt::format("#{} {}", motion.variable, loops_.size());
    for (Loop& outer : loops_) outer.distances[moved] = motion.distance;
    // A start that is a minimum or a maximum moves with the first tile in it.
    Index start = motion.start;
    const Names tiles = without(start.variables(), without(start.variables(), keys_of(positions_)));
    if (!is_linear(start)) start = tiles.empty() ? 0 : Index::variable(tiles.front());
    positions_[motion.variable] = start.substitute(positions_) + Index::variable(moved);
  }
  loops_.push_back({.trips = trips,
                    .speedup = speedup * loops_.back().speedup,
                    .runs = loops_.back().runs * min(trips, 1)});
  cores_ = max(cores_, loops_.back().speedup);
}

void Traffic::declare(const Tensor& buffer) {
  Amounts lines = static_cast<double>(buffer.type.bytes()) / kCacheLineBytes;
  for (const Index& extent : buffer.shape()) lines *= max(evaluate(extent, values_), 1);
  buffers_[buffer.name] = loops_.size() - 1;
  sizes_[buffer.name] = lines + 1;
}

Traffic::Box Traffic::box_of(const Tensor& tensor, const Stencil& stencil,
                             const Bindings& distances) const {
  const double element = static_cast<double>(tensor.type.bytes()) / kCacheLineBytes;
  Box box{.sides = std::vector<Amounts>(stencil.subscripts.size())};
  Amounts pitch = element;
  Amounts span = element;
  for (size_t level = stencil.subscripts.size(); level-- > 0;) {
    const std::set<int64_t>& offsets = stencil.offsets[level];
    const Index& subscript = stencil.subscripts[level];
    Amounts points = static_cast<double>(offsets.size());
    for (const std::string& variable : subscript.variables()) {
      if (distances.contains(variable)) points *= distances.at(variable) + 1;
    }
    const Amounts side = box.sides[level] =
        distance_of(subscript, distances) +
        static_cast<double>(*offsets.rbegin() - *offsets.begin() + 1);
    span += (side - 1) * pitch;
    points = min(points, side);
    if (level + 2 == stencil.subscripts.size() && !buffers_.contains(tensor.name))
      box.room = points * sets_apart(pitch);
    // Short rows share their lines.
    box.lines = min(box.lines * points, span + (1 - element));
    pitch *= max(evaluate(tensor.dimensions[level].extent, values_), side);
  }
  return box;
}

// A loop that moves several subscripts, as one over skewed time does, drags a box along a diagonal.
Amounts Traffic::swept_lines(const Tensor& tensor, const Stencil& stencil,
                             const Bindings& distances) const {
  Bindings diagonal;
  for (const auto& [variable, distance] : distances) {
    const auto uses = [&](const Index& subscript) { return subscript.uses(variable); };
    if (std::ranges::count_if(stencil.subscripts, uses) > 1) diagonal[variable] = distance;
  }
  if (diagonal.empty()) return HUGE_VAL;
  Bindings others = distances;
  std::erase_if(others, [&](const auto& own) { return diagonal.contains(own.first); });
  const Box box = box_of(tensor, stencil, others);
  Amounts copies = 1;
  for (size_t level = 0; level < box.sides.size(); ++level)
    copies += distance_of(stencil.subscripts[level], diagonal) / box.sides[level];
  return box.lines * copies;
}

Traffic::Lines Traffic::count_lines(const Tensor& tensor, const std::vector<Stencil>& stencils,
                                    const Bindings& distances) const {
  // Large parts of one plane mostly overlap.
  struct Parts {
    Amounts sum;
    Amounts largest;

    void add(const Amounts& lines) { sum += lines, largest = max(largest, lines); }
    Amounts lines() const { return min(sum, min(2 * largest, largest + 512)); }
  };
  Parts all;
  std::map<std::string, Parts> planes;
  Amounts room;
  Amounts drift;
  for (const Stencil& stencil : stencils) {
    const Box box = box_of(tensor, stencil, distances);
    const Amounts lines = min(box.lines, swept_lines(tensor, stencil, distances));
    all.add(lines);
    room = max(room, box.room);
    if (stencils.size() == 1 || stencil.subscripts.size() < 3) continue;
    planes[stencil.subscripts.front().text()].add(lines);
    drift += distance_of(stencil.subscripts.front(), distances);
  }
  Amounts apart;
  for (const auto& [plane, parts] : planes) apart += parts.lines();
  Amounts count = max(all.lines(), (1 - at_least(drift, 0.5)) * apart);
  if (sizes_.contains(tensor.name)) count = min(count, sizes_.at(tensor.name));
  return {count, max(count, room)};
}

void Traffic::touch(const Tensor& tensor, std::vector<Access> accesses, bool writes, bool jumps,
                    const Amounts& share) {
  for (Access& access : accesses) access = expr::substitute(access, positions_);
  const size_t outermost = buffers_.contains(tensor.name) ? buffers_.at(tensor.name) : 0;
  const Amounts weight = (writes ? kWriteWeight * (jumps ? 2 : 1) : 1) / loops_.back().speedup;
  const Amounts part = share * loops_.back().runs;
  const std::vector<Stencil> stencils = stencils_of(accesses);
  Lines own;
  const auto add = [&](Footprint& footprint) {
    Lines& all = footprint[tensor.name];
    all = {max(all.count, part * own.count), max(all.room, part * own.room),
           max(all.weight, weight), all.jumps || jumps, all.is_written || writes};
  };
  for (size_t level = loops_.size(); level-- > 0;) {
    if (level >= outermost) own = count_lines(tensor, stencils, loops_[level].distances);
    add(loops_[level].iteration);
    if (level + 1 < loops_.size()) add(loops_[level + 1].whole);
  }
}

// A cache starts to lose lines before it is full, and keeps some when it is too small.
Traffic::PerCache Traffic::fitting(const Footprint& footprint, const Amounts& cores) const {
  Amounts bytes;
  for (const auto& [tensor, lines] : footprint) bytes += lines.room * kCacheLineBytes;
  const auto share = [&](const Amounts& capacity) { return clamp(1.75 - bytes / capacity, 0, 1); };
  return {share(cores * static_cast<double>(machine_.l1_bytes)),
          share(cores * static_cast<double>(machine_.l2_bytes)),
          share(kOwnShare * static_cast<double>(machine_.l3_bytes))};
}

void Traffic::leave() {
  const Loop loop = std::move(loops_.back());
  loops_.pop_back();
  const Costs& costs = machine_.costs();
  const PerCache fits = fitting(loop.iteration, 1);
  PerCache cycles;
  for (size_t cache = 0; cache < cycles.size(); ++cache) {
    for (const auto& [tensor, lines] : loop.whole) {
      const bool goes_to_memory = lines.is_written && cache + 1 == cycles.size() && !lines.jumps;
      cycles[cache] += lines.count * lines.weight * (goes_to_memory ? kMemoryWrite : 1) *
                       (lines.jumps ? costs.jump : costs.stream)[cache];
    }
    if (loop.has_loops) {
      cycles[cache] =
          blend(fits[cache], cycles[cache], max(cycles[cache], loop.trips * loop.inner[cache]));
    }
    loops_.back().inner[cache] += cycles[cache];
  }
  loops_.back().has_loops = true;
  if (loops_.size() == 1) tops_.emplace_back(cycles, std::exchange(cores_, 1));
}

std::vector<Amounts> Traffic::cycles() const {
  return mapped(tops_, [&](const auto& top) {
    const PerCache fits = fitting(loops_.front().iteration, top.second);
    Amounts slowest;
    PerCache cycles = top.first;
    cycles.back() *= max(top.second / kMemoryShares, 1);
    for (size_t cache = 0; cache < fits.size(); ++cache)
      slowest = overlapped(slowest, (1 - fits[cache]) * cycles[cache]);
    return slowest;
  });
}

}  // namespace tilewright::plan
