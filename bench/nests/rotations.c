/* Plane rotations of each row of a matrix against the next, a column at a time. */
void rotations(int m, int n, double a[m][n], const double c[m], const double s[m]) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m - 1; i++) {
      double upper = a[i][j];
      a[i][j] = c[i] * upper + s[i] * a[i + 1][j];
      a[i + 1][j] = c[i] * a[i + 1][j] - s[i] * upper;
    }
#pragma endscop
}
