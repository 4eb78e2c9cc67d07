#include "api/cache.h"

#define XXH_INLINE_ALL
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#include "support/error.h"
#include "support/files.h"

namespace tilewright {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDraft = "kernel.so";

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

bool can_hold_code(const fs::path& directory) {
  struct statvfs system{};
  return access((directory / "").c_str(), W_OK | X_OK) == 0 &&
         statvfs(directory.c_str(), &system) == 0 && (system.f_flag & ST_NOEXEC) == 0;
}

std::string hash_of(const Names& key) {
  std::string all;
  for (const std::string& part : key) all += fmt::format("{}:{}", part.size(), part);
  const XXH128_hash_t hash = XXH3_128bits(all.data(), all.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// A library that a power cut has left short would crash whoever loads it.
void flush_to_disk(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  fsync(descriptor);
  close(descriptor);
}

// OpenMP's threads outlive a kernel, so their code must.
void keep_openmp(void* library) {
  Dl_info found{};
  if (dladdr(dlsym(library, "omp_get_max_threads"), &found) != 0)
    dlopen(found.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

// Null where it cannot be loaded.
std::shared_ptr<void> opened(const fs::path& file) {
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  keep_openmp(library);
  // Eviction goes by this time.
  utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
  return {library, dlclose};
}

bool is_entry(const fs::path& file) {
  const std::string hash = file.stem();
  return file.extension() == ".so" && hash.size() == 32 &&
         hash.find_first_not_of("0123456789abcdef") == std::string::npos;
}

// A process keeps a library that it has loaded, and builds one again that it misses. So this needs
// no lock, and any file may vanish meanwhile.
void evict(const fs::path& directory) {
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
        fs::remove(path / kDraft, error))
      rmdir(path.c_str());
  }
  uintmax_t total = 0;
  for (const auto& [used, path] : entries) {
    const uintmax_t bytes = fs::file_size(path, error);
    if (!error) total += bytes;
    if (total > kCacheBytes) fs::remove(path, error);
  }
}

// It is loaded before others can see it, and so evict it. Without a `file` it is not kept.
std::shared_ptr<void> built(const LibraryBuilder& build, const fs::path& file = {}) {
  const TemporaryDirectory own(file.parent_path());
  const fs::path draft = own.path() / kDraft;
  build(draft);
  std::shared_ptr<void> library = opened(draft);
  if (!library) fail("cannot load the compiled code: {}", dlerror());
  if (file.empty()) return library;
  flush_to_disk(draft);
  std::error_code ignored;
  fs::rename(draft, file, ignored);
  evict(file.parent_path());
  return library;
}

}  // namespace

std::shared_ptr<void> load_cached(const std::string& directory, const Names& key,
                                  const LibraryBuilder& build) {
  const std::string named = directory.empty() ? variable("TILEWRIGHT_CACHE") : directory;
  const std::string name = hash_of(key) + ".so";
  for (const fs::path& own :
       named.empty() ? usual_directories() : std::vector{fs::absolute(named)}) {
    const std::optional<std::string> problem = prepare(own);
    if (problem && !named.empty()) throw Error(*problem);
    if (problem || (named.empty() && is_foreign_link(own))) continue;
    if (std::shared_ptr<void> library = opened(own / name)) return library;
    if (can_hold_code(own)) return built(build, own / name);
  }
  return built(build);
}

}  // namespace tilewright
