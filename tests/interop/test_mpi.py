"""samebits.mpi, under MPICH's mpiexec. The checks are in mpi_ranks.py."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import run_python

TESTS = Path(__file__).parent

# This one of MPICH's launchers only forks, and these settings keep the ranks off the network.
LAUNCHER = "mpiexec.gforker"
LOCAL_ONLY = {"UCX_TLS": "self,sm", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}


@pytest.mark.slow_but("2")
@pytest.mark.parametrize("ranks", [1, 2, 3, 5])
def test_allreduce(ranks):
    launcher = shutil.which(LAUNCHER, path=Path(sys.executable).parent) or shutil.which(LAUNCHER)
    if not launcher:
        pytest.skip(f"MPICH's {LAUNCHER} is not installed")
    if not importlib.util.find_spec("mpi4py"):
        pytest.skip("mpi4py is not installed")

    environment = os.environ | LOCAL_ONLY | {"MPIEXEC_TIMEOUT": "240"}
    environment["PYTHONPATH"] = os.pathsep.join(
        map(str, [TESTS.parents[1], TESTS.parent / "support"])
    )
    library = Path(launcher).parents[1] / "lib" / "libmpi.so.12"
    if library.exists():  # or else mpi4py might load another MPI than the launcher's
        environment["MPI4PY_LIBMPI"] = str(library)

    # Under `-m mpi4py`, a rank that fails ends the others.
    result = subprocess.run(
        [launcher, "-n", str(ranks), sys.executable, "-m", "mpi4py", TESTS / "mpi_ranks.py"],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    assert f"passed on ranks {' '.join(map(str, range(ranks)))}\n" in result.stdout, result.stderr


def test_without_mpi4py_the_error_names_the_library():
    code = "import sys; sys.modules['mpi4py'] = None; import samebits.mpi"
    assert "pip install mpi4py" in run_python(code, check=False).stderr
