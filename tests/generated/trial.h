#pragma once

#include <set>

#include "driver/pipeline.h"
#include "generated/program.h"
#include "support/files.h"
#include "support/subprocess.h"

namespace tilewright::generated {

inline constexpr const char* kDriverHeader = TILEWRIGHT_ROOT "/tests/generated/driver.h";

/// Tiny tiles and no thresholds, so that small sizes take every path.
driver::Options options_for(const std::vector<Program>& programs, const Setup& setup);

/// One batch of generated code, on its way through the C compiler.
class Trial {
 public:
  std::string write(const std::string& name, const std::string& content) const;

  /// Lowers the versions again, so that they note the paths that a run takes.
  void trace(const std::string& program, codegen::Versions& versions, Tally& tally);

  /// Builds the files, and runs the result in their directory. Gives its output.
  std::variant<std::string, Fault> run(const Setup& setup, const Names& files) const;

  /// The same for a C source, whose accesses then bound those of later runs.
  std::variant<std::string, Fault> record(const std::string& source) const;

  /// Lets an optimizing compiler fuse, and compares runs on other threads and at other alignments.
  std::optional<Fault> compare_fused(const Setup& setup, const Names& files) const;

  /// Counts the programs that took each kind of path in the last run.
  void count_paths(Tally& tally) const;

 private:
  std::optional<Fault> build(Names command, const Names& files, const char* arrays) const;
  std::variant<std::string, Fault> start(const Names& runner, const Names& arguments = {}) const;

  TemporaryDirectory directory_;
  Names paths_;
  std::set<std::string> traced_;
};

}  // namespace tilewright::generated
