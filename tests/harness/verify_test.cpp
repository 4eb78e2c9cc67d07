// verify must catch wrong code as well as pass right code.
#include <csignal>

#include "support.h"

namespace tilewright::test {
namespace {

using testing::ContainsRegex;

constexpr const char* kReverseTheSum =
    "s/for (tw_index p = p1; p < p1_end; p++)/for (tw_index p = p1_end - 1; p >= p1; p--)/";

class Verify : public WithFiles {
 protected:
  // The error with which verify rejects the optimized code after one edit by sed.
  std::string rejection(const std::string& edit, const std::string& source = region(kProduct),
                        const Names& options = {}) const {
    Names arguments = {"verify",   write("my kernel.c", source),
                       "--target", "aarch64",
                       "--cc",     compiler_after("sed -i '" + edit + "' \"$file\"")};
    append(arguments, options);
    const Outcome outcome = tilewright(arguments);
    EXPECT_EQ(outcome.status, 1) << outcome.out;
    return outcome.err;
  }
};

TEST_F(Verify, CatchesAReorderedSumAndSaysHowToSeeItAgain) {
  const std::string error = rejection(kReverseTheSum);
  EXPECT_THAT(error,
              ContainsRegex(R"(is wrong: C\[[0-9]+\]\[[0-9]+\] is .*, where the original gives)"));
  const std::string lead = "To run this case again: tilewright";
  ASSERT_THAT(error, HasSubstr(lead));
  const Outcome again = run_command(
      {"sh", "-c",
       "\"$0\"" + error.substr(error.find(lead) + lead.size(),
                               error.find('\n', error.find(lead)) - error.find(lead) - lead.size()),
       TILEWRIGHT_PROGRAM});
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.err, testing::EndsWith(error.substr(error.find(" is wrong"))));
}

TEST_F(Verify, AllowsAReorderedSumButNoLostTermUnderReassociate) {
  const Outcome outcome =
      tilewright({"verify", "-", "--reassociate", "--target", "aarch64", "--cc",
                  compiler_after(std::string("sed -i '") + kReverseTheSum + "' \"$file\"")},
                 region(kProduct));
  EXPECT_THAT(outcome.out, HasSubstr("within rounding (4096 units")) << outcome.err;
  EXPECT_THAT(rejection("s/p = p1; p < p1_end;/p = p1; p < p1_end - (p1_end > 100);/",
                        region(kProduct), {"--reassociate"}),
              HasSubstr("is wrong"));
}

TEST_F(Verify, CatchesAFaultInLaterTiles) {
  EXPECT_THAT(rejection("s/p1_tile < p1_tiles.count/p1_tile < tw_min(p1_tiles.count, 1)/"),
              HasSubstr("is wrong"));
}

TEST_F(Verify, CatchesAReadPastTheEnd) {
  EXPECT_THAT(rejection("s/is_full || dj < j_vectors - 1/1/"),
              HasSubstr("Segmentation fault while running the optimized code"));
}

TEST_F(Verify, CatchesAMissingTestForOverlap) {
  EXPECT_THAT(rejection("s/if (tw_overlap/if (0 \\&\\& tw_overlap/"),
              ContainsRegex("at .*, with .*C.* is wrong"));
}

TEST_F(Verify, CatchesAFaultBehindPointersAndInStructs) {
  const std::string source = read_file(in_project("tests/regions/surroundings.c"));
  const std::string skip = "s/tilewright_tiled = (/tilewright_tiled = 1 || (/";
  const std::string errors = rejection(skip, source);
  for (const char* place :
       {R"(out\.data\[[0-9]+\])", R"(the member at byte 8 of to\[)", R"(y\[[0-9]+\])"})
    EXPECT_THAT(errors, ContainsRegex(std::string("is wrong: ") + place));
}

TEST_F(Verify, CatchesUnderSanitizersWhatChangesNoResult) {
  EXPECT_THAT(rejection("s/tilewright_tiled = (/volatile int most = 2147483647; most += m; &/",
                        region(kProduct), {"--sanitize"}),
              ContainsRegex("a sanitizer stops .*signed integer overflow"));
}

TEST_F(Verify, SaysWhichPathsItReached) {
  const Outcome outcome =
      tilewright({"verify", "-", "--sanitize", "--cc", "gcc -O1"}, region(kProduct));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const char* path :
       {"threads", "B.*: read in place", "arrays that overlap", "clean under ASan"})
    EXPECT_THAT(outcome.out, ContainsRegex(std::string(" [1-9][0-9]*  ") + path));
}

TEST_F(Verify, TakesTheCodeForAStrideThatIsSet) {
  const std::string file = in_project("bench/written/convolution.c");
  const Outcome second =
      tilewright({"verify", file, "--set", "stride=2,batch=1,inputs=2,outputs=9,size=3"});
  EXPECT_EQ(second.status, 0) << second.err;
  EXPECT_THAT(second.out, HasSubstr("convolution_stride2"));
  EXPECT_THAT(second.out, Not(HasSubstr("convolution: ")));
  EXPECT_THAT(
      tilewright({"verify", file, "--set", "stride=3,batch=1,inputs=2,outputs=9,size=3"}).out,
      HasSubstr("convolution_any_stride: the same bits"));
}

TEST_F(Verify, RunsLoopsThatDataSteers) {
  const Outcome outcome = tilewright({"verify", in_project("tests/programs/data_decides.c"), "--cc",
                                      "gcc -O1", "--plan", "threads"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const std::string name : {"look_up", "pick_rows", "sparse_rows", "until_large"})
    EXPECT_THAT(outcome.out, HasSubstr(name + ": the same bits"));
}

TEST_F(Verify, TakesAStrideThatMakesWindowsOverlap) {
  const Outcome outcome = tilewright({"verify", "-", "--cc", "gcc -O1", "--set", "s=3,n=500"},
                                     R"(void f(int n, int s, float *y, float *x, float *w) {
    for (int i = 0; i < n; i++)
      for (int r = 0; r < 9; r++) y[i] += x[i * s + r] * w[r];
  })");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex(" [1-9][0-9]*  .*register kernel"));
}

TEST_F(Verify, DoesNotBlameTheTilesForARaceInTheUsersLoops) {
  const Outcome outcome =
      tilewright({"verify", "-", "--cc", "gcc -O1"}, R"(void f(int n, float *a, float *b) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) a[i * n + j] = b[j * n + i];
  })");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex(" [1-9][0-9]*  arrays that overlap"));
}

TEST_F(Verify, ComparesWithThePlainLoopsWhereAPragmaLeavesTheSourceUndefined) {
  const std::string broken_promise = R"(void f(int m, int n, float a[restrict m][n]) {
#pragma scop
    for (int i = 0; i < m; i++)
      #pragma omp simd
      for (int j = 0; j < n - 1 - m; j++) a[i][j + 1 + i] = a[i][j] + 1;
#pragma endscop
  })";
  const std::string last = R"(float f(int m, int n, float a[restrict m][n], float t) {
#pragma omp parallel for lastprivate(t)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) a[j][i] = t = a[j][i] * 2;
    return t;
  })";
  for (const std::string& source : {broken_promise, last}) {
    const Outcome outcome = tilewright({"verify", "-", "--plan", "tiles"}, source);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, ContainsRegex(" [1-9][0-9]*  the source's pragmas change its result"));
  }
  const std::string sabotage =
      compiler_after("sed -i '/ void tw_f_/,/^TW_ENTRY/s/2.0f/3.0f/' \"$file\"");
  EXPECT_THAT(tilewright({"verify", "-", "--cc", sabotage}, last).err, HasSubstr("is wrong"));
}

TEST_F(Verify, DoesNotBlameTheTilesWhereOverlapBreaksAPromise) {
  const Outcome outcome = tilewright({"verify", "-", "--sanitize"}, R"(
  void f(int n, float *a, float *b, float *c) {
#pragma scop
    for (int i = 0; i < n; i++) {
      float *restrict row = a + i * n;
#pragma GCC ivdep
      for (int j = 0; j < n; j++) row[j] = b[i * n + j] + c[j * n + i];
      __builtin_memcpy(b + i * n, a + i * n, n * sizeof *a);
    }
#pragma endscop
  })");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex(" [1-9][0-9]*  arrays that overlap"));
}

TEST_F(Verify, TakesALauncherBeforeTheCompiler) {
  const std::string kernel = "kernel k(x: i32[9]) -> (y: i32[9]) { y[i] = x[i] } schedule k {}";
  for (const char* compiler : {"env gcc -O1", "nice -n 1 gcc"}) {
    const Outcome outcome =
        tilewright({"verify", "-", "--cc", compiler, "--sanitize", "--", "-DX"}, kernel);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
  const Outcome timed = tilewright({"bench", "-", "--cc", "env gcc -O1", "--runs", "1"}, kernel);
  EXPECT_EQ(timed.status, 0) << timed.err;
}

TEST_F(Verify, AndCcFailWhereTheCallerIgnoresChildren) {
  const auto status_of = [](const Names& arguments, const std::string& input) {
    Names command = {"env", "--ignore-signal=CHLD", TILEWRIGHT_PROGRAM};
    append(command, arguments);
    return run_command(command, input).status;
  };
  const std::string sabotage = compiler_after("sed -i 's/ c + / c - /' \"$file\"");
  EXPECT_EQ(status_of({"verify", "-", "--cc", sabotage}, region(kProduct)), 1);
  EXPECT_EQ(status_of({"verify", "-", "--cc", "gcc"}, region(kProduct)), 0);
  EXPECT_EQ(status_of({"cc", "gcc", "-c", write("bad.c", "?"), "-o", path("bad.o")}, ""), 1);
}

TEST_F(Verify, ShowsTheCompilerAConstantInBothVersions) {
  const Outcome outcome =
      tilewright({"verify", "-", "--cc", "gcc -O1"}, R"(void f(int n, float *y) {
    const float two = 2;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) y[i * n + j] = __builtin_powf(y[i * n + j], two);
  })");
  EXPECT_THAT(outcome.out, HasSubstr("the same bits")) << outcome.err;
}

TEST_F(Verify, NamesWhatKeepsItFromRunning) {
  EXPECT_THAT(tilewright({"verify", "-", "--cc", "no-such-cc"}, region(kProduct)).err,
              ContainsRegex("cannot run 'no-such-cc'.*name one with --cc"));
  EXPECT_THAT(tilewright({"verify", "-", "--cc", "gcc -std=c89"}, region(kProduct)).err,
              ContainsRegex("cannot build the original code:.*error"));
  EXPECT_THAT(tilewright({"verify", "-"}, R"(void f(int n, float *a, float *end, float *y) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < end - a; j++) y[i] += a[j] * end[i];
  })")
                  .err,
              HasSubstr("no data can be generated for the region 'f': 'a' and 'end' must"));
}

TEST_F(Verify, KeepsItsFilesPrivateAndRemovesThemWhenStopped) {
  std::filesystem::create_directory(path("tmp"));
  const std::string compiler = compiler_after(fmt::format(
      "stat -c %a \"${{file%/*}}\" > '{}'; kill -TERM $(cat '{}')", path("mode"), path("id")));
  const Outcome outcome =
      run_command({"env", "TMPDIR=" + path("tmp"), "sh", "-c", R"(echo $$ > "$0"; exec "$@")",
                   path("id"), TILEWRIGHT_PROGRAM, "verify", "-", "--cc", compiler},
                  region(kProduct));
  EXPECT_EQ(outcome.status, 128 + SIGTERM) << outcome.err;
  EXPECT_EQ(read_file(path("mode")), "700\n");
  EXPECT_TRUE(std::filesystem::is_empty(path("tmp")));
}

}  // namespace
}  // namespace tilewright::test
