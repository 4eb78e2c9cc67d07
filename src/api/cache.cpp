#include "api/cache.h"

#define XXH_INLINE_ALL
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "support/error.h"
#include "support/files.h"

namespace tilewright {
namespace {

namespace fs = std::filesystem;

fs::path users_directory() {
  for (const auto& [variable, below] : {std::pair("TILEWRIGHT_CACHE", ""),
                                        {"XDG_CACHE_HOME", "/tilewright"},
                                        {"HOME", "/.cache/tilewright"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return std::string(value) + below;
  }
  fail("there is no home directory for compiled kernels; set TILEWRIGHT_CACHE");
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

}  // namespace

Cache::Cache(const std::string& directory)
    : directory_(fs::absolute(directory.empty() ? users_directory() : fs::path(directory)) / "") {
  std::error_code ignored;
  fs::create_directories(directory_.parent_path().parent_path(), ignored);
  struct stat status{};
  if ((mkdir(directory_.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      stat(directory_.c_str(), &status) != 0)
    fail("cannot create the cache '{}': {}", directory_.string(),
         std::generic_category().message(errno));
  if ((status.st_mode & S_IWOTH) != 0 || (status.st_uid != geteuid() && status.st_uid != 0))
    fail("another user could put code into the cache '{}'; name a private directory",
         directory_.string());
}

std::shared_ptr<void> Cache::load(const Names& key, const Builder& build) const {
  const fs::path file = directory_ / (hash_of(key) + ".so");
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const TemporaryDirectory own(directory_);
    const fs::path draft = own.path() / "kernel.so";
    build(draft);
    flush_to_disk(draft);
    std::error_code error;
    fs::rename(draft, file, error);
    if (error) fail("cannot write '{}': {}", file.string(), error.message());
    library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  if (library == nullptr) fail("cannot load the compiled code: {}", dlerror());
  keep_openmp(library);
  return {library, dlclose};
}

}  // namespace tilewright
