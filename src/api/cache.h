#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "support/lists.h"

// Shared libraries on disk, each under a hash of all that decides its content. Any number of
// processes may use one directory at once.
namespace tilewright {

/// Writes a library to the path, in a directory that is its own.
using LibraryBuilder = std::function<void(const std::filesystem::path&)>;

/// A handle for dlsym. An empty `directory` means the user's. Throws Error, also where one is named
/// that all can write, or that is another user's.
std::shared_ptr<void> load_cached(const std::string& directory, const Names& key,
                                  const LibraryBuilder& build);

}  // namespace tilewright
