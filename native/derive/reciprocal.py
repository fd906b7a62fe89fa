"""The error of elementary/reciprocal.h."""

from fractions import Fraction

import bounds as b
from bounds import Bound, U
from reals import power

SLACK = 1 + power(-40)  # for the products of relative errors


def correction(size: Fraction, lo: Bound) -> Bound:
    """guess·s before it is rounded, in units in which both a and 1/a are at most `size`.

    `lo` is a.lo in those units, which is to say, divided by a²·(the unit of 1/a).
    """
    guess_error = 2 * U * SLACK
    b.require(lo.error < power(-50), "a is known to 50 bits")
    inner = b.rounded(Bound((lo.size + guess_error * size) * SLACK))
    s = b.rounded(Bound(guess_error * size + inner.error, inner.error))
    # 1/a = guess·(1 + s + s²/(1 − s))
    dropped = guess_error**2 * size
    return Bound(s.size * SLACK, (s.error + dropped + lo.error) * SLACK)
