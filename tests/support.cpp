#include "support.h"

#include "support/text.h"

namespace tilewright::test {

namespace {

// No test may see the results of another, or fill the user's cache.
class OwnCache : public testing::Environment {
  void SetUp() override { setenv("TILEWRIGHT_CACHE", directory_.emplace().path().c_str(), 1); }
  void TearDown() override { directory_.reset(); }

  std::optional<TemporaryDirectory> directory_;
};

const testing::Environment* registered() noexcept {
  return testing::AddGlobalTestEnvironment(std::make_unique<OwnCache>().release());
}

[[maybe_unused]] const auto* const kOwnCache = registered();

}  // namespace

std::string in_project(const std::string& path) {
  return TILEWRIGHT_ROOT "/" + path;
}

Names project_files(const std::string& directory, const std::string& extension) {
  Names files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(in_project(directory))) {
    if (entry.path().extension() == extension)
      files.push_back(entry.path().lexically_relative(TILEWRIGHT_ROOT));
  }
  std::ranges::sort(files);
  return files;
}

std::string file_label(const testing::TestParamInfo<std::string>& info) {
  return replaced(std::filesystem::path(info.param).stem(), "-", "_");
}

Outcome tilewright(const Names& arguments, const std::string& input) {
  Names command = {TILEWRIGHT_PROGRAM};
  append(command, arguments);
  return run_command(command, input);
}

std::string region(const std::string& body) {
  return "void f(int m, int n, int k, double A[m][k], double B[k][n], double C[m][n]) {\n"
         "#pragma scop\n" +
         body + "#pragma endscop\n}\n";
}

std::string WithFiles::write(const std::string& name, const std::string& content) const {
  write_file(path(name), content);
  return path(name);
}

std::string WithFiles::compiler_after(const std::string& commands) const {
  std::string script = write("compiler",
                             "#!/bin/sh\nfor word; do case $word in *.c) file=$word;; esac; done\n"
                             "if [ -n \"$file\" ]; then\n" +
                                 commands + "\nfi\nexec gcc -O1 \"$@\"\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  return script;
}

std::string WithFiles::optimized(const std::string& source, const Names& options) {
  Names arguments = {"compile", "-", "--strict"};
  append(arguments, options);
  const Outcome outcome = tilewright(arguments, source);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

std::string WithFiles::output_of(const std::string& source, const Names& compiler) const {
  Names command = compiler;
  append(command, {"-ffp-contract=off", write("program.c", source), "-o", path("program"), "-lm"});
  const Outcome built = run_command(command);
  EXPECT_EQ(built.status, 0) << built.err;
  const Outcome ran = run_command({path("program")});
  EXPECT_EQ(ran.status, 0) << ran.err;
  return ran.out;
}

}  // namespace tilewright::test
