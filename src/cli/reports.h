#pragma once

#include "driver/explanation.h"

namespace tilewright::cli {

std::string region_text(const driver::Explanation& own);
std::string explanation_text(const std::vector<driver::Explanation>& explanations);

/// In the format that docs/commands.md gives.
std::string report_json(const std::string& file,
                        const std::vector<driver::Explanation>& explanations);

}  // namespace tilewright::cli
