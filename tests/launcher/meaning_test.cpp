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
