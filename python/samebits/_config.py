"""Settings, none of which changes a result, and facts for a bug report."""

import operator
import platform
from pathlib import Path

import numpy as np

from . import _cpu
from ._resources import installed
from ._version import __version__


def set_num_threads(n: int) -> None:
    """Limits the threads of each call, in the whole process. This changes speed, never bits.

    Parameters
    ----------
    n
        The most threads, from 1 up. Only a call on large arrays uses more than one.

    Examples
    --------
    >>> before = sb.get_num_threads()
    >>> sb.set_num_threads(3)
    >>> sb.get_num_threads()
    3
    >>> sb.set_num_threads(before)
    """
    try:
        count = operator.index(n)
    except TypeError:
        raise TypeError(f"n must be an integer, not {n!r}") from None
    if not 1 <= count <= _cpu.MOST_THREADS:
        raise ValueError(f"n must be between 1 and {_cpu.MOST_THREADS}, not {count}")
    _cpu.core()[1].sb_private_use_threads(count)


def get_num_threads() -> int:
    """The most threads that a call may use.

    By default that is SAMEBITS_NUM_THREADS, or else the number of CPUs that the process may use.

    Examples
    --------
    >>> sb.get_num_threads() >= 1
    True
    """
    return int(_cpu.core()[1].sb_private_threads())


def _cpu_name() -> str:
    try:
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    except OSError:
        lines = []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def _build_flags() -> str:
    """CMake records them beside the library."""
    try:
        return " ".join(installed("flags.txt").read_text(encoding="utf-8").split())
    except OSError:
        return "not recorded"


def software_facts() -> dict[str, str]:
    return {
        "samebits": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "system": platform.platform(),
    }


def cpu_facts() -> dict[str, str]:
    return {
        "cpu": _cpu_name(),
        "compiler": _cpu.compiler(),
        "flags": _build_flags(),
        "isa": _cpu.current_isa(),
        "isas available": ", ".join(_cpu.available_isas()),
        "threads": str(get_num_threads()),
    }


def gpu_summary() -> str:
    from . import _cuda

    try:
        return "; ".join(_cuda.open_device(i).facts()["gpu"] for i in range(_cuda.device_count()))
    except _cuda.UnavailableError as error:
        return f"none ({error})"


def show_config() -> None:
    """Prints the versions, the hardware and the settings in use, for a bug report.

    Examples
    --------
    >>> sb.show_config()  # doctest: +ELLIPSIS
    samebits ...
    python ...
    numpy ...
    """
    facts = {**software_facts(), **cpu_facts(), "gpus": gpu_summary()}
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:{width}}  {value}")
