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

/// Runs the programs together. An error that Tilewright throws is a fault too.
std::optional<Fault> fault_of(const Language& language, const std::vector<Program>& programs,
                              const Setup& setup, Tally& tally);

/// Draws the programs whose seeds start at `batch * kProgramsInBatch`, and returns those that fail.
std::vector<Finding> run_batch(const Language& language, unsigned batch, const Setup& setup,
                               Tally& tally);

/// The setup that a campaign gives this batch.
Setup setup_of(unsigned batch);

/// Reads a failure that a campaign wrote. Its name has its seed.
Program read_program(const std::filesystem::path& file);

/// What a maintainer needs to repeat it.
std::string report_of(const Finding& finding, const Setup& setup);

}  // namespace tilewright::generated
