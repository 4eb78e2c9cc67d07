#include "support/names.h"

#include <fmt/format.h>

namespace tilewright {

std::string NameTable::fresh(const std::string& wanted) {
  std::string name = wanted;
  for (int suffix = 2; has(name) || is_keyword(name); ++suffix)
    name = fmt::format("{}_{}", wanted, suffix);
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

}  // namespace tilewright
