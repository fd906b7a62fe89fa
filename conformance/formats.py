"""The four formats. A float64 holds any value of any of them, so values travel as float64."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import gmpy2
import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, NDArray

Values: TypeAlias = NDArray[np.float64]
Bits: TypeAlias = NDArray[np.unsignedinteger[Any]]


@dataclass(frozen=True)
class Format:
    name: str
    dtype: np.dtype[Any]
    precision: int
    max_exponent: int

    def __repr__(self) -> str:
        return self.name

    @property
    def width(self) -> int:
        return 8 * self.dtype.itemsize

    @property
    def unsigned(self) -> np.dtype[Any]:
        return np.dtype(f"u{self.dtype.itemsize}")

    @property
    def sign_bit(self) -> int:
        return 1 << self.width - 1

    @property
    def min_exponent(self) -> int:
        return 1 - self.max_exponent

    @property
    def lowest_exponent(self) -> int:
        """That of the smallest subnormal."""
        return self.min_exponent + 1 - self.precision

    @property
    def largest(self) -> float:
        return math.ldexp(2 - 2.0 ** (1 - self.precision), self.max_exponent)

    def context(self) -> Any:
        """An MPFR context that rounds as the format does."""
        return gmpy2.context(
            precision=self.precision,
            emin=self.lowest_exponent + 1,
            emax=self.max_exponent + 1,
            subnormalize=True,
        )

    def array(self, values: ArrayLike) -> NDArray[Any]:
        """Exact for values of the format. Others go to a neighbour, which suits only an input."""
        with np.errstate(all="ignore"):
            return np.asarray(values, np.float64).astype(self.dtype)

    def near(self, values: ArrayLike) -> Values:
        return widen(self.array(values))

    def encode(self, values: ArrayLike) -> Bits:
        """The bits of values of the format, with the canonical NaN."""
        bits: Bits = self.array(np.where(np.isnan(values), np.nan, values)).view(self.unsigned)
        return bits

    def decode(self, bits: ArrayLike) -> Values:
        return widen(np.asarray(bits).astype(self.unsigned).view(self.dtype))

    def round(self, exact: Fraction) -> float:
        """To nearest, ties to even."""
        size = abs(exact)
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        exponent -= size < Fraction(2) ** exponent
        unit = Fraction(2) ** max(exponent + 1 - self.precision, self.lowest_exponent)
        nearest = round(size / unit) * unit
        result = math.inf if nearest > self.largest else float(nearest)
        return -result if exact < 0 else result

    def narrow(self, x: float) -> float:
        """`round`, for a double that may be a zero, an infinity or NaN."""
        return self.round(Fraction(x)) if x and math.isfinite(x) else x


def widen(array: NDArray[Any]) -> Values:
    with np.errstate(invalid="ignore"):
        return array.astype(np.float64)


FLOAT64 = Format("float64", np.dtype(np.float64), 53, 1023)
FLOAT32 = Format("float32", np.dtype(np.float32), 24, 127)
FLOAT16 = Format("float16", np.dtype(np.float16), 11, 15)
BFLOAT16 = Format("bfloat16", np.dtype(ml_dtypes.bfloat16), 8, 127)
FORMATS = (FLOAT64, FLOAT32, FLOAT16, BFLOAT16)  # in the order of sb_format
