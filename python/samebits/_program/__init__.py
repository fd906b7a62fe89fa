"""Runs whole programs on samebits. This is a layer over the package, which knows nothing of it."""
