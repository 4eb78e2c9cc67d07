// Generated code under the conditions that tests/callers/main.c sets up.
#include "kernels.h"
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

class Callers : public WithFiles {
 protected:
  static std::string tiled(const std::string& file, const std::string& text) {
    std::vector<Diagnostic> diagnostics;
    const auto translation = translated(file, text,
                                        {.machines = machines_for("native"),
                                         .compiler_flags = {"-DNAME=tiled_"},
                                         .adjust = driver::drop_thresholds},
                                        diagnostics);
    return translation ? driver::print_c(*translation) : "";
  }

  // `waits` is what becomes of each wait in a wavefront.
  void build(Names command, const std::string& waits = "  tw_wait(") const {
    const std::string regions = read_file(in_project("tests/callers/regions.c"));
    const std::string kernels = read_file(in_project("tests/callers/kernels.tw"));
    write("kernels.h", optimized(kernels, {"--emit", "header"}));
    append(
        command,
        {"-fopenmp", "-ffp-contract=off", "-Wl,--wrap=malloc", "-I", path(""), "-o", path("main"),
         in_project("tests/callers/main.c"), write("plain.c", "#define NAME plain_\n" + regions),
         write("tiled.c", "#define NAME tiled_\n" +
                              replaced(tiled("regions.c", regions), "  tw_wait(", waits)),
         write("kernels.c", tiled("kernels.tw", kernels))});
    const Outcome built = run_command(command);
    ASSERT_EQ(built.status, 0) << built.err;
  }

  Outcome run(const std::string& hardship) const {
    return run_command({"env", "OMP_WAIT_POLICY=passive",
                        hardship == "stack" ? "OMP_STACKSIZE=32K" : "OMP_STACKSIZE=1M",
                        fmt::format("OMP_TOOL_LIBRARIES={}", TILEWRIGHT_ARCHER),
                        "TSAN_OPTIONS=ignore_noninstrumented_modules=1:halt_on_error=1",
                        path("main"), hardship});
  }

  void expect_survives(const Names& hardships) const {
    for (const std::string& hardship : hardships) {
      const Outcome outcome = run(hardship);
      EXPECT_EQ(outcome.status, 0) << hardship << ": " << outcome.err;
      EXPECT_EQ(outcome.out, "") << hardship;
    }
  }
};

TEST_F(Callers, MayHaveHugeTensorsNoMemorySmallStacksOrThreads) {
  ASSERT_NO_FATAL_FAILURE(build({"gcc", "-O2"}));
  expect_survives({"large", "memory", "stack", "nested", "threads"});
}

TEST_F(Callers, SeeNoRace) {
  ASSERT_NO_FATAL_FAILURE(build({"clang-19", "-fsanitize=thread"}));
  expect_survives({"nested", "threads"});
}

TEST_F(Callers, SeeTheRaceOfAWavefrontThatDoesNotWait) {
  ASSERT_NO_FATAL_FAILURE(build({"clang-19", "-fsanitize=thread"}, "  if (0) tw_wait("));
  EXPECT_THAT(run("threads").err, HasSubstr("data race"));
}

}  // namespace
}  // namespace tilewright::test
