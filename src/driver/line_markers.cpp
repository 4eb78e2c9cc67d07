#include "driver/line_markers.h"

#include <charconv>

#include "support/lists.h"
#include "support/names.h"
#include "support/text.h"

namespace tilewright::driver {

namespace {

// The last byte of the literal whose quote is at `at`.
size_t end_of_literal(std::string_view text, size_t at) {
  size_t start = at;
  while (start > 0 && continues_identifier(text[start - 1])) --start;
  const std::string prefix(text.substr(start, at - start));
  if (text[at] == '"' && contains(Names{"R", "LR", "uR", "UR", "u8R"}, prefix)) {
    const size_t open = text.find('(', at);
    const std::string close = fmt::format("){}\"", text.substr(at + 1, open - at - 1));
    const size_t end = text.find(close, open);
    return end == std::string_view::npos ? at : end + close.size() - 1;
  }
  const bool separates_digits =
      text[at] == '\'' && !prefix.empty() && !contains(Names{"L", "u", "U", "u8"}, prefix);
  const char quote = text[at];
  while (!separates_digits && at + 1 < text.size() && text[at + 1] != '\n') {
    if (text[++at] == quote) break;
    if (text[at] == '\\') ++at;
  }
  return at;
}

}  // namespace

std::string_view line_at(std::string_view text, size_t start) {
  const std::string_view plain = text.substr(start, text.find('\n', start) - start);
  if (plain.find("R\"") == std::string_view::npos) return plain;
  size_t at = start;
  for (; at < text.size() && text[at] != '\n' && !text.substr(at).starts_with("//"); ++at) {
    if (text[at] == '"' || text[at] == '\'') at = end_of_literal(text, at);
  }
  return text.substr(start, text.find('\n', at) - start);
}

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
  while (start_ < text_.size()) {
    const std::string_view own = line_at(text_, start_);
    if (start_ + own.size() >= offset) return;
    start_ += own.size() + 1;
    const auto marker = LineMarker::read(own);
    line_ = marker ? marker->line : line_ + 1 + static_cast<int>(std::ranges::count(own, '\n'));
    if (marker && !marker->file.empty() && !marker->file.ends_with("//\"")) file_ = marker->file;
  }
}

}  // namespace tilewright::driver
