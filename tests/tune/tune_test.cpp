// tune, under a compiler that spoils the first schedule or the later ones.
#include "support.h"

#include "support/text.h"

namespace tilewright::test {
namespace {

constexpr const char* kSleep = "{ extern int usleep(); usleep(20000); }";

class Tune : public WithFiles {
 protected:
  // `cases` is the body of a shell `case` on the number of the build. It may set `code` to C that
  // runs before the tiles.
  Outcome tuned(const std::string& cases, const std::string& budget,
                const std::string& body = kProduct) const {
    const std::string compiler =
        compiler_after(fmt::format("cd '{}'; echo >> builds; case $(wc -l < builds) in {} esac\n"
                                   "sed -i \"s/tilewright_tiled = (/$code &/\" \"$file\"",
                                   path(""), cases));
    return run_command({"env", "OMP_NUM_THREADS=1", "sh", "-c", R"(echo $$ > "$0"; exec "$@")",
                        path("id"), TILEWRIGHT_PROGRAM, "tune", write("a.c", region(body)), "--set",
                        "m=200,n=200,k=200", "--target", "aarch64", "--cc", compiler, "--budget",
                        budget, "-o", path("best.tws")});
  }

  std::string planned() const {
    return tilewright({"compile", path("a.c"), "--target", "aarch64", "--emit", "schedule"}).out;
  }
};

TEST_F(Tune, WritesTheWinnerAsAnOrdinarySchedule) {
  const Outcome outcome = tuned(fmt::format("1) code='{}';;", kSleep), "10s");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("times the speed, by "));
  EXPECT_THAT(read_file(path("best.tws")),
              testing::AllOf(HasSubstr("# Changed: "), Not(HasSubstr(planned()))));
  EXPECT_THAT(tilewright({"verify", path("a.c"), "--target", "aarch64", "--cc", "gcc -O1",
                          "--schedule", path("best.tws")})
                  .out,
              HasSubstr("the same bits"));
}

TEST_F(Tune, SurvivesCandidatesThatFailInEveryWay) {
  const Outcome outcome = tuned(
      "1) ;; 2) code='*(volatile int *)0 = 0;';; 3) code='for (;;);';; 4) code='k--;';; "
      "5) code='nonsense';; *) kill -INT $(cat id); sleep 60;;",
      "10m");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  for (const char* fault :
       {"it crashes", "it hangs", "it gives another result", "it does not build"})
    EXPECT_THAT(outcome.err, HasSubstr(fault));
  EXPECT_THAT(read_file(path("best.tws")), HasSubstr(planned()));
}

TEST_F(Tune, KeepsTheBestSoFarWhenInterrupted) {
  const Outcome outcome =
      tuned(fmt::format("1) code='{}';; 3) kill -INT $(cat id); sleep 60;;", kSleep), "10m");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("Interrupted. The best so far is kept"));
  EXPECT_THAT(read_file(path("best.tws")), HasSubstr("# Changed: "));
}

// Rounding upward stands in for the fused multiply-adds of another schedule.
TEST_F(Tune, KeepsAWinnerThatDiffersByRoundingAlone) {
  const Outcome outcome =
      tuned(fmt::format("1) code='{}';; *) case $* in *contract=off*) ;; *) code='{}';; esac;;",
                        kSleep, "{ extern int fesetround(int); fesetround(0x800); }"),
            "10s",
            replaced(kProduct, "+= A[i][p] * B[p][j]",
                     "= __builtin_fabs(1 - 1.9 * C[i][j]) + 1e-9 * A[i][p] * B[p][j]"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("another result")));
  EXPECT_THAT(read_file(path("best.tws")), HasSubstr("# Changed: "));
}

TEST_F(Tune, DropsAWinnerThatIsWrongAtOtherSizes) {
  const Outcome outcome =
      tuned(fmt::format("1) code='{}';; *) code='k -= k == 13;';;", kSleep), "10s");
  EXPECT_THAT(outcome.err, HasSubstr("it fails to verify"));
  EXPECT_THAT(read_file(path("best.tws")), HasSubstr(planned()));
}

}  // namespace
}  // namespace tilewright::test
