#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "support/files.h"
#include "support/subprocess.h"

namespace tilewright::test {

using testing::HasSubstr;
using testing::Not;

/// A path in the source tree.
std::string in_project(const std::string& path);

/// The files of a directory of the source tree that have `extension`, relative to the tree.
Names project_files(const std::string& directory, const std::string& extension);

/// Names a parameterized test after its file.
std::string file_label(const testing::TestParamInfo<std::string>& info);

Outcome tilewright(const Names& arguments, const std::string& input = "");

/// A function with `body` as its region, in which `m`, `n`, `k` and the matrices A, B, C exist.
std::string region(const std::string& body);

/// The textbook product, as a body for region().
inline constexpr const char* kProduct =
    "for (int i = 0; i < m; i++)\n"
    "  for (int j = 0; j < n; j++)\n"
    "    for (int p = 0; p < k; p++)\n"
    "      C[i][j] += A[i][p] * B[p][j];\n";

/// Gives each test a directory of its own.
class WithFiles : public testing::Test {
 protected:
  std::string path(const std::string& name) const { return directory_.path() / name; }

  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;

  /// The output of `compile --strict`, which must succeed.
  static std::string optimized(const std::string& source, const Names& options = {});

  /// Builds a program without contraction, runs it, and returns what it prints.
  std::string output_of(const std::string& source,
                        const Names& compiler = {"gcc", "-O2", "-fopenmp"}) const;

  /// A compiler for `--cc`. It runs these shell commands, with the source's path in `$file`, and
  /// then gcc.
  std::string compiler_after(const std::string& commands) const;

 private:
  TemporaryDirectory directory_;
};

}  // namespace tilewright::test
