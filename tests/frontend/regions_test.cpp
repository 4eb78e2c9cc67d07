// Every region and kernel in bench/, samples/ and tests/, compiled and run against plain loops.
#include <regex>

#include "support.h"

namespace tilewright::test {
namespace {

class Regions : public WithFiles, public testing::WithParamInterface<std::string> {
 protected:
  static std::string file() { return in_project(GetParam()); }

  static void expect_verified(const Names& options) {
    Names arguments = {"verify", file(), "--strict"};
    append(arguments, options);
    const Outcome outcome = tilewright(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("the same bits"));
    EXPECT_THAT(outcome.out, Not(HasSubstr(" 0 of them tiled")));
  }
};

using Contractions = Regions;

TEST_P(Regions, KeepTheirBits) {
  expect_verified({"--cc", "gcc -O2 -march=native"});
}

TEST_P(Regions, KeepTheirBitsInPortableCodeUnderClang) {
  expect_verified({"--target", "aarch64", "--plan", "tiles", "--cc", "clang-19 -O1"});
}

TEST_P(Contractions, GetVectorKernels) {
  const Outcome outcome =
      tilewright({"compile", file(), "--strict", "--plan", "tiles", "--emit", "schedule"});
  const std::regex schedule(R"(schedule \w+ \{[^}]*\})");
  const std::sregex_iterator first(outcome.out.begin(), outcome.out.end(), schedule);
  ASSERT_NE(first, std::sregex_iterator()) << outcome.err;
  for (auto match = first; match != std::sregex_iterator(); ++match) {
    EXPECT_THAT(match->str(), testing::ContainsRegex("vectorize(_body)?\\("));
  }
}

TEST_P(Regions, GiveTheSameCFromTheirPrintedSchedules) {
  const std::string targets = "x86-64-v4,x86-64-v3";
  const std::string schedules =
      tilewright({"compile", file(), "--target", targets, "--emit", "schedule"}).out;
  const Outcome fed_back =
      tilewright({"compile", file(), "--target", targets, "--schedule", write("s.tws", schedules)});
  EXPECT_EQ(fed_back.status, 0) << fed_back.err;
  EXPECT_EQ(fed_back.out, tilewright({"compile", file(), "--target", targets}).out);
}

TEST_P(Regions, BuildWithoutWarnings) {
  ASSERT_EQ(tilewright({"compile", file(), "--target", "x86-64-v4", "-o", path("out.c")}).status,
            0);
  for (Names command :
       {Names{"gcc", "-O2", "-fopenmp", "-std=c99", "-pedantic"}, Names{"gcc"},
        Names{"clang-19", "-O1", "-fopenmp"}, Names{"clang-19", "-march=x86-64-v4"}}) {
    append(command, {"-Wall", "-Wextra", "-c", path("out.c"), "-o", path("out.o")});
    const Outcome built = run_command(command);
    EXPECT_EQ(built.status, 0);
    EXPECT_EQ(built.err, "") << joined(command, " ");
  }
}

TEST(Recurrences, RunInLanesThoughTheirEndsAreSetApart) {
  EXPECT_THAT(
      tilewright({"compile", in_project("tests/regions/line_sweeps.c"), "--emit", "schedule"}).out,
      HasSubstr("gain, along = i)"));
}

Names contraction_files() {
  Names files = project_files("bench/contractions", ".c");
  append(files, project_files("samples", ".c"));
  append(files, project_files("tests/regions", ".c"));
  return files;
}

INSTANTIATE_TEST_SUITE_P(C, Regions, testing::ValuesIn(contraction_files()), file_label);
INSTANTIATE_TEST_SUITE_P(C, Contractions, testing::ValuesIn(contraction_files()), file_label);
INSTANTIATE_TEST_SUITE_P(Nests, Regions, testing::ValuesIn(project_files("bench/nests", ".c")),
                         file_label);
INSTANTIATE_TEST_SUITE_P(Written, Regions, testing::ValuesIn(project_files("bench/written", ".c")),
                         file_label);
INSTANTIATE_TEST_SUITE_P(Samples, Regions, testing::ValuesIn(project_files("samples", ".tw")),
                         file_label);
INSTANTIATE_TEST_SUITE_P(Kernels, Regions, testing::ValuesIn(project_files("tests/kernels", ".tw")),
                         file_label);

}  // namespace
}  // namespace tilewright::test
