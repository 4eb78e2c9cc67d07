#pragma once

#include <set>

#include "driver/compiler_command.h"

namespace tilewright::launcher {

/// A C or C++ file as the real compiler sees it, with the definitions of its macros.
class Preprocessed {
 public:
  /// Nothing where the compiler fails on it.
  static std::optional<Preprocessed> of(const driver::CompilerCommand& command,
                                        const std::string& file);

  /// From what `-E -dD` prints.
  explicit Preprocessed(std::string_view output);

  const std::string& text() const { return text_; }

  /// True where the compiler itself defines this macro, under the command's flags.
  bool defines(const std::string& macro) const { return contains(built_in_, macro); }

  bool is_cxx() const { return defines("__cplusplus"); }
  /// What `-x` calls its language, and the same once it is preprocessed.
  const char* language() const { return is_cxx() ? "c++" : "c"; }
  const char* preprocessed_language() const { return is_cxx() ? "c++-cpp-output" : "cpp-output"; }

  bool is_from_clang() const { return defines("__clang__"); }

  /// False where no file but the system's has a loop or a pragma of Tilewright's.
  bool may_have_regions() const;

  /// True where compiling the text might give another program than compiling the file. That takes
  /// a precompiled header, or a pragma that has macros in it or changes them.
  bool is_in_doubt() const { return is_in_doubt_; }

  /// The text without the pragmas that only Tilewright may know. Nothing where it has none.
  std::optional<std::string> without_own_pragmas() const;

  /// `text`, which was made from this one, as the compiler must get it.
  std::string for_compiler(const std::string& text) const;

 private:
  std::string text_;
  Names built_in_;
  std::set<std::string> pragma_macros_;  // Those that pragmas name, and those that they lead to.
  bool is_in_doubt_ = false;
};

}  // namespace tilewright::launcher
