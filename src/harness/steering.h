#pragma once

#include "harness/subject.h"

namespace tilewright::harness {

/// Generated integers that pick elements or end loops are not negative, and less than this.
inline constexpr int64_t kSteeringLimit = 8;

/// Lists the arguments of a region that need such values, and gives each gathered array the
/// elements that those can reach. Notes an obstacle where random data could lead anywhere.
void limit_steering(Subject& subject);

/// For each argument that picks elements, a bound below which its values stay inside their tensors.
std::map<std::string, int64_t> index_limits(const Subject& subject, const Sizes& sizes);

}  // namespace tilewright::harness
