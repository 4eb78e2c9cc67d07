#pragma once

#include <filesystem>
#include <functional>

#include "support/lists.h"
#include "tilewright/index.h"

// Directories of files that each have a hash of all that decides their content as their name. Any
// number of processes may use one at once.
namespace tilewright {

/// Past this, the entries of one kind that were used longest ago are removed.
inline constexpr uintmax_t kCacheBytes = uintmax_t{256} << 20U;

/// What an entry is called in the temporary directory in which it is built.
inline constexpr const char* kCacheDraft = "kernel.so";

/// Offers the directories that may serve until `use` takes one. An empty `named` means the user's.
/// Throws Error where one is named that all can write, or that is another user's.
void find_cache(const std::string& named,
                const std::function<bool(const std::filesystem::path&)>& use);

std::string hash_of(const Names& key);

/// Text that changes with each build of the library that holds `code`. Empty where there is none.
std::string build_of(const void* code);

void evict(const std::filesystem::path& directory, uintmax_t most_bytes);

}  // namespace tilewright
