"""Chirikov's kicked rotor. It is chaotic, so one wrong last bit would soon change every digit."""

import numpy as np
from numba import njit

import samebits as sb

KICK = 5.0
STEPS = 1000


@njit(cache=True)  # type: ignore[untyped-decorator]
def mean_square_momentum(angle: float) -> float:
    momenta = np.empty(STEPS)
    momentum = 0.0
    for step in range(STEPS):
        momentum = sb.fma(KICK, sb.sin(angle), momentum)
        angle += momentum
        momenta[step] = momentum
    return float(sb.mean(sb.pow(momenta, 2)))


if __name__ == "__main__":
    print(mean_square_momentum(1.0))
