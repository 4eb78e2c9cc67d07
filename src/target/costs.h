#pragma once

#include <array>
#include <cstdint>

namespace tilewright {

/// What a CPU takes, in cycles. `scripts/measure-target` prints these. A figure is the throughput,
/// unless it is called a latency. Vectors have the target's full width.
struct Costs {
  double gigahertz;

  double operation;
  double load;
  double store;
  double add_latency;
  double multiply_latency;
  double divide_latency;
  double divide;
  double integer_divide;
  double misprediction;
  double library_call;  ///< The mean of `expf`, `logf` and `sinf`.

  double vector_operation;
  double vector_load;
  double vector_store;
  double masked_store;  ///< As a multiple of a whole one.
  double vector_divide;
  double shuffle;
  double widening;   ///< From bytes to 32 bits.
  double lane_move;  ///< For each lane of a vector that is put together in memory.

  /// For one cache line from L2, L3 and memory: in order, and where each lies in another row.
  std::array<double, 3> stream;
  std::array<double, 3> jump;

  double team;  ///< To start and join two threads that are awake.
  double allocation;
};

/// The limits within which the strategies choose their blocks. `tilewright tune` finds others.
struct BlockSizes {
  int64_t sums_in_flight;  ///< Independent vector sums that keep the multipliers busy.
  int64_t most_rows;       ///< Of a register block. Each takes an address register.
  int64_t most_vectors;    ///< In one row of that block.
  /// Compilers load the values of all rows before the first multiply, which takes registers.
  bool loads_rows_first;

  /// Packing an element costs as much as to use it in this many rows or columns.
  int64_t packing_cost;
  int64_t transposing_cost;  ///< The same where the copy is transposed.
  int64_t few_uses;          ///< Up to this many, a small operand is read where it is.

  int64_t row_bytes;       ///< A run that the hardware prefetches well.
  int64_t streamed_rows;   ///< The rows of a matrix that it prefetches side by side.
  int64_t rows_in_flight;  ///< Independent chains that hide the latency of a division.
};

/// One target's row of facts.
struct TargetFacts {
  Costs costs;
  BlockSizes blocks;
  int compiler_vector_bytes;  ///< What gcc and clang use at `-O3`.
  int least_masked_bytes;     ///< The narrowest element that one instruction stores under a mask.
  bool multiplies_pairs;      ///< One instruction adds up the products of two pairs of 16 bits.
  const char* architecture;   ///< For `-march`. Empty where the compiler's own will do.
  const char* features;       ///< What the CPU must have, in words. Empty where any will do.
};

extern const TargetFacts kAvx512Facts;
extern const TargetFacts kAvx2Facts;
extern const TargetFacts kNeonFacts;

}  // namespace tilewright
