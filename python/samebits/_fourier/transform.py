"""One Fourier transform on any kind of array. A device takes whole signals in C order, so this puts
the axes last, and crops or pads them."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._call.arrays import Array
from .._call.execution import execute
from .._call.operands import Operands
from .._cpu import CPU, core
from .._plans.call import WIDEN, Call, Shape
from .._plans.codes import FftKind
from .._plans.device import Device
from .._plans.formats import (
    ALL_FORMATS,
    COMPLEX64,
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    Format,
    input_format,
    result_format,
)

T = TypeVar("T")

_WIDEN = WIDEN._replace(arguments=("a",))
_MOST_LAYOUTS = 256


class Transform(NamedTuple):
    """A real signal turns COMPLEX into REAL by itself."""

    kind: FftKind
    backward: bool
    axes: Shape  # each once, and none negative; of a half, the last is the one that is halved
    lengths: Shape
    divisor: int = 1
    takes_root: bool = False  # of the divisor


class _Layout(NamedTuple):
    plan: bytes
    transforms: int
    order: Shape | None  # of the axes, with the transform's last; or None if they are already
    used: tuple[slice, ...]  # of the signals, and of the array in that order
    signal_shape: Shape
    signal_dtype: np.dtype[Any]
    spectrum_shape: Shape
    spectrum_dtype: np.dtype[Any]


def with_parts(part: Format, is_complex: bool) -> Format:
    if is_complex:
        return COMPLEX128 if part is FLOAT64 else COMPLEX64
    return FLOAT64 if part is FLOAT64 else FLOAT32


def _spectrum_format(kind: FftKind, given: Format, out_dtype: np.dtype[Any] | None) -> Format:
    is_complex = kind != FftKind.HALF_TO_REAL
    if out_dtype is None:
        return with_parts(given.part, is_complex)
    named = result_format(out_dtype, "out", ALL_FORMATS)
    if named is not with_parts(named.part, is_complex):
        wanted = " or ".join(with_parts(part, is_complex).name for part in (FLOAT64, FLOAT32))
        raise TypeError(f"out is {named.name}, but this transform gives {wanted}")
    return named


def _packed_plan(t: Transform, signal: Format, spectrum: Format) -> bytes:
    ffi, lib = core()
    is_real = t.kind == FftKind.COMPLEX and signal.parts == 1
    fields = (FftKind.REAL if is_real else t.kind, signal.part.code, spectrum.part.code, t.backward)
    if math.prod(t.lengths) <= 2**lib.SB_FFT_SIZE_BITS:
        plan = ffi.new("sb_fft_plan *", (*fields, t.divisor, t.takes_root))
        if lib.sb_private_plan_fft(plan, len(t.lengths), t.lengths):
            return bytes(ffi.buffer(plan))
    raise ValueError(
        f"a transform can have 2**{lib.SB_FFT_SIZE_BITS} items, and 2**{lib.SB_FFT_LENGTH_BITS} "
        f"along an axis, but this one has the shape {t.lengths}"
    )


@functools.lru_cache(_MOST_LAYOUTS)
def _lay_out(
    t: Transform, shape: Shape, dtype: np.dtype[Any], out_dtype: np.dtype[Any] | None
) -> _Layout:
    given = input_format(dtype, "a", ALL_FORMATS)
    if t.kind == FftKind.REAL_TO_HALF and given.parts > 1:
        raise TypeError(f"a has dtype {dtype}, but this transform takes real numbers")
    signal = with_parts(given.part, given.parts > 1 or t.kind == FftKind.HALF_TO_REAL)
    spectrum = _spectrum_format(t.kind, given, out_dtype)

    # The order of the axes changes no result, so they keep the one that needs no copy.
    pairs, halved = list(zip(t.axes, t.lengths, strict=True)), t.kind != FftKind.COMPLEX
    pairs = [*sorted(pairs[:-1]), pairs[-1]] if halved else sorted(pairs)
    lengths = tuple(length for _, length in pairs)
    half = (*lengths[:-1], lengths[-1] // 2 + 1) if halved else lengths
    others = [axis for axis in range(len(shape)) if axis not in t.axes]
    order = (*others, *(axis for axis, _ in pairs))
    batch = tuple(shape[axis] for axis in others)
    signal_shape = batch + (half if t.kind == FftKind.HALF_TO_REAL else lengths)
    return _Layout(
        _packed_plan(t._replace(lengths=lengths), signal, spectrum),
        math.prod(batch),
        None if order == tuple(range(len(shape))) else order,
        tuple(slice(min(shape[axis], n)) for axis, n in zip(order, signal_shape, strict=True)),
        signal_shape,
        signal.dtype,
        batch + (half if t.kind == FftKind.REAL_TO_HALF else lengths),
        spectrum.dtype,
    )


def widen_into(device: Device, out: Any, x: Any) -> None:
    if x.dtype == out.dtype:
        out[...] = x
    else:
        execute(Call(_WIDEN, (x,), out), device)


def _signals(device: Device, x: Any, layout: _Layout) -> Any:
    """x itself, if it will do."""
    if x.shape == layout.signal_shape and x.dtype == layout.signal_dtype:
        flags = x.flags
        if flags.c_contiguous and (device is not CPU or flags.aligned):
            return x
    used = x[(*layout.used, ...)]
    create = device.xp.empty if used.shape == layout.signal_shape else device.xp.zeros
    signals = create(layout.signal_shape, layout.signal_dtype)
    widen_into(device, signals[(*layout.used, ...)], used)
    return signals


def _check_out(out: Any, shape: Shape) -> None:
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    if isinstance(out, np.ndarray) and not out.flags.writeable:
        raise ValueError("out is read-only")
    if any(n > 1 and not stride for n, stride in zip(shape, out.strides, strict=True)) and out.size:
        raise ValueError("out is a broadcast view, whose items share memory")


def on_device(device: Device, t: Transform, x: Any, out: Any = None) -> Any:
    """For bare arrays. `out` is only written once all is done, so it may overlap x."""
    layout = _lay_out(t, x.shape, x.dtype, None if out is None else out.dtype)
    spectra = result = device.xp.empty(layout.spectrum_shape, layout.spectrum_dtype)
    moved = x
    if order := layout.order:
        moved = x.transpose(order)
        result = spectra.transpose(sorted(range(x.ndim), key=order.__getitem__))
    if out is not None:
        _check_out(out, result.shape)
    device.transform(layout.plan, layout.transforms, _signals(device, moved, layout), spectra)

    if out is None and order and not moved.flags.c_contiguous:  # or else it is laid out as x is
        out = device.xp.empty(result.shape, result.dtype)
    if out is None:
        return result
    out[...] = result
    return out


class Signal:
    """The argument of a transform, as a bare array."""

    __slots__ = ("_operands", "array")

    def __init__(self, a: Array, out: Array | None = None) -> None:
        is_bare = type(a) is np.ndarray and out is None
        self._operands = None if is_bare else Operands({"a": a}, out)
        self.array = a if self._operands is None else self._operands.arguments["a"]
        if not hasattr(self.array, "shape"):
            self.array = np.asarray(self.array)

    def transformed(self, t: T, work: Callable[[Device, T, Any, Any], Any]) -> Any:
        """`work` is as `on_device`. The result is the argument's kind of array."""
        if (operands := self._operands) is None:
            return work(CPU, t, self.array, None)
        with operands.device.current():
            return operands.result(work(operands.device, t, self.array, operands.out))
