#include "generated/c_style.h"

#include "support/lists.h"

namespace tilewright::generated {
namespace {

// Leaves room for the shifts of subscripts.
constexpr int kMargin = 4;

size_t rank_of(const std::string& array) {
  if (array == "V" || array == "W") return 3;
  return array == "x" || array == "y" ? 1 : 2;
}

}  // namespace

Style::Style(Dice& dice, Numbers& numbers)
    : dice_(dice),
      numbers_(numbers),
      mixes_counters_(dice.one_in(4)),
      shares_counters_(!mixes_counters_ && dice.one_in(5)),
      mixes_layouts_(dice.one_in(3)),
      overlaps_(dice.one_in(4)) {}

std::string Style::loop(const std::string& name, const std::string& begin, const std::string& end) {
  const std::string type =
      mixes_counters_
          ? dice_.pick({"int", "long", "short", "unsigned", "size_t", "unsigned char", "long long"})
          : "int";
  const char* down =
      mixes_counters_ ? "for ($3 $0 = $2; $0-- > $1;)\n" : "for ($3 $0 = $2 - 1; $0 >= $1; $0--)\n";
  const char* blocked =
      "for ($3 $0$0 = $1; $0$0 < $2; $0$0 += 4)\n"
      "for ($3 $0 = $0$0; $0 < ($0$0 + 4 < $2 ? $0$0 + 4 : $2); $0++)\n";
  std::string head = "for ($3 $0 = $1; $0 < $2; $0++)\n";
  if (dice_.one_in(5)) {
    head = dice_.pick(
        {down, down, down, "for ($3 $0 = $1; $0 < $2; $0 += 2)\n",
         "for ($3 $0 = $1; $2 > $0; $0 = $0 + 3)\n", "for ($3 $0 = $1; $0 + 1 <= $2; ++$0)\n",
         "for ($3 $0 = $1; $0 < $2 && $0 < 29; $0++)\n", "for ($3 $0 = $1; $0 < ($2) / 2; $0++)\n",
         blocked, begin == "0" ? "for ($3 $0 = $1; $0 != $2; $0++)\n" : head});
  }
  if (shares_counters_) head = replaced(head, "$3 $0 =", "$0 =");
  return fill(head, {name, begin, end, type});
}

std::string Style::element(const std::string& array, const Names& subscripts,
                           size_t odds_of_shift) {
  if (!arrays_.contains(array)) {
    const size_t rank = rank_of(array);
    const int layouts = mixes_layouts_ ? (rank == 2 ? 4 : 3) : 1;
    const std::string type = numbers_.element_type();
    arrays_[array] = {type, rank, static_cast<Layout>(dice_.below(layouts))};
  }
  Names shifted;
  for (const std::string& subscript : subscripts) {
    const int shift = dice_.one_in(odds_of_shift) ? dice_.pick({"-", "+"}) == "-" ? -1 : 1 : 0;
    shifted.push_back(
        fmt::format("{} + {}", subscript, kMargin + (shift * (dice_.one_in(5) ? 2 : 1))));
  }
  const Array& own = arrays_.at(array);
  if (own.layout == Layout::Array || own.layout == Layout::Table)
    return fmt::format("{}[{}]", array, joined(shifted, "]["));
  const bool is_member = own.layout == Layout::Member;
  std::string offset = shifted.front();
  for (size_t index = 1; index < shifted.size(); ++index) {
    offset =
        fmt::format("({}) * {}{}pitch + {}", offset, array, is_member ? "." : "_", shifted[index]);
  }
  return fmt::format("{}{}[{}]", array, is_member ? ".data" : "", offset);
}

// Where `steps` is 3, the rows of a flat array run into each other, and a table has each row twice.
std::string Style::declaration(const std::string& name, const Array& array,
                               const std::string& memory) {
  const std::string pitch = array.rank == 3 ? "48" : "96";
  const std::string qualifier = overlaps_ || dice_.one_in(3) ? "" : "restrict ";
  const Names patterns = {Names{"$1 *$4$0 = $2;\n", "$1 (*$4$0)[96] = $2;\n",
                                "$1 (*$4$0)[48][48] = $2;\n"}[array.rank - 1],
                          "$1 *$4$0 = $2;\nint $0_pitch = steps == 3 ? 7 : $3;\n",
                          "struct { $1 *data; long pitch; } $0 = {$2, steps == 3 ? 7 : $3};\n",
                          "$1 **$0 = rows($2, sizeof($1), steps == 3);\n"};
  return fill(patterns[static_cast<size_t>(array.layout)],
              {name, array.type, memory, pitch, qualifier});
}

// Where `steps` is odd, an array may lie in the memory of an earlier one.
std::string Style::declarations() {
  std::string text =
      fill("$0 s = 1;\n$1 r = 2;\n", {numbers_.element_type(), numbers_.element_type()});
  if (shares_counters_) text += "int i = -1, j = -2, k = -3, l = -4;\n";
  Names earlier;
  for (const auto& [name, array] : arrays_) {
    const Names alike = filtered(earlier, [&, own = array](const std::string& other) {
      return arrays_.at(other).type == own.type && arrays_.at(other).rank >= own.rank;
    });
    text += fmt::format("{0} *{1}_memory = {3}({0}, {2});\n", array.type, name,
                        Names{"96", "96 * 96", "48 * 48 * 48"}[array.rank - 1], numbers_.filler());
    std::string memory = name + "_memory";
    if (overlaps_ && !alike.empty() && !dice_.one_in(3)) {
      memory = fill("(steps % 2 ? $0_memory + $1 : $2)",
                    {dice_.pick(alike), dice_.pick({"0", "1", "40", "96"}), memory});
    }
    text += declaration(name, array, "(void *)" + memory);
    earlier.push_back(name);
  }
  return text;
}

std::string Style::last_uses() {
  std::string text = dice_.pick({"", "KEEP(s);\n", "KEEP(s);\nKEEP(r);\n"});
  if (shares_counters_ && dice_.one_in(2)) text += "KEEP(i);\nKEEP(j);\nKEEP(k);\n";
  return text;
}

}  // namespace tilewright::generated
