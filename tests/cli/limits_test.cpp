// Input past each stated limit. bench/limits.py measures how soon the answer comes.
#include "support.h"

namespace tilewright::test {
namespace {

using Limits = WithFiles;

std::string repeated(const std::string& pattern, int count) {
  std::string text;
  for (int index = 0; index < count; ++index) text += fmt::format(fmt::runtime(pattern), index);
  return text;
}

void expect_refused(const std::string& source, const std::string& reason) {
  const Outcome outcome = tilewright({"compile", "-", "--strict"}, source);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err.substr(0, 500), HasSubstr(reason));
}

TEST_F(Limits, OfACRegion) {
  const std::string loop = "for (int i{0} = 0; i{0} < n; i{0}++)\n";
  for (const int depth : {17, 33})
    expect_refused(region(repeated(loop, depth) + "C[i0][i1] += 1;\n"), "nest deeper than 16");
  expect_refused(region(repeated(loop + "C[{0}][i{0}] = 1;\n", 65)), "more than 64 nests");
  expect_refused(region(repeated(loop, 1) + "{" + repeated("C[{0}][i0] += 1;\n", 257) + "}\n"),
                 "more than 256 statements");
  expect_refused(std::string((16 << 20) + 1, '\n'), "limit of 16 MiB");
}

TEST_F(Limits, OfASchedule) {
  const std::string kernel = "kernel k(x: f32[M]) -> (y: f32[M]) { y[i] = x[i] }\nschedule k {\n";
  expect_refused(kernel + repeated("tile(y, i = 5)\n", 33) + "}", "nest deeper than 32");
  expect_refused(kernel + repeated("let (a{0}, b{0}) = split(y, i, at = 1)\n", 4097) + "}", "4096");
}

TEST_F(Limits, OfMlir) {
  expect_refused("func.func @f() {\n" + repeated("scf.execute_region {{\n", 50'000),
                 "<stdin>:501:20: error: brackets nest deeper than 500");
  expect_refused(R"(func.func @f() attributes {a = "\\\"", b = "\\"} {)"
                 "\n" +
                     repeated("scf.execute_region {{\n", 50'000),
                 "<stdin>:501:20: error: brackets nest deeper than 500");
  expect_refused("!t = tensor<4194304x4194304xf32>\nfunc.func @f(%x: !t) -> !t { return %x : !t }",
                 "<stdin>:2:1: error: a tensor can have at most");
  expect_refused(
      "func.func @f(%x: tensor<2x3xf32>) -> tensor<6xf32> {\n%y = tensor.collapse_shape %x "
      "[[4294967296, 1]] : tensor<2x3xf32> into tensor<6xf32>\nreturn %y : tensor<6xf32> }",
      "<stdin>:2:6: error: ");
}

TEST_F(Limits, LeaveTheOutputAsItWasWhereAFileIsCutShort) {
  for (const char* name : {"tests/mlir/attention.mlir", "tests/meaning/cxx/scopes.cpp"}) {
    const std::string text = read_file(in_project(name));
    const std::string file = path("short" + std::filesystem::path(name).extension().string());
    const size_t end = text.rfind('}');
    for (size_t length = text.rfind('{') + 1; length < end; length += (end / 16) + 1) {
      write_file(file, text.substr(0, length));
      const Outcome outcome =
          tilewright({"compile", file, "-o", write("out.c", "old"), "--", "-std=c++20", "-iquote",
                      in_project("tests/meaning/cxx")});
      EXPECT_EQ(outcome.status, 1);
      EXPECT_THAT(outcome.err, testing::ContainsRegex("short\\.[a-z]+:[0-9]+:[0-9]+: error: "));
      EXPECT_EQ(read_file(path("out.c")), "old");
    }
  }
}

// Each of these doubles in size with each of its 30 levels, once it is written out.
TEST_F(Limits, OfCxxThatGrowsExponentially) {
  const auto levels = [](const char* pattern) {
    std::string text;
    for (int level = 1; level <= 30; ++level)
      text += fmt::format(fmt::runtime(pattern), level, level - 1);
    return text;
  };
  const std::string nest =
      "void f(int n, double *a) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) ";
  for (const std::string& source :
       {"inline double f0(double x) { return x * x; }\n" +
            levels("inline double f{0}(double x) {{ return f{1}(f{1}(x)); }}\n") + nest +
            "a[j * n + i] = f30(i); }",
        "template <class, class> struct P {}; using T0 = int;\n" +
            levels("using T{0} = P<T{1}, T{1}>;\n") + "template <class T> " + nest +
            "a[j * n + i] = i; }\ntemplate void f<T30>(int, double *);",
        "struct S { double v[64][64][64][8]; } s;\n" + nest +
            "{ S t = s; a[j * n + i] = t.v[0][0][0][0]; } }"}) {
    const Outcome outcome = run_command(
        {"prlimit", "--cpu=10", TILEWRIGHT_PROGRAM, "explain", write("deep.cpp", source)});
    EXPECT_THAT(outcome.out, HasSubstr("stays as written")) << source << outcome.err;
  }
}

// isl's own count of operations would allow minutes of pivots on this.
TEST_F(Limits, OfIslsArithmetic) {
  const std::string nest =
      "void f(int n, double A[n][n]) {\n"
      "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) {\n" +
      repeated(
          "if ((i * 1{0} + j * 7 + k) % 2{0} < 5)\n"
          "A[(i * 1{0} + k) / 7][(j + k * 3) % 13] += A[(j * 5 + i) / 3][(k + {0} * i) % 17];\n",
          9) +
      "}}\n";
  EXPECT_THAT(tilewright({"explain", "-"}, nest).out, HasSubstr("isl operations"));
}

}  // namespace
}  // namespace tilewright::test
