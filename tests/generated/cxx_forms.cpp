#include "generated/cxx_forms.h"

namespace tilewright::generated {

const char* const kCxxLibrary = R"(#include <algorithm>
#include <array>
#include <numeric>
template <class T> struct Cursor {
  T* at;
  T& operator*() const { return *at; }
  Cursor& operator++() { return ++at, *this; }
  Cursor operator++(int) { return {at++}; }
  friend bool operator!=(Cursor a, const Cursor& b) { return !(a.at == b.at); }
};
template <class T> struct Row {
  long length;
  T* cells;
  T& operator[](long j) const { return cells[j]; }
  Cursor<T> begin() const { return {cells}; }
  Cursor<T> end() const { return {cells + length}; }
};
template <class Derived> struct Rows {
  int unused = 0;
  auto operator[](int i) const { return static_cast<const Derived*>(this)->row(i); }
  auto& operator()(int i, int j) const { return (*this)[i][j]; }
};
template <class T> class Dense : public Rows<Dense<T>> {
 public:
  Dense(T* cells, int width, int pitch) : width_(width), pitch_(pitch), cells_(cells) {}
  Row<T> row(int i) const { return {width_, cells_ + i * pitch_}; }
 private:
  int width_, pitch_;
  T* cells_;
};
template <class T> struct Jagged : Rows<Jagged<T>> {
  Jagged(T* cells, int width, int pitch) : width(width), table(rows) {
    for (volatile int i = 0; i < 48; i = i + 1) rows[i] = {width, cells + (i ^ 1) * pitch};
  }
  Row<T> row(int i) const { return {width, table[i].cells}; }
  int width;
  Row<T>* table;
  Row<T> rows[48];
};
template <class T> struct Ranges {
  struct Range { T *first, *last; T* begin() const { return first; } T* end() const { return last; } };
  Ranges(T* cells, int width, int shorter) : table(rows) {
    for (volatile int i = 0; i < 48; i = i + 1)
      rows[i] = {cells + i * 48, cells + i * 48 + (i == shorter ? width / 2 : width)};
  }
  const Range* table;
  Range rows[48];
};
template <class Body> void for_box(int n, int m, Body&& body) {
  for (int i = 0; i < n; ++i) for (int j = 0; j < m; ++j) body(i, j);
}
template <class T> struct Pair {
  T x = 1, y = x + x;
  Pair operator+(const Pair& other) const { return {x + other.x, y + other.y}; }
  Pair& operator*=(const Pair& other) { return x *= other.y, y *= other.x, *this; }
  T& lesser() { return x < y ? x : y; }
};
template <class T> const T& within(const T& value, const T& limit) { if (value > limit) return limit; return value; }
template <class T> T halved(T value, int times = 1) { while (times-- > 0) value /= 2; return value; }
)";

namespace {

class Forms {
 public:
  explicit Forms(Dice& dice) : dice_(dice) {}

  std::string function(const std::string& name) {
    const std::string type = dice_.pick({"float", "double", "unsigned"});
    std::string views;
    for (const char* own : {"a", "b", "c"}) {
      // In the calls with an odd `n`, the result may be one of the operands.
      const std::string cells =
          own[0] == 'c' && dice_.one_in(4) ? "n % 2 ? a_cells : c_cells" : fill("$0_cells", {own});
      views += fill("T* $0_cells = (T*)TAKE(T, 48 * 48);\n$1<T> $0($2, m, $3);\n",
                    {own, dice_.pick({"Dense", "Dense", "Dense", "Jagged"}), cells,
                     dice_.pick({"48", "m + 3"})});
    }
    views += fill("T own = 2, total = 0;\nconst T& scale = $0;\nKEEP(scale);\n",
                  {dice_.pick({"own", "own", "total", "c_cells[steps]"})});
    const std::string loops = nest();
    const std::string around =
        dice_.pick({"$0", "[&] {\n$0}();\n", "[&, n, m](auto) {\n$0}(1);\n"});
    const std::string body = views + fill(around, {loops}) + "KEEP(total);\n";
    const std::string head = "static void $0(int n, int m, int steps) {\n";
    return fill(
        dice_.pick(
            {head + "using T = $1;\nconstexpr int K = 2;\n$2}\n",
             "template <class T, int K>\nstatic void $0_for(int n, int m, int steps) {\n$2}\n" +
                 head + "$0_for<$1, 1>(n, m, steps);\n$0_for<$1, 3>(n, m, steps);\n}\n",
             "template <class T>\nstruct $0_class {\nstatic constexpr int K = 3;\nint n, m;\n"
             "void run(int steps) const {\nconst int n = this->n, m = this->m;\n$2}\n};\n" +
                 head + "$0_class<$1>{n, m}.run(steps);\n}\n"}),
        {name, type, body});
  }

 private:
  std::string nest() {
    const std::string rows = "for (int i = 0; i < n; ++i) {\n";
    switch (dice_.below(9)) {
      case 0:
        return rows +
               "auto from = a[i].begin();\nfor (T& out : c[i]) {\nconst T x = *from++;\nout = " +
               dice_.pick({"out * scale + x", "std::max(out, x) - b(i, K)"}) + ";\n}\n}\n";
      case 1:
        return rows +
               dice_.pick({"std::copy(&a(i, 0), &a(i, 0) + (n % 2 ? 0 : m), &c(i, 0));\n",
                           "std::fill(&c(i, 0), &c(i, 0) + m, own);\n"}) +
               "c(i, 1) += std::accumulate(b[i].cells, b[i].cells + m, T(K));\n}\n";
      case 2:
        return "for_box(n, m, [&](int i, int j) {\nauto& out = c[i][j];\nout -= " + value(2) +
               ";\n});\n";
      case 3:
        return "const Ranges<T> rows(c_cells, m, 4 * steps);\nfor (int t = 0; t < steps; ++t)\n" +
               rows +
               dice_.pick(
                   {"for (T& out : rows.table[i]) out = out * scale + a(i, K);\n",
                    "for (long j = 0; j < rows.table[i].end() - rows.table[i].begin(); ++j)\n"
                    "rows.table[i].first[j] += a[i][j] * T(K);\n"}) +
               "}\n";
      default:
        break;
    }
    std::string body = rows + "for (int j = 0; j < m; ++j) {\nauto& out = c[i][j];\n";
    for (int count = dice_.below(3); count >= 0; --count) body += statement();
    return body + "}\n}\n";
  }

  std::string statement() {
    constexpr const char* kOrderedPairs =
        "{ Pair<T> p{$0, $1}, q = p + Pair<T>{};\nif (p.x > q.y) std::swap(p, q);\n"
        "out -= p.lesser() + q.x; }\n";
    return fill(
        dice_.pick({"out += $0;\n", "c(i, j) = $0 - $1;\n",
                    "for (int k = 0; k < steps; ++k) out += a(i, k) * b(k, j) * $0;\n",
                    "{ Pair<T> p{$0};\np *= p;\nout = p.x - p.y; }\n", kOrderedPairs,
                    "{ const auto [x, y] = Pair<T>{out, $0};\nout = y;\nout += x; }\n",
                    "{ std::array<T, 3> taps{$0, $1};\nfor (const T& tap : taps) out += tap; }\n",
                    "[&, old = out](T x) { out = x; out -= old; }($0);\n",
                    "if constexpr (K == 3) out *= $0;\n", "if (T x = $0; x > 1) continue;\n",
                    "total = std::max(total, $0);\n"}),
        {value(2), value(1)});
  }

  std::string value(int depth) {
    if (depth == 0 || dice_.one_in(4))
      return dice_.pick({"a(i, j)", "b[i][j]", "a(j, i)", "b(i + 1, j + K)", "out", "scale", "T(K)",
                         "a(i, std::min(j + 1, m - 1))"});
    return fill(dice_.pick({"T($0 + $1)", "T($0 * $1)", "T(std::min($0, $1))", "T(within($0, $1))",
                            "halved($0)", "std::max<T>({$0, $1, T(K)})", "(j > i ? $0 : $1)",
                            "T(std::clamp($0, T(0), T(3)))"}),
                {value(depth - 1), value(depth - 1)});
  }

  Dice& dice_;
};

}  // namespace

std::string random_cxx(const std::string& name, Dice& dice) {
  return Forms(dice).function(name);
}

}  // namespace tilewright::generated
