// bench: what it times, what it writes, and what it calls a regression.
#include <nlohmann/json.hpp>

#include "harness/benchmark.h"
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

using Bench = WithFiles;
using nlohmann::json;

constexpr const char* kScale = "kernel scale(x: f32[N]) -> (y: f32[N]) { y[i] = x[i] * 3 }\n";

TEST_F(Bench, PrintsEveryVariant) {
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

TEST_F(Bench, NamesTheSizesThatExist) {
  const Outcome outcome = tilewright({"bench", "-", "--set", "q=3"}, region(kProduct));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("'q' is no size of this region, which has m, n, k"));
}

TEST_F(Bench, RefusesSizesThatDoNotFit) {
  const Outcome huge = tilewright({"bench", "-", "--set", "m=2000000,n=2000000"}, region(kProduct));
  EXPECT_EQ(huge.status, 1);
  EXPECT_THAT(huge.err, HasSubstr("memory"));
  const Outcome wide = tilewright({"bench", "-", "--set", "m=9,k=9,n=65"},
                                  replaced(region(kProduct), "C[m][n]", "C[m][64]"));
  EXPECT_EQ(wide.status, 1);
  EXPECT_THAT(wide.err, HasSubstr("with n=65, a subscript leaves its array"));
}

TEST_F(Bench, SweepsSeveralFilesOverSizesAndThreads) {
  const Outcome outcome =
      tilewright({"bench", write("=a \"<b>\".tw", kScale), write("product.c", region(kProduct)),
                  "--sweep", "16..32", "--threads", "1,2", "--runs", "1", "--cc", "gcc -O1", "-o",
                  path("run.json"), "--html", path("run.html")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const json results = json::parse(read_file(path("run.json"))).at("results");
  EXPECT_THAT(mapped(results,
                     [](const json& own) {
                       return own["sizes"].get<std::string>() + " on " + own["threads"].dump();
                     }),
              testing::ElementsAre("N=16 on 1", "N=16 on 2", "N=32 on 1", "N=32 on 2",
                                   "m=16 n=16 k=16 on 1", "m=16 n=16 k=16 on 2",
                                   "m=32 n=32 k=32 on 1", "m=32 n=32 k=32 on 2"));
  EXPECT_EQ(results.front()["bytes"], 2 * 16 * 4);
  EXPECT_EQ(results.back()["operations"], 2 * 32 * 32 * 32);
  EXPECT_GT(results.back()["peak"], 0);
  EXPECT_GT(results.back()["bandwidth"], 0);

  const std::string page = read_file(path("run.html"));
  for (const char* picture : {"Speed-up", "Size sweep", "Thread scaling", "Roofline"})
    EXPECT_THAT(page, testing::ContainsRegex(std::string("<figcaption>[^<]*") + picture));
  EXPECT_THAT(page, HasSubstr("=a &quot;&lt;b&gt;&quot;.tw"));
  for (const char* outside : {"<b>", "<script", "src=", "href="})
    EXPECT_THAT(page, Not(HasSubstr(outside)));
}

TEST_F(Bench, CountsNoArithmeticOnIndices) {
  const Outcome outcome = tilewright({"bench", "-", "--set", "N=9,step=2", "--runs", "1", "--cc",
                                      "gcc -O1", "-o", path("run.json")},
                                     "kernel f(x: f32[N], step: index) -> (y: f32[N]) { y[i] = "
                                     "select(i * i % 7 < step, x[i] * 3, 0) }");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(json::parse(read_file(path("run.json"))).at("results").front()["operations"], 9);
}

TEST_F(Bench, KeepsTextAsTextInCsv) {
  const Outcome outcome =
      tilewright({"bench", "-", "--set", "N=9", "--runs", "1", "--format", "csv", "--peer",
                  "+a,\"b\"=for (int i = 0; i < N; i++) y[i] = x[i] * 3"},
                 kScale);
  EXPECT_THAT(outcome.out, testing::StartsWith("file,kernel,sizes,threads,variant,"))
      << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(R"(,"'+a,""b""",)"));
}

TEST_F(Bench, FailsOnARegressionAndKeepsTheBaseline) {
  const std::string compiler = compiler_after(
      fmt::format("[ ! -e '{}' ] || sed -i 's/tilewright_tiled = tilew/{{ extern int usleep(); "
                  "usleep(1000); }} &/' \"$file\"",
                  path("is slow")));
  Names arguments = {"bench", "-",    "--set",  "N=9", "--runs",
                     "3",     "--cc", compiler, "-o",  path("old.json")};
  ASSERT_EQ(tilewright(arguments, kScale).status, 0);
  const std::string baseline = read_file(path("old.json"));
  write("is slow", "");
  append(arguments, {"--compare", path("./old.json")});
  const Outcome slower = tilewright(arguments, kScale);
  EXPECT_EQ(slower.status, 1);
  EXPECT_THAT(slower.err, HasSubstr("times as long: a regression"));
  EXPECT_EQ(read_file(path("old.json")), baseline);
  EXPECT_THAT(tilewright({"bench", "-", "--compare", write("bad.json", "{]")}, kScale).err,
              HasSubstr("bad.json: error: this is not the JSON of 'tilewright bench'"));
}

TEST(Comparison, TakesNeitherNoiseNorASlowerMachineForARegression) {
  const auto run = [](const std::vector<double>& seconds, double peak = 1) {
    return harness::Benchmark{.peak = peak, .timings = {{"own", true, seconds}}};
  };
  const auto regresses = [&](const harness::Benchmark& current) {
    return harness::compare({run({0.9, 1, 1, 1.05, 1.1})}, {current}).at(0).is_regression;
  };
  EXPECT_TRUE(regresses(run({1.2, 1.2, 1.3})));
  EXPECT_FALSE(regresses(run({1.08, 1.08, 1.08})));
  EXPECT_FALSE(regresses(run({1.2, 1.2, 1.3}, 0.8)));
  EXPECT_FALSE(regresses(run({0.9, 1, 1.4, 1.6, 2})));
  EXPECT_TRUE(run({0.9, 1, 1.4, 1.6, 2}).is_noisy());
  EXPECT_FALSE(run({1.2, 1.2, 1.3}).is_noisy());
}

// Many steps on a small grid are little work, though their skewed bounding box is large.
TEST(Thresholds, KeepSmallProblemsOffTilesThatWouldBeSlower) {
  const auto report = [](const std::string& kernel, const std::string& sizes) {
    return tilewright({"bench", in_project("bench/nests/" + kernel), "--set", sizes, "--runs", "1",
                       "--cc", "gcc -O1"})
        .out;
  };
  EXPECT_THAT(report("elimination.c", "n=24"), HasSubstr("runs the original loops"));
  EXPECT_THAT(report("wide_stencil.c", "steps=1000,n=12"), HasSubstr("runs the original loops"));
  EXPECT_THAT(report("wide_stencil.c", "steps=20,n=400"),
              testing::AllOf(HasSubstr("agree"), Not(HasSubstr("runs the original loops"))));
}

}  // namespace
}  // namespace tilewright::test
