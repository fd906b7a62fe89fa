"""Correctly rounded functions and exact reductions, with the same bits on every machine."""

from . import _functions
from ._bits import fingerprint, ulp_distance
from ._config import get_num_threads, set_num_threads, show_config
from ._elementwise import astype
from ._functions import *  # noqa: F403 - the generated list
from ._reductions import dot, norm, sum, vecdot
from ._statistics import max, mean, min, nanmean, nanstd, nansum, nanvar, prod, std, var
from ._version import __version__

__all__ = [
    "__version__",
    "astype",
    "dot",
    "fingerprint",
    "get_num_threads",
    "max",
    "mean",
    "min",
    "nanmean",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "prod",
    "set_num_threads",
    "show_config",
    "std",
    "sum",
    "ulp_distance",
    "var",
    "vecdot",
]
__all__ += _functions.__all__
