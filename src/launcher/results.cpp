#include "launcher/results.h"

#include <unistd.h>

#include "frontend/c/source.h"
#include "support/cache.h"
#include "support/files.h"

namespace tilewright::launcher {
namespace {

namespace fs = std::filesystem;

// Each has a bound of its own, so that a new entry need not look at all the others.
constexpr uintmax_t kFolders = 16;

}  // namespace

Results::Results(bool is_on) {
  if (!is_on) return;
  const Names builds = {build_of(reinterpret_cast<void*>(&hash_of)),
                        build_of(reinterpret_cast<void*>(&clang_c::parse)), build_of(&kFolders)};
  build_ = joined(builds);
  if (contains(builds, "")) return;
  find_cache("", [&](const fs::path& own) {
    if (access(own.c_str(), W_OK | X_OK) == 0) directory_ = own / "cc";
    return !directory_.empty();
  });
}

fs::path Results::file_of(Names key) const {
  key.push_back(build_);
  const std::string hash = hash_of(key);
  return directory_ / hash.substr(0, 1) / (hash + ".entry");
}

// An entry starts with the hash of the rest, since a power cut may leave it short.
std::optional<std::string> Results::find(const Names& key) const {
  if (directory_.empty()) return std::nullopt;
  const fs::path file = file_of(key);
  try {
    std::string content = read_file(file);
    const size_t length = hash_of({}).size();
    const std::string hash = content.substr(0, length);
    if (hash != hash_of({content.erase(0, length)})) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return content;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Results::keep(const Names& key, const std::string& content) const {
  if (directory_.empty()) return;
  const fs::path file = file_of(key);
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  try {
    write_file(file, hash_of({content}) + content);
  } catch (const Error&) {
    return;
  }
  evict(file.parent_path(), kCacheBytes / kFolders);
}

}  // namespace tilewright::launcher
