"""A few calls of every kind of kernel, small enough for a sanitizer, and compared with the CPU."""

import functools
import sys

import numpy as np

import samebits as sb
from samebits import _cuda

LONG = 5003  # several blocks, and a ragged end
_ALONG_AXES = (sb.sum, sb.var, sb.max, sb.prod, sb.norm, sb.cumsum, sb.logsumexp, sb.softmax)


def _add_at(a, i, values):
    sb.add_at(a, i, values)
    return a


def _complex_calls(z):
    for index in (..., np.s_[::-3]):
        yield sb.exp, [z], index
    for function in (sb.abs, sb.sum, sb.var, sb.cumsum):
        yield function, [z], ...
    for function in (sb.multiply, sb.divide, sb.vecdot):
        yield function, [z, z[::-1].copy()], ...
    yield sb.matmul, [z.reshape(40, 30), z.reshape(30, 40)], ...

    # Radices 4, 3 and 5, a prime length, several passes, and a signal that needs more words.
    smooth = sb.exp(sb.cos(np.arange(64) * (np.pi / 32))).astype(z.real.dtype)
    for signal in (z[:960], z[:37], z[:96].reshape(3, 32), smooth):
        yield sb.fft.fft, [signal], ...
    yield sb.fft.rfft2, [z.real[:120].reshape(10, 12).copy()], ...
    yield sb.fft.irfft, [z[:33]], ...


def calls():
    """Each is a function, its arrays, and an index that upsets the first one's layout."""
    rng = np.random.default_rng(0)
    fixed = {"method": "fixed"}
    for dtype in (np.float64, np.float32):
        x = rng.normal(size=LONG).astype(dtype)
        spread = np.ldexp(x, rng.integers(0, np.finfo(dtype).maxexp - 20, LONG))
        cancelling = np.concatenate([spread, x[:9] * 2.0**-100, -spread])  # for the second tier
        tall, wide = x[:4900].reshape(700, 7), x[:4200].reshape(14, 300)
        for index in (..., np.s_[1:], np.s_[::-3]):
            yield sb.exp, [x], index
            yield sb.sum, [x], index
        yield functools.partial(sb.astype, dtype=np.float16), [x], ...
        yield sb.add, [tall, x[:7]], ...
        yield functools.partial(sb.sum, **fixed), [x], ...
        yield sb.dot, [x, x], ...
        for function in (sb.sum, sb.cumsum, sb.var):
            yield function, [cancelling], ...
        yield sb.logsumexp, [sb.log_softmax(x[:300])], ...
        yield sb.sin, [x * 1e18], ...
        for function in _ALONG_AXES:
            for matrix, axis in ((x, 0), (tall, 0), (tall, 1), (wide, 1)):
                yield functools.partial(function, axis=axis), [matrix], ...
        for options in ({}, fixed):
            yield functools.partial(sb.matmul, **options), [wide, x[:2700].reshape(300, 9)], ...
            yield functools.partial(sb.matmul, **options), [tall[:130], tall[:70].T], ...
        yield sb.bincount, [rng.integers(0, 40, LONG), x], ...
        yield _add_at, [tall, rng.integers(0, 700, 90), x[:630].reshape(90, 7)], ...
        yield from _complex_calls(x[:1200] + 1j * x[1200:2400])


def run():
    gpu, count = _cuda.open_device(0), 0
    for function, arrays, index in calls():
        first, *rest = map(gpu.xp.asarray, arrays)
        obtained = function(first[index], *rest).get()
        expected = np.asarray(function(arrays[0].copy()[index], *arrays[1:]))
        if obtained.tobytes() != expected.tobytes():
            sys.exit(f"{function} of {arrays[0].dtype} {arrays[0].shape} differs from the CPU's")
        count += 1
    print(f"{count} calls gave the CPU's bits")


if __name__ == "__main__":
    # CuPy's pool would hide the ends of each array from compute-sanitizer.
    with _cuda.open_device(0).xp.cuda.using_allocator(None):
        run()
