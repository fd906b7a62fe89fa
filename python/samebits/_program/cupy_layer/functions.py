"""Decides what becomes of each public function of CuPy. One in no list goes to its twin on the
host, and is a gap if it has none."""

# ruff: noqa: SIM905 (a literal would take a line for each name)

import importlib
from types import ModuleType
from typing import Any

import cupy
import numpy as np

from ..._fourier.scipy_back_end import FUNCTIONS as TRANSFORMS
from ..numpy_layer import stand_ins, tracing
from ..numpy_layer.probes import hook_when_imported
from ..numpy_layer.routes import Function
from . import fourier, host, products, reductions, sorting, steps, ufuncs
from .routes import kept_for_integers, route
from .values import inexact_dtype, is_negative_zero

_SCIPYS = "fft fftpack linalg ndimage signal signal.windows special stats".split()

# CuPy's namespaces, with their twins.
_NAMESPACES = {
    **{f"cupy{part}": f"numpy{part}" for part in ("", ".fft", ".linalg", ".polynomial.polynomial")},
    **{f"cupyx.scipy.{part}": f"scipy.{part}" for part in _SCIPYS},
}

# The functions of these modules move, test or describe items. Their casts are covered.
_KEPT_MODULES = tuple(
    f"cupy.{name}"
    for name in """
    _binary _core _creation.basic _creation.from_data _creation.matrix _indexing _io _logic.content
    _logic.type_testing _manipulation _misc _sorting.count _util lib._shape_base
    """.split()
)

# Those do likewise, or only call a method, or take NumPy's steps by covered operations.
_KEPT = frozenset(
    """
    all alltrue amax amin any argmax argmin argpartition argsort argwhere around array_equal
    array_equiv clip diff dot ediff1d fftshift flatnonzero ifftshift imag
    matrix_transpose max mean meshgrid min msort nan_to_num nonzero partition
    piecewise prod product ptp real real_if_close round round_ sometrue sort std sum trace var where
    """.split()
)

_PLANNERS = ("get_fft_plan", "next_fast_len")

# CuPy's own serve for integers.
_KEPT_FOR_INTEGERS = """
    digitize in1d intersect1d isin lexsort nanargmax nanargmin putmask setdiff1d setxor1d union1d
    unique unique_all unique_counts unique_inverse vander
    """.split()

_COPYING_PADS = ("constant", "edge", "empty", "reflect", "symmetric", "wrap")


def _arange(original: Function, *args: Any, **kwargs: Any) -> Any:
    ends, dtype = args[:3], kwargs.get("dtype", args[3] if args[3:] else None)
    given = (*ends, *kwargs.values(), None if dtype is None else np.dtype(dtype))
    return original(*args, **kwargs) if inexact_dtype(given) is None else NotImplemented


def _pad(
    original: Function, array: Any, pad_width: Any, mode: Any = "constant", **more: Any
) -> Any:
    copies = mode in _COPYING_PADS and not is_negative_zero(more.get("constant_values"))
    return original(array, pad_width, mode, **more) if copies or callable(mode) else NotImplemented


_COVERS: dict[str, dict[str, Function | None]] = {
    "cupy": {
        **dict.fromkeys(_KEPT_FOR_INTEGERS, kept_for_integers()),
        "unique_values": None,  # NumPy's does not sort them
        "arange": _arange,
        "pad": _pad,
        "cumsum": reductions.cumsum,
        "cumprod": reductions.cumprod,
        "bincount": reductions.bincount,
        "nansum": reductions.nansum,
        "nanmean": reductions.mean_cover("nanmean"),
        **{name: reductions.spread_cover(name) for name in ("nanvar", "nanstd")},
        "nanmax": kept_for_integers(reductions.nan_extreme_cover("max", -np.inf)),
        "nanmin": kept_for_integers(reductions.nan_extreme_cover("min", np.inf)),
        **{
            name: kept_for_integers(getattr(products, name))
            for name in "convolve correlate einsum inner matmul vdot".split()
        },
        "searchsorted": kept_for_integers(sorting.searchsorted),
    },
    "cupy.linalg": {"norm": reductions.norm, "matmul": kept_for_integers(products.matmul)},
    "cupy.fft": {name: fourier.cover_of(name) for name in fourier.NUMPYS_NAMES},
    "cupyx.scipy.fft": {name: fourier.cover_of(name) for name in TRANSFORMS},
    "cupyx.scipy.special": {
        "logsumexp": reductions.logsumexp,
        **{name: reductions.normaliser_cover(name) for name in ("softmax", "log_softmax")},
    },
}


def _is_kept(name: str, function: Any) -> bool:
    """CuPy also lends some of NumPy's functions."""
    home = str(getattr(function, "__module__", ""))
    if home.startswith("cupyx.") or isinstance(function, cupy.ElementwiseKernel):
        return name in _PLANNERS
    return name in _KEPT or home.startswith(_KEPT_MODULES) or not home.startswith("cupy.")


def _twins_of(namespace: ModuleType) -> ModuleType | None:
    try:
        return importlib.import_module(_NAMESPACES[namespace.__name__])
    except ModuleNotFoundError:  # SciPy is optional
        return None


def _cover_namespace(namespace: ModuleType) -> None:
    covers, twins = _COVERS.get(namespace.__name__, {}), _twins_of(namespace)
    for name, value in list(vars(namespace).items()):
        if name.startswith("_") or not callable(value) or isinstance(value, type):
            continue
        twin = getattr(twins, name, None) or getattr(twins, getattr(value, "__name__", name), None)
        if isinstance(value, cupy.ufunc):
            ufuncs.register(value, f"{namespace.__name__}.{name}", twin)
        elif name in covers or not _is_kept(name, value):
            route(namespace, name, covers.get(name) or steps.cover_of(twin), twin)


def _cover_back_end(fft: Any) -> None:
    """That which scipy.fft.set_backend takes."""
    served = fft._fft._implemented
    served.update({method: getattr(fft, function.__name__) for method, function in served.items()})


def _grid_on_host(is_sparse: bool, key: Any) -> Any:
    return (np.ogrid if is_sparse else np.mgrid)[key]


def _grid(original: Function, grid: Any, key: Any) -> Any:
    with tracing.left_out():
        return host.call(_grid_on_host, grid.sparse, key)


def install() -> None:
    for name in _NAMESPACES:
        hook_when_imported(name, _cover_namespace)
    hook_when_imported("cupyx.scipy.fft", _cover_back_end)
    stand_ins.replace(type(cupy.mgrid), "__getitem__", _grid)
