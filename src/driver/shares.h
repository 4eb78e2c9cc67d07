#pragma once

#include "driver/call_sites.h"

namespace tilewright::driver {

/// The C that runs a region on the user's own team. A copy of the body of the shared loops stands
/// between its two parts, and the original loops follow as its `else`.
struct ShareText {
  std::string before;
  std::string after;
};

ShareText share_text(const clang_c::Share& share, CallSites& sites, CallSites::Site& site,
                     const std::string& indent, bool is_cxx);

/// The heads of loops over one box.
std::string box_loops(const clang_c::Share& share, const std::string& indent);

}  // namespace tilewright::driver
