"""NumPy's own calls under `samebits run`, as CPU time over plain Python's, on one thread."""

import json
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Iterator
from functools import partial

import numpy as np

from .timing import Call

SIDES = {1000: 1, 4: 2000}  # with the calls in a round
LENGTH, BLOCKS = 10**6, 10**5
ROUNDS = 3
PROCESSES = 3  # of each kind, in turn, so that a busy moment slows them alike
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "SAMEBITS_NUM_THREADS": "1"}


def _calls() -> Iterator[tuple[str, Call, int]]:
    """Each with its label, and the number of calls in a round."""
    normal = np.random.default_rng(0).standard_normal
    for side, count in SIDES.items():
        a = normal((side, side))
        arguments = {
            "solve": (a, a[0]),
            "cholesky": (a + a.T + 4 * side * np.eye(side),),
            "qr": (a,),
            "eigh": (a + a.T,),
            "svd": (a,),
        }
        for name, given in arguments.items():
            yield f"linalg.{name}, n = {side}", partial(getattr(np.linalg, name), *given), count

    x, blocks, vectors = normal(LENGTH), normal((BLOCKS, 3, 3)), normal((BLOCKS, 3))
    yield "argsort of 10⁶", partial(np.argsort, x), 1
    yield "argpartition of 10⁶", partial(np.argpartition, x, LENGTH // 2), 1
    yield "einsum of 10⁵ 3×3 blocks × vectors", partial(np.einsum, "nij,nj->ni", blocks, vectors), 5


def _seconds_here() -> dict[str, float]:
    return {
        label: min(timeit.Timer(call, timer=time.process_time).repeat(ROUNDS, count))
        for label, call, count in _calls()
    }


def _seconds_under(*command: str) -> dict[str, float]:
    arguments = [sys.executable, *command, "-m", __name__]
    seconds: dict[str, float] = json.loads(
        subprocess.check_output(arguments, env=os.environ | ONE_THREAD)
    )
    return seconds


def rows() -> Iterator[list[str]]:
    yield ["under `samebits run`", "time over plain NumPy's"]
    pairs = [(_seconds_under("-m", "samebits", "run"), _seconds_under()) for _ in range(PROCESSES)]
    for label in pairs[0][0]:
        ours, theirs = np.min([[run[label] for run in pair] for pair in pairs], axis=0)
        yield [label, f"{ours / theirs:.2f}"]


if __name__ == "__main__":
    print(json.dumps(_seconds_here()))
