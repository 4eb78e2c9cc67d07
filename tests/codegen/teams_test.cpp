// The rule by which a loop sizes its team, run against a clock that the test moves.
#include "support.h"

namespace tilewright::test {
namespace {

constexpr const char* kSimulation = R"(#include <stdio.h>
#define TW_ENTRY static
typedef long long tw_index;
static tw_index now = 1000000;
static tw_index tw_ticks(void) { return now; }
static tw_index tw_min(tw_index a, tw_index b) { return a < b ? a : b; }
static tw_index tw_max(tw_index a, tw_index b) { return a > b ? a : b; }
static int tw_threads_for(int threads, double work, tw_index grain) {
  return (int)tw_min(threads, (tw_index)work / grain);
}
static int tw_possible_team(int team) { return team; }
#include "teams.c"

/* Prints the time of many calls, in which a team waits this long for a core, over that on one thread. */
static void run(tw_history *past, int threads, tw_index wait) {
  enum { CALLS = 200000, ALONE = 100000 };
  const tw_index start = now;
  for (int call = 0; call < CALLS; call++) {
    const int team = tw_choose_team(past, threads, 1 << 20, 1 << 15);
    now += ALONE / team;
    if (team > 1) now += wait;
    tw_judge_team(past, ALONE / team, team);
  }
  printf("%f\n", (double)(now - start) / CALLS / ALONE);
}

int main(void) {
  tw_history past = {0};
  run(&past, THREADS, 0);
  run(&past, THREADS, 4000000);
  run(&past, THREADS, 0);
})";

class Teams : public WithFiles {};

TEST_F(Teams, ShrinkWhileCoresAreBusyAndGrowAgain) {
  for (const int threads : {2, 16}) {
    std::istringstream times(output_of(
        kSimulation, {"gcc", "-I" + in_project("runtime"), fmt::format("-DTHREADS={}", threads)}));
    double idle = 0;
    double busy = 0;
    double idle_again = 0;
    ASSERT_TRUE(times >> idle >> busy >> idle_again);
    EXPECT_LT(idle, 1.1 / threads) << threads;
    EXPECT_LT(busy, 1.2) << threads;
    EXPECT_LT(idle_again, 0.2 + (1.0 / threads)) << threads;
  }
}

}  // namespace
}  // namespace tilewright::test
