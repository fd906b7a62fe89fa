"""Has cupy.random draw from the streams of samebits.random, in place of cuRAND's.

A distribution that those lack is NumPy's, on the host, with a key from the stream.
"""

import functools
import inspect
import secrets
from typing import Any

import cupy
import numpy as np

from ..._random.fill import SEEDS, WORDS
from ..._random.generator import Generator
from ..numpy_layer import stand_ins, tracing
from ..numpy_layer.gaps import guard
from ..numpy_layer.probes import hook_when_imported
from ..numpy_layer.routes import Function
from . import host
from .values import Array, cast, deliver

_KEY_WORDS = 2  # of NumPy's Philox
_SEED_WORDS = 4  # of 32 bits

_signature = functools.cache(inspect.signature)


def _stream(seed: Any) -> Generator:
    if isinstance(seed, np.random.SeedSequence):
        seed = seed.generate_state(_SEED_WORDS) if seed.spawn_key else seed.entropy
    elif isinstance(seed, cupy.ndarray | np.ndarray):
        seed = seed.tolist()
    device = f"cuda:{cupy.cuda.get_device_id()}"
    return Generator(secrets.randbelow(SEEDS) if seed is None else seed, device)


def _uniform(stream: Generator, low: Any, high: Any, size: Any, dtype: Any) -> Array:
    """Rounding a float64 could give 1 where the interval is [0, 1)."""
    if np.dtype(dtype) == np.float64:
        return stream.uniform(low, high, size)
    shape = np.broadcast_shapes(np.shape(low), np.shape(high)) if size is None else size
    low, high = cupy.asarray(low, dtype), cupy.asarray(high, dtype)
    return low + (high - low) * stream.random(shape, dtype)


def _choice(stream: Generator, a: Any, size: Any, replace: bool, p: Any) -> Any:
    if p is not None or not replace:
        return NotImplemented
    if not np.ndim(a):
        return stream.integers(a, size=size)
    return cupy.asarray(a)[stream.integers(len(a), size=size)]


def _shuffle(stream: Generator, a: Array) -> None:
    a[...] = stream.permutation(a)


def _standard_exponential(stream: Generator, size: Any, dtype: Any, **given: Any) -> Array:
    out = given.get("out")
    values = stream.exponential(size=size if out is None else out.shape)
    return deliver(cast(values, dtype), out)


def _then_cast(method: Function) -> Function:
    def draw(stream: Generator, dtype: Any = np.float64, **parameters: Any) -> Array:
        return cast(method(stream, **parameters), dtype)

    return draw


def _lognormal(stream: Generator, mean: Any, sigma: Any, size: Any) -> Array:
    return cupy.exp(stream.normal(mean, sigma, size))


# Each takes a stream, and CuPy's arguments by their names.
_ON_GPU: dict[str, Function] = {
    "random": Generator.random,
    "random_sample": Generator.random,
    "standard_normal": Generator.standard_normal,
    "integers": Generator.integers,
    "randint": Generator.integers,
    "tomaxint": functools.partial(Generator.integers, low=np.iinfo(np.int64).max, endpoint=True),
    "uniform": _uniform,
    "normal": _then_cast(Generator.normal),
    "lognormal": _then_cast(_lognormal),
    "exponential": _then_cast(Generator.exponential),
    "standard_exponential": _standard_exponential,
    "permutation": lambda stream, a: stream.permutation(a),
    "shuffle": _shuffle,
    "choice": _choice,
}

_KEPT = ("rand", "randn", "seed")  # the first two call other methods


def _on_host(stream: Generator, name: str, dtype: Any = None, out: Any = None, **given: Any) -> Any:
    key = stream.integers(WORDS, size=_KEY_WORDS, dtype=np.uint64).get()
    method = getattr(np.random.Generator(np.random.Philox(key=key)), name)
    if out is not None:
        given["size"] = out.shape
    with tracing.left_out():
        values = cupy.asarray(host.call(method, **given))
    return deliver(values if dtype is None else cast(values, dtype), out)


def _draw(name: str, original: Function, owner: Any, /, *args: Any, **kwargs: Any) -> Any:
    call = _signature(original).bind(owner, *args, **kwargs)
    call.apply_defaults()
    given = dict(list(call.arguments.items())[1:])
    stream = getattr(owner, "bit_generator", owner)._samebits_stream
    result = _ON_GPU[name](stream, **given) if name in _ON_GPU else NotImplemented
    return _on_host(stream, name, **given) if result is NotImplemented else result


def _route_draws(kind: type) -> None:
    for name, value in list(vars(kind).items()):
        if name.startswith("_") or name in _KEPT or not inspect.isroutine(value):
            continue
        if name in _ON_GPU or hasattr(np.random.Generator, name):
            stand_ins.replace(kind, name, functools.partial(_draw, name))
        else:
            guard(f"cupy.random.{kind.__name__}.{name}", kind, name)


def _seed(original: Function, state: Any, seed: Any = None, method: Any = None) -> None:
    state._samebits_stream = _stream(seed)


def _start_bits(original: Function, bits: Any, seed: Any = None, *, size: int = -1) -> None:
    cupy.random.BitGenerator.__init__(bits, seed)
    bits._samebits_stream = _stream(bits._seed_seq)


def _raw_bits(original: Function, bits: Any, size: Any = None, output: bool = True) -> Any:
    words = bits._samebits_stream.integers(2**32, size=size, dtype=np.uint32)
    return words.view(np.int32) if output else None


def install() -> None:
    for name in ("__init__", "seed"):
        stand_ins.replace(cupy.random.RandomState, name, _seed)
    _route_draws(cupy.random.RandomState)
    bits = cupy.random._bit_generator._cuRANDGenerator
    stand_ins.replace(bits, "__init__", _start_bits)
    stand_ins.replace(bits, "random_raw", _raw_bits)
    hook_when_imported("cupy.random._generator_api", lambda api: _route_draws(api.Generator))
