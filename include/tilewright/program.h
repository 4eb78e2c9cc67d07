#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "tilewright/function.h"
#include "tilewright/op.h"

namespace tilewright {

/// What the command line's options of the same names say.
struct Options {
  std::string file = "<text>";    ///< The name in diagnostics, and where C finds its headers.
  std::string target = "native";  ///< Or several, with commas.
  bool reassociate = false;
  bool approximate = false;
  bool strict = false;
  Names compiler_flags;  ///< Those with which C is read.

  std::string schedule;  ///< The text of a `.tws` file, or for MLIR, of a transform script.
  std::string schedule_file = "<schedule>";

  OpRegistry ops;

  /// Takes each note, warning and error of parsing. The Result holds just the first error.
  std::function<void(const Diagnostic&)> on_diagnostic;

  std::string plan = "best";  ///< Or "tiles" or "threads".
  bool no_threads = false;
  std::string compiler = "any";  ///< Or "gcc" or "clang": whose loops a plan must beat.
  std::string kernel;            ///< Of MLIR, the one function to take.
};

struct LoadOptions {
  Names compiler = {"cc", "-O3", "-fopenmp"};  ///< It also gets the target's `-march`.

  /// By default `$TILEWRIGHT_CACHE`, or `tilewright` in `$XDG_CACHE_HOME` or `~/.cache`.
  std::string cache;
};

/// The kernels of one text, with their schedules. The planner writes those that are missing.
/// Any thread may use a program. Calls on one take turns, and those on several run side by side.
/// Where a function takes a kernel's name, an empty one means the only kernel.
class Program {
 public:
  /// Reads the tensor language.
  static Result<Program> parse(const std::string& text, const Options& options = {});

  /// Reads C or, by the file's name, C++. Its regions count as kernels. This alone needs the
  /// library `Tilewright::c`.
  static Result<Program> parse_c(const std::string& text, const Options& options = {});

  /// Reads MLIR, as text or bytecode. These two run the program `tilewright-mlir`.
  static Result<Program> parse_mlir(const std::string& text, const Options& options = {});
  /// The same for a file of any size, whose path is then its name in diagnostics.
  static Result<Program> read_mlir(const std::string& path, const Options& options = {});

  Program(Program&& other) noexcept;
  Program& operator=(Program&& other) noexcept;
  ~Program();

  Names kernels() const;

  /// What a step may call.
  static Names transforms();

  /// Adds one step to the kernel's schedule, or to the last of its variants. Gives the names of the
  /// step's results, which it makes up unless there is a `let`. A refused step changes nothing.
  Result<Names> apply(const std::string& step, const std::string& kernel = "");

  /// Replaces the kernel's schedule by the planner's.
  Result<> plan(const std::string& kernel = "");

  /// A number that a step has named, such as a size from `multisizes`, in the kernel's sizes.
  Result<Index> value(const std::string& name, const std::string& kernel = "") const;

  /// What `tilewright compile --emit` writes.
  Result<std::string> c() const;
  Result<std::string> header() const;
  Result<std::string> ir() const;
  Result<std::string> schedule() const;
  /// Where there are weights, the text names this file for them.
  Result<std::string> tw(const std::string& weights_file = "weights") const;

  /// The bytes of the file of weights, which last as long as the program. Empty where it has none.
  Result<std::string_view> weights() const;

  /// Loads a kernel, or any external function of a C file. It is built unless the cache has it.
  Result<Function> load(const std::string& name = "", const LoadOptions& options = {}) const;

  struct State;

 private:
  explicit Program(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace tilewright
