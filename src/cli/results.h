#pragma once

#include "exec/benchmark.h"

// Benchmarks as files, as docs/harness.md describes them.
namespace tilewright::cli {

std::string to_json(const std::vector<exec::Benchmark>& benchmarks);
std::string to_csv(const std::vector<exec::Benchmark>& benchmarks);

/// Throws Error, located at `file`, for any other text than to_json() gives.
std::vector<exec::Benchmark> from_json(const std::string& file, const std::string& text);

}  // namespace tilewright::cli
