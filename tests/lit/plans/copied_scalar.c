// The original loops lose their vectors once a call has the address of their variable.
// RUN: %tilewright compile "%s" --plan tiles -o "%t.c" && FileCheck "%s" --input-file "%t.c"
// RUN: gcc -O3 -Wall -Wextra -Wpedantic -Wshadow -Werror -c "%t.c" -o "%t.o"
// RUN: clang-19 -O3 -Wall -Wextra -Wpedantic -Wshadow -Werror -c "%t.c" -o "%t.o"
int darkest(int n, int m, const unsigned char *a) {
  unsigned char least = 255;
  long sum;
  sum = 0;
  // CHECK: {{TW_WITH_COPY\((least|sum),}}
  // CHECK-NOT: {{[&](least|sum)}}
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      if (a[y * m + x] < least) least = a[y * m + x];
      sum += a[y * m + x];
    }
  return (int)sum - least;
}
