#include "elements.h"

#include <array>

namespace tilewright::python {
namespace {

using Code = nanobind::dlpack::dtype_code;
using Kind = Type::Kind;

struct Spelling {
  Kind kind;
  std::string_view formats;
  Code code;
};

constexpr std::array<Spelling, 5> kSpellings = {{
    {Kind::Float, "fde", Code::Float},
    {Kind::Signed, "bhilq", Code::Int},
    {Kind::Unsigned, "BHILQ", Code::UInt},
    {Kind::Unsigned, "?", Code::Bool},
    {Kind::Brain, "", Code::Bfloat},
}};

Type sized(Kind kind, int bits) {
  return {kind == Kind::Float && bits == 16 ? Kind::Half : kind, bits};
}

}  // namespace

std::optional<Type> type_of(std::string_view format, int bytes) {
  if (format.size() == 2 && format.find_first_of("<=@") == 0) format.remove_prefix(1);
  if (format.size() != 1) return std::nullopt;
  for (const Spelling& own : kSpellings) {
    if (own.formats.find(format.front()) != std::string_view::npos)
      return sized(own.kind, 8 * bytes);
  }
  return std::nullopt;
}

std::optional<Type> type_of(nanobind::dlpack::dtype dtype) {
  if (dtype.lanes != 1) return std::nullopt;
  for (const Spelling& own : kSpellings) {
    if (own.code == static_cast<Code>(dtype.code)) return sized(own.kind, dtype.bits);
  }
  return std::nullopt;
}

std::string result_dtype(const Function::Parameter& result) {
  if (result.is_boolean) return "bool";
  const Type type = result.type;
  const std::string bits = std::to_string(type.bits);
  if (type.kind == Kind::Signed) return "int" + bits;
  if (type.kind == Kind::Unsigned) return "uint" + bits;
  return (type.kind == Kind::Brain ? "bfloat" : "float") + bits;
}

}  // namespace tilewright::python
