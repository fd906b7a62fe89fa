"""A random Generator's state: how seeds are made, and how it is stored. Neither ever changes."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._call.integers import whole_number
from .fill import POSITIONS, SEEDS

STATE_VERSION = 1
_SEED_BYTES = 16


def _hashed(purpose: str, numbers: list[int]) -> int:
    text = f"{purpose}:{','.join(f'{number:x}' for number in numbers)}"
    return int.from_bytes(hashlib.sha256(text.encode("ascii")).digest()[:_SEED_BYTES], "big")


def seed_of(given: Any) -> int:
    """An integer below 2^128 is itself."""
    if given is None:
        raise TypeError("a seed is needed; for a fresh one, use secrets.randbits(128)")
    if isinstance(given, list | tuple | range) or (isinstance(given, np.ndarray) and given.ndim):
        return _hashed("seed", [whole_number(item, "an item of seed") for item in given])
    number = whole_number(given, "seed")
    return number if number < SEEDS else _hashed("seed", [number])


class State(NamedTuple):
    seed: int
    position: int = 0
    spawned: int = 0

    def child(self, number: int) -> "State":
        return State(_hashed("spawn", [self.seed, number]))

    def stored(self) -> dict[str, int]:
        return {"version": STATE_VERSION, **self._asdict()}


def restored(stored: Any) -> State:
    if not isinstance(stored, Mapping):
        raise TypeError(f"a state is a dict, not {type(stored).__name__}")
    if "version" in stored and stored["version"] != STATE_VERSION:
        raise ValueError(
            f"the state has version {stored['version']!r}, "
            f"but this release of samebits reads only version {STATE_VERSION}"
        )
    keys = ["version", *State._fields]
    if set(stored) != set(keys):
        raise ValueError(f"a state has the keys {keys}, but this one has {list(stored)}")
    state = State(*(whole_number(stored[key], f"the state's {key}") for key in State._fields))
    if state.seed >= SEEDS:
        raise ValueError("the state's seed must be below 2**128")
    if state.position > POSITIONS:
        raise ValueError("the state's position must be at most 2**64")
    return state
