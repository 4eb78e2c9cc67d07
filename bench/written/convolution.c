/* A convolution layer on NCHW images, which skips the taps that fall outside. */
void convolution(int batch, int inputs, int outputs, int height, int width, int size, int stride,
                 int pad, const float *x, const float *w, const float *bias, float *y) {
  int rows = (height + 2 * pad - size) / stride + 1;
  int columns = (width + 2 * pad - size) / stride + 1;
  for (int n = 0; n < batch; n++)
    for (int k = 0; k < outputs; k++)
      for (int oy = 0; oy < rows; oy++)
        for (int ox = 0; ox < columns; ox++) {
          float sum = bias[k];
          for (int c = 0; c < inputs; c++)
            for (int r = 0; r < size; r++)
              for (int s = 0; s < size; s++) {
                int iy = oy * stride + r - pad;
                int ix = ox * stride + s - pad;
                if (iy >= 0 && iy < height && ix >= 0 && ix < width)
                  sum += x[((n * inputs + c) * height + iy) * width + ix] *
                         w[((k * inputs + c) * size + r) * size + s];
              }
          y[((n * outputs + k) * rows + oy) * columns + ox] = sum;
        }
}
