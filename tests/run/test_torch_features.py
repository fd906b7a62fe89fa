"""What works in PyTorch works under the mode: compilers, subclasses and custom operators."""

import collections

import pytest

import samebits as sb
from samebits._program import watch

torch = pytest.importorskip("torch")
nn, functional = torch.nn, torch.nn.functional

pytestmark = [
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),  # from the compilers' own modules
    pytest.mark.filterwarnings("ignore::FutureWarning"),
]

# Their sum is 1, which additions in float32 lose.
CANCELLING = [2.0**60, 2.0**30, 1.0, -(2.0**30), -(2.0**60)]


@pytest.fixture(autouse=True)
def gaps(monkeypatch):
    monkeypatch.setattr(watch, "gaps", collections.Counter())


@pytest.fixture
def routed():
    torch.manual_seed(0)
    with sb.torch.reproducible():
        yield


@pytest.mark.slow
@pytest.mark.parametrize("fullgraph", [False, True])
def test_a_compiled_function_runs_as_it_is_and_is_still_compiled_outside(fullgraph):
    graphs = []

    def backend(graph, _):
        graphs.append(graph)
        return lambda x: (torch.tensor(-1.0),)

    compiled = torch.compile(lambda x: (x * 2).sum(), backend=backend, fullgraph=fullgraph)
    x = torch.tensor(CANCELLING)
    for count in (0, 1):
        with sb.torch.reproducible():
            assert compiled(x) == 2
        assert len(graphs) == count
        assert compiled(x) == -1


@pytest.mark.slow
def test_cond_takes_one_branch_and_differentiates_what_it_captures(routed):
    x, weight = torch.tensor(CANCELLING), torch.tensor(3.0, requires_grad=True)

    def choose(flag, x):
        return torch.cond(flag, lambda x: (x * weight).sum(), lambda x: x.sum() - weight, (x,))

    for flag, value, slope in ((True, 3, 1), (False, -2, -1)):
        result = choose(torch.tensor(flag), x)
        assert (result, *torch.autograd.grad(result, weight)) == (value, slope)
    assert torch.vmap(choose, (0, None))(torch.tensor([True, False]), x).tolist() == [3, -2]


@pytest.mark.slow
def test_loops_run_under_the_mode(routed):
    from torch._higher_order_ops import associative_scan, map, scan

    rows = torch.tensor([CANCELLING] * 3, requires_grad=True)
    start = torch.tensor(0), torch.tensor(0.0)
    _, total = torch.while_loop(lambda i, _: i < 3, lambda i, s: (i + 1, s + rows[0].sum()), start)
    last, totals = scan(lambda s, row: (s + row.sum(), s.clone()), start[1], rows)
    sums = map(lambda row: row.sum(), rows)
    assert (total, last, totals.tolist(), sums.tolist()) == (3, 3, [0, 1, 2], [1] * 3)
    assert associative_scan(torch.add, sums, 0, combine_mode="generic").tolist() == [1, 2, 3]
    (grad,) = torch.autograd.grad(total + totals.sum() + sums.sum(), rows)
    assert grad[:, 0].tolist() == [6, 2, 1]


def test_any_other_operator_on_functions_is_a_gap(routed):
    from torch._higher_order_ops.out_dtype import out_dtype

    with pytest.raises(watch.UncoveredError, match="out_dtype on float32"):
        out_dtype(torch.ops.aten.mul.Tensor, torch.float64, torch.ones(2), torch.ones(2))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:flex_attention called without")
def test_flex_attention_has_the_bits_of_attention(routed):
    from torch.nn.attention.flex_attention import create_block_mask, flex_attention

    query, key, value = torch.randn(3, 2, 2, 20, 8)
    bias = torch.randn(2, 20, 20)
    causal = create_block_mask(lambda b, h, i, j: i >= j, None, None, 20, 20, device="cpu")
    mask = bias.masked_fill(torch.ones(20, 20, dtype=torch.bool).triu(1), -torch.inf)
    expected = functional.scaled_dot_product_attention(query, key, value, mask)
    for attend in (flex_attention, torch.compile(flex_attention, fullgraph=True)):
        result = attend(query, key, value, lambda s, b, h, i, j: s + bias[h, i, j], causal)
        assert torch.equal(result, expected)


class Exported(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)

    def forward(self, x):
        y = self.linear(x * torch.tensor(2.0).sqrt()) + torch.arange(4.0)
        y = functional.scaled_dot_product_attention(y, y, y, is_causal=True)
        return torch.cond(y.sum() > 0, lambda y: self.linear(y), lambda y: y.cos(), (y,))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The .grad attribute")  # Dynamo reads it, in cond
@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_model_has_the_models_bits(routed, strict):
    model, x = Exported(), torch.randn(2, 3, 4)
    expected = model(x)
    batch = {0: torch.export.Dim.AUTO}
    program = torch.export.export(model, (x,), dynamic_shapes=[batch], strict=strict)
    assert torch.equal(program.module()(x), expected)
    assert torch.equal(program.module()(x.repeat(2, 1, 1))[2:], expected)
    if not strict:
        torch.testing.assert_close(program.run_decompositions().module()(x), expected)


@pytest.mark.slow
def test_a_graph_that_is_traced_has_operations_and_not_their_steps(routed):
    from torch.fx.experimental.proxy_tensor import make_fx

    x = torch.tensor(CANCELLING)
    assert make_fx(lambda x: x.sum(), tracing_mode="fake")(x * 0)(x) == 1
    with pytest.raises(watch.UncoveredError, match="traced with real tensors"):
        make_fx(lambda x: x.sum())(x)
    with sb.allow():
        graph = make_fx(lambda x: x.sum())(x * 0)
    assert graph(x) == 1


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning")
def test_torchscript_traces_sizes(routed):
    model, x = nn.TransformerEncoderLayer(8, 2, 16, 0.0).eval(), torch.randn(3, 2, 8)
    assert torch.equal(torch.jit.trace(model, x, check_trace=False)(x * 2), model(x * 2))


def test_a_subclass_that_dispatches_for_itself(routed):
    from torch.testing._internal.two_tensor import TwoTensor

    x = TwoTensor(torch.tensor(CANCELLING), torch.tensor(CANCELLING) * 2)
    assert (x.sum().a, x.sum().b) == (1, 2)
    rows = TwoTensor(torch.randn(1, 2, 3, 4), torch.randn(1, 2, 3, 4))
    attend = functional.scaled_dot_product_attention
    assert torch.equal(attend(rows, rows, rows).b, attend(rows.b, rows.b, rows.b))


def test_attention_under_function_transforms(routed):
    x, mask = torch.randn(3, 2, 2, 5, 4), torch.randn(3, 5, 5)

    def attend(x, mask):
        return functional.scaled_dot_product_attention(x, x.sin(), x.cos(), mask)

    def loss(x, mask):
        return attend(x, mask).square().sum()

    def gradient(x, mask):
        x = x.clone().requires_grad_()
        return torch.autograd.grad(loss(x, mask), x)[0]

    each = torch.stack(list(map(gradient, x, mask)))
    assert torch.equal(torch.vmap(attend)(x, mask), torch.stack(list(map(attend, x, mask))))
    assert torch.equal(torch.func.grad(loss)(x[0], mask[0]), each[0])
    assert torch.equal(torch.vmap(torch.func.grad(loss))(x, mask), each)
    assert torch.equal(torch.func.grad(lambda x: torch.vmap(loss)(x, mask).sum())(x), each)
    with torch.autocast("cpu"):
        assert torch.equal(torch.vmap(attend)(x, mask)[0], attend(x[0], mask[0]))
    _, slope = torch.func.jvp(lambda x: loss(x, mask[0]), (x[0],), (x[1],))
    torch.testing.assert_close(slope, (each[0] * x[1]).sum())


def custom_total(name):
    @torch.library.custom_op(f"samebits_tests::{name}", mutates_args=())
    def total(x: torch.Tensor, is_wild: bool = False) -> torch.Tensor:
        return (torch.special.airy_ai(x) if is_wild else x.float()).sum().to(x.dtype)

    total.register_autograd(lambda _, grad: (grad.expand(5), None))
    return total


def test_a_custom_operator_is_a_gap_until_it_is_declared_covered(routed):
    total, x = custom_total("declared"), torch.tensor(CANCELLING, requires_grad=True)
    for values in (x, x.long()):  # integers may be floating-point numbers inside
        with pytest.raises(watch.UncoveredError, match=r"samebits_tests\.declared"):
            total(values)
    assert sb.torch.declare_covered(total) is total
    assert total(x) == total(x.long()) == 1
    assert torch.autograd.grad(total(x), x)[0].tolist() == [1] * 5
    with pytest.raises(watch.UncoveredError, match="airy_ai"):
        total(x, True)


def test_what_may_be_declared_covered(routed):
    operators = torch.ops.samebits_tests
    totals = [custom_total("packet"), custom_total("overload")]
    sb.torch.declare_covered(operators.packet)
    sb.torch.declare_covered(operators.overload.default)
    assert [total(torch.tensor(CANCELLING)) for total in totals] == [1, 1]
    with pytest.raises(ValueError, match="aten::special_airy_ai is PyTorch's own"):
        sb.torch.declare_covered(torch.ops.aten.special_airy_ai)
    with pytest.raises(TypeError, match="but it is a str"):
        sb.torch.declare_covered("samebits_tests::packet")
