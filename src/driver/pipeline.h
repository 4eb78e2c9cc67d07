#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/lower.h"
#include "frontend/c/source.h"
#include "ir/schedule.h"

namespace tilewright::driver {

struct Options {
  std::vector<Machine> machines;
  Names compiler_flags;
  std::vector<Schedule> schedules;  ///< The planner writes those that are missing.
  bool strict = false;

  /// Uses tiles and threads however small the problem is, so that small sizes test them.
  bool ignores_thresholds = false;
};

/// One region, transformed for one machine.
struct Version {
  Machine machine;
  Schedule schedule;
  Kernel kernel;
  codegen::Lowered code;
};

struct Program {
  clang_c::Source source;

  /// For each region, its versions from the widest vectors down. None where it stays as written.
  std::vector<std::vector<Version>> versions;
};

/// Runs every stage short of writing the file back. Gives nothing where `diagnostics` gained an
/// error. Throws Error for a fault that belongs to no single region.
std::optional<Program> optimize(const std::string& file, const std::string& text,
                                const Options& options, std::vector<Diagnostic>& diagnostics);

std::string print_ir(const Program& program);
std::string print_schedules(const Program& program);

}  // namespace tilewright::driver
