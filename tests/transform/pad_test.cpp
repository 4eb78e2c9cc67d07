// Worked values for pushing a pad through a slice.
#include "ir/ops/pad.h"

#include "ir/kernel/print.h"
#include "kernels.h"
#include "support.h"
#include "support/error.h"

namespace tilewright::test {
namespace {

std::shared_ptr<const Pad> pad_of(const std::string& low, const std::string& rest = "value = 0") {
  const Kernel kernel =
      kernel_of(fmt::format("kernel k(x: f32[4, 5]) -> (y: f32[1]) {{ let p = pad(x, low = [{}], "
                            "high = [7, 8], {}) y[i] = p[0, 0] }}",
                            low, rest));
  return std::dynamic_pointer_cast<const Pad>(ops_in(kernel.body).front());
}

OpPtr tile_of(const Op& pad, int64_t top, int64_t left, int64_t rows, int64_t columns) {
  return checked(pad.tile({{"d0", Range{top, top + rows}}, {"d1", Range{left, left + columns}}}))
      .ops.front();
}

TEST(PadTile, IsAPadOfASlice) {
  const auto pushed = [](const char* low, int64_t top, int64_t left, int64_t rows,
                         int64_t columns) {
    const std::string text = tile_of(*pad_of(low), top, left, rows, columns)->text();
    return text.substr(text.find("(x") + 2, text.find(", value") - text.find("(x") - 2);
  };
  EXPECT_EQ(pushed("0, 0", 1, 2, 2, 1), "[1, 2][2, 1], low = [0, 0], high = [0, 0]");
  EXPECT_EQ(pushed("0, 0", 2, 4, 3, 4), "[2, 4][2, 1], low = [0, 0], high = [1, 3]");
  EXPECT_EQ(pushed("0, 0", 4, 5, 2, 4), "[4, 5][0, 0], low = [0, 0], high = [2, 4]");
  EXPECT_EQ(pushed("3, 7", 1, 3, 2, 3), "[0, 0][0, 0], low = [2, 3], high = [0, 0]");
  EXPECT_EQ(pushed("3, 7", 2, 4, 3, 4), "[0, 0][2, 1], low = [1, 3], high = [0, 0]");
  EXPECT_EQ(pushed("3, 7", 0, 0, 14, 20), "[0, 0][4, 5], low = [3, 7], high = [7, 8]");
}

TEST(PadTile, KeepsOnlyTheLiveBranchOfAKnownGuard) {
  const auto guarded = pad_of("3, 7")->with_guard();
  const auto live = [](const OpPtr& tile) {
    const std::vector<Piece> pieces = tile->pieces([](const std::string& hint) { return hint; });
    return std::ranges::count_if(pieces, [](const Piece& piece) { return piece.condition != 0; });
  };
  EXPECT_EQ(tile_of(*guarded, 1, 3, 2, 3)->text(), "p[1, 3][2, 3] = fill(value = 0.0)");
  EXPECT_EQ(live(tile_of(*guarded, 1, 3, 2, 3)), 1);
  EXPECT_THAT(tile_of(*guarded, 2, 4, 3, 4)->text(), Not(HasSubstr("guard")));
  const std::string padding =
      "kernel k(x: f32[4, 5]) -> (y: f32[9, 5]) { y = pad(x, low = [5, 0]) }";
  EXPECT_THAT(print(kernel_of(padding, "tile(y, d0 = 2, guard = true)")), HasSubstr(", guard)"));
  EXPECT_THAT(print(kernel_of(padding, "tile(y, d0 = 2)")), Not(HasSubstr("guard")));
}

TEST(PadTile, ReadsDataInThePaddingOfAMode) {
  // Columns 0 to 4, reflected with low 3, start 3, 2, 1.
  const Range columns =
      tile_of(*pad_of("0, 3", "mode = reflect"), 0, 0, 1, 2)->operands().front().ranges[1];
  EXPECT_LE(columns.begin.offset(), 2);
  EXPECT_EQ(columns.end.offset(), 4);
  for (const std::string mode : {"edge", "reflect", "wrap"}) {
    EXPECT_EQ(tile_of(*pad_of("3, 7", "mode = " + mode), 4, 8, 2, 3)->operands().front().text(),
              "x[1, 1][2, 3]");
  }
}

TEST(PadOfNothing, FoldsUnlessItIsMarked) {
  const auto ir = [](const std::string& flag) {
    return print(
        kernel_of("kernel k(x: f32[N]) -> (y: f32[N]) { let p = pad(x, low = [0], high = [0]" +
                      flag + ") y[i] = p[i] }",
                  "let t = tile(y, i = 4) fuse(p, into = t)"));
  };
  EXPECT_THAT(ir(""), Not(HasSubstr("buffer")));
  EXPECT_THAT(ir(", nofold = true"), HasSubstr("buffer p: f32[min(4, N) from i0]\n"));
}

TEST(FusedPad, IsOneTileLargeAndReadsInteriorTilesInPlace) {
  const Kernel kernel = kernel_of(
      "kernel k(x: f32[58, 1]) -> (y: f32[64, 128]) { let p = pad(x, high = [6, 127]) y[i, j] = "
      "p[i, j] + 1 }",
      "let t = tile(y, i = 16, j = 32) fuse(p, into = t)");
  EXPECT_THAT(kernel.body.buffers, testing::IsEmpty());
  EXPECT_THAT(print(kernel), HasSubstr("buffer p: f32[16 from i0, 32 from j0]\n"));
  EXPECT_THAT(print(kernel_of("kernel k(x: f32[N]) -> (y: f32[N]) { let p = pad(x, low = [1], high "
                              "= [1], mode = wrap) y[i] = p[i] + p[i + 2] }",
                              "let t = tile(y, i = 16) fuse(p, into = t)")),
              HasSubstr("or x itself where"));
}

}  // namespace
}  // namespace tilewright::test
