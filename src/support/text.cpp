#include "support/text.h"

#include "support/names.h"

#include <algorithm>

namespace tilewright {

std::string_view without_byte_order_mark(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text;
}

size_t line_start(std::string_view text, size_t offset) {
  const size_t newline = text.substr(0, offset).find_last_of("\r\n");
  return newline == std::string_view::npos ? 0 : newline + 1;
}

size_t with_indent(std::string_view text, size_t offset) {
  const size_t start = line_start(text, offset);
  return text.find_first_not_of(" \t", start) >= offset ? start : offset;
}

size_t after_line_break(std::string_view text, size_t offset) {
  if (text.substr(offset).starts_with('\r')) ++offset;
  return text.substr(offset).starts_with('\n') ? offset + 1 : offset;
}

Location locate_on_line(const std::string& file, std::string_view text, size_t offset, int line) {
  const size_t start = line_start(text, offset);
  const std::string_view rest = text.substr(start);
  return {file, line, 1 + static_cast<int>(offset - start),
          std::string(rest.substr(0, rest.find_first_of("\r\n")))};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::vector<std::string> identifiers_in(std::string_view text) {
  std::vector<std::string> words;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!continues_identifier(text[at])) continue;
    if (at == 0 || !continues_identifier(text[at - 1])) words.emplace_back();
    words.back() += text[at];
  }
  return words;
}

}  // namespace tilewright
