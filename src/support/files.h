#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>

namespace tilewright {

/// Source and schedule files larger than this are refused.
inline constexpr size_t kMaxSourceBytes = size_t{64} << 20U;

/// Throws Error when the input cannot be read or holds more than `limit` bytes.
std::string read_stream(std::istream& stream, const std::string& name, size_t limit);
std::string read_file(const std::filesystem::path& path, size_t limit = SIZE_MAX);

/// Replaces the file in one step, so that a failure leaves the old content.
void write_file(const std::filesystem::path& path, std::string_view content);

/// A directory that only this user can read, removed with its content on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace tilewright
