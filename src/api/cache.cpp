#include "api/cache.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "support/cache.h"
#include "support/error.h"
#include "support/files.h"

namespace tilewright {
namespace {

namespace fs = std::filesystem;

bool can_hold_code(const fs::path& directory) {
  struct statvfs system{};
  return access((directory / "").c_str(), W_OK | X_OK) == 0 &&
         statvfs(directory.c_str(), &system) == 0 && (system.f_flag & ST_NOEXEC) == 0;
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

// It is loaded before others can see it, and so evict it. Without a `file` it is not kept.
std::shared_ptr<void> built(const LibraryBuilder& build, const fs::path& file = {}) {
  const TemporaryDirectory own(file.parent_path());
  const fs::path draft = own.path() / kCacheDraft;
  build(draft);
  std::shared_ptr<void> library = opened(draft);
  if (!library) fail("cannot load the compiled code: {}", dlerror());
  if (file.empty()) return library;
  flush_to_disk(draft);
  std::error_code ignored;
  fs::rename(draft, file, ignored);
  evict(file.parent_path(), kCacheBytes);
  return library;
}

}  // namespace

std::shared_ptr<void> load_cached(const std::string& directory, const Names& key,
                                  const LibraryBuilder& build) {
  const std::string name = hash_of(key) + ".so";
  std::shared_ptr<void> library;
  find_cache(directory, [&](const fs::path& own) {
    library = opened(own / name);
    if (!library && can_hold_code(own)) library = built(build, own / name);
    return library != nullptr;
  });
  return library ? library : built(build);
}

}  // namespace tilewright
