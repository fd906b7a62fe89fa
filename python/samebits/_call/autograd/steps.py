"""The rules of elementwise functions and reductions, and the arithmetic that derivatives use."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from ..._plans.call import CONVERT, Call, Operation, Shape
from ..._plans.codes import Family, Reduction
from ..._plans.formats import ALL_FORMATS, BY_CODE, result_format
from ..._plans.functions import FUNCTIONS, POLAR_FUNCTIONS
from ..execution import execute
from ..operands import Operands
from ..refusals import all_left_out_error
from . import slopes
from .rule import Rule, Tangents, Tensors

Operand: TypeAlias = "Value | complex"


def format_code(dtype: torch.dtype) -> int:
    return result_format(dtype, "dtype", ALL_FORMATS).code


def _widest(*tensors: Tensor) -> torch.dtype:
    return torch.complex128 if any(x.is_complex() for x in tensors) else torch.float64


class Planned(Rule):
    """A call for the planner. Its mask, if it has one, is the last input."""

    def __init__(self, call: Call) -> None:
        self.call = call._replace(inputs=(), where=True)

    def split(self, inputs: Tensors) -> tuple[Tensors, Tensor | None]:
        count = len(self.call.operation.arguments)
        return inputs[:count], inputs[count] if len(inputs) > count else None

    def compute(self, *inputs: Tensor) -> Tensor:
        terms, mask = self.split(inputs)
        call = self.call._replace(inputs=tuple(terms), where=True if mask is None else mask)
        operands = Operands(call.arguments)
        with operands.device.current():
            array = execute(call.with_arguments(operands.arguments), operands.device)
            return operands.result(array)  # type: ignore[no-any-return]


class Value:
    """A tensor whose operators and methods are samebits' functions, in float64 or complex128."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor

    def _tensor_of(self, x: Operand) -> Tensor:
        if isinstance(x, Value):
            return x.tensor
        dtype = torch.complex128 if isinstance(x, complex) else torch.float64
        return torch.full((1,) * self.tensor.ndim, x, dtype=dtype, device=self.tensor.device)

    def _apply(self, name: str, *operands: Operand) -> "Value":
        tensors = [self._tensor_of(x) for x in operands]
        dtype = torch.float64 if name in POLAR_FUNCTIONS else _widest(*tensors)
        operation = FUNCTIONS.get(name) or POLAR_FUNCTIONS[name]
        return Value(Elementwise(Call(operation, (), format=format_code(dtype)))(*tensors))

    def __getattr__(self, name: str) -> Callable[..., "Value"]:
        return functools.partial(self._apply, name, self)

    def __add__(self, other: Operand) -> "Value":
        return self._apply("add", self, other)

    def __sub__(self, other: Operand) -> "Value":
        return self._apply("subtract", self, other)

    def __rsub__(self, other: Operand) -> "Value":
        return self._apply("subtract", other, self)

    def __mul__(self, other: Operand) -> "Value":
        return self._apply("multiply", self, other)

    def __truediv__(self, other: Operand) -> "Value":
        return self._apply("divide", self, other)

    def __rtruediv__(self, other: Operand) -> "Value":
        return self._apply("divide", other, self)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Value":
        return 0 - self

    def conj(self) -> "Value":
        return Value(self.tensor.conj())

    def unless(self, condition: Tensor, other: Operand) -> "Value":
        """`other` where the condition holds, and elsewhere this."""
        tensors = self._tensor_of(other), self.tensor
        return Value(SELECT(condition, *(converted(x, _widest(*tensors)) for x in tensors)))


def converted(x: Tensor, dtype: torch.dtype) -> Tensor:
    """As with a gradient, a complex number becomes real by losing its imaginary part."""
    x = x.real if x.is_complex() and not dtype.is_complex else x
    return x if x.dtype == dtype else Elementwise(Call(CONVERT, (), format=format_code(dtype)))(x)


def common_shape(*tensors: Tensor) -> Shape:
    return np.broadcast_shapes(*(x.shape for x in tensors))


def _everywhere(shape: Shape, device: torch.device) -> Tensor:
    return torch.ones((), dtype=torch.bool, device=device).expand(shape)


def broadcast(x: Tensor, shape: Shape) -> Tensor:
    """The gradient of PyTorch's `expand` would be one of its own sums."""
    return x if x.shape == shape else masked(_everywhere(shape, x.device), x)


def masked(mask: Tensor | None, x: Tensor) -> Tensor:
    """Zero where it is left out, and so is its gradient, even beside a NaN."""
    if mask is None:
        return x
    return SELECT(mask, x, torch.zeros((1,) * x.ndim, dtype=x.dtype, device=x.device))


def fitted(gradient: Tensor, like: Tensor) -> Tensor:
    """Summed over the axes along which the input was broadcast, and rounded once to its dtype."""
    gradient = gradient if like.is_complex() or not gradient.is_complex() else gradient.real
    axes = tuple(a for a in range(-like.ndim, 0) if like.shape[a] == 1 != gradient.shape[a])
    if axes:
        gradient = Reducing(reduction(Reduction.SUM, axes, like.dtype))(gradient)
    return broadcast(converted(gradient, like.dtype), like.shape)


def tangent_from(parts: Iterable[Value], result: Tensor) -> Tensor:
    """It is new, since the program may overwrite it."""
    total = converted(functools.reduce(operator.add, parts).tensor, result.dtype)
    return broadcast(total, result.shape).clone()


def given(tangents: Tangents) -> list[tuple[int, Tensor]]:
    return [(position, t) for position, t in enumerate(tangents) if t is not None]


class _Select(Rule):
    """torch.where, for inputs of one dtype."""

    is_linear = True

    def compute(self, *inputs: Tensor) -> Tensor:
        condition, chosen, otherwise = inputs
        return torch.where(condition, chosen, otherwise)

    def _share(self, position: int, d: Tensor, condition: Tensor) -> Tensor:
        return masked(condition if position == 1 else ~condition, d)

    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        return fitted(self._share(position, grad, inputs[0]), inputs[position])

    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        parts = (Value(self._share(position, t, inputs[0])) for position, t in given(tangents))
        return tangent_from(parts, result)


SELECT = _Select()


class Elementwise(Planned):
    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.is_linear = call.operation.name in slopes.LINEAR_FUNCTIONS

    def _times_slope(self, position: int, d: Tensor, inputs: Tensors) -> Value:
        if BY_CODE[self.call.format or 0].parts > 1 and not self.is_linear:  # as in sqrt(−1 + 0i)
            inputs = [x if x.is_complex() else converted(x, torch.complex128) for x in inputs]
        formula = slopes.OF_FUNCTIONS[self.call.operation.name][position]
        return formula(Value(d), *map(Value, inputs))  # type: ignore[no-any-return]

    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        gradient = self._times_slope(position, grad.conj(), inputs).conj()
        return fitted(gradient.tensor, inputs[position])

    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        return tangent_from((self._times_slope(*each, inputs) for each in given(tangents)), result)


def reduction(code: Reduction, axes: Shape, dtype: torch.dtype, ddof: int = 0) -> Call:
    is_softmax = code is Reduction.SOFTMAX
    family = Family.NORMALISE if is_softmax else Family.REDUCE
    operation = Operation(code.name.lower(), family, code)
    call = Call(operation, (), format=format_code(dtype), axis=axes, ddof=ddof)
    return call._replace(keepdims=not is_softmax)


class Terms:
    """What the slopes of a reduction need to know of it. Every result keeps the reduced axes."""

    def __init__(self, call: Call, factors: Tensors, mask: Tensor | None) -> None:
        self.ddof, self._mask = call.ddof, mask
        self._axes: Any = call.axis if isinstance(call.axis, tuple) else (call.axis,)
        self._shape, self._device = common_shape(*factors), factors[0].device

    def spread(self, x: Value) -> Tensor:
        """To each term that is included."""
        return broadcast(masked(self._mask, x.tensor), self._shape)

    def reduce(self, code: Reduction, x: Value) -> Value:
        is_real = code not in (Reduction.SUM, Reduction.MEAN)
        dtype = torch.float64 if is_real else _widest(x.tensor)
        ddof = self.ddof if code is Reduction.STD else 0
        kind = Normalising if code is Reduction.SOFTMAX else Reducing
        rule, terms = kind(reduction(code, self._axes, dtype, ddof)), self.spread(x)
        return Value(rule(terms) if self._mask is None else rule(terms, self._mask))

    def sum(self, x: Value) -> Value:
        return self.reduce(Reduction.SUM, x)

    def count(self, condition: Tensor | None = None) -> Value:
        """Of the terms that are included, and meet the condition."""
        if condition is None:
            condition = _everywhere(self._shape, self._device)
        return self.sum(Value(condition))


class Reducing(Planned):
    """The axes are kept. vecdot's first input has been conjugated, so it is linear in both."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._code = Reduction(call.operation.code)
        self.is_linear = self._code in slopes.LINEAR_REDUCTIONS

    def compute(self, *inputs: Tensor) -> Tensor:
        (x, *others), mask = self.split(inputs)
        needs_a_term = self._code in (Reduction.MAX, Reduction.MIN) and x.numel()
        if needs_a_term and mask is not None and not mask.any(self.call.axis).all():
            raise all_left_out_error(self.call.operation.name)
        return super().compute(x.conj() if others else x, *inputs[1:])

    def _times_slope(self, position: int, d: Tensor, inputs: Tensors) -> tuple[Value, Terms]:
        factors, mask = self.split(inputs)
        terms = Terms(self.call, factors, mask)
        formula = slopes.OF_REDUCTIONS[self._code][position]
        return formula(Value(d), terms, *map(Value, factors)), terms

    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        gradient, terms = self._times_slope(position, grad.conj(), inputs)
        return fitted(terms.spread(gradient.conj()), inputs[position])

    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        products = (self._times_slope(*each, inputs) for each in given(tangents))
        return tangent_from((terms.sum(product) for product, terms in products), result)


class Normalising(Planned):
    """softmax and log_softmax."""

    def _parts(self, inputs: Tensors) -> tuple[Value, Terms, bool]:
        (x,), mask = self.split(inputs)
        terms = Terms(self.call, [x], mask)
        is_log = self.call.operation.code == Reduction.LOG_SOFTMAX
        return terms.reduce(Reduction.SOFTMAX, Value(x)), terms, is_log

    def pull_back(self, position: int, grad: Tensor, inputs: Tensors) -> Tensor:
        shares, terms, is_log = self._parts(inputs)
        g = Value(grad)
        gradient = g - shares * terms.sum(g) if is_log else shares * (g - terms.sum(shares * g))
        return fitted(terms.spread(gradient), inputs[0])

    def push_forward(self, tangents: Tangents, inputs: Tensors, result: Tensor) -> Tensor:
        shares, terms, is_log = self._parts(inputs)
        t = Value(given(tangents)[0][1])
        centred = Value(terms.spread(t - terms.sum(shares * t)))
        return tangent_from([centred if is_log else shares * centred], result)
