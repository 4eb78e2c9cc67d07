#pragma once

#include "harness/benchmark.h"

// Benchmarks as files, as docs/harness.md describes them.
namespace tilewright::cli {

std::string to_json(const std::vector<harness::Benchmark>& benchmarks);
std::string to_csv(const std::vector<harness::Benchmark>& benchmarks);

/// Throws Error, located at `file`, for any other text than to_json() gives.
std::vector<harness::Benchmark> from_json(const std::string& file, const std::string& text);

}  // namespace tilewright::cli
