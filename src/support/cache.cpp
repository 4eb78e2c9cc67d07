#include "support/cache.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <map>

#include "support/error.h"

namespace tilewright {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Makes the directory where it is missing. Gives what keeps it from being trusted, if anything.
std::optional<std::string> prepare(const fs::path& directory) {
  std::error_code ignored;
  fs::create_directories((directory / "").parent_path().parent_path(), ignored);
  struct stat status{};
  if ((mkdir(directory.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      stat(directory.c_str(), &status) != 0) {
    return fmt::format("cannot create the cache '{}': {}", directory.string(),
                       std::generic_category().message(errno));
  }
  if ((status.st_mode & S_IWOTH) == 0 && (status.st_uid == geteuid() || status.st_uid == 0))
    return std::nullopt;
  return fmt::format("another user could put code into the cache '{}'; name a private directory",
                     directory.string());
}

// The better ones first.
std::vector<fs::path> usual_directories() {
  std::vector<fs::path> all;
  std::error_code error;
  if (!variable("XDG_CACHE_HOME").empty())
    all.push_back(fs::absolute(variable("XDG_CACHE_HOME")) / "tilewright");
  if (fs::is_directory(variable("HOME"), error))
    all.push_back(fs::absolute(variable("HOME")) / ".cache/tilewright");
  const fs::path temporary = fs::temp_directory_path(error);
  if (!error)
    all.push_back(fs::absolute(temporary) / fmt::format("tilewright-cache-{}", geteuid()));
  return all;
}

// Another user may have left a link under the name, and could turn that elsewhere at any time.
bool is_foreign_link(const fs::path& directory) {
  struct stat status{};
  return lstat(directory.c_str(), &status) == 0 && S_ISLNK(status.st_mode) &&
         status.st_uid != geteuid() && status.st_uid != 0;
}

bool is_entry(const fs::path& file) {
  const std::string hash = file.stem();
  return hash.size() == 32 && hash.find_first_not_of("0123456789abcdef") == std::string::npos &&
         contains(Names{".so", ".entry"}, file.extension().string());
}

}  // namespace

void find_cache(const std::string& named, const std::function<bool(const fs::path&)>& use) {
  const std::string chosen = named.empty() ? variable("TILEWRIGHT_CACHE") : named;
  for (const fs::path& own :
       chosen.empty() ? usual_directories() : std::vector{fs::absolute(chosen)}) {
    const std::optional<std::string> problem = prepare(own);
    if (problem && !chosen.empty()) throw Error(*problem);
    if (!problem && !(chosen.empty() && is_foreign_link(own)) && use(own)) return;
  }
}

std::string hash_of(const Names& key) {
  std::string all;
  for (const std::string& part : key) all += fmt::format("{}:{}", part.size(), part);
  const XXH128_hash_t hash = XXH3_128bits(all.data(), all.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string build_of(const void* code) {
  Dl_info own{};
  dladdr(code, &own);
  std::error_code error;
  const auto built = fs::last_write_time(own.dli_fname == nullptr ? "" : own.dli_fname, error);
  return error ? ""
               : fmt::format("{} {} {}", TILEWRIGHT_VERSION, built.time_since_epoch().count(),
                             fs::file_size(own.dli_fname));
}

// A process keeps an entry that it has opened, and makes one again that it misses. So this needs
// no lock, and any file may vanish meanwhile.
void evict(const fs::path& directory, uintmax_t most_bytes) {
  constexpr uintmax_t kBlock = 4096;
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::days(1);
  std::multimap<fs::file_time_type, fs::path, std::greater<>> entries;
  std::error_code error;
  for (fs::directory_iterator at(directory, error); at != fs::directory_iterator();
       at.increment(error)) {
    const fs::path& path = at->path();
    const auto used = fs::last_write_time(path, error);
    if (error) continue;
    if (is_entry(path)) entries.emplace(used, path);
    // What a build left that was killed.
    if (used < yesterday && path.filename().string().starts_with("tilewright-") &&
        fs::remove(path / kCacheDraft, error))
      rmdir(path.c_str());
  }
  uintmax_t total = 0;
  for (const auto& [used, path] : entries) {
    const uintmax_t bytes = fs::file_size(path, error);
    if (!error) total += std::max(bytes, kBlock);
    if (total > most_bytes) fs::remove(path, error);
  }
}

}  // namespace tilewright
