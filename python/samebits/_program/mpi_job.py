"""Ends an MPI job from one rank. The others would wait for that rank for ever."""

import importlib
import sys
import threading

from .._status import Status

_SECONDS_TO_EXIT = 5


def abort_soon() -> None:
    """At exit, when this rank has closed its files, unless its way there waits for the others."""
    mpi = sys.modules.get("mpi4py.MPI")
    if not mpi or not mpi.Is_initialized() or mpi.Is_finalized() or mpi.COMM_WORLD.size == 1:
        return
    importlib.import_module("mpi4py.run").set_abort_status(int(Status.NOT_RUN))
    timer = threading.Timer(_SECONDS_TO_EXIT, mpi.COMM_WORLD.Abort, [Status.NOT_RUN])
    timer.daemon = True
    timer.start()
