static void p2(int n, int m, int steps) {
float *x = TAKE(float, 96);
float *y = TAKE(float, 96);
#pragma scop
for (int i = 0; i < 40; i++)
{
float t = x[i];
y[i] += t * t;
}
#pragma endscop
}
schedule p2 {
  split(y, i, at = 5)
  expand(t)
}
