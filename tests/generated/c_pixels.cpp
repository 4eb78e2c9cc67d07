#include "generated/c_pixels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tilewright::generated {
namespace {

// An `int` expression, and a bound on its magnitude.
struct Value {
  std::string text;
  double most;
};

struct Element {
  const char* type;
  double most;  // Zero where it is no `int` after promotion.
};

const std::vector<Element>& elements() {
  static const std::vector<Element> all = {
      {"unsigned char", 255}, {"unsigned char", 255},    {"unsigned char", 255},
      {"signed char", 128},   {"unsigned short", 65535}, {"short", 32768},
      {"short", 32768},       {"unsigned", 0},           {"float", 0},
      {"double", 0},          {"unsigned long", 0}};
  return all;
}

struct Image {
  std::string name;
  Element element;
  int fields;
  bool is_mirrored;
};

class Pixels {
 public:
  explicit Pixels(Dice& dice) : dice_(dice) {
    const bool is_plain = dice.one_in(2);
    const Element common = elements()[dice.below(7)];
    for (const char* name : {"a", "b", "c"}) {
      images_.push_back(
          {name, dice.one_in(3) ? elements()[dice.below(elements().size())] : common,
           is_plain ? 1 : std::stoi(dice.pick({"1", "2", "3", "3", "4", "4", "6", "7", "8"})),
           !is_plain && dice.one_in(5)});
    }
  }

  std::string function(const std::string& name) {
    std::string text = fmt::format(
        "static void {}(int n, int m, int steps) {{\nconst int h = n % 6, w = 4 * m + steps;\n"
        "const int k = steps * 61 - 200;\n",
        name);
    for (const Image& own : images_)
      text += fmt::format("ALWAYS_READ {0} *{1} = TAKE({0}, 10 * 180 * {2});\n", own.element.type,
                          own.name, own.fields);
    const std::string sum = dice_.pick({"unsigned", "unsigned", "long", "unsigned long",
                                        "unsigned char", "short", "unsigned short"});
    text += sum + " sums[6] = {7, 7, 7, 7, 7, 7};\n";
    text += "static const short weights[5] = {1, -4, 6, 0, 99};\n";
    const std::string end = "#pragma endscop\nfor (int y = 0; y < 6; y++) KEEP(sums[y]);\n";
    if (dice_.one_in(6))
      return text + "#pragma scop\n" + (dice_.one_in(2) ? rotation() : product()) + end + "}\n";
    const std::string kept = dice_.pick({"unsigned char", "short", "int", "long", "float"});
    const std::string total =
        dice_.pick({"unsigned char", "unsigned short", "unsigned", "unsigned long"});
    text +=
        fill("$0 best = 7, other = 9;\n$1 total = 3;\nint place = -1, row = -1;\n", {kept, total});
    text += "#pragma scop\n" + row_start() + "for (int x = 0; x < w; x++)\n{\n";
    for (int count = dice_.below(3); count > 0; --count) text += temporary();
    const int kind = dice_.below(8);
    if (kind <= 1) text += reduction(sum);
    if (kind == 2) text += search(kept);
    if (kind == 3) text += scan(total);
    const int fields = kind <= 2 && !dice_.one_in(4) ? 0 : images_.back().fields;
    if (fields > 1 && dice_.one_in(2)) {
      channel_ = "f";
      text += fmt::format("for (int f = 0; f < {}; f++)\n", fields - (dice_.one_in(4) ? 1 : 0)) +
              store("f");
      channel_.clear();
    } else {
      for (int field = 0; field < fields; ++field) {
        if (field == 0 || !dice_.one_in(12)) text += store(std::to_string(field));
      }
    }
    if (kind == 3 && dice_.one_in(2)) text += "total += (" + total + ")" + load().text + ";\n";
    return text + "}\n}\n" + end +
           "KEEP(best); KEEP(other); KEEP(total); KEEP(place); KEEP(row);\n}\n";
  }

 private:
  std::string at(const Image& image, const std::string& row, const std::string& column,
                 const std::string& field) const {
    const std::string place = image.is_mirrored ? "w + 3 - " + column : column;
    return fmt::format("{}[{} * ({} * w + {}) + {}]", image.name, image.fields, row, place, field);
  }

  Value as_int(const Image& image, const std::string& element) {
    const std::string type = image.element.type;
    if (image.element.most != 0) return {element, image.element.most};
    if (type == "float" || type == "double") return {"(int)(" + element + " * 300)", 500};
    return {fill(dice_.pick({"(int)($0 >> 24 & 255)", "(int)($0 % 1000)", "(short)$0"}), {element}),
            32768};
  }

  Value load() {
    const Image& image = images_[dice_.one_in(12) ? 2 : dice_.below(2)];
    const bool is_own = !channel_.empty() && image.fields >= images_.back().fields;
    const std::string field =
        is_own && !dice_.one_in(4) ? channel_ : std::to_string(dice_.below(image.fields));
    if (image.name != "c" && !period_.empty() && dice_.one_in(2)) {
      const std::string column =
          fill(dice_.pick({"(x / $0)", "(x / $0)", "((x + 1) / $0)", "(x - x % $0)", "(x % $0)"}),
               {period_});
      return as_int(image, at(image, dice_.pick({"y", "(y / 2)"}), column, field));
    }
    if (image.name == "c" || !has_window_) return as_int(image, at(image, "y", "x", field));
    const std::string column = dice_.pick({"x", tap_, tap_, "(x > 0 ? x - 1 : 0)"});
    const std::string element = at(image, dice_.pick({"y", "y", "(y + 1)"}), column, field);
    if (!dice_.one_in(12)) return as_int(image, element);
    const Value inside = as_int(image, at(image, "y", "(x + 1)", field));
    return {"(x + 1 < w ? " + inside.text + " : 7)", inside.most};
  }

  Value leaf() {
    if (!temporaries_.empty() && dice_.one_in(2))
      return temporaries_[dice_.below(temporaries_.size())];
    if (!period_.empty() && dice_.one_in(4))
      return {
          fill(dice_.pick({"(x % $0)", "((x - 3) % $0)", "((x + y) & 3)", "(x & 1)"}), {period_}),
          8};
    if (!dice_.one_in(4)) return load();
    return dice_.one_in(2) ? constant() : Value{dice_.pick({"k", "k", "x", "y"}), 500};
  }

  Value constant() {
    const std::string text = dice_.pick({"1", "2", "3", "9", "26", "40", "77", "127", "128", "255",
                                         "256", "1000", "32767", "65535"});
    return {text, std::stod(text)};
  }

  Value within(const Value& value, double most) {
    if (value.most <= most) return value;
    return {fill(dice_.pick({"(short)($0)", "(unsigned char)($0)", "(($0) & 1023)"}), {value.text}),
            32768};
  }

  Value clamped(const Value& value) {
    static const std::vector<Names> limits = {{"0", "255"},   {"0", "255"},        {"-128", "127"},
                                              {"0", "65535"}, {"-32768", "32767"}, {"16", "235"}};
    const Names& own = limits[dice_.below(limits.size())];
    return {fill(dice_.pick({"($0 < $1 ? $1 : $0 > $2 ? $2 : $0)",
                             "($0 >= $2 ? $2 : $0 <= $1 ? $1 : $0)",
                             "($0 > $1 ? ($0 < $2 ? $0 : $2) : $1)", "($0 > $2 ? $2 : $0)",
                             "($0 < $1 + 1 ? $1 : $0)", "($0 < $1 + 2 ? $1 : $0)"}),
                 {value.text, own[0], own[1]}),
            std::max(value.most, 65535.0)};
  }

  Value value(int depth) {
    constexpr double kHalfOfInt = 0x1p30 - 2;
    if (depth == 0) return leaf();
    const Value a = within(value(depth - 1), kHalfOfInt);
    const Value b = within(value(dice_.below(depth)), kHalfOfInt);
    const auto both = [&](const Names& forms, double most) -> Value {
      return {fill(dice_.pick(forms), {a.text, b.text}), most};
    };
    const double sum = a.most + b.most + 1;
    switch (dice_.below(10)) {
      case 0:
        return clamped(both({"($0 + $1)", "($0 - $1)"}, sum));
      case 1:
        return both({"(($0 + $1 + 1) >> 1)", "(($0 + $1 + 1) / 2)", "abs($0 - $1)",
                     "($0 > $1 ? $0 - $1 : $1 - $0)", "abs($0)", "(-$0)", "(~$0)"},
                    sum);
      case 2:
        return both({"($0 < $1 ? $0 : $1)", "($0 >= $1 ? $0 : $1)", "($0 > $1 ? 255 : 0)",
                     "($0 == $1)", "($0 <= $1 || $1 > 99)", "($0 && !($1 & 4))"},
                    sum + 255);
      case 3: {
        Value left = within(a, 65535);
        const Value right = within(b, kHalfOfInt / left.most);
        if (left.most * right.most > 2 * kHalfOfInt) return left;
        return {
            fill(dice_.pick({"($0 * $1)", "($0 * $1 >> 8)", "($0 * $1 >> 16)", "($0 * $1 >> 17)"}),
                 {left.text, right.text}),
            left.most * right.most};
      }
      case 4:
        return {fill(dice_.pick({"($0 / $1)", "($0 % $1)"}), {a.text, constant().text}), a.most};
      case 5:
        return {fill("($0 >> $1)", {a.text, dice_.pick({"1", "4", "7", "8", "15", "16"})}), a.most};
      case 6:
        return both({"($0 & $1)", "($0 | $1)", "($0 ^ $1)", "($0 & 255)", "($0 & 3)"},
                    std::exp2(std::ceil(std::log2(std::max(a.most, b.most) + 256))));
      case 7:
        return both({"(unsigned char)($0 + $1)", "(signed char)$0", "(short)($0 - $1)",
                     "(unsigned short)((unsigned)$0 << 9)", "(int)((unsigned)$0 * $1 >> 20)",
                     "(int)((long)$0 * $1 % 999)", "(int)((short)$0 * 0.37f)"},
                    65535);
      default:
        return both({"($0 + $1)", "($0 - $1)"}, sum);
    }
  }

  // What is set ahead of a row, or handed from row to row, lives in the function's own variables.
  std::string row_start() {
    std::string loop = "for (int y = 0; y < h; y++)\n{\n";
    if (!dice_.one_in(4)) return loop;
    const Value first = as_int(images_[2], at(images_[2], "y", "0", "0"));
    if (dice_.one_in(2)) {
      temporaries_.push_back({"lead", first.most});
      return loop + "const int lead = " + first.text + ";\n";
    }
    temporaries_.push_back({dice_.pick({"lead[0]", "lead[1]", "lead[x & 1]"}), first.most + 9});
    return loop + "const int lead[2] = {" + first.text + ", y};\n";
  }

  std::string filter(const std::string& name) {
    const Value sample = as_int(images_[0], at(images_[0], "y", "(x + u)", "0"));
    return fill("int $0 = 0;\nfor (int u = 0; u < $1; u++) $0 += $2 * (signed char)$3;\n",
                {name, dice_.pick({"2", "3", "4", "5"}), within(sample, 32768).text,
                 as_int(images_[1], "b[u]").text});
  }

  std::string temporary() {
    const std::string name = fmt::format("t{}", temporaries_.size());
    Value own = value(dice_.below(3));
    std::string text = fmt::format("int {} = {};\n", name, own.text);
    if (dice_.one_in(5)) {
      own.most = 0x1p27;
      text = filter(name);
    } else if (dice_.one_in(3)) {
      tap_ = "(x + u)";
      const Value term = within(value(dice_.below(2)), 0x1p24);
      tap_ = "(x + 1)";
      own = {name, within(own, 0x1p28).most + (5 * (term.most + 99999))};
      text =
          fill("int $0 = 0;\nfor (int u = 0; u < $1; u++)\n", {name, dice_.pick({"2", "3", "5"})}) +
          fill(dice_.pick({"$0 += $1;\n", "$0 += weights[u] * ($1 % 9999) % 99999;\n",
                           "if ($1 > $0) $0 = $1;\n", "if (u != 1) $0 -= $1;\n"}),
               {name, term.text});
    } else if (dice_.one_in(4)) {
      text += fill("if ($0 > $1) $0 = $1;\n", {name, constant().text});
    }
    temporaries_.push_back({name, own.most});
    return text;
  }

  std::string reduction(const std::string& type) {
    const std::string first = within(load(), 32768).text;
    const std::string second = within(load(), 32768).text;
    const std::string term = fill(dice_.pick({"$0", "$1", "abs($1 - $2)", "$1 * $2", "($1 > $2)"}),
                                  {value(dice_.below(3)).text, first, second});
    return fill(dice_.pick({"$0 += $1;\n", "$0 += $1;\n", "$0 -= $1;\n", "$0 ^= $1;\n",
                            "$0 &= $1;\n", "if ($1 > $0) $0 = $1;\n", "$0 = $1 < $0 ? $1 : $0;\n"}),
                {dice_.pick({"sums[0]", "sums[y]"}), "(" + type + ")(" + term + ")"});
  }

  // Some forms only look like a search.
  std::string search(const std::string& type) {
    const std::string candidate = "(" + type + ")" + within(value(dice_.below(2)), 32768).text;
    std::string text = fill(
        dice_.pick({"if ($0 $1 best) best = $0, place = x;\n",
                    "if (best $1 $0) { place = x, row = y; best = $0; }\n",
                    "const $2 own = $0;\nif (own $1 best) best = own, place = 2 * x + y;\n",
                    "place = $0 $1 best ? x : place;\nbest = $0 $1 best ? $0 : best;\n",
                    "best = $0 $1 best ? $0 : best;\nplace = $0 $1 best ? x : place;\n",
                    "if ($0 $1 best) best = $0;\n", "if ($0 $1 best) row = (int)best, best = $0;\n",
                    "if ($0 $1 best) best = $0, place++;\n"}),
        {candidate, dice_.pick({"<", "<=", ">", ">="}), type});
    if (dice_.one_in(3))
      text += fill("if ($0 $1 other) other = $0, sums[y] = (unsigned)x;\n",
                   {candidate, dice_.pick({"<", ">="})});
    return text;
  }

  std::string scan(const std::string& type) {
    const std::string term = "(" + type + ")" + value(dice_.below(3)).text;
    const Image& image = images_.back();
    if (image.element.most != 0 && dice_.one_in(2)) {
      return fill(dice_.pick({"$0 = $1 + $2;\n", "$0 = $2 - ($1 & 63) + $0;\n", "$0 = $1 - $2;\n"}),
                  {at(image, "y", "(x + 1)", "0"), "(short)" + term, at(image, "y", "x", "0")});
    }
    temporaries_.push_back({"(int)(total % 30011)", 32768});
    return dice_.one_in(4) ? "" : fill(dice_.pick({"total += $0;\n", "total -= $0;\n"}), {term});
  }

  std::string rotation() {
    const int fields = std::min(images_.back().fields, images_[0].fields);
    return fill(
        "for (int y = 0; y < n; y++)\nfor (int x = 0; x < m; x++)\nfor (int f = 0; f < $0; f++)\n"
        "c[$0 * ($1 * n + $2) + f] = a[$0 * ($3 * m + $4) + f];\n",
        {std::to_string(fields), dice_.pick({"x", "(m - 1 - x)"}), dice_.pick({"y", "n - 1 - y"}),
         dice_.pick({"y", "(n - 1 - y)"}), dice_.pick({"x", "m - 1 - x"})});
  }

  std::string product() {
    const auto factor = [&](const Image& image, const Names& places) {
      const Value own = as_int(image, image.name + "[" + dice_.pick(places) + "]");
      return own.most > 32768 ? "(short)" + own.text
                              : fill(dice_.pick({"$0", "($0 / 2 - 9)"}), {own.text});
    };
    return fill(
        "for (int y = 0; y < n; y++)\nfor (int x = 0; x < m; x++) {\nunsigned dot = 0;\n"
        "for (int u = 0; u < steps + h; u++) dot += $0 * $1;\nc[y * m + x] = dot % 100;\n}\n",
        {factor(images_[0], {"y * (steps + h) + u", "u * n + y"}),
         factor(images_[1], {"x * (steps + h) + u", "u * m + x"})});
  }

  std::string store(const std::string& field) {
    const int depth = images_.back().fields > 4 ? 2 : 4;
    Value own = value(dice_.below(depth));
    if (dice_.one_in(4)) own = clamped(own);
    const std::string test = dice_.one_in(8) ? fill("if ($0 > 9) ", {value(1).text}) : "";
    return test + at(images_.back(), "y", "x", field) + " = " + own.text + ";\n";
  }

  Dice& dice_;
  bool has_window_ = dice_.one_in(2);
  std::string period_ = dice_.one_in(4) ? dice_.pick({"2", "2", "2", "3", "4", "8"}) : "";
  std::vector<Image> images_;
  std::vector<Value> temporaries_;
  std::string channel_;
  std::string tap_ = "(x + 1)";
};

}  // namespace

std::string random_pixels(const std::string& name, Dice& dice) {
  return Pixels(dice).function(name);
}

}  // namespace tilewright::generated
