// verify and bench, which must catch wrong code as well as pass right code.
#include "exec/verify.h"
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

// The error with which verify rejects the product's optimized code after one edit to it.
std::string rejection(const std::string& from, const std::string& to) {
  std::vector<Diagnostic> diagnostics;
  const auto program = driver::translate(
      "a.c", region(kProduct), {.machines = machines_for("aarch64"), .ignores_thresholds = true},
      diagnostics);
  if (!program) return "not optimized";
  exec::Subject subject = exec::subjects_of(*program, {}).at(0);
  EXPECT_THAT(subject.optimized, HasSubstr(from));
  subject.optimized = replaced(subject.optimized, from, to);
  const TemporaryDirectory directory;
  try {
    exec::supervise([&](exec::Workspace& workspace) {
      try {
        exec::verify(subject, {}, {{"gcc", "-O1"}}, workspace);
        write_file(directory.path() / "verdict", "accepted");
      } catch (const Error& error) {
        write_file(directory.path() / "verdict", error.what());
      }
      return 0;
    });
  } catch (const Error& crash) {
    return crash.what();
  }
  return read_file(directory.path() / "verdict");
}

TEST(Verify, CatchesAReorderedSum) {
  EXPECT_THAT(
      rejection("for (tw_index p = p1; p < p1_end; p++)",
                "for (tw_index p = p1_end - 1; p >= p1; p--)"),
      testing::ContainsRegex(R"(is wrong: C\[[0-9]+\]\[[0-9]+\] is .*, where the original gives)"));
}

TEST(Verify, CatchesAFaultInLaterTiles) {
  EXPECT_THAT(rejection("p1_tile < p1_tiles.count", "p1_tile < tw_min(p1_tiles.count, 1)"),
              HasSubstr("is wrong"));
}

TEST(Verify, CatchesAReadPastTheEnd) {
  EXPECT_THAT(rejection("is_full || dj < j_vectors - 1", "1"),
              HasSubstr("Segmentation fault while running the optimized code"));
}

TEST(Bench, PrintsEveryVariant) {
  const Outcome outcome =
      tilewright({"bench", "-", "--set", "m=31,n=37", "--set", "k=41", "--runs", "3", "--threads",
                  "2", "--peer", "idle=(void)0", "--peer", "faulty=*(volatile int *)0 = 0",
                  "--peer", std::string("copy=") + kProduct},
                 region(kProduct));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("f at m=31 n=37 k=41 on 2 threads"));
  for (const std::string name : {"as written, gcc -O3 -march=native", "Polly", "copy",
                                 "tilewright, gcc -O3 -march=native"}) {
    EXPECT_THAT(outcome.out,
                testing::ContainsRegex(name + " +[0-9.]+ [mu]s +[0-9.]+ +[0-9]+% +[0-9.]+\n"));
  }
  EXPECT_THAT(outcome.out, HasSubstr("idle is wrong"));
  EXPECT_THAT(outcome.out, HasSubstr("faulty is left out"));
}

TEST(Bench, NamesTheSizesThatExist) {
  const Outcome outcome = tilewright({"bench", "-", "--set", "q=3"}, region(kProduct));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("'q' is no size of this region, which has m, n, k"));
}

TEST(Verify, TakesTheCodeForAStrideThatIsSet) {
  const std::string file = in_project("bench/written/convolution.c");
  const Outcome second =
      tilewright({"verify", file, "--set", "stride=2,batch=1,inputs=2,outputs=9,size=3"});
  EXPECT_EQ(second.status, 0) << second.err;
  EXPECT_THAT(second.out, HasSubstr("convolution_stride2"));
  EXPECT_EQ(std::ranges::count(second.out, '\n'), 1);
  EXPECT_THAT(tilewright({"verify", file, "--set", "stride=3"}).err,
              HasSubstr("is for stride=1, and not for 3"));
}

TEST(Bench, RefusesSizesThatDoNotFit) {
  const Outcome huge = tilewright({"bench", "-", "--set", "m=2000000,n=2000000"}, region(kProduct));
  EXPECT_EQ(huge.status, 1);
  EXPECT_THAT(huge.err, HasSubstr("memory"));
  const Outcome wide = tilewright({"bench", "-", "--set", "m=9,k=9,n=65"},
                                  replaced(region(kProduct), "C[m][n]", "C[m][64]"));
  EXPECT_EQ(wide.status, 1);
  EXPECT_THAT(wide.err, HasSubstr("with n=65, a subscript leaves its array"));
}

// Many steps on a small grid are little work, though their skewed bounding box is large.
TEST(Thresholds, KeepSmallProblemsOffTilesThatWouldBeSlower) {
  const auto report = [](const std::string& kernel, const std::string& sizes) {
    return tilewright({"bench", in_project("bench/nests/" + kernel), "--set", sizes, "--runs", "1",
                       "--cc", "gcc -O1"})
        .out;
  };
  EXPECT_THAT(report("elimination.c", "n=48"), HasSubstr("runs the original loops"));
  EXPECT_THAT(report("wide_stencil.c", "steps=1000,n=12"), HasSubstr("runs the original loops"));
  EXPECT_THAT(report("wide_stencil.c", "steps=20,n=400"),
              testing::AllOf(HasSubstr("agree"), Not(HasSubstr("runs the original loops"))));
}

}  // namespace
}  // namespace tilewright::test
