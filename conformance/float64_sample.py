"""Ten million seeded float64 inputs a function, and digests of MPFR's results for them.

    python -m conformance.float64_sample [NAME …]

MPFR takes far longer than the library, so the digests are kept in build/.
"""

import hashlib
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from . import samples
from .catalogue import CATALOGUE
from .formats import FLOAT64, Values
from .oracle import functions

CACHE = Path(__file__).resolve().parents[1] / "build" / "mpfr-digests"
BATCHES = 40
BATCH = 250_000


def batches(name: str) -> Iterator[list[Values]]:
    for batch in range(BATCHES):
        rng = np.random.default_rng([zlib.crc32(name.encode()), batch])
        yield samples.mixed(name, FLOAT64, BATCH, rng)


def digest(values: Values) -> str:
    return hashlib.sha256(values.tobytes()).hexdigest()


def expected_digest(name: str, arguments: list[Values]) -> str:
    path = CACHE / f"{name}-{digest(np.array(arguments))}"
    if not path.exists():
        results = FLOAT64.encode(functions.rounded(name, FLOAT64, *arguments)).view(np.float64)
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_text(digest(results), encoding="ascii")
        draft.replace(path)
    return path.read_text(encoding="ascii")


def main(names: list[str]) -> None:
    for name in names or CATALOGUE:
        for arguments in batches(name):
            expected_digest(name, arguments)
        print(name, "done", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
