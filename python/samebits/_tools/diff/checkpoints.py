"""PyTorch's checkpoints. With `weights_only`, PyTorch runs no code from the file."""

import contextlib
import pickle
import re
import sys
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ..._compare.distances import named
from . import limits
from .errors import BadFileError, blamed_on, library_for
from .file_mapping import FileMapping
from .members import Container, Members, ready, text_member

_ZIP_START = re.compile(rb"(?s)PK\x03\x04.{26}[^/]*/data\.pkl")
_OLD_START = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"  # a number, pickled
_FIRST_SAFE_VERSION = "2.6"  # before it, a file could get round `weights_only`
_PLAIN_KEY = re.compile(r"[^/\[\]]+")
_SHARED_WITH_ML_DTYPES = ("bfloat16", "float8_e5m2")
_INT64 = np.iinfo(np.int64)


def _is_mappable(path: Path) -> bool:
    """Not if it is from before PyTorch 1.6, has been zipped again, or has the other byte order."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        orders = (name for name in archive.namelist() if name.endswith("/byteorder"))
        is_stored = all(entry.compress_type == zipfile.ZIP_STORED for entry in archive.infolist())
        return is_stored and next(map(archive.read, orders), b"little") == sys.byteorder.encode()


def _load(torch: Any, path: Path) -> Any:
    if torch.__version__ < _FIRST_SAFE_VERSION:  # it compares as a version
        raise ImportError(f"diff needs PyTorch {_FIRST_SAFE_VERSION} or later to load one safely")
    try:
        with warnings.catch_warnings(action="ignore"):
            return torch.load(path, "cpu", weights_only=True, mmap=_is_mappable(path))
    except pickle.UnpicklingError as error:
        found = re.search(r"GLOBAL (\S+)", str(error))
        thing = found[1] if found else "something"
        cause = f"it holds {thing}, which PyTorch does not load with weights_only"
        raise BadFileError.about(path, f"{cause}: save only tensors and plain values") from None
    except MemoryError:
        raise
    except Exception as error:  # a damaged pickle can raise any
        with blamed_on(path, Exception):
            raise error from None


def _values_of(torch: Any, tensor: Any) -> NDArray[Any]:
    """A view, so the file stays mapped."""
    tensor = tensor.detach().resolve_conj().resolve_neg()
    with contextlib.suppress(TypeError):
        values: NDArray[Any] = tensor.numpy()
        return values
    name, size = str(tensor.dtype).removeprefix("torch."), tensor.element_size()
    is_shared = name in _SHARED_WITH_ML_DTYPES
    dtype = getattr(ml_dtypes, name) if is_shared else named(np.dtype(f"V{size}"), name)
    return np.asarray(tensor.view(getattr(torch, f"int{8 * size}")).numpy().view(dtype))


def _parts_of(torch: Any, value: Any) -> Mapping[Any, Any] | None:
    """Of what is a tree, and not a leaf."""
    if isinstance(value, Mapping):
        return value or None
    if isinstance(value, list | tuple):
        return None if all(type(item) is float for item in value) else dict(enumerate(value))
    if isinstance(value, torch.Tensor) and value.is_nested:
        return dict(enumerate(value.unbind()))
    if isinstance(value, torch.Tensor) and value.is_quantized:
        return {"integers": value.int_repr(), "values": value.dequantize()}
    if isinstance(value, torch.Tensor) and value.layout != torch.strided:
        value = value.to_sparse_coo().coalesce()
        return {"shape": str(list(value.shape)), "at": value.indices(), "values": value.values()}
    return None


def _array_of(torch: Any, value: Any) -> NDArray[Any] | None:
    if isinstance(value, torch.UntypedStorage | torch.TypedStorage):
        value = torch.empty(0, dtype=torch.uint8).set_(getattr(value, "untyped", lambda: value)())
    if isinstance(value, torch.Tensor) and not value.is_meta:
        return _values_of(torch, value)
    is_integer = isinstance(value, int) and _INT64.min <= value <= _INT64.max
    if is_integer or isinstance(value, float | complex | list | tuple):
        return np.array(value)
    return None


def _members_of(torch: Any, checkpoint: Any, path: Path) -> Members:
    members: Members = {}
    mapping, claimed, entries = FileMapping(path), 0, 0
    waiting = [("", checkpoint, 0)]
    while waiting:
        name, value, levels = waiting.pop()
        if (parts := _parts_of(torch, value)) is not None:
            limits.require_few_levels(levels + 1, path)
            limits.require_few_members(entries := entries + len(parts), path)
            for key in reversed(list(parts)):
                is_plain = isinstance(key, str) and _PLAIN_KEY.fullmatch(key)
                step = f"{'/' * bool(name)}{key}" if is_plain else f"[{key!r}]"
                waiting.append((name + step, parts[key], levels + 1))
        elif (array := _array_of(torch, value)) is not None:
            claimed += array.nbytes
            members[name or "[:]"] = ready(mapping.tiled(array))
        else:
            words = sorted(map(repr, value)) if isinstance(value, set) else value
            members[name or "[:]"] = text_member(repr(words))
    limits.require_plausible_size(claimed, path)
    return members


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Members]:
    torch = library_for("checkpoints", "torch")
    checkpoint = _load(torch, path)
    with blamed_on(path, RuntimeError, ValueError), warnings.catch_warnings(action="ignore"):
        members = _members_of(torch, checkpoint, path)
    yield members


def recognises(head: bytes) -> bool:
    return bool(_ZIP_START.match(head)) or head.startswith(_OLD_START)


FILES = Container(_opened, "item")
