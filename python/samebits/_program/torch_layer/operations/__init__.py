"""The definition of each covered operation. A change to any of them changes programs' bits."""

from . import (  # noqa: F401 - each registers its definitions
    activations,
    arithmetic,
    attention,
    casts,
    convolution,
    formulas,
    indexing,
    losses,
    normalization,
    optimizers,
    ordering,
    pooling,
    products,
    random,
    ranges,
    recurrent,
    reductions,
    resampling,
)
