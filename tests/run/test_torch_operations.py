"""What the PyTorch layer computes: the oracle's bits, and PyTorch's values within rounding."""

import collections
import copy
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import samebits as sb
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import functions, reductions
from support import assert_bits

torch = pytest.importorskip("torch")
nn, functional = torch.nn, torch.nn.functional


@pytest.fixture
def routed():
    torch.manual_seed(0)
    with sb.torch.reproducible():
        yield


def tensor_of(values, format):
    return torch.from_numpy(np.array(values, float)).to(getattr(torch, format.name))


def check(tensor, expected, format):
    assert tensor.dtype == getattr(torch, format.name)
    assert_bits(format.array(tensor.detach().double().numpy()), expected, format)


def normal(format, *shape, seed=0):
    return format.near(np.random.default_rng(seed).normal(size=shape))


def dots(a, b, format):
    return [[reductions.exact_dot(list(row), list(column), format) for column in b.T] for row in a]


@pytest.mark.parametrize("name", ["exp", "log", "sqrt", "rsqrt", "sin", "tanh", "sigmoid", "erf"])
def test_functions_are_correctly_rounded(routed, name, format):
    values = np.abs(normal(format, 200))
    expected, x = functions.rounded(name, format, values), tensor_of(values, format)
    check(getattr(torch, name)(x), expected, format)
    check(getattr(torch, name)(x, out=x.new_empty(0)), expected, format)
    check(getattr(x, f"{name}_")(), expected, format)


def test_sums_and_products_are_exact(routed, format):
    a, b = normal(format, 4, 300), normal(format, 300, 3, seed=1)
    x, y = tensor_of(a, format), tensor_of(b, format)
    check(x @ y, dots(a, b, format), format)
    check(x.sum(1), dots(a, np.ones((300, 1)), format) @ np.ones(1), format)
    check(x.norm(), reductions.norm_2(a.ravel().tolist(), format), format)
    bins = x.new_zeros(4, 1).index_add(1, torch.zeros(300, dtype=torch.int64), x)
    check(bins, dots(a, np.ones((300, 1)), format), format)


def test_add_with_alpha_rounds_once(routed):
    a, b = normal(FLOAT32, 2, 500)
    alpha = FLOAT32.near(np.full(500, 0.3))
    result = torch.add(tensor_of(a, FLOAT32), tensor_of(b, FLOAT32), alpha=0.3)
    check(result, functions.rounded("fma", FLOAT32, b, alpha, a), FLOAT32)


def test_each_output_and_gradient_of_a_convolution_is_rounded_once(routed):
    """With 20-bit integers, the float64 convolution is exact."""
    x, w = (torch.randint(-(2**20), 2**20, s).double() for s in ((2, 4, 9, 8), (6, 2, 3, 2)))
    grad = torch.randint(-(2**20), 2**20, (2, 6, 5, 3)).double()

    def run(dtype):
        leaves = [t.to(dtype, copy=True).requires_grad_() for t in (x, w)]
        y = functional.conv2d(*leaves, None, (2, 3), 1, (1, 2), 2)
        return y, *torch.autograd.grad(y, leaves, grad.to(dtype))

    with torch.utils._python_dispatch._disable_current_modes():
        exact = run(torch.float64)
    for ours, theirs in zip(run(torch.float32), exact, strict=True):
        check(ours, FLOAT32.near(theirs.detach().numpy()), FLOAT32)


def test_the_method_of_products():
    a = torch.tensor([[2.0**24, 1, 1]])
    with sb.torch.reproducible(matmul="fixed"):
        assert (a @ torch.ones(3, 1)).item() == 2**24
        with sb.torch.reproducible(matmul="exact"):
            assert (a @ torch.ones(3, 1)).item() == 2**24 + 2
        with sb.torch.reproducible():
            assert functional.conv1d(a[None], torch.ones(1, 1, 3)).item() == 2**24
    with pytest.raises(ValueError, match="matmul must be"), sb.torch.reproducible(matmul="fast"):
        pass


@pytest.mark.parametrize(("name", "precision"), [("float16", 11), ("bfloat16", 8)])
def test_a_double_is_rounded_once_to_16_bits(routed, name, precision):
    dtype, above_a_tie = getattr(torch, name), 1 + 2.0**-precision + 2.0**-40
    wide = torch.tensor([above_a_tie], dtype=torch.float64)
    results = [
        wide.to(dtype),
        torch.empty(1, dtype=dtype).copy_(wide),
        torch.full((1,), above_a_tie, dtype=dtype),
        torch.empty(1, dtype=dtype).fill_(above_a_tie),
        torch.linspace(above_a_tie, 2, 1, dtype=dtype),
    ]
    assert [result.item() for result in results] == [1 + 2.0 ** (1 - precision)] * 5


def test_a_scalar_may_be_too_large_for_16_bits(routed):
    assert (torch.tensor([2.0**-10], dtype=torch.float16) * 2.0**20).item() == 1024


def test_ranges_round_each_value_once(routed):
    expected = FLOAT32.near([float(Fraction(0.1) * i + Fraction(0.3)) for i in range(97)])
    check(torch.arange(0.3, 9.95, 0.1), expected, FLOAT32)
    assert torch.linspace(0.1, 0.7, 9, dtype=torch.float64)[[0, -1]].tolist() == [0.1, 0.7]


def test_zeros_and_nans_do_not_depend_on_their_place(routed):
    zeros, nans = torch.zeros(37), torch.full((37,), -1, dtype=torch.int32).view(torch.float32)
    assert not torch.maximum(-zeros, zeros).signbit().any()
    assert not torch.maximum(zeros, -zeros).signbit().any()
    assert torch.minimum(zeros, -zeros).signbit().all()
    assert not (-zeros).relu().signbit().any()
    for result in (-nans, nans.abs(), nans.floor(), nans + 1, nans.clamp(0, 1), zeros / zeros):
        assert result.view(torch.int32).tolist() == [0x7FC00000] * 37


@pytest.mark.parametrize("name", ["float32", "int64"])
def test_ties_keep_their_order(routed, name):
    x = (torch.arange(500) % 3).to(getattr(torch, name))
    assert x.argsort().tolist() == sorted(range(500), key=lambda i: i % 3)
    assert x.topk(20).indices.tolist() == list(range(2, 60, 3))
    assert x.kthvalue(3).indices == 6


def test_the_last_of_several_writes_wins(routed):
    count = 200_000
    x = torch.zeros(2).index_put_((torch.arange(count) % 2,), torch.arange(count).float())
    assert x.tolist() == [count - 2, count - 1]
    assert not torch.are_deterministic_algorithms_enabled()


def test_erfinv_is_accurate_in_the_tails(routed):
    special = pytest.importorskip("scipy.special")
    x = np.concatenate([np.linspace(-1, 1, 201), 1 - 0.5 ** np.arange(53), [1e-300]])
    np.testing.assert_allclose(torch.from_numpy(x).erfinv().numpy(), special.erfinv(x), rtol=2e-15)


@pytest.mark.parametrize(
    "write",
    [
        lambda x, i: x.index_put_((i,), x, True),
        lambda x, i: x.put_(i, x),
        lambda x, i: x[:1].expand(3).put_(i, x.clone(), True),
        lambda x, i: x.scatter_(0, i, 2.0, reduce="subtract"),
    ],
)
def test_writes_through_indices_raise_pytorchs_errors(write):
    with pytest.raises(RuntimeError) as theirs:
        write(torch.ones(3), torch.arange(3))
    with sb.torch.reproducible(), pytest.raises(RuntimeError) as ours:
        write(torch.ones(3), torch.arange(3))
    assert str(ours.value) == str(theirs.value)


def test_complex_values_are_summed_into_places_part_by_part(routed):
    terms = torch.tensor([2.0**60, 1 + 3j, -(2.0**60), 2.0**60 * 1j, -(2.0**60) * 1j])
    places, start = torch.zeros(5, dtype=torch.int64), terms.new_full((1,), 1j)
    assert start.index_put((places,), terms, True).item() == 1 + 4j
    assert start.conj().index_put((places,), terms.conj(), True).item() == 1 - 4j


@pytest.mark.filterwarnings("ignore:index_reduce")
def test_scattered_factors_pair_up_as_in_the_tree(routed):
    factors, start = normal(FLOAT64, 60), normal(FLOAT64, 4, seed=1)
    places = np.random.default_rng(2).integers(3, size=60)
    result = tensor_of(start, FLOAT64).index_reduce(
        0, torch.from_numpy(places), tensor_of(factors, FLOAT64), "prod"
    )

    def tree(x):
        middle = 1 << (len(x) - 1).bit_length() >> 1
        return tree(x[:middle]) * tree(x[middle:]) if len(x) > 1 else math.prod(x)

    check(result, [tree(factors[places == i]) * start[i] for i in range(4)], FLOAT64)


def test_the_mode_is_the_least_of_the_commonest_values(routed):
    found = torch.tensor([[3, 1, 3, 2, 1, 2], [5, 4, 5, 5, 4, 0]]).mode()
    assert (found.values.tolist(), found.indices.tolist()) == ([1, 5], [4, 3])


def test_a_histogram_sums_its_weights_exactly(routed, format):
    x, weights = normal(format, 2, 500)
    totals, edges = torch.histogram(
        tensor_of(x, format), 4, range=(-1, 1), weight=tensor_of(weights, format)
    )
    check(edges, [-1, -0.5, 0, 0.5, 1], format)
    bins = np.where(x == 1, 3, np.digitize(x, [-1, -0.5, 0, 0.5, 1]) - 1)
    check(
        totals, [reductions.exact_sum(list(weights[bins == i]), format) for i in range(4)], format
    )


def test_a_count_does_not_stall_in_16_bits(routed):
    x = torch.tensor([0, 1, math.nan, 3], dtype=torch.bfloat16).repeat(1024)
    assert x.histc(3, 0, 2).tolist() == [1024, 1024, 0]
    assert x[[0, 1, 3, 3]].histc(3).tolist() == [1, 1, 2]
    with pytest.raises(RuntimeError, match="is not finite"):
        x[:4].histc(3)


def ctc(scores, targets, frames, lengths, **options):
    scores = scores.clone().requires_grad_()
    losses = functional.ctc_loss(
        scores.log_softmax(2), targets, frames, lengths, reduction="none", **options
    )
    return losses, torch.autograd.grad(losses, scores, torch.arange(len(losses)) + 1.0)


def test_the_ctc_loss_counts_every_alignment(routed):
    """With equal chances, a target's probability is its share of all paths."""
    targets = [[], [1], [1, 1], [1, 2, 1], [2, 2, 2], [2, 2, 2, 2]]
    spelt = collections.Counter(
        tuple(label for label, _ in itertools.groupby(path) if label)
        for path in itertools.product(range(3), repeat=5)
    )
    losses, _ = ctc(
        torch.zeros(5, len(targets), 3, dtype=torch.float64),
        torch.tensor([label for target in targets for label in target]),
        [5] * len(targets),
        list(map(len, targets)),
    )
    counts = (-losses).exp() * 3**5
    assert counts.tolist() == pytest.approx([spelt[tuple(t)] for t in targets], rel=1e-14)


@pytest.mark.parametrize("zero_infinity", [False, True])
def test_the_ctc_loss_agrees_with_pytorchs_on_ragged_batches(zero_infinity):
    torch.manual_seed(0)
    scores = torch.randn(9, 6, 4, dtype=torch.float64)
    for lengths in ([3, 0, 4, 1, 0, 2], [1, 1, 1, 2, 1, 0]):  # one shape, but other results' shapes
        frames, lengths = torch.tensor([9, 4, 3, 1, 0, 0]), torch.tensor(lengths)
        targets = torch.randint(3, (6, 5)).masked_fill(torch.arange(5) >= lengths[:, None], -100)
        expected = ctc(scores, targets, frames, lengths, blank=3, zero_infinity=zero_infinity)
        with sb.torch.reproducible():
            obtained = ctc(scores, targets, frames, lengths, blank=3, zero_infinity=zero_infinity)
        torch.testing.assert_close(obtained, expected, rtol=1e-12, atol=1e-13, equal_nan=True)


def trained(optimizer, **options):
    torch.manual_seed(1)
    model = nn.Sequential(nn.Linear(5, 7), nn.Tanh(), nn.Linear(7, 2)).double()
    for parameter in model.parameters():
        parameter.data = torch.arange(parameter.numel()).double().sin().view(parameter.shape)
    stepper = getattr(torch.optim, optimizer)(model.parameters(), lr=0.05, **options)
    for _ in range(3):
        stepper.zero_grad()
        model(torch.arange(20).double().view(4, 5) / 20).square().sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5, foreach=options.get("foreach"))
        stepper.step()
    return nn.utils.parameters_to_vector(model.parameters()).detach()


@pytest.mark.parametrize(
    ("optimizer", "options"),
    [
        ("SGD", {"momentum": 0.9, "nesterov": True, "weight_decay": 0.1}),
        ("SGD", {"momentum": 0.5, "dampening": 0.2, "maximize": True}),
        ("Adam", {"weight_decay": 0.1, "maximize": True}),
        ("AdamW", {"amsgrad": True}),
        ("Adagrad", {"lr_decay": 0.1, "weight_decay": 0.1}),
        *((name, {}) for name in ("RMSprop", "Adadelta", "Adamax", "NAdam", "RAdam", "Rprop")),
    ],
)
def test_optimizers(optimizer, options):
    kinds = ["foreach", *["fused"] * bool(options)]
    with sb.torch.reproducible():
        plain = trained(optimizer, **options)
        others = {kind: trained(optimizer, **options, **{kind: True}) for kind in kinds}
    torch.testing.assert_close(plain, trained(optimizer, **options), rtol=1e-6, atol=0)
    for other in others.values():
        torch.testing.assert_close(other, plain, rtol=1e-6, atol=0)
    if optimizer in ("SGD", "Adam", "AdamW"):
        assert all(torch.equal(other, plain) for other in others.values())


def packed(module, x):
    sequences = nn.utils.rnn.pack_padded_sequence(x, [2, 5, 4], enforce_sorted=False)
    output, state = module(sequences)
    return nn.utils.rnn.pad_packed_sequence(output)[0], state


def attention(_, x):
    mask = torch.arange(15).view(5, 3).T[:, None] % 4 > 0
    mask[0] = False
    query, key = x.transpose(0, 1), x.transpose(0, 1).cos()
    attend = functional.scaled_dot_product_attention
    shared = attend(torch.stack([query, key], 1), *[key[:, None]] * 2, enable_gqa=True, scale=0.3)
    return attend(query, key, key, mask), attend(query, key, query, is_causal=True), shared


MODULES = {
    "lstm": (lambda: nn.LSTM(4, 6, 2, bidirectional=True, proj_size=2, batch_first=True), None),
    "packed lstm": (lambda: nn.LSTM(4, 6, 2, bidirectional=True), packed),
    "gru": (lambda: nn.GRU(4, 6, 2, bias=False), packed),
    "rnn": (lambda: nn.RNN(4, 6, nonlinearity="relu"), None),
    "cell": (lambda: nn.LSTMCell(4, 6), lambda cell, x: cell(x[0])),
    "attention": (nn.Identity, attention),
    "heads": (lambda: nn.MultiheadAttention(4, 2), lambda heads, x: heads(x, x, x)),
    "encoder": (lambda: nn.TransformerEncoderLayer(4, 2, 8, 0.0, batch_first=True), None),
    "batch norm": (lambda: nn.BatchNorm1d(3, momentum=0.3), None),
    "weight norm": (lambda: nn.utils.parametrizations.weight_norm(nn.Linear(4, 2)), None),
    "spectral norm": (lambda: nn.utils.parametrizations.spectral_norm(nn.Linear(4, 2)), None),
}


@pytest.mark.parametrize("name", MODULES)
def test_modules_agree_with_pytorchs(name):
    make, call = MODULES[name]
    torch.manual_seed(0)
    original, x = make().double(), torch.randn(5, 3, 4, dtype=torch.float64, requires_grad=True)

    def run(module):
        forward = (lambda: call(module, x)) if call else lambda: module(x)
        results = torch.utils._pytree.tree_leaves(forward())
        loss = sum(result.sin().sum() for result in results)
        grads = torch.autograd.grad(loss, [x, *module.parameters()])
        with torch.inference_mode():
            module.eval()
            return results, grads, module.state_dict(), forward()

    expected = run(copy.deepcopy(original))
    with sb.torch.reproducible():
        obtained = run(original)
    torch.testing.assert_close(obtained, expected, rtol=1e-10, atol=1e-12)


def test_a_transformer_gives_the_same_bits_in_every_grad_mode(routed):
    layer = nn.TransformerEncoderLayer(8, 2, 16, 0.0, batch_first=True)
    model, x = nn.TransformerEncoder(layer, 1), torch.randn(2, 5, 8)
    mask = torch.arange(5) > torch.tensor([[2], [4]])
    expected = model(x, src_key_padding_mask=mask)
    for block in (torch.no_grad, torch.inference_mode):
        with block():
            assert torch.equal(model.eval()(x, src_key_padding_mask=mask), expected)


DRAWS = {
    "rand": (lambda x: torch.rand(x.shape), lambda t: t),
    "uniform": (lambda x: x.uniform_(-1, 3), lambda t: (t + 1) / 4),
    "randn": (torch.randn_like, lambda t: math.erfc(-t / 2**0.5) / 2),
    "normal": (lambda x: torch.normal(x + 1, 2), lambda t: math.erfc((1 - t) / 8**0.5) / 2),
    "exponential": (lambda x: x.exponential_(2), lambda t: 1 - math.exp(-2 * t)),
    "cauchy": (lambda x: x.cauchy_(0, 2), lambda t: 0.5 + math.atan(t / 2) / math.pi),
    "log_normal": (lambda x: x.log_normal_(0, 1), lambda t: math.erfc(-math.log(t) / 2**0.5) / 2),
    "geometric": (lambda x: x.geometric_(0.3), lambda t: 1 - 0.7 ** math.floor(t)),
    "bernoulli": (lambda x: torch.bernoulli(x + 0.2), lambda t: 0.8 if t < 1 else 1),
    "rrelu": (lambda x: -functional.rrelu(x - 1, 0, 4, True), lambda t: t / 4),
    "dropout": (lambda x: functional.dropout(x + 1, 0.2), lambda t: 0.2 if t < 1.25 else 1),
    "multinomial": (
        lambda x: torch.tensor([1.0, 0, 3]).multinomial(len(x), True),
        lambda t: 0.25 if t < 2 else 1,
    ),
    "first of a sample": (
        lambda x: torch.tensor([1.0, 0, 3]).expand(len(x), 3).multinomial(2)[:, 0],
        lambda t: 0.25 if t < 2 else 1,
    ),
}


@pytest.mark.parametrize("name", DRAWS)
def test_random_values_have_their_distribution_and_follow_the_generator(routed, name):
    (draw, distribution), count = DRAWS[name], 20_000
    state = torch.get_rng_state()
    values = draw(torch.zeros(count))
    for t in (0.1, 0.6, 1.0) if name == "rand" else (0.1, 0.6, 1.0, 2.5):
        assert abs((values <= t).sum().item() / count - distribution(t)) < 2 / count**0.5
    assert not torch.equal(draw(torch.zeros(count)), values)
    torch.set_rng_state(state)
    assert torch.equal(draw(torch.zeros(count)), values)


def test_a_generator_argument_leaves_the_default_one_alone(routed):
    state = torch.get_rng_state()
    values = torch.empty(7, 13).T.normal_(generator=torch.Generator().manual_seed(0))
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.equal(torch.randn(13, 7), values)


def test_uniform_values_stay_below_the_upper_end(routed):
    assert torch.empty(20_000, dtype=torch.bfloat16).uniform_(1, 2).max() < 2


def test_random_integers_are_pytorchs_own():
    def draw():
        torch.manual_seed(4)
        return torch.randperm(50).tolist(), torch.randint(9, (50,)).tolist()

    with sb.torch.reproducible():
        ours = draw()
    assert ours == draw()


def test_checkpointing_repeats_the_dropout(routed):
    def gradient(wrap):
        torch.manual_seed(2)
        x = torch.randn(50, requires_grad=True)
        return torch.autograd.grad(wrap(lambda x: functional.dropout(x).sin(), x).sum(), x)[0]

    def saving(function, x):
        return torch.utils.checkpoint.checkpoint(function, x, use_reentrant=False)

    assert torch.equal(gradient(saving), gradient(lambda function, x: function(x)))
