#include "support/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace tilewright {
namespace {

// The number of edits between two names. A change of case is none, and a swap of neighbours is one.
size_t distance(const std::string& from, const std::string& to) {
  const auto same = [&](size_t row, size_t column) {
    return std::tolower(static_cast<unsigned char>(from[row - 1])) ==
           std::tolower(static_cast<unsigned char>(to[column - 1]));
  };
  std::vector edits(from.size() + 1, std::vector<size_t>(to.size() + 1));
  std::iota(edits[0].begin(), edits[0].end(), 0);
  for (size_t row = 1; row <= from.size(); ++row) {
    edits[row][0] = row;
    for (size_t column = 1; column <= to.size(); ++column) {
      size_t& least = edits[row][column];
      least = std::min({edits[row - 1][column] + 1, edits[row][column - 1] + 1,
                        edits[row - 1][column - 1] + (same(row, column) ? 0 : 1)});
      if (row > 1 && column > 1 && same(row, column - 1) && same(row - 1, column)) {
        least = std::min(least, edits[row - 2][column - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

// The end of the comment, string or word at `at`, or the next byte where none starts there.
size_t token_end(std::string_view text, size_t at) {
  if (text.substr(at).starts_with("/*")) return text.find("*/", at + 2) + 2;
  if (text[at] == '"') return text.find('"', at + 1) + 1;
  size_t end = at + 1;
  if (!continues_identifier(text[at])) return end;
  const bool is_number = !starts_identifier(text[at]);
  while (end < text.size() &&
         (continues_identifier(text[end]) || (is_number && text[end] == '.'))) {
    ++end;
  }
  return end;
}

}  // namespace

std::string suggestion(const std::string& name, const std::vector<std::string>& known) {
  constexpr size_t kLongestName = 64;
  const auto edits_to = [&](const std::string& other) {
    return other == name || std::max(name.size(), other.size()) > kLongestName
               ? SIZE_MAX
               : distance(name, other);
  };
  const auto nearest = std::ranges::min_element(known, {}, edits_to);
  if (nearest == known.end() || edits_to(*nearest) > name.size() / 3) return "";
  return fmt::format("; did you mean '{}'?", *nearest);
}

std::string NameTable::fresh(const std::string& wanted) {
  std::string name = wanted;
  while (has(name) || is_keyword(name))
    name = fmt::format("{}_{}", wanted, ++last_suffixes_.try_emplace(wanted, 1).first->second);
  reserve(name);
  return name;
}

bool is_keyword(const std::string& name) {
  static const std::set<std::string> keywords = {
      "alignas",       "alignof",      "asm",      "auto",          "bool",
      "break",         "case",         "char",     "const",         "constexpr",
      "continue",      "default",      "do",       "double",        "else",
      "enum",          "extern",       "false",    "float",         "for",
      "goto",          "if",           "inline",   "int",           "long",
      "nullptr",       "register",     "restrict", "return",        "short",
      "signed",        "sizeof",       "static",   "static_assert", "struct",
      "switch",        "thread_local", "true",     "typedef",       "typeof",
      "typeof_unqual", "union",        "unsigned", "void",          "volatile",
      "while"};
  return keywords.contains(name);
}

bool starts_identifier(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
         byte == '$' || static_cast<unsigned char>(byte) >= 0x80U;
}

bool continues_identifier(char byte) {
  return starts_identifier(byte) || (byte >= '0' && byte <= '9');
}

std::string map_identifiers(std::string_view text,
                            const std::function<std::string(const std::string&)>& rename) {
  std::string out;
  for (size_t at = 0; at < text.size();) {
    const size_t end = token_end(text, at);
    const std::string token(text.substr(at, end - at));
    out += starts_identifier(text[at]) ? rename(token) : token;
    at = end;
  }
  return out;
}

}  // namespace tilewright
