"""Gamma, Dirichlet, Poisson and binomial samples: their distributions, and their gradients."""

import itertools
import math

import numpy as np
import pytest

import samebits as sb

torch = pytest.importorskip("torch")
mpmath = pytest.importorskip("mpmath")  # PyTorch brings it
stats = pytest.importorskip("scipy.stats")
families = torch.distributions

COUNT = 50_000
# By the Dvoretzky-Kiefer-Wolfowitz inequality, a right sampler is further off once in 10,000.
KOLMOGOROV_BOUND = math.sqrt(math.log(2e4) / (2 * COUNT))


@pytest.fixture(autouse=True)
def routed():
    torch.manual_seed(0)
    with sb.torch.reproducible():
        yield


def doubles(*values):
    return torch.tensor(values, dtype=torch.float64)


def distance(samples, law):
    points = law.ppf(np.linspace(0.002, 0.998, 100))
    below = np.searchsorted(np.sort(samples.flatten().numpy()), points, side="right")
    return np.abs(below / samples.numel() - law.cdf(points)).max()


CASES = [
    *(("Gamma", (a, 1), stats.gamma(a)) for a in (0.02, 0.7, 1, 3.5, 1e4)),
    ("Gamma", (1e18, 1), stats.norm(1e18, 1e9)),
    *(("Beta", p, stats.beta(*p)) for p in ((0.3, 0.6), (2, 50))),
    ("StudentT", (2.5,), stats.t(2.5)),
    *(("Poisson", (rate,), stats.poisson(rate)) for rate in (0.05, 2, 9.9, 10, 77.7, 1e9)),
    *(
        ("Binomial", p, stats.binom(*p))
        for p in ((1, 0.4), (12, 0.9), (10**6, 4e-6), (20, 0.5), (300, 0.83), (10**12, 0.25))
    ),
    ("NegativeBinomial", (4, 0.8), stats.nbinom(4, 0.2)),
]


@pytest.mark.parametrize(("name", "parameters", "law"), CASES, ids=[f"{c[0]}{c[1]}" for c in CASES])
def test_samples_have_their_distribution(name, parameters, law):
    samples = getattr(families, name)(*doubles(*parameters)).sample((COUNT,))
    assert distance(samples, law) < KOLMOGOROV_BOUND


def test_the_distance_sees_a_small_flaw():
    samples = torch.poisson(doubles(10).expand(COUNT))
    assert distance(samples, stats.poisson(10.15)) > KOLMOGOROV_BOUND


def test_the_rectangle_of_the_ratio_of_uniforms_holds_every_count():
    from samebits._program.torch_layer.operations import distributions

    means = [*np.arange(10, 14, 0.03), 50.5, 3000]
    laws = [stats.poisson(mean) for mean in means]
    laws += [
        stats.binom(math.ceil(n * mean), mean / math.ceil(n * mean))
        for mean in means
        for n in (2, 3, 20)
    ]
    for law in laws:
        mean, variance = law.stats()
        k = np.arange(int(2 * mean) + 20)
        farthest = np.maximum(np.abs(k - mean - 0.5), np.abs(k + 0.5 - mean))
        width = distributions._WIDTH_SLOPE * (variance + 0.5) ** 0.5 + distributions._WIDTH_OFFSET
        assert (farthest * np.sqrt(law.pmf(k) / law.pmf(k).max())).max() < width / 2


def test_a_dirichlet_sample_survives_tiny_concentrations():
    """Every gamma sample of a row underflows, and yet one component takes all."""
    samples = families.Dirichlet(torch.tensor([1e-6, 3e-6])).sample((COUNT,))
    assert (samples > 0).all()
    assert (samples < 1).all()
    assert abs((samples[:, 1] > 0.99).double().mean() - 0.75) < KOLMOGOROV_BOUND


def test_degenerate_parameters(format):
    dtype = getattr(torch, format.name)
    assert torch.poisson(torch.zeros(2, dtype=dtype)).tolist() == [0, 0]
    assert torch.poisson(torch.zeros(0, 3, dtype=dtype)).shape == (0, 3)
    with pytest.raises(RuntimeError, match="invalid Poisson rate"):
        torch.poisson(torch.tensor([1, -1], dtype=dtype))


def test_parameters_at_and_beyond_their_limits_end_the_search():
    counts = torch.binomial(doubles(0, 9, 9, 99, 9), doubles(0.5, 0, 1, 1, math.nan))
    np.testing.assert_array_equal(counts, [0, 0, 9, 99, math.nan])
    values = torch._standard_gamma(torch.tensor([0, 1e-9, math.inf, math.nan, -1]))
    np.testing.assert_array_equal(values, [2.0**-126, 2.0**-126, math.inf, math.nan, math.nan])
    assert torch.poisson(doubles(1e60, math.inf)).tolist() == [1e60, math.inf]


DRAWS = {
    "gamma": torch._standard_gamma,
    "dirichlet": torch._sample_dirichlet,
    "poisson": torch.poisson,
    "binomial": lambda x, generator: torch.binomial(x.round(), x / (x + 50), generator),
}


@pytest.mark.parametrize("name", DRAWS)
def test_a_row_depends_on_the_generator_and_its_own_parameters_alone(name):
    def draw(parameters):
        generator = torch.Generator().manual_seed(5)
        return DRAWS[name](parameters, generator), generator.get_state()

    parameters, state = torch.logspace(-1, 2, 200).view(2, 100).T, torch.get_rng_state()
    others = parameters.contiguous()
    others[::2] = 3
    (first, after_first), (second, after_second) = draw(parameters), draw(others)
    assert torch.equal(first[1::2], second[1::2])
    assert not torch.equal(first[::2], second[::2])
    assert torch.equal(after_first, after_second)
    assert torch.equal(torch.get_rng_state(), state)


def quantiles(law):
    return [x for x in law.ppf([1e-6, 0.05, 0.45, 0.7, 0.999]).tolist() if 1e-300 < x != 1]


def test_the_gradient_of_a_gamma_sample_keeps_its_probability():
    cases = [(a, x) for a in (0.01, 0.3, 1, 4.5, 60, 2000) for x in quantiles(stats.gamma(a))]
    with mpmath.workdps(30):
        expected = [
            -mpmath.diff(lambda a, x=x: mpmath.gammainc(a, 0, x, regularized=True), a)
            / (mpmath.power(x, mpmath.mpf(a) - 1) * mpmath.exp(-x) * mpmath.rgamma(a))
            for a, x in cases
        ]
    obtained = torch._standard_gamma_grad(*doubles(*cases).T)
    np.testing.assert_allclose(obtained, list(map(float, expected)), rtol=1e-9)


def test_the_gradient_of_a_beta_sample_keeps_its_probability():
    shapes = itertools.product([2.0**-5, 0.75, 6, 300], repeat=2)
    cases = [(x, a, a + b) for a, b in shapes for x in quantiles(stats.beta(a, b))]

    def slope(x, a, total):
        x, b = mpmath.mpf(x), total - a
        change = mpmath.diff(lambda a: mpmath.betainc(a, b, 0, x, regularized=True), a)
        return float(-change * mpmath.beta(a, b) / (x ** (a - 1) * (1 - x) ** b))

    with mpmath.workdps(30):
        expected = list(itertools.starmap(slope, cases))
    np.testing.assert_allclose(torch._dirichlet_grad(*doubles(*cases).T), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("make", "statistic", "slopes"),
    [
        (lambda p: families.Gamma(*p), lambda x: x, [1 / 2, -6 / 4]),  # a/b
        (lambda p: families.Beta(*p), lambda x: x, [2 / 64, -6 / 64]),  # a/(a + b)
        (families.Dirichlet, lambda x: x[:, 1], [-2 / 64, 6 / 64]),
        (
            lambda p: families.StudentT(p[0] * p[1]),
            torch.square,
            [-4 / 100, -12 / 100],
        ),  # ν/(ν − 2)
    ],
    ids=["Gamma", "Beta", "Dirichlet", "StudentT"],
)
def test_the_mean_gradient_is_the_gradient_of_the_mean(make, statistic, slopes):
    parameters = torch.tensor([6.0, 2.0], requires_grad=True)
    statistic(make(parameters).rsample((10_000,))).mean().backward()
    assert parameters.grad.tolist() == pytest.approx(slopes, rel=0.15)
