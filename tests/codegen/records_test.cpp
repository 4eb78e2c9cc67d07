// Every shuffle that takes records apart or puts them together, against the source's own loops.
#include "support.h"

namespace tilewright::test {
namespace {

// Each function weighs the fields apart, so that no mistake in loading undoes one in storing.
std::string program_for(const std::string& type) {
  std::string functions;
  std::string calls;
  for (int fields = 1; fields <= 8; ++fields) {
    functions += fmt::format(
        "static void f{1}(int n, const {0} *a, {0} *b, {0} *c) {{\n"
        "#pragma tilewright vectorize_body(b, x)\n"
        "  for (int x = 0; x < n; x++)\n"
        "    for (int k = 0; k < {1}; k++) {{\n"
        "      b[{1} * x + k] = a[{1} * (n - 1 - x) + {1} - 1 - k] + ({0})k;\n"
        "      c[k * 200 + x] = a[{1} * x + k];\n"
        "    }}\n"
        "}}\n",
        type, fields);
    calls += fmt::format("f{}(n, a, b, c), PRINT(b), PRINT(c);\n", fields);
  }
  return fmt::format(
      "#include \"checks.h\"\n{1}static {0} a[1600], b[1600], c[1600];\nint main(void) {{\n"
      "for (int at = 0; at < 1600; at++) a[at] = next_random() % 200;\n"
      "for (int n = 0; n < 200; n += 1 + n / 3) {{\n{2}}}\n}}\n",
      type, functions, calls);
}

class Records : public WithFiles, public testing::WithParamInterface<std::string> {};

TEST_P(Records, KeepTheirFields) {
  const std::string include = "-I" + in_project("tests/programs");
  const std::string source = program_for(GetParam());
  const std::string expected = output_of(source, {"gcc", include});
  // Where the CPU lacks AVX-512, that code is only compiled.
  for (const char* target : {"x86-64-v4", "x86-64-v3", "aarch64"}) {
    const std::string tiled = optimized(source, {"--target", target, "--", include});
    EXPECT_THAT(tiled, HasSubstr("tw_split7_"));
    EXPECT_THAT(tiled, HasSubstr("tw_join8_"));
    for (const char* compiler : {"gcc", "clang-19"})
      EXPECT_EQ(output_of(tiled, {compiler, "-O1", include}), expected) << compiler << target;
  }
}

INSTANTIATE_TEST_SUITE_P(All, Records, testing::Values("char", "short", "float", "double"));

}  // namespace
}  // namespace tilewright::test
