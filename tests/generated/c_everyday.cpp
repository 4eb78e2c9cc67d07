#include "generated/c_everyday.h"

#include <fmt/format.h>

#include <functional>

namespace tilewright::generated {
namespace {

// Each plane has 64 rows of 64 elements, and `in` and `out` point at row 8 of theirs.
constexpr const char* kDeclarations = R"(static void $0(int n, int m, int steps) {
$1 *first = TAKE($1, 3 * 4096), *second = TAKE($1, 4096), *third = TAKE($1, 4096);
$1 *in = first + 512, *out = second + 512, *old = third + 512;
$2 *table = TAKE_INDICES($2, $4, n + 2, 4096);
int *start = TAKE(int, 64);
unsigned char *bytes = TAKE(unsigned char, 4096);
const int pitch = m + steps % 3, stride = $3, block = 1 + (n + steps) % 9;
unsigned total = 5, bins[256] = {3};
int at = 1, now = steps % 2;
$1 carried = 2;

for (int e = 0; e < 64; e++) start[e] = $5;
)";

constexpr const char* kResults = R"(KEEP(total); KEEP(at); KEEP(now);
KEEP(in == first + 512); KEEP(out == first + 512); KEEP(old == first + 512);
for (int e = 0; e < 256; e++) KEEP(bins[e]);
}
)";

class Everyday {
 public:
  explicit Everyday(Dice& dice) : dice_(dice) {}

  std::string function(const std::string& name) {
    const std::string index = dice_.pick({"int", "int", "long", "short", "unsigned"});
    const std::string start =
        dice_.pick({"e * 3 + start[e] % 2 + 1", "e / 2 * 5", "start[e] & 63", "e * (m % 5)"});
    const std::string declarations = fill(
        kDeclarations, {name, type_, index, dice_.pick({"steps % 3", "1 + m % 2", "steps % 3 - 1"}),
                        index != "unsigned" && dice_.one_in(3) ? "-2" : "0", start});
    return declarations + (dice_.one_in(3) ? time_loop() : single_nest()) + kResults;
  }

 private:
  std::string single_nest() {
    // The calls with an odd `n` must take the original loops, or be right all the same.
    if (dice_.one_in(5))
      return fill("if (n % 2) out = in + $0;\n", {dice_.pick({"0", "1", "-300", "2500"})}) +
             nest("");
    if (!dice_.one_in(2)) return nest("");
    if (dice_.one_in(4)) return nest("#pragma omp parallel for reduction(+ : total)");
    // The second loop may rely on the first one's shares.
    if (!dice_.one_in(3)) return "#pragma omp parallel\n{\n" + nest("#pragma omp for") + "}\n";
    const std::string share =
        "#pragma omp for schedule(" + dice_.pick({"static", "static, 8"}) + ")";
    const std::string rows = "for (int y = 0; y < n; y++)\nfor (int x = 0; x < m; x++)\n";
    return fill(
        "#pragma omp parallel\n{\n$0 nowait\n$1out[y * pitch + x] = $2;\n$0\n"
        "$1old[y * pitch + x] += out[y * pitch + m - 1 - x];\n}\n",
        {share, rows, value()});
  }

  std::string time_loop() {
    is_regular_ = !dice_.one_in(4);
    repeats_ = true;
    const std::string head = "for (int t = 0; t < steps; t++) {\n";
    if (dice_.one_in(3)) {
      const int kind = dice_.below(4);
      in_ = Names{"first[512 + now * 4096 + $0]", "first[512 + t % 2 * 4096 + $0]",
                  "(now ? old : in)[$0]", "first[512 + t % 3 * 4096 + $0]"}[kind];
      out_ = Names{"first[512 + (1 - now) * 4096 + $0]", "first[512 + (t + 1) % 2 * 4096 + $0]",
                   "(now ? in : old)[$0]", "first[512 + (t + 1) % 3 * 4096 + $0]"}[kind];
      return head + nest("") + dice_.pick({"now = 1 - now;\n", "now ^= 1;\n", "now = !now;\n"}) +
             "}\n";
    }
    const std::string swap =
        fill(dice_.pick({"{ $0 *held = in; in = out; out = held; }\n",
                         "{ $0 *held = old; old = in; in = out; out = held; }\n"}),
             {type_});
    if (dice_.one_in(4))
      return "#pragma omp parallel\n" + head + nest("#pragma omp for") + "#pragma omp single\n" +
             swap + "}\n";
    const std::string sweep = nest(dice_.one_in(4) ? "#pragma omp parallel for" : "");
    return head + (dice_.one_in(4) ? swap + sweep : sweep + swap) + "}\n";
  }

  std::string nest(std::string pragma) {
    const bool is_shared = is_shared_ = !pragma.empty();
    std::string loops = "for (int y = 0; y < n; y++)\nfor (int x = 0; x < m; x++)\n";
    const bool is_blocked = dice_.one_in(4);
    if (is_blocked) {
      loops = fill("for (int Y = 0; Y < n; Y += $0)\nfor (int X = 0; X < m; X += $1)\n",
                   {"block", "(block + 2)"}) +
              dice_.pick({"for (int y = Y; y < (Y + block < n ? Y + block : n); y++)\n",
                          "for (int y = Y; y < Y + block && y < n; y++)\n"}) +
              "for (int x = X; x < (m < X + block + 2 ? m : X + block + 2); x++)\n";
    } else if (!is_shared && dice_.one_in(6)) {
      loops = "for (int y = n; y > 0 && y--;)\nfor (int x = m; x-- > 0;)\n";
    }
    if (!is_shared) return loops + "{\n" + body(!repeats_) + "}\n";
    const std::string statements = body(false);
    if (statements.find("total") != std::string::npos && pragma.find("total") == std::string::npos)
      pragma += " reduction(+ : total)";
    pragma += dice_.pick({"", "", " schedule(static)", " schedule(static, 9)", " schedule(dynamic)",
                          " schedule(dynamic, 4)", " schedule(guided)"});
    return pragma + (dice_.one_in(3) ? " collapse(2)\n" : "\n") + loops + "{\n" + statements +
           "}\n";
  }

  // Scatters and running positions need a nest that runs once, on one thread.
  std::string body(bool is_in_order) {
    const std::string store = fill(out_, {"y * pitch + x"}) + dice_.pick({" = ", " = ", " += "});
    switch (is_regular_ ? 9 : dice_.below(is_in_order ? 9 : 6)) {
      case 0:
      case 1:
        return type_ + " sum = 0;\n" + steered_loop() + store + "sum;\n";
      case 2:
        return store + value() + ";\ntotal += bytes[y * 64 + x];\n";
      case 3:
        return under_tests(store);
      case 4:
        if (type_ == "unsigned") return under_tests(store);
        return fill("_Complex $0 z = __builtin_complex($1, $2);\n$3\n$4__real__ z - __imag__ z;\n",
                    {type_, read(), read(),
                     fill(dice_.pick({"z *= $0;", "z = z * z - ~$0;",
                                      "if (bytes[x] > 99) z = z * $0 + 1.5f;",
                                      "for (int e = 0; e < steps; e++) z += $0 * z;"}),
                          {"__builtin_complex(" + read() + ", " + read() + ")"}),
                     store});
      case 6:
        return fill(
            "$0bins[$1]$2;\n",
            {dice_.pick({"", "if (table[y * m + x] > 3) "}),
             dice_.pick({"bytes[y * m + x]", "bytes[x * n + y] >> 2", "table[y * m + x] + 2"}),
             dice_.pick({"++", " += bytes[x]", " -= 3"})});
      case 7:
        return fill("$0out[$1] = $2;\n",
                    {dice_.pick({"", "", "if (x <= y) ", "if (bytes[x] > 9) "}),
                     dice_.pick({"at++", "++at", "table[y] * pitch + x"}), value()});
      default:
        return store + value() + ";\n";
    }
  }

  // Whether `carried` passes from one iteration to the next depends on how the tests fall.
  std::string under_tests(const std::string& store) {
    const Names tests = {"bytes[y * m + x] > 99", "bytes[y * m + x] <= 99", "table[x] > 2", "x > y",
                         "carried > 1"};
    const std::function<std::string(int)> statements = [&](int depth) {
      std::string text;
      for (int count = dice_.below(2); count >= 0; --count) {
        if (depth == 0 || dice_.one_in(3)) {
          text += dice_.one_in(3) ? store + "carried;\n" : "carried = " + value() + ";\n";
          continue;
        }
        text += "if (" + dice_.pick(tests) + ") {\n" + statements(depth - 1);
        text += dice_.one_in(2) ? "}\n" : "} else {\n" + statements(depth - 1) + "}\n";
      }
      return text;
    };
    // Threads must not share it.
    const std::string start = is_shared_ ? type_ + " carried = 1;\n" : "";
    return start + statements(2) + (dice_.one_in(2) ? store + "carried;\n" : "");
  }

  std::string steered_loop() {
    const std::string term =
        "sum += " + fill(in_, {dice_.pick({"e", "e * 8 + x", "table[e] * pitch + x"})}) + " * " +
        read() + ";\n";
    const std::string test = dice_.pick({"bytes[e + x] > 200", "sum > 2", "table[y + e] == x"});
    return fill(dice_.pick({"for (int e = start[y]; e < start[y + 1]; e++) $0",
                            "for (int e = start[x]; e < start[x] + table[y] % 5; e++) $0",
                            "for (int e = 0; e < 3 * steps; e++) {\nif ($1) break;\n$0}\n",
                            "for (int e = 0; e <= y; e++) {\n$0if ($1) break;\n}\n",
                            "int e = 0;\nwhile (e < m && !($1)) {\n$0e++;\n}\nsum += e;\n"}),
                {term, test});
  }

  std::string value() {
    std::string text = read();
    for (int count = dice_.below(4); count > 0; --count) {
      // gcc drops the reads of `a - a`, which would then not be recorded.
      const std::string next = read();
      if (text.find(next) == std::string::npos) text += dice_.pick({" + ", " - ", " * "}) + next;
    }
    return type_ == "unsigned" ? text : "(" + text + ") / 4";
  }

  std::string read() {
    const Names regular = {"y * pitch + x",
                           "y * pitch + x + 1",
                           "(y - 1) * pitch + x",
                           "(y + 1) * pitch + x - 1",
                           "x == 0 ? y * pitch + x : y * pitch + x - 1",
                           "y == n - 1 ? y * pitch + x : y * pitch + x + pitch",
                           "((y - 1) % n + n) % n * pitch + (x + 1) % m",
                           "y * pitch + x * stride",
                           "(y + stride) * pitch + x + 2 * stride"};
    const Names steered = {
        "table[y] * pitch + x", "y * pitch + table[x]",
        "table[y * m + x]",     "table[table[x] + 2] + y",
        "bytes[y * m + x]",     "y * pitch + (bytes[y * m + x] > 99 ? x - 1 : x + 1)"};
    if (is_regular_ || dice_.one_in(2)) return fill(in_, {"(" + dice_.pick(regular) + ")"});
    // Without its test, this subscript would be far outside the array.
    if (dice_.one_in(6))
      return "(bytes[x] < 99 ? " + fill(in_, {"bytes[x] / 99 * 999999 + table[y]"}) + " : 1)";
    return fill(in_, {"(" + dice_.pick(steered) + ")"});
  }

  Dice& dice_;
  std::string type_ = dice_.pick({"float", "double", "unsigned"});
  std::string in_ = "in[$0]";
  std::string out_ = "out[$0]";
  bool is_regular_ = false;
  bool repeats_ = false;
  bool is_shared_ = false;
};

}  // namespace

std::string random_everyday(const std::string& name, Dice& dice) {
  return Everyday(dice).function(name);
}

}  // namespace tilewright::generated
