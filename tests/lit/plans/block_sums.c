// RUN: %tilewright explain --target x86-64-v3 --no-threads --compiler gcc "%s" | FileCheck "%s"
#include <stdlib.h>

// The compiler adds up each row of a block with one instruction.
// CHECK: search: stays as written
void search(int n, int pitch, const unsigned char *block, const unsigned char *frame, int *cost) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      int sum = 0;
      for (int i = 0; i < 16; i++)
        for (int j = 0; j < 16; j++)
          sum += abs(block[i * pitch + j] - frame[(y + i) * pitch + x + j]);
      cost[y * n + x] = sum;
    }
}
