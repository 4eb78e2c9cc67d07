// The kernels that are timed against libraries, and what the planner does for them.
#include "support.h"

namespace tilewright::test {
namespace {

std::string kernels(const std::string& suite) {
  return in_project("bench/libraries/kernels/" + suite + ".tw");
}

// The schedules of one kernel.
std::string plan_of(const std::string& suite, const std::string& kernel,
                    const Names& options = {}) {
  const std::string text = read_file(kernels(suite));
  const size_t begin = text.find("kernel " + kernel + "(");
  Names arguments = {"compile", "-", "--emit", "schedule", "--target", "x86-64-v3"};
  append(arguments, options);
  return tilewright(arguments, text.substr(begin, text.find("\n}", begin) + 2 - begin)).out;
}

class LibraryKernels : public testing::TestWithParam<std::string> {};

TEST_P(LibraryKernels, KeepTheirBits) {
  const Outcome outcome =
      tilewright({"verify", in_project(GetParam()), "--cc", "gcc -O1 -Wall -Wextra -Werror"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("the same bits"));
}

INSTANTIATE_TEST_SUITE_P(All, LibraryKernels,
                         testing::ValuesIn(project_files("bench/libraries/kernels", ".tw")),
                         file_label);

TEST(LibraryPlans, StayCloseWithBothOptions) {
  const Outcome outcome = tilewright(
      {"verify", kernels("chains"), "--reassociate", "--approximate", "--cc", "clang-19 -O1"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(LibraryPlans, FinishSumsInRegisters) {
  EXPECT_THAT(plan_of("convolutions", "conv_3x3_by_1"),
              testing::AllOf(HasSubstr("unroll(acc, n, h, v, by = 6)"),
                             HasSubstr("absorb(acc, acc.init)"), HasSubstr("absorb(acc, y)")));
}

TEST(LibraryPlans, WalkOuterColumnsAsTheOperandLies) {
  EXPECT_THAT(plan_of("contractions", "abcde_efbad_cf"),
              testing::ContainsRegex("tile\\(z, c = [^\n]*, b = [^\n]*, a = [^\n]*, d = "));
}

TEST(LibraryPlans, PackNoWeightsThatArePacked) {
  EXPECT_THAT(plan_of("packed_convolutions", "packed_conv_3x3_by_1"),
              testing::AllOf(HasSubstr("vectorize(acc"), Not(HasSubstr("promote"))));
}

TEST(LibraryPlans, ChainProductsWhereEachThreadHasManyRows) {
  EXPECT_THAT(plan_of("chains", "mlp"),
              testing::AllOf(HasSubstr("schedule mlp when M >="), HasSubstr("schedule mlp {")));
}

TEST(LibraryPlans, PackNothingForASingleRowOrColumn) {
  const std::string plan = plan_of("products", "product_nt_f32");
  EXPECT_THAT(plan.substr(0, plan.find("schedule product_nt_f32 {")),
              testing::AllOf(HasSubstr("when M == 1"), HasSubstr("when N == 1"),
                             HasSubstr("vectorize(c, i"), Not(HasSubstr("promote"))));
}

TEST(LibraryPlans, SumAlongRowsOnlyWhereThatIsAllowed) {
  EXPECT_THAT(plan_of("chains", "softmax"), HasSubstr("vectorize(scale_sum, i"));
  EXPECT_THAT(plan_of("chains", "softmax", {"--reassociate"}), HasSubstr("vectorize(scale_sum, j"));
}

using Scratch = WithFiles;

TEST_F(Scratch, DoesNotGrowWithTheRowsOfAChain) {
  const std::string program = optimized(read_file(kernels("chains"))) + R"(
    #include <stdio.h>
    int main(void) {
      printf("%d %d", attention_workspace_size(4, 4096, 64, 512) == attention_workspace_size(64, 65536, 64, 512),
             mlp_workspace_size(1 << 16, 64, 256, 64) == mlp_workspace_size(1 << 20, 64, 256, 64));
    })";
  EXPECT_EQ(output_of(program, {"gcc"}), "1 1");
}

TEST(LibraryBenchmark, NamesThePeersThatItSkips) {
  const Outcome outcome =
      run_command({"env", "PYTHON=/usr/bin/python3", in_project("scripts/bench"), "libraries",
                   "products", "--only", "f32 64x", "--rounds", "1", "--prefix",
                   in_project("samples"), "--program", TILEWRIGHT_PROGRAM});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("MKL is skipped"), HasSubstr("oneDNN is skipped"),
                             HasSubstr("| f32 64x64x64 |")));
}

}  // namespace
}  // namespace tilewright::test
