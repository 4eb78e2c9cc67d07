// Which loops are taken: with no marks, and under the pragmas of OpenMP and of Tilewright.
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

using Marks = WithFiles;

std::string unmarked(const std::string& body) {
  return replaced(replaced(region(body), "#pragma scop\n", ""), "#pragma endscop\n", "");
}

std::string schedule_of(const std::string& source) {
  return tilewright({"compile", "-", "--emit", "schedule"}, source).out;
}

TEST_F(Marks, AreNotNeeded) {
  EXPECT_THAT(schedule_of(unmarked(kProduct)), HasSubstr("vectorize("));
  EXPECT_EQ(schedule_of(unmarked(kProduct)), schedule_of(region(kProduct)));
}

TEST_F(Marks, RegionsAreNamedAndOrderedWhicheverThreadPlansThem) {
  const std::string nest = R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * a[k * n + j];
)";
  std::string source;
  for (const std::string name : {"f", "f_2", "g", "h", "h_2", "f_c"}) {
    source += fmt::format("void {0}(int n, float *a, float *c) {{{1}{1}}}\n", name, nest);
  }
  const std::string schedules = tilewright({"compile", "-", "--emit", "schedule"}, source).out;
  EXPECT_THAT(schedules, testing::ContainsRegex("schedule f .*schedule f_3 .*schedule f_2 .*"
                                                "schedule f_2_2 .*schedule g .*schedule f_c_2 "));
  const std::string first = tilewright({"compile", "-"}, source).out;
  EXPECT_EQ(tilewright({"compile", "-"}, source).out, first);
  EXPECT_EQ(run_command({"gcc", "-fsyntax-only", write("out.c", first)}).err, "");
}

TEST_F(Marks, GeneratedFunctionsOfTwoRegionsNeverShareAName) {
  const std::string function = R"(void {0}(int n, float *a, float *{1}) {{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {1}[i * n + j] += a[i * n + k] * a[k * n + j];
}}
)";
  const std::string source = fmt::format(fmt::runtime(function), "f", "x_y") +
                             fmt::format(fmt::runtime(function), "f_x", "y");
  const std::string out = tilewright({"compile", "-"}, source).out;
  EXPECT_THAT(out, HasSubstr("tw_f_x_y_1_2("));
  EXPECT_EQ(run_command({"gcc", "-fsyntax-only", write("out.c", out)}).err, "");
}

TEST_F(Marks, KeepTheRestOfAFileAsItIs) {
  const std::string other = replaced(unmarked(kProduct), "void f", "void g");
  EXPECT_THAT(optimized(region(kProduct) + other), testing::EndsWith(other));
}

TEST_F(Marks, AFileWithNothingToDoComesBackWithANote) {
  const std::string source = unmarked("for (int i = 0; i < m; i++) C[i][0] = 0;\n");
  const Outcome outcome = tilewright({"compile", "-", "--strict"}, source);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, source);
  EXPECT_THAT(outcome.err, HasSubstr("note: no loop nest was found"));
}

TEST_F(Marks, OffLeavesALoopOrAFunction) {
  const std::string off = "#pragma tilewright off\n";
  for (const std::string& source : {unmarked(off + kProduct), off + unmarked(kProduct)})
    EXPECT_EQ(optimized(source), source);
  const std::string both = optimized(unmarked(off + kProduct + kProduct));
  EXPECT_THAT(both, HasSubstr("{\n" + off + kProduct + "/*"));
}

TEST_F(Marks, TheOutputIsNotOptimizedAgain) {
  const std::string once = optimized(unmarked(kProduct));
  EXPECT_EQ(optimized(once), once);
}

TEST_F(Marks, ATileDirectiveGivesItsSizesAndIsRemoved) {
  const std::string source =
      unmarked(std::string("#pragma omp tile sizes(24, 2 * 20)\n") + kProduct);
  EXPECT_THAT(schedule_of(source), HasSubstr("tile(C.1, i = 24, j = "));
  EXPECT_THAT(optimized(source), Not(HasSubstr("omp tile")));
}

TEST_F(Marks, ATileDirectiveThatWouldChangeTheResultIsRefused) {
  const Outcome outcome =
      tilewright({"compile", "-", "--strict"},
                 unmarked("#pragma omp tile sizes(8, 8)\nfor (int i = 1; i < m; i++)\n"
                          "for (int j = 0; j < n - 1; j++) C[i][j] = C[i - 1][j + 1];\n"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("must come before"));
}

TEST_F(Marks, AScheduleStandsInPlace) {
  const std::string steps = "#pragma tilewright let t = tile(C.1, i = 8); parallel(t)\n";
  EXPECT_THAT(schedule_of(unmarked(steps + kProduct)),
              testing::ContainsRegex("let t = tile\\(C.1, i = 8\\)\n +parallel\\(t\\)\n}"));
  const Outcome outcome =
      tilewright({"compile", "-"}, unmarked(replaced(steps, "i =", "q =") + kProduct));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("<stdin>:2:20: error: "));
}

TEST_F(Marks, OpenMpStaysOnTheOriginalLoops) {
  const std::string loops = std::string("#pragma omp parallel for\n") + kProduct;
  EXPECT_THAT(optimized(unmarked(loops)), HasSubstr("#endif\n{\n" + loops + "}"));
}

TEST_F(Marks, LoopsThatOnlyGainThreadsWaitForThem) {
  const std::string loops = "for (int i = 0; i < m; i++) for (int j = 0; j < n / 2; j++)\n";
  for (const char* body : {"C[i][j] += 1;\n", "C[i][2 * j] += 1;\n"}) {
    EXPECT_THAT(
        schedule_of(unmarked(loops + body)),
        testing::AllOf(HasSubstr("parallel("), Not(HasSubstr("vectorize(")),
                       testing::ContainsRegex("fallback\\(below = [0-9]{5,}, threads = 2")));
  }
  const std::string on_threads = unmarked("#pragma omp parallel for\n" + loops + "C[i][j] += 1;\n");
  EXPECT_EQ(optimized(on_threads), on_threads);
}

// The tree that Clang gives for one set of flags shows none of these reads, nor the `else`.
TEST_F(Marks, KeepWhatOnlyAnotherBuildOrAPragmaReads) {
  const std::string source = R"(#include <stdio.h>
enum { N = 600 };
double A[N][N], B[N][N];
#define ROWS(p) ((double (*)[j])(p))
#ifdef OTHER
#define LOCAL static
#else
#define LOCAL
#endif
LOCAL
double in_a_type(int n) {
  int j = 1;
  for (int i = 0; i < n; i++)
    for (j = 0; j < n; j++) A[i][j] = B[j][i];
  return ROWS(A)[2][1];
}
int in_a_clause(int n) {
  int i = 0, threads = 0;
  for (i = 0; i < n; i++)
    for (int j = 0; j < n; j++) A[i][j] = B[j][i];
#pragma omp parallel num_threads(2) if(i == n) reduction(+ : threads)
  threads++;
  return threads;
}
double past_an_assignment(int n) {
  double t = -1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) A[i][j] = t = B[j][i];
#ifndef OTHER
  t = 0;
#endif
  return t;
}
double past_a_return(int n) {
  double t = -1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) A[i][j] = t = B[j][i];
#ifndef OTHER
  return 0;
#endif
  return t;
}
int with_an_else(int n) {
  int skipped = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (j <= i) A[i][j] = B[j][i];
#ifdef OTHER
      else skipped++;
#endif
  return skipped;
}
int main(void) {
  B[1][2] = B[N - 1][N - 1] = 7;
  printf("%g %d %g %g %d", in_a_type(N), in_a_clause(N), past_an_assignment(N), past_a_return(N), with_an_else(N));
})";
  const std::string tiled = optimized(source);
  for (const char* function : {"in_a_type", "in_a_clause", "past_an_assignment", "past_a_return"})
    EXPECT_THAT(tiled, HasSubstr(std::string(function) + "_tiled("));
  EXPECT_EQ(output_of(tiled, {"gcc", "-O1", "-fopenmp", "-DOTHER"}), "7 2 7 7 179700");
}

TEST_F(Marks, AnotherBranchOfAConditionalRunsAsWritten) {
  const std::string source = read_file(in_project("tests/programs/unmarked.c"));
  const std::string include = "-I" + in_project("tests/programs");
  const std::string tiled = optimized(source, {"--", include});
  for (const char* macro : {"-DDOUBLED", "-DSKIPPED"})
    EXPECT_EQ(output_of(tiled, {"gcc", include, macro}),
              output_of(source, {"gcc", include, macro}));
}

}  // namespace
}  // namespace tilewright::test
