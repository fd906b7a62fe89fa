"""A masked load is slow, every time, from a page of constants that nothing else has read."""

import os
import platform

import pytest

from support import run_python

PROGRAM = """if True:
    import mmap, os, numpy as np
    from samebits._core import ffi, lib

    constant = int(ffi.cast("uintptr_t", lib.sb_private_compiler()))
    with open("/proc/self/maps") as maps:
        spans = [[int(address, 16) for address in line.split()[0].split("-")] for line in maps]
    ((start, end),) = (span for span in spans if constant in range(*span))

    def print_whether_all_are_mapped():
        with open("/proc/self/pagemap", "rb", buffering=0) as pages:
            pages.seek(start // mmap.PAGESIZE * 8)
            entries = np.frombuffer(pages.read((end - start) // mmap.PAGESIZE * 8), np.uint64)
        print(set((entries >> 63).tolist()) == {1}, flush=True)

    print_whether_all_are_mapped()
    if not os.fork():
        print_whether_all_are_mapped()
        os._exit(0)
    os.wait()"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only AVX-512 has such loads")
@pytest.mark.skipif(not os.access("/proc/self/pagemap", os.R_OK), reason="there is no pagemap")
def test_every_page_is_mapped_in_a_fresh_process_and_in_its_child():
    assert run_python(PROGRAM).stdout.split() == ["True", "True"]
