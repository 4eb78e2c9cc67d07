// RUN: %tilewright compile --target x86-64-v4 --plan tiles "%s" -o "%t.c"
// RUN: gcc -O3 -march=x86-64-v4 -S "%t.c" -o - | FileCheck "%s"

// gcc must not narrow the sums to bytes lane by lane.
// CHECK-LABEL: {{^}}tw_to_ycc_{{.*}}:
// CHECK-NOT: vpinsrb
// CHECK-LABEL: {{^}}to_ycc:
void to_ycc(int n, const unsigned char (*in)[3], unsigned char (*out)[3]) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      int r = in[y * n + x][0], g = in[y * n + x][1], b = in[y * n + x][2];
      out[y * n + x][0] = (19595 * r + 38470 * g + 7471 * b + 32768) >> 16;
      out[y * n + x][1] = ((-11059 * r - 21709 * g + 32768 * b + 32767) >> 16) + 128;
      out[y * n + x][2] = ((32768 * r - 27439 * g - 5329 * b + 32767) >> 16) + 128;
    }
}
