"""Resizing, sampling on grids and fractional pooling, beyond PyTorch's own samples."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import samebits as sb
from conformance.formats import FLOAT32
from support import assert_bits

torch = pytest.importorskip("torch")
functional = torch.nn.functional

FILTERS = [("bilinear", True), ("bicubic", True), ("lanczos", True)]
SIZES = [
    {"size": (7, 5)},
    {"size": (50, 61)},
    {"size": (23, 11)},
    {"size": (1, 2)},
    {"scale_factor": (0.37, 1.7)},
    {"size": (9, 40), "align_corners": True},
]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def with_gradients(function, *inputs):
    leaves = [x.clone().requires_grad_() for x in inputs]
    y = function(*leaves)
    seed = (torch.arange(y.numel()) % 7 - 2).view(y.shape).double()
    return y, *torch.autograd.grad(y, leaves, seed)


def assert_agreement(function, *inputs):
    expected = with_gradients(function, *inputs)
    with sb.torch.reproducible():
        obtained = with_gradients(function, *inputs)
    torch.testing.assert_close(obtained, expected, rtol=1e-11, atol=1e-11, equal_nan=True)


def resizings(mode, antialias):
    for size in SIZES[: -1 if mode == "lanczos" else None]:  # it cannot align corners
        yield lambda x, size=size: functional.interpolate(x, mode=mode, antialias=antialias, **size)


@pytest.mark.parametrize(("mode", "antialias"), FILTERS)
def test_antialiasing_agrees_with_pytorchs(mode, antialias):
    x = torch.randn(2, 3, 23, 31, dtype=torch.float64)
    for resize in resizings(mode, antialias):
        assert_agreement(resize, x)


def test_an_infinity_stays_in_the_windows_that_hold_it():
    x = torch.randn(1, 1, 23, 31, dtype=torch.float64)
    x[0, 0, -1, -1] = x[0, 0, 11, 13] = math.inf
    assert_agreement(next(resizings("bilinear", True)), x)


def test_an_antialiased_pixel_is_rounded_once():
    x = torch.randn(1, 1, 1, 400)
    with sb.torch.reproducible():
        halved = functional.interpolate(x, (1, 200), mode="bilinear", antialias=True)
    pixels = list(map(Fraction, x.flatten().tolist()))
    windows = (pixels[i : i + 4] for i in range(1, 396, 2))
    expected = [FLOAT32.round((a + 3 * b + 3 * c + d) / 8) for a, b, c, d in windows]
    assert_bits(halved.flatten()[1:-1].numpy(), expected, FLOAT32)


@pytest.mark.parametrize(("mode", "antialias"), [*FILTERS, ("bilinear", False), ("bicubic", False)])
@pytest.mark.parametrize("channels", [3, 5])
def test_resized_bytes_are_pytorchs(mode, antialias, channels):
    planes = torch.randint(256, (2, channels, 23, 31), dtype=torch.uint8)
    images = planes, planes.contiguous(memory_format=torch.channels_last)
    for resize, x in itertools.product(resizings(mode, antialias), images):
        with sb.torch.reproducible():
            obtained = resize(x)
        torch.testing.assert_close(obtained, resize(x), check_stride=True)


@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
@pytest.mark.parametrize("align_corners", [False, True])
def test_grid_sample_agrees_with_pytorchs(mode, padding, align_corners):
    def sample(x, grid):
        return functional.grid_sample(x, grid, mode, padding, align_corners)

    for lengths in [(4, 8), (1, 5), (3, 4, 5)][: 2 if mode == "bicubic" else 3]:
        x, rank = torch.randn(2, 3, *lengths, dtype=torch.float64), len(lengths)
        anywhere = 3 * torch.randn(2, *[4] * rank, rank, dtype=torch.float64)
        assert_agreement(sample, x, anywhere)
        assert_agreement(sample, x, anywhere.clamp(-1, 1))  # on the edges


@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("shape", [(2, 3, 4, 7), (2, 1, 3, 2, 5)])
def test_affine_grid_agrees_with_pytorchs(shape, align_corners):
    theta = torch.randn(2, len(shape) - 2, len(shape) - 1, dtype=torch.float64)
    assert_agreement(lambda theta: functional.affine_grid(theta, shape, align_corners), theta)


def test_points_that_are_not_finite():
    x, grid = (
        torch.randn(1, 1, 3, 3),
        torch.tensor([[[[math.nan] * 2, [math.inf] * 2, [-1e38] * 2]]]),
    )
    first, last = x.flatten()[[0, -1]].tolist()
    with sb.torch.reproducible():
        for padding, expected in (("zeros", [first, 0, 0]), ("border", [first, last, first])):
            y = functional.grid_sample(x, grid, padding_mode=padding, align_corners=True)
            assert y.flatten().tolist() == expected


def test_the_gradient_of_a_sampled_pixel_is_an_exact_sum():
    x, grad = torch.zeros(1, 1, 1, 1, requires_grad=True), torch.randn(1, 1, 30, 30)
    with sb.torch.reproducible():
        functional.grid_sample(x, torch.zeros(1, 30, 30, 2), align_corners=False).backward(grad)
    exact = sum(map(Fraction, grad.flatten().tolist()))
    assert_bits(np.ravel(x.grad), [FLOAT32.round(exact)], FLOAT32)


@pytest.mark.parametrize("lengths", [(9, 14), (7, 11, 9)])
def test_fractional_pooling_agrees_with_pytorchs_given_its_random_numbers(lengths):
    rank = len(lengths)
    pool = getattr(functional, f"fractional_max_pool{rank}d")
    x, samples = torch.randn(2, 3, *lengths).double(), torch.rand(2, 3, rank).double()
    kernel, counts = (2, 3, 2)[:rank], (4, 7, 1)[:rank]
    assert_agreement(lambda x: pool(x, kernel, counts, _random_samples=samples), x)
    assert_agreement(lambda x: pool(x, kernel, counts, _random_samples=samples), x[0])
