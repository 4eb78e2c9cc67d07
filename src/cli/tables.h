#pragma once

#include <string>

#include "harness/benchmark.h"
#include "harness/verify.h"
#include "tune/tune.h"

// The harness's results, for people to read.
namespace tilewright::cli {

std::string summary(const harness::Subject& subject, const harness::VerifyOptions& options,
                    const harness::Verified& verified);

std::string table(const harness::Benchmark& benchmark);

/// One line for each of several benchmarks.
std::string overview(const std::vector<harness::Benchmark>& benchmarks);

std::string summary(const harness::Subject& subject, const harness::Tuned& tuned);

/// The schedules, under a comment that says how they came about.
std::string schedule_text(const harness::Tuned& tuned, int threads);

}  // namespace tilewright::cli
