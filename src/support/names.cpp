#include "support/names.h"

#include <fmt/format.h>

namespace tilewright {

std::string NameTable::fresh(const std::string& wanted) {
  std::string name = wanted;
  for (int suffix = 2; has(name); ++suffix) name = fmt::format("{}_{}", wanted, suffix);
  reserve(name);
  return name;
}

bool starts_identifier(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
         byte == '$' || static_cast<unsigned char>(byte) >= 0x80U;
}

bool continues_identifier(char byte) {
  return starts_identifier(byte) || (byte >= '0' && byte <= '9');
}

}  // namespace tilewright
