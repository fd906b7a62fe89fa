"""`samebits run` puts this folder on PYTHONPATH, so every Python of the program starts here."""

import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path

_NOT_RUN = 3


def _start() -> None:
    try:
        from samebits._program.process import start

        start()
    except Exception as error:  # Python would print it, and go on without us
        print(f"samebits: cannot cover {sys.executable}: {error}", file=sys.stderr, flush=True)
        os._exit(_NOT_RUN)


def _run_the_hidden_one() -> None:
    spec = importlib.machinery.PathFinder.find_spec(__name__)
    if spec and spec.loader:
        sys.modules[__name__] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


sys.path[:] = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
if "SAMEBITS_RUN" in os.environ:
    _start()
_run_the_hidden_one()
