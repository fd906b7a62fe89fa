"""Evaluates expressions with `xp` as NumPy and as CuPy, in one process on the mock GPU."""

import importlib
import pickle
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

import mock_gpu
import samebits as sb
from samebits._program.watch import UncoveredError

SPECIAL = [
    *(0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1e-310, -1e-40, 1, -1, 2.5, -3.5, -7, 0.1),
    *(300.7, 65519.9, 3e9, 2.0**63, 1e19, 1e300),
]
LENGTH = 24


class Outcome(NamedTuple):
    arrays: list  # for each, its dtype, its shape and its bytes
    error: str | None
    largest_download: int  # in bytes
    in_c_order: bool


def compare(folder, calls, options=()):
    """For each call, NumPy's outcome and CuPy's. A call is statements and then an expression,
    apart by "; ". With `options` None, under plain Python."""
    file = folder / "calls.pickle"
    file.write_bytes(pickle.dumps(list(calls)))
    run = () if options is None else ("-m", "samebits", "run", *options)
    done = mock_gpu.run_program(__file__, file, python=(sys.executable, *run))
    outcomes = pickle.loads(file.read_bytes())
    assert isinstance(outcomes, dict), done.stderr
    return {call: [Outcome(*fields) for fields in pair] for call, pair in outcomes.items()}


def _inputs():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, LENGTH)) * 10.0 ** rng.integers(-2, 2, (2, LENGTH))
    m = rng.normal(size=(4, 6))
    u, v = (grid.ravel() for grid in np.meshgrid(SPECIAL, SPECIAL))
    return {
        **{"x": x, "y": y, "f": x.astype("f4"), "h": y.astype("f2")},
        **{"z": x + 1j * y, "w": y - 1j * x[::-1]},
        **{"k": rng.integers(-9, 9, LENGTH), "i": rng.integers(0, 6, LENGTH)},
        **{"m": m, "holed": np.where(m > 0.5, np.nan, m), "q": rng.normal(size=(4, 4))},
        **{"t": rng.normal(size=(2, 3, 4)), "long": rng.normal(size=(2, 300))},
        # Every pair of special values.
        **{"u": u, "uf": u.astype("f4"), "uh": u.astype("f2")},
        **{"v": v, "vf": v.astype("f4"), "vh": v.astype("f2")},
        "uv": np.stack([u, v], -1).view(complex).ravel(),
    }


def _raw(statements, x, preamble="", **options):
    """Runs a RawKernel of a thread for each item, in which they set `y` from `x`."""
    cupy = sys.modules["cupy"]
    source = f"""{preamble}
        extern "C" __global__ void mine(const double *xs, double *ys) {{
            const double x = xs[threadIdx.x];
            double &y = ys[threadIdx.x];
            {statements};
        }}"""
    y = cupy.zeros_like(x)
    cupy.RawKernel(source, "mine", **options)((1,), (len(x),), (x, y))
    return y


def _leaves(value):
    if isinstance(value, tuple | list):
        return [leaf for item in value for leaf in _leaves(item)]
    return [value]


def _outcome(call, xp, inputs):
    cupy, on_gpu = sys.modules["cupy"], xp is not np
    names = {name: xp.array(array) for name, array in inputs.items()}
    names |= {"xp": xp, "np": np, "sb": sb, "cupy": cupy, "gpu": on_gpu, "raw": _raw}
    names["scipy"] = lambda part: importlib.import_module(f"{'cupyx.' * on_gpu}scipy.{part}")
    statements, _, expression = call.rpartition("; ")
    mock_gpu.machine.downloads.clear()
    try:
        exec(statements, names)
        leaves = _leaves(eval(expression, names))
    except (Exception, UncoveredError) as error:
        kind = UncoveredError if isinstance(error, UncoveredError) else type(error)
        return [], f"{kind.__name__}: {error}", 0, True
    largest = max(mock_gpu.machine.downloads, default=0)
    in_c_order = all(leaf.flags.c_contiguous for leaf in leaves if isinstance(leaf, cupy.ndarray))
    arrays = [(str(a.dtype), a.shape, a.tobytes()) for a in map(cupy.asnumpy, leaves)]
    return arrays, None, largest, in_c_order


def main(file):
    warnings.simplefilter("ignore")
    inputs, modules = _inputs(), (np, sys.modules["cupy"])
    calls = pickle.loads(file.read_bytes())
    outcomes = {call: [_outcome(call, xp, inputs) for xp in modules] for call in calls}
    file.write_bytes(pickle.dumps(outcomes))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
