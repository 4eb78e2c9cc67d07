#pragma once

#include <string>

#include "codegen/entry/status.h"
#include "driver/pipeline.h"

namespace tilewright::driver {

/// The C that the regions of one file add to it. All definitions go to the top of the file, where
/// none of the user's macros, pragmas and conditionals bears on them.
class CallSites {
 public:
  /// In a profiling build, each plan has this many ways to end, after the one that precedes them
  /// all.
  static constexpr int kStatuses = static_cast<int>(codegen::Status::WrongData) + 1;

  explicit CallSites(const clang_c::Source& source, bool profiles = false);

  /// A region, or one of its variants for other strides.
  struct Variant {
    const clang_c::Lifted& lifted;
    const codegen::Versions& versions;
  };

  struct Site {
    std::string definitions;
    std::string assertions;  ///< Empty, or a test that all hold.
    std::string failure;     ///< Runs the tiles if it can, and is true where it could not.
    /// Lines that hide the code between them from a build in which it might not compile.
    std::string before;
    std::string after;
  };

  Site add(const std::vector<Variant>& variants, const std::string& other_branches);

  /// These stand around all definitions, and hide them from a build that they do not suit.
  std::string opening() const;
  std::string closing() const;

  /// What goes to the end of the file. It is empty but for C++.
  std::string ending() const;

  /// A line after which all call sites run their original loops.
  std::string renunciation() const { return "#undef " + linker_.name_of("TW_TILES") + "\n"; }

  /// The line for any branch that the front end did not see, if the end of the file asks for one.
  std::string branch_mark() const;

  /// `helper(...)`, of which only the helper is generated. The arguments are the user's text.
  std::string with_helper(const std::string& text, std::string& definitions);
  std::string name_of(const std::string& name) const { return linker_.name_of(name); }

 private:
  void define_platform();
  std::string through_glue(const std::vector<Variant>& variants, const Names& failures,
                           std::string& definitions);
  std::string failure_of(const Variant& variant, int& plans, std::string& definitions);

  const clang_c::Source& source_;
  codegen::Linker linker_;
  Machine machine_;       // That of the latest site.
  std::string platform_;  // The helpers that the opening needs.
  std::set<std::string> names_;
  std::set<std::string> environment_;
  Names outcomes_;
  std::string overloads_;
  clang_c::Glue::Premises premises_;
  bool needs_x86_ = false;
  bool profiles_;
};

}  // namespace tilewright::driver
