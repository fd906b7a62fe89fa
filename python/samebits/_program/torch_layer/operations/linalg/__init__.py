"""torch.linalg and its older spellings. PyTorch builds the rest, and all gradients, from these."""

from . import exponential, least_squares, orthogonal, spectra, systems  # noqa: F401
