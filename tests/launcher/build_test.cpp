// Tilewright in a user's build: as a compiler's launcher, and with a compilation database.
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

constexpr const char* kLibrary = R"(#include "sizes.h"

void product(real A[N][N], real B[N][N], real C[N][N]) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int p = 0; p < N; p++) C[i][j] += A[i][p] * B[p][j];
}

const char *place(void) {
  int unused;
  return __LINE__ == 11 ? __FILE__ : "moved";
}
)";

constexpr const char* kMain = R"(#include <stdio.h>
#include "sizes.h"
void product(real A[N][N], real B[N][N], real C[N][N]);
const char *place(void);
static real A[N][N], C[N][N];
int main(void) {
  for (int i = 0; i < N * N; i++) A[i / N][i % N] = i % 7;
  product(A, A, C);
  printf("%g %s\n", C[N - 1][3], place());
}
)";

class Build : public WithFiles {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(path("é src"));
    write("é src/sizes.h", "typedef double real;\n#define N (SIZE + 1)\n");
    library_ = write("é src/library.c", kLibrary);
    main_ = write("é src/main.c", kMain);
  }

  static Outcome launch(const Names& command) {
    Names arguments = {"cc"};
    append(arguments, command);
    return tilewright(arguments);
  }

  static bool is_tiled(const std::string& binary) {
    return run_command({"nm", binary}).out.find("_product_") != std::string::npos;
  }

  std::string expected() const {
    EXPECT_EQ(run_command({"gcc", "-DSIZE=66", library_, main_, "-o", path("plain")}).status, 0);
    return run_command({path("plain")}).out;
  }

  std::string library_;
  std::string main_;
};

TEST_F(Build, KeepsMessagesDepfilesAndDebugLines) {
  for (const char* compiler : {"gcc", "clang-19"}) {
    const Names command = {compiler, "-O1", "-g",     "-Wall", "-DSIZE=66",
                           "-MMD",   "-c",  library_, "-o",    path("out.o")};
    const Outcome plain = run_command(command);
    const std::string depfile = read_file(path("out.d"));
    const Outcome launched = launch(command);
    EXPECT_EQ(launched.status, 0);
    EXPECT_THAT(plain.err, HasSubstr("library.c:10:7: warning: unused variable"));
    EXPECT_EQ(launched.err, plain.err);
    EXPECT_EQ(read_file(path("out.d")), depfile);
    EXPECT_TRUE(is_tiled(path("out.o")));

    const std::string symbols =
        run_command({"nm", "-l", "-g", "--defined-only", path("out.o")}).out;
    EXPECT_THAT(symbols, HasSubstr("place\t" + library_ + ":9\n"));
    EXPECT_THAT(symbols, HasSubstr("product\t" + library_ + ":3\n"));
    EXPECT_THAT(symbols, Not(HasSubstr("tw_")));
  }
}

TEST_F(Build, GivesTheSameObjectEachTime) {
  for (const char* compiler : {"gcc", "clang-19"}) {
    for (const char* flag : {"-g", "-flto", "-fsanitize=address"}) {
      const auto object = [&] {
        const Outcome outcome = launch({"--no-cache", compiler, flag, "-frandom-seed=1",
                                        "-DSIZE=66", "-c", library_, "-o", path("out.o")});
        EXPECT_EQ(outcome.err, "");
        return read_file(path("out.o"));
      };
      const std::string first = object();
      EXPECT_TRUE(object() == first) << compiler << " " << flag;
    }
  }
}

TEST_F(Build, CompilesOnceAndThenTakesTheObjectFromItsCache) {
  const std::string compiler = write("compiler", fmt::format(R"(#!/bin/sh
case " $* " in *" -E "* | *" -fsyntax-only "*) ;; *" -c "*) echo >> '{}';; esac
exec gcc $MORE "$@")",
                                                             path("runs")));
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const auto runs_for = [&](Names command) {
    write("runs", "");
    append(command, {"-MMD", "-c", library_, "-o", path("out.o")});
    std::filesystem::remove(path("out.d"));
    EXPECT_EQ(launch(command).err, "");
    EXPECT_TRUE(is_tiled(path("out.o")));
    EXPECT_THAT(read_file(path("out.d")), HasSubstr("sizes.h"));
    return read_file(path("runs")).size();
  };
  const Names usual = {compiler, "-O1", "-DSIZE=66"};
  EXPECT_EQ(runs_for(usual), 1);
  const std::string first = read_file(path("out.o"));
  EXPECT_EQ(runs_for(usual), 0);
  EXPECT_TRUE(read_file(path("out.o")) == first);
  EXPECT_EQ(runs_for({"--no-cache", compiler, "-O1", "-DSIZE=66"}), 1);
  EXPECT_EQ(runs_for({compiler, "-O2", "-DSIZE=66"}), 1);
  EXPECT_EQ(runs_for({compiler, "-O1", "-DSIZE=67"}), 1);
  EXPECT_EQ(runs_for({"--no-threads", compiler, "-O1", "-fopenmp", "-DSIZE=66"}), 1);
  EXPECT_EQ(runs_for({compiler, "-O1", "-fopenmp", "-DSIZE=66"}), 1);

  setenv("MORE", "-ffp-contract=off", 1);
  EXPECT_EQ(runs_for(usual), 1);
  unsetenv("MORE");

  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(std::getenv("TILEWRIGHT_CACHE"))) {
    if (entry.is_regular_file()) std::filesystem::resize_file(entry, entry.file_size() / 2);
  }
  EXPECT_EQ(runs_for(usual), 1);
  EXPECT_TRUE(read_file(path("out.o")) == first);
  write("é src/sizes.h", "typedef float real;\n#define N (SIZE + 1)\n");
  EXPECT_EQ(runs_for(usual), 1);
  EXPECT_FALSE(read_file(path("out.o")) == first);
}

TEST_F(Build, PassesOnADepfileOnStandardOutput) {
  const Names command = {"gcc", "-DSIZE=66", "-MD", "-MF",        "-",
                         "-c",  library_,    "-o",  path("out.o")};
  EXPECT_EQ(launch(command).out, run_command(command).out);
}

TEST_F(Build, ReadsResponseFiles) {
  const std::string inner = write("more flags", "-DSIZE=66\r\n");
  const std::string flags = write("flags", fmt::format("-O1 '@{}' \"{}\"", inner, library_));
  EXPECT_EQ(launch({"gcc", "@" + flags, main_, "-o", path("out")}).err, "");
  EXPECT_TRUE(is_tiled(path("out")));
  EXPECT_EQ(run_command({path("out")}).out, expected());
}

TEST_F(Build, TakesAFunctionInAHeader) {
  write("é src/product.h", kLibrary);
  const std::string file = write("é src/including.c", "#include \"product.h\"\n");
  EXPECT_EQ(launch({"gcc", "-DSIZE=66", file, main_, "-o", path("out")}).err, "");
  EXPECT_TRUE(is_tiled(path("out")));
  EXPECT_EQ(run_command({path("out")}).out, replaced(expected(), "library.c", "product.h"));
  EXPECT_THAT(tilewright({"explain", file, "--", "-DSIZE=66"}).out,
              HasSubstr("build with 'tilewright cc'"));
}

TEST_F(Build, ProfilesWhatRanAndWhatWasDeclined) {
  const std::string file = write("profiled.c", R"(#include <stdio.h>
#include <unistd.h>
__attribute__((noinline)) void product(int n, double *a, double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
static double a[100 * 100], c[100 * 100];
int main(void) {
  product(100, a, a, c), product(100, a, a, c), product(100, a, c, c);
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) usleep(100000);
  void *const out = &&done;
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      if (c[i + j] == 0) goto *out;
done:
  puts("done");
})");
  ASSERT_EQ(launch({"--profile", "clang-19", "-O2", "-Wall", file, "-o", path("out")}).err, "");
  const Outcome outcome = run_command({path("out")});
  EXPECT_EQ(outcome.out, "done\n");
  const auto is_report = testing::ContainsRegex(
      " 1  [^\n]*profiled.c:11: main\n +as written: the call of 'usleep'[^\n]*\n"
      "[^\n]* 3  [^\n]*profiled.c:4: product\n +tiles in 2\n"
      " +original loops in 1, where this failed: c overlaps none of a, b\n");
  EXPECT_THAT(outcome.err, is_report);
  EXPECT_EQ(run_command({"env", "TILEWRIGHT_PROFILE=" + path("report"), path("out")}).err, "");
  EXPECT_THAT(read_file(path("report")), is_report);
}

TEST_F(Build, RunsTheTilesWhereBothEndsOfALoopAreSizes) {
  const std::string source = write("ends.c", R"(static double a[100][100], c[100][100];
void product(int first, int last) {
  for (int i = first; i <= last; i++)
    for (int j = first; j <= last; j++)
      for (int k = first; k <= last; k++) c[i][j] += a[i][k] * a[k][j];
}
int main(void) { product(1, 99); }
)");
  ASSERT_EQ(launch({"--profile", "gcc", "-O1", source, "-o", path("ends")}).status, 0);
  EXPECT_THAT(run_command({path("ends")}).err, HasSubstr("tiles in 1"));
}

TEST_F(Build, CompilesAndLinksInOneCommand) {
  const Outcome outcome =
      launch({"gcc", "-O2", "-fopenmp", "-DSIZE=66", library_, main_, "-o", path("program")});
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(is_tiled(path("program")));
  EXPECT_EQ(run_command({path("program")}).out, expected());
}

TEST_F(Build, PassesAFailureOn) {
  const Names command = {"gcc", "-c", library_, "-o", path("out.o")};
  const Outcome outcome = launch(command);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, run_command(command).err);
  EXPECT_THAT(launch({"no-such-compiler", "-c", library_}).err, HasSubstr("no-such-compiler"));
}

TEST_F(Build, FindsAHeaderThatIsOnlyAskedFor) {
  write("é src/options.h", "#define ANSWER 7\n");
  const std::string asking =
      write("é src/asking.c", std::string(kLibrary) +
                                  "#if defined __has_include && "
                                  "__has_include(\"options.h\")\n#include \"options.h\"\n#else\n"
                                  "#define ANSWER 1\n#endif\nint main(void) { return ANSWER; }\n");
  ASSERT_EQ(launch({"gcc", "-DSIZE=66", asking, "-o", path("out")}).status, 0);
  EXPECT_TRUE(is_tiled(path("out")));
  EXPECT_EQ(run_command({path("out")}).status, 7);
}

TEST_F(Build, TakesAFileWhoseHeaderAMacroNames) {
  const std::string computing =
      write("é src/computing.c", replaced(kLibrary, "\"sizes.h\"", "HEADER"));
  const Outcome outcome =
      launch({"gcc", "-DSIZE=66", "-DHEADER=\"sizes.h\"", "-c", computing, "-o", path("out")});
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(is_tiled(path("out")));
}

TEST_F(Build, LeavesOnlyTheFunctionThatClangCannotRead) {
  const std::string file = write("é src/nested.c", std::string(kLibrary) + R"(
void outer(real A[N][N], real C[N][N]) {
  real twice(real x) { return 2 * x; }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) C[i][j] = twice(A[j][i]);
})");
  const Outcome outcome = launch({"--explain", "gcc", "-DSIZE=66", "-c", file, "-o", path("out")});
  EXPECT_THAT(outcome.err,
              HasSubstr("'outer' has an error, or an extension that Clang cannot read"));
  EXPECT_TRUE(is_tiled(path("out")));
}

TEST_F(Build, SeesWhatAPrecompiledHeaderHolds) {
  const Names command = {"gcc", "-DSIZE=66", library_, main_, "-o", path("out")};
  ASSERT_EQ(run_command({"gcc", "-DSIZE=66", path("é src/sizes.h")}).status, 0);
  ASSERT_EQ(launch(command).status, 0);
  EXPECT_TRUE(is_tiled(path("out")));
  // gcc does not notice that the precompiled one is out of date.
  write("é src/sizes.h", "typedef float real;\n#define N (SIZE + 1)\n");
  const std::string stale = expected();
  ASSERT_EQ(launch(command).status, 0);
  EXPECT_EQ(run_command({path("out")}).out, stale);
  EXPECT_FALSE(is_tiled(path("out")));
}

TEST_F(Build, LeavesCountsAndProfilesToTheSource) {
  const auto build_with = [&](const char* flag) {
    const Outcome outcome =
        launch({"gcc", "-O2", "-Werror", flag, "-DSIZE=66", library_, main_, "-o", path("out")});
    EXPECT_EQ(outcome.err, "");
    EXPECT_FALSE(is_tiled(path("out")));
    EXPECT_EQ(run_command({path("out")}).out, expected());
  };
  for (const char* flag : {"-fprofile-generate", "-fprofile-use", "--coverage"}) {
    if (flag[1] == '-') std::filesystem::remove(path("out-library.gcda"));
    build_with(flag);
  }
}

TEST_F(Build, GivesALibraryThatCanBeUnloaded) {
  ASSERT_EQ(launch({"gcc", "-O1", "-fopenmp", "-fPIC", "-shared", "-DSIZE=299", library_, "-o",
                    path("library.so")})
                .status,
            0);
  const std::string host = write("host.c", R"(#include <dlfcn.h>
#include <unistd.h>
static double A[300][300], C[300][300];
int main(int count, char **words) {
  void *library = dlopen(words[1], RTLD_NOW);
  ((void (*)(void *, void *, void *))dlsym(library, "product"))(A, A, C);
  return dlclose(library) + usleep(100000);
})");
  ASSERT_EQ(run_command({"gcc", host, "-o", path("host")}).status, 0);
  EXPECT_EQ(run_command({"env", "OMP_NUM_THREADS=2", "OMP_WAIT_POLICY=active", path("host"),
                         path("library.so")})
                .status,
            0);
}

TEST_F(Build, KeepsAPrefixMap) {
  for (const char* compiler : {"gcc", "clang-19"}) {
    ASSERT_EQ(launch({compiler, "-g", "-DSIZE=66", "-ffile-prefix-map=" + path("") + "=/mapped/",
                      "-c", library_, "-o", path("out.o")})
                  .status,
              0);
    EXPECT_TRUE(is_tiled(path("out.o")));
    EXPECT_EQ(read_file(path("out.o")).find("/tilewright-"), std::string::npos) << compiler;
  }
}

TEST_F(Build, WarnsOfOtherPragmasButNotOfItsOwn) {
  for (const char* compiler : {"gcc", "clang-19"}) {
    const auto status_with = [&](const std::string& pragma) {
      const std::string file = write("marked.c", pragma + region(kProduct));
      return launch({compiler, "-Wall", "-Werror", "-c", file, "-o", path("out")}).status;
    };
    EXPECT_EQ(status_with(""), 0);
    EXPECT_EQ(status_with("#pragma misspelt\n"), 1);
  }
}

TEST_F(Build, NamesTheFileThatTheCompilerRefuses) {
  const std::string other = write("é src/another.c", region(kProduct));
  const std::string compiler = write("compiler", R"(#!/bin/sh
for word; do case $word in */library.i) echo "error: no" >&2; exit 1;; esac; done
exec gcc "$@")");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const Outcome outcome =
      launch({compiler, "-DSIZE=66", other, library_, main_, "-o", path("out")});
  EXPECT_THAT(outcome.err,
              testing::StartsWith(library_ + ": warning: the file is built as written"));
  EXPECT_EQ(run_command({path("out")}).out, expected());
}

TEST_F(Build, TakesFromADatabaseWhatCcWouldHeed) {
  const std::string file = write("é src/forced.c", replaced(kLibrary, "#include \"sizes.h\"", ""));
  const auto explained = [&](const std::string& flag) {
    write("compile_commands.json",
          fmt::format(R"([{{"directory": "{0}", "file": "{1}", "arguments": ["clang-19", "{2}",
            "-DSIZE=66", "-Xclang", "-include-pch", "-Xclang", "absent.pch", "-Xclang", "-include",
            "-Xclang", "é src/sizes.h", "-c", "{1}"]}}])",
                      path(""), file, flag));
    return tilewright({"explain", file, "-p", path("")}).out;
  };
  EXPECT_THAT(explained("-mno-vzeroupper-of-some-other-compiler"), HasSubstr("product: optimized"));
  for (const char* flag : {"-fsingle-precision-constant", "-ffp-eval-method=double"})
    EXPECT_THAT(explained(flag), HasSubstr(fmt::format("kernels do not follow {}", flag)));
}

TEST_F(Build, SaysWhichFlagKeepsAFileAsWritten) {
  const auto under = [&](const char* option, const char* flag, const std::string& file) {
    return launch({option, "gcc", flag, "-DSIZE=66", "-c", file, "-o", path("out")});
  };
  const Outcome explained = under("--explain", "-ftrapv", library_);
  EXPECT_EQ(explained.status, 0);
  EXPECT_THAT(explained.err,
              HasSubstr("note: the file is built as written, since kernels do not follow -ftrapv"));
  EXPECT_FALSE(is_tiled(path("out")));
  EXPECT_THAT(under("--explain", "-Wp,-ffp-contract=off", library_).err,
              HasSubstr("kernels do not follow -Wp,"));
  EXPECT_EQ(under("--strict", "-ftrapv", library_).status, 0);
  EXPECT_FALSE(is_tiled(path("out")));
  const Outcome marked = under("--strict", "-ftrapv", write("marked.c", region(kProduct)));
  EXPECT_EQ(marked.status, 1);
  EXPECT_THAT(marked.err, HasSubstr("-ftrapv"));

  EXPECT_EQ(under("--strict", "-mno-avx512f", library_).status, 0);
  EXPECT_TRUE(is_tiled(path("out")));
  EXPECT_THAT(run_command({"objdump", "-d", path("out")}).out, Not(HasSubstr("%zmm")));
}

TEST_F(Build, TakesNarrowerVectorsWhereAvx512LacksItsWidest) {
  const Outcome built = launch({"--explain", "clang-19", "-O2", "-march=x86-64-v4", "-mno-evex512",
                                "-DSIZE=66", "-c", library_, "-o", path("out")});
  EXPECT_TRUE(is_tiled(path("out")));
  EXPECT_THAT(built.err, HasSubstr("the CPU has AVX2"));
}

TEST_F(Build, PassesThroughWhereThereIsNothingToDo) {
  // Only gcc has this type.
  const std::string decimal = write("é src/decimal.c", std::string(kLibrary) + "_Decimal32 price;");
  for (const Names& rest : {Names{"-c", main_}, Names{"-c", decimal}, Names{"-E", library_}}) {
    Names command = {"gcc", "-DSIZE=66", "-o", path("out")};
    append(command, rest);
    ASSERT_EQ(run_command(command).status, 0);
    const std::string plain = read_file(path("out"));
    const Outcome outcome = launch(command);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    EXPECT_TRUE(read_file(path("out")) == plain) << rest.back();
  }
  EXPECT_EQ(launch({"gcc", "--version"}).out, run_command({"gcc", "--version"}).out);
}

TEST_F(Build, ServesAsCcInAMakefile) {
  write("é src/Makefile",
        "CFLAGS = -O2 -DSIZE=66 -fopenmp\nLDFLAGS = -fopenmp\nmain: main.o library.o\n");
  const Outcome outcome =
      run_command({"make", "-C", path("é src"), "CC='" TILEWRIGHT_PROGRAM "' cc gcc"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(is_tiled(path("é src/main")));
  EXPECT_EQ(run_command({path("é src/main")}).out, replaced(expected(), library_, "library.c"));
}

TEST_F(Build, WorksWithCcacheOnEitherSide) {
  const Names environment = {"env", "CCACHE_DIR=" + path("ccache")};
  for (const Names& launchers :
       {Names{"ccache", TILEWRIGHT_PROGRAM, "cc"}, Names{TILEWRIGHT_PROGRAM, "cc", "ccache"}}) {
    // The plain build must neither find the tiles in that cache, nor leave its object for them.
    for (const Names& before : {Names{"ccache"}, launchers, launchers, Names{"ccache"}}) {
      Names command = environment;
      append(command, before);
      append(command, {"gcc", "-O1", "-DSIZE=66", "-c", library_, "-o", path("out.o")});
      const Outcome built = run_command(command);
      ASSERT_EQ(built.status, 0) << built.err;
      EXPECT_EQ(is_tiled(path("out.o")), before == launchers);
    }
  }
}

TEST_F(Build, WorksAroundAWrapperThatAddsFlagsAndLibraries) {
  const std::string wrapper = write("wrapcc", "#!/bin/sh\nexec gcc -DSIZE=66 \"$@\" -lm\n");
  std::filesystem::permissions(wrapper, std::filesystem::perms::owner_all);
  const Outcome built = launch({wrapper, "-O1", library_, main_, "-o", path("tiled")});
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_TRUE(is_tiled(path("tiled")));
  EXPECT_EQ(run_command({path("tiled")}).out, expected());
}

TEST_F(Build, SharesItsCacheBetweenParallelJobs) {
  write("é src/Makefile",
        ".PHONY: all\nall: 1.o 2.o 3.o 4.o\n%.o: library.c\n\t$(CC) -DSIZE=66 -c $< -o $@\n");
  const Outcome built =
      run_command({"env", "TILEWRIGHT_CACHE=" + path("cache"), "make", "-j4", "-C", path("é src"),
                   fmt::format("CC='{}' cc gcc", TILEWRIGHT_PROGRAM)});
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_TRUE(is_tiled(path("é src/1.o")));
  for (const std::string object : {"2.o", "3.o", "4.o"})
    EXPECT_EQ(read_file(path("é src/" + object)), read_file(path("é src/1.o")));
}

TEST_F(Build, KeepsAnInlineFunctionRightWhicheverCopyIsLinked) {
  write("é src/square.h", R"(#include <vector>
template <class T> [[gnu::noinline]] T product(int n) {
  std::vector<T> a(n * n, 2), c(n * n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * a[k * n + j];
  return c.back();
}
)");
  const std::string one = write("é src/one.cpp", R"(#include "square.h"
double one() { return product<double>(70); }
)");
  const std::string two = write("é src/two.cpp", R"(#include <cstdio>
#include "square.h"
double one();
int main() { std::printf("%g %g %g", one(), product<double>(50), product<float>(30)); }
)");
  ASSERT_EQ(launch({"g++", "-O1", "-c", one, "-o", path("one.o")}).status, 0);
  EXPECT_TRUE(is_tiled(path("one.o")));
  ASSERT_EQ(run_command({"g++", "-O1", "-c", two, "-o", path("two.o")}).status, 0);
  for (const auto& [first, second] : {std::pair{"one.o", "two.o"}, {"two.o", "one.o"}}) {
    ASSERT_EQ(run_command({"g++", path(first), path(second), "-o", path("both")}).status, 0);
    EXPECT_EQ(run_command({path("both")}).out, "280 200 120");
  }
}

TEST_F(Build, ServesAsCMakesLauncherAndReadsItsDatabase) {
  write("é src/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(user C)
add_executable(program main.c library.c)
target_compile_definitions(program PRIVATE SIZE=66)
)");
  ASSERT_EQ(run_command({"cmake", "-GNinja", "-S", path("é src"), "-B", path("build"),
                         "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                         fmt::format("-DCMAKE_C_COMPILER_LAUNCHER={};cc", TILEWRIGHT_PROGRAM)})
                .status,
            0);
  const Names build = {"cmake", "--build", path("build")};
  ASSERT_EQ(run_command(build).status, 0);
  EXPECT_TRUE(is_tiled(path("build/program")));
  EXPECT_EQ(run_command({path("build/program")}).out, expected());
  EXPECT_THAT(run_command(build).out, HasSubstr("no work to do"));

  EXPECT_EQ(tilewright({"explain", library_}).status, 1);
  EXPECT_THAT(tilewright({"explain", library_, "-p", path("build")}).out,
              HasSubstr("product: optimized"));
  EXPECT_THAT(tilewright({"explain", library_, "-p", path("é src")}).err,
              HasSubstr("compile_commands.json"));
}

}  // namespace
}  // namespace tilewright::test
