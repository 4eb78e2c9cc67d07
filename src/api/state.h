#pragma once

#include <mutex>

#include "driver/pipeline.h"
#include "tilewright/program.h"
#include "transform/script/scheduler.h"

namespace tilewright {

/// The inside of a Program, which the project's own commands may see.
struct Program::State {
  /// Reads C where it gets a parser.
  static Result<Program> open(const std::string& text, const Options& options,
                              clang_c::Parser parser);

  /// The program with every kernel transformed and lowered. Throws Error.
  static const driver::Translation& translation_of(const Program& program);

  /// One function or region.
  struct Part {
    const Kernel* kernel;
    Location location;
    isl::ctx context;
  };

  Names names() const;
  Part part(const std::string& name) const;

  /// For each machine, the kernel after the last variant of its schedule so far.
  std::vector<transform::Scheduler>& schedulers_of(const Part& part);
  void forget_code(const std::string& name);

  std::mutex mutex;
  std::string text;
  driver::Options options;
  driver::Translation translation;
  std::map<std::string, std::vector<transform::Scheduler>> schedulers;
};

}  // namespace tilewright
