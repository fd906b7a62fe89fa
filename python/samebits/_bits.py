"""Tools that read the bits of arrays, in integer arithmetic alone."""

import hashlib
from typing import Any

import numpy as np

from ._call.arrays import Array, as_values
from ._call.dispatch import perform, unwrapped
from ._call.execution import execute, outline_of
from ._call.operands import Operands
from ._interop import foreign
from ._interop.foreign import NUMBERS, Kind
from ._interop.words import Values, Words, wide_integer_error
from ._plans.call import CONVERT, WIDEN, Call
from ._plans.formats import ALL_FORMATS, BY_CODE, Format, format_of, input_format

_HASH_PIECE = 1 << 16  # items
FARTHEST = 2**64 - 1
_BOTH = WIDEN._replace(name="ulp_distance", arguments=("a", "b"))


def is_nan(bits: Any, format: Format) -> Any:
    return bits & format.sign_bit - 1 > format.infinity


def host_values(value: Array, argument: str) -> Values | Words:
    """The values, from any device. Only what is not on the host is copied."""
    if foreign.kind_of(value) is Kind.TENSOR:
        value = value.detach().cpu()
    elif foreign.is_instance(value, "jax", "Array"):
        value = np.asarray(value)
    array, device = as_values(value, argument)
    if isinstance(array, Words):
        return array
    if device is None:
        return np.asarray(array)
    with device.current():
        return device.to_host(array)


def host_array(value: Array, argument: str) -> Values:
    values = host_values(value, argument)
    if isinstance(values, Words):
        raise wide_integer_error(argument)
    return values


def fingerprint(x: Array) -> str:
    """A SHA-256, in hex, of an array's dtype, shape and values.

    Strides, byte order, the device and NaN payloads do not change it.

    Parameters
    ----------
    x
        An array of floating-point or complex numbers, integers or booleans.

    Examples
    --------
    >>> x = np.arange(6.0).reshape(2, 3)
    >>> sb.fingerprint(x) == sb.fingerprint(np.asfortranarray(x)) != sb.fingerprint(x.ravel())
    True
    """
    operands = Operands({"x": perform(CONVERT, (x,)) if type(x) in NUMBERS else x})
    input_format(operands.arguments["x"].dtype, "x", ALL_FORMATS)
    with operands.device.current():
        array = operands.device.to_host(operands.arguments["x"])
    dtype, format = array.dtype, format_of(array.dtype, ALL_FORMATS)

    digest = hashlib.sha256(f"{dtype.name}:{','.join(map(str, array.shape))}\n".encode("ascii"))
    unsigned = format.unsigned if format else np.dtype(f"u{dtype.itemsize}")
    carrier = dtype.newbyteorder("=") if dtype.kind == "c" else unsigned  # NumPy only copies it
    pieces = np.nditer(  # type: ignore[call-overload]  # its stub lacks "contig"
        array.view(carrier if dtype.isnative else carrier.newbyteorder()),
        flags=["external_loop", "buffered", "zerosize_ok"],
        op_flags=[["readonly", "contig"]],
        op_dtypes=[carrier],
        order="C",
        buffersize=_HASH_PIECE,
    )
    piece: Any
    for piece in pieces:
        bits = piece.view(unsigned)
        if format:
            bits = np.where(is_nan(bits, format), unsigned.type(format.nan), bits)
        elif dtype.kind == "b":
            bits = bits != 0
        digest.update(bits.astype(unsigned.newbyteorder("<"), order="C"))
    return digest.hexdigest()


def ulp_distance(a: Array, b: Array) -> Any:
    """The number of steps from a to b among the values of their common format, as uint64.

    −0 and +0 are 1 apart, two NaNs 0, and a NaN and a number 2⁶⁴ − 1. For complex numbers it is
    the larger of the two parts' distances.

    Parameters
    ----------
    a, b
        Real or complex values, which broadcast.

    Examples
    --------
    >>> sb.ulp_distance([0.1 + 0.2, -0.0], [0.3, 0.0])
    array([1, 1], dtype=uint64)
    """
    call, operands = unwrapped(Call(_BOTH, (a, b)))
    outline, device = outline_of(call), operands.device
    format, xp = BY_CODE[outline.format], device.xp

    with device.current():
        ranks, nans = [], []
        for argument, value in call.arguments.items():
            widen = Call(WIDEN._replace(arguments=(argument,)), (value,), format=format.code)
            items = xp.ascontiguousarray(execute(widen, device))
            bits = items.view(format.unsigned).reshape((*items.shape, format.parts))
            ranks.append(xp.where(bits >= format.sign_bit, ~bits, bits | format.sign_bit))
            nans.append(is_nan(bits, format))
        steps = (xp.maximum(*ranks) - xp.minimum(*ranks)).astype(np.uint64)
        steps = xp.where(nans[0] != nans[1], np.uint64(FARTHEST), steps)
        steps = xp.maximum(steps[..., 0], steps[..., 1]) if format.parts > 1 else steps
        return operands.result(steps.reshape(outline.shape))
