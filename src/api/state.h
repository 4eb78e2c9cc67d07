#pragma once

#include <mutex>

#include "driver/pipeline.h"
#include "tilewright/program.h"
#include "transform/script/scheduler.h"

namespace tilewright {

/// The inside of a Program, which the project's own commands may see.
struct Program::State {
  /// Fills in the text and the translation. Returns false where it added an error.
  using Reader = std::function<bool(State&, std::vector<Diagnostic>&)>;

  static Result<Program> open(const Options& options, const Reader& read);

  /// Throws Error where it is past the limit.
  void set_text(const std::string& file, const std::string& given);

  static const State& of(const Program& program) { return *program.state_; }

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
  std::string text;  ///< For MLIR, in the tensor language.
  bool is_from_mlir = false;
  driver::Options options;
  driver::Translation translation;
  std::map<std::string, std::vector<transform::Scheduler>> schedulers;
};

}  // namespace tilewright
