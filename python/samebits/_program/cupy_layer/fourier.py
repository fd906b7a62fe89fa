"""Covers of cupy.fft and cupyx.scipy.fft."""

from typing import Any

import cupy

from ..._fourier.scipy_back_end import FUNCTIONS
from ..numpy_layer.routes import Function
from ..numpy_layer.values import FLOAT64, INTEGER_KINDS
from .values import Array, deliver, require_arrays

# NumPy makes these two of other transforms, with other signs of zeros.
NUMPYS_NAMES = [name for name in FUNCTIONS if "fft" in name and "hfft" not in name]


def cover_of(name: str) -> Function:
    def cover(
        original: Function,
        a: Array,
        *args: Any,
        plan: Any = None,
        out: Array | None = None,
        **kwargs: Any,
    ) -> Any:
        """A plan is only a hint for speed, but cuFFT's callbacks change the result."""
        if type(cupy.fft.config).get_current_callback_manager():
            return original(a, *args, **kwargs)
        require_arrays(a)
        # NumPy and SciPy differ in the dtypes that they make of float16. Only NumPy's steps pass
        # an `out`, which CuPy lacks.
        if a.dtype.char == "e" or out is not None:
            return NotImplemented
        signal = a.astype(FLOAT64) if a.dtype.kind in INTEGER_KINDS else a
        return deliver(FUNCTIONS[name](signal, *args, **kwargs))

    return cover
