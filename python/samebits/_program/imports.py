"""Acts when the program imports a module, without importing it any sooner."""

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Callback = Callable[[ModuleType], object]

_waiting: dict[str, list[Callback]] = {}


class _Loader:
    """Stands in for a module's own loader, until the module runs."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        callbacks = _waiting.get(self._spec.name, [])
        while callbacks:  # one that refuses the module stays, for a user who tries again
            callbacks[0](sys.modules[self._spec.name])
            del callbacks[0]
        _waiting.pop(self._spec.name, None)


class _Finder:
    def __init__(self) -> None:
        self._asking: set[str] = set()

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> Any:
        if name not in _waiting or name in self._asking:
            return None
        self._asking.add(name)
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._asking.remove(name)
        if spec and spec.loader:
            spec.loader = _Loader(spec)
        return spec


_FINDER = _Finder()


def when_imported(name: str, callback: Callback) -> None:
    """Calls back with the module as soon as it has run, and before its importer can use it."""
    if name in sys.modules:
        callback(sys.modules[name])
        return
    _waiting.setdefault(name, []).append(callback)
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
