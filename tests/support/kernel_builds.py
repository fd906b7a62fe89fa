"""NVRTC's builds of the kernels. Each is compiled once, for the audit and the mock GPU alike."""

import functools
import hashlib
import pickle
import re

from build_cache import kept
from samebits._cuda import nvrtc
from samebits._resources import installed

_VERBOSE = "--ptxas-options=-v"  # it adds to the log, and changes no code
_INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.M)
_HEADER_MACRO = re.compile(r"<(.+)>")


@functools.cache
def _digest_and_includes(path):
    text = path.read_text(encoding="utf-8")
    return hashlib.sha256(text.encode()).hexdigest(), _found(_INCLUDE.findall(text), path.parent)


def _found(names, *near):
    folders = (*near, installed("include"), installed("kernels"))
    paths = (folder / name for name in names for folder in folders)
    return [path.resolve() for path in paths if path.is_file()]


def _digests(source):
    """Of every file that it may include, so that a change to any other keeps its builds."""
    headers = (found[1] for _, value in source.macros if (found := _HEADER_MACRO.fullmatch(value)))
    digests, waiting = {}, _found([source.file, *headers])
    while waiting:
        if (path := waiting.pop()) not in digests:
            digests[path], includes = _digest_and_includes(path)
            waiting += includes
    return sorted(digests.values())


def _inputs(source, target, options):
    return _digests(source), source.macros, nvrtc.version(), nvrtc.FLAGS, target, options


def compiled(source, target, *options):
    """As nvrtc.compile_source, with ptxas's statistics in the log."""

    def make(path):
        build = nvrtc.compile_source(source, target, [_VERBOSE, *options])
        path.write_bytes(pickle.dumps(tuple(build)))

    path = kept(_inputs(source, target, options), ".build", make)
    return nvrtc.Compiled(*pickle.loads(path.read_bytes()))


def ptx_file(source, target):
    """The PTX from which the binary for that target is assembled."""
    inputs = _inputs(source, target, ())
    return kept(inputs, ".ptx", lambda path: path.write_bytes(compiled(source, target).ptx))
