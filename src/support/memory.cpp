#include "support/memory.h"

#include <unistd.h>

#include "support/error.h"

namespace tilewright {

void require_memory(double bytes, const std::string& what) {
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes > memory / 4)
    fail("{} would take {:.1f} GB, over a quarter of this machine's memory", what, bytes / 1e9);
}

}  // namespace tilewright
