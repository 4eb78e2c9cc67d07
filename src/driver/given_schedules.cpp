#include "driver/given_schedules.h"

#include "support/error.h"
#include "support/names.h"
#include "target/machine.h"

namespace tilewright::driver {
namespace {

void require_last_for_all_sizes(const std::vector<Schedule>& variants) {
  constexpr size_t kMostVariants = 16;
  const Schedule& last = variants.back();
  if (variants.size() > kMostVariants)
    fail_at(last.location, "'{}' has more than {} schedules", last.kernel, kMostVariants);
  for (size_t index = 1; index < variants.size(); ++index) {
    // What a region's schedule falls back from goes to the next one.
    const auto falls_back = [](const Step& step) { return step.call.text == "fallback"; };
    if (!variants[index - 1].condition &&
        std::ranges::none_of(variants[index - 1].steps, falls_back))
      fail_at(variants[index].location, "'{}' has a schedule already", last.kernel);
  }
  if (last.condition)
    fail_at(last.location, "a schedule without 'when' must follow, for all other sizes");
}

}  // namespace

void require_owners(const std::vector<Schedule>& schedules, const Names& kernels,
                    const char* what) {
  for (const Schedule& schedule : schedules) {
    if (!contains(kernels, schedule.kernel)) {
      fail_at(schedule.location, "no {} is called '{}'; the file has {}{}", what, schedule.kernel,
              kernels.empty() ? "none" : joined(kernels), suggestion(schedule.kernel, kernels));
    }
    if (!schedule.target.empty() && !contains(target_names(), schedule.target)) {
      fail_at(schedule.location, "there is no target '{}'; there are {}", schedule.target,
              joined(target_names()));
    }
    require_last_for_all_sizes(find_schedules(schedules, schedule.kernel, schedule.target));
  }
}

}  // namespace tilewright::driver
