"""The CUDA back end, on a GPU if there is one, and on a stand-in for one."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samebits as sb
import strategies
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import functions
from conformance.reduction_vectors import ORACLES, PAIRED
from samebits import _cli
from samebits._conformance.runner import OPERATIONS
from support import assert_bits, terms_of

pytestmark = pytest.mark.xdist_group("cuda")


def test_conformance(cupy, tmp_path):
    path = tmp_path / "report.json"
    assert _cli.main(["conform", "--device", "cuda", "--json", str(path)]) == 0
    assert json.loads(path.read_text())["device"] == "cuda:0"


@pytest.mark.parametrize("name", ORACLES)
@settings(max_examples=60)
@given(format=strategies.formats, data=st.data())
def test_hard_terms(cupy, name, format, data):
    arguments = data.draw(strategies.term_pairs(format))[: 1 + (name in PAIRED)]
    obtained = OPERATIONS[name](*(cupy.asarray(format.array(a)) for a in arguments))
    assert_bits(obtained.get(), ORACLES[name](*map(terms_of, arguments), format), format)


@pytest.mark.parametrize("shape", [(5000, 3), (5, 3000), (0, 4), (4, 0)])
def test_launch_shapes_axes_and_masks(cupy, launch_shape, shape):
    rng = np.random.default_rng(0)
    x, where = FLOAT32.array(rng.normal(size=shape)), rng.random(shape) < 0.7
    where[:1] = False
    on_device = cupy.asarray(x.T.copy()).transpose()

    for name in ("sum", "fixed-sum"):
        rows = [
            terms_of(np.where(w, row, -0.0)) if w.any() else []
            for row, w in zip(x, where, strict=True)
        ]
        obtained = OPERATIONS[name](on_device, axis=1, where=cupy.asarray(where))
        assert_bits(obtained.get(), [ORACLES[name](row, FLOAT32) for row in rows], FLOAT32)

    sines = functions.rounded("sin", FLOAT64, x.ravel().astype(float)).reshape(shape)
    obtained = sb.sin(on_device, where=cupy.asarray(where), dtype=float)
    assert_bits(obtained.get(), np.where(where, sines, 0), FLOAT64)


def test_scalars_integers_and_overlap(cupy):
    x = cupy.asarray(np.arange(1000, dtype=np.int16))
    y = sb.fma(x, 2, np.float32(0.5))
    assert isinstance(y, cupy.ndarray)
    sb.add(y[:-1], 1, out=y[1:])
    assert y.get().tolist() == [0.5, *(2 * n + 1.5 for n in range(999))]
    rows = y[:4].reshape((2, 2))
    sb.sum(rows, axis=1, out=rows[1])
    assert rows.get().tolist() == [[0.5, 1.5], [2, 9]]


def test_bit_tools(cupy):
    x = np.array([0, 1e-45, np.nan], np.float32)
    assert sb.fingerprint(cupy.asarray(x)) == sb.fingerprint(x)
    assert sb.ulp_distance(cupy.asarray(x), -0.0).get().tolist() == [1, 2, 2**64 - 1]


def test_statistics_refuse_a_device_array(cupy):
    for function in (sb.nansum, sb.mean, sb.var, sb.max, sb.prod):
        with pytest.raises(NotImplementedError, match="does not run on a GPU"):
            function(cupy.asarray(np.ones(3)))
