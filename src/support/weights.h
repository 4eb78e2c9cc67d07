#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

// A file of weights is one line of header, and then tensors. Each is padded with zeros to whole
// lines. codegen/link/weights.cpp writes the C that reads it.
namespace tilewright::weights {

inline constexpr size_t kLineBytes = 64;
inline constexpr size_t kHugePageBytes = size_t{2} << 20U;
inline constexpr std::string_view kFormat = "tilewright-weights 1 ";
inline constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;

size_t padded(size_t bytes);
std::string header(const std::string& checksum);

/// A copy that is aligned as a kernel reads it best.
std::shared_ptr<void> loaded(std::string_view bytes);

/// Of all that follows the header.
class Checksum {
 public:
  /// Takes the bytes with their padding.
  void add(std::string_view bytes);
  std::string text() const;

 private:
  uint64_t sum_ = 1;
};

/// The weights that a program was made for.
class File {
 public:
  /// With `bytes`, there is nothing to read.
  File(std::string path, std::string checksum, std::string bytes = "")
      : path_(std::move(path)), checksum_(std::move(checksum)), bytes_(std::move(bytes)) {}

  const std::string& path() const { return path_; }
  const std::string& checksum() const { return checksum_; }

  /// Reads the file when it is first asked. Throws Error where it is missing, damaged, another
  /// program's, or shorter than `needed`.
  std::string_view bytes(size_t needed = 0) const;

 private:
  std::string path_;
  std::string checksum_;
  mutable std::mutex mutex_;
  mutable std::string bytes_;
};

}  // namespace tilewright::weights
