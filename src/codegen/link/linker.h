#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "codegen/helpers/runtime.h"
#include "codegen/lower.h"
#include "codegen/tree/identifiers.h"
#include "ir/core/schedule.h"

namespace tilewright::codegen {

/// One kernel, transformed and lowered for one machine.
struct Version {
  Machine machine;
  Schedule schedule;
  Kernel kernel;
  Lowered code;
  std::string name;  ///< Of its plan, for people.
  /// For each of parts_of(kernel), its versions for this machine.
  std::vector<std::shared_ptr<const std::vector<Version>>> parts;
  /// It was cut into parts for want of a schedule, so only those have one to show.
  bool is_in_parts = false;
};

/// A kernel's versions, from the widest vectors down. A machine may have several, for different
/// sizes.
using Versions = std::vector<Version>;

/// Gives the kernels of one file their final names, and each helper to the first that needs it.
class Linker {
 public:
  /// These are the names that the file has besides generated ones, and those of them that are
  /// macros.
  Linker(std::set<std::string> identifiers, std::set<std::string> macros)
      : identifiers_(std::move(identifiers)),
        macros_(std::move(macros)),
        common_(identifiers_, macros_, "") {}

  /// Appends the versions' functions to `out`, and returns the name of each one's entry. Their
  /// helpers go to `helpers`, which may be the same text.
  Names define(const Versions& versions, std::string& out, std::string& helpers);

  /// Appends a helper that depends on no target, unless the file has it. Returns its name.
  std::string define_helper(const std::string& name, const Machine& machine, std::string& out);

  /// What the file calls a name that starts with `tw_` or `TW_`.
  std::string name_of(const std::string& name) const { return common_.apply(name); }

  /// True for a name with that prefix, for any target.
  bool is_own(const std::string& name) const {
    return name.starts_with(name_of("tw_")) || name.starts_with(name_of("TW_"));
  }

 private:
  struct Library {
    Runtime runtime;
    Hygiene hygiene;
    NameTable function_names;
    /// For each part that is defined, its function and the one for its workspace's size.
    std::map<const Versions*, std::pair<std::string, std::string>> parts;

    /// Appends a version's functions, after those of its new parts. Returns its entry.
    std::string add(const Version& version, std::string& code);
  };

  Library& library(const Machine& machine, const std::string& tag);

  std::set<std::string> identifiers_;
  std::set<std::string> macros_;
  Hygiene common_;
  std::map<std::string, Library> libraries_;
};

}  // namespace tilewright::codegen
