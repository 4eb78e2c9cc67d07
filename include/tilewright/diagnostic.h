#pragma once

#include <cstdint>
#include <string>

namespace tilewright {

/// A place in a file. Lines and byte columns count from 1; line 0 means the file as a whole.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
  std::string line_text;
};

enum class Severity : std::uint8_t { Note, Warning, Error };

struct Diagnostic {
  Severity severity = Severity::Error;
  Location location;
  std::string message;
  bool is_from_compiler = false;  ///< Clang says this of a C file.
};

/// Formats `file:line:col: severity: message`, then the source line and a caret.
std::string render(const Diagnostic& diagnostic);

}  // namespace tilewright
