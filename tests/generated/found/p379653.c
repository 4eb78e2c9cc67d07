static void p379653(int n, int m, int steps) {
double *a = TAKE(double, 48 * 48), *b = TAKE(double, 48 * 48), *c = TAKE(double, 48 * 48);
#pragma scop
for (int i = 0; i < n; ++i)
for (int j = 0; j < m; ++j)
for (int k = 0; k < steps; ++k) {
const double first = c[i * 48 + j] < a[j * 48 + i] ? a[j * 48 + i] : c[i * 48 + j];
const double second = first < 2 ? 2 : first;
const double other = b[(i + 1) * 48 + j + 2] + a[i * 48 + (m - 1 < j + 1 ? m - 1 : j + 1)];
const double third = second < other ? other : second;
c[i * 48 + j] += a[i * 48 + k] * b[k * 48 + j] * (third < 2 ? 2 : third);
}
#pragma endscop
}
