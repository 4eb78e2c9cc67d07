// `run` on .npy files, with values that were worked out by hand.
#include <cmath>

#include "harness/npy.h"
#include "interpreter/elements.h"
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

constexpr Type kFloat{Type::Kind::Float, 32};

std::string npy(Type type, const std::vector<int64_t>& shape, const std::vector<double>& values) {
  harness::HostArray array{type, shape, std::vector<std::byte>(values.size() * type.bytes())};
  harness::with_elements(type, array.bytes, [&]<typename Element>(std::span<Element> elements) {
    std::ranges::transform(values, elements.begin(),
                           [](double value) { return static_cast<Element>(value); });
  });
  return harness::to_npy(array);
}

class Run : public WithFiles {
 protected:
  Outcome attempt(const std::string& kernel, const std::string& x, Names more = {}) const {
    more.insert(more.begin(), {"run", write("k.tw", kernel), "--in", "x=" + write("x.npy", x),
                               "--out", "y=" + path("y.npy")});
    return tilewright(more);
  }

  // The result `y`, which the interpreter must give too.
  std::string result(const std::string& kernel, const std::string& x, Names more = {}) const {
    const Outcome compiled = attempt(kernel, x, more);
    if (compiled.status != 0) return compiled.err;
    harness::HostArray y = harness::parse_npy(read_file(path("y.npy")), "y.npy");
    more.emplace_back("--interpret");
    EXPECT_EQ(attempt(kernel, x, more).status, 0);
    EXPECT_EQ(harness::parse_npy(read_file(path("y.npy")), "y.npy").bytes, y.bytes);
    return y.type_text() + harness::with_elements(y.type, y.bytes, [](auto elements) {
             return fmt::format(" {}", fmt::join(elements, " "));
           });
  }
};

TEST_F(Run, PadsAsNumPyDoes) {
  const auto padded = [&](const std::string& mode) {
    return result(
        "kernel k(x: i32[N], a: index) -> (y: i32[N + a + 6]) { y = pad(x, low = [a], high = "
        "[6], " +
            mode + ") } schedule k { tile(y, d0 = 2) }",
        npy(kInt, {5}, {0, 1, 2, 3, 4}), {"--set", "a=3"});
  };
  EXPECT_EQ(padded("value = -7"), "i32[14] -7 -7 -7 0 1 2 3 4 -7 -7 -7 -7 -7 -7");
  EXPECT_EQ(padded("mode = edge"), "i32[14] 0 0 0 0 1 2 3 4 4 4 4 4 4 4");
  EXPECT_EQ(padded("mode = reflect"), "i32[14] 3 2 1 0 1 2 3 4 3 2 1 0 1 2");
  EXPECT_EQ(padded("mode = wrap"), "i32[14] 2 3 4 0 1 2 3 4 0 1 2 3 4 0");
}

TEST_F(Run, PacksWithAPermutation) {
  EXPECT_EQ(result("kernel k(x: i32[2, 3]) -> (y: i32[2, 2, 2]) { y = pack(x, tiles = [2], perm = "
                   "[1, 0], value = 9) }",
                   npy(kInt, {2, 3}, {1, 2, 3, 4, 5, 6})),
            "i32[2, 2, 2] 1 2 4 5 3 9 6 9");
}

TEST_F(Run, StartsReductionsFromTheirIdentity) {
  const std::string empty = npy(kFloat, {1, 0}, {});
  const auto reduced = [&](const std::string& word) {
    return result("kernel k(x: f32[M, N]) -> (y: f32[M]) { y[i] = " + word + "(j) x[i, j] }",
                  empty);
  };
  EXPECT_EQ(reduced("sum") + reduced("product") + reduced("maximum") + reduced("minimum"),
            "f32[1] 0f32[1] 1f32[1] -inff32[1] inf");
}

TEST_F(Run, KeepsANanInAnExtremumButNotInMax) {
  const std::string x = npy(kFloat, {3}, {5, std::nan(""), 1});
  const auto of = [&](const std::string& value) {
    return result("kernel k(x: f32[3]) -> (y: f32[]) { y[] = " + value + " }", x);
  };
  EXPECT_EQ(of("maximum(j) x[j]"), "f32[] nan");
  EXPECT_EQ(of("minimum(j) x[j]"), "f32[] nan");
  EXPECT_EQ(of("max(max(x[0], x[1]), x[2])"), "f32[] 1");
}

TEST_F(Run, DefinesEveryIntegerOperation) {
  EXPECT_EQ(
      result("kernel k(x: i32[N]) -> (y: i32[N]) { y[i] = x[i] + x[i] + -2147483648 / (x[i] - 1) }",
             npy(kInt, {3}, {2147483647, 1, 0})),
      "i32[3] -3 2 -2147483648");
  EXPECT_EQ(result("kernel k(x: f32[N]) -> (y: u8[N]) { y[i] = u8(x[i]) * 3 }",
                   npy(kFloat, {4}, {-5, 100.9, 300, NAN})),
            "u8[4] 0 44 253 0");
}

TEST_F(Run, SolvesShapesAndTakesStridesAndScalars) {
  EXPECT_EQ(result("kernel k(x: f32[2 * N + 1] strided, s: f32) -> (y: f32[N] strided) { y[i] = "
                   "x[2 * i + 1] * s }",
                   npy(kFloat, {5}, {1, 2, 3, 4, 5}), {"--set", "s=0.5,x_stride0=3,y_stride0=2"}),
            "f32[2] 1 2");
}

TEST_F(Run, ReadsOtherByteAndElementOrders) {
  const std::string copy = "kernel k(x: i16[M, N]) -> (y: i16[M, N]) { y[i, j] = x[i, j] }";
  const std::string file = npy({Type::Kind::Signed, 16}, {2, 3}, {1, 2, 3, 4, 5, 256});
  EXPECT_EQ(result(copy, replaced(file, "False", "True ")), "i16[2, 3] 1 3 5 2 4 256");
  EXPECT_EQ(result(copy, replaced(file, "<i2", ">i2")), "i16[2, 3] 256 512 768 1024 1280 1");
}

TEST_F(Run, NamesWhatIsWrongAndWritesNothing) {
  const std::string kernel =
      "kernel k(x: f32[N, N], a: index) -> (y: f32[N + a, N]) { y = pad(x, low = [a, 0], mode = "
      "edge) }";
  const std::string good = npy(kFloat, {1, 1}, {1});
  const auto expect_error = [&](const std::string& x, const Names& more,
                                const std::string& message) {
    const Outcome outcome = attempt(kernel, x, more);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(path("y.npy")));
  };
  const Names one = {"--set", "a=1"};
  expect_error(npy(kInt, {1, 1}, {1}), one,
               "x.npy: error: this is i32[1, 1], but 'x' is f32[N, N]");
  expect_error(npy(kFloat, {1, 2}, {1, 2}), one, "which here is f32[1, 1]");
  expect_error(good.substr(0, good.size() - 1), one, "cut off");
  expect_error(good.substr(0, 20), one, "cut off in its header");
  expect_error("1,2,3", one, "no .npy file");
  expect_error(npy(kFloat, {0, 0}, {}), one, "cannot pad an empty tensor");
  expect_error(good, {}, "add --set a=VALUE");
  expect_error(good, {"--set", "a=-1"}, "is negative");
  expect_error(good, {"--set", "a=1", "--out", "z=" + path("z.npy")}, "'z' is no result");
}

TEST_F(Run, ReordersAFloatSumOnlyWhenAllowed) {
  const std::string kernel =
      "kernel k(x: f32[N]) -> (y: f32[]) { y[] = sum(i) x[i] } schedule k { split_reduction(y, i, "
      "parts = 2) }";
  const std::string x = npy(kFloat, {4}, {1e8, 1, -1e8, 1});
  EXPECT_THAT(attempt(kernel, x).err, HasSubstr("--reassociate"));
  ASSERT_EQ(attempt(kernel, x, {"--reassociate"}).status, 0);
  EXPECT_EQ(read_file(path("y.npy")), npy(kFloat, {}, {2}));
}

}  // namespace
}  // namespace tilewright::test
