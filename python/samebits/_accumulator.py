"""An exact running sum, and its bytes. docs/accumulator.md describes those."""

import enum
import struct
import zlib
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from . import _cpu
from ._call.arrays import Array
from ._call.dispatch import unwrapped
from ._call.execution import partial_sums
from ._locks import ProcessLock
from ._plans.call import Call, Operation
from ._plans.codes import Family, Reduction
from ._plans.formats import FLOAT64, result_format

_ADD = Operation("add", Family.REDUCE, Reduction.SUM, strict_integers=True)
_ADD_PRODUCTS = Operation("add_products", Family.REDUCE, Reduction.DOT, ("x", "y"))

_MAGIC = b"SBAC"
_VERSION = 1
_HEAD = struct.Struct("<4sBBhH")  # magic, version, kind, exponent, bytes in the significand
_CHECKSUM = struct.Struct("<I")

_LOWEST_EXPONENT = 2 * FLOAT64.lowest_exponent
_LIMIT_EXPONENT = 2111  # 2^63 of the largest products stay below 2^this


class _Kind(enum.IntEnum):
    """In this order, the kind of a sum is the greater of its parts', but for inf − inf."""

    EMPTY = 0
    MINUS_ZERO = 1
    FINITE = 2
    PLUS_INFINITY = 3
    MINUS_INFINITY = 4
    NAN = 5


class _Sum(NamedTuple):
    kind: _Kind
    units: int = 0  # of 2^_LOWEST_EXPONENT; zero unless the kind is FINITE

    def plus(self, other: "_Sum") -> "_Sum":
        kinds = {self.kind, other.kind}
        if kinds == {_Kind.PLUS_INFINITY, _Kind.MINUS_INFINITY}:
            return _Sum(_Kind.NAN)
        kind = max(kinds)
        return _Sum(kind, self.units + other.units if kind is _Kind.FINITE else 0)

    @property
    def fits(self) -> bool:
        return self.units.bit_length() + _LOWEST_EXPONENT <= _LIMIT_EXPONENT

    def encode(self) -> bytes:
        exponent, significand = 0, b""
        if self.units:
            zeros = (self.units & -self.units).bit_length() - 1
            odd, exponent = self.units >> zeros, zeros + _LOWEST_EXPONENT
            significand = odd.to_bytes(odd.bit_length() // 8 + 1, "little", signed=True)
        body = _HEAD.pack(_MAGIC, _VERSION, self.kind, exponent, len(significand)) + significand
        return body + _CHECKSUM.pack(zlib.crc32(body))


def _decode(data: bytes) -> _Sum:
    if not _MAGIC.startswith(data[: len(_MAGIC)]):
        raise ValueError(f"these are not an Accumulator's bytes, which start with {_MAGIC!r}")
    if len(data) > len(_MAGIC) and (version := data[len(_MAGIC)]) > _VERSION:
        raise ValueError(
            f"the Accumulator's bytes have format version {version}, and this samebits reads "
            f"version {_VERSION}: they come from a newer release, or were altered"
        )
    if len(data) < _HEAD.size:
        raise ValueError(f"the Accumulator's bytes are truncated: there are only {len(data)}")
    _, _, kind, exponent, length = _HEAD.unpack_from(data)
    end = _HEAD.size + length
    if len(data) != end + _CHECKSUM.size:
        raise ValueError(
            f"the Accumulator's bytes are truncated or altered: there are {len(data)}, "
            f"and their header asks for {end + _CHECKSUM.size}"
        )
    if _CHECKSUM.unpack_from(data, end)[0] != zlib.crc32(data[:end]):
        raise ValueError("the Accumulator's bytes were altered: their checksum does not match")

    if kind <= max(_Kind) and exponent >= _LOWEST_EXPONENT:
        odd = int.from_bytes(data[_HEAD.size : end], "little", signed=True)
        found = _Sum(_Kind(kind), odd << exponent - _LOWEST_EXPONENT if kind == _Kind.FINITE else 0)
        if found.fits and found.encode() == data:
            return found
    raise ValueError("the Accumulator's bytes were altered: no sum is written that way")


def _add_up(operation: Operation, *inputs: Array) -> _Sum:
    call, operands = unwrapped(Call(operation, inputs, format=FLOAT64.code))
    with operands.device.current():
        partial = partial_sums(call, operands.device)
    ffi, lib = _cpu.core()
    data = ffi.new("char[]", lib.SB_ACC_MAX_BYTES)
    size = lib.sb_private_encode_partial(ffi.from_buffer("int[]", partial), data)
    return _decode(ffi.unpack(data, size))


class Accumulator:
    """An exact running sum, for terms that come in pieces or lie on several machines.

    The same terms give the same bytes and the same result, in any order and grouping. Two
    accumulators are equal if their bytes are. Threads may share one. A call that raises, or that
    Ctrl-C ends, adds nothing.

    Examples
    --------
    >>> here, there = sb.Accumulator(), sb.Accumulator()
    >>> here.add([1e100, 0.5])
    >>> there.add_products([1e100, 3.0], -1.0)
    >>> here.merge(sb.Accumulator.from_bytes(there.to_bytes()))
    >>> here.round("float32")
    np.float32(-2.5)
    """

    __slots__ = ("_lock", "_sum")

    def __init__(self) -> None:
        self._sum = _Sum(_Kind.EMPTY)
        self._lock = ProcessLock()

    def _include(self, part: _Sum) -> None:
        with self._lock.held():
            total = self._sum.plus(part)
            if not total.fits:
                raise OverflowError(f"an Accumulator holds sums below 2**{_LIMIT_EXPONENT}")
            self._sum = total

    def add(self, x: Array) -> None:
        """Adds every item of an array.

        Parameters
        ----------
        x
            Real terms. A Python number is first rounded to float64.
        """
        self._include(_add_up(_ADD, x))

    def add_products(self, x: Array, y: Array) -> None:
        """Adds every product x·y, unrounded.

        Parameters
        ----------
        x, y
            Real factors, which broadcast.
        """
        self._include(_add_up(_ADD_PRODUCTS, x, y))

    def merge(self, other: "Accumulator") -> None:
        """Adds the terms of another accumulator.

        Parameters
        ----------
        other
            It is left as it is.
        """
        if not isinstance(other, Accumulator):
            raise TypeError(f"other must be an Accumulator, not {type(other).__name__}")
        self._include(other._sum)

    def round(self, dtype: DTypeLike = "float64") -> Any:
        """The sum so far, rounded once, as a NumPy scalar.

        Parameters
        ----------
        dtype
            The format to round to.
        """
        format, data = result_format(dtype, "dtype"), self.to_bytes()
        (ffi, lib), bits = _cpu.core(), np.empty(1, format.unsigned)
        total = ffi.new("sb_acc *")
        lib.sb_acc_from_bytes(total, data, len(data))
        lib.sb_acc_round(total, lib.SB_F64 + format.code, ffi.from_buffer(bits))
        return bits.view(format.dtype)[0]

    def to_bytes(self) -> bytes:
        """The unrounded sum, to store or send. `pickle` and `copy` use these bytes too."""
        return self._sum.encode()

    @classmethod
    def from_bytes(cls, b: bytes | bytearray | memoryview) -> Self:
        """The accumulator that `to_bytes` wrote.

        Parameters
        ----------
        b
            The bytes. If they are truncated, altered or of a newer format, it raises ValueError.
        """
        if not isinstance(b, bytes | bytearray | memoryview):
            raise TypeError(f"b must be bytes, not {type(b).__name__}")
        accumulator = cls()
        accumulator._sum = _decode(bytes(b))
        return accumulator

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __eq__(self, other: object) -> bool:
        return self._sum == other._sum if isinstance(other, Accumulator) else NotImplemented

    def __repr__(self) -> str:
        return f"<samebits.Accumulator, about {self.round()}>"
