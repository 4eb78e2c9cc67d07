#include "random_regions.h"

#include "support/text.h"

namespace tilewright::test {
namespace {

// Leaves room for the offsets of subscripts.
constexpr int kMargin = 4;

class Region {
 public:
  Region(Dice& dice, bool is_float) : dice_(dice), is_float_(is_float) {}

  std::string text() {
    using Form = std::string (Region::*)();
    const std::vector<Form> forms = {&Region::free_form,     &Region::free_form, &Region::free_form,
                                     &Region::triangle,      &Region::triangle,  &Region::stencil,
                                     &Region::factorization, &Region::stencil,   &Region::sweep,
                                     &Region::streams,       &Region::pivots,    &Region::total};
    return (this->*forms[dice_.below(forms.size())])();
  }

 private:
  // Takes its parts in braces, which fixes the order in which they roll the dice.
  static std::string fill(std::string pattern, const Names& parts) {
    for (size_t index = 0; index < parts.size(); ++index)
      pattern = replaced(pattern, "$" + std::to_string(index), parts[index]);
    return pattern;
  }

  // The usual choice, or at times a fault that may make the usual plan illegal.
  std::string mostly(const std::string& usual, const Names& others) {
    return dice_.one_in(6) ? dice_.pick(others) : usual;
  }

  // The head of a loop over [begin, end).
  std::string loop(const std::string& name, const std::string& begin, const std::string& end) {
    const char* up = "for (int $0 = $1; $0 < $2; $0++)\n";
    const char* down = "for (int $0 = $2 - 1; $0 >= $1; $0--)\n";
    return fill(mostly(up, {down, down, down, "for (int $0 = $1; $0 < $2; $0 += 2)\n"}),
                {name, begin, end});
  }

  std::string element(const std::string& array, const Names& subscripts,
                      size_t odds_of_shift = 12) {
    std::string text = array;
    for (const std::string& subscript : subscripts) {
      const int shift = dice_.one_in(odds_of_shift) ? dice_.pick({"-", "+"}) == "-" ? -1 : 1 : 0;
      text += fmt::format("[{} + {}]", subscript, kMargin + (shift * (dice_.one_in(5) ? 2 : 1)));
    }
    return text;
  }

  // Floats stay finite, since an infinity would hide what went before it.
  std::string small(const std::string& value) const {
    return fill(is_float_ ? "(T)0.03 * $0" : "3 * $0", {value});
  }

  std::string blend(const Names& terms) const {
    return is_float_ ? fmt::format("({}) * (T){}", joined(terms, " + "),
                                   1.0 / static_cast<double>(terms.size()))
                     : joined(terms, " + ") + " + 1";
  }

  std::string update(const std::string& target, const std::string& a, const std::string& b) {
    const char* pattern = dice_.one_in(5)   ? "$0 = $0 < $1 + $2 ? $0 : $1 + $2;\n"
                          : dice_.one_in(2) ? "$0 += $3 * $2;\n"
                                            : "$0 -= $3 * $2;\n";
    return fill(pattern, {target, a, b, small(a)});
  }

  std::string any_element(const Names& loops) {
    Names subscripts = loops;
    append(subscripts, loops);
    append(subscripts, loops);
    append(subscripts, {"0", "41 - " + loops.back(), "2 * " + loops.front()});
    if (dice_.one_in(8)) return dice_.pick({"s", "r"});
    if (dice_.one_in(4)) return element(dice_.pick({"x", "y"}), Names{dice_.pick(subscripts)}, 4);
    const std::string array = dice_.pick({"A", "B", "C"});
    return element(array, {dice_.pick(subscripts), dice_.pick(subscripts)}, 4);
  }

  std::string any_statement(const Names& loops) {
    const Names parts = {any_element(loops), any_element(loops), any_element(loops)};
    std::string text = dice_.one_in(2)
                           ? update(parts[0], parts[1], parts[2])
                           : fill("$0 = $1;\n", {parts[0], blend({parts[1], parts[2]})});
    if (!dice_.one_in(5)) return text;
    return fill(dice_.pick({"if ($0 < $1) $2", "if ($0 != $1) $2", "if ($0 % 3 == 1) $2",
                            "if ($0 + $1 >= n) $2", "if ($3 < $4) $2"}),
                {loops.back(), loops.front(), text, parts[0], parts[1]});
  }

  std::string any_nest(Names loops) {
    const std::string outer = loops.empty() ? "1" : dice_.pick(loops);
    loops.push_back(Names{"i", "j", "k"}.at(loops.size()));
    const Names bounds = {dice_.pick({"0", "0", "0", "1", outer, outer + " + 1"}),
                          dice_.pick({"n", "n", "m", "m", loops.size() > 1 ? outer : "n"})};
    std::string text = loop(loops.back(), bounds[0], bounds[1]) + "{\n";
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
    return loop(name, range[0], range[1]);
  }

  std::string triangle() {
    const auto operand = [&](const std::string& array, const std::string& own) {
      const std::string name = mostly(array, {"A", "C"});
      return element(name, dice_.one_in(2) ? Names{own, "k"} : Names{"k", own});
    };
    const std::string result = element("C", {"i", "j"});
    const Names operands = {operand("A", "i"), operand("B", "j")};
    const Names parts = {loop("i", "0", "n"),
                         part_of("j", {"i"}),
                         part_of("k", {"i", "j"}),
                         part_of("k", {"i"}),
                         result,
                         update(result, operands[0], operands[1]),
                         update("s", operands[0], operands[1]),
                         blend({result, "s"}),
                         operands[0],
                         update(result, "r", operands[1])};
    return fill(
        dice_.pick({"$0$1$2$5", "$0$3$1$5", "$0$1{\n$4 *= 2;\n$2$5}\n", "$0{\n$1$4 = 0;\n$3$1$5}\n",
                    "$0$3{\nr = $8;\n$1$9}\n", "$0$1{\ns = 0;\n$2$6$4 = $7;\n}\n"}),
        parts);
  }

  std::string factorization() {
    const auto at = [&](const std::string& row, const std::string& column) {
      return element("A", {row, column}, 40);
    };
    const std::string step =
        update(at("i", "j"), at("i", "k"), dice_.one_in(3) ? at("j", "k") : at("k", "j"));
    const auto scale = [&](const std::string& column) {
      return fill("$0 = $1;\n", {at("i", column), blend({at("i", column), at(column, column)})});
    };
    switch (dice_.below(4)) {
      case 0:
        return fill("$0{\n$1{\n$2$3$4}\n$5$6$3}\n",
                    {loop("i", "0", "n"), loop("j", "0", "i"), loop("k", "0", "j"), step,
                     scale("j"), loop("j", "i", "n"), loop("k", "0", "i")});
      case 1:
        return fill("$0{\n$1$2$1$3$4}\n", {loop("k", "0", "n"), loop("i", "k + 1", "n"), scale("k"),
                                           loop("j", "k + 1", "m"), step});
      case 2:
        return fill("for (int i = n - 1; i >= 0; i--)\n$0$1$2",
                    {loop("j", "i + 1", "n"), loop("k", "i + 1", "j"), step});
      default:
        return fill("$0{\ns = $1;\n$2$3$4 = s;\n}\n",
                    {loop("i", "0", "n"), element("y", {"i"}), part_of("j", {"i"}),
                     update("s", at("i", "j"), element("x", {"j"})), element("x", {"i"})});
    }
  }

  std::string relax(const std::string& to, const std::string& from, const Names& loops) {
    std::string text;
    for (const std::string& name : loops)
      text += loop(name, mostly("0", {"1"}), name == "i" ? "n" : "m");
    Names terms;
    for (int count = 1 + dice_.below(4); count > 0; --count)
      terms.push_back(element(from, loops, 2));
    return text + fill("$0 = $1;\n", {element(to, loops), blend(terms)});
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
      return text + relax(pair + "[(t + 1) % 2]", pair + "[t % 2]", loops) + "}\n";
    }
    if (dice_.one_in(4)) return text + relax(arrays[0], arrays[0], loops) + "}\n";
    if (dice_.one_in(5)) text += loop("j", "0", "m") + "A[1][j + 2] = C[t][j];\n";
    text += relax(arrays[1], arrays[0], loops);
    return text + relax(arrays[0], arrays[1], loops) + "}\n";
  }

  std::string sweep() {
    const Names at = dice_.one_in(2) ? Names{"i", "j"} : Names{"j", "i"};
    const Names before =
        mapped(at, [](const std::string& own) { return own == "j" ? "j - 1" : own; });
    const Names parts = {loop("i", "0", "n"),
                         loop("j", "0", "m"),
                         element("B", at),
                         blend({element("A", {"i", "j"}), element("B", before, 6)}),
                         blend({element("A", at), "s", "r"}),
                         element("C", at),
                         loop("j", mostly("0", {"1"}), "m"),
                         blend({element("C", before), element("B", at)})};
    return fill(dice_.pick({"$0$1$2 = $3;\n", "$0{\n$1$2 = $3;\n$6$5 = $7;\n}\n",
                            "$0{\ns = 0;\nr = 1;\n$1{\n$2 = $4;\nr = s;\ns = $2;\n}\n}\n"}),
                parts);
  }

  std::string streams() {
    const auto pass = [&] {
      const std::string target = element(dice_.pick({"x", "y"}), Names{dice_.pick({"i", "j"})});
      const std::string other = target[0] == 'x' ? "y" : "x";
      const Names operands = {
          element("A", mostly("", {"turned"}).empty() ? Names{"i", "j"} : Names{"j", "i"}),
          element(other, Names{dice_.pick({"i", "j"})})};
      return dice_.one_in(5) ? update(operands[0], target, operands[1])
                             : update(target, operands[0], operands[1]);
    };
    return fill(dice_.pick({"$0$1{\n$2$3}\n", "$0{\n$1$2$1$3}\n", "$0$1$2$0$1$3"}),
                {loop("i", "0", "n"), loop("j", "0", "m"), pass(), pass()});
  }

  std::string pivots() {
    const Names parts = {element("A", {"i", "j"}, 30), element("A", {"i", "k"}, 30),
                         element("A", {"k", "j"}, 30)};
    return fill("$0$1$2$3",
                {loop("k", "0", "n"), loop("i", "0", "n"), loop("j", "0", mostly("n", {"m"})),
                 update(parts[0], parts[1], parts[2])});
  }

  std::string total() {
    return fill(
        "$0$1$2y[0] = s;\n",
        {loop("i", "0", "n"), dice_.one_in(3) ? part_of("j", {"i"}) : loop("j", "0", "2 * m"),
         update("s", element("A", {"i", "j"}), element("B", {"i", "j"}))});
  }

  Dice& dice_;
  bool is_float_;
};

}  // namespace

std::string random_region(const std::string& name, const std::string& type, Dice& dice) {
  const std::string body = Region(dice, type != "unsigned").text();
  const std::string text =
      fmt::format("void {}({}) {{\nT s = 1, r = 2;\n#pragma scop\n{}#pragma endscop\n{}}}\n", name,
                  kRegionParameters, body, dice.one_in(2) ? "x[0] = s + r;\n" : "");
  return replaced(text, "T", type);
}

}  // namespace tilewright::test
