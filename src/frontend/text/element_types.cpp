#include "frontend/text/element_types.h"

#include "support/error.h"
#include "support/names.h"
#include "support/text.h"

namespace tilewright::text {
namespace {

const std::map<std::string, Type>& element_types() {
  using Kind = Type::Kind;
  static const std::map<std::string, Type> types = {{"f32", {Kind::Float, 32}},
                                                    {"f64", {Kind::Float, 64}},
                                                    {"i8", {Kind::Signed, 8}},
                                                    {"i16", {Kind::Signed, 16}},
                                                    {"i32", {Kind::Signed, 32}},
                                                    {"i64", {Kind::Signed, 64}},
                                                    {"u8", {Kind::Unsigned, 8}},
                                                    {"u16", {Kind::Unsigned, 16}},
                                                    {"u32", {Kind::Unsigned, 32}},
                                                    {"u64", {Kind::Unsigned, 64}},
                                                    {"bool", kBool},
                                                    {"f16", {Kind::Half, 16}},
                                                    {"bf16", {Kind::Brain, 16}}};
  return types;
}

}  // namespace

Type read_type(const Term& term) {
  const auto type = element_type(term.text);
  if (!type || (term.kind != Term::Kind::Name && term.kind != Term::Kind::Element)) {
    const Names known = keys_of(element_types());
    static const std::map<std::string, std::string> from_c = {
        {"float", "f32"}, {"double", "f64"}, {"int", "i32"}};
    const std::string hint = from_c.contains(term.text)
                                 ? "; did you mean '" + from_c.at(term.text) + "'?"
                                 : suggestion(term.text, known);
    fail_at(term.location, "'{}' is no element type; there are {}{}", term.text, joined(known),
            hint);
  }
  return *type;
}

std::optional<Type> element_type(const std::string& name) {
  return element_types().contains(name) ? std::optional(element_types().at(name)) : std::nullopt;
}

}  // namespace tilewright::text
