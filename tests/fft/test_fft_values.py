"""Every output against the oracle's."""

import itertools

import numpy as np
import pytest

import samebits as sb
from complex_values import PART_FORMATS, assert_parts, in_format, parts
from conformance import signals
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import fft as oracle
from samebits import _cpu
from spectra import NAMES, NORMS, assert_transform, in_at_most, signal

# The real signals go through fft and ifft too. The counts of these are prime to each other.
WAYS = [(name, False) for name in NAMES] + [("fft", True), ("ifft", True), ("rfft", True)]


def assert_in_turn(kind, shapes, isas=None):
    """Each shape takes the next function, norm and format."""
    turns = zip(shapes, *map(itertools.cycle, (WAYS, NORMS, PART_FORMATS)), strict=False)
    for shape, (name, is_real), norm, format in turns:
        x = signal(kind, shape, format)
        assert_transform(name, x.real if is_real else x, shape, norm, format, isas)


@pytest.mark.slow_but("noise", "ties")
@pytest.mark.parametrize("kind", signals.KINDS)
def test_every_length_to_64(kind):
    for n in range(1, 65):
        assert_transform("fft", signal(kind, (n,), FLOAT64), (n,), "backward", FLOAT64)
    assert_in_turn(kind, [(n,) for n in range(1, 65)])


@pytest.mark.slow_but("noise")
@pytest.mark.parametrize("kind", signals.KINDS)
def test_longer_lines_and_convolutions(kind):
    assert_in_turn(
        kind, [(n,) for n in (67, 97, 134, 67, 71, 67, 101, 96, 121, 125, 128, 183, 210)]
    )


@pytest.mark.slow_but("noise")
@pytest.mark.parametrize("kind", signals.KINDS)
def test_several_axes(kind):
    shapes = [(2, 2), (3, 4), (8, 6), (5, 5), (1, 7), (6, 1), (9, 8), (67, 2), (2, 67), (16, 4)]
    shapes += [(2, 3, 4), (4, 4, 4), (3, 1, 5), (5, 3, 3), (64, 2), (2, 64), (3, 2, 1)]
    assert_in_turn(kind, shapes + shapes[::-1])


@pytest.mark.slow_but("noise")
@pytest.mark.parametrize("kind", signals.KINDS)
def test_every_instruction_set(kind):
    shapes = [(12,), (64,), (26,), (4, 6), (67,), (15,), (2, 3, 4)]
    assert_in_turn(kind, shapes, _cpu.available_isas())


@pytest.mark.parametrize(("name", "norm"), list(itertools.product(NAMES, NORMS)))
@pytest.mark.parametrize("format", PART_FORMATS, ids=str)
def test_a_batch_of_every_kind_takes_a_tier_each(name, norm, format):
    x = np.stack([signal(kind, (12,), format) for kind in signals.KINDS] * 2)
    x[14], x[15, 3], x[16, 0] = -0.0, np.nan, -np.inf
    assert_transform(name, x, (12,), norm, format)


LARGE = [
    ("noise", (2**14,)),
    ("noise", (4001,)),
    ("noise", (1000,)),
    ("noise", (256, 256)),
    ("noise", (67, 3, 71)),
    ("noise", (3**7 * 5,)),
    ("noise", (59 * 61,)),
    ("noise", (1031, 4)),
    ("noise", (2048, 3)),
    ("smooth", (2**14,)),
    ("smooth", (4001,)),
    ("tone", (3000,)),
    ("constant", (2310,)),
    ("periodic", (48, 90)),
    ("pulse", (4096,)),
    ("pulse", (40, 50)),
    ("integers", (16, 18, 20)),
    ("smooth", (3**3 * 2**12,)),
    ("noise", (40_009,)),
    ("noise", (2**20,)),
]


@pytest.mark.slow_but("noise-1000-*")
@pytest.mark.parametrize("is_real", [False, True], ids=["complex", "real"])
@pytest.mark.parametrize(
    ("kind", "shape"), LARGE, ids=[f"{kind}-{'x'.join(map(str, shape))}" for kind, shape in LARGE]
)
def test_large_transforms_on_sampled_outputs(kind, shape, is_real):
    x = signal(kind, shape, FLOAT64)
    x = x.real if is_real else x
    y = sb.fft.fftn(x)
    # A misplaced output would show here, sampled or not.
    assert np.abs(y - np.fft.fftn(x)).max() <= 1e-12 * np.abs(y).max()

    rng = np.random.default_rng(0)
    indices = [tuple(map(int, rng.integers(shape))) for _ in range(12 if x.size < 10**5 else 1)]
    indices += [tuple(n // 2 for n in shape)]
    expected = oracle.Spectrum(x).outputs(indices, FLOAT64)
    assert_parts(np.array([y[index] for index in indices]), expected, FLOAT64)
    if is_real:
        assert sb.fft.rfftn(x).tobytes() == y[..., : shape[-1] // 2 + 1].tobytes()


@pytest.mark.slow
def test_a_length_of_three_passes():
    """Zeros between the items repeat the spectrum."""
    n = 2**21
    x = np.zeros(n, np.complex64)
    x[:: n // 512] = short = signal("noise", (512,), FLOAT32)
    assert sb.fft.fft(x).tobytes() == np.tile(sb.fft.fft(short), n // 512).tobytes()
    x = signal("noise", (n,), FLOAT32).real
    assert np.abs(sb.fft.rfft(x) - np.fft.rfft(x.astype(float))).max() < 1e-3


@pytest.mark.parametrize("format", PART_FORMATS, ids=str)
@pytest.mark.parametrize("odd", [0, 1])
def test_a_tie_under_an_irrational_norm(format, odd):
    """Re y[1] is (x[1] + x[7])·√½/√8, a quarter of that sum."""
    x = np.zeros(8, format.dtype)
    x[1], x[7] = 1 + odd * 2.0 ** (1 - format.precision), 2.0**-format.precision
    assert_transform("fft", x, (8,), "ortho", format)
    assert sb.fft.fft(x, norm="ortho")[1].real == (1 + odd * 2.0 ** (2 - format.precision)) / 4


@pytest.mark.parametrize("format", PART_FORMATS, ids=str)
def test_ties_at_both_ends_of_the_range(format):
    least, top = 2.0**format.lowest_exponent, format.largest
    half_step = 2.0 ** (format.max_exponent - format.precision)
    rows = [[least, 0], [-least, 0], [3 * least, 0], [top, half_step], [-top, -top], [top, least]]
    rows += [[top, half_step * (1 - 2.0**-format.precision)], [least, -least]]
    for name, norm in itertools.product(NAMES, NORMS):
        assert_transform(name, np.array(rows, format.dtype), (2,), norm, format)


def test_the_widest_cancellation():
    """The huge inputs cancel in half of the outputs, where the last bit of a subnormal counts."""
    x = np.zeros(12)
    x[1], x[7], x[2], x[0] = 1.7e308, 1.7e308, 5e-324, 1.5e-323
    for norm in NORMS:
        assert_transform("fft", x, (12,), norm, FLOAT64)


def test_a_value_that_is_nearly_zero_is_not_taken_for_it():
    """√2 − p/q is as small as its conjugate is large."""
    p, q = 1, 1
    while p < 2**51:
        p, q = p + 2 * q, p + q
    x = np.array([-p, q, 0, 0, 0, 0, 0, q], float)
    assert_transform("fft", x, (8,), "backward", FLOAT64)
    assert 0 < abs(sb.fft.fft(x)[1].real) < 1e-15


@pytest.mark.parametrize("change", [0.0, 5e-324])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("centre", [0, 5, 8])
def test_a_mirror_counts_only_if_it_is_exact(centre, sign, change):
    x, j = signal("wide", (16,), FLOAT64) * 2.0**-900, np.arange(16)
    mirror = (centre - j) % 16
    x = np.where(j < mirror, x, sign * x[mirror].conj()) * (j != mirror)
    x[np.argmin(abs(x))] += change
    assert_transform("fft", x, (16,), "backward", FLOAT64)


@pytest.mark.parametrize("change", [0.0, 5e-324])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("symmetry", ["period", "even", "odd", "odd about 0"])
def test_a_symmetry_of_one_axis_counts_only_if_it_is_exact(symmetry, axis, change):
    half = signal("noise", (6, 4), FLOAT64) * [1, 2.0**-300, 2.0**-700, 2.0**-1060]
    x = {
        "period": np.tile(half, 3),
        "even": np.hstack([half, half[:, ::-1]]),
        "odd": np.hstack([half, -half[:, ::-1]]),
        "odd about 0": np.hstack([0 * half[:, :1], half, -half[:, ::-1]]),
    }[symmetry]
    x[1, 3 + (symmetry == "odd about 0")] += change * 2**30
    x = x if axis else x.T.copy()
    y, words = in_at_most(_cpu.core()[1].SB_FFT_MOST_WORDS, x)
    assert_parts(y, oracle.transform("fft", x, x.shape, "backward", FLOAT64), FLOAT64)
    assert (words > 4) == (change != 0)


def with_a_hidden_symmetry(symmetry, format):
    """The parts differ in size nearly as much as they can, and no shortcut knows the symmetry."""
    z = signal("noise", (7, 7), FLOAT64)
    z[0, 3:6] *= 2.0 ** np.linspace(-60, format.lowest_exponent + 10, 3).round()
    z = in_format(z, format)
    return {
        "transposed": np.triu(z.real) + np.triu(z.real, 1).T,
        "negated by a shift": np.concatenate([z[0], z[1], -z[0], -z[1]]),
        "turned by a shift": np.concatenate([z[0], 1j * z[0], -z[0], -1j * z[0]]),
    }[symmetry]


@pytest.mark.parametrize("is_exact", [True, False])
@pytest.mark.parametrize("format", PART_FORMATS, ids=str)
@pytest.mark.parametrize("symmetry", ["transposed", "negated by a shift", "turned by a shift"])
def test_slices_prove_the_zeros_of_any_symmetry_that_is_exact(symmetry, format, is_exact):
    x = with_a_hidden_symmetry(symmetry, format)
    x.flat[5] += 0 if is_exact else 2.0 ** (format.lowest_exponent + 8)
    y, words = in_at_most(_cpu.core()[1].SB_FFT_MOST_WORDS, x)
    assert_parts(y, oracle.transform("fft", x, x.shape, "backward", format), format)
    assert words <= 2 or not is_exact


def test_each_signal_of_a_batch_has_slices_of_its_own():
    exact = with_a_hidden_symmetry("negated by a shift", FLOAT64)
    x = np.stack([exact * 2.0**k for k in (0, 900, 30, 0, 1023, 500)] * 2)
    x[2], x[3] = signal("noise", exact.shape, FLOAT64), np.where(abs(exact) > 1e-99, exact, 0)
    x[7, 5] *= 1 + 2.0**-52
    for name in NAMES:
        assert_transform(name, x, exact.shape, "ortho", FLOAT64)


NEAR_TIE = np.array([1 + 2.0**-52, 2.0**-53, -(2.0**-900)] + [0] * 45)


@pytest.mark.parametrize(
    ("kind", "format", "too_few"),
    [("smooth", FLOAT64, 2), ("tone", FLOAT32, 1), (None, FLOAT64, 4)],
    ids=str,
)
def test_the_control_without_its_later_tiers_is_wrong(kind, format, too_few):
    x = signal(kind, (48,), format) if kind else NEAR_TIE
    expected = parts(oracle.transform("fft", x, (48,), "backward", format))
    assert (parts(in_at_most(too_few, x)[0]) != expected).any()
    assert (parts(in_at_most(_cpu.core()[1].SB_FFT_MOST_WORDS, x)[0]) == expected).all()


@pytest.mark.parametrize("shape", [(4096,), (3001,), (60, 64), (1001,)], ids=str)
@pytest.mark.parametrize(
    ("kind", "words"),
    [("noise", 2), ("constant", 2), ("periodic", 3), ("smooth", 3), ("tone", 3), ("pulse", 3)],
)
def test_everyday_signals_need_few_words(kind, words, shape):
    _, taken = in_at_most(_cpu.core()[1].SB_FFT_MOST_WORDS, signal(kind, shape, FLOAT64))
    assert taken <= words + (shape == (3001,) and words > 2)  # a convolution loses some bits
