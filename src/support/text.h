#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tilewright/diagnostic.h"

namespace tilewright {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view without_byte_order_mark(std::string_view text);

/// The offset of the first byte of the line that holds `offset`.
size_t line_start(std::string_view text, size_t offset);

/// The start of the line, unless that would take other text than blanks along.
size_t with_indent(std::string_view text, size_t offset);

/// Skips one line break, if there is one at `offset`.
size_t after_line_break(std::string_view text, size_t offset);

Location locate_on_line(const std::string& file, std::string_view text, size_t offset, int line);

std::string replaced(std::string text, std::string_view from, std::string_view to);

/// Each run of the bytes that identifiers are made of, also in strings and comments.
std::vector<std::string> identifiers_in(std::string_view text);

}  // namespace tilewright
