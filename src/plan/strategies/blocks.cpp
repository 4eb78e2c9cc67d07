#include <cmath>

#include "ir/analysis/operands.h"
#include "ir/core/affine.h"
#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

using Kind = Partition::Kind;

// A statement that stands outside a loop of `main` goes just before or after its iterations.
Index place_along(const Statement& statement, const Statement& main, const std::string& loop,
                  bool is_reversed) {
  if (contains(statement.loops, loop)) return Index::variable(loop);
  const auto shared = static_cast<ptrdiff_t>(shared_depth(statement, main));
  const Names inner(main.loops.begin() + shared, main.loops.end());
  const Range range =
      bounds_of(Index::variable(loop), poly::exists(main.domain, without(inner, {loop})), {loop});
  return (statement.ranks < main.ranks) != is_reversed ? range.begin - 1 : range.end;
}

// The block in which `statement` belongs: that of the element which it writes, where it writes
// what `main` does, and otherwise that of its own loops.
std::optional<std::vector<Index>> block_of(const Statement& statement, const Statement& main,
                                           const Names& loops, const std::string& reversed) {
  if (statement.target.tensor != main.target.tensor) {
    return mapped(loops, [&](const std::string& loop) {
      return place_along(statement, main, loop, loop == reversed);
    });
  }
  std::vector<Index> values;
  for (const std::string& loop : loops) {
    const std::vector<Index>& subscripts = main.target.subscripts;
    const auto own = std::ranges::find_if(
        subscripts, [&](const Index& subscript) { return subscript.uses(loop); });
    const Index step = own->step(loop);
    if (step != 1 && step != -1) return std::nullopt;
    const Index& other = statement.target.subscripts[static_cast<size_t>(own - subscripts.begin())];
    values.push_back(Index::variable(loop) + (other - *own) * step);
  }
  return values;
}

bool has_outermost(const Nest& nest, const Names& loops) {
  return std::ranges::all_of(nest.statements(), [&](const Statement& statement) {
    const Names open = open_loops(nest, statement);
    return open.size() >= loops.size() && std::equal(loops.begin(), loops.end(), open.begin());
  });
}

class Blocks {
 public:
  Blocks(Draft& draft, const Nest& nest)
      : draft_(draft),
        blocks_(draft.machine().blocks()),
        main_(deepest(nest.statements())),
        loops_(without(open_loops(nest, main_), main_.ignored_loops())),
        lanes_(draft.machine().vector_bytes / main_.value->type.bytes()) {
    if (!loops_.empty())
      contiguous_ = in_memory_order(loops_, expr::load(main_.value->type, main_.target)).back();
  }

  // The blocks along `reversed`, if that is a loop, run from the last to the first.
  void plan(const std::string& op, const Enclosure& enclosure, const std::string& reversed) {
    if (loops_.empty() || !align(op, reversed)) return;
    const NestPtr nest = draft_.nest(op);
    Cuts cuts = mapped(loops_, [&](const std::string& loop) { return block_cut(loop); });
    if (loops_.size() == 2 && has_two_ragged_ends(deepest(nest->statements()))) {
      Partition& columns = cuts[position_of(loops_, contiguous_)].partition;
      columns.size = columns.divisor;
    }
    const bool is_dependent = without(loops_, parallel_loops(*nest)) == loops_;
    if (enclosure.on_threads ||
        (loops_.size() == 1 && nest->kind(loops_.front()) != IteratorKind::Parallel)) {
      draft_.add_tile(op, cuts);
    } else if (is_dependent) {
      if (cuts[1].partition.kind == Kind::Even) cuts[1].partition.kind = Kind::Spread;
      // The rows of a triangle differ in length, so each thread needs several.
      if (is_triangle()) cuts[0].partition.overhead = 0;
      draft_.add_wavefront(op, cuts);
    } else {
      draft_.add_shares(op, cuts, true);
    }
    plan_block(op, loops_.size() == 1);
  }

 private:
  bool align(const std::string& op, const std::string& reversed) {
    const NestPtr nest = draft_.nest(op);
    std::map<std::string, std::vector<Index>> values;
    bool moves = !has_outermost(*nest, loops_) && nest->statements().size() > 1;
    for (const Statement& statement : nest->statements()) {
      auto own = block_of(statement, main_, loops_, reversed);
      if (!own) return false;
      if (contains(loops_, reversed))
        own->at(position_of(loops_, reversed)) = 0 - own->at(position_of(loops_, reversed));
      values[statement.name] = *own;
      moves = moves || *own != mapped(loops_, Index::variable);
    }
    if (moves) draft_.add_align({op}, loops_, values);
    return true;
  }

  // Where rows bound one end of a sum and columns the other, only one end becomes register kernels.
  // The other takes as long as a block is wide.
  bool has_two_ragged_ends(const Statement& aligned) const {
    return std::ranges::any_of(
        without(aligned.ignored_loops(), loops_), [&](const std::string& loop) {
          const Range range = bounds_of(Index::variable(loop), aligned.domain, {loop});
          const auto is_ragged = [&](const Index& end) {
            return without(loops_, end.variables()) != loops_;
          };
          return is_ragged(range.begin) && is_ragged(range.end);
        });
  }

  bool is_triangle() const {
    const isl::set blocks =
        poly::exists(main_.domain, without(main_.loops, {loops_[0], loops_[1]}));
    const Range row = bounds_of(Index::variable(loops_[1]), blocks, {loops_[1]});
    return row.extent().uses(loops_[0]);
  }

  // A block's results and a panel of each operand stay in L2.
  transform::Cut block_cut(const std::string& loop) const {
    if (loops_.size() == 1) return {loop, {Kind::Even, blocks_.streamed_rows, lanes_}};
    if (loops_.size() > 2 && loop != contiguous_ && loop != without(loops_, {contiguous_}).back())
      return {loop, {}};
    const double elements =
        static_cast<double>(draft_.machine().l2_bytes) / main_.value->type.bytes();
    const int64_t side =
        std::clamp<int64_t>(static_cast<int64_t>(std::sqrt(elements * 9 / 16)) / 48 * 48, 96, 192);
    return {loop,
            {loop == loops_.front() ? Kind::Spread : Kind::Even, side,
             loop == contiguous_ ? 2 * lanes_ : blocks_.most_rows,
             loop == loops_.front() ? blocks_.packing_cost / 2 : 0}};
  }

  // Most of a block's reduction is a product. What is left is cut again, into register tiles.
  void plan_block(const std::string& op, bool is_innermost) {
    Names reductions;
    const NestPtr nest = draft_.nest(op);
    for (const Statement& statement : nest->statements()) {
      for (const std::string& loop : open_loops(*nest, statement)) {
        if (!contains(loops_, loop) && !statement.target.uses(loop)) add_once(reductions, loop);
      }
    }
    for (const std::string& loop : reductions) draft_.try_add(step::Separate{op, loop});

    const Enclosure inside{.on_threads = true, .is_blocked = true, .in_cache = is_innermost};
    for (const std::string& piece : draft_.add_distribute(op)) {
      const NestPtr own = draft_.nest(piece);
      const auto shape = own->statements().size() == 1
                             ? shape_of(draft_.kernel(), *own, draft_.machine())
                             : std::nullopt;
      const bool is_deep = dimensions_of(deepest(own->statements())) == dimensions_of(main_);
      if (shape && (shape->reductions.empty() || has_uniform_reductions(*own, *shape))) {
        if (is_deep || is_box(*own) || shape->reductions.empty()) plan_nest(draft_, piece, inside);
      } else if (is_deep && !is_innermost) {
        draft_.add_tile(piece, register_cuts(*own));
        plan_block(piece, true);
      } else if (loops_.size() > 1 && own->kind(contiguous_) == IteratorKind::Parallel) {
        draft_.try_add(step::Vectorize{piece, contiguous_});
      }
    }
  }

  // A loop that has no bearing on the reduction stays whole.
  Cuts register_cuts(const Nest& nest) const {
    Cuts cuts;
    for (const std::string& loop : loops_) {
      if (nest.span(loop).capacity == 1) continue;
      if (nest.kind(loop) == IteratorKind::Parallel && !bounds_reduction(nest, loop)) continue;
      cuts.push_back({loop, loop == contiguous_ ? Partition{Kind::Even, 2 * lanes_, lanes_}
                                                : Partition{Kind::Even, blocks_.most_rows}});
    }
    return cuts;
  }

  static bool bounds_reduction(const Nest& nest, const std::string& loop) {
    for (const Statement& statement : nest.statements()) {
      for (const std::string& reduction : statement.ignored_loops()) {
        const Range range = bounds_of(Index::variable(reduction), statement.domain, {reduction});
        if (range.begin.uses(loop) || range.end.uses(loop)) return true;
      }
    }
    return false;
  }

  Draft& draft_;
  const BlockSizes& blocks_;
  Statement main_;
  Names loops_;  // Those that pick the main statement's result.
  std::string contiguous_;
  int64_t lanes_;
};

// A table that is filled diagonal by diagonal gets loops over its rows and columns instead.
// Bit n of `reversed` turns that of dimension n around.
void align_with_table(Draft& draft, const std::string& op, const Names& loops, unsigned reversed) {
  const NestPtr nest = draft.nest(op);
  const Access table = deepest(nest->statements()).target;
  std::map<std::string, std::vector<Index>> values;
  for (const Statement& statement : nest->statements()) {
    if (statement.target.tensor != table.tensor)
      refuse(Reason::Form, "it writes more than one table");
    std::vector<Index>& own = values[statement.name];
    for (const Index& subscript : statement.target.subscripts)
      own.push_back(subscript * ((reversed >> own.size() & 1U) != 0 ? -1 : 1));
  }
  // Each new loop keeps the name of an old one that its subscript uses.
  const bool is_crossed =
      !table.subscripts[0].uses(loops[0]) || !table.subscripts[1].uses(loops[1]);
  draft.add_align({op}, is_crossed ? Names{loops[1], loops[0]} : loops, values);
}

// In a back substitution, the sum walks down the results while their own loop walks up. Gives that
// loop, or nothing.
std::string against_the_sum(const Nest& nest, const Statement& main) {
  for (const Access& read : nest.reads()) {
    for (size_t level = 0; read.tensor == main.target.tensor && level < read.subscripts.size();
         ++level) {
      for (const std::string& sum : main.ignored_loops()) {
        const auto opposes = [&](const std::string& loop) {
          return read.subscripts[level].step(sum) == -1 &&
                 main.target.subscripts[level].step(loop) == 1 &&
                 position_of(main.loops, sum) < position_of(main.loops, loop);
        };
        const auto loop = std::ranges::find_if(main.loops, opposes);
        if (loop != main.loops.end()) return *loop;
      }
    }
  }
  return "";
}

}  // namespace

void plan_blocks(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  const NestPtr nest = draft.nest(op);
  // Each further loop multiplies the cases that isl must tell apart.
  constexpr size_t kMostLoops = 4;
  if (enclosure.is_blocked || !has_product(*nest) ||
      open_loops(*nest, deepest(nest->statements())).size() > kMostLoops)
    return;
  const auto plan = [&](const std::string& reversed = "") {
    Blocks(draft, *draft.nest(op)).plan(op, enclosure, reversed);
  };
  const Statement& main = deepest(nest->statements());
  const Names loops = without(open_loops(*nest, main), main.ignored_loops());
  const auto mixes = [&](const Index& subscript) {
    return without(loops, subscript.variables()).empty();
  };
  if (loops.size() == 2 && main.target.subscripts.size() == 2 &&
      std::ranges::any_of(main.target.subscripts, mixes)) {
    for (unsigned reversed = 0; reversed < 4; ++reversed) {
      if (draft.attempt([&] {
            align_with_table(draft, op, loops, reversed);
            plan();
          }))
        return;
    }
  }
  const std::string reversed = against_the_sum(*nest, main);
  if (reversed.empty() || !draft.try_steps([&] { plan(reversed); })) plan();
}

}  // namespace tilewright::plan
