"""Limits far above any real file, so that a damaged one cannot take for ever."""

from pathlib import Path

from .errors import BadFileError

MOST_MEMBERS = 1_000_000
MOST_LEVELS = 100
LONGEST_LINE = 1 << 24  # characters

_BYTES_ALWAYS_READ = 64 << 30
_MOST_EXPANSION = 10_000  # deflate achieves at most about 1,000


def require_few_members(count: int, name: object) -> None:
    if count > MOST_MEMBERS:
        raise BadFileError.about(name, f"it has more than the limit of {MOST_MEMBERS:,} entries")


def require_few_levels(levels: int, name: object) -> None:
    if levels > MOST_LEVELS:
        raise BadFileError.about(name, f"it nests deeper than the limit of {MOST_LEVELS} levels")


def require_plausible_size(claimed: int, path: Path) -> None:
    """`claimed` is the bytes of all its arrays, unpacked."""
    limit = max(_BYTES_ALWAYS_READ, _MOST_EXPANSION * path.stat().st_size)
    if claimed > limit:
        cause = f"it claims {claimed:,} bytes of data, and the limit for its size is {limit:,}"
        raise BadFileError.about(path, cause)
