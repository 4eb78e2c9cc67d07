#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/lists.h"

namespace tilewright {

/// What planning and code generation know of a CPU.
struct Machine {
  enum class Isa : std::uint8_t { Portable, Avx2, Avx512 };

  std::string name;
  Isa isa = Isa::Portable;
  int vector_bytes = 16;
  int vector_registers = 16;
  int64_t l1_bytes = int64_t{32} << 10U;   ///< Data cache of one core.
  int64_t l2_bytes = int64_t{256} << 10U;  ///< Of one core.
  bool has_tiny_tiles = false;  ///< Shrinks every tile, so that small sizes test every path.

  /// Departures from the cost model's first choice, for the tuner.
  struct Choices {
    size_t register_rank = 0;  ///< Takes the block of registers that comes this far after the best.
    bool fuses = true;
    bool inlines = true;
    bool vectorizes_rows = false;  ///< Takes the second best loop for the lanes of a sum.
  };
  Choices choices;
};

Names target_names();

/// The machines of a `--target` list, widest vectors first. Throws Error for a bad list.
std::vector<Machine> machines_for(const std::string& targets);

/// True when this CPU can run code for `machine`.
bool runs_here(const Machine& machine);

}  // namespace tilewright
