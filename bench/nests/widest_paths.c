/* The widest path between each pair of nodes. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

void widest_paths(int n, float width[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        width[i][j] = MAX(width[i][j], MIN(width[i][k], width[k][j]));
#pragma endscop
}
