/* The cheapest way to split each interval, by increasing length. */
void interval_costs(int n, int cost[n][n], const int weight[n][n]) {
#pragma scop
  for (int length = 2; length < n; length++)
    for (int i = 0; i < n - length; i++) {
      for (int k = i + 1; k < i + length; k++)
        if (cost[i][k] + cost[k][i + length] < cost[i][i + length])
          cost[i][i + length] = cost[i][k] + cost[k][i + length];
      cost[i][i + length] += weight[i][i + length];
    }
#pragma endscop
}
