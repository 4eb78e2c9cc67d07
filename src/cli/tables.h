#pragma once

#include <string>

#include "exec/bench.h"
#include "exec/verify.h"

namespace tilewright::cli {

std::string summary(const exec::Subject& subject, const exec::Compiler& compiler,
                    const exec::Verified& verified);

std::string table(const exec::Subject& subject, int threads, const exec::Benchmark& benchmark);

}  // namespace tilewright::cli
