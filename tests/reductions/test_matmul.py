"""Matrix products against exact arithmetic."""

import ctypes
import itertools
import math
import mmap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

import samebits as sb
import strategies
from conformance.formats import FLOAT16, FLOAT32, FLOAT64, FORMATS, widen
from products import check, expected_product
from samebits import _cpu
from support import LAYOUTS, assert_bits, assert_interruptible, each_isa, run_python

both_methods = pytest.mark.parametrize("method", ["exact", "fixed"])
both_wide = pytest.mark.parametrize("wide", [FLOAT64, FLOAT32], ids=str)
seeds = st.integers(0, 2**32)


@both_methods
@settings(max_examples=50)
@given(data=st.data())
def test_hard_terms(format, method, data):
    x, y = data.draw(strategies.term_pairs(format).filter(lambda pair: len(pair[0]) < 2500))
    target = data.draw(st.sampled_from([format] * 3 + list(FORMATS)))
    check(np.stack([x, -x]), y[:, None], method, format, target, copies=(2, 3))


@both_methods
@settings(max_examples=60)
@given(data=st.data())
def test_any_values(format, method, data):
    rows, terms, columns = (data.draw(st.integers(1, 4)) for _ in range(3))
    values = strategies.values(format)
    a = data.draw(st_numpy.arrays(float, (rows, terms), elements=values))
    b = data.draw(st_numpy.arrays(float, (terms, columns), elements=values))
    check(a, b, method, format, data.draw(st.sampled_from([format, *FORMATS])), copies=(3, 3))


@settings(max_examples=200)
@given(source=strategies.formats, target=strategies.formats, seed=seeds)
def test_few_bits_at_scattered_scales(source, target, seed):
    """Ties, near ties and zeros are common, on both sides of each depth's test of exactness."""
    rng = np.random.default_rng(seed)
    terms = rng.choice([2, 3, 6, 20, 300])
    top = rng.choice([0, 0, source.max_exponent // 2, source.min_exponent // 2, -380])

    def factor(shape):
        digits = rng.integers(-(limit := 1 << rng.choice([1, 3, 12, 27])), limit + 1, shape) / limit
        values = np.ldexp(digits, top - rng.integers(0, rng.choice([1, 12, 30, 55, 80]), shape))
        return values * (rng.random(shape) < min(1, 6 / terms))

    check(factor((4, terms)), factor((terms, 5)), "exact", source, target, copies=(2, 2))


@both_methods
@both_wide
def test_the_edges_of_tiles_and_blocks(method, wide):
    rng = np.random.default_rng(0)
    a, b = wide.near(rng.normal(size=(17, 5))), wide.near(rng.normal(size=(5, 66)))
    expected = expected_product(a, b, method, wide, wide)
    for _ in each_isa():
        for m, n in itertools.product(range(18), [*range(35), 47, 48, 49, 64, 66]):
            obtained = sb.matmul(wide.array(a[:m]), wide.array(b[:, :n]), method=method)
            assert obtained.tobytes() == wide.array(expected[:m, :n]).tobytes()
    for terms in (0, 1, 63, 64, 65, 255, 256, 257, 512, 513, 1000):
        a, b = rng.normal(size=(2, terms)), rng.normal(size=(terms, 2))
        check(a, b, method, wide, copies=(5, 9))


def fenced(array, at_end):
    """A copy that touches a page which cannot be read, at its end or at its start."""
    page = mmap.PAGESIZE
    room = np.frombuffer(mmap.mmap(-1, (array.nbytes // page + 3) * page), np.uint8)
    for fence in (room[:page], room[-page:]):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence.ctypes.data), page, 0) == 0
    start = len(room) - page - array.nbytes if at_end else page
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def contiguous_layouts(matrix):
    """Each has one axis along which the items are neighbours."""
    for turn in (np.asarray, np.transpose):
        for at_end in (False, True):
            yield turn(fenced(turn(matrix), at_end))
        yield turn(fenced(turn(matrix)[::-1], True)[::-1])
        yield turn(LAYOUTS["unaligned"](np.ascontiguousarray(turn(matrix))))
        yield turn(LAYOUTS["padded"](np.ascontiguousarray(turn(matrix))))


@both_methods
@pytest.mark.parametrize("terms", [1, 7, 8, 15, 16, 17, 255, 259, 531, 1024, 2049, 2321])
def test_a_matrix_and_a_vector(method, format, terms):
    rng = np.random.default_rng(terms)
    lines, x = format.near(rng.normal(size=(5, terms))), format.near(rng.normal(size=(terms, 1)))
    lines[3], lines[4, -1] = np.copysign(0, -x[:, 0]), math.inf
    expected = expected_product(lines, x, method, format, format)[:, 0]
    x = fenced(format.array(x[:, 0]), at_end=True)
    for count in (7, 8, 15, 16, 17, 43):
        chosen = rng.integers(0, len(lines), count)
        for matrix in contiguous_layouts(format.array(lines[chosen])):
            for _ in each_isa():
                assert_bits(sb.matmul(matrix, x, method=method), expected[chosen], format)
                assert_bits(sb.matmul(x, matrix.T, method=method), expected[chosen], format)


@pytest.mark.parametrize("terms", [5, 270, 2060])
def test_lines_that_lie_whole_pages_apart(terms):
    rng = np.random.default_rng(terms)
    lines, x = (FLOAT32.near(rng.normal(size=size)) for size in ((3, terms + 16), (terms + 16, 1)))
    expected = expected_product(lines, x, "fixed", FLOAT32, FLOAT32)[:, 0]
    for start in range(17):
        matrix = np.full((18, 3 * 1024), math.nan, np.float32)[:, start : start + len(x)]
        matrix[...] = np.tile(lines, (6, 1))
        for _ in each_isa():
            obtained = sb.matmul(matrix, FLOAT32.array(x[:, 0]), method="fixed")
            assert_bits(obtained, np.tile(expected, 6), FLOAT32)


@both_wide
@settings(max_examples=40)
@given(data=st.data())
def test_hard_lines_among_easy_ones(wide, data):
    """A few are done singly, and many in tiles."""
    x, y = data.draw(strategies.term_pairs(wide).filter(lambda pair: len(pair[0]) < 2500))
    target = data.draw(st.sampled_from([wide] * 3 + list(FORMATS)))
    easy = np.random.default_rng(0).normal(size=len(x))
    lines, y = wide.near(np.stack([easy, x, -x])), wide.near(y)
    chosen = data.draw(st.sampled_from([[1] + [0] * 35 + [2], [0, 1, 2] * 7]))
    expected = expected_product(lines, y[:, None], "exact", wide, target)[chosen, 0]
    for layout in ("c", "fortran"):
        matrix = LAYOUTS[layout](wide.array(lines[chosen]))
        for _ in each_isa():
            assert_bits(sb.matmul(matrix, wide.array(y), dtype=target.dtype), expected, target)


@both_methods
@both_wide
@pytest.mark.parametrize("count", [2048, 2049, 4111])
def test_a_vector_and_several_patches_of_lines(method, wide, count):
    rng = np.random.default_rng(count)
    lines, x = wide.near(rng.normal(size=(7, 270))), FLOAT16.near(rng.normal(size=(270, 1)))
    chosen = rng.integers(0, len(lines), count)
    expected = expected_product(lines, x, method, wide, wide)[chosen, 0]
    x = LAYOUTS["spaced"](FLOAT16.array(x[:, 0]))
    for layout, isa in itertools.product(("c", "fortran"), _cpu.available_isas()):
        with _cpu.configured(isa, 2):
            obtained = sb.matmul(LAYOUTS[layout](wide.array(lines[chosen])), x, method=method)
        assert_bits(obtained, expected, wide)


@both_methods
@pytest.mark.parametrize("terms", [7, 8, 16, 21, 259])
def test_panels_from_either_axis(method, format, terms):
    rng = np.random.default_rng(terms)
    a, b = format.near(rng.normal(size=(5, terms))), format.near(rng.normal(size=(terms, 5)))
    expected = expected_product(a, b, method, format, format)
    for shape in ((16, 32), (19, 37)):
        rows, columns = (rng.integers(0, 5, length) for length in shape)
        layouts = (contiguous_layouts(format.array(x)) for x in (a[rows], b[:, columns]))
        for x, y in zip(*layouts, strict=True):
            for _ in each_isa():
                assert_bits(sb.matmul(x, y, method=method), expected[rows][:, columns], format)


@pytest.mark.parametrize("scale", [0, 500, 560])
def test_a_chain_that_loses_all_that_its_bound_allows(scale):
    """Each small product is lost, just under half of the sum's last place. Together they carry the
    sum across a float32 tie. At the larger scales, the factors' squares leave the range."""
    a, b = np.full((32, 256), 2.0**-27 * 0.99), np.full((256, 1), 2.0**-26)
    a[:, 0], b[0] = 1 + 2.0**-24 - np.arange(2, 130, 4) * 2.0**-52, 1
    check(np.ldexp(a, scale), np.ldexp(b, -scale), "exact", FLOAT64, FLOAT32, copies=(1, 16))


@pytest.mark.parametrize("terms", [256, 257, 2047, 2048, 2049, 4500])
def test_a_lone_fixed_output(format, terms):
    a, b = np.random.default_rng(0).normal(size=(2, 1, terms))
    check(a, b.T, "fixed", format)
    check(-abs(a), np.zeros((terms, 1)), "fixed", format)


@both_wide
@pytest.mark.parametrize("kind", ["orthogonal", "triangular", "sparse", "integer", "graded"])
def test_structured_matrices(wide, kind):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(12, 300)), rng.normal(size=(300, 12))
    if kind == "orthogonal":
        b = np.linalg.qr(b).Q
        a = b.T
    elif kind == "triangular":
        a, b = np.triu(a), np.triu(b)
    elif kind == "sparse":
        a, b = (x * (rng.random(x.shape) < 0.05) for x in (a, b))
    elif kind == "integer":
        a, b = np.round(a), np.round(b)
    else:
        scales = np.ldexp(1.0, rng.integers(-60, 60, 300))
        a, b = a * scales, b / scales[:, None]
    check(a, b, "exact", wide, copies=(2, 3))


@both_wide
@pytest.mark.parametrize("gap", [0, 10, 20, 30, 40, 50, 60, 80, 110])
def test_losses_that_all_fall_one_way(wide, gap):
    """Large terms hide small ones of one sign, and then cancel."""
    rng = np.random.default_rng(gap)
    a, b = np.ldexp(rng.uniform(1, 2, (4, 256)), -gap), rng.uniform(1, 2, (256, 4))
    a[:, 0], a[:, -1], b[-1] = 2.0**15 / 3, -(2.0**15) / 3, b[0]
    check(a, b, "exact", wide, copies=(2, 2))


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_one_bit_on_either_side_of_what_a_depth_holds(depth):
    """A term fills each level, and cancels after the bit has passed."""
    fillers = [1.0, 2.0**-50, 2.0**-97][:depth]
    a = np.array([[*fillers, 2.0**-gap, *np.negative(fillers[::-1])] for gap in range(30, 170)])
    target = FLOAT32 if depth == 1 else FLOAT64
    check(a, np.ones((a.shape[1], 1)), "exact", FLOAT64, target, copies=(1, 16))


@both_methods
@pytest.mark.parametrize("terms", [1, 64, 65, 256, 300])
def test_the_sign_of_zero(format, method, terms):
    a, b = np.zeros((4, terms)), np.ones((terms, 3))
    a[0] = a[1, 1:] = a[2, :-1] = -0.0
    b[:, 1], b[terms // 2, 2] = -1, -0.0
    check(a, b, method, format, copies=(3, 3))


def test_a_float32_fma_rounds_once():
    """The product lies a hair from half of the sum's last place, which a double cannot see."""
    hair = 2.0**-23
    a = [
        [1 + hair, (1 + hair) * 2.0**-24],
        [2.0**-126 * (1 + hair), 2.0**-149],
        [2.0**127, 2.0**127],
    ]
    check(np.array(a), np.array([[1, 1, 1], [1 - hair, hair - 1, 0.5]]), "fixed", FLOAT32)


@both_methods
@both_wide
@pytest.mark.parametrize("shape", [(180, 1, 175), (60, 300, 20), (1, 600, 400), (400, 600, 1)])
def test_patches_and_threads(method, wide, shape):
    rng = np.random.default_rng(0)
    a, b = (wide.near(rng.normal(size=size)) for size in ((5, shape[1]), (shape[1], 7)))
    a[4, 0], b[-1, 6] = math.inf, math.nan
    rows, columns = rng.integers(0, 5, 3 * shape[0]), rng.integers(0, 7, 3 * shape[2])
    expected = expected_product(a, b, method, wide, wide)[rows][:, columns]
    for isa, threads in zip(itertools.cycle(_cpu.available_isas()), (7, 2, 2, 1, 1, 7)):
        with _cpu.configured(isa, threads):
            obtained = sb.matmul(wide.array(a[rows]), wide.array(b[:, columns]), method=method)
        assert_bits(obtained, expected, wide)


@both_methods
def test_a_row_has_the_same_bits_alone_and_in_a_batch(format, method):
    rng = np.random.default_rng(0)
    a, b = format.near(rng.normal(size=(3, 7, 777))), format.near(rng.normal(size=(777, 21)))
    expected = expected_product(a[1, 2:3], b[:, :3], method, format, format)[0]
    a, b = format.array(a), format.array(b)
    for function in (sb.matmul, sb.dot):
        assert_bits(function(a, b, method=method)[1, 2, :3], expected, format)
        assert_bits(function(a[1, 2], b, method=method)[:3], expected, format)
        assert_bits(function(a[1], b[:, 0], method=method)[2], expected[0], format)
        assert_bits(function(a[1, 2], b[:, 0].copy(), method=method), expected[0], format)


def small_integers(rng, shape, format):
    """Positive, so that NumPy's float64 products are exact, to the sign of zero."""
    return format.array(rng.integers(1, 4, shape))


def laid_out(data, array):
    names = [name for name in LAYOUTS if name != "swapped" or array.dtype.kind == "f"]
    return LAYOUTS[data.draw(st.sampled_from(names))](array) if array.ndim else array


def check_against_numpy(name, shapes, method, data):
    rng = np.random.default_rng(data.draw(seeds))
    a, b = (small_integers(rng, shape, data.draw(strategies.formats)) for shape in shapes)
    target = data.draw(strategies.formats)
    expected = target.near(getattr(np, name)(widen(a), widen(b)))
    a, b = laid_out(data, a), laid_out(data, b)
    function = getattr(sb, name)
    for _ in each_isa():
        assert_bits(function(a, b, dtype=target.dtype, method=method), expected, target)
    out = laid_out(data, np.zeros(expected.shape, target.dtype))
    assert function(a, b, out, method=method) is out
    assert_bits(out.astype(target.dtype), expected, target)


lengths = st.sampled_from([0, 1, 1, 2, 3, 9, 16, 35])


@both_methods
@settings(max_examples=150)
@given(data=st.data())
def test_matmul_shapes_and_layouts(method, data):
    stacks = data.draw(st_numpy.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_side=3))
    rows, columns, terms = data.draw(lengths), data.draw(lengths), data.draw(lengths | st.just(530))
    a, b = (*stacks.input_shapes[0], rows, terms), (*stacks.input_shapes[1], terms, columns)
    shapes = [data.draw(st.sampled_from([shape, shape, (terms,)])) for shape in (a, b)]
    check_against_numpy("matmul", shapes, method, data)


@both_methods
@settings(max_examples=100)
@given(data=st.data())
def test_dot_at_every_rank(method, data):
    own = st_numpy.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)
    a, b, terms = data.draw(own), data.draw(own), data.draw(lengths)
    shapes = [(*a, terms), (*b[:-1], terms, *b[-1:])]
    shapes = [data.draw(st.sampled_from([shape] * 4 + [()])) for shape in shapes]
    check_against_numpy("dot", shapes, method, data)


@both_methods
def test_integers_lists_scalars_and_broadcast_views(method):
    a = np.arange(1, 601, dtype=np.int16).reshape(20, 30)
    assert_bits(sb.matmul(a, a.T > 9, method=method), a.astype(float) @ (a.T > 9), FLOAT64)
    assert_bits(sb.matmul([[2**60]], [3], method=method), [3 * 2.0**60], FLOAT64)
    assert type(sb.matmul(np.ones(2), np.ones(2), method=method)) is np.float64
    assert_bits(sb.dot(2049, np.ones(2, np.float16), method=method), [2048.0] * 2, FLOAT16)
    same_rows, ones = np.broadcast_to(a[0], (40, 30)), np.broadcast_to(1.0, (3, 30, 50))
    assert_bits(sb.matmul(same_rows, ones, method=method), same_rows @ ones, FLOAT64)


@both_methods
def test_out_may_be_an_input(method):
    a = small_integers(np.random.default_rng(0), (270, 270), FLOAT32)
    expected = widen(a) @ widen(a)
    assert_bits(sb.matmul(a, a, out=a, method=method), expected, FLOAT32)


@pytest.mark.parametrize(
    ("a", "b", "options", "error", "message"),
    [
        (np.ones((2, 3)), np.ones((4, 2)), {}, ValueError, "x1 has 3 .* x2 has 4"),
        (np.ones((2, 1)), np.ones((4, 2)), {}, ValueError, "x1 has 1 .* x2 has 4"),
        (np.ones((2, 2, 2)), np.ones((3, 2, 2)), {}, ValueError, "x1's stack .* x2's stack"),
        (np.ones((2, 2)), 2.0, {}, ValueError, "x2 is a scalar"),
        (np.ones((2, 2)), np.ones((2, 3)), {}, ValueError, "out has shape"),
        (np.ones((2, 2), np.clongdouble), np.ones((2, 2)), {}, TypeError, "x1 has dtype"),
        (np.ones((2, 2)), np.ones((2, 2)), {"method": "fast"}, ValueError, "method must be"),
        (np.ones((2, 2)), np.ones((2, 2)), {"dtype": "float32"}, TypeError, "dtype is float32"),
    ],
)
def test_bad_input_raises_before_anything_is_written(a, b, options, error, message):
    out = np.zeros((2, 2))
    with pytest.raises(error, match=message):
        sb.matmul(a, b, out, **options)
    assert not out.any()


def test_a_workspace_that_cannot_be_allocated():
    code = """if True:
        import resource, numpy as np, samebits as sb
        a, out = np.ones((600, 600)), np.empty((600, 600))
        sb.matmul(a[:2], a)
        with open("/proc/self/statm") as status:
            used = int(status.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**19, used + 2**19))
        for arguments in (a, a, out), (a[:32], a):
            try:
                sb.matmul(*arguments)
            except MemoryError as error:
                print(error)"""
    assert run_python(code, SAMEBITS_NUM_THREADS="1").stdout.count("workspace") == 2


@both_methods
def test_ctrl_c_in_a_vector_times_a_matrix(method):
    setup = "a = np.broadcast_to(np.ones(40), (10**13, 40))"
    assert_interruptible(f"sb.matmul(a[:, 0], a, method={method!r})", setup)


@pytest.mark.parametrize(("method", "rows"), [("exact", 40), ("fixed", 40), ("fixed", 1)])
def test_ctrl_c(method, rows):
    setup = f"a = np.broadcast_to(1.0, ({rows}, 10**13))"
    assert_interruptible(f"sb.matmul(a, a.T, method={method!r})", setup)
