// The runtime's approximations and 16-bit conversions, against references of their own.
#include <bit>
#include <cmath>
#include <cstring>

#include "interpreter/arithmetic.h"
#include "support.h"
#include "support/lists.h"

namespace tilewright::test {
namespace {

class Numerics : public WithFiles, public testing::WithParamInterface<std::string> {
 protected:
  std::string run(const std::string& kernels, const std::string& program,
                  const std::string& flag) const {
    const std::string code =
        write("kernels.c", optimized(kernels, {"--approximate", "--target", GetParam()}));
    EXPECT_EQ(
        run_command({"gcc", "-O2", "-march=native", flag, "-c", code, "-o", path("kernels.o")}).err,
        "");
    return output_of(optimized(kernels, {"--emit", "header"}) + program,
                     {"gcc", "-O2", path("kernels.o")});
  }
};

constexpr const char* kFunctions = R"(
kernel singles(x: f32[N]) -> (a: f32[N], b: f32[N], c: f32[N]) {
  a[i] = exp(x[i])  b[i] = tanh(x[i])  c[i] = erf(x[i])
}
kernel doubles(x: f64[N]) -> (a: f64[N], b: f64[N]) { a[i] = exp(x[i])  b[i] = tanh(x[i]) }
)";

// Prints each input whose result is past the documented bound.
constexpr const char* kErrors = R"(
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
enum { N = 1 << 19 };
static float x[N], a[N], b[N], c[N];
static double y[N], d[N], e[N];
static void check(const char *name, double in, long double found, long double exact, int is_single,
                  int bound) {
  const long double least = is_single ? FLT_MIN : DBL_MIN, most = is_single ? FLT_MAX : DBL_MAX;
  const long double unit = ldexpl(is_single ? FLT_EPSILON : DBL_EPSILON, ilogbl(fmaxl(fabsl(exact), least)));
  if (isnan(exact) ? isnan(found) : exact > most ? isinf(found)
      : signbit(found) == signbit(exact) && fabsl(found - exact) <= bound * unit) return;
  if (*name != 'x' || exact >= 2 * least || found != 0) printf("%s %a ", name, in);
}
int main(void) {
  for (unsigned n = 0; n < N; n++) {
    const unsigned bits = n * 8191u + n / 3;
    memcpy(&x[n], &bits, 4);
    y[n] = n % 2 ? x[n] * 1.000000123 : (n - N / 2.0) * (n % 4 ? 0.0029 : 1.1e-5);
    if (n % 2 == 0) x[n] = (n - N / 2.0) * (n % 4 ? 4.1e-4 : 1.7e-5);
  }
  y[0] = x[0] = INFINITY, y[1] = x[1] = -INFINITY, y[2] = x[2] = -0.0f, y[3] = x[3] = NAN;
  if (singles(N, x, a, b, c) || doubles(N, y, d, e)) return 1;
  for (int n = 0; n < N; n++) {
    check("xf", x[n], a[n], expl(x[n]), 1, 2);
    check("tanhf", x[n], b[n], tanhl(x[n]), 1, 3);
    check("erff", x[n], c[n], erfl(x[n]), 1, 2);
    check("x", y[n], d[n], expl(y[n]), 0, 2);
    check("tanh", y[n], e[n], tanhl(y[n]), 0, 3);
  }
  printf("done");
})";

TEST_P(Numerics, ApproximationsKeepTheirBounds) {
  for (const char* flag : {"-ffp-contract=off", "-ffp-contract=fast"})
    EXPECT_EQ(run(kFunctions, kErrors, flag).substr(0, 300), "done") << flag;
}

// Each 16-bit value, the tie above it and both neighbours of that tie, narrowed and widened again.
TEST_P(Numerics, HalvesRoundToTheNearestEven) {
  for (const Type type : {Type{Type::Kind::Half, 16}, Type{Type::Kind::Brain, 16}}) {
    const auto widened = [&](int64_t bits) {
      return static_cast<float>(harness::converted(kFloat, {type, 0, bits}).real);
    };
    std::vector<float> inputs = {65519.996F, 65520, 3.4e38F};
    for (int64_t bits = 0; bits < 0xFFFF; ++bits) {
      const float tie = (widened(bits) / 2) + (widened(bits + 1) / 2);
      append(inputs, {widened(bits), tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie)});
    }
    const std::string data =
        write("inputs", {reinterpret_cast<const char*>(inputs.data()), inputs.size() * 4});
    const std::string bytes =
        run(fmt::format("kernel both(x: f32[N]) -> (y: f32[N]) {{ y[i] = {}(x[i]) }}", type.name()),
            fmt::format("#include <stdio.h>\nstatic float x[{0}], y[{0}];\nint main(void) {{\n"
                        "return !fread(x, 4, {0}, fopen({1:?}, \"rb\")) || both({0}, x, y) || "
                        "!fwrite(y, 4, {0}, stdout); }}",
                        inputs.size(), data),
            "-Wall");
    ASSERT_EQ(bytes.size(), inputs.size() * 4);
    for (size_t index = 0; index < inputs.size(); ++index) {
      float found = 0;
      std::memcpy(&found, &bytes[index * 4], 4);
      const float expected = widened(harness::converted(type, {kFloat, inputs[index]}).integer);
      ASSERT_TRUE(std::isnan(expected)
                      ? std::isnan(found)
                      : std::bit_cast<uint32_t>(found) == std::bit_cast<uint32_t>(expected))
          << type.name() << " " << inputs[index];
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Numerics, testing::Values("native", "aarch64"),
                         [](const auto& info) { return info.param; });

using FoldedCalls = WithFiles;

TEST_F(FoldedCalls, RoundAsInTheSource) {
  const std::string source = R"(#include <math.h>
#include "checks.h"
static double x[1 << 17], y[4][1 << 17];
__attribute__((noinline)) static void f(int n) {
  const double two = 2;
  const float level = 0.7f;
#pragma scop
  for (int i = 0; i < n; i++) y[0][i] = pow(x[i], 2) + exp(-x[i]);
  for (int i = 0; i < n; i++) y[1][i] = pow(x[i], -1);
  for (int i = 0; i < n; i++) y[2][i] = pow(x[i], two);
  for (int i = 0; i < n; i++) y[3][i] = exp(x[i]) * tanhf(level) * log10f(level) * sinhf(0.7f);
#pragma endscop
}
int main(void) {
  for (int i = 0; i < 1 << 17; i++) x[i] = 1 + i / 777.0;
  volatile int n = (1 << 17) - 1;
  f(n);
  for (int row = 0; row < 4; row++) PRINT(y[row]);
})";
  const std::string include = "-I" + in_project("tests/programs");
  const std::string tiled = optimized(source, {"--", include});
  for (const Names& compiler : {Names{"gcc", "-O1"}, Names{"gcc", "-O3", "-march=native"},
                                Names{"clang-19", "-O2"}, Names{"clang-19", "-O0"}}) {
    Names command = compiler;
    append(command, {"-fopenmp", include});
    EXPECT_EQ(output_of(tiled, command), output_of(source, command)) << joined(compiler, " ");
  }
}

TEST_F(FoldedCalls, AreSpelledOutInKernels) {
  const std::string ir = optimized(
      "kernel f(x: f64[N]) -> (y: f64[N]) { y[i] = pow(x[i], 2) + pow(x[i], -1) + pow(x[i], 3) }",
      {"--emit", "ir"});
  EXPECT_THAT(ir, HasSubstr("((x[i] * x[i]) + (1.0 / x[i])) + pow(x[i], 3.0)"));
}

TEST(Halves, HaveTheirWellKnownBits) {
  const Type half{Type::Kind::Half, 16};
  EXPECT_EQ(harness::converted(half, {kFloat, 1}).integer, 0x3C00);
  EXPECT_EQ(harness::converted(half, {kFloat, -65504}).integer, 0xFBFF);
  EXPECT_EQ(harness::converted(half, {kFloat, 0x1p-24}).integer, 1);
  EXPECT_EQ(harness::converted({Type::Kind::Brain, 16}, {kFloat, 3.140625}).integer, 0x4049);
}

}  // namespace
}  // namespace tilewright::test
