"""How the PyTorch layer behaves: its gaps, errors, threads, traces and whole programs."""

import collections
import json
import math
import os
import subprocess
import sys
import types
from pathlib import Path

import numpy as np
import pytest

import samebits as sb
from samebits import _cpu
from samebits._program import watch
from support import run_python

torch = pytest.importorskip("torch")
airy_ai = torch.special.airy_ai  # it is not covered

WITHOUT_FMA = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA"}
MACHINES = [
    {},
    {"OMP_NUM_THREADS": "2", "MKL_NUM_THREADS": "2", "SAMEBITS_NUM_THREADS": "2"},
    {
        "ATEN_CPU_CAPABILITY": "default",
        "MKL_ENABLE_INSTRUCTIONS": "SSE4_2",
        "MKL_CBWR": "COMPATIBLE",
        "ONEDNN_MAX_CPU_ISA": "SSE41",
        "SAMEBITS_ISA": "scalar",
        "OMP_NUM_THREADS": "1",
        **WITHOUT_FMA,
    },
]
if "avx2" in _cpu.available_isas():
    names = ("MKL_ENABLE_INSTRUCTIONS", "ONEDNN_MAX_CPU_ISA")
    MACHINES += [
        {"ATEN_CPU_CAPABILITY": "avx2", "SAMEBITS_ISA": "avx2", **dict.fromkeys(names, "AVX2")}
    ]

# Their sum is 1, which additions in float32 lose.
CANCELLING = [2.0**60, 2.0**30, 1.0, -(2.0**30), -(2.0**60)]


@pytest.fixture(autouse=True)
def gaps(monkeypatch):
    monkeypatch.setattr(watch, "gaps", collections.Counter())
    return watch.gaps


@pytest.fixture
def routed():
    with sb.torch.reproducible():
        yield


def samebits_run(*arguments, **environment):
    command = [sys.executable, "-m", "samebits", "run", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.slow
def test_programs_give_the_same_bits_on_every_machine():
    programs = Path(__file__).with_name("torch_programs.py")
    outputs = {samebits_run(programs, **machine) for machine in MACHINES}
    assert len(outputs) == 1
    assert len(outputs.pop().splitlines()) == 6


def test_pytorchs_casts_of_large_integers_stand(routed):
    k = torch.tensor([2**53 + 1, -(2**53) - 3])  # as float64, 2⁵³ and −2⁵³ − 4
    assert k.sum(dtype=torch.float64).item() == -4
    assert k.mean(dtype=torch.float64).item() == -2
    assert k.cumsum(0, dtype=torch.float64).tolist() == [2**53, -4]
    assert torch.bincount(torch.tensor([0, 0]), k).tolist() == [-4]
    assert (k * torch.ones(2).double()).tolist() == [2**53, -(2**53) - 4]
    assert (torch.ones(1).double() + (2**53 + 1)).item() == 2**53
    assert (torch.ones(1) * (2**60 + 2**36 + 1)).item() == 2**60 + 2**37  # rounded once


def test_the_module_does_not_import_torch():
    code = "import sys, samebits; samebits.torch.reproducible; print('torch' in sys.modules)"
    assert run_python(code).stdout == "False\n"


def test_a_block_leaves_nothing_behind():
    def attend():
        x = torch.arange(24.0).view(1, 1, 3, 8).requires_grad_()
        return torch.nn.functional.scaled_dot_product_attention(x, x, x).grad_fn.name()

    with sb.torch.reproducible():
        assert torch.tensor(CANCELLING).sum() == 1
        assert "Flash" not in attend()
    assert torch.tensor(CANCELLING).sum() != 1
    assert "Flash" in attend()
    assert torch.backends.mha.get_fastpath_enabled()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: airy_ai(torch.ones(2)), "special_airy_ai.default on float32"),
        (lambda: airy_ai(torch.ones(2).double()), "special_airy_ai.default on float64"),
        (lambda: airy_ai(torch.arange(2)), "special_airy_ai.default on int64"),
        (lambda: torch._convert_weight_to_int4pack_for_cpu(WORDS, 2), "int4pack.* on int32"),
        (lambda: torch.tensor([math.nan]).long(), "a NaN or a number out of range"),
        (lambda: torch.tensor([2.0**31]).int(), "a NaN or a number out of range"),
        (lambda: torch.ones(2).to(torch.float8_e5m2), "float8_e5m2"),
        (lambda: torch.ones(2).sum(dtype=torch.int64), "with an integer result"),
        (lambda: SPARSE * 2, "sparse"),
    ],
)
def test_a_gap_names_the_operation_its_dtype_and_the_line(routed, call, words):
    with pytest.raises(watch.UncoveredError, match=words) as caught:
        call()
    assert f"{__file__}:{call.__code__.co_firstlineno}:" in str(caught.value)
    with sb.allow():
        assert isinstance(call(), torch.Tensor)


SPARSE = torch.ones(2).to_sparse()
WORDS = torch.ones(64, 32, dtype=torch.int32)


class GapInBackward(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return x.clone()

    @staticmethod
    def backward(_, grad):
        return airy_ai(grad)


def test_a_gap_in_the_backward_pass(routed):
    loss = GapInBackward.apply(torch.ones(2, requires_grad=True)).sum()
    with pytest.raises(watch.UncoveredError, match="airy_ai"):
        loss.backward()


@pytest.mark.slow
def test_backward_passes_stay_on_the_thread_that_starts_them():
    """Autograd has a thread for each device but the CPU. Here the device is one made in Python."""
    code = """if True:
        import os, threading, torch, samebits
        from torch.utils.backend_registration import _setup_privateuseone_for_python_backend
        _setup_privateuseone_for_python_backend("other")

        def is_on_this_thread():
            threads = []
            class Noting(torch.autograd.Function):
                forward = staticmethod(lambda _, x: make((), torch.float32))
                backward = staticmethod(lambda _, grad: threads.append(threading.get_ident()))
            make = torch._C._acc.create_empty_tensor
            Noting.apply(torch.ones((), requires_grad=True)).backward(make((), torch.float32))
            return threads == [threading.get_ident()]

        with samebits.torch.reproducible():
            print(is_on_this_thread())
        print(is_on_this_thread(), flush=True)
        # PyTorch aborts if the device's thread frees the last graph while Python shuts down.
        os._exit(0)"""
    assert run_python(code).stdout.split() == ["True", "False"]


def test_warnings_let_the_program_go_on(routed, gaps, monkeypatch):
    monkeypatch.setattr(watch.settings, "uncovered", "warn")
    assert 0.355 < airy_ai(torch.zeros(1)) < 0.356
    assert "aten.special_airy_ai.default" in {gap.operation for gap in gaps}


def test_flushing_subnormals_changes_no_arithmetic_and_stops_a_comparison(routed):
    tiny = torch.tensor([3], dtype=torch.int32).view(torch.float32)
    assert torch.set_flush_denormal(True)
    try:
        assert (tiny + tiny).view(torch.int32).item() == 6
        with pytest.raises(watch.UncoveredError, match="under flush-to-zero"):
            tiny.relu()
    finally:
        torch.set_flush_denormal(False)


@pytest.mark.parametrize(
    "call",
    [
        lambda: torch.ones(2) + torch.ones(3),
        lambda: torch.ones(2, 2) @ torch.ones(2, 2).double(),
        lambda: torch.ones(2, dtype=torch.int64).mul_(0.5),
        lambda: torch.ones(1).expand(3).exp_(),
        lambda: torch.ones(0).max(),
        lambda: torch.ones(2).uniform_(2, 1),
        lambda: torch.nn.functional.nll_loss(torch.ones(1, 2), torch.tensor([2])),
        lambda: torch.ones(2).index_add(0, torch.tensor([-1]), torch.ones(1)),
        lambda: torch.nn.functional.binary_cross_entropy(torch.tensor([2.0]), torch.ones(1)),
    ],
)
def test_errors_are_pytorchs(call):
    with pytest.raises((RuntimeError, IndexError)) as theirs:
        call()
    with sb.torch.reproducible():
        # What went well for other values must not hide the error.
        torch.nn.functional.nll_loss(torch.ones(1, 2), torch.tensor([1]))
        torch.ones(2).index_add(0, torch.tensor([1]), torch.ones(1))
        with pytest.raises(theirs.type) as ours:
            call()
    assert str(ours.value) == str(theirs.value)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, y: x[1:].add_(y[:-1]),
        lambda x, y: x[:-1].addcmul_(y[1:], y[1:]),
        lambda x, y: x[1:].clamp_(max=y[:-1]),
        lambda x, y: torch.exp(y[:-1], out=x[1:]),
        lambda x, y: x[1:].lerp_(y[:-1], 0.5),
        lambda x, y: x.view(2, 2).sub_(y.view(2, 2).T),
        lambda x, y: x.index_add_(0, torch.arange(4), y),
        lambda x, y: torch._foreach_add_([x[1:]], [y[:-1]]),
    ],
)
def test_an_overlap_raises_even_after_a_call_without_one(call):
    x = torch.ones(4)
    with pytest.raises(RuntimeError, match="single memory location") as theirs:
        call(x, x)
    with sb.torch.reproducible():
        call(torch.ones(4), torch.ones(4))
        for _ in range(2):
            with pytest.raises(RuntimeError) as ours:
                call(x, x)
    assert str(ours.value) == str(theirs.value)
    assert x.tolist() == [1] * 4


def test_parts_of_one_tensor_that_pytorch_accepts(routed):
    x = torch.arange(6.0)
    assert x.add_(x).tolist() == [0, 2, 4, 6, 8, 10]
    assert x[:3].add_(x[3:]).tolist() == [6, 10, 14]
    assert x[::2].add_(x[1::2]).tolist() == [16, 20, 18]
    assert torch.mul(x[1:], x[1:], out=x[1:]).tolist() == [100, 400, 36, 324, 100]


def test_a_factor_that_overflows_raises_even_after_a_small_one(routed):
    x = torch.ones(2)
    x.add(x, alpha=2.0)
    with pytest.raises(RuntimeError, match="without overflow"):
        x.add(x, alpha=1e40)


@pytest.mark.parametrize("name", ["float32", "bfloat16"])
@pytest.mark.parametrize("transposed", [False, True])
def test_a_convolutions_strides_do_not_depend_on_the_library(routed, name, transposed):
    from samebits._program.torch_layer import rehearsal

    def strides(has_onednn):
        rehearsal._remembered.clear()
        x = torch.ones(2, 5, 5, 5, 3, dtype=getattr(torch, name)).movedim(-1, 1).requires_grad_()
        weight = x.new_ones(3, 3, 2, 2, 2).requires_grad_()
        with torch.backends.mkldnn.flags(enabled=has_onednn, allow_tf32=None):
            y = (torch.conv_transpose3d if transposed else torch.conv3d)(x, weight)
            results = [y, *torch.autograd.grad(y.sum(), (x, weight))]
        assert all(t.is_contiguous(memory_format=torch.channels_last_3d) for t in results)
        return [t.stride() for t in results]

    assert strides(True) == strides(False)


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
@pytest.mark.parametrize("block", [torch.enable_grad, torch.inference_mode])
def test_a_row_of_linear_has_the_same_bits_however_it_comes(routed, name, block):
    dtype, linear = getattr(torch, name), torch.nn.functional.linear
    # Sums of these small integers are exact in float32, but not in 16 bits.
    x, weight, bias = (torch.randint(-99, 99, shape) for shape in ((3, 5, 9), (40, 9), (40,)))
    expected = (x @ weight.T + bias).to(dtype)
    x, weight, bias = (t.to(dtype) for t in (x, weight, bias))
    with block():
        for part in (
            np.s_[:],
            np.s_[:, 1:3],
            np.s_[1],
            np.s_[:, 2],
            np.s_[1, 2],
            np.s_[None, :, 1],
        ):
            assert torch.equal(linear(x[part], weight, bias), expected[part])
        assert torch.equal(linear(x.mT.contiguous().mT, weight, bias), expected)
        assert torch.equal(linear(x, weight, bias.expand(5, 40)), expected)
        assert torch.equal(linear(x[:, ::2], weight, bias, out=x.new_empty(0)), expected[:, ::2])


def test_results_are_ordinary_tensors(routed):
    x = torch.randn(2, 3, 4, 5).contiguous(memory_format=torch.channels_last)
    for y in (x.exp(), torch.nn.functional.gelu(x), torch.conv2d(x, torch.ones(3, 3, 1, 1))):
        assert y.stride() == x.stride()
        assert not y._is_view()
        assert y.resize_(1000).numel() == 1000
    assert x.resize_(1000).numel() == 1000
    assert airy_ai(torch.ones(2, device="meta").exp()).is_meta


@pytest.mark.parametrize("write", [torch.Tensor.exp_, lambda x: torch._foreach_exp_([x])])
def test_autograd_notices_a_write(routed, write):
    weight, x = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (weight * x).sum()
    write(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_second_derivatives_and_function_transforms(routed):
    x = torch.linspace(-1, 1, 4, dtype=torch.float64).requires_grad_()
    assert torch.autograd.gradgradcheck(lambda x: torch.nn.functional.gelu(x).softmax(0), x)
    assert torch.equal(torch.vmap(torch.func.grad(torch.sin))(x.detach()), x.cos())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # from the compilers' own modules
def test_compiled_functions_run_under_the_mode(routed):
    def total(x):
        return (x * 2).sum()

    def backend(*_):
        pytest.fail("a graph was compiled")

    for compiled in (torch.compile(total, backend=backend), torch.jit.script(total)):
        assert [compiled(torch.tensor(CANCELLING)).item() for _ in range(3)] == [2] * 3


def test_every_thread_is_covered():
    code = f"""if True:
        import _thread, queue
        from concurrent.futures import ThreadPoolExecutor
        earlier = ThreadPoolExecutor(1)
        earlier.submit(int).result()
        import torch
        from samebits._program import torch_layer
        torch_layer.install()

        def work():
            x = torch.tensor({CANCELLING}, requires_grad=True)
            (x * 2 * x.sum()).sum().backward()
            torch.manual_seed(0)
            return x.grad.tolist(), torch.randn(20).tolist(), (torch.arange(3) + 1).tolist()

        answers = queue.Queue()
        _thread.start_new_thread(lambda: answers.put(work()), ())
        results = [answers.get(), work(), earlier.submit(work).result()]
        results.append(ThreadPoolExecutor(1).submit(work).result())
        print(results[0][0], results.count(results[0]))
        print(earlier.submit(torch.special.airy_ai, torch.ones(1)).exception())"""
    values, gap = run_python(code).stdout.splitlines()
    assert values == f"{[4.0] * 5} 4"
    assert "aten.special_airy_ai.default on float32 is not covered" in gap


@pytest.mark.parametrize("observe", [False, True])
def test_a_trace_shows_operations_but_not_their_steps(tmp_path, observe):
    script, trace = tmp_path / "script.py", tmp_path / "trace"
    script.write_text(
        f"import torch\nx = torch.empty(5).copy_(torch.tensor({CANCELLING}))\n"
        "y = torch.nn.functional.gelu(x.view(5, 1))\nprint(x.sum().item() == 1)"
    )
    assert samebits_run("--trace", trace, *["--observe"] * observe, script) == f"{not observe}\n"
    steps = [json.loads(line) for line in trace.read_text().splitlines() if line[0] == "["]
    steps = [step for step in steps if step[0].startswith("aten.")]
    names = [step[0].split(".")[1] for step in steps]
    assert names == ["copy_", "gelu", "sum", "_local_scalar_dense"]
    zeros, values = (sb.fingerprint(torch.tensor(x))[:16] for x in ([0.0] * 5, CANCELLING))
    assert steps[0][1:] == [
        f"{script}:2",
        [f"float32[5] {zeros}", f"float32[5] {values}"],
        [f"float32[5] {values}"],
    ]


def test_a_cuda_generator_follows_the_cpu_generator_with_its_seed():
    from samebits._program.torch_layer import generators

    cuda, cpu = types.SimpleNamespace(offset=0), torch.Generator().manual_seed(7)
    cuda.device, cuda.initial_seed = torch.device("cuda"), lambda: 7
    cuda.get_offset, cuda.set_offset = lambda: cuda.offset, lambda n: setattr(cuda, "offset", n)
    for count in (5, 0, 1000, 624, 3):
        with generators.on_host(cuda, cuda.device) as mirror:
            drawn = torch.randperm(count, generator=mirror)
        assert torch.equal(drawn, torch.randperm(count, generator=cpu))
        if count > 600:
            generators._mirrors.clear()  # as in a new process, which has loaded the state


@pytest.mark.gpu
def test_a_gpu_gives_the_cpus_bits(routed):
    if not torch.cuda.is_available():
        pytest.skip("no GPU")
    import torch_programs

    def results(program, device):
        torch.manual_seed(3)
        with torch.device(device):
            return [sb.fingerprint(result.detach()) for result in program()]

    for program in (torch_programs.mlp, torch_programs.transformer):
        assert results(program, "cuda") == results(program, "cpu")
