#include "support/compilers.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/subprocess.h"

namespace tilewright {
namespace {

namespace fs = std::filesystem;

bool is_flag(const std::string& word) {
  return word.starts_with('-') || word.starts_with('@');
}

// As in `aarch64-linux-gnu-gcc-12`.
bool has_name_of_compiler(const std::string& word) {
  std::istringstream parts(fs::path(word).filename());
  for (std::string part; !is_flag(word) && std::getline(parts, part, '-');) {
    if (contains(Names{"cc", "gcc", "clang", "icx"}, part)) return true;
  }
  return false;
}

// Empty where there is none.
fs::path file_of(const std::string& program) {
  std::error_code error;
  if (contains(program, '/')) return fs::canonical(program, error);
  const char* path = std::getenv("PATH");
  std::istringstream directories(path == nullptr ? "/bin:/usr/bin" : path);
  for (std::string directory; std::getline(directories, directory, ':');) {
    const fs::path file = fs::path(directory) / program;
    if (access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file, error))
      return fs::canonical(file, error);
  }
  return {};
}

}  // namespace

// A launcher may have flags of its own, as in `nice -n 5 gcc`.
Names program_of(const Names& command) {
  const auto named = std::ranges::find_if(command, has_name_of_compiler);
  return {command.begin(),
          std::find_if(named == command.end() ? command.begin() : named, command.end(), is_flag)};
}

// A compiler's own file tells at once. A script or a launcher does not show what it runs.
std::string identity_of_compiler(const Names& command, std::string_view option) {
  Names program = program_of(command);
  const fs::path file = file_of(command.at(0));
  struct stat status{};
  stat(file.c_str(), &status);
  std::string identity = fmt::format("{} {} {}.{}", file.string(), status.st_size,
                                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  const bool is_script = std::ifstream(file).get() == '#';
  if (program.size() == 1 && has_name_of_compiler(file) && !is_script) return identity;
  program.emplace_back("--version");
  return identity + run_compiler(program, "", option).out;
}

bool is_cxx_file(const std::string& file) {
  static const Names endings = {".cpp", ".cc", ".cxx", ".c++", ".cp", ".CPP", ".C"};
  return contains(endings, std::filesystem::path(file).extension().string());
}

}  // namespace tilewright
