// The sample op from outside the library, through the public interface.
#include "running_extremes.h"
#include "support.h"
#include "support/error.h"
#include "tilewright/program.h"

namespace tilewright::test {
namespace {

constexpr const char* kKernel = R"(kernel k(x: i32[M, N]) -> (y: i32[M, N]) {
  let doubled: i32[M, N]
  doubled[i, j] = 2 * x[i, j]
  let (least, greatest) = running_extremes(doubled)
  y[i, j] = greatest[i, j] + 1
})";

constexpr const char* kMain = R"(
#include <stdio.h>
int main(void) {
  static int32_t x[37 * 37], y[37 * 37];
  const int sizes[] = {0, 1, 7, 37};
  int wrong = 0;
  for (int n = 0; n < 37 * 37; n++) x[n] = n * 7919 % 1009;
  for (int s = 0; s < 16; s++) {
    const int rows = sizes[s / 4], columns = sizes[s % 4];
    wrong += k(rows, columns, x, y);
    for (int i = 0; i < rows; i++)
      for (int j = 0, best = 0; j < columns; j++) {
        if (x[i * columns + j] > best) best = x[i * columns + j];
        wrong += y[i * columns + j] != 2 * best + 1;
      }
  }
  printf("%d wrong", wrong);
}
)";

class OutsideOp : public WithFiles {
 protected:
  static Program parsed() {
    return checked(
        Program::parse(kKernel, {.ops = {{"running_extremes", sample::running_extremes}}}));
  }

  void expect_right(const Program& program) const {
    EXPECT_EQ(output_of(checked(program.c()) + kMain,
                        {"gcc", "-fopenmp", "-fsanitize=address,undefined"}),
              "0 wrong")
        << checked(program.ir());
  }
};

TEST_F(OutsideOp, IsTiledSplitAndFused) {
  for (const Names& steps :
       {Names{"let t = tile(greatest, row = multisize(4), column = 5)", "parallel(t)"},
        Names{"let (a, b) = split(least, column, at = 3)", "tile(b, row = count(3))"},
        Names{"let t = tile(y, i = 4, j = 8)", "fuse(greatest, into = t)",
              "fuse(doubled, into = t)", "parallel(t)"},
        Names{"let t = tile(least, row = 4)", "fuse(doubled, into = t)", "fuse(y, into = t)"}}) {
    Program program = parsed();
    for (const std::string& step : steps) checked(program.apply(step));
    expect_right(program);
  }
}

TEST_F(OutsideOp, IsPlanned) {
  Program program = parsed();
  checked(program.plan());
  EXPECT_THAT(checked(program.ir()), HasSubstr("on threads"));
  expect_right(program);
}

TEST_F(OutsideOp, IsTakenAtItsWordAndARefusalChangesNothing) {
  Program program = parsed();
  checked(program.apply("let t = tile(least, column = 4)"));
  const std::string before = checked(program.ir());
  EXPECT_THAT(program.apply("parallel(t)").failure().message,
              HasSubstr("'column' must run in order"));
  EXPECT_FALSE(program.apply("tile(y, i = 2, q = 2)"));
  EXPECT_EQ(checked(program.ir()), before);
  EXPECT_THAT(Program::parse(kKernel, {}).failure().message,
              HasSubstr("no op or kernel 'running_extremes'"));
}

}  // namespace
}  // namespace tilewright::test
