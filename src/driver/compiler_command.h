#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "support/lists.h"

namespace tilewright::driver {

/// A command line of gcc or clang.
class CompilerCommand {
 public:
  explicit CompilerCommand(const Names& words);

  /// The C files that it compiles to code. Empty where it does something else.
  Names sources() const;

  /// A flag that gives C a meaning which kernels do not have, or that may hide one.
  std::optional<std::string> flag_beyond_kernels() const;

  /// The flags that decide how C is read, with paths counted from `directory`.
  Names parse_flags(const std::filesystem::path& directory = {}) const;

  /// A command that prints the macros which the compiler defines for its target.
  Names target_query() const;

  /// True where a word starts with `flag`.
  bool has(std::string_view flag) const;

  /// The same command for other files, and without warnings and depfiles.
  Names with_sources(const std::map<std::string, std::string>& replacements) const;

 private:
  struct Argument {
    std::string word;
    std::optional<std::string> value;  ///< Of an option that takes the next word, or may.
  };

  Names compiler_;  // With any launcher before it.
  std::vector<Argument> arguments_;
};

}  // namespace tilewright::driver
