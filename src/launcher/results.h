#pragma once

#include <filesystem>
#include <optional>

#include "tilewright/index.h"

namespace tilewright::launcher {

/// What earlier builds have made. A cache that cannot be used just holds nothing.
class Results {
 public:
  /// Throws Error where the user names a cache that cannot be trusted.
  explicit Results(bool is_on);

  std::optional<std::string> find(const Names& key) const;
  void keep(const Names& key, const std::string& content) const;

 private:
  std::filesystem::path file_of(Names key) const;

  std::filesystem::path directory_;  // Empty for none.
  std::string build_;
};

}  // namespace tilewright::launcher
