"""CUDA tensors, on a GPU if there is one, and on the mock."""

import gc

import numpy as np
import pytest

import samebits as sb
from conformance.formats import widen
from mock_gpu import machine, memory, streams
from samebits._call.operands import Operands

torch = pytest.importorskip("torch")


@pytest.fixture
def on_mock(mock, monkeypatch):
    from mock_gpu import tensors

    tensors.install(monkeypatch)
    yield tensors.upload
    gc.collect()


@pytest.fixture
def upload(cupy, request):
    if machine.plugged_in:
        return request.getfixturevalue("on_mock")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return torch.Tensor.cuda


def bits(tensor):
    return tensor.cpu().contiguous().reshape(-1).view(torch.uint8).tolist()


def test_tensors_go_in_and_come_out(upload, format):
    dtype = getattr(torch, format.name)
    values = np.random.default_rng(0).integers(-99, 99, (30, 40)) / 4
    values[0, 0] = 2.0**format.lowest_exponent
    on_host = torch.from_numpy(widen(format.array(values))).to(dtype)
    x = upload(on_host).T

    doubled = sb.add(x, x)
    assert (doubled.dtype, doubled.device, doubled.stride()) == (dtype, x.device, x.stride())
    assert bits(doubled) == bits(torch.from_numpy(2 * values.T).to(dtype))
    total = sb.sum(x[1:, ::2], dtype=torch.float64)
    assert (total.shape, total.cpu().item()) == ((), values.T[1:, ::2].sum())
    assert sb.add(x, x, out=x) is x
    assert bits(x) == bits(doubled)
    assert sb.exp(x[:0]).shape == (0, 30)


@pytest.mark.parametrize("name", ["bool", "uint8", "int8", "int16", "int32", "int64"])
def test_integers_and_masks(upload, name):
    x = upload(torch.tensor([0, 1, 1]).to(getattr(torch, name)))
    result = sb.add(x, 0.5, where=upload(torch.tensor([True, False, True])))
    assert result.cpu().tolist() == [0.5, 0, 1.5]


def test_a_lazily_negated_tensor(upload):
    x = torch.Tensor._neg_view(upload(torch.tensor([2.0, 4.0])))
    assert x.is_neg()
    assert sb.sum(x).cpu().item() == -6
    with pytest.raises(ValueError, match="out is a negated view"):
        sb.exp(x, out=x)


def test_out_may_overlap_and_autograd_sees_the_write(upload):
    rows = upload(torch.tensor([[1.0, 2.0], [3.0, 4.0]]))
    version = rows._version
    sb.sum(rows, axis=1, out=rows[1])
    assert rows.cpu().tolist() == [[1, 2], [3, 7]]
    assert rows._version > version


def test_tensors_that_cannot_be_used(upload):
    x = upload(torch.ones(2))
    with pytest.raises(ValueError, match="x1 is on cuda:0, x2 is on cpu"):
        sb.add(x, torch.ones(2))
    with pytest.raises(TypeError, match="x has dtype complex64"):
        sb.max(upload(torch.ones(2, dtype=torch.complex64)))
    with pytest.raises(TypeError, match="x is a tensor that samebits cannot read"):
        sb.sum(upload(torch.ones(2).to(torch.float8_e5m2)))


@pytest.mark.parametrize("role", ["input", "where", "out"])
def test_tensors_mix_with_cupy_arrays_across_streams(upload, cupy, role):
    count = 20_000
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        array = sb.add(cupy.asarray(np.arange(float(count))), 1)
        tensor = upload(torch.ones(count, dtype=torch.bool if role == "where" else torch.float64))
        if role == "where":
            result = sb.add(array, 1, where=tensor)
        else:
            result = sb.add(array, tensor) if role == "input" else sb.add(array, 1, out=tensor)
        sb.multiply(array, 0, out=array)
        obtained = result.get() if role == "where" else result.cpu()
        assert obtained.tolist() == list(range(2, count + 2))
        assert not array.get().any()


def test_work_goes_to_the_tensors_device_and_pytorchs_stream(on_mock, mock):
    stream = torch.cuda.Stream(number=1)
    with torch.cuda.stream(stream):
        x = on_mock(torch.ones(5000), 1)
        with mock.cuda.Device(1):
            cupys = mock.cuda.Stream().use()
        total = sb.sum(sb.add(x, 1))
        distance = sb.ulp_distance(x, 1.0)
        with mock.cuda.Device(1):
            assert mock.cuda.get_current_stream() is cupys
            assert not streams.queue(1, cupys.ptr).seen
            mock.cuda.Stream.null.use()
        assert not machine.downloads
        assert (total.device, total.cpu().item()) == (torch.device("cuda:1"), 10_000)
        assert distance.cpu().tolist() == [0] * 5000
    assert {(launch.device, launch.stream) for launch in machine.launches} == {
        (1, stream.cuda_stream)
    }


def test_a_tensor_on_another_gpu_makes_no_context_on_gpu_0(on_mock):
    x = on_mock(torch.ones(5000), 1)
    machine.clear_logs()
    sb.sum(sb.add(x, 1))
    assert machine.launches
    assert 0 not in machine.contexts


def test_a_result_lives_as_long_as_its_tensor(on_mock):
    result = sb.add(on_mock(torch.ones(3)), 1)
    gc.collect()
    address = result.data_ptr()
    assert result.cpu().tolist() == [2, 2, 2]
    del result
    assert not memory.allocation_at(address)


def test_an_index_tensor_joins_the_call(on_mock, mock):
    with torch.cuda.stream(torch.cuda.Stream()):
        operands = Operands({"weights": mock.asarray(np.ones(2))})
        index = operands.take_index(on_mock(torch.tensor([3, 5])), "i")
        with operands.device.current():
            assert int(index.max()) == 5
        assert isinstance(operands.take_index([1], "i"), np.ndarray)
        with pytest.raises(ValueError, match="weights is on cpu, i is on cuda:0"):
            Operands({"weights": np.ones(2)}).take_index(index, "i")


@pytest.mark.gpu
def test_results_come_from_pytorchs_allocator():
    if not torch.cuda.is_available():
        pytest.skip("no GPU")
    x = torch.ones(1 << 20, device="cuda")
    before = torch.cuda.memory_allocated()
    result = sb.exp(x)
    assert torch.cuda.memory_allocated() - before == result.nbytes
    del result
    assert torch.cuda.memory_allocated() == before


def test_random_numbers_fill_and_shuffle_tensors(upload):
    on_host, on_gpu = sb.random.Generator(1), sb.random.Generator(1, "cuda")
    x = torch.arange(12.0).reshape(3, 4)
    out = upload(x).T
    assert on_gpu.standard_normal(dtype=torch.float32, out=out) is out
    assert bits(out) == bits(on_host.standard_normal(dtype=torch.float32, out=x.clone().T))
    assert bits(on_gpu.normal(upload(x), [2.0])) == bits(on_host.normal(x, [2.0]))
    assert bits(on_gpu.integers(upload(x.long()), 99)) == bits(on_host.integers(x.long(), 99))
    assert bits(on_gpu.permutation(upload(x), 1)) == bits(on_host.permutation(x, 1))
