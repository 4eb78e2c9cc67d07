// Programs from tests/meaning/, which must mean the same through `cc` and through `compile`.
// Comments at their top say how:
//
//   Build: COMPILER FLAGS   One for each build.
//   Compile: FLAGS          What `compile` is told, if not the build's flags.
//   Libraries: FLAGS        What to link, if not -lm.
//   Tiled: FUNCTIONS        Those whose tiles must be in the object that `cc` builds.
//   Bits: own               The runs are compared with each other, and not with the plain build.
#include <sstream>

#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

class Meaning : public WithFiles, public testing::WithParamInterface<std::string> {
 protected:
  static std::string source() { return in_project(GetParam()); }

  static std::vector<Names> settings(const std::string& key) {
    std::vector<Names> all;
    std::istringstream lines(read_file(source()));
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("// " + key + ":")) continue;
      std::istringstream words(line.substr(line.find(':') + 1));
      all.emplace_back(std::istream_iterator<std::string>(words),
                       std::istream_iterator<std::string>());
    }
    return all;
  }

  static Names setting(const std::string& key, const Names& otherwise) {
    const std::vector<Names> all = settings(key);
    return all.empty() ? otherwise : all.front();
  }

  static void run_beside(const std::vector<Names>& parts) {
    Names command = {"env", "--chdir", std::filesystem::path(source()).parent_path()};
    for (const Names& part : parts) append(command, part);
    const Outcome outcome = run_command(command);
    EXPECT_EQ(outcome.status, 0) << joined(command, " ") << "\n" << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("built as written")));
  }

  std::string built(const std::string& name, const Names& launcher, const Names& build,
                    const std::string& file) const {
    run_beside(
        {launcher, build, {"-iquote.", file, "-o", path(name)}, setting("Libraries", {"-lm"})});
    return path(name);
  }

  static std::string printed(const std::string& program, int threads) {
    const Outcome outcome = run_command({"env", fmt::format("OMP_NUM_THREADS={}", threads),
                                         "OMP_WAIT_POLICY=passive", "timeout", "60", program});
    EXPECT_EQ(outcome.status, 0) << program << " on " << threads << " threads";
    return outcome.out;
  }
};

TEST_P(Meaning, IsKept) {
  ASSERT_FALSE(settings("Build").empty());
  for (const Names& build : settings("Build")) {
    SCOPED_TRACE(joined(build, " "));
    const std::string plain = printed(built("plain", {}, build, source()), 2);
    ASSERT_NE(plain, "");
    const std::string launched = built("launched", {TILEWRIGHT_PROGRAM, "cc"}, build, source());
    const std::string symbols = run_command({"nm", "--demangle", launched}).out;
    for (const std::string& function : setting("Tiled", {}))
      EXPECT_THAT(symbols, testing::ContainsRegex(" tw_(avx[0-9]+_)?" + function + "_"));

    const std::string output = path("out" + std::filesystem::path(source()).extension().string());
    run_beside({{TILEWRIGHT_PROGRAM, "compile", source(), "-o", output, "--"},
                setting("Compile", {build.begin() + 1, build.end()})});
    for (const std::string& program : {launched, built("compiled", {}, build, output)}) {
      const std::string expected = settings("Bits").empty() ? plain : printed(program, 1);
      for (const int threads : {1, 2, 7})
        EXPECT_EQ(printed(program, threads), expected) << program << " on " << threads;
    }
  }
}

using OtherCompiler = WithFiles;

TEST_F(OtherCompiler, RunsTheTilesOfCxxJustWhereEachConditionGoesAsUnderClang) {
  write_file(path("main.cpp"), R"(#include "gain.h"
    extern "C" int printf(const char *, ...);
    float a[90][90], c[90][90];
    int main() {
      a[5][5] = 1;
      for (int i = 0; i < 90; i++)
        for (int j = 0; j < 90; j++)
          for (int k = 0; k < 90; k++) c[i][j] += gain(a[i][k]) * a[k][j];
      printf("%g", c[5][5]);
    })");
  const auto by_test = [](const std::string& test) {
    return test +
           "\ninline float gain(float x) { return x * 2; }\n#else\ninline float gain(float x) { "
           "return x * 3; }\n#endif\n";
  };
  // Each header, and what the output prints under gcc.
  const std::vector<std::pair<std::string, std::string>> cases = {
      {by_test("#if __GNUC__ >= 5"), "2"},
      {by_test("#define VERSION (__GNUC__ * 100)\n#if VERSION >= 500"), "2"},
      {by_test("#if 0\n#elifndef __clang__"), "2"},
      {by_test("#if __has_builtin(__builtin_shuffle)"), "2"},
      {by_test("#define HAS(x) __has_attribute(x)\n#if HAS(noipa)"), "2"},
      {"#ifdef __has_feature\n#if __has_feature(cxx_rtti)\n#define IS_CLANG\n#endif\n#endif\n" +
           by_test("#ifndef IS_CLANG"),
       "2"},
      {"inline float gain(float x) { return __GNUC__ >= 5 ? x * 2 : x * 3; }\n", "2"},
      {by_test("#if defined(__clang__) || /* gcc */ \\\n __GNUC__ >= 4"), "tiled 2"},
      {by_test("#if __has_attribute(noinline) && __cplusplus > 201103L"), "tiled 2"}};
  for (const auto& [header, expected] : cases) {
    SCOPED_TRACE(header);
    write_file(path("gain.h"), header);
    const Outcome made = run_command({TILEWRIGHT_PROGRAM, "compile", path("main.cpp")});
    write_file(path("out.cpp"),
               made.out + "\n#ifdef TW_TILES\nint shown = printf(\"tiled \");\n#endif\n");
    const Outcome built = run_command({"g++", path("out.cpp"), "-o", path("program")});
    ASSERT_EQ(built.status, 0) << made.err << built.err;
    EXPECT_EQ(run_command({path("program")}).out, expected);
    EXPECT_THAT(run_command({"clang++-19", "-E", path("out.cpp")}).out, HasSubstr("int shown"));
  }
  write_file(path("gain.h"), cases.front().first);
  EXPECT_THAT(run_command({TILEWRIGHT_PROGRAM, "explain", path("main.cpp")}).out,
              HasSubstr("gain.h:1 goes as it does under Clang"));
}

TEST_F(OtherCompiler, RunsTheOriginalLoopsWhereAHeaderOrAFlagTurnsACondition) {
  struct Case {
    std::string test;
    Names flags;  // Of the build alone.
  };
  const std::vector<Case> cases = {
      {"#include <cmath>\n#ifdef FP_FAST_FMAF", {"-D__FP_FAST_FMAF=1"}},
      {"#define LEVEL OPT\n#if LEVEL > 1", {"-DOPT=2"}},
      {"#define LEVEL OPT\n#if LEVEL > 1\n#endif\n#if LEVEL > 2\n#undef LEVEL", {"-DOPT=3"}},
      {"#include <version>\n#if __cpp_lib_ranges >= 201911L", {"-std=c++20"}},
      {"#include <climits>\n#if CHAR_MIN == 0", {"-funsigned-char"}},
      {"#include \"sign.h\"\n#ifdef HAS_NO_SIGN", {"-funsigned-char"}},
      {"#include <cmath>\n#ifndef FP_FAST_FMAF\n#define FP_FAST_FMAF 0\n#endif\n#if FP_FAST_FMAF",
       {"-D__FP_FAST_FMAF=1"}},
      {"#if __has_include(\"option.h\")", {"-I" + std::string(path("more"))}}};
  std::filesystem::create_directory(path("more"));
  write_file(path("more/option.h"), "");
  write_file(path("sign.h"),
             "#include <climits>\n#define SIGN (CHAR_MIN < 0)\n#if !SIGN\n#define "
             "HAS_NO_SIGN\n#endif\n#undef SIGN\n");
  for (const auto& [test, flags] : cases) {
    SCOPED_TRACE(test);
    write_file(path("main.cpp"), test + R"(
      inline float gain(float x) { return x * 2; }
      #else
      inline float gain(float x) { return x * 3; }
      #endif
      extern "C" int printf(const char *, ...);
      float a[90][90], c[90][90];
      int main() {
        a[5][5] = 1;
        for (int i = 0; i < 90; i++)
          for (int j = 0; j < 90; j++)
            for (int k = 0; k < 90; k++) c[i][j] += gain(a[i][k]) * a[k][j];
        printf("%g", c[5][5]);
      })");
    const Outcome made = run_command({TILEWRIGHT_PROGRAM, "compile", path("main.cpp")});
    write_file(path("out.cpp"), made.out + R"(
      #ifdef TW_TILES
      int shown = printf("%d ", tw_has_premises());
      #else
      int shown = printf("0 ");
      #endif
    )");
    for (const bool differs : {false, true}) {
      Names command = {"g++", path("out.cpp"), "-o", path("program")};
      if (differs) append(command, flags);
      const Outcome built = run_command(command);
      ASSERT_EQ(built.status, 0) << made.err << built.err;
      EXPECT_EQ(run_command({path("program")}).out, differs ? "0 2" : "1 3");
    }
  }
}

using ChangedHeader = WithFiles;

TEST_F(ChangedHeader, MakesTheOutputOfCompileRunItsOriginalLoops) {
  const std::string header = R"(#define SHIFT 1
    using Real = float;
    typedef struct { float x, y; } Point;
    struct Counted { float x; mutable int uses; };
    constexpr Counted kWeights[] = {{0.f, 0}, {2, 0}};
    template <class T> constexpr T kThird = T(0.33);
    constexpr int kGain = 3;
    constexpr int gain() { return kGain; }
    const double kScale = 0.5;
    enum class Step { One = 1 };
    struct Wide { long width = 96; };
    struct High { long height = 97; };
    template <class T> class Grid : Wide, High {
      static constexpr int kFirst = 2;
      T data[10000] = {};
      long pitch = 99, unused = 98;
     public:
      T &operator()(int i, int j) { return data[i * pitch + j + kFirst + SHIFT + width]; }
    };)";
  write_file(path("main.cpp"), R"(#include "grid.h"
    extern "C" int printf(const char *, ...);
    template <class G> __attribute__((noinline)) void product(int n, const Point &p, G &a, G &c) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++) c(i, j) += a(i, k) * a(k, j + int(Step::One)) * Real(kScale) *
  (p.y + kWeights[1].x * gain() + kThird<float>);
    }
    Grid<float> a, c;
    int main(int count, char **) {
      for (int i = 0; i < 9500; i++) a(0, i) = i % 13 / 7.0f;
      product(90 + count, {1, 2}, a, c);
      double sum = 0;
      for (int i = 0; i < 9500; i++) sum += c(0, i) * (i % 5);
      printf("%a", sum);
    })");
  write_file(path("grid.h"), header);
  ASSERT_EQ(
      run_command({TILEWRIGHT_PROGRAM, "compile", path("main.cpp"), "-o", path("out.cpp")}).status,
      0);
  // Shows whether the tiles would run.
  write_file(path("probe.cpp"), read_file(path("out.cpp")) + R"(
    int shown = printf("%d ", TW_ASSERT_PREMISES() && SHIFT == 1);)");
  const auto printed = [&](const std::string& compiler, const std::string& file) {
    const Outcome build = run_command(
        {compiler, "-O1", "-Wall", "-Werror", "-Wno-unused", path(file), "-o", path("program")});
    EXPECT_EQ(build.status, 0) << build.err;
    return run_command({path("program")}).out;
  };
  EXPECT_EQ(printed("clang++-19", "probe.cpp"), "1 " + printed("g++", "main.cpp"));
  for (const auto& [before, after] :
       std::map<std::string, std::string>{{"SHIFT 1", "SHIFT 2"},
                                          {"= float", "= double"},
                                          {"0.5", "0.75"},
                                          {"One = 1", "One = 2"},
                                          {"x, y", "y, x"},
                                          {"{2, 0}", "{4, 0}"},
                                          {"0.f", "-0.f"},
                                          {"0.33", "0.34"},
                                          {"kGain = 3", "kGain = 4"},
                                          {"Wide, High", "High, Wide"},
                                          {"kFirst = 2", "kFirst = 3"},
                                          {"pitch = 99, unused = 98", "unused = 98, pitch = 99"}}) {
    write_file(path("grid.h"), replaced(header, before, after));
    EXPECT_EQ(printed("g++", "probe.cpp"), "0 " + printed("g++", "main.cpp")) << after;
  }
}

auto programs_in(const std::string& directory, const std::string& extension = ".c") {
  return testing::ValuesIn(project_files("tests/meaning/" + directory, extension));
}

INSTANTIATE_TEST_SUITE_P(RealCompiler, Meaning, programs_in("compiler"), file_label);
INSTANTIATE_TEST_SUITE_P(CallersWorld, Meaning, programs_in("world"), file_label);
INSTANTIATE_TEST_SUITE_P(Accesses, Meaning, programs_in("accesses"), file_label);
INSTANTIATE_TEST_SUITE_P(OneAnswer, Meaning, programs_in("bits"), file_label);
INSTANTIATE_TEST_SUITE_P(Numbers, Meaning, programs_in("numbers"), file_label);
INSTANTIATE_TEST_SUITE_P(Cxx, Meaning, programs_in("cxx", ".cpp"), file_label);
INSTANTIATE_TEST_SUITE_P(CxxLibraries, Meaning, programs_in("libraries", ".cpp"), file_label);

}  // namespace
}  // namespace tilewright::test
