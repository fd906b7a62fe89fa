"""A stand-in for CuPy and a GPU. The real back end drives the real kernels, compiled for the host."""
