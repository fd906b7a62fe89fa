"""Whole programs run on the mock GPU."""

import pytest

import mock_gpu


@pytest.mark.slow
def test_a_program_runs_cupys_kernels_and_ours(tmp_path):
    script = tmp_path / "program.py"
    script.write_text("import cupy, samebits as sb; print(sb.add(cupy.arange(3.0) * 2, 1))")
    pytest.importorskip("cupy")
    assert mock_gpu.run_program(script).stdout == "[1. 3. 5.]\n"
