// Kernels in the process: their cache on disk, and the arguments of a call.
#include <sys/wait.h>

#include <csignal>
#include <future>
#include <thread>

#include "api/cache.h"
#include "support.h"
#include "support/cache.h"
#include "support/compilers.h"
#include "support/error.h"
#include "tilewright/program.h"

namespace tilewright::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

constexpr const char* kShift =
    "kernel read(x: f32[N + 2], by: i8) -> (y: f32[N]) { y[i] = x[i + 2] + f32(by) }\n";

class Loading : public WithFiles {
 protected:
  Result<Function> loaded(const std::string& text, const Options& options = {}) const {
    return checked(Program::parse(text, options))
        .load("", {{compiler_, "-fopenmp"}, path("my cache")});
  }

  size_t builds() const { return read_file(path("builds")).size(); }

  static float first_result(const Function& function) {
    const std::array<float, 3> x = {0, 0, 7};
    float y = 0;
    checked(function.call({Array(x.data(), {3}), -2, Array(&y, {1})}));
    return y;
  }

 private:
  std::string compiler_ = counting_compiler();

  std::string counting_compiler() const {
    std::string script =
        write("cc", fmt::format("#!/bin/sh\n[ $1 != --version ] || exec cat '{}'\necho >> '{}'\n"
                                "exec gcc \"$@\"\n",
                                write("version", "1"), path("builds")));
    fs::permissions(script, fs::perms::owner_all);
    return script;
  }
};

TEST_F(Loading, BuildsOnceForEachContent) {
  EXPECT_EQ(first_result(checked(loaded(kShift))), 5);
  EXPECT_EQ(first_result(checked(loaded(kShift, {.file = "elsewhere.tw"}))), 5);
  EXPECT_EQ(builds(), 1U);
  checked(loaded(kShift, {.schedule = "schedule read { tile(y, i = 4) }"}));
  checked(loaded(kShift, {.reassociate = true}));
  checked(loaded(kShift, {.target = "aarch64"}));
  EXPECT_EQ(builds(), 4U);
}

TEST_F(Loading, BuildsAgainForAnotherVersionOfTheCompiler) {
  checked(loaded(kShift));
  write("version", "2");
  checked(loaded(kShift));
  EXPECT_EQ(builds(), 2U);
  fs::copy_file("/usr/bin/gcc", path("gcc"));
  const std::string before = identity_of_compiler({path("gcc"), "-O2"}, "");
  EXPECT_EQ(identity_of_compiler({path("gcc")}, ""), before);
  fs::last_write_time(path("gcc"), {});
  EXPECT_NE(identity_of_compiler({path("gcc")}, ""), before);
}

TEST_F(Loading, EvictsWhatWasUsedLongestAgo) {
  const Function held = checked(loaded(kShift));
  const fs::path used = fs::directory_iterator(path("my cache"))->path();
  const auto aged = [&](const fs::path& file, int days) {
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::days(days));
    return file;
  };
  const auto large = [&](const std::string& name, int days) {
    fs::resize_file(write("my cache/" + name, ""), kCacheBytes / 3 * 2);
    return aged(path("my cache/" + name), days);
  };
  const fs::path newer = large(fmt::format("{:032}.so", 1), 1);
  const fs::path older = large(fmt::format("{:032}.so", 2), 2);
  const fs::path foreign = large("notes.so", 3);
  aged(used, 4);
  checked(loaded(kShift));
  checked(loaded(kShift, {.reassociate = true}));
  EXPECT_TRUE(fs::exists(used) && fs::exists(newer) && fs::exists(foreign));
  EXPECT_FALSE(fs::exists(older));
  fs::remove_all(path("my cache"));
  EXPECT_EQ(first_result(held), 5);
}

// It changes the environment, so it runs in a process of its own.
TEST_F(Loading, NeedsNoHome) {
  const auto entries_after_load = [&] {
    unsetenv("TILEWRIGHT_CACHE");
    unsetenv("XDG_CACHE_HOME");
    setenv("TMPDIR", path("").c_str(), 1);
    const Program program = checked(Program::parse(kShift));
    const fs::path fallback = path(fmt::format("tilewright-cache-{}", geteuid()));
    for (const std::string& home : {path("missing"), write("file", ""), std::string()}) {
      setenv("HOME", home.c_str(), 1);
      checked(program.load("", {{"gcc"}}));
    }
    fs::permissions(fallback, fs::perms::all);
    checked(program.load("", {{"gcc", "-O1"}}));
    return static_cast<int>(std::distance(fs::directory_iterator(fallback), {}));
  };
  EXPECT_EXIT(_exit(entries_after_load()), testing::ExitedWithCode(1), "^$");
  EXPECT_FALSE(fs::exists(path("missing")));
}

TEST_F(Loading, LearnsHowTheCompilerEndedWhateverTheHostDoesWithChildren) {
  const auto expect_statuses = [&] {
    for (int status = 0; status < 20; ++status) {
      const Outcome outcome =
          run_command({"sh", "-c", fmt::format("cat; exit {}", status)}, "text");
      EXPECT_EQ(std::pair(outcome.status, outcome.out), std::pair(status, std::string("text")));
    }
    const Program program = checked(Program::parse(kShift));
    EXPECT_THAT(program.load("", {{"gcc", "-Dint=?"}, path("cache")}).failure().message,
                HasSubstr("'gcc' cannot build"));
    EXPECT_THAT(program.load("", {{"no-such-cc"}, path("cache")}).failure().message,
                HasSubstr("install a C compiler"));
    EXPECT_EQ(first_result(checked(program.load("", {{"clang-19"}, path("cache")}))), 5);
    fs::remove_all(path("cache"));
  };
  void (*const reap)(int) = [](int) {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  };
  for (const auto handler : {SIG_IGN, reap}) {
    static_cast<void>(std::signal(SIGCHLD, handler));
    expect_statuses();
    EXPECT_EQ(std::signal(SIGCHLD, SIG_DFL), handler);
  }
  const std::jthread reaper([](const std::stop_token& stop) {
    while (!stop.stop_requested()) wait(nullptr);
  });
  expect_statuses();
}

TEST_F(Loading, NamesADivisorBelowOne) {
  const Function function =
      checked(loaded("kernel k(x: f32[N], d: index) -> (y: f32[N / d]) { y[i] = 1 }"));
  std::array<float, 8> x{};
  for (const int64_t length : {4, 2}) {
    EXPECT_EQ(function.call({Array(x.data(), {4}), 0, Array(&x[4], {length})}).failure().message,
              "with d = 0, the divisor d is less than 1");
  }
}

TEST_F(Loading, ReplacesAnEntryThatIsSpoiled) {
  checked(loaded(kShift));
  write_file(fs::directory_iterator(path("my cache"))->path(), "no library");
  EXPECT_EQ(first_result(checked(loaded(kShift))), 5);
}

TEST_F(Loading, LetsSeveralBuildOneKernelAtOnce) {
  std::array<std::future<float>, 6> results;
  for (auto& result : results)
    result = std::async(std::launch::async, [&] { return first_result(checked(loaded(kShift))); });
  for (auto& result : results) EXPECT_EQ(result.get(), 5);
  EXPECT_EQ(std::distance(fs::directory_iterator(path("my cache")), {}), 1);
}

TEST_F(Loading, SaysWhyItCannot) {
  const Program program = checked(Program::parse(kShift));
  EXPECT_THAT(program.load("", {{"no-such-cc"}, path("cache")}).failure().message,
              HasSubstr("install a C compiler"));
  EXPECT_THAT(program.load("", {{"gcc", "-Dint=?"}, path("cache")}).failure().message,
              HasSubstr("'gcc' cannot build"));
  EXPECT_TRUE(fs::is_empty(path("cache")));
  EXPECT_THAT(program.load("", {.cache = write("file", "") + "/cache"}).failure().message,
              HasSubstr("cannot create the cache"));
  fs::permissions(path("cache"), fs::perms::all);
  EXPECT_THAT(program.load("", {.cache = path("cache")}).failure().message,
              HasSubstr("another user could"));
}

TEST_F(Loading, NamesTheArgumentThatIsWrong) {
  const Function function = checked(loaded(kShift));
  std::array<float, 8> x{};
  std::array<double, 8> wide{};
  const Array y(&x[6], {2});
  const auto fault = [&](const std::vector<Argument>& arguments) {
    const Result<> result = function.call(arguments);
    return result ? "none" : result.failure().message;
  };
  EXPECT_EQ(fault({Array(x.data(), {4}), 1, y}), "none");
  EXPECT_EQ(fault({y}), "the kernel takes 3 arguments (x, by, y), and got 1");
  EXPECT_EQ(fault({Array(x.data(), {5}), 1, y}),
            "'x' is f32[5], but the kernel takes f32[N + 2], which here is f32[4]");
  EXPECT_EQ(fault({Array(wide.data(), {4}), 1, y}),
            "'x' is f64[4], but the kernel takes f32[N + 2]");
  EXPECT_THAT(fault({Array(x.data(), {4}, {2}), 1, y}), HasSubstr("'x' has the stride 2"));
  EXPECT_EQ(fault({Array(x.data(), {4}), 128, y}), "'by' is an i8, which cannot hold 128");
  EXPECT_EQ(fault({Array(x.data(), {4}), 1.5, y}), "'by' must be an integer");
  EXPECT_EQ(fault({Array(x.data(), {4}), 1, Array(&std::as_const(x)[6], {2})}),
            "'y' is a result, but is read-only");
  EXPECT_EQ(fault({Array(&x[4], {4}), 1, y}), "'y' overlaps another argument");
  EXPECT_THAT(function.shapes({Array(x.data(), {1}), 1, {}}).failure().message,
              HasSubstr("'x' is f32[1]"));
}

TEST_F(Loading, TakesStridesIndicesAndSizesThatNoShapeGives) {
  const Function function = checked(loaded(R"(
    kernel k(x: i32[M, N] strided, t: index, gain: f64) -> (y: f64[M, (R + 1) / 2]) {
      y[i, j] = gain * (sum(p) f64(x[i, p])) + f64(R)
    }
    schedule k { tile(y, i = t) })"));
  const std::array<int32_t, 6> x = {1, 2, 3, 4, 5, 6};
  const Array transposed(x.data(), {3, 2}, {1, 3});
  std::array<double, 3> y{};
  EXPECT_THAT(function.shapes({transposed, 2, 10, {}}).failure().message,
              HasSubstr("gives the size 'R'"));
  EXPECT_THAT(checked(function.shapes({transposed, 2, 10, {}}, {{"R", 5}})).back(),
              ElementsAre(3, 3));
  EXPECT_THAT(
      function.call({transposed, 0, 10, Array(y.data(), {3, 1})}, {{"R", 2}}).failure().message,
      HasSubstr("with t = 0"));
  checked(function.call({transposed, 2, 10, Array(y.data(), {3, 1})}, {{"R", 2}}, 3));
  EXPECT_THAT(y, ElementsAre(52, 72, 92));
}

}  // namespace
}  // namespace tilewright::test
