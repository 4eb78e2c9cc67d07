#include "support/files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "support/error.h"

namespace tilewright {
namespace {

namespace fs = std::filesystem;

std::string last_system_error() {
  return std::generic_category().message(errno);
}

bool write_in_place(const fs::path& path, std::string_view content) {
  std::ofstream stream(path, std::ios::binary);
  stream << content;
  stream.close();
  return stream.good();
}

}  // namespace

std::string read_stream(std::istream& stream, const std::string& name, size_t limit) {
  std::string content;
  // Growing by steps would take twice the room of a large file.
  content.reserve(std::min(
      static_cast<size_t>(std::max<std::streamsize>(stream.rdbuf()->in_avail(), 0)), limit));
  std::array<char, 65536> chunk{};
  while (stream.read(chunk.data(), chunk.size()) || stream.gcount() > 0) {
    content.append(chunk.data(), static_cast<size_t>(stream.gcount()));
    if (content.size() > limit) fail("'{}' is larger than the limit of {} MiB", name, limit >> 20U);
  }
  if (!stream.eof()) fail("cannot read '{}': {}", name, last_system_error());
  return content;
}

std::string read_file(const fs::path& path, size_t limit) {
  std::ifstream stream(path, std::ios::binary);
  return read_stream(stream, path.string(), limit);
}

void write_files(const std::map<std::string, std::string>& contents) {
  std::error_code error;
  std::map<fs::path, fs::path> drafts;
  const auto give_up = [&](const std::string& path) {
    const std::string reason = last_system_error();
    for (const auto& [target, draft] : drafts) fs::remove(draft, error);
    fail("cannot write '{}': {}", path, reason);
  };
  for (const auto& [path, content] : contents) {
    const fs::file_status existing = fs::status(path, error);
    // A device or a pipe has no old content to protect, and must not be renamed over.
    if (fs::exists(existing) && !fs::is_regular_file(existing)) {
      if (!write_in_place(path, content)) give_up(path);
      continue;
    }
    const fs::path target = fs::exists(existing) ? fs::canonical(path) : fs::path(path);
    const fs::path& draft = drafts[target] = fmt::format("{}.{}.tmp", target.string(), getpid());
    if (!write_in_place(draft, content)) give_up(path);
    if (fs::exists(existing)) fs::permissions(draft, existing.permissions(), error);
  }
  for (const auto& [target, draft] : drafts) {
    fs::rename(draft, target, error);
    if (error) give_up(target);
  }
}

void write_file(const fs::path& path, std::string_view content) {
  write_files({{path, std::string(content)}});
}

TemporaryDirectory::TemporaryDirectory(const fs::path& parent) {
  std::string pattern = (parent.empty() ? fs::temp_directory_path() : parent) / "tilewright-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    fail("cannot create '{}': {}", pattern, last_system_error());
  }
  path_ = fs::absolute(pattern);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace tilewright
