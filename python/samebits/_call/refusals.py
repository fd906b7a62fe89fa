"""Words what the planner refuses."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.exceptions import AxisError
from numpy.lib.array_utils import normalize_axis_tuple

from .._interop.words import wide_integer_error
from .._planner import RefusalError
from .._plans.call import Call, Outline, Shape
from .._plans.codes import Family, Refusal
from .._plans.formats import ALL_FORMATS, BY_CODE, FLOAT32, input_format, result_format


def _shape(value: Any) -> Shape:
    return tuple(getattr(value, "shape", ()))


def _listed(shapes: dict[str, Shape]) -> str:
    return ", ".join(f"{argument} {shape}" for argument, shape in shapes.items())


def all_left_out_error(name: str) -> ValueError:
    return ValueError(f"{name} needs a term, but where leaves none for some result")


class _Wording:
    """A method for each refusal. Some call a check that raises the error itself."""

    def __init__(self, call: Call, culprit: int, outline: Outline) -> None:
        self.call, self.outline = call, outline
        self.family, self.name = call.operation.family, call.operation.name
        self.out_name = "a" if self.name == "add_at" else "out"
        self.argument = (*call.operation.arguments, "where", self.out_name)[culprit]
        self.value = (*call.inputs, call.where, call.out)[culprit]

    def element(self) -> Exception:
        dtype: Any = getattr(self.value, "dtype", type(self.value).__name__)
        if self.argument == "where":
            return TypeError(f"where has dtype {dtype}, not bool")
        if self.value is self.call.out and self.name == "add_at":
            return TypeError(f"a has dtype {dtype}, but add_at rounds to a floating-point format")
        if type(self.value) is complex:
            return TypeError(f"{self.argument} is complex, which {self.name} does not take")
        check = result_format if self.value is self.call.out else input_format
        check(dtype, self.argument, ALL_FORMATS)
        if self.name == "norm":
            return TypeError(f"x has dtype {dtype}, so ord must be None, 2 or 'fro'")
        return TypeError(f"{self.argument} has dtype {dtype}, which {self.name} does not take")

    def read_only(self) -> Exception:
        return ValueError(f"{self.out_name} is read-only")

    def formats_differ(self) -> Exception:
        return TypeError(f"{self._named_dtype}, but out is {self.call.out.dtype.name}")

    def parts(self) -> Exception:
        by_out = self.call.format is None or BY_CODE[self.call.format].parts == self._parts
        named = f"out is {self.call.out.dtype.name}" if by_out else self._named_dtype
        if self._parts == 1:
            return TypeError(f"{named}, but {self.name} gives a real result")
        for argument, value in self.call.arguments.items():
            if np.iscomplexobj(value):
                return TypeError(
                    f"{argument} has dtype {getattr(value, 'dtype', 'complex128')}, which cannot "
                    f"become real: take {argument}.real to drop the imaginary part"
                )
        return self.formats_differ()

    @property
    def _parts(self) -> int:
        return BY_CODE[self.outline.format].parts

    @property
    def _named_dtype(self) -> str:
        return f"dtype is {BY_CODE[self.call.format or 0].name}"

    def narrowing(self) -> Exception:
        dtype = getattr(self.value, "dtype", FLOAT32.dtype)  # or else it is a complex number
        return TypeError(
            f"{'out' if self.call.format is None else 'dtype'} is "
            f"{BY_CODE[self.outline.format].name}, but {self.argument} needs "
            f"{input_format(dtype, self.argument, ALL_FORMATS).name}: narrow it first, with "
            "samebits.astype"
        )

    def axis(self) -> Exception:
        takes_one = self.family in (Family.SCAN, Family.VECDOT)
        axes: Any = (self.call.axis,) if takes_one else self.call.axis
        subject = self.argument if self.family is Family.VECDOT else None
        rank = len(_shape(self.value))
        try:
            if not isinstance(axes, Iterator):
                normalize_axis_tuple(axes, rank, subject)
        except OverflowError:
            return AxisError(f"axis {self.call.axis} is out of bounds for {rank} axes")
        except TypeError:
            pass
        wanted = "an integer" if takes_one else "an integer or a tuple of them"
        return TypeError(f"axis must be {wanted}, not {self.call.axis!r}")

    def scalar(self) -> Exception:
        return ValueError(f"{self.argument} is a scalar, but {self.name} needs at least one axis")

    def lengths(self) -> Exception:
        summed = self.outline.reduced.index(True)
        factors = zip(self.call.arguments.items(), self.outline.own_axes[:2], strict=False)
        return ValueError(
            "the lengths to sum over differ: "
            + ", and ".join(
                f"{argument} has {value.shape[own[summed]]} in axis {own[summed]} of {value.shape}"
                for (argument, value), own in factors
            )
        )

    def broadcast(self) -> Exception:
        shapes = {argument: _shape(value) for argument, value in self.call.arguments.items()}
        if self.family is Family.BINS:
            listed = ", ".join(map(str, [*shapes.values()][1:]))
            return IndexError(f"the arrays in i do not broadcast together: {listed}")
        if self.family is Family.MATMUL:
            shapes = {f"{argument}'s stack": shape[:-2] for argument, shape in shapes.items()}
        elif self.family is Family.MAP and self.call.out is not None:
            shapes["out"] = self.call.out.shape
        return ValueError(f"these shapes do not broadcast together: {_listed(shapes)}")

    def terms_shape(self) -> Exception:
        terms = "a[i] has shape" if self.family is Family.BINS else "the terms have"
        return ValueError(
            f"{self.argument} has shape {self.value.shape}, but {terms} {self.outline.terms_shape}"
        )

    def out_shape(self) -> Exception:
        return ValueError(
            f"out has shape {self.value.shape}, but the result has shape {self.outline.shape}"
        )

    def no_terms(self) -> Exception:
        return ValueError(f"{self.name} needs a term, but x has shape {self.outline.terms_shape}")

    def rank(self) -> Exception:
        return ValueError("an array has more than 64 axes, or more than 32 that cannot be merged")

    def size(self) -> Exception:
        return ValueError(f"{self.name} cannot take so many terms: {self.outline.terms_shape}")

    def shared_items(self) -> Exception:
        return ValueError(f"{self.out_name} is a broadcast view, whose items share memory")

    def wide_integer(self) -> Exception:
        return wide_integer_error(self.argument)

    def index(self) -> Exception:
        least, most = int(self.value.min()), int(self.value.max())
        if self.name == "bincount":
            return ValueError(f"i must not be negative, but holds {least}")
        length = self.call.indexed_lengths[self.call.operation.arguments.index(self.argument) - 1]
        outlier = most if most >= length else least
        return IndexError(f"i holds {outlier}, but the axis of a has length {length}")

    def memory(self) -> Exception:
        return MemoryError(f"there is no memory for the workspace of {self.name}")


def worded(call: Call, error: RefusalError) -> Exception:
    refusal, culprit, outline = error.args
    wording = _Wording(call, culprit, Outline(*outline))
    try:
        found: Exception = getattr(wording, Refusal(refusal).name.lower())()
    except (TypeError, ValueError) as raised:
        return raised
    return found
