"""The long checks, outside CI: all 2³² float32 inputs, and ten million float64 inputs, a function.

    make exhaustive [NAMES="exp log"]

Both run on every vector instruction set of this CPU. With AVX-512, the bounds of the singles path
are checked on every input too. Progress is kept in build/, for this very library, so the command
can be stopped and run again.
"""

import hashlib
import sys
import tempfile
from pathlib import Path

import numpy as np

import probe
import samebits as sb
import singles_probe
from conformance import float32_digests, float64_sample
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import functions
from conformance.oracle.every_float32 import Reference
from samebits import _cpu
from samebits._resources import installed
from support import FUNCTIONS

ISAS = [isa for isa in _cpu.available_isas() if isa != "scalar"] or ["scalar"]
PIECE = 1 << 17  # stays in the cache


def on_every_isa(name, arguments):
    """The results, or None if two instruction sets differ."""
    results = []
    for isa in ISAS:
        with _cpu.configured(isa, 1):
            results.append(getattr(sb, name)(*arguments).view(f"u{arguments[0].itemsize}"))
    return results[0] if all(np.array_equal(results[0], other) for other in results[1:]) else None


def fail(name, format, arguments, expected):
    for isa in ISAS:
        with _cpu.configured(isa, 1):
            obtained = getattr(sb, name)(*map(format.array, arguments))
        for line in probe.mismatches(arguments, obtained, expected, format):
            print(f"{name} {format} {isa}: {line}")
    sys.exit(1)


def pieces(first):
    steps = np.arange(PIECE, dtype=np.uint32)
    for start in range(first, first + float32_digests.PART, PIECE):
        yield start, (steps + np.uint32(start)).view(np.float32)


def check_float32(name, first, expected_digest):
    digest = hashlib.sha256()
    for _, x in pieces(first):
        bits = on_every_isa(name, [x])
        digest.update(b"they differ" if bits is None else bits.astype("<u4", copy=False))
    if digest.hexdigest() == expected_digest:
        return
    reference = Reference(name)
    for start, x in pieces(first):
        expected = reference.results(start, PIECE)
        if not np.array_equal(on_every_isa(name, [x]), expected):
            fail(name, FLOAT32, [FLOAT32.decode(x.view(np.uint32))], FLOAT32.decode(expected))
    sys.exit(f"{name} matches the reference from {first:#x} on, but not the stored digest")


def check_float64(name):
    for arguments in float64_sample.batches(name):
        bits = on_every_isa(name, arguments)
        expected = float64_sample.expected_digest(name, arguments)
        if bits is None or float64_sample.digest(bits) != expected:
            fail(name, FLOAT64, arguments, functions.rounded(name, FLOAT64, *arguments))


def check_singles_bound(name):
    with tempfile.TemporaryDirectory() as folder:
        worst = singles_probe.Probe(Path(folder)).sweep(singles_probe.SWEPT[name])
    print(f"{name}: the singles path errs by {worst.share:.3f} of its bound, at {worst.arguments}")
    if worst.share >= 1:
        sys.exit(1)


def main(names):
    library = hashlib.sha256(next(installed("lib").glob("libsamebits.*")).read_bytes()).hexdigest()
    log = probe.ROOT / "build" / f"every-input-{library[:16]}-{'-'.join(ISAS)}"
    log.parent.mkdir(exist_ok=True)
    log.touch()
    done, digests = set(log.read_text().splitlines()), float32_digests.read()

    def once(step, check, *arguments):
        if step not in done:
            check(*arguments)
            with log.open("a") as file:
                print(step, file=file)

    for name in names or FUNCTIONS:
        once(f"{name} float64", check_float64, name)
        if name in singles_probe.SWEPT and "avx512" in ISAS:
            once(f"{name} singles", check_singles_bound, name)
        if name in float32_digests.NAMES:
            for first in range(0, 1 << 32, float32_digests.PART):
                once(f"{name} {first:08x}", check_float32, name, first, digests[name, first])
        print(f"{name}: right on {' and '.join(ISAS)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
