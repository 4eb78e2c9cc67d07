#include "driver/line_markers.h"

#include <charconv>

#include "support/text.h"

namespace tilewright::driver {

std::optional<LineMarker> LineMarker::read(std::string_view line) {
  const auto skip = [&](std::string_view word) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    const bool is_there = line.starts_with(word);
    if (is_there) line.remove_prefix(word.size());
    return is_there;
  };
  if (!skip("#")) return std::nullopt;
  skip("line");
  skip("");
  LineMarker marker;
  if (std::from_chars(line.data(), line.data() + line.size(), marker.line).ec != std::errc())
    return std::nullopt;
  const size_t open = line.find('"');
  const size_t close = line.rfind('"');
  if (open == close) return marker;
  marker.file = line.substr(open, close + 1 - open);
  marker.flags = line.substr(close + 1);
  return marker;
}

std::string quoted_name(const std::string& file) {
  return '"' + replaced(replaced(replaced(file, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

size_t after_first_markers(std::string_view text) {
  const size_t first = text.find('\n') + 1;
  const size_t second = text.find('\n', first) + 1;
  return text.substr(0, second).ends_with("//\"\n") ? second : first;
}

void LineCounter::move_to(size_t offset) {
  for (size_t end = 0; (end = text_.find('\n', start_)) < offset; start_ = end + 1) {
    const auto marker = LineMarker::read(text_.substr(start_, end - start_));
    line_ = marker ? marker->line : line_ + 1;
    if (marker && !marker->file.empty() && !marker->file.ends_with("//\"")) file_ = marker->file;
  }
}

}  // namespace tilewright::driver
