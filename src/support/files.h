#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <map>
#include <string>
#include <string_view>

namespace tilewright {

/// Source and schedule files larger than this are refused.
inline constexpr size_t kMaxSourceBytes = size_t{16} << 20U;

/// Throws Error when the input cannot be read or holds more than `limit` bytes.
std::string read_stream(std::istream& stream, const std::string& name, size_t limit);
std::string read_file(const std::filesystem::path& path, size_t limit = SIZE_MAX);

/// Replaces the file in one step, so that a failure leaves the old content.
void write_file(const std::filesystem::path& path, std::string_view content);

/// The same for several paths, of which none is replaced until all are written.
void write_files(const std::map<std::string, std::string>& contents);

/// A directory that only this user can read, removed with its content on destruction.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const std::filesystem::path& parent = {});  ///< By default, TMPDIR.
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace tilewright
