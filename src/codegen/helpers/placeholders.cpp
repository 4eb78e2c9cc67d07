#include "codegen/helpers/placeholders.h"

#include "ir/core/ranges.h"
#include "support/text.h"

namespace tilewright::codegen {
namespace {

// How the x86 builtins for masked moves spell an element width.
std::string builtin_kind(Machine::Isa isa, int element_bits, int vector_bits) {
  if (isa == Machine::Isa::Avx2)
    return std::string(element_bits == 64 ? "q" : "d") + (vector_bits == 256 ? "256" : "");
  static const std::map<int, std::string> modes = {{8, "qi"}, {16, "hi"}, {32, "si"}, {64, "di"}};
  return modes.at(element_bits);
}

// The x86 instruction that takes the "min" or "max" of each lane.
std::string extremum_instruction(const std::string& which, Type type) {
  if (type.is_float()) return fmt::format("v{}p{}", which, type.bits == 32 ? 's' : 'd');
  return fmt::format("vp{}{}{}", which, type.kind == Type::Kind::Signed ? 's' : 'u',
                     width_letter(type.bits));
}

}  // namespace

char width_letter(int element_bits) {
  static const std::map<int, char> letters = {{8, 'b'}, {16, 'w'}, {32, 'd'}, {64, 'q'}};
  return letters.at(element_bits);
}

std::map<std::string, std::string> vector_values(Machine::Isa isa, Type type, int lanes) {
  const auto per_lane = [&](const auto& item) {
    Names items;
    for (int lane = 0; lane < lanes; ++lane) items.push_back(fmt::format("{}", item(lane)));
    return joined(items);
  };
  const auto suffix = [&](Type::Kind kind) {
    return fmt::format("{}x{}", Type{kind, type.bits}.name(), lanes);
  };
  Names exchanges;
  // Within 16 bytes, narrow lanes have an instruction only for interleaving.
  const int block = type.bytes() < 4 ? std::min(lanes, 16 / type.bytes()) : 1;
  for (int side = lanes / 2; side >= 1; side /= 2) {
    const auto taken = [&](int half) {
      return per_lane([&](int lane) {
        if (side >= block) return (half * side) + lane + (lane / side % 2 * (lanes - side));
        return (lane / block * block) + (half * block / 2) + (lane % block / 2) +
               (lane % 2 * lanes);
      });
    };
    exchanges.push_back(fmt::format(
        "  TW_{}(tw_{}, to, {}, {}, ({}), ({}))", side >= block ? "EXCHANGE" : "INTERLEAVE",
        suffix(Type::Kind::Signed), lanes, std::max(side, block / 2), taken(0), taken(1)));
  }
  Names prefixes;
  // x86 shifts lanes only within 16 bytes. Past that, a half takes the last sum of the one before.
  for (int side = 1; side < lanes; side *= 2) {
    const int within = 16 / type.bytes();
    prefixes.push_back(fmt::format(
        "  a += TW_SHUFFLE(tw_{}, zero, a, {});", suffix(Type::Kind::Signed),
        per_lane([&](int lane) {
          if (side >= within) return lane / side % 2 == 0 ? lane : lanes + (lane / side * side) - 1;
          return lane % within < side ? lane + std::min(within, lanes) - side : lanes + lane - side;
        })));
  }
  return {{"V", suffix(type.kind)},
          {"M", suffix(Type::Kind::Signed)},
          {"U", suffix(Type::Kind::Unsigned)},
          {"T", type.c_name()},
          {"LANES", std::to_string(lanes)},
          {"BYTES", std::to_string(lanes * type.bytes())},
          {"BITS", std::to_string(lanes * type.bits)},
          {"IOTA", per_lane([](int lane) { return lane; })},
          {"SHIFTED", per_lane([](int lane) { return fmt::format("by + {}", lane); })},
          {"EACH", per_lane([&](int lane) {
             return fmt::format("tw_in_lane({}, {}, count, element)", type.c_name(), lane);
           })},
          {"BACKWARDS", per_lane([&](int lane) { return lanes - 1 - lane; })},
          {"LAST", per_lane([&](int) { return lanes - 1; })},
          {"PREFIXES", joined(prefixes, "\n")},
          {"HALVES", fmt::format("i{}x{}", type.bits / 2, 2 * lanes)},
          {"QUARTERS", fmt::format("i{}x{}", type.bits / 4, 4 * lanes)},
          {"SIGN", type.kind == Type::Kind::Unsigned ? "u" : ""},
          {"LEAST", fmt::format("{:.0f}", range_of(type).least)},
          {"MOST", fmt::format("{:.0f}", range_of(type).most)},
          {"EVENS", per_lane([&](int lane) { return (2 * lane) + (2 * lane / lanes); })},
          {"STRIDED", per_lane([](int lane) { return fmt::format("x[{} * stride]", lane); })},
          {"SCATTERED",
           per_lane([](int lane) { return fmt::format("x[{0} * stride] = value[{0}]", lane); })},
          {"COPIED",
           per_lane([&](int lane) { return fmt::format("({})tw_v[{}]", type.c_name(), lane); })},
          {"LOWEST", per_lane([](int lane) { return fmt::format("{} * times", lane); })},
          {"SPLAT", per_lane([](int) { return 'x'; })},
          {"EXCHANGES", joined(exchanges, "\n")},
          {"RAW", type.bits == 8 ? "char" : Type{Type::Kind::Signed, type.bits}.c_name()},
          {"PACKED", fmt::format("p{}{}", type.bits == 32 ? 's' : 'd',
                                 lanes * type.bits == 256 ? "256" : "")},
          {"MINIMUM", extremum_instruction("min", type)},
          {"MAXIMUM", extremum_instruction("max", type)},
          {"LETTER", std::string(1, width_letter(type.bits))},
          {"KIND", builtin_kind(isa, type.bits, lanes * type.bits)}};
}

}  // namespace tilewright::codegen
