// The command line: statuses, diagnostics and files.
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

using Command = WithFiles;

TEST_F(Command, WrongUsageGivesStatusTwo) {
  for (const Names& arguments :
       {Names{}, Names{"compile"}, Names{"compose", "a.c"},
        Names{"compile", "a.c", "--emit", "asm"}, Names{"compile", "a.c", "--target", "vax"},
        Names{"bench", "a.c", "--set", "n"}, Names{"bench", "a.c", "--set", "n=many"}}) {
    const Outcome outcome = tilewright(arguments);
    EXPECT_EQ(outcome.status, 2) << joined(arguments, " ");
    EXPECT_THAT(outcome.err, HasSubstr("error: "));
  }
}

TEST_F(Command, ASyntaxErrorIsLocatedAndLeavesTheOutput) {
  const std::string input = write("bad.c", "int f(void) {\n\treturn x;\n}\n");
  const Outcome outcome = tilewright({"compile", input, "-o", write("out.c", "old")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err,
            input + ":2:9: error: use of undeclared identifier 'x'\n\treturn x;\n\t       ^\n");
  EXPECT_EQ(read_file(path("out.c")), "old");
}

TEST_F(Command, AMissingFileIsNamed) {
  const Outcome outcome = tilewright({"compile", path("absent.c")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("absent.c': No such file"));
}

TEST_F(Command, AnUnpairedMarkIsAnError) {
  const Outcome outcome = tilewright({"compile", "-"}, "void f(void) {\n#pragma scop\n}\n");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("<stdin>:2:1: error: '#pragma scop' has no"));
}

TEST_F(Command, FindsHeadersAndMacros) {
  std::filesystem::create_directory(path("é dir"));
  write("é dir/near.h", "#include <stdarg.h>\n#include <stdio.h>\n#include <immintrin.h>\n");
  write("far.h", "#define STEP DEPTH\n");
  const std::string input =
      write("é dir/a b.c", "#include \"near.h\"\n#include <far.h>\n" +
                               region(replaced(kProduct, "p++", "p += STEP")));
  const Outcome outcome =
      tilewright({"verify", input, "--strict", "--", "-I", path(""), "-DDEPTH=2"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Command, KeepsLineEndingsAndAByteOrderMark) {
  const std::string clean = "/* Größe */\n" + region(kProduct) + "int after;";
  const std::string mark(kByteOrderMark);
  EXPECT_EQ(optimized(mark + replaced(clean, "\n", "\r\n")),
            mark + replaced(optimized(clean), "\n", "\r\n"));
}

TEST_F(Command, ChangesNoTextOutsideTheRegion) {
  const std::string before = "int before;  \n\n";
  const std::string head = "/* About f. */\n__attribute__((noinline))\nstatic\n";
  const std::string output = optimized(before + head + region(kProduct) + "\tint after;");
  EXPECT_THAT(output, HasSubstr("/* The end of the tiles. */\n\n" + before + head + "void f("));
  EXPECT_THAT(output, HasSubstr(kProduct));
  EXPECT_THAT(output, testing::EndsWith("}\n}\n\tint after;"));
}

TEST_F(Command, PrintsTheIr) {
  const std::string ir = optimized(region(kProduct), {"--emit", "ir"});
  EXPECT_THAT(ir, HasSubstr("out(C) on threads"));
  EXPECT_THAT(ir, HasSubstr("reduction p:"));
  EXPECT_THAT(ir, HasSubstr("buffer B_packed"));
}

TEST_F(Command, SeveralTargetsPickAtRunTime) {
  const Outcome outcome =
      tilewright({"verify", "-", "--target", "aarch64,x86-64-v4,x86-64-v3", "--cc", "gcc -O1"},
                 region(kProduct));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, Not(HasSubstr(" 0 of them tiled")));
}

TEST_F(Command, NeverFusesWhereTheFlagsCouldNot) {
  const std::string input = write("out.c", optimized(region(kProduct), {"--target", "x86-64-v3"}));
  for (const char* compiler : {"gcc", "clang-19"}) {
    const std::string plain = run_command({compiler, "-O2", "-S", "-o-", input}).out;
    EXPECT_THAT(plain, testing::ContainsRegex("vmulpd[^\n]*ymm"));
    EXPECT_THAT(plain, Not(HasSubstr("vfmadd")));
    EXPECT_THAT(run_command({compiler, "-O2", "-march=x86-64-v3", "-S", "-o-", input}).out,
                HasSubstr("vfmadd"));
  }
}

TEST_F(Command, TakesMinimaOfWholeVectors) {
  for (const auto& [type, instruction] :
       {std::pair{"float", "vminps"}, {"int", "vpminsd"}, {"unsigned long", "vpminuq"}}) {
    const std::string source = fmt::format(R"(void lower(int n, {0} a[n][n], const {0} b[n]) {{
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = a[i][j] < b[i] + b[j] ? a[i][j] : b[i] + b[j];
#pragma endscop
}})",
                                           type);
    const std::string input =
        write("out.c", optimized(source, {"--target", "x86-64-v4", "--plan", "tiles"}));
    for (const char* compiler : {"gcc", "clang-19"}) {
      // This tuning prefers narrower vectors.
      EXPECT_THAT(run_command({compiler, "-O2", "-march=icelake-server", "-S", "-o-", input}).out,
                  testing::ContainsRegex(fmt::format("{}[^\n]*zmm", instruction)))
          << compiler;
    }
  }
}

class StaticAssertions : public WithFiles {
 protected:
  // Optimizes with `made`. A build with `other` must then be left with the original loops alone.
  void expect_asserted(const std::string& source, const std::string& made,
                       const std::string& other) {
    const std::string file = write("out.c", optimized(source, {"--", made}));
    for (const char* compiler : {"gcc", "clang-19"}) {
      for (const std::string& flag : {made, other}) {
        const Outcome built = run_command(
            {compiler, "-O1", "-S", "-o-", "-std=c99", "-pedantic", "-Wall", flag, file});
        EXPECT_EQ(built.err, "");
        EXPECT_EQ(built.out.find("tw_f_") != std::string::npos, flag == made) << compiler << flag;
      }
    }
  }
};

TEST_F(StaticAssertions, HoldABound) {
  expect_asserted(region(replaced(kProduct, "p < k", "p < 2 * K")), "-DK=20", "-DK=18+2");
}

TEST_F(StaticAssertions, HoldAType) {
  expect_asserted("typedef T real;\n" + replaced(region(kProduct), "double", "real"), "-DT=float",
                  "-DT=double");
}

TEST_F(StaticAssertions, HoldAMacroWithParameters) {
  expect_asserted("#if WIDE\n#define REAL(x) x\n#else\n#define REAL(x) x##f\n#endif\n" +
                      region(replaced(kProduct, "+=", "+= REAL(0.1) *")),
                  "-DWIDE=0", "-DWIDE=1");
}

TEST_F(StaticAssertions, HoldANameThatIsNoMacro) {
  expect_asserted(replaced(region(kProduct), "#pragma scop\n",
                           "#ifdef SWAP\n(void)B;\n#define B A\n#endif\n#pragma scop\n"),
                  "-DUNUSED", "-DSWAP");
}

TEST_F(StaticAssertions, HoldWhatOtherCompilersTakeForGranted) {
  for (const char* flag : {"-fpack-struct=2", "-funsigned-char", "-U__linux__"}) {
    expect_asserted("struct { char scale; double value; } *items;\n" +
                        region(replaced(kProduct, "+=", "+= items[j].scale * items[p].value *")),
                    "-DUNUSED", flag);
  }
}

TEST_F(StaticAssertions, HoldAnEnumerator) {
  expect_asserted("enum { DEPTH = K };\n" + region(replaced(kProduct, "p < k", "p < DEPTH")),
                  "-DK=20", "-DK=21");
}

}  // namespace
}  // namespace tilewright::test
