#pragma once

#include <memory>
#include <string>

#include "tilewright/op.h"

namespace tilewright {

/// A kernel in the tensor language, with the transforms that were applied to it so far.
/// A program must stay on the thread that parsed it.
class Program {
 public:
  struct Options {
    std::string file = "<text>";  ///< The name in diagnostics.
    std::string target = "native";
    bool reassociate = false;
    OpRegistry ops;
    bool approximate = false;
  };

  /// `text` holds one kernel. A schedule that stands beside it is applied: of several, the last.
  static Result<Program> parse(const std::string& text, const Options& options);

  /// Applies one step of a schedule. A step that is refused changes nothing.
  Result<> apply(const std::string& step);

  /// Applies the planner's steps. Assumes that no step was applied before.
  Result<> plan();

  std::string ir() const;
  Result<std::string> c() const;
  Result<std::string> header() const;

 private:
  struct State;
  explicit Program(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace tilewright
