"""The real error of each tier, and of its tables, is within the derived bound."""

import math
from fractions import Fraction

import cffi
import gmpy2
import numpy as np
import pytest

import probe
from conformance.formats import FLOAT64
from conformance.oracle import fft as oracle
from samebits._core import ffi, lib
from spectra import layout_of, signal

CPU, GPU = (1024, 61, 8), (16, 13, 0)  # how they cut a transform
WORDS = [1, 2, 3, 4, 6, 19, lib.SB_FFT_MOST_WORDS]


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    path = probe.shared_library("fft_probe", tmp_path_factory.mktemp("fft"))
    declarations = cffi.FFI()
    declarations.cdef(
        "void run_pass(void *, void *, void *, void *, int, void *, void *);int bits_per_word(int);"
    )
    return declarations.dlopen(str(path))


def make_program(plan, taste, words):
    program = ffi.gc(ffi.new("sb_fft_program *"), lib.sb_private_release_fft_program)
    assert lib.sb_private_fft_program(plan, ffi.new("sb_fft_taste *", taste), words, program)
    return program


def value_of(part, bits):
    return sum(Fraction(word) / 2 ** (bits * k) for k, word in enumerate(part))


def worst_share_of_bound(native, x, norm, taste, words, samples, name="fft"):
    """Of the errors of some outputs, where no part of x is above 2. irfft's x is unfolded."""
    plan = ffi.from_buffer("sb_fft_plan *", layout_of(name, x, x.shape, norm).plan)
    program, bits = make_program(plan, taste, words), native.bits_per_word(words)
    work = [np.empty((items, words, 2)) for items in program.items]
    room, y = np.empty((2048, words, 2)), np.full((*x.shape, words, 2), np.nan)
    which, survey = ffi.new("long long[1]"), ffi.new("sb_fft_survey *", [0x3FF << 52, 0])
    arrays = ffi.new("sb_fft_arrays *", [1, which, ffi.from_buffer(x), survey])
    arrays.words = [ffi.from_buffer("double[]", array) for array in work]
    ending = ffi.addressof(program, "ending")
    for number in range(program.pass_count):
        buffers = map(ffi.from_buffer, (room, y))
        native.run_pass(plan, program.passes + number, ending, arrays, words, *buffers)

    scale = Fraction(2) ** ending.exponent
    bound = Fraction(ending.error) * scale / 2 ** (bits * (words - 1))
    assert bound * plan.divisor < Fraction(2) ** ending.error_exponent
    true, worst = oracle.Spectrum(x, bool(plan.backward), plan.divisor, plan.takes_root), 0
    written = np.flatnonzero(~np.isnan(y[..., 0, 0]))  # a real signal's others are conjugates
    for flat in written[np.unique(np.linspace(0, len(written) - 1, samples).astype(int))]:
        index = tuple(map(int, np.unravel_index(flat, x.shape)))
        found = y[index].T.tolist()[plan.backward :]  # irfft's are the second parts alone
        for part, ideal in zip(found, true.parts(index), strict=False):
            ends = ideal.enclosure(bits * words + 128)
            worst = max(worst, *(abs(value_of(part, bits) * scale - end) for end in ends))
    return worst / bound


def inputs(shape):
    """Noise; and the largest sums that there can be, with no twiddles and with some."""
    nearly_two = 2 - signal("noise", shape, FLOAT64).real ** 2 / 1000
    tone = signal("tone", shape, FLOAT64)
    yield signal("noise", shape, FLOAT64) * 2
    yield nearly_two * (1 + 1j)
    yield nearly_two * (np.copysign(1, tone.real) + 1j * np.copysign(1, tone.imag))


SHAPES = [(4,), (3,), (256,), (2 * 11 * 13,), (61,), (67,), (375,), (6, 17), (4096,), (1009,)]


@pytest.mark.slow_but("2-*", "3-*")
@pytest.mark.parametrize("taste", [CPU, GPU], ids=["cpu", "gpu"])
@pytest.mark.parametrize("words", WORDS, ids=lambda words: f"{words}")
def test_the_error_is_within_its_bound(native, words, taste):
    shapes = SHAPES if words <= 4 else SHAPES[:8] if words < 10 else [(12,), (13,), (17,)]
    shares = [
        worst_share_of_bound(native, x, norm, taste, words, samples=6)
        for shape, norm in zip(shapes, ["backward", "ortho", "forward"] * 4, strict=False)
        for x in inputs(shape)
    ]
    assert 2**-14 < max(shares) <= 1, [float(share) for share in shares]


def unfolded(x):
    """Its first column, and any middle one, are not their own mirrors."""
    mirror, k = np.roll(np.flip(x), 1, range(x.ndim)).conj(), np.arange(x.shape[-1])
    return np.where(mirror == x.conj(), x.real, np.where(2 * k <= len(k), x, mirror))


@pytest.mark.slow_but("*-2-*")
@pytest.mark.parametrize("taste", [CPU, GPU], ids=["cpu", "gpu"])
@pytest.mark.parametrize("words", WORDS[:5])
@pytest.mark.parametrize("name", ["fft", "irfft"], ids=["signal", "spectrum"])
def test_the_error_of_packed_real_numbers(native, name, words, taste):
    make_real = unfolded if name == "irfft" else lambda x: x.real.copy()
    shares = [
        worst_share_of_bound(native, make_real(x), "forward", taste, words, 6, name)
        for shape in [(2,), (256,), (2 * 11 * 13,), (375,), (6, 17), (5, 3, 4)]
        for x in inputs(shape)
    ]
    assert 2**-14 < max(shares) <= 1, [float(share) for share in shares]


@pytest.mark.slow
def test_the_error_with_two_tables_of_twiddles(native):
    x = signal("noise", (2**15 * 3,), FLOAT64) * 2
    assert 0 < worst_share_of_bound(native, x, "backward", CPU, 2, samples=3) <= 1


@pytest.mark.parametrize("words", WORDS)
def test_the_roots_are_within_their_bound(native, words):
    n, bits = 3000 if words <= 4 else 90, native.bits_per_word(words)
    plan = ffi.from_buffer("sb_fft_plan *", layout_of("fft", np.ones(n, complex), (n,)).plan)
    program = make_program(plan, CPU, words)
    first = program.passes[0]
    (table,) = (
        t for t in program.tables[0 : program.table_count] if t.values == first.after[0].values
    )
    entries = np.frombuffer(ffi.buffer(table.values, table.bytes)).reshape(-1, words, 2)
    bound = Fraction(table.error) / 2 ** (53 + bits * (words - 1))
    with gmpy2.context(precision=bits * words + 128):
        for i in range(0, n, 7):
            true = gmpy2.root_of_unity(n, -math.prod(divmod(i, first.length)) % n)
            re, im = (gmpy2.mpq(value_of(part, bits)) for part in entries[i].T.tolist())
            assert abs(gmpy2.mpc(true.real - re, true.imag - im)) <= gmpy2.mpq(bound)


@pytest.mark.parametrize(
    "shape",
    [(n,) for n in range(1, 130)] + [(8, 12), (9, 6, 27), (25, 10, 7), (2310,), (3**7,)],
    ids=str,
)
def test_the_conjugations_generate_their_whole_group(shape):
    x = np.ones(shape, complex)
    plan = ffi.from_buffer("sb_fft_plan *", layout_of("fft", x, shape).plan)
    found = ffi.new("sb_fft_conjugations *")
    lib.sb_private_fft_conjugations(plan, found)
    generators = [list(each)[: len(shape)] for each in found.multipliers[0 : found.count]]
    reached, fresh = set(), {tuple(1 % n for n in shape)}
    while fresh:
        reached |= fresh
        products = (np.multiply(t, g) % shape for t in fresh for g in generators)
        fresh = set(map(tuple, products)) - reached
    order = math.lcm(4, *shape)
    units = (t for t in range(1, order, 4) if math.gcd(t, order) == 1)
    assert reached == {tuple(t % n for n in shape) for t in units}
