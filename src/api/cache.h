#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "support/lists.h"

namespace tilewright {

/// Shared libraries on disk, each under a hash of all that decides its content. Any number of
/// processes may use one directory at once.
class Cache {
 public:
  /// Writes a library to the path, in a directory that is its own.
  using Builder = std::function<void(const std::filesystem::path&)>;

  /// An empty name means the user's. Throws Error for one that all can write, or another user's.
  explicit Cache(const std::string& directory);

  /// A handle for dlsym. Throws Error.
  std::shared_ptr<void> load(const Names& key, const Builder& build) const;

 private:
  std::filesystem::path directory_;
};

}  // namespace tilewright
