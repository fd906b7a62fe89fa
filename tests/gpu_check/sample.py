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
