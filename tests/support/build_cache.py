"""Keeps what is slow to build under a hash of what it is built from, for all test processes."""

import fcntl
import hashlib
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "build" / "test-cache"
_NAME_DIGITS = 32


def kept(inputs, suffix, make):
    """The path of the file that `make(path)` writes. Of all who ask at once, only one makes it."""
    name = hashlib.sha256(repr(inputs).encode()).hexdigest()[:_NAME_DIGITS]
    path = FOLDER / f"{name}{suffix}"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        lock_path, draft = (FOLDER / f"{path.name}.{ending}" for ending in ("lock", "draft"))
        with lock_path.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                make(draft)
                draft.replace(path)
            lock_path.unlink(missing_ok=True)
    return path
