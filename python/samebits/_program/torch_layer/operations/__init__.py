"""The definition of each covered operation. A change to any of them changes programs' bits."""

import torch

from . import (  # noqa: F401 - each registers its definitions
    activations,
    antialiasing,
    arithmetic,
    attention,
    casts,
    complex_numbers,
    convolution,
    ctc,
    distances,
    distributions,
    formulas,
    fourier,
    grids,
    histograms,
    indexing,
    linalg,
    losses,
    normalization,
    optimizers,
    ordering,
    polynomials,
    pooling,
    products,
    random,
    ranges,
    recurrent,
    reductions,
    resampling,
    special,
    tails,
    windows,
)

if torch.distributed.is_available():
    from . import collectives  # noqa: F401
