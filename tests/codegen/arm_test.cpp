// The aarch64 target, built by cross compilers and run under QEMU.
#include <regex>

#include "generated/campaign.h"
#include "kernels.h"
#include "support.h"

namespace tilewright::test {
namespace {

class Arm : public WithFiles, public testing::WithParamInterface<std::string> {
 protected:
  std::string output_under_qemu(const std::string& source, const std::string& level) const {
    const Outcome built =
        run_command({"aarch64-linux-gnu-gcc", level, "-fopenmp", "-static", "-ffp-contract=off",
                     include(), write("program.c", source), "-o", path("program"), "-lm"});
    EXPECT_EQ(built.status, 0) << built.err;
    const Outcome ran =
        run_command({"env", "OMP_WAIT_POLICY=passive", "qemu-aarch64", path("program")});
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out;
  }

  static std::string include() { return "-I" + in_project("tests/programs"); }
};

using ArmPrograms = Arm;
using ArmKernels = Arm;
using ArmBytes = WithFiles;

TEST_P(ArmPrograms, PrintTheSame) {
  const std::string source = read_file(in_project(GetParam()));
  std::vector<Diagnostic> diagnostics;
  const auto translation = translated("program.c", source,
                                      {.machines = machines_for("aarch64"),
                                       .compiler_flags = {include()},
                                       .adjust = driver::drop_thresholds},
                                      diagnostics);
  if (!translation) FAIL();
  EXPECT_EQ(output_under_qemu(driver::print_c(*translation), "-O1"),
            output_under_qemu(source, "-O1"));
}

TEST(Samples, MatchTheInterpreterOnOtherCpus) {
  const std::vector<generated::Program> samples =
      mapped(project_files("samples", ".tw"), [](const std::string& file) {
        return generated::Program{.text = read_file(in_project(file))};
      });
  for (const generated::Setup& setup :
       {generated::setups().back(), generated::Setup{"x86-64-v3", {"gcc", "-O1", "-fopenmp"}}}) {
    generated::Tally tally;
    const auto fault = generated::tensor_language().run(samples, setup, tally);
    EXPECT_FALSE(fault) << setup.target << ": " << fault.value_or(generated::Fault{}).detail;
    EXPECT_GE(tally["programs optimized"], samples.size());
    EXPECT_EQ(tally["programs never called"], 0);
  }
}

// The bodies of the loops that hold no other branch.
std::vector<Names> inner_loops(const std::string& assembly) {
  const std::regex branch(
      R"(\s+(b|b\.?(eq|ne|[lg][et]|hi|ls|cc|cs|lo|hs|mi|pl)|[ct]bn?z)\s.*(\.L\w+).*)");
  std::vector<Names> loops;
  Names straight;
  std::istringstream lines(assembly);
  for (std::string line; std::getline(lines, line);) {
    std::smatch match;
    if (line.find(".L") == std::string::npos || !std::regex_match(line, match, branch)) {
      straight.push_back(line);
      continue;
    }
    const auto label = std::ranges::find_if(
        straight, [&](const std::string& own) { return own.starts_with(match.str(3) + ":"); });
    if (label != straight.end()) loops.emplace_back(label, straight.end());
    straight.clear();
  }
  return loops;
}

TEST_P(ArmKernels, KeepTheirSumsInNeonRegisters) {
  const std::string source =
      write("kernel.c", tilewright({"compile", in_project(GetParam()), "--target", "aarch64"}).out);
  const std::regex sum(R"(\s+f?mla\s+v.*)");
  const std::regex spill(R"(\s+(ld|st)\w+\s+[qds]\d.*\[(sp|x29).*)");
  const auto count = [](const Names& loop, const std::regex& pattern) {
    return std::ranges::count_if(
        loop, [&](const std::string& line) { return std::regex_match(line, pattern); });
  };
  for (Names command :
       {Names{"aarch64-linux-gnu-gcc"}, Names{"clang-19", "--target=aarch64-linux-gnu"}}) {
    append(command, {"-O3", "-S", source, "-o", "-"});
    ptrdiff_t most = 0;
    for (const Names& loop : inner_loops(run_command(command).out)) {
      most = std::max(most, count(loop, sum));
      EXPECT_TRUE(count(loop, sum) == 0 || count(loop, spill) == 0) << joined(loop, "\n");
    }
    EXPECT_GE(most, 16) << command.front();
  }
}

TEST_F(ArmBytes, GetNeonsOwnInstructions) {
  const Outcome outcome = tilewright({"compile", in_project("tests/codegen/neon_nests.c"),
                                      "--target", "aarch64", "--plan", "tiles"});
  const std::string source = write("nests.c", outcome.out);
  for (Names command :
       {Names{"aarch64-linux-gnu-gcc"}, Names{"clang-19", "--target=aarch64-linux-gnu"}}) {
    append(command, {"-O1", "-c", source, "-o", path("nests.o")});
    ASSERT_EQ(run_command(command).err, "");
    const std::string code = run_command({"aarch64-linux-gnu-objdump", "-d", path("nests.o")}).out;
    for (const char* instruction : {"ld3", "st2", "uqadd", "urhadd", "sqxtun", "umull2", "uabd"})
      EXPECT_THAT(code, HasSubstr(fmt::format("\t{}\t", instruction))) << command.front();
  }
}

INSTANTIATE_TEST_SUITE_P(All, ArmPrograms, testing::ValuesIn(project_files("tests/programs", ".c")),
                         file_label);
INSTANTIATE_TEST_SUITE_P(All, ArmKernels,
                         testing::Values("bench/contractions/matmul_f64.c",
                                         "bench/contractions/matmul_i32.c",
                                         "bench/contractions/distances.c",
                                         "samples/convolution.tw"),
                         file_label);

}  // namespace
}  // namespace tilewright::test
