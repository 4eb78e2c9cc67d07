#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/schedule.h"

namespace tilewright::text {

/// Parses a `.tws` file by the grammar in docs/schedules.md. Throws Error.
std::vector<Schedule> parse_schedules(const std::string& file, std::string_view text);

/// Parses one line of a schedule's body.
Step parse_step(std::string_view text);

}  // namespace tilewright::text
