"""Correctly rounded functions and exact reductions, with the same bits on every machine."""

from . import _functions
from ._bins import add_at, bincount
from ._bits import fingerprint, ulp_distance
from ._config import get_num_threads, set_num_threads, show_config
from ._cumsum import cumsum
from ._elementwise import astype
from ._functions import *  # noqa: F403 - the generated list
from ._reductions import dot, norm, sum, vecdot
from ._version import __version__

__all__ = [
    "__version__",
    "add_at",
    "astype",
    "bincount",
    "cumsum",
    "dot",
    "fingerprint",
    "get_num_threads",
    "norm",
    "set_num_threads",
    "show_config",
    "sum",
    "ulp_distance",
    "vecdot",
]
__all__ += _functions.__all__
