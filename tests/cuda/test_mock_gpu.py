"""The mock does what a card does, and finds planted faults."""

from pathlib import Path

import numpy as np
import pytest

from mock_gpu import machine, memory, modules, simulator
from mock_gpu.errors import KernelError, MisuseError
from samebits import _cuda
from samebits._cuda.nvrtc import Source

SAMPLES = Source(str(Path(__file__).with_name("samples.cu")))
NO_BARRIER, VOTE, WARP_BARRIER, BLOCK_BARRIER = map(np.int32, range(4))


def launch(name, blocks, *arguments, threads=64):
    _cuda.open_device(0).kernel(SAMPLES, name)((blocks,), (threads,), arguments)


def plan(address):
    return np.array([(address,)], [("x", np.uint64)])


@pytest.mark.parametrize("threads", [32, 256, 1024])
def test_a_block_sum(cupy, threads):
    x, total = cupy.asarray(np.arange(5000, dtype=np.uint64)), cupy.zeros(1, np.uint64)
    launch("sum", 3, x, np.int64(x.size), total, threads=threads)
    assert total.get().tolist() == [sum(range(5000))]


@pytest.mark.parametrize("width", [8, 32])
def test_shuffles_and_votes(cupy, width):
    out = cupy.empty((9, 64), np.int64)
    launch("collectives", 1, out, np.int32(width))
    for thread, obtained in enumerate(out.get().T.tolist()):
        place, warp = thread % width, thread // 32
        assert obtained == [
            thread - place + 3,
            thread - 3 if place >= 3 else thread,
            thread + 3 if place + 3 < width else thread,
            thread ^ 9 if thread ^ 9 < thread - place + width else thread,
            sum(1 << lane for lane in range(32) if (32 * warp + lane) % 3 == 0),
            warp == 1,
            warp == 0,
            True,
            False,
        ]


@pytest.mark.parametrize("order", simulator.ORDERS)
@pytest.mark.parametrize(
    ("distance", "too_weak", "enough"),
    [(1, NO_BARRIER, WARP_BARRIER), (1, VOTE, WARP_BARRIER), (32, WARP_BARRIER, BLOCK_BARRIER)],
)
def test_a_missing_barrier_is_a_race(mock, order, distance, too_weak, enough):
    out = mock.empty((3, 64), np.int32)
    with modules.ordered(order):
        with pytest.raises(KernelError, match=r"a race with .*shared"):
            launch("swap", 3, out, np.int32(distance), too_weak)
        launch("swap", 3, out, np.int32(distance), enough)
    assert (out.get() == np.arange(64) ^ distance).all()


def test_a_race_between_blocks(mock):
    count = mock.zeros(1, np.int32)
    for _ in range(2):
        launch("count_blocks", 1, count)
    assert count.get() == 2
    with pytest.raises(KernelError, match=r"a race with .* of another block"):
        launch("count_blocks", 2, count)


def test_blocks_and_warps_run_in_changing_order(mock):
    lots, seen = mock.empty(12, np.int32), set()
    for _ in simulator.ORDERS:
        launch("draw_lots", 3, mock.zeros(1, np.int32), lots, threads=128)
        seen.add(tuple(lots.get().tolist()))
    assert len(seen) == len(simulator.ORDERS)
    assert {tuple(range(12)), tuple(reversed(range(12)))} < seen


@pytest.mark.parametrize(
    ("fault", "message"),
    list(enumerate(["never come", "one barrier", "own mask", "takes no part", "one barrier"])),
)
def test_divergence_fails_and_leaves_the_card_usable(mock, fault, message):
    with pytest.raises(KernelError, match=message):
        launch("diverge", 2, np.int32(fault))
    launch("diverge", 2, np.int32(-1))


def test_accesses_must_be_in_bounds_and_aligned(mock):
    x, out = mock.zeros(126, np.int32), mock.zeros(64, np.int32)
    launch("copy_quad", 1, x, np.int64(120), out)
    for first, message in [(124, "out of bounds"), (-4, "out of bounds"), (2, "misaligned")]:
        with pytest.raises(KernelError, match=rf"copy_quad: .*{message}.*: ld\.global"):
            launch("copy_quad", 1, x, np.int64(first), out)
    with pytest.raises(KernelError, match=r"out of bounds.*: ld\.shared"):
        launch("swap", 1, out, np.int32(64), BLOCK_BARRIER)


def test_a_variable_is_no_better_aligned_than_it_asks(mock):
    with pytest.raises(KernelError, match=r"misaligned.*: ld\.shared"):
        launch("read_ints_as_one_word", 1, np.int32(0), mock.empty(64, np.int64))


def test_addresses_in_a_struct_are_checked(mock):
    on_host, out = np.zeros(4), mock.empty(1, np.int32)
    with mock.cuda.Device(1):
        elsewhere = mock.zeros(4)
    for address in (on_host.ctypes.data, mock.zeros(4).data.ptr, 0):
        with pytest.raises(KernelError, match="to freed memory, or to the host's"):
            launch("follow", 1, plan(address), out)
    with pytest.raises(MisuseError, match="outside its device"):
        launch("follow", 1, plan(elsewhere.data.ptr), out)


@pytest.mark.parametrize(
    "arguments",
    [(), (None,), (None, 8), (None, np.int64(8)), (None, np.float32(8)), (plan(0), np.int32(8))],
)
def test_arguments_must_fit(mock, arguments):
    with pytest.raises(KernelError, match=r"takes \[\('word', 8\), \('word', 4\)\]|guess"):
        launch("collectives", 1, *arguments)


def test_launch_bounds_hold(mock):
    with pytest.raises(KernelError, match="cannot have 128 threads"):
        launch("collectives", 1, None, np.int32(8), threads=128)


def test_fresh_memory_is_poisoned_and_downloads_are_counted(mock):
    assert mock.empty(3, np.uint8).get().tolist() == [0xA5] * 3
    assert machine.downloads == [3]


@pytest.mark.parametrize("by_kernel", [False, True])
def test_streams_are_checked(mock, by_kernel):
    x, other = mock.zeros(1, np.int32), mock.cuda.Stream()

    def use(array):
        launch("count_blocks", 1, array) if by_kernel else array.data.memset_async(0, 4)

    with other, pytest.raises(MisuseError, match="without waiting"):
        use(x)
    other.wait_event(mock.cuda.get_current_stream().record())
    with other:
        use(x)
    del x
    assert "may reuse memory" in memory.hazards.pop()


def test_streams_and_kernels_stay_on_their_device(mock):
    stream, kernel = mock.cuda.Stream(), _cuda.open_device(0).kernel(SAMPLES, "diverge")
    with mock.cuda.Device(1):
        with pytest.raises(MisuseError, match="a stream was used outside"):
            mock.empty(1).data.memset_async(0, 8, stream)
        kernel((1,), (32,), (np.int32(-1),))  # CuPy loads it again
    assert machine.launches[-1].device == 1
