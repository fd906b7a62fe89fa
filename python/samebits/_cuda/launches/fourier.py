"""Fourier transforms. The host makes each tier's program, and waits to learn which signals need the
next. It takes over those that the last tier here leaves open."""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from ..._core import ffi, lib
from ..._planner import transform as transform_on_cpu
from .grid import Launcher, divide_up, launch
from .sources import FFT, FFT_LARGEST_RADIX, FFT_LONGEST_LINE, FFT_PASSES
from .structs import Struct, by_value, new, pointer_to

# By their keys, with the last used at the end. An entry's upload has been waited for.
Tables: TypeAlias = dict[bytes, Any]

_TASTE = new("sb_fft_taste", longest_line=FFT_LONGEST_LINE, largest_radix=FFT_LARGEST_RADIX)
_MOST_TABLE_BYTES = 128 << 20  # that a GPU keeps
_MOST_TABLES = 256
_SURVEY_RUN = 32  # values for each thread
_WORD_BYTES = 16  # of both parts


def _upload(gpu: Launcher, pointer: Struct, size: int) -> Any:
    return gpu.xp.asarray(np.frombuffer(ffi.buffer(pointer, size), np.uint64).copy())


def _pointer(array: Any) -> Struct:
    return pointer_to(array.data.ptr)


@contextlib.contextmanager
def _program(gpu: Launcher, kept: Tables, plan: Struct, words: int) -> Iterator[Struct]:
    """With its tables on the device. The block must end by waiting for its launches."""
    program = new("sb_fft_program")
    try:
        if not lib.sb_private_fft_program(plan, _TASTE, words, program):
            raise MemoryError("there is no memory for the tables of a Fourier transform")
        used: Tables = {}
        moved = {ffi.NULL: ffi.NULL}
        for table in program.tables[0 : program.table_count]:
            key = bytes(ffi.buffer(ffi.addressof(table, "key")))
            if key not in used:
                found = kept.get(key)
                used[key] = _upload(gpu, table.values, table.bytes) if found is None else found
            moved[table.values] = _pointer(used[key])
        for each in program.passes[0 : program.pass_count]:
            each.roots = moved[each.roots]
            for factors in (*each.before, *each.after):
                factors.values = moved[factors.values]
        program.ending.factor = moved[program.ending.factor]
        yield program
    finally:
        lib.sb_private_release_fft_program(program)

    for key, array in used.items():
        kept.pop(key, None)
        kept[key] = array
    size = 0
    for number, (key, array) in enumerate(reversed(list(kept.items()))):
        size += array.nbytes
        if size > _MOST_TABLE_BYTES or number >= _MOST_TABLES:
            kept.pop(key, None)


class _Batch:
    def __init__(self, gpu: Launcher, plan: Struct, count: int, inputs: Any, spectra: Any) -> None:
        xp, packed = gpu.xp, by_value(plan)
        self.gpu, self.plan, self.spectra, self.signals = gpu, plan, spectra, inputs
        self.outputs = spectra.size // count
        if plan.kind == lib.SB_FFT_HALF_TO_REAL:
            items = count * plan.size
            self.signals = xp.empty(items, inputs.dtype)
            launch(gpu, FFT, "sb_fft_unfold", items, packed, np.int64(items), self.signals, inputs)

        self.surveys = xp.zeros(count * ffi.sizeof("sb_fft_survey"), np.uint8)
        team = divide_up(plan.size, _SURVEY_RUN)
        arguments = (packed, np.int64(count), np.int64(team), self.signals, self.surveys)
        launch(gpu, FFT, "sb_fft_survey_signals", count * team, *arguments)

        self.marks = xp.empty(spectra.nbytes // spectra.real.itemsize, np.uint8)
        conjugations = new("sb_fft_conjugations")
        lib.sb_private_fft_conjugations(plan, conjugations)
        self.conjugations = _upload(gpu, conjugations, ffi.sizeof(conjugations[0]))

    def run_tier(self, program: Struct, which: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
        """Returns those of the transforms that are still open."""
        gpu, xp, count = self.gpu, self.gpu.xp, len(which)
        self.marks.fill(lib.SB_MARK_DECIDED)
        listed, is_open = xp.asarray(which), xp.zeros(count, np.intc)
        words = [
            xp.empty(count * items * program.words * _WORD_BYTES, np.uint8)
            for items in program.items
        ]
        arrays = new("sb_fft_arrays", count=count, words=list(map(_pointer, words)))
        arrays.which, arrays.marks = _pointer(listed), _pointer(self.marks)
        arrays.signals, arrays.spectra = _pointer(self.signals), _pointer(self.spectra)
        arrays.surveys = _pointer(self.surveys)

        plan, ending = by_value(self.plan), by_value(ffi.addressof(program, "ending"))
        for number in range(program.pass_count):
            each = program.passes + number
            lines = count * each.outer * (each.span // each.length) * each.inner
            arguments = (plan, by_value(each), ending, by_value(arrays))
            launch(gpu, FFT_PASSES[program.words], "sb_fft_lines_pass", lines, *arguments)
        proof = (plan, ending, by_value(arrays), self.conjugations, is_open)
        launch(gpu, FFT, "sb_fft_confirm", count * self.outputs, *proof)
        still_open: np.ndarray[Any, Any] = which[gpu.to_host(is_open) != 0]
        return still_open


def _finish_on_host(gpu: Launcher, plan: bytes, which: Any, inputs: Any, spectra: Any) -> None:
    """The arrays have a row for each transform."""
    listed = gpu.xp.asarray(which)
    signals = gpu.to_host(inputs.view(np.uint32)[listed])
    results = np.empty((len(which), spectra.shape[1]), spectra.dtype)
    transform_on_cpu(plan, len(which), signals, results)
    spectra.view(np.uint32)[listed] = gpu.xp.asarray(results.view(np.uint32))


def expect_tier(gpu: Launcher, words: int) -> None:
    """The first two are quick to compile, and go together. So two cores wait at most twice."""
    tiers = [source for count, source in FFT_PASSES.items() if count >= words]
    together = 2 if words == 1 else 1
    gpu.expect([FFT, *tiers[:together]], later=tiers[together:])


def transform(gpu: Launcher, kept: Tables, packed: bytes, count: int, x: Any, spectra: Any) -> None:
    if not count:
        return
    plan = new("sb_fft_plan", ffi.from_buffer("sb_fft_plan *", packed)[0])
    words = lib.sb_private_fft_first_words(plan, _TASTE)
    expect_tier(gpu, words)
    batch, which = _Batch(gpu, plan, count, x, spectra), np.arange(count, dtype=np.int64)
    while len(which) and words in FFT_PASSES:
        expect_tier(gpu, words)
        with _program(gpu, kept, plan, words) as program:
            which = batch.run_tier(program, which)
        words += 1
    if len(which):
        _finish_on_host(gpu, packed, which, x.reshape(count, -1), spectra.reshape(count, -1))
