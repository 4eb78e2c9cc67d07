#pragma once

#include <cstdint>

namespace tilewright::codegen {

/// What a generated function returns. Past Done, and but for BadIndex and FailedAssertion, it has
/// written nothing. After WrongCpu the next version is tried, so a variant that is meant for other
/// sizes returns that too.
enum class Status : std::uint8_t {
  Done,
  BadSize,
  NoMemory,
  Overlap,
  WrongCpu,
  BadIndex,
  FailedAssertion,
  // Only a C region returns these.
  LittleWork,
  NoGain,
  FewThreads,
  Traps,
  WrongData,
};

}  // namespace tilewright::codegen
