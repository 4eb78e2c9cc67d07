#include "plan/blocking.h"

#include "ir/operands.h"

namespace tilewright::plan {
namespace {

using transform::Cut;

// Two FMA units with a latency of four need this many independent sums.
constexpr int64_t kSumsInFlight = 8;
// More rows than this would need more address registers than x86-64 has.
constexpr int64_t kMaxRows = 6;
constexpr int64_t kMaxVectors = 4;
// The rows of a matrix that is read once, and that the hardware prefetches side by side.
constexpr int64_t kStreams = 8;
// Packing an element costs about as much as using it in this many rows or columns.
constexpr int64_t kPackingCost = 32;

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
  const std::vector<Expr> nodes = expr::nodes(statement.value);
  return std::ranges::any_of(nodes, expr::is_comparison) ? 2 : 1;
}

// Gives `budget` iterations to `loops`, as many as possible to the last. Where extents are run-time
// values, so are the sizes.
Cuts share_budget(const Nest& nest, const Names& loops, Index budget, Partition::Kind kind) {
  Cuts cuts;
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    cuts.insert(cuts.begin(), {*loop, {.kind = kind, .size = max(budget, 1)}});
    budget = floor_div(budget, max(nest.statements().front().range(*loop).extent(), 1));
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

void choose_packing(const Kernel& kernel, const Shape& shape, Blocking& blocking) {
  for (const Expr& operand : shape.vector_operands) {
    const auto reuses = [&](const std::string& loop) { return !expr::uses(operand, loop); };
    if (std::ranges::any_of(shape.rows, reuses))
      add_once(blocking.packed_per_panel, tensor_of(operand));
  }
  // Plain rows that run along the reduction are as good as packed ones.
  for (const Expr& operand : shape.broadcast_operands) {
    if (operand->kind != ExprKind::Load ||
        !is_contiguous(kernel, operand, shape.reductions.back())) {
      add_once(blocking.packed_per_depth, tensor_of(operand));
    }
  }
}

}  // namespace

Cuts one_at_a_time(const Names& loops) {
  return mapped(loops, [](const std::string& loop) { return Cut{loop, {}}; });
}

RegisterTile choose_register_tile(const Kernel& kernel, const Nest& nest, const Shape& shape,
                                  const Machine& machine) {
  const int64_t most_vectors =
      (extent_or(nest, shape.vector,
                 nest.span(shape.vector).capacity.constant().value_or(INT32_MAX)) +
       shape.lanes - 1) /
      shape.lanes;
  if (shape.reductions.empty()) return {};
  if (shape.rows.empty()) {
    // Transposing loads are slower than any chain of sums, so one vector is enough for them.
    const int64_t vectors = streams_along_vector(kernel, shape) ? kSumsInFlight : 1;
    return {.vectors = fitted(most_vectors, vectors)};
  }
  const auto rows_of = [&](const std::string& loop, int64_t most) {
    return RegisterTile::Unrolled{loop, fitted(extent_or(nest, loop, most), most)};
  };
  const int64_t spare = machine.vector_registers - temporaries(nest.statements().front()) -
                        static_cast<int64_t>(shape.broadcast_operands.size());
  // Prefer the innermost row loop, unless another is known to give more rows.
  const std::string& row = *std::max_element(
      shape.rows.rbegin(), shape.rows.rend(), [&](const std::string& a, const std::string& b) {
        return rows_of(a, kMaxRows).count < rows_of(b, kMaxRows).count;
      });
  if (const auto second = second_row_loop(shape, row)) {
    const int64_t side = spare >= 24 ? 4 : 3;
    return {{rows_of(*second, side), rows_of(row, side)}, 1};
  }
  RegisterTile best{{rows_of(row, 1)}, 1};
  double best_reuse = 0;
  const auto vector_loads = static_cast<int64_t>(shape.vector_operands.size());
  const auto broadcasts = static_cast<int64_t>(shape.broadcast_operands.size());
  for (int64_t rows = 1; rows <= kMaxRows; ++rows) {
    for (int64_t vectors = 1; vectors <= kMaxVectors; ++vectors) {
      const RegisterTile tile{{rows_of(row, rows)}, fitted(most_vectors, vectors)};
      const int64_t sums = tile.unrolled[0].count * tile.vectors;
      // Between equal ratios, more rows make fewer passes over the packed panel.
      const double reuse =
          static_cast<double>(sums) / static_cast<double>((tile.vectors * vector_loads) +
                                                          (tile.unrolled[0].count * broadcasts));
      if (sums + tile.vectors * vector_loads <= spare && reuse >= best_reuse) {
        best = tile;
        best_reuse = reuse;
      }
    }
  }
  return best;
}

Blocking choose_blocking(const Kernel& kernel, const Nest& nest, const Shape& shape,
                         const Machine& machine, bool in_cache) {
  const RegisterTile tile = choose_register_tile(kernel, nest, shape, machine);
  const int64_t width = tile.vectors * shape.lanes;
  Blocking blocking;
  blocking.unrolled = mapped(tile.unrolled, &RegisterTile::Unrolled::loop);
  const Names other_columns = without(shape.columns, {shape.vector});
  blocking.depth = one_at_a_time(shape.batch);
  if (shape.rows.empty()) {
    append(blocking.depth, one_at_a_time(other_columns));
    if (streams_along_vector(kernel, shape) && !in_cache)
      blocking.depth.push_back(depth_cut(nest, shape, kStreams));
  } else {
    // The broadcast rows of one register tile stay in L1 while a panel streams by from L2.
    const int64_t row_bytes = kMaxRows * bytes_of(shape.broadcast_operands);
    const int64_t depth =
        std::clamp<int64_t>(machine.l1_bytes * 9 / 16 / row_bytes / 64 * 64, 64, 384);
    if (!in_cache) blocking.depth.push_back(depth_cut(nest, shape, depth));
    int64_t known_depth = 1;
    for (const std::string& loop : shape.reductions) {
      known_depth = std::min(depth, known_depth * extent_or(nest, loop, depth));
    }
    const int64_t columns =
        machine.l2_bytes * 9 / 16 / (known_depth * bytes_of(shape.vector_operands));
    blocking.panels = share_budget(
        nest, shape.columns, std::max(columns / width, int64_t{1}) * width, Partition::Kind::Even);
    blocking.panels.back().partition.divisor = width;
    if (!in_cache) choose_packing(kernel, shape, blocking);
    blocking.registers = one_at_a_time(without(shape.rows, blocking.unrolled));
    for (const auto& [loop, count] : tile.unrolled) {
      blocking.registers.push_back({loop, {.kind = Partition::Kind::Even, .size = count}});
    }
    append(blocking.registers, one_at_a_time(other_columns));
  }
  blocking.registers.push_back(
      {shape.vector, {.kind = Partition::Kind::Even, .size = width, .divisor = shape.lanes}});
  blocking.registers = needed(nest, blocking.registers);
  if (blocking.packed_per_depth.empty()) blocking.depth = needed(nest, blocking.depth);
  if (blocking.packed_per_panel.empty()) blocking.panels = {};
  return blocking;
}

Cuts choose_thread_tiles(const Kernel& kernel, const Nest& main, const Shape& shape,
                         const Names& loops, bool holds_buffer, const Machine& machine) {
  const RegisterTile tile = choose_register_tile(kernel, main, shape, machine);
  const auto among = [&](const Names& group) {
    return filtered(group, [&](const std::string& loop) { return contains(loops, loop); });
  };
  // These bound the packed rows, and the results that a tile passes over more than once.
  const int64_t rows = holds_buffer ? 768 : 1536;
  const int64_t columns = holds_buffer ? 768 : 4096;
  Index batch = 4096;
  for (const std::string& loop : without(shape.parallel, shape.batch)) {
    batch = floor_div(batch, max(main.statements().front().range(loop).extent(), 1));
  }
  Cuts cuts = share_budget(main, among(shape.batch), batch, Partition::Kind::Spread);
  const size_t batch_count = cuts.size();
  append(cuts, share_budget(main, among(shape.rows), rows, Partition::Kind::Spread));
  append(cuts, share_budget(main, among(shape.columns), columns, Partition::Kind::Spread));
  for (size_t index = batch_count; index < cuts.size(); ++index) {
    auto& [loop, partition, multisize] = cuts[index];
    const auto unrolled = std::ranges::find(tile.unrolled, loop, &RegisterTile::Unrolled::loop);
    if (loop == shape.vector) {
      partition.divisor = shape.lanes;
      partition.overhead = std::max<int64_t>(kPackingCost, shape.lanes);
    } else if (unrolled != tile.unrolled.end()) {
      partition.overhead = kPackingCost;
    } else if (!shape.rows.empty() && !shape.reductions.empty()) {
      partition.overhead = 1;
    }
  }
  return cuts;
}

Cuts choose_uneven_tiles(const Shape& shape, const Names& loops) {
  constexpr int64_t kRows = 32;
  constexpr int64_t kElements = 16384;
  const std::string& outermost = shape.parallel.front();
  if (!contains(loops, outermost)) return {};
  return {{outermost, {.size = shape.parallel.size() == 1 ? kElements : kRows}}};
}

int64_t choose_grain(const Shape& shape) {
  const bool is_compute_bound = !shape.rows.empty() && !shape.reductions.empty();
  return is_compute_bound ? int64_t{16384} * shape.lanes : kStreamingGrain;
}

}  // namespace tilewright::plan
