#pragma once

#include <set>
#include <string>
#include <string_view>

#include "target/machine.h"

namespace tilewright::codegen {

/// Gives one output file the snippets of runtime/ that it needs, each once.
class Runtime {
 public:
  explicit Runtime(Machine machine) : machine_(std::move(machine)) {}

  /// The helpers that `code` needs and that no earlier call returned, each after its own needs.
  std::string helpers_for(std::string_view code);

  /// True for a name that some helper defines or uses, on any target.
  static bool has_name(const std::string& name);

 private:
  std::string snippet(const std::string& name) const;

  Machine machine_;
  std::set<std::string> seen_;
};

}  // namespace tilewright::codegen
