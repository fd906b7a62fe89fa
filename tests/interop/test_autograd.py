"""samebits' functions on tensors that PyTorch tracks: derivatives of every kind, and vmap."""

import functools
import math
from fractions import Fraction

import numpy as np
import pytest

import samebits as sb
from conformance.formats import FLOAT32
from conformance.oracle import reductions
from samebits._plans.functions import COMPLEX_TWO_PATH_FUNCTIONS, FUNCTIONS
from support import assert_bits

torch = pytest.importorskip("torch")
mpmath = pytest.importorskip("mpmath")  # PyTorch depends on it

# Forward-mode differentiation loads PyTorch's own scripts.
pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.script")

MASK = torch.tensor([[True, False, True], [True, True, True]])
BINS = torch.tensor([2, 0, 2, 3])
HOLES = torch.tensor([[0, math.nan, 0], [0, 0, 0]])


def added_at(a, values):
    a = a.clone()
    sb.add_at(a, (slice(None), [2, 2]), values)
    return a


# A function, and the shapes of its arguments.
ANY_NUMBERS = {
    **{
        name: (getattr(sb, name), (2, 1), (3,))[: 1 + len(FUNCTIONS[name].arguments)]
        for name in ("add", "subtract", *COMPLEX_TWO_PATH_FUNCTIONS)
    },
    "abs": (sb.abs, (3,)),
    "angle": (sb.angle, (3,)),
    "numbers": (lambda x: sb.divide(3, sb.add(x, np.arange(2)[::-1])), ()),
    "masked function": (lambda x: sb.log(x, where=MASK), (3,)),
    "to complex": (lambda x: sb.sqrt(sb.multiply(x, -1), dtype=complex), (2,)),
    "sum": (sb.sum, (2, 3)),
    "fixed sum": (lambda x: sb.sum(x, 0, keepdims=True, where=MASK, method="fixed"), (2, 3)),
    "mean": (lambda x: sb.mean(x, -1, where=MASK), (2, 3)),
    "var": (lambda x: sb.var(x, (0, 2), ddof=1), (2, 2, 2)),
    "std": (lambda x: sb.std(x, 1, where=MASK), (2, 3)),
    "nanmean": (lambda x: sb.nanmean(sb.add(x, HOLES), 0), (2, 3)),
    "nanstd": (lambda x: sb.nanstd(sb.add(x, HOLES), ddof=1), (2, 3)),
    "norm": (lambda x: sb.norm(x, axis=0), (2, 3)),
    "cumsum": (lambda x: sb.cumsum(x, 0), (3, 2)),
    "flat cumsum": (lambda x: sb.cumsum(x, where=MASK[0]), (2, 3)),
    "vecdot": (lambda x, y: sb.vecdot(x, y, axis=0, where=MASK), (2, 3), (2,)),
    "matmul": (sb.matmul, (2, 1, 1, 2), (2, 2, 2)),
    "matmul of vectors": (lambda x, y: sb.matmul(x, y, method="fixed"), (3,), (3,)),
    "matrix by vector": (sb.matmul, (2, 2, 2), (2,)),
    "dot": (sb.dot, (2, 2), (2, 2, 1)),
    "dot by a scalar": (sb.dot, (), (3,)),
    "fft": (lambda x: sb.fft.fft(x, 3, 0), (2, 2)),
    "ifftn": (lambda x: sb.fft.ifftn(x, (3, 2), norm="ortho"), (2, 3)),
    "irfft": (sb.fft.irfft, (4,)),
    "irfft2": (lambda x: sb.fft.irfft2(x, (3, 5), (1, 0)), (4, 2)),
}
REAL_NUMBERS = {
    **{
        name: (getattr(sb, name), (2, 1), (3,), ())[: 1 + len(operation.arguments)]
        for name, operation in FUNCTIONS.items()
    },
    "acosh": (lambda x: sb.acosh(sb.add(x, 1)), (3,)),
    "rfft2": (lambda x: sb.fft.rfft2(x, (2, 4)), (2, 3)),
    "1-norm": (lambda x: sb.norm(sb.subtract(x, 0.5), 1), (4,)),
    "largest norm": (lambda x: sb.norm(sb.subtract(x, 1), math.inf, 1), (2, 3)),
    "max": (lambda x: sb.max(x, 1, where=MASK), (2, 3)),
    "min": (sb.min, (2, 3)),
    "prod": (lambda x: sb.prod(x, 1, where=MASK), (2, 3)),
    "logsumexp": (lambda x: sb.logsumexp(x, 1, where=MASK), (2, 3)),
    "softmax": (lambda x: sb.softmax(x, 1, where=MASK), (2, 3)),
    "log_softmax": (lambda x: sb.log_softmax(x, 0), (3, 2)),
    "bincount": (lambda x: sb.bincount(BINS, x, 5), (4,)),
    "add_at": (added_at, (2, 3), (2,)),
}
CASES = {name: (*case, torch.float64) for name, case in (ANY_NUMBERS | REAL_NUMBERS).items()} | {
    f"complex {name}": (*case, torch.complex128) for name, case in ANY_NUMBERS.items()
}


def uniform(shape, dtype, seed=0):
    parts = np.random.default_rng(seed).uniform(0.1, 0.9, (2, *shape))
    return torch.tensor(parts[0] + 1j * parts[1] if dtype.is_complex else parts[0], dtype=dtype)


def case(name, batch=()):
    function, *shapes, dtype = CASES[name]
    return function, [uniform((*batch, *shape), dtype, seed) for seed, shape in enumerate(shapes)]


def same_bits(x, y):
    return sb.fingerprint(x.detach()) == sb.fingerprint(y.detach())


@pytest.mark.slow_but("exp", "mean", "matmul")
@pytest.mark.parametrize("name", CASES)
def test_derivatives_agree_with_differences(name):
    function, inputs = case(name)
    plain = function(*inputs)
    inputs = [x.requires_grad_() for x in inputs]
    assert same_bits(function(*inputs), plain)
    check = functools.partial(torch.autograd.gradcheck, fast_mode=True, atol=1e-7, rtol=1e-6)
    assert check(function, inputs, check_forward_ad=True, check_batched_grad=True)
    assert torch.autograd.gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True)


@pytest.mark.slow_but("exp", "mean", "matmul")
@pytest.mark.parametrize("name", CASES)
def test_vmap_gives_the_bits_of_a_loop(name):
    function, stacks = case(name, batch=(2,))

    def value_and_gradients(*inputs):
        value, pull_back = torch.func.vjp(function, *inputs)
        return value, *pull_back(value.detach())

    # Only the first argument differs from one sample to the next, along its last axis.
    first, others = stacks[0], [x[0] for x in stacks[1:]]
    axes = (-1, *[None] * len(others))
    batched = torch.vmap(value_and_gradients, axes)(first.movedim(0, -1), *others)
    looped = zip(*(value_and_gradients(x, *others) for x in first), strict=True)
    for whole, pieces in zip(batched, looped, strict=True):
        assert same_bits(whole, torch.stack(pieces))


class Recorder(torch.utils._python_dispatch.TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **kwargs or {})
        if torch.is_tensor(result) and (result.is_floating_point() or result.is_complex()):
            self.names |= set() if func.is_view else {func.overloadpacket.__name__}
        return result


@pytest.mark.slow
def test_pytorch_only_copies_and_adds_up_the_uses_of_a_tensor():
    cases = list(map(case, CASES))
    with Recorder() as recorder:
        for function, inputs in cases:
            y = function(*(x.requires_grad_() for x in inputs))
            first, *_ = torch.autograd.grad(y, inputs, y, create_graph=True)
            torch.autograd.grad(first, inputs, first, allow_unused=True)
    moves = """
        clone constant_pad_nd copy_ flip full index select_backward stack where zeros zeros_like
        _unsafe_view
    """
    assert recorder.names - set(moves.split()) == {"add"}


def gradient(function, values, dtype=torch.float64):
    x = torch.tensor(values, dtype=dtype, requires_grad=True)
    y = function(x)
    return torch.autograd.grad(y, x, torch.ones_like(y))[0]


HARD_SLOPES = {
    "tanh": (lambda x: mpmath.sech(x) ** 2, [20, -300]),
    "sigmoid": (lambda x: mpmath.exp(x) / (1 + mpmath.exp(x)) ** 2, [40, -700]),
    "expm1": (mpmath.exp, [-50]),
    "asinh": (lambda x: 1 / mpmath.sqrt(1 + x * x), [1e200]),
    "acosh": (lambda x: 1 / mpmath.sqrt(x * x - 1), [1 + 2**-50, 1e200]),
    "asin": (lambda x: 1 / mpmath.sqrt(1 - x * x), [1 - 2**-40 / 3]),
    "digamma": (lambda x: mpmath.psi(1, x), [1e-9, 0.3, 0.5, 1, 15.9, 1e9, -0.25, -30.5]),
    "log_ndtr": (lambda x: mpmath.npdf(x) / mpmath.ncdf(x), [-1e9, -40.5, -3, 0, 4]),
}


@pytest.mark.parametrize("name", HARD_SLOPES)
def test_slopes_neither_cancel_nor_overflow(name):
    slope, points = HARD_SLOPES[name]
    with mpmath.workprec(200):
        expected = [float(slope(mpmath.mpf(x))) for x in points]
    np.testing.assert_allclose(gradient(getattr(sb, name), points), expected, rtol=2e-15)


@pytest.mark.parametrize(
    ("function", "values", "expected"),
    [
        (sb.abs, [0, -2, math.inf], [0, -1, 1]),
        (sb.norm, [0, 0], [0, 0]),
        (sb.std, [3, 3], [0, 0]),
        (sb.var, [2.0**53, 2.0**53 + 2], [-1, 1]),
        (lambda x: sb.norm(x, math.inf, where=x > 1), [1, 0], [0, 0]),
        (sb.max, [1, 0, 1], [0.5, 0, 0.5]),
        (sb.prod, [2, 0, 3], [0, 6, 0]),
        (sb.prod, [2, 0, 0], [0, 0, 0]),
        (lambda x: sb.bincount([], x), [], []),
        (lambda x: sb.bincount(np.uint8([1, 1]), x), [5, 6], [1, 1]),
        (lambda x: sb.tanh(sb.add(x, 1j)), [800], [0]),
        (sb.nansum, [1, math.nan], [1, 0]),
        (lambda x: sb.pow(x, 2), [-3, 0], [-6, 0]),
        (lambda x: sb.pow(x, 0), [0], [0]),
        (lambda y: sb.pow(0, y), [2], [0]),
        (lambda x: sb.logaddexp(x, -math.inf), [-math.inf, 1], [0.5, 1]),
        (lambda x: sb.sqrt(x, where=x > 0), [-1, 0, 4], [0, 0, 0.25]),
    ],
)
def test_slopes_at_special_points(function, values, expected):
    assert gradient(function, values).tolist() == expected


def test_the_second_derivative_of_a_product_with_a_zero():
    hessian = torch.func.hessian(sb.prod)(torch.tensor([2.0, 0, 3]))
    assert hessian.tolist() == [[0, 3, 0], [3, 0, 2], [0, 2, 0]]


def test_the_gradient_of_a_shared_factor_is_rounded_once():
    a, g = (FLOAT32.near(np.random.default_rng(seed).normal(size=(5, 40, 1))) for seed in (0, 1))
    expected = [reductions.exact_dot(a.ravel().tolist(), g.ravel().tolist(), FLOAT32)]
    x, grad = torch.tensor(a, dtype=torch.float32), torch.tensor(g, dtype=torch.float32)
    for function in (sb.matmul, sb.multiply, torch.vmap(sb.matmul, (0, None))):
        weight = torch.ones(1, 1, requires_grad=True)
        function(x, weight).backward(grad)
        assert_bits(weight.grad.numpy()[0], expected, FLOAT32)


def test_a_gradient_has_its_inputs_dtype(format):
    dtype = getattr(torch, format.name)
    obtained = gradient(lambda x: sb.astype(sb.log(x, dtype="float64"), "float16"), [3], dtype)
    assert obtained.dtype == dtype
    assert_bits(format.array(obtained.double().numpy()), [format.round(Fraction(1, 3))], format)


def test_a_real_input_beside_a_complex_one():
    z = uniform((2, 2), torch.complex128)
    for function in (sb.multiply, sb.matmul, sb.vecdot):
        x = uniform((2, 2), torch.float64).requires_grad_()
        assert torch.autograd.gradcheck(lambda x, f=function: f(x, z), x, check_forward_ad=True)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_result_may_be_overwritten_but_not_an_input_that_is_needed(dtype):
    x = torch.zeros(2, dtype=dtype, requires_grad=True)
    middle = sb.exp(x).mul_(3)
    total = sb.sum(middle)
    middle.zero_()
    total.backward()
    assert x.grad.tolist() == [3, 3]
    total = sb.norm(middle := sb.exp(x))
    middle.zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        total.backward()


def test_vmap_over_a_mask_or_indices():
    x = torch.tensor([1.0, 2, 4])
    assert torch.vmap(lambda mask: sb.sum(x, where=mask))(MASK).tolist() == [5, 7]
    counts = torch.vmap(lambda i: sb.bincount(i, x, 2))(MASK.long())
    assert counts.tolist() == [[2, 5], [0, 7]]


def test_the_gradients_are_the_same_under_the_mode():
    def run():
        return gradient(lambda x: sb.logsumexp(sb.matmul(sb.erf(x), MASK.double())), [0.3, -2])

    with sb.torch.reproducible():
        routed = run()
    assert same_bits(routed, run())


def test_without_grad_a_parameter_is_an_ordinary_tensor():
    weight = torch.nn.Parameter(torch.ones(2))
    with torch.no_grad():
        assert not sb.exp(weight).requires_grad
        sb.add(weight, 1, out=weight)
    assert weight.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: sb.exp(x, out=torch.empty(2, 3)), ValueError, "out cannot be used"),
        (lambda x: sb.fft.fft(x, out=torch.empty(2, 3)), ValueError, "out cannot be used"),
        (lambda x: sb.exp(x.detach(), out=x), ValueError, "out requires grad"),
        (lambda x: sb.Accumulator().add(x), ValueError, "this call has no gradient"),
        (lambda x: sb.add(x, [1, 2]), ValueError, "do not broadcast"),
        (lambda x: sb.sum([x, x]), ValueError, "use torch.stack"),
        (lambda x: sb.add(x, "1"), TypeError, "x2 has dtype"),
        (lambda x: sb.max(x, 0, where=MASK[0]), ValueError, "where leaves none"),
        (lambda x: sb.bincount(BINS, x), ValueError, "one axis and one length"),
        (lambda x: sb.add_at(np.ones(3), [0, 1, 1], x[0]), TypeError, "a must be a tensor"),
        (lambda x: sb.add_at(torch.ones(3), [0], x), ValueError, "values has shape"),
        (torch.vmap(lambda row: sb.sum(row, 1)), np.exceptions.AxisError, "axis 1 is out"),
    ],
)
def test_errors(call, error, words):
    with pytest.raises(error, match=words):
        call(torch.ones(2, 3, requires_grad=True))


def test_labels_would_lose_the_gradient():
    series = pytest.importorskip("pandas").Series([1.0])
    with pytest.raises(TypeError, match=r"x2 is a pandas.*convert it to a tensor"):
        sb.add(torch.ones(1, requires_grad=True), series)
