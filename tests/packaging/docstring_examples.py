"""Runs the examples in the docstrings of the public modules that it is given, such as samebits.fft.

It needs only the package, so it can check a wheel in a bare environment.
"""

import doctest
import importlib
import sys

import numpy as np

import samebits as sb


def public_callables(module):
    """Each function and class once, whatever other names it has."""
    return {value for name in module.__all__ if callable(value := getattr(module, name))}


def main(module_names):
    runner = doctest.DocTestRunner()
    for module in map(importlib.import_module, module_names):
        for value in public_callables(module):
            for test in doctest.DocTestFinder().find(
                value, module=False, globs={"np": np, "sb": sb}
            ):
                runner.run(test)
    print(f"{runner.tries} lines of examples ran, and {runner.failures} failed")
    return 1 if runner.failures or not runner.tries else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
