#pragma once

#include "generated/program.h"

namespace tilewright::generated {

inline constexpr unsigned kProgramsInBatch = 10;

/// Compilers, sanitizers and targets, which batches take in turn. The last is QEMU's.
const std::vector<Setup>& setups();

struct Finding {
  Program program;  ///< Shrunk.
  Fault fault;
};

/// Draws the programs whose seeds start at `batch * kProgramsInBatch`, and returns those that fail.
std::vector<Finding> run_batch(const Language& language, unsigned batch, const Setup& setup,
                               Tally& tally);

/// What a maintainer needs to repeat it.
std::string report_of(const Finding& finding, const Setup& setup);

}  // namespace tilewright::generated
