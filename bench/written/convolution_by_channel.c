/* A 3x3 convolution layer on NCHW images, which adds up one filtered channel after another. */
void convolution_by_channel(int batch, int inputs, int outputs, int height, int width,
                            const float *x, const float *w, float *y) {
  for (int n = 0; n < batch; n++)
    for (int k = 0; k < outputs; k++)
      for (int c = 0; c < inputs; c++)
        for (int i = 0; i < height; i++)
          for (int j = 0; j < width; j++) {
            float sum = 0;
            for (int r = 0; r < 3; r++)
              for (int s = 0; s < 3; s++) {
                int row = i + r - 1, column = j + s - 1;
                if (row >= 0 && row < height && column >= 0 && column < width)
                  sum += x[((n * inputs + c) * height + row) * width + column] *
                         w[((k * inputs + c) * 3 + r) * 3 + s];
              }
            y[((n * outputs + k) * height + i) * width + j] += sum;
          }
}
