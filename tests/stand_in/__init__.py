"""A stand-in for CuPy and a GPU. The real back end drives the real kernels on the host."""
