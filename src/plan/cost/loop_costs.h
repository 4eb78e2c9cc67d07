#pragma once

#include "plan/cost/operations.h"

// The cycles of one run of a nest whose data is in L1.
namespace tilewright::plan {

/// In cycles: a load across two recent stores waits until both have reached the cache.
inline constexpr double kRowAfterRow = 40;

/// Plain loops, as gcc and clang compile them at `-O3`. Where the machine names neither, this
/// assumes the better, so that a plan must beat both.
Amounts plain_cycles(const Surroundings& around, const Nest& nest, const std::vector<Run>& runs);

/// Vector loops and register kernels, as the code generator writes them.
Amounts vector_cycles(const Surroundings& around, const RegisterBlock& registers,
                      const std::vector<Run>& runs);

/// The loops of `vectorize_body`.
Amounts body_cycles(const Surroundings& around, const Nest& nest, const std::vector<Run>& runs);

/// One iteration of `loop` in a C compiler's vectors, judged by those. Nothing where the body has
/// none.
std::optional<Amounts> iteration_cycles(const Surroundings& around, const Nest& nest,
                                        const std::vector<const Statement*>& body,
                                        const std::string& loop);

/// One iteration of `loop` in scalar code.
Amounts scalar_cycles(const Surroundings& around, const std::vector<const Statement*>& body,
                      const std::string& loop);

}  // namespace tilewright::plan
