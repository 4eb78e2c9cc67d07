#pragma once

#include "harness/subject.h"

namespace tilewright::harness {

/// Generated integers that pick elements or end loops are not negative, and less than this.
inline constexpr int64_t kSteeringLimit = 8;

/// Lists the arguments of a region that need such values, and gives each gathered array the
/// elements that those can reach. Notes an obstacle where random data could lead anywhere.
void limit_steering(Subject& subject);

}  // namespace tilewright::harness
