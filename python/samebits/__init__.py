"""Correctly rounded functions and exact reductions, with the same bits on every machine."""

import importlib as _importlib
import typing as _typing

from . import _functions
from ._accumulator import Accumulator
from ._bins import add_at, bincount
from ._bits import fingerprint, ulp_distance
from ._config import get_num_threads, set_num_threads, show_config
from ._cumsum import cumsum
from ._elementwise import abs, absolute, angle, astype
from ._functions import *  # noqa: F403 - the generated list
from ._linking import get_cmake_dir, get_include, get_library_dir, get_nvrtc_options
from ._matmul import dot, matmul
from ._reductions import norm, sum, vecdot
from ._softmax import log_softmax, logsumexp, softmax
from ._statistics import max, mean, min, nanmean, nanstd, nansum, nanvar, prod, std, var
from ._version import __version__

__all__ = [
    "Accumulator",
    "Comparison",
    "Explanation",
    "__version__",
    "abs",
    "absolute",
    "add_at",
    "allow",
    "angle",
    "astype",
    "bincount",
    "compare",
    "cumsum",
    "dot",
    "explain",
    "fingerprint",
    "get_cmake_dir",
    "get_include",
    "get_library_dir",
    "get_num_threads",
    "get_nvrtc_options",
    "is_covered",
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

# These take a while to load, so each module waits for the first use of one of its names.
_LAZY = {
    "Comparison": "._compare",
    "Explanation": "._explain",
    "allow": "._program.watch",
    "compare": "._compare",
    "explain": "._explain",
    "ffi": "._c_api",
    "is_covered": "._program.watch",
    "lib": "._c_api",
}
_LAZY_MODULES = {"fft", "random", "torch"}  # not in __all__, lest `import *` hide their namesakes


def _publish(objects: dict[str, object]) -> None:
    """Makes this module their home, so that help, reprs and pickles name nothing private."""
    for value in filter(callable, objects.values()):
        value.__module__ = __name__
    globals().update(objects)


_publish({name: globals()[name] for name in __all__ if name not in _LAZY})

if _typing.TYPE_CHECKING:
    from . import fft as fft
    from . import random as random
    from . import torch as torch
    from ._c_api import ffi as ffi
    from ._c_api import lib as lib
    from ._compare import Comparison, compare
    from ._explain import Explanation, explain
    from ._program.watch import allow, is_covered
else:

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return _importlib.import_module(f".{name}", __name__)
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = _importlib.import_module(_LAZY[name], __name__)
        _publish({each: getattr(module, each) for each in _LAZY if _LAZY[each] == _LAZY[name]})
        return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY, *_LAZY_MODULES})
