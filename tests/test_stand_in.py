"""The stand-in does what a device does, and finds planted faults."""

import numpy as np
import pytest

from samebits import _cuda
from samebits._nvrtc import Source
from stand_in import build, launch

SAMPLES = Source.of(str(build.HERE / "samples.cu"), {"SB_KERNEL_FACTOR": 1})
NO_BARRIER, VOTE, WARP_BARRIER, BLOCK_BARRIER = map(np.int32, range(4))


@pytest.fixture
def stand_in(fake):
    return _cuda.open_device(0)


@pytest.mark.parametrize(("threads", "factor"), [(None, 1), (1024, 3)])
def test_a_block_sum(gpu, launch_shape, threads, factor):
    source = Source.of(SAMPLES.file, {"SB_KERNEL_FACTOR": factor})
    x, total = gpu.xp.arange(5000, dtype=np.uint64), gpu.xp.zeros(1, np.uint64)
    for blocks in (0, 9):
        gpu.launch(source, "sum", blocks, x, np.int64(x.size), total, threads=threads)
    assert total.get().tolist() == [factor * sum(range(5000))]


@pytest.mark.parametrize("width", [8, 32])
def test_shuffles_and_votes(gpu, width):
    out = gpu.xp.empty((9, 64), np.int64)
    gpu.launch(SAMPLES, "collectives", 1, out, np.int32(width), threads=64)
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


@pytest.mark.parametrize("order", launch.ORDERS)
@pytest.mark.parametrize(
    ("distance", "barrier", "enough"),
    [
        (1, NO_BARRIER, False),
        (1, WARP_BARRIER, True),
        (32, WARP_BARRIER, False),
        (32, BLOCK_BARRIER, True),
    ],
)
def test_a_missing_barrier_spoils_every_block(stand_in, order, distance, barrier, enough):
    out = stand_in.xp.empty((3, 64), np.int32)
    with launch.ordered(order):
        stand_in.launch(SAMPLES, "swap", 3, out, np.int32(distance), barrier, threads=64)
    assert (out.get() == np.arange(64) ^ distance).all(axis=1).tolist() == [enough] * 3


@pytest.mark.parametrize(
    ("fault", "message"),
    [(0, "__shfl_xor_sync"), (1, "the end"), (2, "mask"), (3, "width"), (4, "__sync.*__sync")],
)
def test_divergence_fails_and_leaves_the_grid_usable(stand_in, fault, message):
    with pytest.raises(launch.LaunchError, match=message):
        stand_in.launch(SAMPLES, "diverge", 2, np.int32(fault))
    stand_in.launch(SAMPLES, "diverge", 2, np.int32(-1))


@pytest.mark.parametrize(
    "arguments",
    [(), (None,), (None, 8), (None, np.int64(8)), (None, np.float32(8)), (bytes(8), np.int32(8))],
)
def test_arguments_must_fit(stand_in, arguments):
    with pytest.raises(launch.LaunchError, match=r"takes \(p8, s4\)|guess"):
        stand_in.launch(SAMPLES, "collectives", 1, *arguments, threads=64)


def test_launch_bounds_hold(stand_in):
    with pytest.raises(launch.LaunchError, match="cannot have 128 threads"):
        stand_in.launch(SAMPLES, "collectives", 1, None, np.int32(8), threads=128)
