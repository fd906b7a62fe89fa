"""Attention in blocks has the bits of its formula, and never holds all its scores."""

import math

import pytest

import samebits as sb

torch = pytest.importorskip("torch")
attend = torch.nn.functional.scaled_dot_product_attention


@pytest.fixture(autouse=True, params=["exact", "fixed"])
def routed(request, monkeypatch):
    from samebits._program.torch_layer.operations import attention

    monkeypatch.setattr(attention, "_MOST_SCORES_KEPT", 0)
    with sb.torch.reproducible(matmul=request.param):
        torch.manual_seed(0)
        yield


def formula(query, key, value, mask=None, is_causal=False, scale=0.3):
    """As the manual gives it, with each step an operation that autograd differentiates."""
    dtype, wide = query.dtype, torch.promote_types(query.dtype, torch.float32)
    query, key, value = (x.to(wide) for x in (query, key, value))
    scores = (query @ key.mT) * scale
    if is_causal:
        scores = scores.masked_fill(torch.ones(scores.shape[-2:]).triu(1) > 0, -math.inf)
    if mask is not None:
        scores = scores.where(mask, -math.inf) if mask.dtype == torch.bool else scores + mask
    return (torch._safe_softmax(scores, -1) @ value).to(dtype)


def check(query, key, value, mask=None, is_causal=False, grad=None):
    leaves = list(dict.fromkeys(x.requires_grad_() for x in (query, key, value)))
    if grad is None:
        grad = torch.randn(*query.shape[:-1], value.shape[-1]).to(query.dtype)

    def bits(function):
        result = function(query, key, value, mask, is_causal=is_causal, scale=0.3)
        with torch.inference_mode():
            again = function(query, key, value, mask, is_causal=is_causal, scale=0.3)
        results = result.detach(), again, *torch.autograd.grad(result, leaves, grad)
        return result.grad_fn, list(map(sb.fingerprint, results))

    (node, ours), (_, expected) = bits(attend), bits(formula)
    assert "InBlocks" in node.name() + node.next_functions[0][0].name()
    assert ours == expected


def normal(rows, columns, dtype=torch.float32, batch=(1, 1)):
    return [torch.randn(*batch, n, 6, dtype=dtype) for n in (rows, columns, columns)]


@pytest.mark.parametrize("name", ["float64", "float32", "bfloat16"])
@pytest.mark.parametrize("is_causal", [False, True])
@pytest.mark.parametrize(("rows", "columns"), [(530, 530), (140, 400), (300, 130), (1, 9)])
def test_the_bits_are_the_formulas(name, is_causal, rows, columns):
    check(*normal(rows, columns, getattr(torch, name)), is_causal=is_causal)


@pytest.mark.parametrize("shape", [(150, 200), (2, 1, 1, 200), (1, 3, 150, 200)])
@pytest.mark.parametrize("is_flags", [False, True])
def test_masks_and_several_matrices(monkeypatch, shape, is_flags):
    from samebits._program.torch_layer.operations import attention_blocks

    monkeypatch.setitem(attention_blocks._BLOCKS, "cpu", (128, 3 * 128 * 200))
    flags = torch.rand(shape) < 0.7
    flags[..., 0, :] &= shape[-2] == 1  # that row sees nothing
    mask = flags if is_flags else torch.randn(shape).where(flags, -math.inf)
    check(*normal(150, 200, batch=(2, 3)), mask)
    check(*normal(150, 200, batch=(2, 3)), mask, is_causal=True)


@pytest.mark.parametrize("role", range(4))
@pytest.mark.parametrize("value", [math.nan, math.inf, 3e38])
def test_a_special_value_in_the_future_has_its_effect(role, value):
    tensors = [*normal(300, 300), torch.randn(1, 1, 300, 6)]
    tensors[role][..., 290 if role in (1, 2) else 3, 1] = value
    check(*tensors[:3], is_causal=True, grad=tensors[3])


def test_a_zero_from_the_future_decides_a_sign():
    query, key, value = normal(400, 400)
    grad = torch.randn_like(value)
    value[..., :200, 0], key[..., :200, :], grad[..., 200:, 2] = -0.0, -1.0, -0.0
    check(query, key, value, is_causal=True, grad=grad)


@pytest.mark.parametrize("name", ["float64", "float32"])
def test_scores_far_apart_in_size(name):
    """Their differences are inexact in float64, so softmax's correction counts."""
    query, key, value = normal(140, 140, getattr(torch, name))
    check(query * 30, key * (torch.arange(140)[:, None] % 7 * -9).exp2(), value)


def test_one_tensor_in_every_role():
    x = torch.randn(1, 2, 140, 6)
    check(x, x, x, is_causal=True)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # from PyTorch's forward mode
def test_second_derivatives_and_batched_gradients():
    x = torch.randn(1, 1, 3, 2, dtype=torch.float64, requires_grad=True)

    def function(x):
        return attend(x, x * 2, x.sin(), is_causal=True)

    assert torch.autograd.gradcheck(function, x, check_batched_grad=True, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(function, x)


def test_no_tensor_holds_all_the_scores(monkeypatch):
    from samebits._program.torch_layer import bridge

    sizes, compute = [], bridge.compute

    def noting(function, out, *args, **kwargs):
        sizes.append(out.numel())
        return compute(function, out, *args, **kwargs)

    monkeypatch.setattr(bridge, "compute", noting)
    for length in (300, 600):
        sizes.clear()
        x = torch.randn(1, 1, length, 4, requires_grad=True)
        attend(x, x, x, is_causal=True).sum().backward()
        assert max(sizes) == 128 * length
