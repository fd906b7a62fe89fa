"""Tensors that are made from Python's values, before the mode sees them."""

import numpy as np
import pytest

import samebits as sb

torch = pytest.importorskip("torch")

# Their sum is 1, which additions in float32 lose.
CANCELLING = [2.0**60, 2.0**30, 1.0, -(2.0**30), -(2.0**60)]


@pytest.fixture
def routed():
    with sb.torch.reproducible():
        yield


class Marked(torch.Tensor):
    pass


class Labelled(torch.Tensor):
    def __new__(cls, data, label):
        return super().__new__(cls, data)

    def __init__(self, data, label):
        self.label = label


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        (Marked, lambda: Marked(CANCELLING)),
        (Marked, lambda: Marked(np.array(CANCELLING))),
        (Marked, lambda: Marked(torch.tensor(CANCELLING))),
        (Marked, lambda: Marked(5).copy_(torch.tensor(CANCELLING))),
        (Marked, lambda: torch.tensor(CANCELLING).as_subclass(Marked)),
        (Marked, lambda: torch.Tensor._make_subclass(Marked, torch.tensor(CANCELLING))),
        (Labelled, lambda: Labelled(CANCELLING, "metres")),
    ],
)
def test_instances_of_a_subclass(routed, kind, make):
    x = make()
    assert (type(x), type(x.sum()), x.sum()) == (kind, kind, 1)


def test_a_subclass_keeps_the_gradient_of_the_tensor_that_it_wraps(routed):
    x = torch.ones(2, requires_grad=True)
    (Marked(x * 3) * 2).sum().backward()
    assert x.grad.tolist() == [6, 6]


@pytest.mark.parametrize(("name", "precision"), [("float16", 11), ("bfloat16", 8)])
def test_pythons_numbers_are_rounded_once_to_16_bits(routed, name, precision):
    dtype, above_a_tie = getattr(torch, name), 1 + 2.0**-precision + 2.0**-40
    x = torch.zeros(3, dtype=dtype)
    x[0], x[1:2], x[torch.tensor([2])] = above_a_tie, above_a_tie, above_a_tie
    results = [
        *x,
        torch.tensor(above_a_tie, dtype=dtype),
        torch.tensor(data=[[above_a_tie]], dtype=dtype, requires_grad=True),
        torch.tensor(np.array([above_a_tie]), dtype=dtype),
        torch.tensor(np.float64(above_a_tie), dtype=dtype),
        torch.as_tensor((above_a_tie,), dtype=dtype),
        torch.asarray([above_a_tie], dtype=dtype),
        x.new_tensor([above_a_tie]),
    ]
    assert [result.item() for result in results] == [1 + 2.0 ** (1 - precision)] * len(results)
    assert torch.tensor([2**30 + 2**22 + 1], dtype=torch.bfloat16).item() == 2**30 + 2**23
    with torch.device("meta"):
        assert torch.tensor([above_a_tie], dtype=dtype).is_meta


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("transform", ["grad", "jacfwd"])
def test_they_are_rounded_once_under_a_transform(routed, transform):
    def scaled(x):
        return (x * torch.tensor([1 + 2.0**-8 + 2.0**-40], dtype=x.dtype)).sum()

    slope = getattr(torch.func, transform)(scaled)(torch.ones(1, dtype=torch.bfloat16))
    assert slope.item() == 1 + 2.0**-7


def test_a_subclass_sees_an_assignment_as_it_does_in_pytorch(routed):
    names = []

    class Watched(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            names.append(function.__name__)
            return super().__torch_function__(function, types, args, kwargs)

    x = torch.zeros(1, dtype=torch.bfloat16)
    x.as_subclass(Watched)[0] = 1 + 2.0**-8 + 2.0**-40
    assert (names, x.item()) == (["__setitem__"], 1 + 2.0**-7)


def test_outside_a_block_constructors_are_pytorchs():
    with sb.torch.reproducible():
        pass
    x = torch.tensor([1 + 2.0**-8 + 2.0**-40] * 2, dtype=torch.bfloat16)
    x[1] = 1 + 2.0**-8 + 2.0**-40
    assert x.tolist() == [1, 1]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pytorch_still_knows_its_constructor(routed):
    def pair():
        return torch.tensor([1.0, 2.0])

    assert torch.jit.script(pair)().tolist() == [1, 2]
