// The tiles and dependences that `explain --html` draws.
#include "kernels.h"
#include "report/tile_map.h"
#include "support.h"

namespace tilewright::test {
namespace {

using report::TileMap;
using Fill = TileMap::Tile::Fill;
using testing::ElementsAre;

class Pictures : public WithFiles {
 protected:
  std::vector<TileMap> maps_of(const std::string& file, const std::string& text,
                               const Sizes& sizes) {
    std::vector<Diagnostic> diagnostics;
    const auto translation = translated(
        file, text, {.machines = with_choices(machines_for("aarch64"), "tiles", true, "any")},
        diagnostics);
    if (!translation) return {};
    const harness::Subject subject = harness::subjects_of(*translation, {}).at(0);
    const poly::InContext in_context(subject.context);
    std::vector<TileMap> maps = report::map_tiles(subject.tiled, sizes);
    flows = report::flows_of(subject.untiled, maps.at(0));
    return maps;
  }

  report::Flows flows;
};

TEST_F(Pictures, ShowMultiSizeTilesAndThoseInThePadding) {
  const std::vector<TileMap> maps = maps_of("a.tw", R"(
    kernel k(x: f32[N]) -> (y: f32[N + 7]) {
      let p = pad(x, low = [7], high = [0], value = 0)
      y[i] = p[i] + 1
    }
    schedule k {
      let tiles = tile(y, i = multisize(6))
      fuse(p, into = tiles)
    })",
                                            {{"N", 7}});
  ASSERT_EQ(maps.size(), 2U);
  const std::vector<TileMap::Tile>& tiles = maps[1].levels.at(0).tiles;
  EXPECT_THAT(mapped(tiles, [](const TileMap::Tile& own) { return own.box[1].end; }),
              ElementsAre(4, 9, 14));
  EXPECT_THAT(mapped(tiles, &TileMap::Tile::fill),
              ElementsAre(Fill::Empty, Fill::Partial, Fill::Full));
}

TEST_F(Pictures, ShowSkewedTilesAndDependences) {
  const std::vector<TileMap> maps = maps_of("a.c", R"(void f(int steps, int n, float a[2][n]) {
      for (int t = 0; t < steps; t++)
        for (int i = 1; i < n - 1; i++) a[(t + 1) % 2][i] = a[t % 2][i - 1] + a[t % 2][i + 1];
    })",
                                            {{"steps", 512}, {"n", 20000}});
  const TileMap::Level& level = maps.at(0).levels.at(0);
  EXPECT_EQ(level.threads, "as a wavefront");
  EXPECT_THAT(mapped(level.tiles, &TileMap::Tile::fill),
              testing::IsSupersetOf({Fill::Full, Fill::Partial}));
  EXPECT_THAT(flows.steps, testing::UnorderedElementsAre(std::pair(1, -1), std::pair(1, 1)));
}

TEST_F(Pictures, StandBesideTheSourceAsText) {
  const std::string source = region(std::string("/* </pre><script> é */\r\n") + kProduct);
  const Outcome outcome = tilewright({"explain", write("<i>.c", source), "--html", path("a.html")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::string page = read_file(path("a.html"));
  for (const char* part : {"&lt;/pre&gt;&lt;script&gt; é", "Generated code", "<svg", "&lt;i&gt;.c"})
    EXPECT_THAT(page, HasSubstr(part));
  EXPECT_THAT(page, Not(HasSubstr("<script")));
}

}  // namespace
}  // namespace tilewright::test
