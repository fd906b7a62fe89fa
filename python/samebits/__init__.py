"""Correctly rounded functions and exact reductions, with the same bits on every machine."""

from . import _functions
from ._accumulator import Accumulator
from ._bins import add_at, bincount
from ._bits import fingerprint, ulp_distance
from ._config import get_num_threads, set_num_threads, show_config
from ._cumsum import cumsum
from ._elementwise import astype
from ._functions import *  # noqa: F403 - the generated list
from ._linking import get_cmake_dir, get_include, get_library_dir, get_nvrtc_options
from ._matmul import dot, matmul
from ._reductions import norm, sum, vecdot
from ._softmax import log_softmax, logsumexp, softmax
from ._statistics import max, mean, min, nanmean, nanstd, nansum, nanvar, prod, std, var
from ._version import __version__

__all__ = [
    "Accumulator",
    "__version__",
    "add_at",
    "astype",
    "bincount",
    "cumsum",
    "dot",
    "fingerprint",
    "get_cmake_dir",
    "get_include",
    "get_library_dir",
    "get_num_threads",
    "get_nvrtc_options",
    "log_softmax",
    "logsumexp",
    "matmul",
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
    "softmax",
    "std",
    "sum",
    "ulp_distance",
    "var",
    "vecdot",
]
__all__ += _functions.__all__
