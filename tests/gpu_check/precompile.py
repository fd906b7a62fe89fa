"""Runs the conformance cases on all cores and drops the results, which fills the kernel cache."""

import collections
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from samebits import _cuda
from samebits._conformance import runner, vectors
from samebits._resources import installed

_groups = collections.defaultdict(list)
for _case in vectors.load(installed("vectors")).cases:
    _groups[_case.operation, _case.target.name].append(_case)


def _run(group):
    for case in _groups[group]:
        runner.obtain(case, _cuda.open_device(0))


if __name__ == "__main__":
    for fact in _cuda.open_device(0).facts().items():
        print("{:10}{}".format(*fact))
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        # The reductions come last, and take longest to compile.
        done = [pool.submit(_run, group) for group in reversed(_groups)]
    for each in done:
        each.result()
