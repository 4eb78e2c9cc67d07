// The public interface: programs, from text or from expressions.
#include <malloc.h>

#include <future>

#include "kernels.h"
#include "support.h"
#include "support/error.h"
#include "tilewright/build.h"

namespace tilewright::test {
namespace {

using testing::ElementsAre;

constexpr const char* kScale = "kernel scale(x: f32[N]) -> (y: f32[N]) { y[i] = x[i] * 3 }\n";

using Api = WithFiles;

TEST_F(Api, BuildsTheKernelThatTheTextGives) {
  using namespace build;
  const auto [M, N, i, j, r] = names("M", "N", "i", "j", "r");
  build::Kernel k("k");
  const Value x = k.input("x", kDouble, {M, N}, Values{});
  const Value alpha = k.scalar("alpha", kDouble);
  const Value top = k.index("top");
  const Value low = k.output("low", kDouble, {M + top});
  const Value high = k.output("high", kDouble, {M + top});
  const Value y = k.inout("y", kDouble, {M});
  const Value p = k.let("p", call("pad", {x, with_list("low", {top, 2}), with("value", -1e300)}));
  k.define_all({low(i), high(i)},
               {reduce("minimum", {r < 2}, p(i, r)), reduce("maximum", {r < 2}, p(i, r))});
  k.define(y(i), call("select", {!(y(i) >= 0.5) || i % 2 == 1, - -alpha, 2.0 / y(i)}));
  k.add(y(i), reduce("sum", {j}, x(i, j) - (1 - alpha)));
  EXPECT_EQ(checked(checked(k.program()).c()), optimized(R"(
    kernel k(x: f64[M, N] strided, alpha: f64, top: index) -> (low: f64[M + top], high: f64[M + top], inout y: f64[M]) {
      let p = pad(x, low = [top, 2], value = -1e300)
      low[i], high[i] = minimum(r < 2) p[i, r], maximum(r < 2) p[i, r]
      y[i] = select(!(y[i] >= 0.5) || i % 2 == 1, - -alpha, 2.0 / y[i])
      y[i] += sum(j) x[i, j] - (1 - alpha)
    })"));
}

TEST_F(Api, GivesTheCommandsDiagnosticsAndPrintsNothing) {
  const std::string wrong = write("a.tw", "kernel k(x: f32[N]) -> (y: f32[N]) { y[i] = x[i + 1] }");
  const std::string broken = write("a.c", "void f(void) { g(; h(; }");
  const std::string expected =
      tilewright({"compile", wrong}).err + tilewright({"compile", broken}).err;
  testing::internal::CaptureStderr();
  std::string found = render(Program::parse(read_file(wrong), {.file = wrong}).failure());
  EXPECT_FALSE(Program::parse_c(
      read_file(broken),
      {.file = broken, .on_diagnostic = [&](const Diagnostic& own) { found += render(own); }}));
  EXPECT_FALSE(Program::parse_c("", {.compiler_flags = {"--no-such-flag"}}));
  EXPECT_FALSE(Program::parse(kScale, {.target = "z80"}));
  EXPECT_FALSE(Program::parse(std::string(100, '\0')));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(found, expected);

  build::Kernel k("k");
  k.output("y) { }", kFloat, {1});
  EXPECT_EQ(k.program().failure().message, "expected a name, found 'y)?{?}'");
}

TEST_F(Api, NamesTheResultsOfStepsAndReadsSizesBack) {
  Program program = checked(Program::parse(kScale));
  const Names sizes = checked(program.apply("multisizes(y, i, 3)"));
  EXPECT_THAT(mapped(sizes,
                     [&](const std::string& name) {
                       return checked(program.value(name)).substitute({{"N", 13}}).offset();
                     }),
              ElementsAre(2, 3, 4));
  EXPECT_THAT(checked(program.apply("tile(y, i = 8)")), ElementsAre("tile1"));
  EXPECT_THAT(render(program.apply("parallel(tile2)").failure()),
              HasSubstr("<step>:1:10: error: 'tile2' is no handle"));
  checked(program.apply("parallel(tile1)"));
  EXPECT_EQ(checked(program.c()), optimized(kScale + checked(program.schedule())));
  checked(program.plan());
  EXPECT_EQ(checked(program.c()), optimized(kScale));
}

TEST_F(Api, SchedulesOneKernelOfSeveralForEachTarget) {
  const Options options{.target = "x86-64-v3,aarch64"};
  Program program = checked(
      Program::parse(kScale + std::string("kernel one() -> (y: i32[N]) { y[i] = 1 }"), options));
  EXPECT_THAT(program.kernels(), ElementsAre("scale", "one"));
  EXPECT_THAT(program.apply("vectorize(y, i)").failure().message,
              HasSubstr("name one of scale, one"));
  checked(program.apply("vectorize(y, i)", "one"));
  EXPECT_THAT(checked(program.schedule()),
              testing::EndsWith("schedule one for \"aarch64\" {\n  vectorize(y, i)\n}\n"));
}

TEST_F(Api, SchedulesAndLoadsCAndFollowsItsHeaders) {
  const std::string source =
      "#include \"factor.h\"\n" +
      region(
          "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) C[i][j] = FACTOR * (i + j);\n");
  for (const int factor : {3, 5}) {
    write("factor.h", "#define FACTOR " + std::to_string(factor));
    Program program = checked(Program::parse_c(source, {.file = path("a.c")}));
    checked(program.apply("tile(C, j = 2, i = 2)"));
    EXPECT_THAT(checked(program.c()), HasSubstr("tw_fixed(0, n, 2)"));
    const Function function = checked(program.load("f", {.cache = path("cache")}));
    std::array<double, 9> c{};
    reinterpret_cast<void (*)(int, int, int, void*, void*, void*)>(function.address())(
        3, 3, 1, nullptr, nullptr, c.data());
    EXPECT_EQ(c[5], factor * 3);
    EXPECT_THAT(function.call({}).failure().message, HasSubstr("through its address"));
  }
}

TEST_F(Api, SchedulesAndLoadsCxx) {
  const std::string source = R"(#include <vector>
    double unreachable() { return 1; }
    extern "C" double corner(int n) {
      std::vector<std::vector<double>> rows(n, std::vector<double>(n));
      #pragma scop
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) rows[i][j] = 3 * i + j;
      #pragma endscop
      return rows.at(n - 1).at(n - 2);
    })";
  Program program = checked(Program::parse_c(source, {.file = path("a.cpp")}));
  checked(program.apply("tile(rows, j = 2, i = 2)"));
  EXPECT_THAT(checked(program.c()), HasSubstr("tw_fixed(0, n, 2)"));
  const LoadOptions options{.cache = path("cache")};
  const Function function = checked(program.load("corner", options));
  EXPECT_EQ(reinterpret_cast<double (*)(int)>(function.address())(37), 3 * 36 + 35);
  EXPECT_THAT(program.load("unreachable", options).failure().message, HasSubstr("extern \"C\""));
}

// The planner gives up on the outer loop, whose inner nests then get tiles of their own.
TEST(Splicing, TakesInTheNestsOfARegionThatIsScheduledLater) {
  const std::string source = fmt::format(
      "void f(int m, int n, int k, double A[m][k], double B[k][n], double C[m][n]) {{\n"
      "for (int t = 0; t < m; t++)\n{}}}\n",
      kProduct);
  const auto refuse_the_outer = [](Kernel& tiled) {
    if (contains(statements_in(tiled.body).back().loops, "t")) fail("too deep");
  };
  driver::Options options{.machines = machines_for("aarch64"), .adjust = refuse_the_outer};
  std::vector<Diagnostic> diagnostics;
  auto translation = translated("f.c", source, options, diagnostics);
  if (!translation) FAIL();
  ASSERT_EQ(translation->findings.size(), 2);
  driver::Finding& outer = translation->findings.front();
  const std::string inner = "tw_" + translation->findings.back().region.name + "_tiled(";
  EXPECT_THAT(driver::print_c(*translation), HasSubstr(inner));

  outer.region.obstacle.reset();
  options.adjust = nullptr;
  driver::complete(*translation, options);
  const std::string code = driver::print_c(*translation);
  EXPECT_THAT(code, testing::AllOf(HasSubstr("tw_" + outer.region.name + "_tiled("),
                                   Not(HasSubstr(inner))));
  EXPECT_EQ(run_command({"gcc", "-fsyntax-only", "-xc", "-"}, code).err, "");
}

TEST_F(Api, LetsAProgramOutliveItsThread) {
  Program program =
      checked(std::async(std::launch::async, [] { return Program::parse(kScale); }).get());
  EXPECT_EQ(checked(program.c()), optimized(kScale));
}

TEST_F(Api, GeneratesAThousandKernelsInTheSameMemory) {
  const auto generate = [](int first, int end) {
    // The allocator counts a thread's caches as in use until it ends.
    std::async(std::launch::async, [&] {
      for (int number = first; number < end; ++number) {
        const std::string text = fmt::format(
            "kernel k{0}(x: f32[N{0}]) -> (y: f32[N{0}]) {{ y[i] = x[i] * {0} }}", number);
        EXPECT_TRUE(checked(Program::parse(text)).c());
      }
    }).get();
    return mallinfo2().uordblks;
  };
  const size_t before = generate(0, 100);
  EXPECT_LT(generate(100, 1100), before + 20'000);
}

}  // namespace
}  // namespace tilewright::test
