#include "tilewright/diagnostic.h"

#include <fmt/format.h>

#include <string_view>

namespace tilewright {
namespace {

std::string_view label(Severity severity) {
  if (severity == Severity::Note) return "note";
  return severity == Severity::Warning ? "warning" : "error";
}

// Keeps tabs and counts a UTF-8 sequence once, so that the caret lines up on a terminal.
std::string padding_under(std::string_view text) {
  std::string padding;
  for (const char byte : text) {
    const bool continues_character = (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
    if (!continues_character) padding += byte == '\t' ? '\t' : ' ';
  }
  return padding;
}

}  // namespace

std::string render(const Diagnostic& diagnostic) {
  const Location& at = diagnostic.location;
  std::string place = at.file.empty() ? "tilewright" : at.file;
  if (at.line > 0) place += fmt::format(":{}:{}", at.line, at.column);
  std::string text =
      fmt::format("{}: {}: {}\n", place, label(diagnostic.severity), diagnostic.message);
  if (!at.line_text.empty() && at.column > 0) {
    const std::string_view before = std::string_view(at.line_text).substr(0, at.column - 1);
    text += fmt::format("{}\n{}^\n", at.line_text, padding_under(before));
  }
  return text;
}

}  // namespace tilewright
