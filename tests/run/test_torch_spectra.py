"""PyTorch programs with linear algebra and Fourier transforms give one hash on unlike machines."""

import platform
import sys
from pathlib import Path

import pytest

from numpy_calls import run

pytest.importorskip("torch")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        (sys.platform, platform.machine()) != ("linux", "x86_64"),
        reason="the old machine is an x86-64 with Linux",
    ),
]

HERE = Path(__file__).parent
WHISPER = "openai/whisper-tiny"
OLD_MACHINE = {
    "OPENBLAS_CORETYPE": "Nehalem",
    "ATEN_CPU_CAPABILITY": "default",
    "MKL_CBWR": "COMPATIBLE",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
    "SAMEBITS_ISA": "scalar",
}


def output_of(*arguments, **settings):
    done = run(*arguments, **settings)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout.decode().splitlines()


def test_a_run_and_a_block_agree():
    hashes = output_of(HERE / "torch_spectra.py")
    assert len(hashes) == 3
    assert output_of(HERE / "torch_spectra.py", "block", options=None, **OLD_MACHINE) == hashes


def test_whisper():
    pytest.importorskip("transformers")
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(WHISPER, allow_patterns=["*config.json", "model.safetensors"])
    except OSError as error:
        pytest.skip(f"{WHISPER} cannot be downloaded: {error}")
    arguments = HERE / "torch_whisper.py", folder, 1
    (digest,) = output_of(*arguments)
    assert output_of(*arguments, **OLD_MACHINE) == [digest]
