// Build: g++ -std=c++20 -O2 -ffp-contract=off -fopenmp -w
// Tiled: through_table root_of_all from_namespace copies
// Layouts, names and constants on which the compilers, or C and C++, differ.
#include <algorithm>
#include <cerrno>
#include <cmath>

#include "../data.h"

#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma clang diagnostic ignored "-Wc99-extensions"
#pragma clang diagnostic ignored "-Wc2y-extensions"

constexpr int N = 300;
float a[N][N], b[N][N];

#define EACH                  \
  for (int i = 0; i < n; i++) \
    for (int j = 0; j < n; j++)

#pragma pack(push, 4)
struct Packed {
  double d;
  float f;
};
#pragma pack(pop)
typedef double Loose __attribute__((aligned(4)));
struct Loosely {
  float f;
  Loose d;
};
template <class T>
APART void of_records(int n, const T* records) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] += records[j * n + i].d + a[j][i];
}
template <class T>
void try_records() {
  static T records[2 * N * N];
  for (int at = 0; at < N * N; at++) records[at].d = at % 5;
  of_records(N, records), SHOW(b);
}

struct Grid {
  float* cells;
  int n;
};
APART void through_table(Grid** table, Grid** slot, Grid* now, Grid* later) {
  *slot = now;
#pragma tilewright tile(b, i = 8)
  for (int i = 0; i < table[0]->n; i++)
    for (int j = 0; j < table[0]->n; j++) b[i][j] = 2 * table[0]->cells[j * N + i];
  *slot = later;
}

APART void first_capture(int n, float gain) {
  static auto scale = [gain](float x) { return gain * x; };
  EACH b[i][j] += scale(a[j][i]);
}

inline float root(float x) {
  const float own = std::sqrt(x);
  return x >= 0 ? own : 0;
}
APART void root_of_all(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = root(a[j][i]);
}

struct Range {
  float low, high;
};
APART Range range() noexcept { return {2, 3}; }
namespace limits {
auto [low, high] = range();
inline namespace first {
float gain = 2;
}
float gain = 3;
}  // namespace limits
APART void from_namespace(int n, float low) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = limits::low * a[j][i] + low * limits::first::gain;
}

using namespace std;
namespace {
int size = N;
APART void beside_std() {
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) b[i][j] = 2 * a[j][i];
}
}  // namespace

APART void hidden_parameter(auto x, int n) {
  using T = decltype(x);
  [n](int x) { EACH b[i][j] += T(a[j][i] * 4) + x; }(1);
}

struct Wide {
  int x, y;
};
struct Narrow {
  int x : 8, y : 8;
};
template <class T>
APART void bound(int n, T both) {
  auto [x, y] = both;
  EACH b[i][j] += x * a[j][i] + y;
}

__attribute__((target("default"))) float versioned(float x) { return x * 2; }
__attribute__((target("sse4.2"))) float versioned(float x) { return x * 3; }
APART void in_versions(int n) { EACH b[i][j] = versioned(a[j][i]); }

constexpr float by_context() { return __builtin_is_constant_evaluated() ? 2 : 3; }
struct Gain {
  float value = by_context();
};
consteval Gain immediate() { return {by_context()}; }
float apply(Gain gain, float x) { return gain.value * x; }
APART void immediately(int n) { EACH b[i][j] = apply(immediate(), a[j][i]); }
APART void by_default(int n) {
  EACH {
    constexpr Gain gain{};
    b[i][j] += apply(gain, a[j][i]);
  }
}

const float table[2] = {1, 2};
APART void table_address(int n, const float* own) {
  EACH b[i][j] = own == table ? a[j][i] : 2 * a[j][i];
}

constexpr _Complex float u{1.1f, 2.3f}, w{3.7f, 0.9f};
APART void complex_constant(int n) { EACH b[i][j] = a[j][i] * __imag__(u / w) + __real__(u * w); }
APART void complex_step(int n) {
  EACH {
    _Complex float z = a[j][i];
    ++z;
    b[i][j] = __real__ z;
  }
}

enum Rank : int {};
inline bool operator<(Rank first, Rank second) { return int{first} > int{second}; }
APART void own_order(int n) {
  EACH b[i][j] = static_cast<float>(std::min({Rank(9 * a[j][i]), Rank(9 * a[i][j])}));
}

APART void copies(int n) {
  for (int t = 0; t < 3; t++)
    for (int i = 0; i < n; i++) {
      std::copy_n(&a[i][0], n - 1, &a[i][1]);
      for (int j = 0; j < n; j++) b[i][j] += a[i][j];
    }
}

const char* shader = R"(
#define GAIN 2
# 1 "a.c"
x
# 1 "a.c"
    y
#pragma scop
)";

int main() {
  fill(a[0], size_t{N} * N, -1, 1);
  try_records<Packed>(), try_records<Loosely>();
  Grid now{a[0], N}, later{a[0], N - 20}, *slots[1] = {&later}, **volatile slot = slots;
  through_table(slots, slot, &now, &later), SHOW(b);
  first_capture(N, 2), first_capture(N, 5), SHOW(b);
  errno = 0, root_of_all(N), printf("errno %d\n", errno);
  from_namespace(N, 7), SHOW(b);
  beside_std(), hidden_parameter(1, N), hidden_parameter(1.0, N), SHOW(b);
  bound(N, Wide{2, 3}), bound(N, Narrow{4, 5}), SHOW(b);
  in_versions(N), SHOW(b);
  immediately(N), by_default(N), SHOW(b);
  table_address(N, table), SHOW(b);
  complex_constant(N), SHOW(b);
  complex_step(N), SHOW(b);
  own_order(N), SHOW(b);
  copies(N), SHOW(b);
  printf("%s%d\n", shader, __LINE__);
}
