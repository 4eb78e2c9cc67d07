#include "codegen/helpers/neon.h"

#include <regex>

#include "support/lists.h"

namespace tilewright::codegen {
namespace {

using Values = std::map<std::string, std::string>;

std::string shape_of(int element_bits, int vector_bits) {
  static const std::map<int, char> letters = {{8, 'b'}, {16, 'h'}, {32, 's'}, {64, 'd'}};
  return fmt::format("{}{}", vector_bits / element_bits, letters.at(element_bits));
}

// Loads and stores of records need registers that follow each other.
void add_registers(int count, Values& values) {
  constexpr int kFirst = 28;
  const auto each = [&](const std::string& pattern) {
    Names items;
    for (int field = 0; field < count; ++field)
      items.push_back(fmt::format(fmt::runtime(pattern), field, kFirst + field));
    return joined(items);
  };
  values["COUNT"] = std::to_string(count);
  values["REGISTERS"] = each("v{0} __asm__(\"v{1}\")");
  values["FILLED"] = each("v{0} __asm__(\"v{1}\") = field{0}");
  values["LIST"] = each("v{1}." + values.at("SHAPE"));
  values["OUTPUTS"] = each("\"=w\"(v{0})");
  values["INPUTS"] = each("\"w\"(v{0})");
  values["FIELDS"] = each("v{0}");
  values["PARAMETERS"] = each("tw_" + values.at("V") + " field{0}");
}

}  // namespace

std::string neon_snippet_name(const std::string& name, Type type, int lanes, Values& values) {
  static const std::regex records("(split|join)([2-4])");
  static const std::regex narrowing("saturated_i(16|32|64)");
  const int bits = lanes * type.bits;
  const bool is_unsigned = type.kind == Type::Kind::Unsigned;
  std::smatch match;
  if (std::regex_match(name, match, narrowing)) {
    const int wide = std::stoi(match[1]);
    if (lanes * wide != 64 && lanes * wide != 128) return "";
    values["W"] = fmt::format("i{}x{}", wide, lanes);
    for (int own = wide; own > type.bits; own /= 2) {
      values["NARROWS"] += fmt::format("  __asm__(\"sqxt{}n %0.{}, %0.{}\" : \"+w\"(a));\n",
                                       own / 2 == type.bits && is_unsigned ? "u" : "",
                                       shape_of(own / 2, 64), shape_of(own, 128));
    }
    return "tw_saturated_$V";
  }
  if ((bits != 64 && bits != 128) || lanes == 1) return "";
  values["SHAPE"] = shape_of(type.bits, bits);
  values["SU"] = is_unsigned ? "u" : "s";
  if (std::regex_match(name, match, records)) {
    add_registers(std::stoi(match[2]), values);
    return "tw_" + match[1].str() + "_$V";
  }
  // Its minima of floats treat NaN otherwise, and it has none of 64 bits.
  return type.is_float() || type.bits == 64 ? "" : "tw_" + name + "_$V";
}

}  // namespace tilewright::codegen
