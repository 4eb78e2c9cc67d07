// The test uses only the outer loop of a group of rows.
// RUN: %tilewright verify "%s" --cc "gcc -O1"  | FileCheck "%s"
// CHECK: the same bits
void f(int H, int V, int K, const int *on, float x[H][V][K], float w[K][8], float o[H][V][8]) {
#pragma tilewright unroll(o, h, v, by = 6); vectorize(o, c)
  for (int h = 0; h < H; h++)
    for (int v = 0; v < V; v++)
      for (int c = 0; c < 8; c++)
        for (int k = 0; k < K; k++) o[h][v][c] = on[h] > 0 ? o[h][v][c] + x[h][v][k] * w[k][c] : o[h][v][c];
}
