// Worked values for the ways to cut a range, and the verifier of tiled loops.
#include "ir/analysis/verifier.h"
#include "ir/kernel/print.h"
#include "kernels.h"
#include "support.h"
#include "support/error.h"
#include "tilewright/multisize.h"

namespace tilewright::test {
namespace {

using testing::ElementsAre;

std::string doubling(const std::string& shape) {
  return fmt::format("kernel k(x: f32[{0}], t: index) -> (y: f32[{0}]) {{ y[i, j] = x[i, j] * 2 }}",
                     shape);
}

// `size x count` for each iterator of each loop nest.
Names tile_shapes(const Kernel& kernel) {
  return mapped(top_loops(kernel), [](const TiledLoop& loop) {
    return joined(mapped(loop.iterators,
                         [](const TileIterator& iterator) {
                           const Index size = iterator.tile.range.extent();
                           return size.text() + "x" +
                                  floor_div(iterator.whole.range.extent(), size).text();
                         }),
                  " ");
  });
}

TEST(MultiSize, GivesTheWorkedValues) {
  // Extent, target, divisor; low and its count, high and its count, and the split.
  const std::vector<std::vector<int64_t>> rows = {
      {13, 3, 1, 2, 2, 3, 3, 4},      {10, 3, 1, 2, 2, 3, 2, 4},     {34, 10, 1, 8, 2, 9, 2, 16},
      {12, 4, 1, 4, 3, 5, 0, 12},     {54, 12, 2, 10, 3, 12, 2, 30}, {104, 32, 8, 24, 3, 32, 1, 72},
      {104, 27, 8, 24, 3, 32, 1, 72}, {0, 4, 1, 0, 0, 1, 0, 0}};
  for (const std::vector<int64_t>& row : rows) {
    const auto values = [&](const Index& extent) {
      const MultiSize sizes = checked(multisize(extent, row[1], {row[2]}));
      return mapped(
          std::vector{sizes.low, sizes.low_count, sizes.high, sizes.high_count, sizes.split},
          [&](const Index& value) {
            return value.substitute({{"n", row[0]}}).constant().value_or(-1);
          });
    };
    EXPECT_EQ(values(row[0]), std::vector(row.begin() + 3, row.end()));
    EXPECT_EQ(values(Index::variable("n")), values(row[0]));
  }
}

TEST(MultiSize, RefusesWhatHasNoCover) {
  EXPECT_THAT(multisize(15, 8, {8}).failure().message, HasSubstr("does not divide"));
  EXPECT_FALSE(multisize(5, 8, {8}));
  EXPECT_FALSE(multisize(8, 0));
  EXPECT_FALSE(multisize(8, 4, {0}));
  EXPECT_THAT(multisize(Index::variable("n"), 4, {.must_be_constant = true}).failure().message,
              HasSubstr("run-time value"));
  EXPECT_THAT(refusal_of(doubling("15, 5"), "tile(y, i = multisize(8, divisor = 8))"),
              HasSubstr("does not divide"));
}

TEST(MultiSize, MakesOneNestForEachShape) {
  EXPECT_THAT(
      tile_shapes(kernel_of(doubling("10, 34"), "tile(y, i = multisize(3), j = multisize(10))")),
      ElementsAre("2x2 8x2", "2x2 9x2", "3x2 8x2", "3x2 9x2"));
  EXPECT_THAT(tile_shapes(kernel_of(doubling("0, 34"), "tile(y, i = multisize(3))")),
              ElementsAre());
  EXPECT_THAT(tile_shapes(kernel_of(doubling("15, 5"),
                                    "tile(y, i = multisize(8, divisor = 8, remainder = true))")),
              ElementsAre("8x1", "7x1"));
  EXPECT_THAT(tile_shapes(kernel_of(doubling("15, 5"),
                                    "tile(y, j = multisize(8, divisor = 8, remainder = true))")),
              ElementsAre("5x1"));
}

TEST(MultiSize, CanBeReadByASchedule) {
  const std::string steps =
      "let (low, high, point) = multisizes(y, i, 3, constant = true) split(y, i, at = point) "
      "tile(y, i = [low, high])";
  EXPECT_THAT(tile_shapes(kernel_of(doubling("13, 5"), steps)), ElementsAre("2x2", "3x3"));
  EXPECT_THAT(refusal_of(doubling("M, 5"), steps), HasSubstr("'M' is a run-time value"));
  EXPECT_THAT(refusal_of(doubling("13, 5"), "tile(y, i = multisize(3)) tile(y, j = [1, 2, 3])"),
              HasSubstr("3 sizes for 2 ops"));
}

TEST(Descending, EndsInPowersOfTwo) {
  EXPECT_THAT(tile_shapes(kernel_of(doubling("25, 1"), "tile(y, i = descending(9))")),
              ElementsAre("9x2", "4x1", "2x1", "1x1"));
}

TEST(Split, ClampsItsPointAndListsIterators) {
  const auto parts = [](const std::string& at) {
    return mapped(ops_in(kernel_of(doubling("10, 3"), "split(y, i, at = " + at + ")").body),
                  [](const OpPtr& op) { return op->span("i").range.text(); });
  };
  EXPECT_THAT(parts("4"), ElementsAre("[0, 4)", "[4, 10)"));
  EXPECT_THAT(parts("42"), ElementsAre("[0, 10)"));
  EXPECT_THAT(parts("-1"), ElementsAre("[0, 10)"));
  EXPECT_THAT(refusal_of(doubling("10, 3"), "split(y, k, at = 2)"), HasSubstr("which has i, j"));
}

TEST(Halo, GrowsWithStrideAndDilation) {
  for (const int stride : {1, 2, 3}) {
    for (const int dilation : {1, 2, 5}) {
      const Kernel kernel =
          kernel_of(fmt::format("kernel k(x: f32[200], w: f32[3]) -> (y: f32[32]) {{ y[i] = sum(r) "
                                "x[{} * i + {} * r] * w[r] }}",
                                stride, dilation),
                    "tile(y, i = 8)");
      const std::vector<Slice> read = ops_in(kernel.body).front()->operands();
      EXPECT_EQ(std::ranges::find(read, "x", &Slice::tensor)->ranges[0].extent().constant(),
                (7 * stride) + (2 * dilation) + 1);
    }
  }
}

TEST(Unpack, ReadsTheBlocksThatATileTouches) {
  const OpPtr unpack =
      ops_in(kernel_of("kernel k(b: f32[4, 8]) -> (y: f32[32]) { y = unpack(b) }").body).front();
  const OpPtr tile = checked(unpack->tile({{"d0", Range{15, 30}}})).ops.front();
  EXPECT_EQ(tile->operands().front().text(), "b[1, 0][3, 8]");
  const Piece walk = tile->pieces([](const std::string& hint) { return hint; }).front();
  EXPECT_EQ(walk.loops[1].range.begin.substitute({{"d0", 1}}).constant(), 7);
}

TEST(Reductions, KeepTheirOrderUnlessItCannotMatter) {
  const auto window = [](const char* type) {
    return fmt::format(
        "kernel k(x: {0}[N, 3, 3, C]) -> (y: {0}[N]) {{ y[n] = sum(r, s, c) x[n, r, s, c] }}",
        type);
  };
  const std::string message = refusal_of(window("f32"), "\ntile(y, c = 8)");
  EXPECT_THAT(message, testing::StartsWith("s.tws:2:1: error: "));
  EXPECT_THAT(
      message,
      testing::ContainsRegex(
          R"(of y\[n\] at \(n = 0, r = 0, s = 0, c = 1\) must come before the \w+ of y\[n\] at \(n = 0, r = 0, s = 1, c = 0\))"));
  EXPECT_THAT(message, HasSubstr("--reassociate"));
  EXPECT_EQ(refusal_of(window("i32"), "tile(y, c = 8)"), "accepted");
  EXPECT_THAT(refusal_of(window("f32"), "tile(y, r = 2) pad_tile(y, r)"),
              HasSubstr("--reassociate"));
}

TEST(TiledLoops, ListTheirTensorsAndAllocateNothing) {
  const std::string ir =
      print(kernel_of("kernel k(a: f32[M, K], b: f32[K, N], unused: f32[M]) -> (c: f32[M, N]) { "
                      "c[i, j] = sum(k) a[i, k] * b[k, j] }",
                      "tile(c, i = 8, k = 4)"));
  EXPECT_THAT(ir, HasSubstr("tiled loop in(a, b) out(c)\n      parallel i:"));
  EXPECT_THAT(ir, HasSubstr("reduction k:"));
  EXPECT_THAT(ir, HasSubstr("yield c[i0, 0][i0_end - i0, N]"));
  EXPECT_THAT(ir, Not(HasSubstr("buffer")));
}

TEST(TiledLoops, DropWhatIsUnused) {
  const Kernel kernel = kernel_of(R"(kernel k(x: f32[N], z: f32[N]) -> (y: f32[N]) {
    let dead: f32[N]  let spare: f32[N]
    dead[i] = z[i]
    spare[i], y[i] = x[i] + 1, x[i] * 2 })",
                                  "tile(dead, i = 4) tile(y, i = 4)");
  ASSERT_EQ(kernel.body.nodes.size(), 1);
  EXPECT_THAT(top_loops(kernel).front().inputs, ElementsAre("x"));
  EXPECT_THAT(top_loops(kernel).front().outputs, ElementsAre("y"));
  EXPECT_THAT(kernel.body.buffers, testing::IsEmpty());
}

TEST(Verifier, RejectsBrokenYields) {
  const Kernel kernel =
      kernel_of("kernel k(x: f32[M], n: i32[M]) -> (y: f32[M]) { y[i] = x[i] }", "tile(y, i = 4)");
  const auto verdict = [&](const std::function<void(TiledLoop&, Yield&)>& damage) -> std::string {
    TiledLoop loop = top_loops(kernel).front();
    damage(loop, loop.yields.front());
    try {
      verify(kernel, loop);
      return "accepted";
    } catch (const Error& error) {
      return error.what();
    }
  };
  const auto widen = [](Slice& slice) { slice.ranges[0].end = slice.ranges[0].end + 1; };
  EXPECT_EQ(verdict([](TiledLoop&, Yield&) {}), "accepted");
  EXPECT_THAT(verdict([](TiledLoop& loop, Yield&) { loop.yields.clear(); }),
              HasSubstr("0 yields for 1 outputs"));
  EXPECT_THAT(verdict([](TiledLoop&, Yield& yield) { yield.value.tensor = "n"; }),
              HasSubstr("the type of 'y'"));
  EXPECT_THAT(verdict([&](TiledLoop&, Yield& yield) { widen(yield.value); }),
              HasSubstr("the shape of its slice"));
  EXPECT_THAT(verdict([](TiledLoop&, Yield& yield) { yield.into.tensor = "x"; }),
              HasSubstr("yields into 'x'"));
  EXPECT_THAT(verdict([&](TiledLoop&, Yield& yield) {
                widen(yield.value);
                widen(yield.into);
              }),
              HasSubstr("overlap"));
}

}  // namespace
}  // namespace tilewright::test
