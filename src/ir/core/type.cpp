#include "tilewright/type.h"

#include <map>

namespace tilewright {

std::string Type::name() const {
  if (is_storage()) return kind == Kind::Half ? "f16" : "bf16";
  if (bits == 1) return "bool";
  const char* integer = kind == Kind::Signed ? "i" : "u";
  return (is_float() ? "f" : integer) + std::to_string(bits);
}

std::string Type::stdint_name() const {
  return is_float() ? c_name()
                    : (kind == Kind::Signed ? "int" : "uint") + std::to_string(bits) + "_t";
}

std::string Type::c_name() const {
  if (is_float()) return bits == 32 ? "float" : "double";
  if (kind == Kind::Signed && bits == 8) return "signed char";
  static const std::map<int, std::string> by_width = {
      {8, "char"}, {16, "short"}, {32, "int"}, {64, "long long"}};
  return (kind == Kind::Signed ? "" : "unsigned ") + by_width.at(bits);
}

}  // namespace tilewright
