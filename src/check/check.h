#pragma once

#include "ir/kernel/kernel.h"
#include "support/error.h"

// A second opinion on each plan. It reads the source and the final kernel, and uses nothing of the
// planner, the transforms or their analyses. An iterator's kind only tells it what runs on threads.
namespace tilewright::check {

inline constexpr std::string_view kRequest =
    "this is a fault in Tilewright, so please report it with this input";

/// The plan is wrong, which is a fault of Tilewright's.
class Failure : public Error {
 public:
  Failure(const std::string& finding, const Location& location)
      : Error(fmt::format("its plan failed the final check, since {}; {}", finding, kRequest),
              location) {}
};

/// Gives each statement its origin. Transforms must start from the result.
Kernel traced(Kernel source);

/// Throws Failure unless, at all sizes and however its ranges are cut into ordered tiles, `tiled`
/// runs each needed instance of `source` once, keeps the order of any two that conflict, and lets
/// no threads or lanes race.
void confirm(const Kernel& source, const Kernel& tiled);

/// Throws Failure unless a caller has all the names that the kernel's code leaves undeclared.
void confirm_inputs(const Kernel& tiled, const Names& undeclared);

}  // namespace tilewright::check
