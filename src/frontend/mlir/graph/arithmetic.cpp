#include "frontend/mlir/graph/arithmetic.h"

#include <llvm/ADT/APFloat.h>

#include <cmath>
#include <cstring>

namespace tilewright::graph {
namespace {

using Plain = Number (*)(Number, Number);
using Table = std::map<std::string, Plain>;

Number truth(bool holds) {
  return {.integer = holds ? 1 : 0};
}

Number of_bits(uint64_t bits) {
  return {.integer = static_cast<int64_t>(bits)};
}

uint64_t bits_of(Number number) {
  return static_cast<uint64_t>(number.integer);
}

template <auto Member>
Table comparisons() {
  return {{"<", [](Number a, Number b) { return truth(a.*Member < b.*Member); }},
          {"<=", [](Number a, Number b) { return truth(a.*Member <= b.*Member); }},
          {">", [](Number a, Number b) { return truth(a.*Member > b.*Member); }},
          {">=", [](Number a, Number b) { return truth(a.*Member >= b.*Member); }},
          {"==", [](Number a, Number b) { return truth(a.*Member == b.*Member); }},
          {"!=", [](Number a, Number b) { return truth(a.*Member != b.*Member); }},
          {"max", [](Number a, Number b) { return a.*Member > b.*Member ? a : b; }},
          {"min", [](Number a, Number b) { return a.*Member < b.*Member ? a : b; }}};
}

// An f32 that is rounded from these results in double is rounded correctly.
Table real_operations() {
  Table all = comparisons<&Number::real>();
  all.insert({{"+", [](Number a, Number b) { return Number{a.real + b.real}; }},
              {"-", [](Number a, Number b) { return Number{a.real - b.real}; }},
              {"*", [](Number a, Number b) { return Number{a.real * b.real}; }},
              {"/", [](Number a, Number b) { return Number{a.real / b.real}; }},
              {"negate", [](Number a, Number) { return Number{-a.real}; }},
              {"abs", [](Number a, Number) { return Number{std::abs(a.real)}; }},
              {"floor", [](Number a, Number) { return Number{std::floor(a.real)}; }},
              {"sqrt", [](Number a, Number) { return Number{std::sqrt(a.real)}; }}});
  return all;
}

Table integer_operations() {
  Table all = comparisons<&Number::integer>();
  all.insert({{"+", [](Number a, Number b) { return of_bits(bits_of(a) + bits_of(b)); }},
              {"-", [](Number a, Number b) { return of_bits(bits_of(a) - bits_of(b)); }},
              {"*", [](Number a, Number b) { return of_bits(bits_of(a) * bits_of(b)); }},
              {"&", [](Number a, Number b) { return of_bits(bits_of(a) & bits_of(b)); }},
              {"|", [](Number a, Number b) { return of_bits(bits_of(a) | bits_of(b)); }},
              {"^", [](Number a, Number b) { return of_bits(bits_of(a) ^ bits_of(b)); }},
              {"&&", [](Number a, Number b) { return of_bits(bits_of(a) & bits_of(b)); }},
              {"||", [](Number a, Number b) { return of_bits(bits_of(a) | bits_of(b)); }},
              {"!", [](Number a, Number) { return truth(a.integer == 0); }},
              {"negate", [](Number a, Number) { return of_bits(0 - bits_of(a)); }}});
  return all;
}

Plain conversion(Type from, Type to) {
  if (from.is_float() == to.is_float()) return [](Number a, Number) { return a; };
  if (to == kFloat) return [](Number a, Number) { return Number{static_cast<float>(a.integer)}; };
  if (to == kDouble) return [](Number a, Number) { return Number{static_cast<double>(a.integer)}; };
  return nullptr;
}

template <typename Element>
Element element_at(const char* bytes) {
  Element element;
  std::memcpy(&element, bytes, sizeof element);
  return element;
}

template <typename Element>
void put(Element element, char* bytes) {
  std::memcpy(bytes, &element, sizeof element);
}

}  // namespace

Number fitted(Type type, Number number) {
  if (type.is_float()) return {type == kFloat ? static_cast<float>(number.real) : number.real};
  if (type == kTruth) return truth(number.integer != 0);
  const llvm::APInt narrow = llvm::APInt(64, bits_of(number)).trunc(type.bits);
  return type.kind == Type::Kind::Signed ? Number{.integer = narrow.getSExtValue()}
                                         : of_bits(narrow.getZExtValue());
}

Operation operation_of(const Node& node) {
  static const Table on_reals = real_operations();
  static const Table on_integers = integer_operations();
  const Type from = node.operands.front()->type;
  const Table& table = from.is_float() ? on_reals : on_integers;
  const auto found =
      table.find(node.name == "-" && node.operands.size() == 1 ? "negate" : node.name);
  Plain plain = found == table.end() ? nullptr : found->second;
  if (node.name == type_name(node.type)) plain = conversion(from, node.type);
  if (plain == nullptr || from == Type{Type::Kind::Unsigned, 64}) return {};
  return [plain, type = node.type](Number a, Number b) { return fitted(type, plain(a, b)); };
}

Number read_element(Type type, const char* bytes) {
  if (type == kFloat) return {element_at<float>(bytes)};
  if (type == kDouble) return {element_at<double>(bytes)};
  if (type.is_storage()) {
    return {llvm::APFloat(
                type.kind == Type::Kind::Half ? llvm::APFloat::IEEEhalf() : llvm::APFloat::BFloat(),
                llvm::APInt(type.bits, element_at<uint16_t>(bytes)))
                .convertToDouble()};
  }
  // Every target is little-endian.
  Number number;
  std::memcpy(&number.integer, bytes, element_bytes(type));
  return fitted(type, number);
}

void write_element(Type type, Number number, char* bytes) {
  if (type == kFloat) return put(static_cast<float>(number.real), bytes);
  if (type == kDouble) return put(number.real, bytes);
  std::memcpy(bytes, &number.integer, element_bytes(type));
}

int element_bytes(Type type) {
  return std::max(type.bytes(), 1);
}

}  // namespace tilewright::graph
