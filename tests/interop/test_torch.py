"""PyTorch tensors on the CPU."""

import numpy as np
import pytest

import samebits as sb
from conformance.oracle import functions, reductions
from support import assert_bits


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_tensors_go_in_and_come_out(torch, format):
    dtype = getattr(torch, format.name)
    values = format.near(np.random.default_rng(0).normal(size=(30, 40)))
    x = torch.from_numpy(values).to(dtype).T

    def check(tensor, expected):
        assert tensor.dtype == dtype
        assert_bits(format.array(tensor.double().numpy()), expected, format)

    exponentials = functions.rounded("exp", format, values.ravel()).reshape(30, 40).T
    check(sb.exp(x), exponentials)
    check(sb.norm(x, dtype=dtype), reductions.norm_2(values.ravel().tolist(), format))
    assert sb.exp(x, out=x) is x
    check(x, exponentials)


def test_a_lazily_negated_tensor(torch):
    x = torch.tensor([1 + 2j, 3 + 4j]).conj().imag
    assert x.is_neg()
    assert sb.sum(x).item() == -6
    with pytest.raises(ValueError, match="out is a negated view"):
        sb.exp(x, out=x)


def test_autograd_notices_a_write(torch):
    weight, x = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (weight * x).sum()
    sb.exp(x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_tensors_that_cannot_be_used(torch):
    with pytest.raises(TypeError, match="x is a tensor on meta"):
        sb.sum(torch.ones(2, device="meta"))
    with pytest.raises(TypeError, match="x is a tensor that samebits cannot read"):
        sb.sum(torch.ones(2).to_sparse())
