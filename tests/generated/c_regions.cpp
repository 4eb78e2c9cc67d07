#include "generated/c_regions.h"

#include "generated/c_loops.h"
#include "generated/c_style.h"
#include "support/lists.h"

namespace tilewright::generated {
namespace {

class Region {
 public:
  Region(Dice& dice, Numbers& numbers, Style& style)
      : dice_(dice), numbers_(numbers), style_(style) {}

  std::string text() {
    using Form = std::string (Region::*)();
    const std::vector<Form> forms = {&Region::free_form,     &Region::free_form, &Region::free_form,
                                     &Region::triangle,      &Region::triangle,  &Region::stencil,
                                     &Region::factorization, &Region::stencil,   &Region::sweep,
                                     &Region::streams,       &Region::pivots,    &Region::total,
                                     &Region::convolution,   &Region::rows};
    return (this->*forms[dice_.below(forms.size())])();
  }

 private:
  // The usual choice, or at times a fault that may make the usual plan illegal.
  std::string mostly(const std::string& usual, const Names& others) {
    return dice_.one_in(6) ? dice_.pick(others) : usual;
  }

  std::string any_element(const Names& loops) {
    Names subscripts = loops;
    append(subscripts, loops);
    append(subscripts, loops);
    append(subscripts, {"0", "41 - " + loops.back(), "2 * " + loops.front()});
    if (dice_.one_in(4)) {
      subscripts = {fill(dice_.pick({"$0 / 2", "$0 % 3", "$0 + $1", "($0 + $1) / 2", "($0 >> 2)",
                                     "($0 > 0 ? $0 - 1 : 0)", "($0 < $1 ? $0 : $1)"}),
                         {dice_.pick(loops), dice_.pick(loops)}),
                    dice_.pick(loops)};
    }
    if (dice_.one_in(8)) return dice_.pick({"s", "r"});
    if (dice_.one_in(4))
      return style_.element(dice_.pick({"x", "y"}), Names{dice_.pick(subscripts)}, 4);
    const std::string array = dice_.pick({"A", "B", "C"});
    return style_.element(array, {dice_.pick(subscripts), dice_.pick(subscripts)}, 4);
  }

  std::string any_statement(const Names& loops) {
    const Names parts = {any_element(loops), any_element(loops), any_element(loops)};
    std::string text = dice_.one_in(2)
                           ? numbers_.update(parts[0], parts[1], parts[2])
                           : fill("$0 = $1;\n", {parts[0], numbers_.blend({parts[1], parts[2]})});
    if (!dice_.one_in(5)) return text;
    return fill(dice_.pick({"if ($0 < $1) $2", "if ($0 != $1) $2", "if ($0 % 3 == 1) $2",
                            "if ($0 + $1 >= n) $2", "if ($3 < $4) $2", "if ($3 > 0 && $4 > 0) $2",
                            "if ($0 / 4 == $1 / 4 || $0 == m) $2", "if ($0 & 1) continue;\n$2",
                            "if ($0 > 5) $2else $3 = $4;\n"}),
                {loops.back(), loops.front(), text, parts[0], parts[1]});
  }

  std::string any_nest(Names loops) {
    const std::string outer = loops.empty() ? "1" : dice_.pick(loops);
    loops.push_back(Names{"i", "j", "k"}.at(loops.size()));
    const Names bounds = {dice_.pick({"0", "0", "0", "1", outer, outer + " + 1"}),
                          dice_.pick({"n", "n", "m", "m", loops.size() > 1 ? outer : "n"})};
    std::string text = style_.loop(loops.back(), bounds[0], bounds[1]) + "{\n";
    for (int count = dice_.one_in(3) ? 2 : 1; count > 0; --count) {
      const bool nests = loops.size() < 3 && !dice_.one_in(loops.size() == 1 ? 6 : 2);
      text += nests ? any_nest(loops) : any_statement(loops);
    }
    return text + "}\n";
  }

  std::string free_form() {
    const std::string first = any_nest({});
    return dice_.one_in(3) ? first + any_nest({}) : first;
  }

  std::string part_of(const std::string& name, const Names& outer) {
    const std::string other = dice_.pick(outer);
    const std::string size = dice_.pick({"n", "m"});
    const std::vector<Names> ranges = {
        {"0", size}, {"0", other}, {"0", other + " + 1"}, {other, size}, {other + " + 1", size}};
    const Names& range = ranges[dice_.below(ranges.size())];
    return style_.loop(name, range[0], range[1]);
  }

  std::string triangle() {
    const auto operand = [&](const std::string& array, const std::string& own) {
      const std::string name = mostly(array, {"A", "C"});
      return style_.element(name, dice_.one_in(2) ? Names{own, "k"} : Names{"k", own});
    };
    const std::string result = style_.element("C", {"i", "j"});
    const Names operands = {operand("A", "i"), operand("B", "j")};
    const Names parts = {style_.loop("i", "0", "n"),
                         part_of("j", {"i"}),
                         part_of("k", {"i", "j"}),
                         part_of("k", {"i"}),
                         result,
                         numbers_.update(result, operands[0], operands[1]),
                         numbers_.update("s", operands[0], operands[1]),
                         numbers_.blend({result, "s"}),
                         operands[0],
                         numbers_.update(result, "r", operands[1])};
    return fill(
        dice_.pick({"$0$1$2$5", "$0$3$1$5", "$0$1{\n$4 *= 2;\n$2$5}\n", "$0{\n$1$4 = 0;\n$3$1$5}\n",
                    "$0$3{\nr = $8;\n$1$9}\n", "$0$1{\ns = 0;\n$2$6$4 = $7;\n}\n"}),
        parts);
  }

  std::string factorization() {
    const auto at = [&](const std::string& row, const std::string& column) {
      return style_.element("A", {row, column}, 40);
    };
    const std::string step =
        numbers_.update(at("i", "j"), at("i", "k"), dice_.one_in(3) ? at("j", "k") : at("k", "j"));
    const auto scale = [&](const std::string& column) {
      return fill("$0 = $1;\n",
                  {at("i", column), numbers_.blend({at("i", column), at(column, column)})});
    };
    switch (dice_.below(4)) {
      case 0:
        return fill(
            "$0{\n$1{\n$2$3$4}\n$5$6$3}\n",
            {style_.loop("i", "0", "n"), style_.loop("j", "0", "i"), style_.loop("k", "0", "j"),
             step, scale("j"), style_.loop("j", "i", "n"), style_.loop("k", "0", "i")});
      case 1:
        return fill("$0{\n$1$2$1$3$4}\n",
                    {style_.loop("k", "0", "n"), style_.loop("i", "k + 1", "n"), scale("k"),
                     style_.loop("j", "k + 1", "m"), step});
      case 2:
        return fill("for (int i = n - 1; i >= 0; i--)\n$0$1$2",
                    {style_.loop("j", "i + 1", "n"), style_.loop("k", "i + 1", "j"), step});
      default:
        return fill("$0{\ns = $1;\n$2$3$4 = s;\n}\n",
                    {style_.loop("i", "0", "n"), style_.element("y", {"i"}), part_of("j", {"i"}),
                     numbers_.update("s", at("i", "j"), style_.element("x", {"j"})),
                     style_.element("x", {"i"})});
    }
  }

  std::string relax(const std::string& to, const std::string& from, const Names& loops,
                    bool alternates = false) {
    const auto in_half = [&](const char* half) {
      Names subscripts = loops;
      if (alternates) subscripts.insert(subscripts.begin(), half);
      return subscripts;
    };
    std::string text;
    for (const std::string& name : loops)
      text += style_.loop(name, mostly("0", {"1"}), name == "i" ? "n" : "m");
    Names terms;
    for (int count = 1 + dice_.below(4); count > 0; --count)
      terms.push_back(style_.element(from, in_half("t % 2"), 2));
    return text +
           fill("$0 = $1;\n", {style_.element(to, in_half("(t + 1) % 2")), numbers_.blend(terms)});
  }

  std::string stencil() {
    const std::vector<std::pair<Names, Names>> spaces = {{{"x", "y"}, {"i"}},
                                                         {{"A", "B"}, {"i", "j"}},
                                                         {{"A", "B"}, {"i", "j"}},
                                                         {{"V", "W"}, {"i", "j", "k"}}};
    const auto& [arrays, loops] = spaces[dice_.below(spaces.size())];
    std::string text = "for (int t = 0; t < steps; t++) {\n";
    if (loops.size() < 3 && dice_.one_in(4)) {
      const std::string pair = loops.size() == 1 ? "C" : "V";
      return text + relax(pair, pair, loops, true) + "}\n";
    }
    if (dice_.one_in(4)) return text + relax(arrays[0], arrays[0], loops) + "}\n";
    if (dice_.one_in(5)) {
      text += fill("$0$1 = $2;\n", {style_.loop("j", "0", "m"), style_.element("A", {"0", "j"}, 2),
                                    style_.element("C", {"t", "j"})});
    }
    text += relax(arrays[1], arrays[0], loops);
    return text + relax(arrays[0], arrays[1], loops) + "}\n";
  }

  std::string sweep() {
    const Names at = dice_.one_in(2) ? Names{"i", "j"} : Names{"j", "i"};
    const Names before =
        mapped(at, [](const std::string& own) { return own == "j" ? "j - 1" : own; });
    const Names parts = {
        style_.loop("i", "0", "n"),
        style_.loop("j", "0", "m"),
        style_.element("B", at),
        numbers_.blend({style_.element("A", {"i", "j"}), style_.element("B", before, 6)}),
        numbers_.blend({style_.element("A", at), "s", "r"}),
        style_.element("C", at),
        style_.loop("j", mostly("0", {"1"}), "m"),
        numbers_.blend({style_.element("C", before), style_.element("B", at)})};
    return fill(dice_.pick({"$0$1$2 = $3;\n", "$0{\n$1$2 = $3;\n$6$5 = $7;\n}\n",
                            "$0{\ns = 0;\nr = 1;\n$1{\n$2 = $4;\nr = s;\ns = $2;\n}\n}\n"}),
                parts);
  }

  std::string streams() {
    const auto pass = [&] {
      const std::string target =
          style_.element(dice_.pick({"x", "y"}), Names{dice_.pick({"i", "j"})});
      const std::string other = target[0] == 'x' ? "y" : "x";
      const Names operands = {
          style_.element("A", mostly("", {"turned"}).empty() ? Names{"i", "j"} : Names{"j", "i"}),
          style_.element(other, Names{dice_.pick({"i", "j"})})};
      return dice_.one_in(5) ? numbers_.update(operands[0], target, operands[1])
                             : numbers_.update(target, operands[0], operands[1]);
    };
    return fill(dice_.pick({"$0$1{\n$2$3}\n", "$0{\n$1$2$1$3}\n", "$0$1$2$0$1$3"}),
                {style_.loop("i", "0", "n"), style_.loop("j", "0", "m"), pass(), pass()});
  }

  std::string pivots() {
    const Names parts = {style_.element("A", {"i", "j"}, 30), style_.element("A", {"i", "k"}, 30),
                         style_.element("A", {"k", "j"}, 30)};
    return fill("$0$1$2$3", {style_.loop("k", "0", "n"), style_.loop("i", "0", "n"),
                             style_.loop("j", "0", mostly("n", {"m"})),
                             numbers_.update(parts[0], parts[1], parts[2])});
  }

  std::string total() {
    return fill(
        "$0$1$2$3 = s;\n",
        {style_.loop("i", "0", "n"),
         dice_.one_in(3) ? part_of("j", {"i"}) : style_.loop("j", "0", "2 * m"),
         numbers_.update("s", style_.element("A", {"i", "j"}), style_.element("B", {"i", "j"})),
         style_.element("y", {"0"})});
  }

  // Pointers that walk along rows, rows that are filled at once, and a row of temporaries.
  std::string rows() {
    const std::string first = style_.element("C", {"i", "0"});
    const std::string source = style_.element("A", {"i", "0"});
    const std::string result = style_.element("C", {"i", "j"});
    const std::string weight = style_.element("B", {"k", "j"});
    const bool copies = numbers_.has_one_type() && !style_.overlaps() && dice_.one_in(2);
    const Names bodies = {
        fill("__typeof__($0) *to = &$0;\n__typeof__($1) *from = &$1;\n$2{\n*to++ = "
             "$3;\nfrom++;\n}\n",
             {first, source, style_.loop("j", "0", "m"), numbers_.blend({"*from", "from[1]"})}),
        fill("__typeof__($0) *row = &$0;\nfor (__typeof__(row) at = row; at < row + m; at++)\n$1",
             {source, numbers_.update(dice_.pick({"s", first}), "at[0]", "at[1]")}),
        fill("$0, m * sizeof $1);\n$2$3$4",
             {fill(copies ? "memcpy(&$0, &$1" : "memset(&$0, 0", {first, source}), first,
              part_of("k", {"i"}), style_.loop("j", "0", "m"),
              numbers_.update(result, style_.element("A", {"i", "k"}), weight)}),
        fill("__typeof__(s) sums[4] = {0};\n$0$1$2$1$3 = sums[j];\n",
             {part_of("k", {"i"}), style_.loop("j", "0", "4"),
              numbers_.update("sums[j]", style_.element("A", {"i", "k"}), weight), result})};
    return fill("$0{\n$1}\n", {style_.loop("i", "0", "n"), dice_.pick(bodies)});
  }

  // Bounds tests in the ways that people write them.
  std::string convolution() {
    const std::string result = style_.element("C", {"i", "j"}, 40);
    const std::string image = mostly("A", {"C"});
    const std::string pixel = style_.element(image, {"i + k - 1", "j + l - 1"}, 40);
    const std::string weight = style_.element("B", {"k", "l"});
    const std::string is_inside = dice_.pick(
        {"i + k >= 1 && i + k <= n && j + l >= 1 && j + l <= m", "j + l > 0 && j + l <= m"});
    const std::string sum = dice_.pick({result, "s"});
    const std::string step =
        fill(dice_.pick({"if ($0) $1", "{\nif (!($0)) continue;\n$1}\n", "$2"}),
             {is_inside, numbers_.update(sum, pixel, weight),
              numbers_.update(sum, fill("($0 ? $1 : 0)", {is_inside, pixel}), weight)});
    return fill(sum == "s" ? "$0$1{\ns = 0;\n$2$3$4$5 = s;\n}\n" : "$0$1$2$3$4",
                {style_.loop("i", "0", "n"), style_.loop("j", "0", "m"), style_.loop("k", "0", "3"),
                 style_.loop("l", "0", mostly("3", {"5"})), step, result});
  }

  Dice& dice_;
  Numbers& numbers_;
  Style& style_;
};

}  // namespace

std::string random_region(const std::string& name, Dice& dice, bool is_exact) {
  Numbers numbers(dice, name, is_exact);
  Style style(dice, numbers);
  std::string body = Region(dice, numbers, style).text();
  if (dice.one_in(6)) body = with_while_loops(body, dice);
  return fill(
      "$0static void $1(int n, int m, int steps) {\n$2#pragma scop\n$3#pragma endscop\n$4}\n",
      {numbers.helpers(), name, style.declarations(), body, style.last_uses()});
}

}  // namespace tilewright::generated
