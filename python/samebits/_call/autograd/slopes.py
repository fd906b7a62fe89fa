"""The derivatives of the elementwise functions and of the reductions.

There is a formula for each input, which multiplies d by that input's slope. Its arguments are the
Values of steps.py, so each step is a samebits function in float64. No formula may cancel, or
overflow, where the slope itself is harmless.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from ..._plans.codes import Reduction

Value: TypeAlias = Any
Terms: TypeAlias = Any
Formulas: TypeAlias = tuple[Callable[..., Value], ...]

_LN_2 = float.fromhex("0x1.62e42fefa39efp-1")
_LN_10 = float.fromhex("0x1.26bb1bbb55516p+1")
_HALF_ROOT_PI = float.fromhex("0x1.c5bf891b4ef6bp-1")
_ROOT_TWO_PI = float.fromhex("0x1.40d931ff62706p+1")

# From 16 on, trigamma's series in 1/x², with these Bernoulli numbers, leaves out less than 2⁻⁵³.
_TRIGAMMA_SHIFT = 16
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730)

# Below −40, the slope of log_ndtr is −x times this series in 1/x², to the same accuracy.
_FAR_TAIL = -40
_INVERSE_MILLS = (1, 1, -2, 10, -74, 706, -8162)


def _polynomial(coefficients: tuple[float, ...], x: Value) -> Value:
    first, *rest = coefficients
    return first + x * _polynomial(tuple(rest), x) if rest else first


def _square(x: Value) -> Value:
    return x * x


def _ratio(top: Value, bottom: Value) -> Value:
    """Zero where the bottom is, as PyTorch has it at the tip of a cone."""
    is_zero = bottom.tensor == 0
    return (top / bottom.unless(is_zero, 1)).unless(is_zero, 0)


def _sign(x: Value) -> Value:
    """Conjugated."""
    if x.tensor.is_complex():
        return _ratio(x.conj(), x.abs())
    return x.unless(x.tensor > 0, 1).unless(x.tensor < 0, -1).unless(x.tensor == 0, 0)


def _over_square(x: Value) -> Value:
    """1/x². One over a complex infinity would be NaN."""
    return _square(1 / (x.unless(x.tensor.isinf(), math.inf) if x.tensor.is_complex() else x))


def _trigamma(x: Value) -> Value:
    is_left = x.tensor < 0.5
    z = x.unless(is_left, 1 - x)
    inverse = 1 / (z + _TRIGAMMA_SHIFT)
    square = _square(inverse)
    total = inverse + square * (0.5 + inverse * _polynomial(_BERNOULLI, square))
    for k in reversed(range(_TRIGAMMA_SHIFT)):
        total = total + _square(1 / (z + k))
    reflected = _square(math.pi / x.unless(~is_left, 0.5).sinpi()) - total
    return total.unless(is_left, reflected)


def _log_ndtr_slope(x: Value) -> Value:
    is_far = x.tensor < _FAR_TAIL
    near, far = x.unless(is_far, 0), x.unless(~is_far, _FAR_TAIL)
    slope = (-0.5 * _square(near) - near.log_ndtr()).exp() / _ROOT_TWO_PI
    return slope.unless(is_far, -far * _polynomial(_INVERSE_MILLS, _square(1 / far)))


def _pow_by_base(d: Value, x: Value, y: Value) -> Value:
    is_constant = y.tensor == 0
    return d * (y * x.unless(is_constant & (x.tensor == 0), 1).pow(y - 1))


def _pow_by_exponent(d: Value, x: Value, y: Value) -> Value:
    x = x.unless((x.tensor == 0) & (y.tensor >= 0), 1)
    return d * (x.pow(y) * x.log())


def _share_in_logaddexp(x: Value, other: Value) -> Value:
    return (x - other).unless((x.tensor == other.tensor) & x.tensor.isinf(), 0).sigmoid()


def _over_radius_squared(top: Value, x: Value, y: Value) -> Value:
    radius = x.hypot(y)
    return _ratio(_ratio(top, radius), radius)


def _angle(d: Value, z: Value) -> Value:
    """Only the real part counts, so a real number has a slope of zero."""
    return _ratio(d * -1j, z)


LINEAR_FUNCTIONS = frozenset({"convert", "add", "subtract"})

OF_FUNCTIONS: dict[str, Formulas] = {
    "convert": (lambda d, x: d,),
    "add": (lambda d, x, y: d, lambda d, x, y: d),
    "subtract": (lambda d, x, y: d, lambda d, x, y: -d),
    "multiply": (lambda d, x, y: d * y, lambda d, x, y: d * x),
    "divide": (lambda d, x, y: d / y, lambda d, x, y: -d * (x / y / y)),
    "fma": (lambda d, x, y, z: d * y, lambda d, x, y, z: d * x, lambda d, x, y, z: d),
    "sqrt": (lambda d, x: d / (2 * x.sqrt()),),
    "rsqrt": (lambda d, x: d * (-0.5 * x.rsqrt() / x),),
    "cbrt": (lambda d, x: d / (3 * _square(x.cbrt())),),
    "pow": (_pow_by_base, _pow_by_exponent),
    "hypot": (lambda d, x, y: d * _ratio(x, x.hypot(y)), lambda d, x, y: d * _ratio(y, x.hypot(y))),
    "exp": (lambda d, x: d * x.exp(),),
    "exp2": (lambda d, x: d * (x.exp2() * _LN_2),),
    "exp10": (lambda d, x: d * (x.exp10() * _LN_10),),
    "expm1": (lambda d, x: d * x.exp(),),
    "sinh": (lambda d, x: d * x.cosh(),),
    "cosh": (lambda d, x: d * x.sinh(),),
    "tanh": (lambda d, x: d * _over_square(x.cosh()),),
    "sigmoid": (lambda d, x: d * (x.sigmoid() * (-x).sigmoid()),),
    "softplus": (lambda d, x: d * x.sigmoid(),),
    "logaddexp": (
        lambda d, x, y: d * _share_in_logaddexp(x, y),
        lambda d, x, y: d * _share_in_logaddexp(y, x),
    ),
    "log": (lambda d, x: d / x,),
    "log2": (lambda d, x: d / x / _LN_2,),
    "log10": (lambda d, x: d / x / _LN_10,),
    "log1p": (lambda d, x: d / (1 + x),),
    "asinh": (lambda d, x: d / x.hypot(1),),
    "acosh": (lambda d, x: d / (x - 1).sqrt() / (x + 1).sqrt(),),
    "atanh": (lambda d, x: d / ((1 - x) * (1 + x)),),
    "sin": (lambda d, x: d * x.cos(),),
    "cos": (lambda d, x: -d * x.sin(),),
    "tan": (lambda d, x: d * _over_square(x.cos()),),
    "sinpi": (lambda d, x: d * (math.pi * x.cospi()),),
    "cospi": (lambda d, x: d * (-math.pi * x.sinpi()),),
    "tanpi": (lambda d, x: d * (math.pi / _square(x.cospi())),),
    "asin": (lambda d, x: d * ((1 - x) * (1 + x)).rsqrt(),),
    "acos": (lambda d, x: -d * ((1 - x) * (1 + x)).rsqrt(),),
    "atan": (lambda d, x: d / (1 + _square(x)),),
    "atan2": (
        lambda d, y, x: d * _over_radius_squared(x, x, y),
        lambda d, y, x: -d * _over_radius_squared(y, x, y),
    ),
    "erf": (lambda d, x: d * ((-_square(x)).exp() / _HALF_ROOT_PI),),
    "erfc": (lambda d, x: -d * ((-_square(x)).exp() / _HALF_ROOT_PI),),
    "erfinv": (lambda d, x: d * (_square(x.erfinv()).exp() * _HALF_ROOT_PI),),
    "lgamma": (lambda d, x: d * x.digamma(),),
    "tgamma": (lambda d, x: d * (x.tgamma() * x.digamma()),),
    "digamma": (lambda d, x: d * _trigamma(x),),
    "ndtr": (lambda d, x: d * ((-0.5 * _square(x)).exp() / _ROOT_TWO_PI),),
    "ndtri": (lambda d, x: d * ((0.5 * _square(x.ndtri())).exp() * _ROOT_TWO_PI),),
    "log_ndtr": (lambda d, x: d * _log_ndtr_slope(x),),
    "abs": (lambda d, x: d * _sign(x),),
    "angle": (_angle,),
}


def _deviations(terms: Terms, x: Value) -> Value:
    """Conjugated. The second mean makes up for the rounding of the first."""
    rough = x - terms.reduce(Reduction.MEAN, x)
    return (rough - terms.reduce(Reduction.MEAN, rough)).conj()


def _freedom(terms: Terms) -> Value:
    """NaN where the variance is."""
    freedom = terms.count() - terms.ddof
    return freedom.unless(freedom.tensor <= 0, math.nan)


def _std(d: Value, terms: Terms, x: Value) -> Value:
    return d * _ratio(_deviations(terms, x), terms.reduce(Reduction.STD, x)) / _freedom(terms)


def _extreme(code: Reduction, d: Value, terms: Terms, x: Value) -> Value:
    """Equal terms share it evenly."""
    wins = (x.tensor == terms.reduce(code, x).tensor) | x.tensor.isnan()
    return (d / terms.count(wins)).unless(~wins, 0)


def _prod(d: Value, terms: Terms, x: Value) -> Value:
    """The product of the other terms. A lone zero among them stays a factor, for its own slope."""
    is_zero = x.tensor == 0
    nonzero, zeros = x.unless(is_zero, 1), x.unless(~is_zero, 0)
    other_zeros = terms.count(is_zero).tensor.long() - is_zero.long()
    factor = (terms.sum(zeros) - zeros).unless(other_zeros == 0, 1).unless(other_zeros > 1, 0)
    return d * (terms.reduce(Reduction.PROD, nonzero) / nonzero * factor)


LINEAR_REDUCTIONS = frozenset({Reduction.SUM, Reduction.FIXED_SUM, Reduction.MEAN})

_OF_A_SUM: Formulas = (lambda d, terms, x: d,)
_OF_A_DOT: Formulas = (lambda d, terms, x, y: d * y, lambda d, terms, x, y: d * x)

OF_REDUCTIONS: dict[Reduction, Formulas] = {
    Reduction.SUM: _OF_A_SUM,
    Reduction.FIXED_SUM: _OF_A_SUM,
    Reduction.DOT: _OF_A_DOT,
    Reduction.FIXED_DOT: _OF_A_DOT,
    Reduction.MEAN: (lambda d, terms, x: d / terms.count(),),
    Reduction.VAR: (lambda d, terms, x: 2 * d / _freedom(terms) * _deviations(terms, x),),
    Reduction.STD: (_std,),
    Reduction.NORM_1: (lambda d, terms, x: d * _sign(x),),
    Reduction.NORM_2: (
        lambda d, terms, x: d * _ratio(x.conj(), terms.reduce(Reduction.NORM_2, x)),
    ),
    Reduction.NORM_MAX: (
        lambda d, terms, x: _extreme(Reduction.NORM_MAX, d, terms, x.abs()) * _sign(x),
    ),
    Reduction.MAX: (lambda d, terms, x: _extreme(Reduction.MAX, d, terms, x),),
    Reduction.MIN: (lambda d, terms, x: _extreme(Reduction.MIN, d, terms, x),),
    Reduction.PROD: (_prod,),
    Reduction.LOGSUMEXP: (lambda d, terms, x: d * terms.reduce(Reduction.SOFTMAX, x),),
}
