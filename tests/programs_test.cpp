// Whole programs from tests/programs/, each of which must print what it printed before.
#include "support.h"

namespace tilewright::test {
namespace {

class Programs : public WithFiles, public testing::WithParamInterface<std::string> {};

TEST_P(Programs, PrintTheSame) {
  const std::string include = "-I" + in_project("tests/programs");
  const std::string source = read_file(in_project(GetParam()));
  const std::string expected = output_of(source, {"gcc", include});
  ASSERT_NE(expected, "");
  const std::string tiled = optimized(source, {"--", include});
  EXPECT_EQ(output_of(tiled, {"gcc", "-O2", "-fopenmp", include}), expected);
  EXPECT_EQ(output_of(tiled, {"clang-19", "-O0", "-fsanitize=address,undefined",
                              "-fno-sanitize-recover=all", include}),
            expected);
  EXPECT_EQ(output_of(optimized(source, {"--target", "x86-64-v3", "--", include}),
                      {"gcc", "-O1", include}),
            expected);
}

TEST(LongLoopBodies, UseVectorInstructions) {
  const Outcome outcome =
      tilewright({"compile", in_project("tests/programs/exact_math.c"), "--target", "x86-64-v3"});
  EXPECT_THAT(outcome.out, HasSubstr("__builtin_ia32_sqrtpd256("));
  EXPECT_THAT(outcome.out, HasSubstr("__builtin_ia32_roundps256("));
}

INSTANTIATE_TEST_SUITE_P(All, Programs, testing::ValuesIn(project_files("tests/programs", ".c")),
                         file_label);

}  // namespace
}  // namespace tilewright::test
