#pragma once

#include <string>

#include "exec/benchmark.h"
#include "exec/tune.h"
#include "exec/verify.h"

// The harness's results, for people to read.
namespace tilewright::cli {

std::string summary(const exec::Subject& subject, const exec::VerifyOptions& options,
                    const exec::Verified& verified);

std::string table(const exec::Benchmark& benchmark);

/// One line for each of several benchmarks.
std::string overview(const std::vector<exec::Benchmark>& benchmarks);

std::string summary(const exec::Subject& subject, const exec::Tuned& tuned);

/// The schedules, under a comment that says how they came about.
std::string schedule_text(const exec::Tuned& tuned, int threads);

}  // namespace tilewright::cli
