// RUN: %explain "%s" | FileCheck "%s"

// CHECK: because its loops are short and of known length
void block(float a[16][16], float b[16][16], float c[16][16]) {
  for (int i = 0; i < 16; i++)
    for (int k = 0; k < 16; k++)
      for (int j = 0; j < 16; j++) c[i][j] += a[i][k] * b[k][j];
}
