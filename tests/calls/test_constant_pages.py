"""A masked load is slow, every time, from a page of constants that nothing else has read."""

import platform
import sys

import pytest

from support import run_python

PROGRAM = """if True:
    import mmap, os, numpy as np, samebits as sb

    def unmapped_pages():
        with open("/proc/self/maps") as maps:
            lines = [line.split() for line in maps if line.endswith("/libsamebits.so\\n")]
        # The constants follow the code, or share its segment.
        code = [permissions for _, permissions, *_ in lines].index("r-xp")
        span = lines[code + (code > 0)][0]
        first, end = (int(address, 16) // mmap.PAGESIZE for address in span.split("-"))
        with open("/proc/self/pagemap", "rb", buffering=0) as pages:
            pages.seek(8 * first)
            is_mapped = np.frombuffer(pages.read(8 * (end - first)), np.int64) < 0
        assert len(is_mapped) > 64
        return np.count_nonzero(~is_mapped)

    sb.add(1.0, 2.0)
    print(unmapped_pages(), flush=True)
    if not os.fork():
        print(unmapped_pages(), flush=True)
        os._exit(0)
    os.wait()"""


@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="it is for AVX-512 on Linux"
)
def test_every_page_is_mapped_in_a_fresh_process_and_in_its_child():
    assert run_python(PROGRAM).stdout.split() == ["0", "0"]
