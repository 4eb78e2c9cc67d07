#include "check/order.h"

#include "check/check.h"

namespace tilewright::check {
namespace {

bool conflict(const Touch& first, const Touch& second) {
  return first.tensor == second.tensor && (first.writes || second.writes);
}

// The tiles of an op without statements have no order to keep, or one that only the op knows.
bool commute(const Touch& first, const Touch& second) {
  return (first.combiner && first.combiner == second.combiner) ||
         (!first.step->statement && first.step->node == second.step->node);
}

[[noreturn]] void report(const char* problem, const Touch& first, const Touch& second) {
  const auto told = [](const Touch& touch) {
    return fmt::format("a {} of '{}' by {}", touch.writes ? "write" : "read", touch.tensor,
                       touch.name);
  };
  const Step* step = first.step != nullptr ? first.step : second.step;
  throw Failure(fmt::format("{} and {} {}", told(first), told(second), problem),
                step == nullptr ? Location{} : step->location());
}

// The pairs that must not run with `early` first. They include an instance and itself.
isl::set forbidden(const Touch& early, const Touch& late) {
  if (early.step == nullptr || late.step == nullptr) return poly::never();
  const bool is_one = early.step == late.step && early.turn == late.turn;
  if (commute(early, late)) return is_one ? same_instance(*early.step) : poly::never();
  return runs_before(
      *late.step, *early.step,
      std::tie(late.step->position, late.turn) <= std::tie(early.step->position, early.turn));
}

// Accesses that go to copies of the elements may run at the same time where their order is free.
bool may_race(const Touch& first, const Touch& second) {
  return (first.is_direct && second.is_direct) ||
         (first.step != nullptr && second.step != nullptr && !commute(first, second));
}

// Pairs of a touch from each list. `relation` says which pairs of their points are meant.
class Pairs {
 public:
  Pairs(const Touches& early, const Touches& late, Position& place)
      : early_(early), late_(late), place_(place), primed_(late.size()) {}

  void require_ordered(const isl::set& relation) {
    for_each(forbidden, relation, "would be swapped or repeated");
  }

  void require_apart(const isl::set& relation, const char* problem = "could run at the same time") {
    for_each(
        [](const Touch& early, const Touch& late) {
          return may_race(early, late) ? poly::always() : forbidden(early, late);
        },
        relation, problem);
  }

 private:
  template <typename Forbidden>
  void for_each(const Forbidden& forbids, const isl::set& relation, const char* problem) {
    for (size_t index = 0; index < late_.size(); ++index) {
      const Touch& late = late_[index];
      std::optional<isl::set>& second = primed_[index];
      for (const Touch& early : early_) {
        if (!conflict(early, late)) continue;
        const isl::set wrong = forbids(early, late);
        if (wrong.n_basic_set() == 0 || relation.n_basic_set() == 0) continue;
        if (!second) second = place_.second(late.points);
        if (place_.allows({early.points, *second, relation, wrong})) report(problem, early, late);
      }
    }
  }

  const Touches& early_;
  const Touches& late_;
  Position& place_;
  std::vector<std::optional<isl::set>> primed_;
};

isl::set grows(const std::string& variable) {
  return less(Index::variable(variable), Index::variable(primed(variable)));
}

isl::set tile_precedes(const TileIterator& iterator) {
  return at_most(Index::variable(iterator.end), Index::variable(primed(iterator.begin())))
      .intersect(grows(iterator.ordinal));
}

// The pairs of iterations that registers hold side by side, of statements that share `loops`.
isl::set side_by_side(const RegisterBlock& registers, const Names& loops) {
  isl::set pairs = poly::never();
  if (!registers.is_set() || registers.reduces) return pairs;
  const bool has_lanes = contains(loops, registers.vectorized);
  if (registers.is_outer && has_lanes) {
    const auto first = std::ranges::find(
        loops, registers.joined.empty() ? registers.vectorized : registers.joined.front());
    const Names lanes(first, std::ranges::find(loops, registers.vectorized) + 1);
    return all_equal(Names(loops.begin(), first))
        .intersect(lexically_less(lanes, mapped(lanes, primed), false));
  }
  if (registers.is_loop) {
    return has_lanes ? all_equal(without(loops, {registers.vectorized}))
                           .intersect(grows(registers.vectorized))
                     : pairs;
  }
  for (const std::string& loop : registers.unrolled) pairs = pairs.unite(grows(loop));
  return has_lanes ? pairs.unite(grows(registers.vectorized)) : pairs;
}

}  // namespace

void require_order_in_nest(const Nest& nest, const std::vector<Touches>& statements,
                           const std::vector<Touches>& in_lanes, Position& place) {
  for (size_t early = 0; early < statements.size(); ++early) {
    const Statement& first = nest.statements()[early];
    for (size_t late = 0; late < statements.size(); ++late) {
      const Names loops(first.loops.begin(),
                        first.loops.begin() +
                            static_cast<ptrdiff_t>(shared_depth(first, nest.statements()[late])));
      Pairs pairs(statements[early], statements[late], place);
      pairs.require_ordered(lexically_less(loops, mapped(loops, primed), early < late));
      Pairs(in_lanes[early], in_lanes[late], place)
          .require_apart(side_by_side(nest.registers(), loops));
    }
    for (const Touch& touch : statements[early]) {
      if (nest.registers().reduces && touch.writes && !touch.combiner)
        report("would be swapped by the lanes", touch, touch);
    }
  }
}

void require_order(const Touches& earlier, const Touches& later, Position& place) {
  Pairs(earlier, later, place).require_ordered(poly::always());
}

void require_order_of_tiles(const TileIterator& iterator, bool is_parallel, const Touches& touches,
                            Position& place) {
  if (iterator.partition.kind == Partition::Kind::Whole) return;
  Pairs pairs(touches, touches, place);
  if (is_parallel) {
    pairs.require_apart(tile_precedes(iterator));
  } else {
    pairs.require_ordered(tile_precedes(iterator));
  }
}

// A tile waits until the rows before it have come as far as its own end.
void require_order_of_rows(const TileIterator& rows, const TileIterator& columns,
                           const Touches& touches, Position& place) {
  const isl::set row = place.leave();
  Touches in_rows = touches;
  for (Touch& touch : in_rows) touch.points = meet(touch.points, row);
  const isl::set overtakes =
      at_most(Index::variable(primed(columns.end)), Index::variable(columns.begin()));
  Pairs(in_rows, in_rows, place).require_apart(tile_precedes(rows).intersect(overtakes));
  place.enter(rows);
}

void require_fresh_copies(const std::vector<Touches>& nodes, Position& place) {
  for (auto copy = nodes.begin(); copy != nodes.end(); ++copy) {
    if (std::ranges::any_of(*copy, &Touch::step)) continue;
    const Names buffers = mapped(filtered(*copy, &Touch::writes), &Touch::tensor);
    const Touches sources = filtered(*copy, std::not_fn(&Touch::writes));
    Touches writes;
    for (auto node = copy + 1; node != nodes.end(); ++node) {
      const Touches own = filtered(*node, &Touch::step);
      append(writes,
             filtered(own, [](const Touch& touch) { return touch.writes && touch.is_direct; }));
      if (without(buffers, mapped(own, &Touch::tensor)) == buffers) continue;
      Pairs(sources, writes, place).require_apart(poly::always(), "would leave a stale copy");
      writes.clear();
    }
  }
}

}  // namespace tilewright::check
