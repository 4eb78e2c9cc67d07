#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "support/lists.h"

namespace tilewright::driver {

/// True for a flag that gives C a meaning which kernels do not have, or that may hide one.
bool is_beyond_kernels(const std::string& flag);

/// A command line of gcc or clang.
class CompilerCommand {
 public:
  explicit CompilerCommand(const Names& words);

  /// The C and C++ files that it compiles to code. Empty where it does something else.
  Names sources() const;
  /// True where it takes that source for C++.
  bool is_cxx(const std::string& source) const;

  /// A flag with which it must compile the user's own text.
  std::optional<std::string> flag_against_rewriting() const;

  /// The flags that decide what preprocessed C means, and those that are beyond kernels.
  Names language_flags() const;

  /// Those, and the flags that decide how C is preprocessed, with paths counted from `directory`.
  Names parse_flags(const std::filesystem::path& directory) const;

  /// True where a word starts with `flag`.
  bool has(std::string_view flag) const;

  /// True where it optimizes, but leaves loops of an unknown length scalar.
  bool skips_vectorizer(bool is_clang) const;

  /// The one object file that is all its output, apart from a depfile, where nothing but the
  /// preprocessed text and the flags bears on that.
  std::optional<std::string> plain_object() const;

  /// True where it asks for warnings that only the optimizer of gcc can give.
  bool asks_for_warnings() const;

  bool writes_depfile() const;

  enum class Macros : std::uint8_t { Kept, Dropped };

  /// The compiler and its flags, without any that names an input or an output, or picks a stage.
  Names bare(Macros macros) const;

  /// The same command with preprocessed files for some sources, and without depfiles.
  Names with_preprocessed(const std::map<std::string, std::string>& replacements) const;

 private:
  struct Argument {
    std::string word;
    std::optional<std::string> value;  ///< Of an option that takes the next word, or may.
    bool is_forwarded = false;         ///< Each word stands after `-Xclang`.

    Names words() const;
  };

  Names compiler_;  // With any launcher before it.
  std::vector<Argument> arguments_;
};

}  // namespace tilewright::driver
