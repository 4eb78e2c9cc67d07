#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "ir/kernel/kernel.h"
#include "target/machine.h"

namespace tilewright::generated {

struct Program {
  unsigned seed = 0;
  std::string text;
  std::string schedule;  ///< Empty for the planner's.

  std::string name() const { return "p" + std::to_string(seed); }
};

/// How the generated code is made, built and run.
struct Setup {
  std::string target;
  Names compiler;
  Names runner;  ///< What goes before the program's path.
  Machine::Plan plan = Machine::Plan::Tiles;
  /// Spoils each plan, to show that faults are found.
  std::function<void(Kernel&)> sabotage;
};

struct Fault {
  /// Only an invalid program, such as shrinking makes, fails at the first.
  enum class Stage : std::uint8_t { Source, Tilewright, Compiler, Run, Result };

  Stage stage;
  std::string detail;
};

/// How often things happened, by name.
using Tally = std::map<std::string, int64_t>;

struct Language {
  std::string extension;
  std::vector<Program> (*draw)(const std::vector<unsigned>& seeds, const Setup&, Tally&);
  /// Builds the programs into one, and compares it with their plain meaning.
  std::optional<Fault> (*run)(const std::vector<Program>&, const Setup&, Tally&);
};

const Language& c_language();
const Language& pixel_language();
const Language& everyday_language();
const Language& cxx_language();
const Language& tensor_language();
const Language& mlir_language();

}  // namespace tilewright::generated
