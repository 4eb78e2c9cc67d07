#pragma once

#include "driver/explanation.h"
#include "harness/benchmark.h"
#include "harness/sizes.h"

namespace tilewright::report {

std::string bench_page(const std::vector<harness::Benchmark>& benchmarks);

/// One region or function of a file.
struct Section {
  driver::Explanation explanation;
  std::string summary;                        ///< The explanation as text.
  const harness::Subject* subject = nullptr;  ///< Null where it stays as written.
  Sizes sizes;                                ///< Those that are fixed for the pictures.
  std::string code;                           ///< What was generated.
};

std::string explain_page(const std::string& file, const std::string& source,
                         const std::vector<Section>& sections);

}  // namespace tilewright::report
