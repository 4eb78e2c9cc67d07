#include "plan/cost/blocking.h"

#include "ir/analysis/operands.h"
#include "ir/analysis/pairs.h"
#include "ir/analysis/reductions.h"
#include "ir/core/conditions.h"

#include "target/hardware.h"

namespace tilewright::plan {
namespace {

using transform::Cut;

// The rows of a transposing tile, for each element that it reads of one.
constexpr int64_t kTransposedLines = 16;

int64_t extent_or(const Nest& nest, const std::string& loop, int64_t unknown) {
  return nest.span(loop).range.extent().constant().value_or(unknown);
}

// The divisor of at most `most` that covers a known extent in the fewest, fullest tiles.
int64_t fitted(int64_t extent, int64_t most) {
  const int64_t tiles = (extent + most - 1) / most;
  return (extent + tiles - 1) / tiles;
}

bool streams_along_vector(const Kernel& kernel, const Shape& shape) {
  return std::ranges::all_of(shape.vector_operands, [&](const Expr& operand) {
    return is_contiguous(kernel, operand, shape.vector);
  });
}

// A row loop other than `first` that reuses a vector operand which `first` does not.
std::optional<std::string> second_row_loop(const Shape& shape, const std::string& first) {
  for (auto loop = shape.rows.rbegin(); loop != shape.rows.rend(); ++loop) {
    for (const Expr& operand : shape.vector_operands) {
      if (expr::uses(operand, first) && !expr::uses(operand, *loop)) return *loop;
    }
  }
  return std::nullopt;
}

// Registers that the update needs besides its sums and operands.
int64_t temporaries(const Statement& statement) {
  // A minimum or maximum of integers is one instruction.
  if (as_choice(statement.value) && !statement.value->type.is_float()) return 1;
  if (adds_products(statement.value->name)) return 1;
  return std::ranges::any_of(expr::nodes(statement.value), expr::is_comparison) ? 2 : 1;
}

Index extent_of(const Nest& nest, const std::string& loop) {
  return max(nest.statements().front().range(loop).extent(), 1);
}

// The loop of `loops`, other than their last, along which an operand lies in memory.
std::optional<std::string> transposed_loop(const Kernel& kernel, const std::vector<Expr>& operands,
                                           const Names& loops) {
  for (const Expr& operand : operands) {
    for (const std::string& loop : loops) {
      if (expr::uses(operand, loop) && is_contiguous(kernel, operand, loop) &&
          !is_contiguous(kernel, operand, loops.back()))
        return loop;
    }
  }
  return std::nullopt;
}

// Gives `budget` iterations to `loops`, as many as possible to the last, but whole cache lines to
// `transposed`. Where extents are run-time values, so are the sizes.
Cuts share_budget(const Nest& nest, const Names& loops, Index budget, Partition::Kind kind,
                  const std::optional<std::string>& transposed = std::nullopt) {
  constexpr int64_t kLine = 16;
  if (transposed) budget = floor_div(budget, kLine);
  Names order = loops;
  if (transposed)
    std::stable_partition(order.begin(), order.end() - 1,
                          [&](const std::string& loop) { return loop != *transposed; });
  Cuts cuts = one_at_a_time(loops);
  for (auto loop = order.rbegin(); loop != order.rend(); ++loop) {
    Partition& partition = cuts[position_of(loops, *loop)].partition;
    if (*loop == transposed) budget = max(budget, 1) * kLine;
    partition = {
        .kind = kind, .size = max(budget, 1), .divisor = *loop == transposed ? kLine / 2 : 1};
    budget = floor_div(budget, extent_of(nest, *loop));
  }
  return cuts;
}

// Drops the cuts that are known to give one tile.
Cuts needed(const Nest& nest, const Cuts& cuts) {
  return filtered(cuts, [&](const Cut& cut) {
    return std::min(extent_or(nest, cut.iterator, INT64_MAX),
                    nest.span(cut.iterator).capacity.constant().value_or(INT64_MAX)) >
           cut.partition.largest_tile(0).constant().value_or(0);
  });
}

// Only the outermost reduction can be cut without reordering the sum.
Cut depth_cut(const Nest& nest, const Shape& shape, int64_t depth) {
  return share_budget(nest, shape.reductions, depth, Partition::Kind::Even).front();
}

int64_t bytes_of(const std::vector<Expr>& operands) {
  int64_t bytes = 0;
  for (const Expr& operand : operands) bytes += operand->type.bytes();
  return std::max<int64_t>(bytes, 1);
}

// A name by which `promote` finds this operand.
std::string tensor_of(const Expr& operand) {
  return expr::loads(operand).front().tensor;
}

Index volume_of(const Nest& nest, const Names& loops) {
  Index volume = 1;
  for (const std::string& loop : loops)
    volume = volume * nest.statements().front().range(loop).extent();
  return volume;
}

// True for an operand that lies in memory as its copy would, as after `pack`.
bool is_packed(const Kernel& kernel, const Nest& nest, const Shape& shape, const Expr& operand,
               int64_t width) {
  if (operand->kind != ExprKind::Load) return false;
  const int64_t row =
      panel_width(kernel, nest, operand->access, shape.vector, shape.reductions.back());
  return row != 0 && row <= width && row % shape.lanes == 0;
}

bool reads_panels(const Kernel& kernel, const Nest& nest, const Shape& shape) {
  constexpr int64_t kWidestPanel = 64;
  return !shape.vector_operands.empty() &&
         std::ranges::all_of(shape.vector_operands, [&](const Expr& operand) {
           return is_packed(kernel, nest, shape, operand, kWidestPanel);
         });
}

void choose_packing(const Kernel& kernel, const Nest& nest, const Shape& shape,
                    const Machine& machine, int64_t width, Blocking& blocking) {
  const auto pack = [&](Names& level, const Expr& operand) {
    add_once(level, tensor_of(operand));
    // A copy pays by its alignment alone once it is used often enough.
    const int64_t small =
        machine.has_tiny_tiles ? 99 : 2 * machine.l1_bytes / operand->type.bytes();
    const Names used = filtered(open_loops(nest),
                                [&](const std::string& loop) { return expr::uses(operand, loop); });
    step::Condition is_small;
    for (const auto& [volume, most] :
         {std::pair(volume_of(nest, without(used, shape.batch)), small),
          std::pair(volume_of(nest, without(shape.parallel, used)), machine.blocks().few_uses)}) {
      if (volume.constant().value_or(0) > most) return;
      if (!volume.constant() || is_small.bounds.empty())
        is_small.bounds.push_back({volume, most, true});
    }
    blocking.small_when[tensor_of(operand)] = is_small;
  };
  for (const Expr& operand : shape.vector_operands) {
    const auto reuses = [&](const std::string& loop) { return !expr::uses(operand, loop); };
    if (std::ranges::any_of(shape.rows, reuses) && !is_packed(kernel, nest, shape, operand, width))
      pack(blocking.packed_per_panel, operand);
  }
  // Plain rows that run along the reduction, in either direction, are as good as packed ones.
  // So are those of pairs, such as complex numbers, of which both parts are used.
  for (const Expr& operand : shape.broadcast_operands) {
    const std::string& loop = shape.reductions.back();
    const auto is_other_part = [&](const Expr& other) {
      return other->access.tensor == operand->access.tensor && other->access != operand->access;
    };
    const int64_t other_step =
        std::ranges::any_of(shape.broadcast_operands, is_other_part) ? 2 : -1;
    if (operand->kind != ExprKind::Load ||
        (!is_contiguous(kernel, operand, loop) && step_of(kernel, operand->access, loop) != -1 &&
         step_of(kernel, operand->access, loop) != other_step)) {
      pack(blocking.packed_per_depth, operand);
    }
  }
}

// True for a small window that slides along other loops than the vector loop.
bool is_window(const Nest& nest, const Shape& shape) {
  return shape.rows.empty() && shape.parallel.size() > 1 && shape.parallel.back() == shape.vector &&
         std::ranges::all_of(shape.reductions, [&](const std::string& loop) {
           return is_short(nest.statements().front(), loop);
         });
}

// True where a register tile can run on from one row of an image to the next, and so stay full.
bool can_group_rows(const Kernel& kernel, const Nest& nest, const Shape& shape,
                    const Machine& machine) {
  const Statement& statement = nest.statements().front();
  const auto is_shared = [&](const Expr& operand) {
    return without(shape.rows, loops_used(statement, operand)) == shape.rows;
  };
  const auto is_plain = [&](const Expr& operand) {
    return operand->kind == ExprKind::Load &&
           is_contiguous(kernel, operand, shape.reductions.back());
  };
  return shape.rows.size() > 1 && nest.statements().size() == 1 &&
         extent_or(nest, shape.rows.back(), 1) % machine.blocks().most_rows != 0 &&
         std::ranges::all_of(shape.vector_operands, is_shared) &&
         std::ranges::all_of(shape.broadcast_operands, is_plain) &&
         std::ranges::none_of(expr::nodes(statement.value),
                              [](const Expr& node) { return as_test(node).has_value(); }) &&
         transform::is_plain_box(nest);
}

// The outermost reduction's tiles, and the most steps that one of them takes.
std::pair<Cut, Index> choose_depth(const Kernel& kernel, const Nest& nest, const Shape& shape,
                                   const Machine& machine) {
  // The broadcast rows of one register tile stay in L1 while a panel streams by from L2.
  const int64_t row_bytes = machine.blocks().most_rows * bytes_of(shape.broadcast_operands);
  const int64_t depth =
      std::clamp<int64_t>(machine.l1_bytes * 9 / 16 / row_bytes / 64 * 64, 64, 384);
  // An outer reduction is cut coarsely, so it gets more room.
  Cut cut = depth_cut(nest, shape, shape.reductions.size() == 1 ? depth : 2 * depth);
  if (transposed_loop(kernel, shape.vector_operands, shape.reductions) == cut.iterator) {
    // Packing would wait for memory on shorter runs than two cache lines.
    const int64_t run = 2 * kCacheLineBytes / shape.vector_operands.front()->type.bytes();
    cut.partition = {Partition::Kind::Even, max(cut.partition.size, run), shape.lanes};
  }
  Index steps = min(cut.partition.largest_tile(0), extent_of(nest, cut.iterator));
  for (const std::string& loop : without(shape.reductions, {cut.iterator}))
    steps = steps * extent_of(nest, loop);
  return {cut, steps};
}

// The block of results that a kernel keeps in registers.
struct RegisterTile {
  struct Unrolled {
    std::string loop;
    int64_t count;
  };

  std::vector<Unrolled> unrolled;
  int64_t vectors = 1;
};

RegisterTile choose_register_tile(const Kernel& kernel, const Nest& nest, const Shape& shape,
                                  const Machine& machine) {
  const int64_t most_vectors =
      (extent_or(nest, shape.vector,
                 nest.span(shape.vector).capacity.constant().value_or(INT32_MAX)) +
       shape.lanes - 1) /
      shape.lanes;
  if (shape.reductions.empty()) return {};
  if (is_window(nest, shape) && streams_along_vector(kernel, shape)) {
    constexpr int64_t kWindowRows = 3;
    const std::string& row = *(shape.parallel.end() - 2);
    return {{{row, fitted(extent_or(nest, row, kWindowRows), kWindowRows)}},
            fitted(most_vectors, machine.blocks().most_vectors)};
  }
  if (shape.rows.empty()) {
    // Transposing loads are slower than any chain of sums, so one vector is enough for them.
    const int64_t vectors =
        streams_along_vector(kernel, shape) ? machine.blocks().sums_in_flight : 1;
    // Panels of packed weights are streams of their own, and memory serves several at once best.
    if (most_vectors < vectors && shape.parallel.size() > 1 &&
        shape.parallel.back() == shape.vector && reads_panels(kernel, nest, shape))
      return {{{*(shape.parallel.end() - 2), vectors / most_vectors}}, most_vectors};
    return {.vectors = fitted(most_vectors, vectors)};
  }
  const bool is_grouped = can_group_rows(kernel, nest, shape, machine);
  const auto rows_of = [&](const std::string& loop, int64_t most) {
    return RegisterTile::Unrolled{loop,
                                  is_grouped ? most : fitted(extent_or(nest, loop, most), most)};
  };
  // Each term of twin sums takes two dependent steps, so several must be under way.
  constexpr int64_t kTemporariesOfTwins = 5;
  const auto sums = std::ssize(nest.statements());
  const int64_t spare = machine.vector_registers -
                        (sums > 1 ? kTemporariesOfTwins : temporaries(nest.statements().front())) -
                        static_cast<int64_t>(shape.broadcast_operands.size());
  // Prefer the innermost row loop, unless another is known to give more rows.
  const std::string& row = *std::max_element(shape.rows.rbegin(), shape.rows.rend(),
                                             [&](const std::string& a, const std::string& b) {
                                               return rows_of(a, machine.blocks().most_rows).count <
                                                      rows_of(b, machine.blocks().most_rows).count;
                                             });
  if (const auto second = second_row_loop(shape, row)) {
    const int64_t side = spare >= 24 ? 4 : 3;
    return {{rows_of(*second, side), rows_of(row, side)}, 1};
  }
  const auto vector_loads = static_cast<int64_t>(shape.vector_operands.size());
  const auto broadcasts = static_cast<int64_t>(shape.broadcast_operands.size());
  // By the sums for each load. Between equal ratios, more rows make fewer passes over the panel.
  std::map<std::tuple<double, int64_t, int64_t>, RegisterTile, std::greater<>> ranked;
  // With one vector to a row, only more rows keep the units busy.
  const int64_t most_rows =
      std::max<int64_t>(machine.blocks().most_rows,
                        most_vectors == 1 && is_grouped ? machine.blocks().sums_in_flight : 0);
  ranked[{0, 0, 0}] = {{rows_of(row, 1)}, 1};
  for (int64_t rows = 1; rows <= most_rows; ++rows) {
    for (int64_t vectors = 1; vectors <= machine.blocks().most_vectors; ++vectors) {
      const RegisterTile tile{{rows_of(row, rows)}, fitted(most_vectors, vectors)};
      const int64_t count = tile.unrolled[0].count;
      const double reuse =
          static_cast<double>(count * tile.vectors) /
          static_cast<double>((tile.vectors * vector_loads) + (count * broadcasts));
      const int64_t waiting = machine.blocks().loads_rows_first ? (count - 1) * broadcasts : 0;
      if ((((count * sums) + vector_loads) * tile.vectors) + waiting <= spare)
        ranked[{reuse, count, tile.vectors}] = tile;
    }
  }
  const size_t rank = std::min(machine.choices.register_rank, ranked.size() - 1);
  return std::next(ranked.begin(), static_cast<ptrdiff_t>(rank))->second;
}

}  // namespace

int64_t panel_width(const Kernel& kernel, const Nest& nest, const Access& operand,
                    const std::string& vector, const std::string& sum) {
  const int64_t row = extent_of(nest, vector).constant().value_or(0);
  return step_of(kernel, operand, vector) == 1 && step_of(kernel, operand, sum) == row ? row : 0;
}

Cuts one_at_a_time(const Names& loops) {
  return mapped(loops, [](const std::string& loop) { return Cut{loop, {}}; });
}

int64_t panel_bytes(const Machine& machine) {
  // Each vector of a row takes a register for each row, and one for its operand.
  const BlockSizes& blocks = machine.blocks();
  return machine.vector_bytes *
         std::min(blocks.most_vectors, (machine.vector_registers - 1) / (blocks.most_rows + 1));
}

Blocking choose_blocking(const Kernel& kernel, const Nest& nest, const Shape& shape,
                         const Machine& machine, bool in_cache) {
  const RegisterTile tile = choose_register_tile(kernel, nest, shape, machine);
  const int64_t width = tile.vectors * shape.lanes;
  Blocking blocking;
  blocking.unrolled = mapped(tile.unrolled, &RegisterTile::Unrolled::loop);
  const Names other_columns = without(shape.columns, {shape.vector});
  blocking.depth = one_at_a_time(without(shape.batch, blocking.unrolled));
  if (shape.rows.empty()) {
    append(blocking.depth, one_at_a_time(without(other_columns, blocking.unrolled)));
    if (streams_along_vector(kernel, shape) && !in_cache && !is_window(nest, shape) &&
        (tile.unrolled.empty() || !reads_panels(kernel, nest, shape)))
      blocking.depth.push_back(depth_cut(nest, shape, kStreams));
  } else {
    const auto [cut, steps] = choose_depth(kernel, nest, shape, machine);
    if (!in_cache) blocking.depth.push_back(cut);
    const Index columns = floor_div(
        machine.l2_bytes * 9 / 16 / bytes_of(shape.vector_operands) / width, max(steps, 1));
    blocking.panels =
        share_budget(nest, shape.columns, max(columns, 1) * width, Partition::Kind::Even,
                     transposed_loop(kernel, shape.vector_operands, shape.columns));
    blocking.panels.back().partition.divisor = width;
    if (needed(nest, {{shape.vector, {.size = width}}}).empty())
      blocking.panels.back().partition.size = width;
    if (!in_cache) choose_packing(kernel, nest, shape, machine, width, blocking);
    if (can_group_rows(kernel, nest, shape, machine)) {
      blocking.unrolled = shape.rows;
      blocking.group = std::max<int64_t>(tile.unrolled.front().count, 2);
    }
    blocking.registers = one_at_a_time(without(shape.rows, blocking.unrolled));
  }
  for (const auto& [loop, count] : tile.unrolled) {
    if (blocking.group == 0)
      blocking.registers.push_back({loop, {.kind = Partition::Kind::Even, .size = count}});
  }
  // Results are written in memory's order as far as the rows allow.
  for (const std::string& loop : shape.rows.empty() ? Names{} : other_columns) {
    const auto later = std::ranges::find_if(blocking.registers, [&](const Cut& cut) {
      return position_of(shape.parallel, cut.iterator) > position_of(shape.parallel, loop);
    });
    blocking.registers.insert(later, {loop, {}});
  }
  blocking.registers.push_back(
      {shape.vector, {.kind = Partition::Kind::Even, .size = width, .divisor = shape.lanes}});
  blocking.registers = needed(nest, blocking.registers);
  if (blocking.packed_per_depth.empty()) blocking.depth = needed(nest, blocking.depth);
  if (blocking.packed_per_panel.empty())
    blocking.panels = in_cache ? Cuts{} : needed(nest, blocking.panels);
  return blocking;
}

Cuts choose_thread_tiles(const Kernel& kernel, const Nest& main, const Shape& shape,
                         const Names& loops, const ShareSize& size, const BlockSizes& blocks) {
  const auto among = [&](const Names& group) {
    return filtered(group, [&](const std::string& loop) { return contains(loops, loop); });
  };
  Index batch = 4096;
  for (const std::string& loop : without(shape.parallel, shape.batch)) {
    batch = floor_div(batch, max(main.statements().front().range(loop).extent(), 1));
  }
  // The groups or phases of a divided iterator read the same pixels, and stay together.
  const std::vector<Index>& subscripts = main.statements().front().target.subscripts;
  const Names apart = filtered(among(shape.batch), [&](const std::string& loop) {
    const auto is_shared = [&](const Index& own) {
      const Names loops = filtered(
          own.variables(), [&](const std::string& name) { return contains(shape.parallel, name); });
      return loops.size() > 1 && contains(loops, loop);
    };
    return !shape.is_product() || position_of(shape.parallel, loop) == 0 ||
           std::ranges::none_of(subscripts, is_shared);
  });
  Cuts cuts = share_budget(main, apart, batch, Partition::Kind::Spread);
  // A transposing tile reads whole cache lines.
  Names plane = among(shape.batch);
  plane.push_back(shape.vector);
  const auto across = shape.reductions.empty()
                          ? transposed_loop(kernel, shape.vector_operands, plane)
                          : std::nullopt;
  if (across) {
    Partition& partition = cuts[position_of(plane, *across)].partition;
    partition = {Partition::Kind::Spread, max(partition.size, kCacheLineBytes), shape.lanes};
  }
  // One more tile of a group reads or packs the other group's operand once more.
  const auto add_group = [&](const Names& group, const Index& budget,
                             const std::vector<Expr>& operands, Index overhead) {
    Cuts own = share_budget(main, group, budget, Partition::Kind::Spread,
                            transposed_loop(kernel, operands, group));
    for (auto cut = own.rbegin(); cut != own.rend(); ++cut) {
      if (cut->iterator == shape.vector) cut->partition.divisor = shape.lanes;
      if (shape.is_product() || cut->iterator == shape.vector) cut->partition.overhead = overhead;
      overhead = ceil_div(overhead, extent_of(main, cut->iterator));
    }
    // A block that is one register tile wide stays whole.
    const bool has_others =
        group.size() > 1 || (group.size() == 1 && !cuts.empty() && !shape.is_product() &&
                             !shape.reductions.empty() && reads_panels(kernel, main, shape));
    const bool is_block = has_others && group.back() == shape.vector &&
                          extent_of(main, shape.vector).constant().value_or(INT64_MAX) <=
                              blocks.most_vectors * shape.lanes;
    if (is_block && !shape.reductions.empty()) own.pop_back();
    append(cuts, own);
  };
  add_group(among(shape.rows), size.rows, shape.broadcast_operands,
            streams_along_vector(kernel, shape) ? blocks.packing_cost : blocks.transposing_cost);
  // It comes back to each line that it reads, so the tile must stay in a near cache.
  const Index columns =
      across ? min(size.columns, kTransposedLines * min(extent_of(main, *across), kCacheLineBytes))
             : size.columns;
  add_group(among(shape.columns), columns, shape.vector_operands, blocks.packing_cost);
  // Where other statements tie the vector loop's iterations together, the lanes go to this one.
  if (!cuts.empty() && !contains(loops, shape.vector) && shape.reductions.empty())
    cuts.back().partition.divisor = shape.lanes;
  return cuts;
}

void keep_records_whole(const Nest& nest, Cuts& cuts) {
  constexpr int64_t kLargestRecord = 64;
  for (int64_t elements = 1; cuts.size() > 1; cuts.pop_back()) {
    elements *= std::min(extent_of(nest, cuts.back().iterator).constant().value_or(INT32_MAX),
                         kLargestRecord + 1);
    if (elements > kLargestRecord) return;
  }
}

Cuts choose_uneven_tiles(const Shape& shape, const Names& loops) {
  constexpr int64_t kRows = 32;
  constexpr int64_t kElements = 16384;
  const std::string& outermost = shape.parallel.front();
  if (!contains(loops, outermost)) return {};
  return {{outermost, {.size = shape.parallel.size() == 1 ? kElements : kRows}}};
}

}  // namespace tilewright::plan
