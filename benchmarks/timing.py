"""Times calls in turn, so that a busy moment slows them alike."""

import timeit
from collections.abc import Callable, Mapping, Sequence

Call = Callable[[], object]

ROUNDS = 15
ROUND_SECONDS = 0.002


def best_seconds(calls: Sequence[Call], rounds: int = ROUNDS) -> list[float]:
    timers = [timeit.Timer(call) for call in calls]
    counts = [max(int(ROUND_SECONDS / min(timer.repeat(2, 1))), 1) for timer in timers]
    times = [[t.timeit(n) / n for t, n in zip(timers, counts, strict=True)] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def best_of_each(calls: Mapping[str, Call | None]) -> dict[str, float]:
    """Those that are None are left out."""
    present = {name: call for name, call in calls.items() if call}
    return dict(zip(present, best_seconds(list(present.values())), strict=True))
