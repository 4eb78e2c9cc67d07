// Whole programs from tests/programs/, each of which must print what it printed before.
#include "driver/splice.h"
#include "kernels.h"
#include "support.h"

namespace tilewright::test {
namespace {

// Makes the program name each call site that only ever runs the original loops.
std::string with_idle_sites_printed(std::string tiled) {
  int sites = 0;
  for (size_t at = 0; (at = tiled.find(driver::kCallSiteComment, at)) != std::string::npos;
       ++sites) {
    tiled.insert(tiled.find("{\n", at) + 1, fmt::format("tiled_runs[{}]--;", sites));
    tiled.replace(at, driver::kCallSiteComment.size(), fmt::format("tiled_runs[{}]++;", sites));
  }
  return fmt::format(R"(static int tiled_runs[{0}];
{1}
__attribute__((destructor)) static void print_idle_sites(void) {{
  for (int site = 0; site < {0}; site++)
    if (tiled_runs[site] == 0) printf("site %d never ran tiles\n", site);
}})",
                     sites, tiled);
}

std::string tiled_at_any_size(const std::string& source, const std::string& target,
                              const std::string& plan, const std::string& flag) {
  std::vector<Diagnostic> diagnostics;
  const auto translation =
      translated("program.c", source,
                 {.machines = with_choices(machines_for(target), plan, true, "any"),
                  .compiler_flags = {flag},
                  .adjust = driver::drop_thresholds},
                 diagnostics);
  return translation ? driver::print_c(*translation) : "";
}

class Programs : public WithFiles, public testing::WithParamInterface<std::string> {};

TEST_P(Programs, PrintTheSame) {
  const std::string include = "-I" + in_project("tests/programs");
  const std::string source = read_file(in_project(GetParam()));
  const std::string expected = output_of(source, {"gcc", include});
  ASSERT_NE(expected, "");
  const std::string tiled = optimized(source, {"--", include});
  EXPECT_EQ(output_of(tiled, {"gcc", "-O2", "-std=c99", "-fopenmp", include}), expected);
  for (const char* plan : {"tiles", "threads"}) {
    EXPECT_EQ(output_of(tiled_at_any_size(source, "native", plan, include),
                        {"clang-19", "-O0", "-fsanitize=address,undefined",
                         "-fno-sanitize-recover=all", include}),
              expected)
        << plan;
  }
  const std::string narrower = tiled_at_any_size(source, "x86-64-v3", "tiles", include);
  EXPECT_EQ(output_of(with_idle_sites_printed(narrower), {"gcc", "-O1", include}), expected);
}

TEST(LongLoopBodies, UseVectorInstructions) {
  const Outcome outcome = tilewright({"compile", in_project("tests/programs/exact_math.c"),
                                      "--plan", "tiles", "--target", "x86-64-v3"});
  EXPECT_THAT(outcome.out, HasSubstr("__builtin_ia32_sqrtpd256("));
  EXPECT_THAT(outcome.out, HasSubstr("__builtin_ia32_roundps256("));
}

INSTANTIATE_TEST_SUITE_P(All, Programs, testing::ValuesIn(project_files("tests/programs", ".c")),
                         file_label);

}  // namespace
}  // namespace tilewright::test
