#include "target/costs.h"

namespace tilewright {
namespace {

// The targets differ only in this, so far.
constexpr BlockSizes block_sizes(bool loads_rows_first) noexcept {
  return {.sums_in_flight = 8,
          .most_rows = 6,
          .most_vectors = 4,
          .loads_rows_first = loads_rows_first,
          .packing_cost = 32,
          .transposing_cost = 96,
          .few_uses = 256,
          .row_bytes = 4096,
          .streamed_rows = 16,
          .rows_in_flight = 12};
}

}  // namespace

// Measured on an AMD Zen 4, apart from the masked store, which is a guess.
const TargetFacts kAvx512Facts = {.costs = {.gigahertz = 3.5,
                                            .operation = 0.29,
                                            .load = 0.34,
                                            .store = 0.51,
                                            .add_latency = 3,
                                            .multiply_latency = 4,
                                            .divide_latency = 11,
                                            .divide = 2.9,
                                            .integer_divide = 5.9,
                                            .misprediction = 24,
                                            .library_call = 12,
                                            .vector_operation = 0.98,
                                            .vector_load = 1.1,
                                            .vector_store = 2.1,
                                            .masked_store = 1.5,
                                            .vector_divide = 5.8,
                                            .shuffle = 0.96,
                                            .widening = 0.96,
                                            .lane_move = 2.1,
                                            .stream = {2, 2.4, 10.6},
                                            .jump = {2.1, 2.6, 33},
                                            .team = 2100,
                                            .allocation = 110},
                                  .blocks = block_sizes(false),
                                  .compiler_vector_bytes = 32,
                                  .least_masked_bytes = 1,
                                  .architecture = "x86-64-v4",
                                  .features = "AVX-512"};

// Measured on an AMD Zen 3.
const TargetFacts kAvx2Facts = {.costs = {.gigahertz = 3.1,
                                          .operation = 0.29,
                                          .load = 0.34,
                                          .store = 0.5,
                                          .add_latency = 3,
                                          .multiply_latency = 4,
                                          .divide_latency = 10.4,
                                          .divide = 3,
                                          .integer_divide = 5.9,
                                          .misprediction = 24,
                                          .library_call = 12,
                                          .vector_operation = 0.53,
                                          .vector_load = 0.5,
                                          .vector_store = 1,
                                          .masked_store = 12,
                                          .vector_divide = 3,
                                          .shuffle = 0.5,
                                          .widening = 1.2,
                                          .lane_move = 3.1,
                                          .stream = {2, 2.6, 12},
                                          .jump = {2, 2.8, 22},
                                          .team = 3300,
                                          .allocation = 110},
                                .blocks = block_sizes(false),
                                .compiler_vector_bytes = 32,
                                .least_masked_bytes = 4,
                                .architecture = "x86-64-v3",
                                .features = "AVX2"};

// Measured with 16-byte vectors on AMD's Zen 3 and Zen 4, and not yet on an ARM core.
const TargetFacts kNeonFacts = {.costs = {.gigahertz = 3.5,
                                          .operation = 0.29,
                                          .load = 0.34,
                                          .store = 0.51,
                                          .add_latency = 3,
                                          .multiply_latency = 4,
                                          .divide_latency = 11,
                                          .divide = 2.9,
                                          .integer_divide = 5.9,
                                          .misprediction = 24,
                                          .library_call = 12,
                                          .vector_operation = 0.51,
                                          .vector_load = 0.51,
                                          .vector_store = 1,
                                          .masked_store = 8.3,
                                          .vector_divide = 3,
                                          .shuffle = 1,
                                          .widening = 0.51,
                                          .lane_move = 5.5,
                                          .stream = {2, 2.4, 10.6},
                                          .jump = {2.1, 2.6, 33},
                                          .team = 2100,
                                          .allocation = 110},
                                .blocks = block_sizes(true),
                                .compiler_vector_bytes = 16,
                                .least_masked_bytes = 16,
                                .architecture = "",
                                .features = ""};

}  // namespace tilewright
