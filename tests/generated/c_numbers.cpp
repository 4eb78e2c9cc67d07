#include "generated/c_numbers.h"

#include "support/lists.h"

namespace tilewright::generated {

Numbers::Numbers(Dice& dice, std::string owner, bool is_exact)
    : dice_(dice),
      owner_(std::move(owner)),
      kind_(is_exact || dice.one_in(6) ? Kind::Whole
            : dice.one_in(4)           ? Kind::Wrapping
                                       : Kind::Real),
      mixes_types_(!is_exact && dice.one_in(3)),
      calls_(dice.one_in(4)),
      type_(is_exact                  ? "double"
            : kind_ == Kind::Whole    ? dice.pick({"int", "long"})
            : kind_ == Kind::Wrapping ? "unsigned"
                                      : dice.pick({"double", "float"})) {}

std::string Numbers::element_type() {
  if (!mixes_types_) return type_;
  if (kind_ == Kind::Real) return dice_.pick({"double", "float"});
  if (kind_ == Kind::Whole) return dice_.pick({"int", "long", "short", "signed char", "_Bool"});
  // No signed type here is so wide that a sum of a few elements could overflow.
  return dice_.pick(
      {"unsigned", "unsigned long", "unsigned char", "signed char", "short", "unsigned short"});
}

std::string Numbers::update(const std::string& target, const std::string& a, const std::string& b) {
  std::string sum = a + " + " + b;
  std::string product =
      fill(kind_ == Kind::Real ? "($0)0.03 * $1 * $2" : "3u * $1 * $2", {type_, a, b});
  if (kind_ == Kind::Whole) {
    sum = fill("(int)$0 % 90 + (int)$1 % 70", {a, b});
    product = fill("(int)$0 % 5 * ((int)$1 % 7)", {a, b});
  }
  const char* pattern = "$0 -= $2;\n";
  if (dice_.one_in(5)) {
    pattern = dice_.one_in(3) ? "{\nif ($1 > $0) $0 = $1;\n}\n" : "$0 = $0 < $1 ? $0 : $1;\n";
  } else if (dice_.one_in(12)) {
    pattern = "{\nif ($1 > 1) $0 -= $2;\n}\n";
  } else if (calls_ && has_one_type() && dice_.one_in(2)) {
    pattern = "$3_add(&$0, $2);\n";
  } else if (dice_.one_in(2)) {
    pattern = dice_.one_in(4) ? "$0 = $2 + $0;\n" : "$0 += $2;\n";
  }
  return fill(pattern, {target, sum, product, owner_});
}

std::string Numbers::blend(const Names& terms) {
  Names plain = {"$0 + 1",       "$0 + 1",          "$0 + 1",
                 "($0) / 3 + 7", "($0) % 251 + $1", "(($0) >> 1) ^ 21845"};
  Names calling = {"$4_clip($0)"};
  if (kind_ == Kind::Real) {
    plain = {"($0) * ($2)$3", "($0) * ($2)$3", "($2)0.3 * $1 - ($0) * ($2)$3 * ($2)0.6"};
    // The last three may set errno. Their results are exact, and so the same on every machine.
    append(calling,
           {"sqrt(fabs($0))", "sqrtf(fabsf($0))", "floor($0) * $3", "fmax(sqrt($0), 0.1)",
            "($1 > 0.5 ? sqrt($1 - 0.5) : fmax(fmod($0, floor($1 + 0.19)), 0.1))",
            "fmin(pow(fmin(fabs(floor($1 + 1.19)), 1), -3), 2) * fmax(sqrt($0 + 0.19), 0.1)"});
  } else if (kind_ == Kind::Whole) {
    plain = {"(int)($0) / 4 + 1", "(int)($0) % 251", "(int)($0) >> 2", "(int)(($0) * 0.24f)",
             "(int)($0) / -7 + ($1 > 0)"};
    calling = {"$4_clip((int)($0) / 4)", "abs((int)($0)) / 4"};
  }
  return fill(dice_.pick(calls_ && dice_.one_in(2) ? calling : plain),
              {joined(terms, " + "), terms.front(), type_,
               fmt::to_string(1.0 / static_cast<double>(terms.size())), owner_});
}

std::string Numbers::helpers() const {
  if (!calls_) return "";
  return fill(
      "static void $0_add($1 *to, $1 term) { *to += term; }\n"
      "static $1 $0_clip($1 value) { if (value < 1) return 1; $1 half = value / 2; return "
      "half < 99 ? value : 99; }\n",
      {owner_, type_});
}

}  // namespace tilewright::generated
