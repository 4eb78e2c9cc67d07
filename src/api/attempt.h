#pragma once

#include "support/error.h"

namespace tilewright {

/// Crosses from the inside, where failures throw, to the public interface, where they are values.
template <typename Work>
auto attempt(const Work& work) -> Result<decltype(work())> {
  try {
    return work();
  } catch (const std::exception& fault) {
    return diagnostic_for(fault);
  }
}

}  // namespace tilewright
