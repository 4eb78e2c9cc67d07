// Regions that stay as written, and what the warning says.
#include "support.h"

namespace tilewright::test {
namespace {

struct Case {
  const char* name;
  std::string source;
  const char* place;
  const char* reason;
};

std::string in_product(const std::string& statement) {
  return region(
      "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) for (int p = 0; p < k; p++) {\n" +
      statement + "\n}\n");
}

std::string with_parameters(const std::string& parameters, const std::string& statement) {
  return "void g(int n, " + parameters +
         ") {\n#pragma scop\n"
         "for (int i = 0; i < n; i++) for (int p = 0; p < n; p++)\n" +
         statement + "\n#pragma endscop\n}\n";
}

std::vector<Case> cases() {
  return {
      {"Return", in_product("if (A[i][p] < 0) return; C[i][j]++;"), "4:18", "a jump"},
      {"UnknownCall", "double g(double); " + in_product("C[i][j] += g(A[i][p]);"), "4:12",
       "'g' has unknown effects"},
      {"FunctionThatPrints",
       "int puts(const char *); static double g(double x) { puts(\"g\"); return x; } " +
           in_product("C[i][j] += g(A[i][p]);"),
       "1:53", "'puts' has unknown effects"},
      {"CallThatGivesAStruct",
       "struct s { int x; } g(int); " + in_product("struct s v = g(p); C[i][j] += v.x;"), "4:14",
       "'g' has unknown effects"},
      {"RecursiveFunction",
       "static double g(double x) { return g(x); } " + in_product("C[i][j] += g(A[i][p]);"),
       "1:", "calls itself"},
      {"IndirectSubscript", with_parameters("int *x, int *y", "y[x[p]] += i;"), "4:1",
       "data picks the element of 'y'"},
      {"Volatile", with_parameters("volatile int *x, int *y", "y[i] += x[p];"), "4:9", "volatile"},
      {"LongDouble", with_parameters("long double *x, double *y", "y[i] += x[p];"),
       "4:", "'long double'"},
      {"StoredPointer", with_parameters("int **x, int *y", "x[i] = y + p;"), "4:1",
       "stores a pointer"},
      {"Goto", in_product("if (A[i][p] < 0) goto next; C[i][j]++; next:;"), "4:18", "a jump"},
      {"Switch", in_product("switch (p) { case 1: C[i][j]++; }"), "4:1", "'switch'"},
      {"NonAffine", in_product("C[i][j] += A[i][p * p];"), "4:1", "neither affine"},
      {"IteratorThatFollowsData", in_product("C[i][j] += A[i][p]; if (B[p][j] < 0) p++;"), "4:1",
       "depends on what the loops compute"},
      {"IteratorThatAHelperMoves",
       "int g; static void skip(void) { g++; } " +
           region("for (int i = 0; i < m; i++)\nfor (g = 0; g < n; g++) { C[i][g]++; skip(); }\n"),
       "4:27", "those stores stay in order"},
      {"CopyPastALocalRow",
       in_product("double t[2][2]; __builtin_memcpy(t[0], A[i], sizeof t); C[i][j] += t[1][1];"),
       "4:", "leaves its row"},
      {"CopyPastALocalMember",
       "struct s { double u[2], v[2]; }; " +
           in_product("struct s t = {0}; __builtin_memcpy(t.u, A[i], 32); C[i][j] += t.v[1];"),
       "4:", "leaves its row"},
      {"ClearingOfOtherMembers",
       "struct s { float x; int c; }; " +
           with_parameters("struct s *x, int *y",
                           "{ y[i] += x[p].c; __builtin_memset(&x[p].x, 0, 8); }"),
       "4:", "leaves its row"},
      {"CallAfterAnAssignment",
       "static double bump(double *x) { *x += 1; return 0; } " +
           in_product("C[i][j] = (A[i][p] = 1) + bump(&A[i][p]);"),
       "4:11", "compilers differ on their order"},
      {"TypeThatMayAlias",
       "typedef float __attribute__((may_alias)) any; " +
           with_parameters("any *x, float *y", "y[i] += x[p];"),
       "4:9", "may_alias"},
      {"StoreThatEveryThreadMakes",
       region("#pragma omp parallel\nfor (int i = 0; i < m; i++)\nC[i][0] += 1;\n"), "5:1",
       "every thread makes this store"},
      {"ThreadLocalVariable",
       "_Thread_local double gain; " +
           region("#pragma omp parallel for\nfor (int i = 0; i < m; i++)\nC[i][0] *= gain;\n"),
       "5:12", "each thread has its own 'gain'"},
      {"PrivateByDefault",
       region("#pragma omp parallel for default(firstprivate) shared(A, C)\n"
              "for (int i = 0; i < m; i++) k = C[i][0] = A[i][0];\nC[0][0] = k;\n"),
       "3:1", "'k' is private here"},
      {"PrivateThroughAMacro",
       "#define OWN private(k)\n" +
           region("#pragma omp parallel for OWN\n"
                  "for (int i = 0; i < m; i++) k = C[i][0] = A[i][0];\nC[0][0] = k;\n"),
       "4:1", "'k' is private here"},
      {"GlobalUnderDefaultNone",
       "double gain; static double scaled(double x) { return gain * x; }\n"
       "void f(int n, double *y) {\n#pragma omp parallel default(none) shared(n, y)\n{\n#pragma "
       "scop\n"
       "for (int i = 0; i < n; i++) y[i] = scaled(y[i]);\n#pragma endscop\n}\n}\n",
       "3:1", "cannot be named under this pragma"},
      {"SideEffectInADivisor",
       with_parameters("int *calls, float *y", "y[i] += y[p + n / (++*calls, n)];"),
       "4:", "non-affine"},
      {"LocalUnion",
       "union both { double real; long bits; }; " +
           in_product("union both u; u.real = A[i][p]; C[i][j] += u.bits;"),
       "4:", "share their bytes"},
      {"TypeThatComesLater",
       "static double g(double x); " + in_product("C[i][j] += g(A[i][p]);") +
           "typedef float narrow; static double g(double x) { return (narrow)x; }",
       "", "'narrow' is not in sight"},
      {"HiddenEnumerator",
       "enum { p = 3 }; static double g(double x) { return x * p; } " +
           in_product("C[i][j] += g(A[i][p]);"),
       "1:8", "'p' is not in sight"},
      {"MacroArgumentThatIsAList",
       "#define PLACE i, p\n#define AT(i, j) A[i][j]\n#define GET(x) AT(x)\n" +
           in_product("C[i][j] += GET(PLACE);"),
       "7:12", "the macro 'GET'"},
      {"ChangedBound", in_product("C[i][j] += A[i][p]; k--;"), "4:1",
       "depends on what the loops compute"},
      {"SideEffect", in_product("C[i][j] += A[i][p]++;"), "4:19", "a statement of its own"},
      {"Directive", in_product("#define X 1\nC[i][j] += A[i][p];"), "4:1",
       "preprocessor directive"},
      {"LineMacro", in_product("C[i][j] += __LINE__;"), "4:12", "only at its place"},
      {"UsedAfterwards", "int f(int n) {\n#pragma scop\nint x = n;\n#pragma endscop\nreturn x; }",
       "3:5", "used after the region"},
      {"UnbracedBranch",
       "void f(int n, int *x) { if (n)\n#pragma scop\nx[0] = 1;\n#pragma endscop\n}", "2:1",
       "put braces"},
      {"AcrossBlocks", "void f(int *x) { {\n#pragma scop\nx[0] = 1; }\n#pragma endscop\n}", "4:1",
       "the same block"},
  };
}

class Declined : public testing::TestWithParam<Case> {};

TEST_P(Declined, StaysAsWrittenWithALocatedReason) {
  const Outcome outcome = tilewright({"compile", "-"}, GetParam().source);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, GetParam().source);
  EXPECT_THAT(outcome.err, testing::StartsWith(std::string("<stdin>:") + GetParam().place));
  EXPECT_THAT(outcome.err, HasSubstr("warning: "));
  EXPECT_THAT(outcome.err, HasSubstr(GetParam().reason));

  const Outcome strict = tilewright({"compile", "-", "--strict"}, GetParam().source);
  EXPECT_EQ(strict.status, 1);
  EXPECT_EQ(strict.out, "");
  EXPECT_THAT(strict.err, HasSubstr("error: "));
}

INSTANTIATE_TEST_SUITE_P(All, Declined, testing::ValuesIn(cases()),
                         [](const auto& info) { return info.param.name; });

std::vector<Case> cases_without_gain() {
  return {
      {"Empty", region(""), "2:1", "fewer than"},
      {"FloatSum", with_parameters("float *x, float *y", "y[0] += x[i] * x[p];"), "4:1",
       "allow another with --reassociate"},
      {"Recurrence", region("for (int j = 1; j < n; j++)\nC[0][j] /= C[0][j - 1];\n"), "4:1",
       "the loop 'j' carries a dependence"},
      {"OnlyTheLesserStatementIsParallel",
       region("for (int i = 1; i < m; i++) { A[i][0] = 0; for (int j = 1; j < n; j++)\n"
              "C[0][0] = C[0][0] / B[0][j] + A[i][0]; }\n"),
       "4:1", "allow another with --reassociate"},
  };
}

using WithoutGain = Declined;

TEST_P(WithoutGain, StaysAsWrittenWithANote) {
  const Outcome outcome = tilewright({"compile", "-", "--strict"}, GetParam().source);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, GetParam().source);
  EXPECT_THAT(outcome.err, testing::StartsWith(std::string("<stdin>:") + GetParam().place));
  EXPECT_THAT(outcome.err, HasSubstr("note: "));
  EXPECT_THAT(outcome.err, HasSubstr(GetParam().reason));
}

INSTANTIATE_TEST_SUITE_P(All, WithoutGain, testing::ValuesIn(cases_without_gain()),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace tilewright::test
