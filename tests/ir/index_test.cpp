#include <gmock/gmock.h>
#include "ir/core/affine.h"
#include "poly/memo.h"
#include "support.h"
#include "support/error.h"

namespace tilewright::test {
namespace {

Index variable(const char* name) {
  return Index::variable(name);
}

TEST(Index, FoldsPolynomials) {
  const Index n = variable("n");
  EXPECT_EQ(((n + 1) * (n - 1) - n * n).constant(), -1);
  EXPECT_EQ((min(n + 2, n) - n).constant(), 0);
  EXPECT_EQ(floor_div(n * 8 + 3, 4).text(), "2 * n");
  EXPECT_EQ((n * variable("i") + 5).step("i").text(), "n");
}

TEST(Index, DropsAnExtremumThatCannotWin) {
  const Index a = variable("a");
  const Index b = variable("b");
  EXPECT_EQ(max(min(a, b), a), a);
  EXPECT_EQ(min(a - 1, max(a, b)), a - 1);
  EXPECT_EQ(max(min(min(a, b), 5) + 1, a + 1), a + 1);
  EXPECT_EQ(max(min(a, b) + 2, a + 1).text(), "max(min(a, b) + 2, a + 1)");
  EXPECT_EQ(max(min(min(5, a - 1), b - 1) + 1, min(a, b)), min(a, b));
  EXPECT_EQ(min(max(max(5, a), b), max(b, a)), max(b, a));
  EXPECT_EQ(max(min(a, 5), min(a, b)).text(), "max(min(a, 5), min(a, b))");
  EXPECT_EQ(min(min(a, b), a - 1).text(), "min(b, a - 1)");
}

TEST(Index, RoundsAsMathematicsDoes) {
  EXPECT_EQ(floor_div(-7, 2).constant(), -4);
  EXPECT_EQ(ceil_div(-7, 2).constant(), -3);
  EXPECT_EQ(ceil_div(7, 2).constant(), 4);
  EXPECT_EQ(mod(-7, 2).constant(), 1);
}

TEST(Index, RefusesOverflowAndZeroDivisors) {
  EXPECT_THROW(Index(INT64_MAX) + 1, Error);
  EXPECT_THROW(Index(INT64_MAX / 2) * 3, Error);
  EXPECT_THROW(floor_div(variable("n"), 0), Error);
}

TEST(Index, BoundsAHalo) {
  const isl::set domain = inside(variable("i"), {0, 8}).intersect(inside(variable("r"), {0, 3}));
  EXPECT_EQ(bounds_of(variable("i") * 2 + variable("r") * 3, domain, {"i", "r"}).text(), "[0, 21)");
}

TEST(Budget, EndsWorkThatExceedsIt) {
  const auto work = [] {
    bounds_of(variable("i"), inside(variable("i"), {0, variable("n")}), {"i"});
  };
  EXPECT_THROW(poly::within_budget(work, 10), Error);
  EXPECT_NO_THROW(poly::within_budget(work));
}

TEST(Comparison, NamesNothingFromAnEarlierOneWithTheSameSlack) {
  const poly::Memo memo;
  const Index least = min(Index::variable("m"), Index::variable("n"));
  at_most(least, least + 3);
  EXPECT_EQ(poly::variables_of(at_most(0, 3)), Names{});
}

}  // namespace
}  // namespace tilewright::test
