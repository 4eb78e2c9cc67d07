// What fusion leaves. regions_test.cpp runs the same kernels.
#include "driver/pipeline.h"
#include "frontend/text/kernels.h"
#include "kernels.h"
#include "support.h"

namespace tilewright::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

Kernel fused(const std::string& name) {
  const std::string file = in_project("tests/kernels/fusion.tw");
  std::vector<Diagnostic> diagnostics;
  const text::FileSyntax syntax = text::parse_file(file, read_file(file));
  for (const text::KernelSyntax& kernel : syntax.kernels) {
    if (kernel.name.text != name) continue;
    return driver::make_versions(
               text::build_kernel(kernel, syntax, {}, diagnostics),
               {.machines = machines_for("aarch64"), .schedules = syntax.schedules})
        .front()
        .kernel;
  }
  throw std::logic_error("no kernel " + name);
}

Names buffer_shapes(const Kernel& kernel) {
  return mapped(top_loops(kernel).at(0).body.buffers, [&](const Buffer& buffer) {
    return buffer.name + ": " + joined(mapped(storage_of(kernel, buffer).shape(), &Index::text));
  });
}

TEST(Fusion, PutsAnInitializerOutsideTheReductionTiles) {
  const Kernel kernel = fused("fill_into_product");
  ASSERT_EQ(top_loops(kernel).size(), kernel.body.nodes.size());
  const TiledLoop loop = top_loops(kernel).front();
  EXPECT_THAT(mapped(loop.iterators, &TileIterator::name), ElementsAre("i", "j"));
  EXPECT_TRUE(answers_to(ops_in(loop.body).front(), "c.init"));
  EXPECT_THAT(mapped(loop.body.nodes.back().loop()->iterators, &TileIterator::name),
              ElementsAre("k"));
}

TEST(Fusion, LeavesOnlyTileSizedBuffers) {
  const std::map<std::string, Names> expected = {
      {"chain", {"ab: min(6, M), L", "abc: min(6, M), N"}},
      {"dropped_dimension", {"squares: 1, min(4, M), min(8, N)"}},
      {"second_result", {"low: min(5, M)", "high: min(5, M)"}},
      {"consumer", {"c: min(8, M), min(16, N)"}},
      {"listed", {"scaled: min(3, M), min(8, N)", "halved: min(3, M), min(8, N)"}},
      {"read_twice", {"mixed: min(4, N), min(6, N)", "mixed_2: min(6, N), min(4, N)"}},
      {"packed_after", {"negated: 8, 4"}},
      {"unpacked_after", {"blocks: 2, 8"}},
      {"promoted_result", {"y_promoted: min(5, M), min(7, N)"}},
      {"unaligned_blocks", {"plain: min(15, N)", "blocks: min(3, ceildiv(N, 8)), 8"}}};
  for (const auto& [name, shapes] : expected) {
    const Kernel kernel = fused(name);
    EXPECT_EQ(kernel.body.nodes.size(), 1) << name;
    EXPECT_THAT(kernel.body.buffers, IsEmpty()) << name;
    EXPECT_THAT(buffer_shapes(kernel), testing::UnorderedElementsAreArray(shapes));
  }
}

TEST(Fusion, YieldsAProducerThatIsNeededAfterwards) {
  const Kernel kernel = fused("needed_afterwards");
  EXPECT_EQ(kernel.body.nodes.size(), top_loops(kernel).size() + 1);
  for (const TiledLoop& loop : top_loops(kernel))
    EXPECT_THAT(loop.outputs, UnorderedElementsAre("y", "e"));
}

TEST(Fusion, ExplainsWhatItCannotDo) {
  const std::string blur = R"(kernel k(x: f32[N + 2]) -> (y: f32[N]) {
    let a: f32[N + 2]  let b: f32[N + 2]
    a[i] = x[i] * 2
    b[i] = a[i] + 1
    y[i] = b[i] + b[i + 2] + a[i + 1] })";
  EXPECT_THAT(refusal_of(blur, "let t = tile(b, i = 4) fuse(y, into = t)"),
              HasSubstr("but a tile gives only b[i0]"));
  EXPECT_THAT(refusal_of(blur, "let t = tile(y, i = 4) fuse(a, into = t) fuse(b, into = t)"),
              HasSubstr("fuse 'b', which reads it, first"));
  EXPECT_THAT(refusal_of(blur, "tile(b, i = 2) let t = tile(y, i = 4) fuse(b, into = t)"),
              HasSubstr("tiled or split already"));
  EXPECT_THAT(refusal_of("kernel k(x: f32[N]) -> (y: f32[]) { y[] = sum(i) x[i] }",
                         "let t = tile(y, i = 4) fuse(y.init, into = t)"),
              HasSubstr("outside its reduction's tile loop"));
}

TEST(Fusion, RefusesAProducerWhoseOperandIsInItsOwnTiles) {
  EXPECT_THAT(refusal_of(R"(kernel f(x: f32[N], t: index) -> (y: f32[N + 2]) {
                  let p = pad(x, low = [1], high = [1], mode = edge)
                  let q = pack(p, tiles = [8], dims = [0], value = 0)
                  let r = unpack(q, dims = [0], shape = [N + 2])
                  y[i] = r[i] * 2
                })",
                         "let outer = tile(y, i = 50) fuse(r, into = outer) fuse(q, into = outer) "
                         "let own = tile(q, d1 = multisize(t)) fuse(p, into = own) "
                         "let inner = tile(y, i = 5) fuse(r, into = inner) fuse(q, into = inner)"),
              HasSubstr("'p' is fused into the tiles of 'q' already"));
}

}  // namespace
}  // namespace tilewright::test
