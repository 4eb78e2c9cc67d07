"""Times generated kernels against BLAS libraries, oneDNN and Halide, in one process."""
