// RUN: %compile "%s" --compiler gcc --no-threads --emit schedule | FileCheck "%s"

// The compiler multiplies 16 taps at a time, which wins once there are many.
// CHECK-LABEL: schedule filter
// CHECK: fallback({{.*}}taps <= {{[0-9]+}}
void filter(int n, int taps, const short *in, const short *weights, unsigned *out) {
  for (int row = 0; row < n; row++)
    for (int x = 0; x < n; x++) {
      unsigned sum = 0;
      for (int k = 0; k < taps; k++) sum += in[row * (n + taps) + x + k] * weights[k];
      out[row * n + x] = sum;
    }
}

// It may not reorder a sum of floats.
// CHECK-LABEL: schedule smooth
// CHECK-NOT: taps <=
void smooth(int n, int taps, const float *in, const float *weights, float *out) {
  for (int x = 0; x < n; x++) {
    float sum = 0;
    for (int k = 0; k < taps; k++) sum += in[x + k] * weights[k];
    out[x] = sum;
  }
}
