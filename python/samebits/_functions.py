"""Generated from samebits/functions.h. Do not edit: run `make tables`."""

from typing import Any

from numpy.typing import DTypeLike

from ._call.arrays import Array
from ._call.dispatch import perform
from ._plans.functions import FUNCTIONS

__all__ = [
    "acos",
    "acosh",
    "add",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "cos",
    "cosh",
    "cospi",
    "digamma",
    "divide",
    "erf",
    "erfc",
    "erfinv",
    "exp",
    "exp2",
    "exp10",
    "expit",
    "expm1",
    "fma",
    "gamma",
    "gammaln",
    "hypot",
    "lgamma",
    "log",
    "log1p",
    "log2",
    "log10",
    "log_ndtr",
    "logaddexp",
    "multiply",
    "ndtr",
    "ndtri",
    "pow",
    "power",
    "rsqrt",
    "sigmoid",
    "sin",
    "sinh",
    "sinpi",
    "softplus",
    "sqrt",
    "subtract",
    "tan",
    "tanh",
    "tanpi",
    "tgamma",
    "true_divide",
]


def add(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 + x2, correctly rounded.

    Parameters
    ----------
    x1, x2
        Real or complex values, which broadcast.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.add(0.1, 0.2)
    np.float64(0.30000000000000004)
    """
    return perform(FUNCTIONS["add"], (x1, x2), out, where, dtype)


def subtract(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 − x2, correctly rounded.

    Parameters
    ----------
    x1, x2
        Real or complex values, which broadcast.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.subtract(0.3, 0.1)
    np.float64(0.19999999999999998)
    """
    return perform(FUNCTIONS["subtract"], (x1, x2), out, where, dtype)


def multiply(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 × x2, correctly rounded.

    Parameters
    ----------
    x1, x2
        Real or complex values, which broadcast.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.multiply(0.1, 3)
    np.float64(0.30000000000000004)
    """
    return perform(FUNCTIONS["multiply"], (x1, x2), out, where, dtype)


def divide(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 ÷ x2, correctly rounded.

    Also named `true_divide`.

    Parameters
    ----------
    x1, x2
        Real or complex values, which broadcast.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.divide(1, 3)
    np.float64(0.3333333333333333)
    """
    return perform(FUNCTIONS["divide"], (x1, x2), out, where, dtype)


def fma(
    x1: Array,
    x2: Array,
    x3: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 × x2 + x3, correctly rounded.

    Parameters
    ----------
    x1, x2, x3
        Real values, which broadcast.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.fma(0.1, 10, -1)
    np.float64(5.551115123125783e-17)
    """
    return perform(FUNCTIONS["fma"], (x1, x2, x3), out, where, dtype)


def sqrt(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The square root, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.sqrt(2)
    np.float64(1.4142135623730951)
    """
    return perform(FUNCTIONS["sqrt"], (x,), out, where, dtype)


def exp(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The exponential, eˣ, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.exp(1)
    np.float64(2.718281828459045)
    """
    return perform(FUNCTIONS["exp"], (x,), out, where, dtype)


def exp2(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """2ˣ, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.exp2(0.5)
    np.float64(1.4142135623730951)
    """
    return perform(FUNCTIONS["exp2"], (x,), out, where, dtype)


def exp10(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """10ˣ, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.exp10(-3)
    np.float64(0.001)
    """
    return perform(FUNCTIONS["exp10"], (x,), out, where, dtype)


def expm1(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """eˣ − 1, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.expm1(1e-10)
    np.float64(1.00000000005e-10)
    """
    return perform(FUNCTIONS["expm1"], (x,), out, where, dtype)


def sinh(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The hyperbolic sine, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.sinh(1)
    np.float64(1.1752011936438014)
    """
    return perform(FUNCTIONS["sinh"], (x,), out, where, dtype)


def cosh(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The hyperbolic cosine, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.cosh(1)
    np.float64(1.5430806348152437)
    """
    return perform(FUNCTIONS["cosh"], (x,), out, where, dtype)


def tanh(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The hyperbolic tangent, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.tanh(1)
    np.float64(0.7615941559557649)
    """
    return perform(FUNCTIONS["tanh"], (x,), out, where, dtype)


def sigmoid(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """1/(1 + e⁻ˣ), correctly rounded.

    Also named `expit`.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.sigmoid(-40)
    np.float64(4.248354255291589e-18)
    """
    return perform(FUNCTIONS["sigmoid"], (x,), out, where, dtype)


def softplus(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """log(1 + eˣ), correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.softplus(-40)
    np.float64(4.248354255291589e-18)
    """
    return perform(FUNCTIONS["softplus"], (x,), out, where, dtype)


def logaddexp(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """log(exp(x1) + exp(x2)), correctly rounded.

    Parameters
    ----------
    x1, x2
        Real values, which broadcast.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.logaddexp(1000, 1000)
    np.float64(1000.6931471805599)
    """
    return perform(FUNCTIONS["logaddexp"], (x1, x2), out, where, dtype)


def log(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The natural logarithm, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.log(2)
    np.float64(0.6931471805599453)
    """
    return perform(FUNCTIONS["log"], (x,), out, where, dtype)


def log2(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The logarithm to base 2, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.log2(1024)
    np.float64(10.0)
    """
    return perform(FUNCTIONS["log2"], (x,), out, where, dtype)


def log10(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The logarithm to base 10, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.log10(0.001)
    np.float64(-3.0)
    """
    return perform(FUNCTIONS["log10"], (x,), out, where, dtype)


def log1p(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """log(1 + x), correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.log1p(1e-10)
    np.float64(9.999999999500001e-11)
    """
    return perform(FUNCTIONS["log1p"], (x,), out, where, dtype)


def asinh(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The inverse hyperbolic sine, correctly rounded.

    Also named `arcsinh`.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.asinh(1)
    np.float64(0.881373587019543)
    """
    return perform(FUNCTIONS["asinh"], (x,), out, where, dtype)


def acosh(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The inverse hyperbolic cosine, correctly rounded.

    Also named `arccosh`.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.acosh(2)
    np.float64(1.3169578969248168)
    """
    return perform(FUNCTIONS["acosh"], (x,), out, where, dtype)


def atanh(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The inverse hyperbolic tangent, correctly rounded.

    Also named `arctanh`.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.atanh(0.5)
    np.float64(0.5493061443340549)
    """
    return perform(FUNCTIONS["atanh"], (x,), out, where, dtype)


def sin(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The sine of x radians, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.sin(1e22)
    np.float64(-0.8522008497671888)
    """
    return perform(FUNCTIONS["sin"], (x,), out, where, dtype)


def cos(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The cosine of x radians, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.cos(1e22)
    np.float64(0.523214785395139)
    """
    return perform(FUNCTIONS["cos"], (x,), out, where, dtype)


def tan(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The tangent of x radians, correctly rounded.

    Parameters
    ----------
    x
        Real or complex values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.tan(1)
    np.float64(1.5574077246549023)
    """
    return perform(FUNCTIONS["tan"], (x,), out, where, dtype)


def sinpi(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """sin(πx), correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.sinpi(1)
    np.float64(0.0)
    """
    return perform(FUNCTIONS["sinpi"], (x,), out, where, dtype)


def cospi(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """cos(πx), correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.cospi(0.5)
    np.float64(0.0)
    """
    return perform(FUNCTIONS["cospi"], (x,), out, where, dtype)


def tanpi(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """tan(πx), correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.tanpi(0.25)
    np.float64(1.0)
    """
    return perform(FUNCTIONS["tanpi"], (x,), out, where, dtype)


def asin(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The inverse sine, in radians, correctly rounded.

    Also named `arcsin`.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.asin(1)
    np.float64(1.5707963267948966)
    """
    return perform(FUNCTIONS["asin"], (x,), out, where, dtype)


def acos(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The inverse cosine, in radians, correctly rounded.

    Also named `arccos`.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.acos(-1)
    np.float64(3.141592653589793)
    """
    return perform(FUNCTIONS["acos"], (x,), out, where, dtype)


def atan(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The inverse tangent, in radians, correctly rounded.

    Also named `arctan`.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.atan(1)
    np.float64(0.7853981633974483)
    """
    return perform(FUNCTIONS["atan"], (x,), out, where, dtype)


def atan2(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """The angle of the point with ordinate x1 and abscissa x2, correctly rounded.

    Also named `arctan2`.

    Parameters
    ----------
    x1, x2
        Real values, which broadcast.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.atan2(1, -1)
    np.float64(2.356194490192345)
    """
    return perform(FUNCTIONS["atan2"], (x1, x2), out, where, dtype)


def pow(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 to the power x2, correctly rounded.

    Also named `power`.

    Parameters
    ----------
    x1, x2
        Real values, which broadcast.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.pow(10, -5)
    np.float64(1e-05)
    """
    return perform(FUNCTIONS["pow"], (x1, x2), out, where, dtype)


def rsqrt(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """1/√x, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.rsqrt(2)
    np.float64(0.7071067811865476)
    """
    return perform(FUNCTIONS["rsqrt"], (x,), out, where, dtype)


def cbrt(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The cube root, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.cbrt(-27)
    np.float64(-3.0)
    """
    return perform(FUNCTIONS["cbrt"], (x,), out, where, dtype)


def hypot(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """√(x1² + x2²), correctly rounded.

    Parameters
    ----------
    x1, x2
        Real values, which broadcast.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.hypot(3e-200, 4e-200)
    np.float64(5e-200)
    """
    return perform(FUNCTIONS["hypot"], (x1, x2), out, where, dtype)


def erf(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The error function, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.erf(1)
    np.float64(0.8427007929497149)
    """
    return perform(FUNCTIONS["erf"], (x,), out, where, dtype)


def erfc(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """1 − erf(x), correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.erfc(10)
    np.float64(2.088487583762545e-45)
    """
    return perform(FUNCTIONS["erfc"], (x,), out, where, dtype)


def lgamma(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """log|Γ(x)|, correctly rounded.

    Also named `gammaln`.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.lgamma(1000)
    np.float64(5905.220423209181)
    """
    return perform(FUNCTIONS["lgamma"], (x,), out, where, dtype)


def tgamma(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The gamma function, Γ(x), correctly rounded.

    Also named `gamma`.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.tgamma(5)
    np.float64(24.0)
    """
    return perform(FUNCTIONS["tgamma"], (x,), out, where, dtype)


def digamma(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The derivative of log Γ(x), correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.digamma(1)
    np.float64(-0.5772156649015329)
    """
    return perform(FUNCTIONS["digamma"], (x,), out, where, dtype)


def erfinv(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The inverse of erf, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.erfinv(0.5)
    np.float64(0.4769362762044699)
    """
    return perform(FUNCTIONS["erfinv"], (x,), out, where, dtype)


def ndtr(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The probability that a standard normal variable is below x, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.ndtr(-1)
    np.float64(0.15865525393145705)
    """
    return perform(FUNCTIONS["ndtr"], (x,), out, where, dtype)


def ndtri(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The inverse of ndtr, correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.ndtri(0.975)
    np.float64(1.9599639845400538)
    """
    return perform(FUNCTIONS["ndtri"], (x,), out, where, dtype)


def log_ndtr(
    x: Array, /, out: Array | None = None, *, where: Array = True, dtype: DTypeLike | None = None
) -> Any:
    """The logarithm of ndtr(x), correctly rounded.

    Parameters
    ----------
    x
        Real values.
    out, where, dtype
        As for a NumPy ufunc, except that the format can only widen.

    Examples
    --------
    >>> sb.log_ndtr(-1000)
    np.float64(-500007.82669481216)
    """
    return perform(FUNCTIONS["log_ndtr"], (x,), out, where, dtype)


arccos = acos
arccosh = acosh
arcsin = asin
arcsinh = asinh
arctan = atan
arctan2 = atan2
arctanh = atanh
expit = sigmoid
gamma = tgamma
gammaln = lgamma
power = pow
true_divide = divide
