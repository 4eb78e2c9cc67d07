// The emitted function as a C program calls it.
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

class Calling : public WithFiles {
 protected:
  // What `statements` print, as the body of a main that is linked with the kernels.
  std::string run(const std::string& kernels, const std::string& statements,
                  const std::string& sanitizer = "-fsanitize=address,undefined") const {
    return output_of(optimized(kernels, {"--emit", "header"}) +
                         "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/resource.h>\n"
                         "int main(void) {\n" +
                         statements + "\n}\n",
                     {"gcc", "-O1", "-fopenmp", sanitizer, "-Wall", "-Wextra", "-Werror",
                      write("kernels.c", optimized(kernels))});
  }
};

TEST_F(Calling, HasSizesThenArgumentsThenResults) {
  const std::string header =
      optimized(read_file(in_project("tests/kernels/interface.tw")), {"--emit", "header"});
  EXPECT_THAT(replaced(header, "\n   ", ""),
              HasSubstr("int framed(int64_t H, int64_t W, const int32_t *x, int64_t top, int64_t "
                        "right, int64_t t, int32_t *y);"));
  const std::string names =
      write("names.h",
            optimized(read_file(in_project("tests/kernels/arguments.tw")), {"--emit", "header"}));
  EXPECT_EQ(run_command({"g++", "-fsyntax-only", "-Wall", "-x", "c++", names}).err, "");
}

TEST_F(Calling, PadsAnEmptySourceAndRefusesBadSizes) {
  EXPECT_EQ(run(read_file(in_project("tests/kernels/interface.tw")), R"(
    int32_t y[10] = {0}, x[1] = {5};
    printf("%d ", framed(1, 1, x, -1, 0, 1, y));
    printf("%d ", framed(1, 1, x, 0, 0, 0, y));
    printf("%d ", framed(-1, 1, x, 2, 0, 1, y));
    printf("%d ", framed(1LL << 39, 1LL << 39, x, 0, 0, 1, y));
    printf("%d %d; ", framed(1, 1, y, 0, 0, 1, y), y[0]);
    printf("%d:", framed(0, 0, NULL, 5, 2, 3, y));
    for (int n = 0; n < 10; n++) printf(" %d", y[n]);)"),
            "1 1 1 1 3 0; 0: 7 7 8 8 9 9 10 10 11 11");
}

TEST_F(Calling, TestsTheDivisorBeforeItWrites) {
  EXPECT_EQ(run("kernel k(x: i32[N]) -> (y: i32[N]) { y[i] = x[i] + 1 } schedule k { tile(y, i = "
                "multisize(8, divisor = 8)) }",
                R"(
    int32_t x[16] = {0}, y[16] = {0};
    for (int n = 0; n < 4; n++) {
      const int status = k((int[]){15, 5, 0, 16}[n], x, y);
      printf("%d%d ", status, y[0]);
    })"),
            "10 10 00 01 ");
}

TEST_F(Calling, RefusesADivisorBelowOneInAnyIndex) {
  EXPECT_EQ(run(R"(
    kernel shape(x: i32[N], d: index) -> (y: i32[N / d]) { y[i] = 1 }
    kernel range(x: i32[N], d: index) -> (y: i32[]) { y[] = sum(r < ceildiv(N, d * d)) 1 }
    kernel amount(x: i32[N], d: index) -> (y: i32[]) {
      let p = pad(x, low = [N % d])
      y[] = sum(i) p[i]
    }
    kernel tiles(x: i32[N], d: index) -> (y: i32[N]) { y[i] = 1 }
    schedule tiles { tile(y, i = max(8 / d, 1)) })",
                R"(
    int (*const kernels[])(int64_t, const int32_t *, int64_t, int32_t *) = {shape, range, amount, tiles};
    for (int n = 0; n < 4; n++) {
      int32_t x[4] = {1}, y[4] = {0};
      const int status = kernels[n](4, x, 0, y);
      printf("%d%d", status, y[0]);
      printf("%d", kernels[n](4, x, -2, y));
      printf("%d", kernels[n](4, x, 2, y));
      printf("%d ", y[0]);
    })"),
            "10101 10001 10101 10101 ");
}

TEST_F(Calling, MayHaveTheNameOfAHelper) {
  EXPECT_EQ(run("kernel count(x: i32[M, N]) -> (rows: i32[M]) { rows[i] = sum(j) x[i, j] }", R"(
    const int x[2] = {3, 4};
    int rows = 0;
    count(1, 2, x, &rows);
    printf("%d", rows);)"),
            "7");
}

TEST_F(Calling, TakesAWorkspace) {
  EXPECT_EQ(run(read_file(in_project("samples/matmul.tw")), R"(
    const float a[2] = {1, 2}, b[2] = {3, 4};
    float c[4] = {0};
    const size_t bytes = matmul_workspace_size(2, 1, 2);
    char *memory = malloc(bytes + 1);
    printf("%d ", matmul_with_workspace(2, 1, 2, a, b, c, memory, bytes - 1));
    printf("%g ", c[3]);
    printf("%d ", matmul_with_workspace(2, 1, 2, a, b, c, memory + 1, bytes));
    printf("%g", c[3]);
    free(memory);)"),
            "2 0 0 8");
}

TEST_F(Calling, HasAWorkspaceForEitherRangeOfBytes) {
  EXPECT_EQ(run("kernel k(a: u8[M, K], b: i8[K, N]) -> (c: i32[M, N]) { c[i, j] = sum(p) i32(a[i, "
                "p]) * i32(b[p, j]) }",
                R"(
    static uint8_t a[50 * 70];
    static int8_t b[70 * 60];
    static int32_t c[50 * 60];
    const size_t bytes = k_workspace_size(50, 70, 60);
    void *memory = malloc(bytes);
    for (int weight = -64; weight >= -128; weight -= 64) {
      __builtin_memset(a, 255, sizeof a), __builtin_memset(b, weight, sizeof b);
      const int status = k_with_workspace(50, 70, 60, a, b, c, memory, bytes);
      printf("%d %d ", status, c[50 * 60 - 1] / (255 * 70));
    }
    free(memory);)"),
            "0 -64 0 -128 ");
}

TEST_F(Calling, ComputesOneTileIntoTheCallersBuffer) {
  EXPECT_EQ(run("kernel k(x: i32[N]) -> (y: i32[N, N]) { y[i, j] = x[i] * 10 + i32(j) } schedule k "
                "{ select_tile(y, i, j) }",
                R"(
    const int32_t x[4] = {1, 2, 3, 4};
    int32_t tile[2];
    const int status = k(4, x, 2, 3, 1, 3, tile);
    printf("%d %d %d %d", status, tile[0], tile[1], k(4, x, 2, 5, 0, 0, tile));)"),
            "0 31 32 1");
}

TEST_F(Calling, NeverBuildsAHugePad) {
  const std::string kernel = R"(kernel k(x: f32[4, 5]) -> (y: f32[30004]) {
    let p = pad(x, low = [15000, 15000], high = [15000, 15000], value = 1)
    y[i] = sum(j) p[i, j] })";
  for (const std::string schedule :
       {"", "schedule k { let t = tile(y, i = 16) fuse(p, into = t) parallel(t) }"}) {
    EXPECT_EQ(run(kernel + schedule, R"(
      static float x[20] = {7}, y[30004];
      setrlimit(RLIMIT_DATA, &(struct rlimit){1 << 30, 1 << 30});
      extern void omp_set_num_threads(int);
      omp_set_num_threads(2);
      const int status = k(x, y);
      printf("%d %g %g %g %d", status, y[0], y[15000], y[15001], k_workspace_size() < 8000000);)",
                  "-O2"),
              "0 30005 30007 30000 1");
  }
}

// Tiles by count have no bound of their own, and their buffers must take that of the range.
TEST_F(Calling, NeedsNoMoreScratchForCountedTilesThanForAll) {
  EXPECT_EQ(output_of(optimized(R"(
    kernel k(x: i32[M, N]) -> (y: i32[M, N]) {
      let p = pad(x, low = [1, 1], value = 3)
      y[i, j] = p[i, j]
    }
    schedule k {
      let tiles = tile(y, i = count(threads), j = count(threads))
      fuse(p, into = tiles)
      parallel(tiles)
    })") + R"(
    #include <stdio.h>
    int main(void) {
      int32_t x[4] = {7, 8, 9, 10}, y[4];
      printf("%d ", k(2, 2, x, y));
      printf("%d %d", y[0], y[3]);
    })"),
            "0 3 7");
}

}  // namespace
}  // namespace tilewright::test
