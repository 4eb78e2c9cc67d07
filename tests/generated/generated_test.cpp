// A quick share of the generated programs. TILEWRIGHT_FIRST_BATCH draws other ones.
#include <span>

#include "generated/campaign.h"
#include "support.h"

namespace tilewright::test {
namespace {

using generated::Finding;
using generated::Language;
using generated::Tally;

// Each batch has its own compiler and target.
Tally run_share(const Language& language, unsigned batches,
                Machine::Plan plan = Machine::Plan::Tiles) {
  const char* first = std::getenv("TILEWRIGHT_FIRST_BATCH");
  Tally tally;
  for (unsigned count = 0; count < batches; ++count) {
    const unsigned batch = count + (first == nullptr ? 0 : std::stoul(first));
    generated::Setup setup = generated::setups()[batch % generated::setups().size()];
    setup.plan = plan;
    for (const Finding& finding : run_batch(language, batch, setup, tally))
      ADD_FAILURE() << report_of(finding, setup);
  }
  return tally;
}

void expect_all(const Tally& tally, const std::string& kind, const Names& names) {
  for (const std::string& name : names)
    EXPECT_TRUE(tally.contains(fmt::format("{} {}", kind, name))) << name;
}

TEST(GeneratedPrograms, InCKeepTheirBits) {
  const Tally tally = run_share(generated::c_language(), 14);
  expect_all(
      tally, "step",
      {"align", "distribute", "expand", "guard", "inline", "isolate", "parallel", "promote",
       "separate", "split_reduction", "stage", "unroll", "untile", "vectorize", "wavefront"});
  expect_all(tally, "path",
             {"a wavefront", "border kernel", "packed", "plain loops", "register kernel",
              "sums in lanes", "threads", "vector loop"});
  EXPECT_GT(tally.at("programs optimized"), tally.at("programs") / 2);
}

TEST(GeneratedPrograms, InCKeepTheirBitsInTheirOwnLoops) {
  const Tally tally = run_share(generated::c_language(), 6, Machine::Plan::Threads);
  expect_all(tally, "path", {"plain loops", "threads"});
  EXPECT_GT(tally.at("programs optimized"), tally.at("programs") / 3);
}

TEST(GeneratedPrograms, OnPixelsKeepTheirBits) {
  const Tally tally = run_share(generated::pixel_language(), 18);
  EXPECT_GT(tally.at("path whole body in vectors"), tally.at("programs") / 2);
  expect_all(tally, "step", {"pair", "transpose"});
}

TEST(GeneratedPrograms, OfEverydayKindsKeepTheirBits) {
  const Tally tally = run_share(generated::everyday_language(), 5);
  expect_all(tally, "path", {"plain loops", "threads", "vector loop"});
  EXPECT_GT(tally.at("programs optimized"), tally.at("programs") / 3);
}

TEST(GeneratedPrograms, InCxxKeepTheirBits) {
  const Tally tally = run_share(generated::cxx_language(), 5);
  expect_all(tally, "path", {"threads", "vector loop"});
  EXPECT_GT(tally.at("programs optimized"), tally.at("programs") / 2);
  EXPECT_GT(tally.at("programs whose tiles ran"), tally.at("programs optimized") * 2 / 3);
}

TEST(GeneratedPrograms, InMlirMatchItsOwnLowering) {
  const Tally tally = run_share(generated::mlir_language(), 12);
  expect_all(tally, "step", {"absorb", "fuse", "parallel", "split", "tile", "unroll", "vectorize"});
  expect_all(tally, "path", {"register kernel", "threads", "vector loop"});
  EXPECT_GT(tally.at("programs with weights"), 0);
}

TEST(GeneratedPrograms, OfTensorOpsMatchTheInterpreter) {
  const Tally tally = run_share(generated::tensor_language(), 12);
  expect_all(tally, "step",
             {"absorb", "distribute", "wavefront", "inline", "write_out", "fuse", "interchange",
              "pad_tile", "parallel", "peel", "promote", "scalarize", "skew", "split",
              "split_reduction", "tile", "unroll", "vectorize"});
  expect_all(tally, "path",
             {"built", "packed", "read in place", "register kernel", "threads", "vector loop"});
  EXPECT_GT(tally.at("steps refused"), 0);
}

TEST(GeneratedPrograms, ThatOnceFailedPass) {
  for (const Language* language : {&generated::c_language(), &generated::tensor_language()}) {
    const std::vector<generated::Program> programs =
        mapped(project_files("tests/generated/found", language->extension),
               [](const std::string& file) { return generated::read_program(in_project(file)); });
    // These have both compilers, with sanitizers and with optimization. gcc warns of other things
    // at -O2.
    for (const size_t number : {0U, 1U, 2U, 3U, 6U}) {
      const generated::Setup& setup = generated::setups().at(number);
      Tally tally;
      const std::optional<generated::Fault> fault = language->run(programs, setup, tally);
      EXPECT_FALSE(fault) << fault.value_or(generated::Fault{}).detail;
      EXPECT_EQ(tally["programs optimized"], programs.size());
    }
  }
}

// The final check does not look at values, so only a run can find this.
void negate_results(Kernel& kernel) {
  for_each_node(kernel.body, [](Node& node) {
    const NestPtr nest = nest_or_null(node.op());
    if (!nest) return;
    Nest::Parts parts = nest->parts();
    for (Statement& statement : parts.statements) {
      if (statement.target.tensor == "y") statement.value = expr::unary("-", statement.value);
    }
    node.content = Nest::make(parts);
  });
}

TEST(GeneratedPrograms, ShrinkWhereTheyFail) {
  const generated::Setup setup{
      .target = "aarch64", .compiler = {"gcc"}, .sabotage = negate_results};
  Tally tally;
  const std::vector<Finding> findings = run_batch(generated::tensor_language(), 0, setup, tally);
  ASSERT_FALSE(findings.empty());
  const auto& [program, fault] = findings.front();
  EXPECT_EQ(fault.stage, generated::Fault::Stage::Result);
  const generated::Program drawn =
      generated::tensor_language().draw({program.seed}, setup, tally).front();
  EXPECT_LT(program.text.size() + program.schedule.size(),
            drawn.text.size() + drawn.schedule.size());
  EXPECT_THAT(program.schedule, Not(HasSubstr("(")));
}

}  // namespace
}  // namespace tilewright::test
