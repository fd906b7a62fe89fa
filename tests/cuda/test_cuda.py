"""The kernels give the oracle's results, on a GPU if there is one, and on the mock."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samebits as sb
import strategies
from conformance.formats import FORMATS
from conformance.oracle import arrays, functions, reductions
from on_device import upload
from samebits._tools import cli
from samebits._tools.conformance.operations import OPERATIONS
from support import FUNCTIONS, assert_bits, hard_case_sets

HARD_CASES_TRIED = 1500


@pytest.mark.gpu
@pytest.mark.parametrize("cupy", ["device"], indirect=True)
def test_conformance(cupy):
    assert cli.main(["conform", "--device", "cuda:all"]) == 0


@pytest.mark.slow_but("exp")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_hard_cases_in_place(mock, name):
    """The accurate kernel must still find the input that the fast one left undecided."""
    for format, arguments in hard_case_sets(name):
        arguments = [a[:: len(a) // HARD_CASES_TRIED + 1] for a in arguments]
        first, *rest = (upload(mock, format.array(a)) for a in arguments)
        getattr(sb, name)(first, *rest, out=first)
        assert_bits(first.get(), functions.rounded(name, format, *arguments), format)


@pytest.mark.slow
@pytest.mark.parametrize("name", arrays.ALONG_LINES)
@settings(max_examples=50)
@given(format=strategies.formats, to=strategies.formats, data=st.data())
def test_hard_terms(cupy, name, format, to, data):
    terms = data.draw(strategies.term_pairs(format))[: 1 + (name in arrays.PAIRED)]
    if name in ("logsumexp", "softmax", "log_softmax"):
        terms = [terms[0][-300:]]  # their oracles are slow
    if name in ("max", "min") and not len(terms[0]):
        return
    lines = [line[None] for line in terms]
    expected = arrays.along_lines(name, lines, np.ones(lines[0].shape, bool), 1, format, to)
    inputs = (upload(cupy, format.array(line)) for line in terms)
    assert_bits(OPERATIONS[name](*inputs, dtype=to.dtype).get().ravel(), expected, to)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["exact", "fixed"])
@settings(max_examples=25)
@given(format=strategies.formats, to=strategies.formats, data=st.data())
def test_hard_terms_in_a_tile(cupy, method, format, to, data):
    """Zeros fill the tile, but for one row and one column."""
    x, y = (terms[-700:] for terms in data.draw(strategies.term_pairs(format)))
    a, b = np.zeros((40, len(x))), np.zeros((len(x), 40))
    a[37], b[:, 5] = x, y
    factors = (upload(cupy, format.array(matrix)) for matrix in (a, b))
    obtained = sb.matmul(*factors, dtype=to.dtype, method=method).get()
    expected = arrays.product(a[36:38], b[:, 4:6], method == "fixed", format, to)
    assert_bits(obtained[36:38, 4:6].ravel(), expected, to)


@settings(max_examples=60)
@given(format=strategies.formats, data=st.data())
def test_hard_terms_in_a_bin(cupy, format, data):
    x, _ = data.draw(strategies.term_pairs(format))
    bins = np.arange(len(x)) % 2 * data.draw(st.sampled_from([0, 3, 100_000]))
    obtained = sb.bincount(upload(cupy, bins), upload(cupy, format.array(x)), minlength=1).get()
    expected = np.zeros(bins.max(initial=0) + 1)
    for k in set(bins.tolist()):
        expected[k] = reductions.exact_sum([0.0, *x[bins == k].tolist()], format)
    assert_bits(obtained, expected, format)


@settings(max_examples=30)
@given(format=strategies.formats, data=st.data())
def test_an_accumulator_takes_device_arrays(cupy, format, data):
    x, y = data.draw(strategies.term_pairs(format))
    total = sb.Accumulator()
    total.add(upload(cupy, format.array(x)))
    total.add_products(upload(cupy, format.array(x)), upload(cupy, format.array(y)))
    factors = [*x.tolist(), *x.tolist()], [*[1.0] * len(x), *y.tolist()]
    for to in FORMATS:
        assert_bits(total.round(to.dtype), reductions.exact_dot(*factors, to), to)
