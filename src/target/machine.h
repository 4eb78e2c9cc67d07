#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/lists.h"

#include "target/costs.h"

namespace tilewright {

/// What planning and code generation know of a CPU.
struct Machine {
  enum class Isa : std::uint8_t { Portable, Neon, Avx2, Avx512 };

  std::string name;
  Isa isa = Isa::Portable;
  int vector_bytes = 16;
  int vector_registers = 16;
  int64_t l1_bytes = int64_t{32} << 10U;   ///< Data cache of one core.
  int64_t l2_bytes = int64_t{256} << 10U;  ///< Of one core.
  int64_t l3_bytes = int64_t{16} << 20U;   ///< Of all the cores that share it.
  const TargetFacts* facts = &kNeonFacts;
  bool has_tiny_tiles = false;  ///< Shrinks every tile, so that small sizes test every path.

  /// The C compiler that builds plain loops, the source's among them.
  enum class Compiler : std::uint8_t { Any, Gcc, Clang };
  Compiler compiler = Compiler::Any;
  bool compiler_vectorizes = true;  ///< Else only loops of a constant length, as `gcc -O2` does.
  bool compiler_fills_vectors = false;  ///< It takes all of AVX-512's width, as for AMD's CPUs.
  bool has_fast_math = false;           ///< It reorders sums, and minds no flags of floats.

  /// The kind of plan to take, whatever the estimates say.
  enum class Plan : std::uint8_t { Best, Tiles, Threads };

  /// Departures from the planner's first choice, for the user and the tuner.
  struct Choices {
    Plan plan = Plan::Best;
    bool starts_threads = true;  ///< Else it uses them only where the source does.
    size_t register_rank = 0;  ///< Takes the block of registers that comes this far after the best.
    bool fuses = true;
    bool inlines = true;
    bool vectorizes_rows = false;  ///< Takes the second best loop for the lanes of a sum.
    /// For a nest that is beyond isl's budget: plans without skews and blocks, or just threads.
    enum class Effort : std::uint8_t { Full, Less, Least };
    Effort effort = Effort::Full;
  };
  Choices choices;

  /// Code for any other machine is plain GNU C where it lacks its own instructions.
  bool is_x86() const { return isa == Isa::Avx2 || isa == Isa::Avx512; }
  int compiler_vector_bytes() const {
    return compiler_fills_vectors ? vector_bytes : facts->compiler_vector_bytes;
  }
  const Costs& costs() const { return facts->costs; }
  const BlockSizes& blocks() const { return facts->blocks; }
};

Names target_names();

/// The machines of a `--target` list, widest vectors first. Throws Error for a bad list.
std::vector<Machine> machines_for(const std::string& targets);

/// The names of Machine::Plan, in its order.
const Names& plan_names();

/// The names of Machine::Compiler, in its order.
const Names& compiler_names();

/// The same machines, with the options `--plan`, `--no-threads` and `--compiler`. Throws Error for
/// a bad name.
std::vector<Machine> with_choices(std::vector<Machine> machines, const std::string& plan,
                                  bool starts_threads, const std::string& compiler);

/// True when this CPU can run code for `machine`.
bool runs_here(const Machine& machine);

}  // namespace tilewright
