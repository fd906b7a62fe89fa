"""Compiles the mock's own C++."""

import ctypes
import os
import platform
import subprocess

from build_cache import kept

CXX = os.environ.get("CXX", "g++")


def library(text, *options, folder=None):
    """It keeps the GIL, since there is one simulator for all threads."""

    def make(path):
        command = [CXX, "-std=c++20", "-shared", "-fPIC", *options, "-o", path, "-xc++", "-"]
        done = subprocess.run(command, input=text, cwd=folder, capture_output=True, text=True)
        assert not done.returncode, done.stderr

    return ctypes.PyDLL(kept((text, options, CXX, platform.machine()), ".so", make))
