/* A dense layer with ReLU. */
void dense(int batch, int inputs, int outputs, const float *x, const float *w, const float *bias,
           float *y) {
  for (int n = 0; n < batch; n++)
    for (int o = 0; o < outputs; o++) {
      float sum = bias[o];
      for (int i = 0; i < inputs; i++) sum += x[n * inputs + i] * w[o * inputs + i];
      y[n * outputs + o] = sum > 0 ? sum : 0;
    }
}
