// Schedules that users write for C regions.
#include "kernels.h"
#include "support.h"

namespace tilewright::test {
namespace {

struct Case {
  const char* name;
  const char* steps;
  const char* message = "";
  const char* body = kProduct;
};

constexpr const char* kTwoSums =
    "for (int i = 0; i < m; i++) for (int r = 0; r < k; r++) for (int s = 0; s < n; s++)\n"
    "  C[i][0] += A[i][r] * B[r][s];\n";
constexpr const char* kTriangle =
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) for (int p = 0; p < k; p++)\n"
    "  if (p <= i + j) C[i][j] += A[i][p] * B[p][j];\n";

constexpr const char* kSweep =
    "for (int i = 1; i < m; i++) for (int j = 1; j < n - 1; j++)\n"
    "  C[i][j] = C[i - 1][j + 1] - C[i][j - 1] / 3;\n";
constexpr const char* kTwoNests =
    "for (int i = 0; i < m; i++) for (int p = 0; p < k; p++) A[i][p] = A[i][p] * 3;\n"
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) for (int p = 0; p < k; p++)\n"
    "  C[i][j] += A[i][p] * B[p][j];\n";
constexpr const char* kPivots =
    "for (int p = 0; p < n && p < m; p++) for (int i = 0; i < m; i++) for (int j = 0; j < n; j++)\n"
    "  C[i][j] = C[i][j] < C[i][p] + C[p][j] ? C[i][j] : C[i][p] + C[p][j];\n";
constexpr const char* kTwoSweeps =
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) C[i][j] = C[i][j] * 3;\n"
    "for (int i = 0; i < m - 1; i++) for (int j = 0; j < n; j++) C[i][j] = C[i + 1][j] - 1;\n";
constexpr const char* kChains =
    "for (int i = 0; i < m; i++) for (int j = 1; j < n; j++) C[i][j] -= C[i][j - 1] / 3;\n";
constexpr const char* kGuardedDivision =
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) C[i][j] += j ? i / j : 0;\n";
constexpr const char* kAccumulator =
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) { double s = C[i][j];\n"
    "  for (int p = 0; p < k; p++) s += A[i][p] * B[p][j];\n"
    "  C[i][j] = s; }\n";
constexpr const char* kAccumulatorBesideReads =
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) { double s = 0;\n"
    "  for (int p = 0; p < n; p++) s += C[i][p];\n"
    "  C[i][j] = s; }\n";
constexpr const char* kBlocks =
    "for (int jj = 0; jj < n; jj += 8) for (int i = 0; i < m; i++)\n"
    "  for (int j = jj; j < jj + 8 && j < n; j++) C[i][j] = C[i][j] * 3;\n";
constexpr const char* kBlocksInOrder =
    "for (int jj = 1; jj < n; jj += 8) for (int i = 1; i < m; i++)\n"
    "  for (int j = jj; j < jj + 8 && j < n; j++) C[i][j - 1] = C[i - 1][j] * 3;\n";
constexpr const char* kWindow =
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) for (int p = 0; p < k; p++)\n"
    "  if (j + p - 1 >= 0 && j + p - 1 < n) C[i][j] += A[i][p] * B[p][j + p - 1];\n";
constexpr const char* kScalars =
    "for (int i = 0; i < m && i < k; i++) for (int j = 0; j < n; j++) {\n"
    "  double t = C[i][j] / 3, u = B[i][j] - t; t = t * u;\n"
    "  C[i][j] = t + u; B[i][j] = t - u; }\n";
constexpr const char* kScaledAndClamped =
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) { C[i][j] *= 3;\n"
    "  for (int p = 0; p < k; p++) C[i][j] += A[i][p] * B[p][j];\n"
    "  C[i][j] = C[i][j] > 0 ? C[i][j] : j; }\n";
constexpr const char* kProductThenLastRow =
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) for (int p = 0; p < k; p++)\n"
    "  C[i][j] += A[i][p] * B[p][j];\n"
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) B[0][j] = C[i][j];\n";
constexpr const char* kProductThenOperand =
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) for (int p = 0; p < k; p++)\n"
    "  C[i][j] += A[i][p] * B[p][j];\n"
    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) A[i][j] = C[i][j];\n";

class Schedules : public WithFiles, public testing::WithParamInterface<Case> {
 protected:
  Outcome run(const std::string& command) const {
    const std::string schedule =
        write("s.tws", std::string("schedule f {\n") + GetParam().steps + "\n}\n");
    return tilewright({command, "-", "--schedule", schedule}, region(GetParam().body));
  }
};

using Legal = Schedules;
using Refused = Schedules;

TEST_P(Legal, KeepsTheBits) {
  const Outcome outcome = run("verify");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, Not(HasSubstr(" 0 of them tiled")));
}

TEST_P(Refused, SaysWhereAndWhy) {
  const Outcome outcome = run("compile");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("s.tws:[23]:[0-9]+: error: "));
  EXPECT_THAT(outcome.err, HasSubstr(GetParam().message));
}

using Variants = WithFiles;

TEST_F(Variants, RunTheFirstWhoseConditionHolds) {
  const std::string kernel = R"(
    kernel f(x: f32[N]) -> (y: f32[N]) { let t: f32[N]  t[i] = x[i] + 1  y[i] = t[i] * t[i] }
    schedule f when N < 100 && threads == 1 { let a = tile(y, i = 16) fuse(t, into = a) }
    schedule f when !(N != 200) { let a = tile(y, i = 32) fuse(t, into = a) }
    schedule f {})";
  EXPECT_EQ(tilewright({"verify", "-"}, kernel).status, 0);
  EXPECT_EQ(output_of(optimized(kernel) + R"(
    #include <stdio.h>
    int main(void) {
      printf("%d %d", f_workspace_size(99) < f_workspace_size(200), f_workspace_size(200) < f_workspace_size(100));
    })",
                      {"gcc"}),
            "1 1");
}

TEST_F(Variants, RequireNothingOfTheSizesThatTheyLeaveToOthers) {
  const std::string kernel = R"(
    kernel f(x: f32[N]) -> (y: f32[N]) { y[i] = x[i] }
    schedule f when N >= 64 { tile(y, i = multisize(32, divisor = 8)) }
    schedule f {})";
  EXPECT_EQ(output_of(optimized(kernel) + R"(
    #include <stdio.h>

    int main(void) {
      float x[72] = {0}, y[72];
      printf("%d %d %d", f(5, x, y), f(65, x, y), f(72, x, y));
    })",
                      {"gcc"}),
            "0 1 0");
}

TEST(Steps, ThatWouldLoseAValueAreRefused) {
  const std::string kernel = R"(kernel k(x: f32[N]) -> (y: f32[N]) {
    let t: f32[N]  t[i] = 2 * x[i]  y[i] = t[i]  y[i] += sum(k < 3) x[i] })";
  for (const char* ops : {"[t, y.init]", "[t, y.init, y]"}) {
    EXPECT_THAT(refusal_of(kernel, fmt::format("align({}, i) vectorize(t, i)", ops)),
                HasSubstr("cannot be set ahead"));
  }
  EXPECT_THAT(refusal_of("kernel k(x: f32[N, 1]) -> (y: f32[N]) { y[i] = sum(k) x[i, k] }",
                         "split_reduction(y, k, parts = 2)"),
              HasSubstr("--reassociate"));
}

TEST_F(Variants, NeedALastOneForAllSizes) {
  const auto error = [&](const std::string& schedules) {
    return tilewright({"compile", "-", "--schedule", write("s.tws", schedules)}, region(kProduct))
        .err;
  };
  EXPECT_THAT(error("schedule f when n < 9 {}"), HasSubstr("without 'when' must follow"));
  EXPECT_THAT(error("schedule f {} schedule f when n < 9 {}"), HasSubstr("has a schedule already"));
  EXPECT_THAT(error("schedule f when n {} schedule f {}"), HasSubstr("expected a comparison"));
  EXPECT_EQ(error("schedule f when n < 9 {} schedule f {}"), "");
}

const auto kLabel = [](const auto& info) { return info.param.name; };

INSTANTIATE_TEST_SUITE_P(
    All, Legal,
    testing::Values(
        Case{"Nothing", ""},
        Case{"FourLevels",
             "tile(C, i = 2000, j = 3000, p = 4000) tile(C, i = 200, j = 300, p = 400)\n"
             "tile(C, i = 20, j = 30, p = 40) tile(C, i = 2, j = 3, p = 4)"},
        Case{"RunTimeSizes", "let t = tile(C, j = n / 3, i = min(k, 5)) parallel(t)"},
        Case{"MultiSize",
             "let t = tile(C, i = multisize(5), j = multisize(16, divisor = 4)) parallel(t)"},
        Case{"Split", "let (a, b) = split(C, p, at = m - 3) tile([a, b], j = descending(12))"},
        Case{"PeeledAndPadded",
             "let t = tile(C, i = 4, j = 8) let (full, rest) = peel(t, j) pad_tile(C, i, j) "
             "vectorize(C, j)"},
        Case{"SkewedWavefront", "skew(C, j, by = i) let t = tile(C, i = 8, j = 16) wavefront(t)",
             "", kSweep},
        Case{"ProducerInPlace", "let t = tile(C, i = 8) fuse(A, into = t) parallel(t)", "",
             kTwoNests},
        Case{"Consumer", "let t = tile(A, i = multisize(8)) fuse(C, into = t) parallel(t)", "",
             kTwoNests},
        Case{"AbsorbedEnds",
             "distribute(C) tile(C.2, p = 7) tile(C.2, i = even(3), j = 8) unroll(C.2, i) "
             "vectorize(C.2, j)\n"
             "absorb(C.2, C.1) absorb(C.2, C.3)",
             "", kScaledAndClamped},
        Case{"RowsInGroups", "tile(C, p = 7) unroll(C, i, j, by = 5)"},
        Case{"PackedOnlyWhenLarge",
             "let t = tile(C, p = 9) tile(C, i = 1, j = 8) vectorize(C, j)\n"
             "promote(C, A, into = t, unless = m != 13) promote(C, B, into = t, unless = n < 100 "
             "|| k == 1)"},
        Case{"Interchange", "interchange(C, p, j, i)"},
        Case{"VectorsAlongRows", "tile(C, j = 3, i = 8) unroll(C, j) vectorize(C, i, lanes = 2)"},
        Case{"PackedScalarCode",
             "let t = tile(C, p = 9) tile(C, i = 4, j = even(5))\n"
             "promote(C, A, into = t) promote(C, B, into = t)"},
        Case{"FullTilesOfATriangle", "tile(C, p = 8, i = 4, j = 8) unroll(C, i) vectorize(C, j)",
             "", kTriangle},
        Case{"SeparatedProduct",
             "let t = tile(C, i = 8, j = 16) parallel(t, dynamic = true) separate(C, p) "
             "distribute(C)",
             "", kTriangle},
        Case{"IsolatedPivots", "tile(C, p = 1) isolate(C, i, at = p) isolate(C, j, at = p)", "",
             kPivots},
        Case{"ShiftedFusion", "align(C, i, j, C.2 = [i + 1, j]) distribute(C, keep = [i])", "",
             kTwoSweeps},
        Case{"SumInPlace", "expand(s) in_place(s_expanded)", "", kAccumulator},
        Case{"Untiled", "untile(C, jj) vectorize(C, j)", "", kBlocks},
        Case{"Guarded", "guard(C) tile(C, i = 2, j = 8) unroll(C, i) vectorize(C, j)", "", kWindow},
        Case{"ScalarsInRegisters", "expand(t) expand(u) vectorize(C, j)", "", kScalars},
        Case{"ChainsInLanes", "tile(C, i = 8) stage(C, C, along = i) vectorize(C, i)", "",
             kChains}),
    kLabel);

INSTANTIATE_TEST_SUITE_P(
    All, Refused,
    testing::Values(
        Case{"AbsorbedIntoPlainLoops", "distribute(C) absorb(C.2, C.1)", "no register kernel",
             kScaledAndClamped},
        Case{"AbsorbedIntoPartOfASum",
             "distribute(C) let (a, b) = split(C.2, p, at = 3) vectorize(b, j) absorb(b, C.3)",
             "only a part of 'p'", kScaledAndClamped},
        Case{"AbsorbedOverwritesAnOperand", "vectorize(C, j) absorb(C, A)", "while 'A.1' sets",
             kProductThenOperand},
        Case{"AbsorbedDependsOnItsOrder", "vectorize(C, j) absorb(C, B)",
             "each element of a box once", kProductThenLastRow},
        Case{"StepAfterAbsorb",
             "distribute(C) vectorize(C.2, j) absorb(C.2, C.1) vectorize(C.3, j)",
             "must come before every absorb", kScaledAndClamped},
        Case{"InPlaceWithPartialVectors",
             "let t = tile(C, p = 9) tile(C, j = 7) vectorize(C, j) promote(C, B, into = t, unless "
             "= n < 9)",
             "whole vectors"},
        Case{"GroupsOnATriangle", "unroll(C, i, j, by = 4)", "only a box", kTriangle},
        Case{"LanesOfAFloatSum", "vectorize(C, p)", "cannot run side by side"},
        Case{"ReorderedSum", "tile(C, s = 4)",
             "the write of C[i][0] at (i = 0, r = 0, s = 1) must come before", kTwoSums},
        Case{"SwappedSums", "interchange(C, s, r)", "would change the result", kTwoSums},
        Case{"ParallelSum", "let t = tile(C, p = 4)\nparallel(t)", "cannot run in parallel"},
        Case{"UnskewedTiles", "tile(C, i = 8, j = 8)", "before the read of C[i - 1][j + 1]",
             kSweep},
        Case{"UnskewedWavefront", "let t = tile(C, i = 1, j = 8) wavefront(t)", "skew the op first",
             kSweep},
        Case{"RepeatedUpdate", "let t = tile(C, i = 8, j = 8) fuse(A, into = t)",
             "cannot be computed twice", kTwoNests},
        Case{"RepeatedScalar",
             "tile(C, i = 1) distribute(t) let h = tile(C, j = 8) fuse(t, into = h)",
             "cannot be computed twice",
             "for (int i = 0; i < m; i++) {\n  double t = A[i][0];\n  for (int j = 0; j < i; j++) "
             "C[i][j] += t;\n}\n"},
        Case{"ProducerOfAStagedResult",
             "stage(C.1, C, along = i) let t = tile(C.1, i = 2) fuse(A, into = t)",
             "'C' is written meanwhile",
             "for (int i = 0; i < m; i++) for (int p = 0; p < k; p++) A[i][p] = C[0][0];\n"
             "for (int i = 0; i < m; i++) for (int p = 0; p < k; p++) C[i][0] += A[i][p];\n"},
        Case{"ConsumerOfAStagedOperand",
             "stage(C.1, A, along = p) let t = tile(C.1, i = 2) fuse(A, into = t)",
             "'A' is used meanwhile",
             "for (int i = 0; i < m; i++) for (int p = 0; p < k; p++) C[i][0] += A[p][0];\n"
             "for (int i = 0; i < m; i++) A[i][0] = C[i][0];\n"},
        Case{"SplitFloatSum", "split_reduction(C, p, parts = 4)", "needs --reassociate"},
        Case{"VectorSum", "vectorize(C, p)", "cannot run side by side"},
        Case{"VectorChain", "vectorize(C, j)", "cannot run side by side", kChains},
        Case{"VectorDivision", "vectorize(C, j)", "divide by zero", kGuardedDivision},
        Case{"UnshiftedFusion", "align(C, i, j)", "would change the result", kTwoSweeps},
        Case{"ReversedSum", "align(C, p, C.1 = [-p])", "would change the result"},
        Case{"InnerPivot", "isolate(C, i, at = j)", "only on the loops around", kPivots},
        Case{"SeparatedWhole", "separate(C, p)", "tile the op first", kTriangle},
        Case{"SumOverItsPlace", "expand(s) in_place(s_expanded)",
             "may touch C[i][j] before it is stored", kAccumulatorBesideReads},
        Case{"UntiledSweep", "untile(C, jj)", "would change the result", kBlocksInOrder},
        Case{"UnknownIterator", "tile(C, q = 4)", "which has i, j, p"},
        Case{"UnknownOp", "tile(D, i = 4)", "no op is called 'D'"},
        Case{"UnknownTransform", "tiles(C, i = 4)", "no transform 'tiles'"},
        Case{"ZeroSize", "tile(C, i = 0)", "at least 1"},
        Case{"UnknownSize", "tile(C, i = w)", "'w' is no size"},
        Case{"Truncated", "tile(C, i = ", "expected"}),
    kLabel);

}  // namespace
}  // namespace tilewright::test
