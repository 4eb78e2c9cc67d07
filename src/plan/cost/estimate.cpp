#include "plan/cost/estimate.h"

#include <span>

#include "ir/analysis/contraction.h"
#include "ir/analysis/inspections.h"
#include "ir/analysis/locals.h"
#include "plan/cost/domains.h"
#include "plan/cost/loop_costs.h"
#include "plan/cost/traffic.h"
#include "plan/cost/unrolling.h"

namespace tilewright::plan {
namespace {

using Kind = Partition::Kind;

// In cycles: to cut a range into tiles, to step to the next, and to test one argument for overlap.
constexpr double kCutting = 12;
constexpr double kTileStep = 3;
constexpr double kArgumentTest = 9;
// To work out the bounds of a tile that is no box, and to hand a tile to the next row of a
// wavefront.
constexpr double kRaggedTile = 12;
constexpr double kHandOver = 300;

// Walks the tree once. Each loop stands at its middle tile or iteration, which has the mean extent.
class Estimator {
 public:
  Estimator(const Kernel& kernel, const Machine& machine, const Calls& calls, Stage stage,
            const std::function<bool(const Node&)>& counts)
      : kernel_(kernel),
        values_(calls.values),
        around_{kernel,
                machine,
                {},
                calls.values.at(kDensity) / 100,
                stage == Stage::Source || (stage == Stage::Finished && is_all_plain_loops(kernel)),
                stage == Stage::Source},
        traffic_(kernel, machine, values_),
        stage_(stage),
        counts_(counts),
        has_fixed_shares_(around_.compiler_fuses && has_products(kernel)) {}

  Estimate run() {
    const Costs& costs = around_.machine.costs();
    const bool has_own_threads = stage_ == Stage::Source && kernel_.needs_threads;
    const Amounts speedup = has_own_threads ? speedup_of(values_.at(kThreads)) : 1;
    declare(kernel_.body);
    std::vector<Amounts> computing;
    std::vector<Amounts> fullness;
    for (const Node& node : kernel_.body.nodes) {
      traffic_.enter(1, {}, speedup);
      computing.push_back(cycles(node) / speedup);
      traffic_.leave();
      fullness.push_back(take_fullness());
    }
    const std::vector<Amounts> moving = traffic_.cycles();
    for (size_t index = 0; index < computing.size(); ++index)
      result_.cycles += fullness[index] * overlapped(computing[index], moving[index]);
    if (has_own_threads) result_.cycles += costs.team * blend(at_least(speedup, 1.1), 1, 0.3);
    if (stage_ == Stage::Finished) {
      result_.cycles += kArgumentTest * static_cast<double>(kernel_.arguments.size() + 4) +
                        (has_scratch_ ? costs.allocation : 0) + inspecting();
    }
    result_.cycles += 4;
    return result_;
  }

 private:
  // One thread looks for the reach of each gather.
  Amounts inspecting() const {
    constexpr double kWalk = 0.4;
    constexpr double kScan = 0.5;
    const Names in_order = around_.compiler_fuses ? gathered_in_order(kernel_) : Names{};
    Amounts all;
    for (const Inspection& inspection : kernel_.inspections) {
      Amounts steps =
          table_of(inspection)
              ? kScan
              : kWalk * static_cast<double>(std::min<size_t>(inspection.gather->size / 3, 12));
      for (const Inspection::Loop& loop : inspection.loops)
        steps *= loop.takes_ends ? 1 : interval(loop.range).extent();
      const bool is_for_threads = contains(in_order, Gather::of(inspection.gather).tensor());
      all += is_for_threads ? steps * at_least(values_.at(kThreads), 2) : steps;
    }
    return all;
  }

  // The tiles at the edges of a skewed domain hold less than the middle one.
  Amounts take_fullness() {
    const Amounts counted = std::exchange(skewed_instances_, 0);
    const auto volumes =
        mapped(std::exchange(unskewed_, {}), [](const auto& own) { return own.second; });
    if (volumes.empty()) return 1;
    return blend(at_least(counted, 1), clamp(count_work(volumes, values_) / counted, 0.4, 1), 1);
  }

  void declare(const Block& block) {
    for (const Buffer& buffer : block.buffers) {
      traffic_.declare(storage_of(kernel_, buffer));
      if (buffer.alias)
        is_copied_[buffer.name] = at_least(0, evaluate(buffer.alias->condition, values_));
      if (kernel_.tensors.at(buffer.name).dimensions.empty()) continue;
      if (as_local(kernel_, block, buffer)) {
        around_.locals.push_back(buffer.name);
      } else {
        has_scratch_ = true;
      }
    }
  }

  Amounts cycles(const Node& node) {
    if (counts_ && !counts_(node)) return 0;
    if (node.loop() != nullptr) return cycles(*node.loop());
    const NestPtr nest = nest_or_null(node.op());
    const Amounts all = nest ? cycles(*nest) : cycles(*node.op());
    const Names results = tensors_written(node);
    const auto copied = results.empty() ? is_copied_.end() : is_copied_.find(results.front());
    return copied == is_copied_.end() ? all : all * copied->second;
  }

  const Domain& domain_of(const Statement& statement) {
    return domains_.try_emplace(&statement, statement).first->second;
  }

  Interval interval(const Range& range) const { return evaluate(range, values_); }

  Interval occupied(const TiledLoop& loop, const TileIterator& iterator) {
    const Interval whole = interval(iterator.whole.range);
    std::optional<Interval> all;
    for (const OpPtr& op : ops_in(loop.body)) {
      const NestPtr nest = nest_or_null(op);
      if (!nest || !nest->parts().box.contains(iterator.name) || nest->is_rectangular()) continue;
      // A loop that was skewed after its tile was cut has other values than the tile.
      Places placed = tiles_;
      std::erase_if(placed,
                    [&](const auto& own) { return !nest->parts().box.contains(own.first); });
      for (const Statement& statement : nest->statements()) {
        if (contains(statement.loops, iterator.name))
          all = hull(all.value_or(Interval{}),
                     domain_of(statement).along(iterator.name, whole, values_, placed));
      }
    }
    return all.value_or(whole);
  }

  Amounts count_tiles(const TiledLoop& loop, const TileIterator& iterator,
                      const Amounts& extent) const {
    const Partition& partition = iterator.partition;
    const Amounts size = max(evaluate(partition.size, values_), 1);
    const auto divisor = static_cast<double>(partition.divisor);
    if (partition.kind == Kind::Whole) return iterator.runs_if_empty ? 1 : min(extent, 1);
    if (partition.kind == Kind::Counted) return min(size, ceil_div(extent, divisor));
    Amounts count = ceil_div(extent, ceil_div(size, divisor) * divisor);
    if (partition.kind != Kind::Spread || !loop.threads || loop.iterators.size() > 1 ||
        !has_fixed_shares_)
      return count;
    const Amounts shares = floor_div(count_work(loop.work, values_) * kSharesInGrain,
                                     static_cast<double>(loop.threads->grain));
    return max(count, min(min(shares, kFixedShares), ceil_div(extent, divisor)));
  }

  // The threads that the loop starts, and what they gain.
  std::pair<Amounts, Amounts> team(const TiledLoop& loop, const std::vector<Amounts>& shares) {
    const auto grain = static_cast<double>(
        std::max<int64_t>(loop.threads.value_or(TiledLoop::Threads{}).grain, 1));
    Amounts tiles = 1;
    for (size_t index = 0; index < (loop.is_wavefront() ? 1 : shares.size()); ++index) {
      if (loop.shares(loop.iterators[index])) tiles *= shares[index];
    }
    const Amounts size = max(
        min(min(floor_div(count_work(loop.work, values_), grain), values_.at(kThreads)), tiles), 1);
    Amounts busy = tiles / ceil_div(tiles, size);
    if (loop.is_wavefront()) {
      const Amounts columns = min(shares[1], 16);
      busy = size * columns / (columns + size - 1);
    }
    return {size, speedup_of(max(busy, 1))};
  }

  void place(const TileIterator& iterator, const Interval& whole, const Amounts& size) {
    const Amounts begin = whole.begin + (whole.extent() - size) / 2;
    values_[iterator.begin()] = begin;
    values_[iterator.end] = begin + size;
    tiles_[iterator.name] = {begin, begin + size};
  }

  // One of several nodes may run in just some of the tiles, and not in the middle one.
  Amounts mean_cycles(const Node& node, const TileIterator& iterator, const Interval& whole) {
    const Amounts size = tiles_.at(iterator.name).extent();
    std::optional<Interval> all;
    for (const OpPtr& op : ops_in(node)) {
      const NestPtr nest = nest_or_null(op);
      if (!nest || !nest->parts().box.contains(iterator.name)) return cycles(node);
      for (const Statement& statement : nest->statements()) {
        if (!contains(statement.loops, iterator.name)) return cycles(node);
        all = hull(all.value_or(Interval{}), interval(statement.range(iterator.name)));
      }
    }
    if (!all) return cycles(node);
    const Interval own{max(all->begin, whole.begin), min(all->end, whole.end)};
    place(iterator, own, size);
    const Amounts share = min(max(own.extent(), size) / whole.extent(), 1);
    const Amounts outer_repeats = std::exchange(repeats_, repeats_ * share);
    const Amounts mean = cycles(node) * share;
    repeats_ = outer_repeats;
    place(iterator, whole, size);
    return mean;
  }

  Amounts cycles(const TiledLoop& loop) {
    const Places outer_tiles = tiles_;
    const Bindings outer = values_;
    std::vector<Amounts> counts;
    std::vector<Amounts> shares;  // The most tiles that threads could have.
    std::vector<std::vector<Traffic::Motion>> motions;
    Interval last;
    for (const TileIterator& iterator : loop.iterators) {
      const Interval whole = occupied(loop, iterator);
      const Amounts extent = whole.extent();
      const Amounts& count = counts.emplace_back(count_tiles(loop, iterator, extent));
      const Amounts size = extent / count;
      shares.push_back(iterator.partition.kind == Kind::Spread
                           ? ceil_div(extent, static_cast<double>(iterator.partition.divisor))
                           : count);
      last = whole;
      place(iterator, whole, size);
      values_[iterator.ordinal] = floor_div(count, 2);
      motions.push_back({{iterator.begin(), iterator.whole.range.begin, extent - size},
                         {iterator.ordinal, 0, max(count - 1, 0)}});
    }
    const auto [threads, speedup] =
        loop.threads ? team(loop, shares) : std::pair<Amounts, Amounts>(1, 1);
    Amounts tiles = 1;
    for (size_t index = 0; index < counts.size(); ++index) {
      traffic_.enter(counts[index], motions[index], index == 0 ? speedup : 1);
      tiles *= counts[index];
    }
    declare(loop.body);
    const Amounts outer_repeats = std::exchange(repeats_, repeats_ * tiles);
    Amounts each = loop.threads ? 3 * kTileStep : kTileStep;
    if (loop.is_wavefront()) each += at_least(threads, 2) * kHandOver;
    for (const Node& node : loop.body.nodes) {
      each += loop.body.nodes.size() == 1 ? cycles(node)
                                          : mean_cycles(node, loop.iterators.back(), last);
    }
    for (size_t index = 0; index < counts.size(); ++index) traffic_.leave();
    tiles_ = outer_tiles;
    values_ = outer;
    repeats_ = outer_repeats;

    if (loop.threads)
      result_.instance_cycles[loop.id] = tiles * each / count_work(loop.work, values_);
    return tiles * each / speedup + at_least(threads, 2) * around_.machine.costs().team +
           kCutting * static_cast<double>(loop.threads ? counts.size() + 4 : 1);
  }

  void touch(const Run& run, const Nest* nest) {
    const Statement& statement = *run.statement;
    const std::vector<Access> accesses = statement.accesses();
    std::string inner = run.stepping_loop;
    if (nest != nullptr && nest->registers().is_loop) inner = nest->registers().vectorized;
    const bool is_block =
        nest != nullptr && nest->registers().is_set() && !nest->registers().is_loop;
    const Expr test = row_test(statement, inner);
    const std::vector<Access> tested = test ? expr::loads(test) : std::vector<Access>{};
    const bool skips_rows = test && !is_block;
    Names done = around_.locals;
    for (const Access& access : accesses) {
      if (access.subscripts.empty() || contains(done, access.tensor)) continue;
      done.push_back(access.tensor);
      const bool jumps =
          !is_block && std::abs(step_of(kernel_, access, inner)
                                    .constant()
                                    .value_or(access.subscripts.back().uses(inner) ||
                                                      access.subscripts.back().constant()
                                                  ? 1
                                                  : INT32_MAX)) > 32;
      Amounts share = skips_rows && !contains(tested, access) ? around_.density : 1;
      const auto copied = is_copied_.find(statement.target.tensor);
      if (copied != is_copied_.end()) share *= copied->second;
      traffic_.touch(
          kernel_.tensors.at(access.tensor),
          filtered(accesses, [&](const Access& own) { return own.tensor == access.tensor; }),
          access.tensor == statement.target.tensor, jumps, share);
    }
  }

  Run run_of(const Nest& nest, const Statement& statement, const std::string& stepping_loop) {
    Run run{&statement, stepping_loop};
    Places middles;
    for (const std::string& loop : statement.loops) {
      Interval own = interval(nest.span(statement, loop).range);
      if (!nest.is_rectangular()) {
        own = domain_of(statement).along(loop, own, values_, middles);
        const Amounts middle = own.begin + (own.extent() - 1) / 2;
        middles[loop] = {middle, middle + 1};
      }
      run.trips[loop] = statement.runs_once ? min(own.extent(), 1) : own.extent();
    }
    if (kernel_.is_irregular && Count::of(statement)) run.trips[statement.loops.back()] = 1;
    return run;
  }

  void enter(const Nest& nest, const Run& run, const std::string& loop, const Amounts& trips) {
    traffic_.enter(trips, {{loop, nest.span(*run.statement, loop).range.begin, max(trips - 1, 0)}});
  }

  // The statements share their first `depth` loops.
  void walk(const Nest& nest, std::span<const Run> runs, size_t depth) {
    for (size_t count = 1; !runs.empty(); runs = runs.subspan(std::exchange(count, 1))) {
      const Statement& first = *runs.front().statement;
      if (first.loops.size() == depth) {
        touch(runs.front(), &nest);
        continue;
      }
      const std::string& loop = first.loops[depth];
      Amounts trips = runs.front().trips.at(loop);
      for (; count < runs.size() && shared_depth(first, *runs[count].statement) > depth; ++count)
        trips = max(trips, runs[count].trips.at(loop));
      enter(nest, runs.front(), loop, trips);
      walk(nest, runs.first(count), depth + 1);
      traffic_.leave();
    }
  }

  // A block of registers takes each step of the other loops at once.
  void walk_block(const Nest& nest, const Run& run) {
    const RegisterBlock& registers = nest.registers();
    Names loops = run.statement->loops;
    std::ranges::stable_partition(loops, [&](const std::string& loop) {
      return loop != registers.vectorized && !contains(registers.unrolled, loop);
    });
    const bool transposes =
        registers.unrolled.empty() && loops.size() > 1 && run.statement->ignored_loops().empty();
    const std::string across = transposes ? *(loops.end() - 2) : "";
    const Amounts side = transposes ? min(run.trips.at(across), registers.lanes) : 1;
    for (const std::string& loop : loops) {
      const Amounts& trips = run.trips.at(loop);
      if (loop != across) {
        enter(nest, run, loop, trips);
      } else {
        traffic_.enter(trips / side, {{loop, nest.span(loop).range.begin, trips - side}});
      }
    }
    if (transposes) traffic_.enter(side, {{across, Index::variable(across), max(side - 1, 0)}});
    touch(run, &nest);
    for (size_t left = transposes ? 0 : 1; left <= loops.size(); ++left) traffic_.leave();
  }

  Amounts cycles(const Nest& nest) {
    std::vector<Run> runs;
    for (const std::string& loop : stepping_loops(nest.statements(), around_.machine.compiler))
      runs.push_back(run_of(nest, nest.statements()[runs.size()], loop));
    for (const auto& [statement, stepping_loop, trips] : runs) {
      if (statement->unskewed_extents.empty()) continue;
      Amounts instances = repeats_;
      for (const auto& [loop, count] : trips) instances *= count;
      skewed_instances_ += instances;
      unskewed_[statement->origin.statement] = statement->unskewed_extents;
    }
    const RegisterBlock& registers = nest.registers();
    if (registers.is_set() && !registers.is_loop) {
      for (const Run& run : runs) walk_block(nest, run);
    } else {
      walk(nest, runs, 0);
    }
    if (registers.is_outer) return body_cycles(around_, nest, runs);
    const bool is_ragged = stage_ != Stage::Source && !nest.is_rectangular();
    return (registers.is_set() ? vector_cycles(around_, registers, runs)
                               : plain_cycles(around_, nest, runs)) +
           (is_ragged ? kRaggedTile : 0);
  }

  // A pad, a pack or a user's op counts as a copy of its results.
  Amounts cycles(const Op& op) {
    IndexValues at;
    Amounts rows = 1;
    Amounts length = 1;
    for (const std::string& loop : op.iterators()) {
      const Range range = op.span(loop).range;
      at[loop] = Index::variable(loop);
      rows *= length;
      length = interval(range).extent();
      traffic_.enter(length, {{loop, range.begin, max(length - 1, 0)}});
    }
    const Costs& costs = around_.machine.costs();
    double each = 0;
    for (const auto& [target, value] : op.point(at)) {
      const Statement point{.target = target, .value = value};
      touch({&point}, nullptr);
      each += 1.5 * costs.vector_store * value->type.bytes() / around_.machine.vector_bytes;
    }
    for (size_t index = 0; index < at.size(); ++index) traffic_.leave();
    return rows * (length * each + kCutting);
  }

  const Kernel& kernel_;
  Bindings values_;
  Surroundings around_;
  Traffic traffic_;
  Stage stage_;
  const std::function<bool(const Node&)>& counts_;
  bool has_fixed_shares_;
  Places tiles_;        // For each iterator, its middle tile.
  Bindings is_copied_;  // For each buffer that may stand for another tensor.
  std::map<const Statement*, Domain> domains_;
  Amounts repeats_ = 1;  // Of the current node.
  Amounts skewed_instances_;
  std::map<std::string, Volume> unskewed_;  // For each statement of the source.
  bool has_scratch_ = false;
  Estimate result_;
};

}  // namespace

Estimate estimate(const Kernel& kernel, const Machine& machine, const Calls& calls, Stage stage,
                  const std::function<bool(const Node&)>& counts) {
  return Estimator(kernel, machine, calls, stage, counts).run();
}

Amounts count_work(const std::vector<Volume>& volumes, const Bindings& values) {
  Amounts work;
  for (const Volume& volume : volumes) {
    Amounts points = 1;
    for (const Index& extent : volume) points *= max(evaluate(extent, values), 0);
    work += points;
  }
  return work;
}

Amounts speedup_of(const Amounts& team) {
  constexpr double kEfficiency = 0.85;
  return 1 + (team - 1) * kEfficiency;
}

}  // namespace tilewright::plan
