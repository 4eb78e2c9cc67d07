// The entry point for libFuzzer. scripts/fuzz builds and runs it.
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* name = std::getenv("TILEWRIGHT_FUZZ");
  tilewright::fuzz::targets().at(name == nullptr ? "kernels" : name)({data, data + size});
  return 0;
}
