"""Complex tensors, Fourier transforms and windows under the mode."""

import cmath
import itertools
import math

import numpy as np
import pytest

import samebits as sb
from samebits._program.watch import UncoveredError

torch = pytest.importorskip("torch")
mpmath = pytest.importorskip("mpmath")  # PyTorch depends on it


@pytest.fixture(autouse=True)
def routed():
    with sb.torch.reproducible(), mpmath.workprec(200):
        torch.manual_seed(0)
        yield


@pytest.fixture(params=["complex64", "complex128"])
def z(request):
    return torch.randn(5, 6, dtype=getattr(torch, request.param))


def assert_same(tensor, expected):
    assert sb.fingerprint(tensor) == sb.fingerprint(expected)


def test_operations_of_the_contract_have_its_bits(z):
    w = z.flip(0).numpy()
    for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "abs", "angle"):
        assert_same(getattr(torch, name)(z), getattr(sb, name)(z.numpy()))
    for name in ("sum", "mean", "cumsum"):
        assert_same(getattr(torch, name)(z, 1), getattr(sb, name)(z.numpy(), 1))
    assert_same(z * z.flip(0), sb.multiply(z.numpy(), w))
    assert_same(z / z.flip(0), sb.divide(z.numpy(), w))
    assert_same(z.mH @ z.flip(0), sb.matmul(z.numpy().conj().T, w))
    assert_same(z[0].vdot(z[-1]), sb.vecdot(z[0].numpy(), w[0]))
    assert_same(z.std(0), sb.std(z.numpy(), 0, ddof=1))
    assert_same(torch.linalg.vector_norm(z, out=z.real.new_empty(())), sb.norm(z.numpy()))


@pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
def test_transforms_have_the_contracts_bits(z, norm):
    for name in ("fft", "ifft", "rfft", "irfft"):
        x = z.real if name == "rfft" else z
        for suffix, sizes in (("", (7, 0)), ("n", ((4, 7), (1, 0)))):
            expected = getattr(sb.fft, name + suffix)(x.numpy(), *sizes, norm)
            assert_same(getattr(torch.fft, name + suffix)(x, *sizes, norm), expected)


def test_stft_is_the_transform_of_each_windowed_frame_and_istft_undoes_it():
    wave, window = torch.randn(64), torch.hamming_window(16)
    spectrum = torch.stft(wave, 16, 4, window=window, center=False, return_complex=True)
    frames = sb.multiply(wave.unfold(0, 16, 4).numpy(), window.numpy())
    assert_same(spectrum, sb.fft.rfft(frames).T)
    rebuilt = torch.istft(spectrum, 16, 4, window=window, center=False)
    torch.testing.assert_close(rebuilt, wave)


FORMULAS = {
    **{name: getattr(mpmath, name) for name in ("expm1", "log1p", "log10")},
    **{name: getattr(mpmath, name) for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    "exp2": lambda z: 2**z,
    "log2": lambda z: mpmath.log(z, 2),
    "rsqrt": lambda z: 1 / mpmath.sqrt(z),
    "sgn": mpmath.sign,
    "sigmoid": lambda z: 1 / (1 + mpmath.exp(-z)),
    "sinc": mpmath.sincpi,
}


@pytest.mark.parametrize("name", FORMULAS)
def test_formulas_are_accurate(z, name):
    z = torch.cat([z, z * 1e-12, z * 1e-4 + 1, z * 1e-4 + 1j]).flatten()
    z = z[z.real.sub(1).abs() > 0.01] if name == "sinc" else z  # its zero moves with π's rounding
    expected = [complex(FORMULAS[name](mpmath.mpc(value))) for value in z.tolist()]
    tolerance = torch.finfo(z.dtype).eps * (1 if z.dtype == torch.complex64 else 16)
    np.testing.assert_allclose(getattr(torch, name)(z).numpy(), expected, rtol=tolerance)


@pytest.mark.parametrize("name", ["asin", "acos", "atan", "asinh", "acosh", "atanh"])
def test_inverse_functions_on_their_cuts_and_at_infinity(name):
    parts = [sign * size for size in (0.0, 0.5, 2.0, 1e200, math.inf) for sign in (1, -1)]
    points = list(itertools.starmap(complex, itertools.product(parts, parts)))
    expected = np.array([getattr(cmath, name)(point) for point in points]).view(float)
    obtained = (
        getattr(torch, name)(torch.tensor(points, dtype=torch.complex128)).numpy().view(float)
    )
    np.testing.assert_allclose(obtained, expected, rtol=1e-15)
    assert np.array_equal(np.signbit(obtained), np.signbit(expected))


def test_powers(z):
    gaussian = torch.tensor([2 + 1j, -1, 0], dtype=z.dtype)
    assert (gaussian**5).tolist() == [-38 + 41j, -1, 0]
    assert (gaussian ** torch.tensor([2, 0.5, 0])).tolist() == [3 + 4j, 1j, 1]
    assert (gaussian[1:] ** (1 + 1j))[1] == 0
    assert gaussian.prod() == 0
    assert gaussian[:2].repeat(3).prod() == -2 - 11j


@pytest.mark.parametrize("block", [torch.no_grad, torch.inference_mode])
def test_lazy_conjugates_and_negations(z, block):
    def uses(x):
        y, places = x.to(torch.complex128), torch.tensor([1, 1, 0, 2, 4])
        yield from (y, x + 1, x.mT @ x, x.sum(0), torch.cat([x, x]), x[places], x.clone())
        yield from (torch.linalg.vecdot(x, x), torch.fft.hfft(x, 16), torch.fft.ifft(x, 9))
        yield from (x.index_add(0, places, x), torch.linalg.inv(x[:, :5]), x.sgn(), x.cumprod(1))
        yield torch.linalg.solve_triangular(x[:, :5], x, upper=True)

    conjugate, negated = torch.complex(z.real, -z.imag), torch.complex(-z.real, -z.imag)
    pairs = [(z.conj(), conjugate), (z.conj().imag, -z.imag), (torch._neg_view(z), negated)]
    for lazy, plain in pairs:
        with block():
            obtained = list(uses(lazy))
        for ours, expected in zip(obtained, uses(plain), strict=True):
            assert_same(ours, expected)


def test_writes_through_a_lazy_view(z):
    square, product = z[:, :5].clone(), z[:, :5].conj() + z @ z.mT
    square.conj().addmm_(z, z.mT)
    assert_same(square, product.conj())
    expected = z.imag - 1
    z.conj().imag.add_(1)
    assert_same(z.imag, expected)


def test_the_sign_of_a_negated_zero_does_not_depend_on_its_place():
    zeros = torch.zeros(37, dtype=torch.complex64)
    for negated in (-zeros, torch._neg_view(zeros).resolve_neg()):
        assert torch.view_as_real(negated).signbit().all()


@pytest.mark.filterwarnings("ignore:ComplexHalf support", "ignore:Casting complex values")
def test_casts_round_each_part_once():
    above_a_tie = 1 + 2.0**-11 + 2.0**-40
    wide = torch.tensor([above_a_tie - above_a_tie * 1j], dtype=torch.complex128)
    assert wide.half().item() == 1 + 2.0**-10
    assert wide.conj().chalf().cdouble().item() == (1 + 2.0**-10) * (1 + 1j)
    assert wide.real.chalf().cfloat().item() == 1 + 2.0**-10
    assert wide.int().tolist() == [1]
    with pytest.raises(UncoveredError, match="on complex32"):
        wide.chalf() * 2


def test_random_parts_share_the_variance():
    parts = torch.view_as_real(torch.randn(20_000, dtype=torch.complex64))
    np.testing.assert_allclose(parts.T.cov(), np.eye(2) / 2, atol=0.02)


WINDOWS = {
    "hann": lambda t: mpmath.sinpi(t) ** 2,
    "hamming": lambda t: 0.54 - 0.46 * mpmath.cospi(2 * t),
    "blackman": lambda t: (42 - 50 * mpmath.cospi(2 * t) + 8 * mpmath.cospi(4 * t)) / 100,
    "bartlett": lambda t: 1 - abs(2 * t - 1),
    "kaiser": lambda t: mpmath.besseli(0, 24 * mpmath.sqrt(t * (1 - t))) / mpmath.besseli(0, 12),
}


@pytest.mark.parametrize("name", WINDOWS)
def test_windows_are_the_true_ones_rounded(name):
    make = getattr(torch, f"{name}_window")
    expected = torch.tensor([float(WINDOWS[name](mpmath.mpf(k) / 50)) for k in range(51)])
    assert_same(make(51, periodic=False), expected)
    assert_same(make(50), expected[:-1])
    assert [make(length).tolist() for length in (0, 1)] == [[], [1]]
