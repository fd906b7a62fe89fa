"""Two ways to the integral of erfc from 0 to 8, which is all but 1/√π."""

import numpy as np
from scipy import LowLevelCallable
from scipy.integrate import quad

from samebits import ffi, lib

END = 8.0
STEPS = 1024


def by_scipy() -> float:
    """QUADPACK calls the C function directly."""
    return float(quad(LowLevelCallable(lib.sb_erfc_f64), 0, END)[0])


def by_midpoints() -> float:
    """One call on an array, in place, and an exact sum."""
    step = END / STEPS
    values = ffi.from_buffer("double[]", np.arange(step / 2, END, step))
    if status := lib.sb_erfc_array(STEPS, lib.SB_F64, values, 1, values, 1):
        raise RuntimeError(ffi.string(lib.sb_status_message(status)).decode())
    return float(lib.sb_sum_f64(values, STEPS)) * step


if __name__ == "__main__":
    print(by_scipy(), by_midpoints())
