#pragma once

#include <optional>
#include <string>

#include "plan/draft.h"
#include "support/error.h"

namespace tilewright::plan {

/// What planning nests came to.
struct Gains {
  int contractions = 0;
  std::optional<Error> refusal;  ///< Why the last statement that looked promising got no kernel.
};

/// Gives the nest called `op` threads, unless it is on them already, and its statements their
/// cache tiles and register kernels.
void plan_nest(Draft& draft, const std::string& op, bool on_threads, Gains& gains);

}  // namespace tilewright::plan
