#pragma once

#include <optional>
#include <string>
#include <string_view>

// The lines by which C text says where it came from: `#line 12 "a.c"`, or a preprocessor's
// `# 12 "a.c" 1 3`.
namespace tilewright::driver {

/// The line that starts there, without its break. A raw string is a part of one line.
std::string_view line_at(std::string_view text, size_t start);

struct LineMarker {
  long line = 0;
  std::string_view file;   ///< With its quotes. It may be missing.
  std::string_view flags;  ///< 1 enters a file, 2 returns to one, and 3 is a system header.

  static std::optional<LineMarker> read(std::string_view line);
};

/// A file's name as a string in C.
std::string quoted_name(const std::string& file);

/// Skips the markers with which a preprocessor names the main file and the working directory.
size_t after_first_markers(std::string_view text);

/// Knows the file and the line that a compiler would give to a place in the text.
class LineCounter {
 public:
  LineCounter(const std::string& file, std::string_view text)
      : text_(text), file_(quoted_name(file)) {}

  /// Only forwards.
  void move_to(size_t offset);

  long line() const { return line_; }
  const std::string& file() const { return file_; }  ///< With its quotes.

 private:
  std::string_view text_;
  size_t start_ = 0;  // Of the line.
  long line_ = 1;
  std::string file_;
};

}  // namespace tilewright::driver
