#pragma once

#include "driver/call_sites.h"
#include "driver/pipeline.h"

namespace tilewright::driver {

/// The C by which a profiling build times a region.
struct Probe {
  std::string definitions;
  std::string start;  ///< Stands first in a block around the region, and ends with that block.
};

/// `findings` are the region's variants in the order in which they are tried, or else the one that
/// stays as written.
Probe probe_of(const std::vector<const Finding*>& findings, CallSites& sites, size_t number);

/// True where a block may stand around a region that stays as written.
bool takes_probe(const clang_c::Region& region);

}  // namespace tilewright::driver
