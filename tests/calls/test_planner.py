"""The planner: NumPy's shapes and layouts at any rank, overlap, and what a call leaves behind.
Small whole numbers add exactly, so NumPy says what the values must be."""

import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import samebits as sb
from conformance.oracle.reductions import exact_sum
from support import assert_bits, run_python

SHAPES = arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=3)


def numbered(shape):
    return np.arange(float(np.prod(shape, dtype=int))).reshape(shape) % 7


def outcome(function, *arguments, **options):
    try:
        return np.asarray(function(*arguments, **options))
    except (ValueError, IndexError):
        return None


@pytest.mark.parametrize("name", ["add", "dot", "matmul", "vecdot"])
@settings(max_examples=400)
@given(shapes=st.tuples(SHAPES, SHAPES), axis=st.integers(-3, 2))
def test_shapes_are_numpys(name, shapes, axis):
    options = {"axis": axis} if name == "vecdot" else {}
    ours, numpys = (
        outcome(getattr(library, name), *map(numbered, shapes), **options) for library in (sb, np)
    )
    np.testing.assert_array_equal(ours, numpys, strict=True)


@st.composite
def windows(draw, shape):
    """A function that takes a view of this shape from a cube."""
    order, cuts = draw(st.permutations(range(3))), []
    for length in (*shape, *[1] * (3 - len(shape))):
        step = draw(st.sampled_from([1, 2, -1]))
        first = draw(st.integers(0, 1)) if step > 0 else length - 1 + draw(st.integers(0, 1))
        cuts.append((slice(first, None, step), slice(length)))
    starts, lengths = zip(*cuts, strict=True)
    return lambda cube: cube.transpose(order)[starts][lengths][(..., *[0] * (3 - len(shape)))]


WRITERS = {
    "add": ((3, 3), lambda library, x, y, out: library.add(x, y, out=out)),
    "masked": ((3, 3), lambda library, x, y, out: library.add(x, 1, out=out, where=y > 2)),
    "sum": ((3,), lambda library, x, y, out: library.sum(x, 0, out=out)),
    "cumsum": ((3, 3), lambda library, x, y, out: library.cumsum(x, 0, out=out)),
    "matmul": ((3, 3), lambda library, x, y, out: library.matmul(x, y, out=out)),
}


@pytest.mark.parametrize(("shape", "write"), WRITERS.values(), ids=WRITERS)
@settings(max_examples=200)
@given(data=st.data())
def test_any_overlap_gives_the_result_for_copies(shape, write, data):
    x, y, out = (data.draw(windows(each)) for each in ((3, 3), (3, 3), shape))
    ours, expected = numbered((6, 6, 6)), numbered((6, 6, 6))
    write(np, x(expected).copy(), y(expected).copy(), out(expected))
    write(sb, x(ours), y(ours), out(ours))
    np.testing.assert_array_equal(ours, expected)


def test_an_out_whose_items_are_interleaved():
    memory = np.zeros(8)
    out = np.lib.stride_tricks.as_strided(memory, (3, 2), (16, 24))
    sb.add(numbered((3, 2)), 1, out)
    assert memory.tolist() == [1, 0, 3, 2, 5, 4, 0, 6]


def test_a_flattened_cumsum_in_place():
    x = numbered((4, 5))
    for terms in (x, x.T):
        expected = np.cumsum(terms)
        assert sb.cumsum(terms, out=x.reshape(-1)).tolist() == expected.tolist()


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2), (0, 2, 1)])
def test_a_result_is_laid_out_as_its_input(order):
    x = numbered((2, 3, 4)).transpose(order)
    for result in (sb.exp(x), sb.add(x[:1], x), sb.softmax(x, 1), sb.cumsum(x, 1)):
        assert result.strides == x.strides


def test_the_most_axes():
    x = numbered((2, *[1] * 62, 3))
    assert sb.add(x, x).tolist() == (x + x).tolist()
    assert sb.sum(x, tuple(range(1, 64))).tolist() == [3, 12]
    assert sb.matmul(x, np.ones((3, 2))).shape == (*x.shape[:-1], 2)
    with pytest.raises(ValueError, match="more than 64 axes"):
        sb.dot(x, np.ones((1, 3, 1)))


@pytest.mark.parametrize("rank", [32, 33, 64])
def test_add_at_with_many_axes(rank):
    a = np.zeros(2)
    sb.add_at(a, np.ones((1,) * rank, int), 1.0)
    assert a.tolist() == [0, 1]
    a = np.zeros((2, *[1] * (rank - 1)))
    sb.add_at(a, ([1, 1], *[0] * (rank - 1)), [2.0, 3.0])
    assert a.ravel().tolist() == [0, 5]


@pytest.mark.parametrize("count", [3, 2048, 5003])
def test_a_number_is_rounded_once_and_broadcast(format, count, isa):
    above_a_tie = 1 + 2.0**-format.precision + 2.0**-52
    zeros = np.full(count, -0.0, format.dtype)
    for number in above_a_tie, 0, -0.0, 3, True, 2**24 + 1, -(2**53), 1e300, 5e-324, 1e-40, 1e-7:
        expected = [exact_sum([float(number)], format)] * count
        for inputs in (zeros, number), (number, zeros):
            assert_bits(sb.add(*inputs), expected, format)


def test_a_call_keeps_no_reference():
    held = [np.ones(4), np.ones(4), np.ones(5), np.float32(2), 10**30, (0,), np.dtype("f4")]
    x, out, other, scalar, integer, axis, dtype = held

    def calls():
        for y in (x, other, scalar, integer):
            for target in (None, out, other):
                outcome(sb.add, x, y, target)
                outcome(sb.sum, y, axis, dtype)
                outcome(sb.matmul, x, y, target)

    calls()
    before = list(map(sys.getrefcount, held))
    calls()
    assert list(map(sys.getrefcount, held)) == before


def test_ctrl_c_ends_a_long_call():
    """On scalar lanes, the whole call would take seconds."""
    code = """if True:
        import os, signal, threading, numpy as np, samebits as sb
        signal.signal(signal.SIGINT, signal.default_int_handler)
        x = np.full(30_000_000, 2.5, "float16")
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            sb.tgamma(x, out=x)
        except KeyboardInterrupt:
            print(x[-1], sb.sqrt(np.full(600_000, 4.0))[-1])"""
    result = run_python(code, SAMEBITS_ISA="scalar", SAMEBITS_NUM_THREADS="1")
    assert result.stdout.split() == ["2.5", "2.0"]


def test_an_iterator_is_no_axis():
    for where in (True, np.ones(2, bool)):
        with pytest.raises(TypeError, match="axis must be an integer or a tuple"):
            sb.max(np.eye(2), iter([0]), where=where)


@pytest.mark.parametrize("axis", [2**40, -(2**70), (0, 2**70)])
def test_an_axis_that_is_far_out_of_bounds(axis):
    with pytest.raises(np.exceptions.AxisError, match="out of bounds"):
        sb.sum(np.eye(2), axis)


def test_indices_are_checked_without_terms():
    for shape, index in [((2, 0), [2, 1]), ((2, 2), (2, [])), ((0, 0), 0)]:
        with pytest.raises(IndexError, match="but the axis of a has length"):
            sb.add_at(np.zeros(shape), index, 1)
