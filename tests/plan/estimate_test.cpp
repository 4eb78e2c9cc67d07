// The estimate need not be exact, but it must rank what differs by a known cause.
#include "plan/cost/estimate.h"

#include "kernels.h"
#include "plan/search/crossover.h"
#include "support.h"

namespace tilewright::test {
namespace {

using plan::Amounts;

// Gives the one region of a function with these loops to `use`.
void with_region(const std::string& loops, const std::function<void(const Kernel&)>& use) {
  const std::string source = fmt::format(
      "void f(int n, int m, float a[n][m], float b[n][m], float c[n][m]) {{\n"
      "#pragma scop\n{}\n#pragma endscop\n}}",
      loops);
  std::vector<Diagnostic> diagnostics;
  const auto translation =
      translated("f.c", source, {.machines = machines_for("x86-64-v3")}, diagnostics);
  if (!translation) throw std::logic_error("the source has an error");
  const driver::Finding& finding = translation->findings.front();
  const poly::InContext own(finding.context);
  const auto& lifted = finding.region.lifted;
  if (!lifted) throw std::logic_error("the region was declined");
  use(lifted->kernel);
}

double cycles_of(const std::string& body, int64_t side, int density = 100,
                 const std::string& last = "m") {
  double cycles = 0;
  with_region(
      fmt::format("for (int i = 1; i < n; i++) for (int j = 1; j < {}; j++) {}", last, body),
      [&](const Kernel& kernel) {
        const auto call = plan::call_with(kernel, {{"n", side}, {"m", side}}, 1, density);
        cycles =
            plan::estimate(kernel, machines_for("x86-64-v3").front(), call, plan::Stage::Source)
                .cycles[0];
      });
  return cycles;
}

TEST(Estimate, KnowsThatARecurrenceStopsVectors) {
  const double rows = cycles_of("c[i][j] = c[i - 1][j] + a[i][j];", 100);
  const double chain = cycles_of("c[i][j] = c[i][j - 1] + a[i][j];", 100);
  EXPECT_GT(chain, 4 * rows);
  EXPECT_NEAR(chain / (99 * 99), kAvx2Facts.costs.add_latency, 1);
}

TEST(Estimate, CountsHalfOfATriangle) {
  const std::string body = "c[i][j] = c[i][j - 1] + a[i][j];";
  EXPECT_NEAR(cycles_of(body, 1000, 100, "i") / cycles_of(body, 1000), 0.5, 0.05);
}

TEST(Estimate, ChargesForMemoryAndForColumns) {
  const auto each = [](const std::string& body, int64_t side) {
    return cycles_of(body, side) / static_cast<double>(side * side);
  };
  const std::string rows = "c[i][j] = a[i][j] + b[i][j];";
  EXPECT_GT(each(rows, 5000), 3 * each(rows, 100));
  EXPECT_GT(each("c[j][i] = a[j][i] + b[j][i];", 5000), 3 * each(rows, 5000));
}

TEST(Estimate, LeavesOutSkippedWork) {
  const std::string body = "if (b[i][0] != 0) c[i][j] = a[i][j] / b[0][j];";
  EXPECT_GT(cycles_of(body, 500, 100), 20 * cycles_of(body, 500, 1));
}

TEST(Crossover, LeavesOutTheCallsThatLose) {
  with_region("for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) c[i][j] = 0;",
              [](const Kernel& kernel) {
                const plan::Calls calls = plan::varied_calls(kernel);
                const Amounts wins = plan::at_least(calls.values.at("m"), 32) *
                                     plan::at_least(calls.values.at(kThreads), 2);
                const plan::Crossover crossover =
                    plan::find_crossover(kernel, kernel, calls, plan::blend(wins, 1, 4), 2, false);
                EXPECT_EQ(crossover.condition.text(), "m >= 32");
                EXPECT_EQ(crossover.least_threads, 2);
                EXPECT_EQ(crossover.least_work, 0);
                EXPECT_LE(plan::find_crossover(kernel, kernel, calls, 1, 1.05, false).gain, 0);
              });
}

}  // namespace
}  // namespace tilewright::test
