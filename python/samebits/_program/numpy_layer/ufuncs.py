"""Decides what becomes of each floating-point loop of a ufunc. One in no list is reported."""

# ruff: noqa: SIM905 (a literal would take a line for each name)

import contextlib
import functools
import importlib
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from ... import _numpy
from ..watch import settings
from . import blas, gaps, probes, tracing
from .values import COMPLEX_TYPES, UNCOVERED_TYPES

# A loop's treatment is one of these two, or the kind of loop that replaces it.
KEPT = "kept"
REPORTED = "reported"

Policy: TypeAlias = Callable[[str, str], str]  # from a ufunc's name and a loop's types

_REAL_TYPES = "efd"
_FLOATING_TYPES = _REAL_TYPES + COMPLEX_TYPES + UNCOVERED_TYPES  # from the narrowest
_PROBED_TYPES = "efdD"  # in which a ufunc is searched for loops that it does not list

REPLACED = {
    **{name: name for name in "exp exp2 expm1 log log2 log10 log1p logaddexp cbrt hypot".split()},
    **{name: name for name in "sin cos tan sinh cosh tanh".split()},
    **{f"arc{name}": f"a{name}" for name in "sin cos tan tan2 sinh cosh tanh".split()},
    **{name: name for name in "maximum minimum fmax fmin matmul matvec vecmat vecdot".split()},
    "power": "pow",
    "float_power": "pow",
}

# Their numbers are one operation of IEEE 754, or a few that cannot be fused or reordered.
# logaddexp2 also calls libm. Only their NaNs differ between machines.
_IEEE = frozenset(
    "add subtract multiply divide sqrt square reciprocal floor ceil trunc rint fmod remainder "
    "floor_divide divmod modf frexp ldexp nextafter spacing sign heaviside deg2rad radians rad2deg "
    "degrees logaddexp2".split()
)

# They copy, compare or change signs, in any dtype.
_UNROUNDED = frozenset(
    "positive negative conjugate real imag copysign fabs clip _ones_like signbit isnan isinf "
    "isfinite equal not_equal less less_equal greater greater_equal logical_and logical_or "
    "logical_xor logical_not".split()
)

_REPLACED_COMPLEX = {
    **{name: name for name in "multiply divide square reciprocal absolute sqrt".split()},
    **{name: name for name in "exp expm1 log sin cos tan sinh cosh tanh".split()},
    **{name: name for name in "matmul matvec vecmat vecdot".split()},
    "power": "pow",
    "float_power": "pow",
    # As in _IEEE: each is calls of our libm, and steps that cannot be fused or reordered.
    **dict.fromkeys("add subtract rint sign _arg exp2 log2 log10 log1p".split(), "ieee"),
    **{f"arc{name}": "ieee" for name in "sin cos tan sinh cosh tanh".split()},
    # They copy one argument, by code that is the same for every CPU.
    **dict.fromkeys("maximum minimum fmax fmin".split(), KEPT),
}

_names: dict[np.ufunc, str] = {}


def numpy_policy(name: str, types: str) -> str:
    if name in _UNROUNDED or (name == "absolute" and types[0].islower()):
        return KEPT
    if set(types) & set(UNCOVERED_TYPES):
        return REPORTED
    if set(types) & set(COMPLEX_TYPES):
        return _REPLACED_COMPLEX.get(name, REPORTED)
    if name in _IEEE:
        return KEPT if "m" in types else "ieee"  # a timedelta has no NaN
    return REPLACED.get(name, REPORTED)


def report_everything(_name: str, _types: str) -> str:
    return REPORTED


def _keep_everything(_name: str, _types: str) -> str:
    return KEPT


def ufuncs_in(values: Iterable[Any]) -> Iterator[np.ufunc]:
    for value in values:
        if isinstance(value, np.ufunc):
            yield value
        elif isinstance(value, tuple | dict):  # SciPy keeps families in these
            yield from ufuncs_in(value.values() if isinstance(value, dict) else value)


def members(module: ModuleType) -> list[Any]:
    return [value for name, value in vars(module).items() if not name.startswith("__")]


def floating_loops(ufunc: np.ufunc) -> Iterator[tuple[int, str]]:
    """Of loops with the same types, NumPy calls only the first."""
    loops = ufunc.types
    for index, types in enumerate(loops):
        if set(types) & set(_FLOATING_TYPES) and loops.index(types) == index:
            yield index, types


def name_of(ufunc: np.ufunc) -> str:
    return _names.get(ufunc, ufunc.__name__)


@functools.cache
def makes_floats_of_integers(ufunc: np.ufunc) -> bool:
    integers = {*np.typecodes["AllInteger"], *"?->"}
    return not any(set(types) <= integers for types in ufunc.types)


def _trace(ufunc: np.ufunc, /, *args: Any, **kwargs: Any) -> Any:
    call = functools.partial(_numpy.call_unhooked, ufunc, *args, **kwargs)
    if not tracing.is_wanted():
        return call()
    where = kwargs.get("where", True)
    inputs = [*args[: ufunc.nin], *([] if where is True else [where])]
    of_integers = makes_floats_of_integers(ufunc)
    return tracing.traced(_names[ufunc], inputs, call, of_integers=of_integers, where=where)


@functools.cache
def _core_shapes(signature: str | None, operands: int) -> list[tuple[int, ...]]:
    """The smallest that suit a ufunc's signature."""
    cores = re.findall(r"\((.*?)\)", signature or "()" * operands)
    return [tuple(int(n) if n.isdigit() else 1 for n in re.findall(r"\w+", core)) for core in cores]


def _require_loop(ufunc: np.ufunc, types: str) -> None:
    shapes = _core_shapes(ufunc.signature, ufunc.nargs)
    operands = map(np.zeros, shapes, types.replace("->", ""))
    call = functools.partial(ufunc, signature=types)
    probes.require_loop(f"{_names[ufunc]} ({types})", call, *operands)


def _require_no_hidden_loop(ufunc: np.ufunc, policy: Policy) -> None:
    """A loop of NumPy's newer kind is not among a ufunc's `types`, and cannot be replaced."""
    listed = {types[: ufunc.nin] for types in ufunc.types}
    for code in _PROBED_TYPES:
        inputs = code * ufunc.nin
        if inputs in listed or policy(ufunc.__name__, f"{inputs}->{code}") == KEPT:
            continue
        with contextlib.suppress(TypeError):  # it has no such loop
            dtypes = ufunc.resolve_dtypes((np.dtype(code),) * ufunc.nin + (None,) * ufunc.nout)
            chosen = "".join(dtype.char for dtype in dtypes[: ufunc.nin])
            if code in chosen and chosen not in listed:
                raise probes.MissedHookError(f"{_names[ufunc]} ({chosen})")


def _treat(ufunc: np.ufunc, policy: Policy, is_numpys: bool, remark: str) -> None:
    for index, types in floating_loops(ufunc):
        treatment = policy(ufunc.__name__, types)
        if treatment == KEPT:
            continue
        if treatment == REPORTED:
            dtype = next(c for c in reversed(_FLOATING_TYPES) if c in types)
            if types[0] in _REAL_TYPES:
                dtype = types[0]
            report = functools.partial(gaps.report, _names[ufunc], np.dtype(dtype), remark)
            _numpy.guard_loop(ufunc, index, report)
        else:
            fixed = settings.matmul == "fixed" and treatment != "vecdot"
            _numpy.replace_loop(ufunc, index, treatment, is_numpys, fixed)
        _require_loop(ufunc, types)


def cover_module(module: ModuleType, prefix: str, policy: Policy, remark: str = "") -> None:
    """Only NumPy's ufuncs signal errors. SciPy's have their own errstate, which is off."""
    for ufunc in ufuncs_in(members(module)):
        if ufunc in _names:
            continue
        _names[ufunc] = f"{prefix}.{ufunc.__name__}"
        if not settings.observe:
            _treat(ufunc, policy, is_numpys=policy is numpy_policy, remark=remark)
            _require_no_hidden_loop(ufunc, policy)
        if settings.trace and any(floating_loops(ufunc)):
            _numpy.hook_ufunc(ufunc, _trace)


def _require_public_loops() -> None:
    """The names that a program knows must still lead to those ufuncs."""
    x = np.ones((1, 1))
    for name in (REPLACED.keys() | _IEEE) & vars(np).keys():
        if getattr(np, name) not in _names:
            raise probes.MissedHookError(f"numpy.{name}")
    for name, function in (("max", np.max), ("min", np.min), ("cumprod", np.cumprod)):
        probes.require_loop(f"numpy.{name}", function, np.ones(2))
    probes.require_loop("the operator @", operator.matmul, x, x)
    probes.require_loop("the operator **", operator.pow, x, 1.5)


def _cover_linalg(lapack: ModuleType) -> None:
    obstacle = None if settings.observe else blas.serve_numpy(lapack)
    cover_module(
        lapack, "LAPACK", report_everything if obstacle else _keep_everything, obstacle or ""
    )
    if settings.observe:
        return
    with blas.probing() as require_arrivals:
        require = probes.require_reports if obstacle else require_arrivals
        x = np.array([[2.0, 1], [1, 3]])
        require(np.linalg, "cholesky det eig eigh inv qr slogdet svd", x)
        require(np.linalg, "lstsq solve", x, x)


def install() -> None:
    cover_module(importlib.import_module("numpy._core._multiarray_umath"), "numpy", numpy_policy)
    cover_module(np, "numpy", numpy_policy)
    _cover_linalg(importlib.import_module("numpy.linalg._umath_linalg"))
    probes.hook_when_imported(
        "numpy.fft._pocketfft_umath", lambda module: cover_module(module, "FFT", report_everything)
    )
    if not settings.observe:
        _require_public_loops()
