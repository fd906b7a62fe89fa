"""Names what the check needs and this Python lacks, before minutes go into a build."""

import importlib.util
import shutil
import sys

# By the name that is imported.
_PACKAGES = {
    "cffi": "cffi",
    "cuda.bindings": "cuda-bindings",
    "cupy": "cupy-cuda13x or cupy-cuda12x",
    "hypothesis": "hypothesis",
    "ml_dtypes": "ml_dtypes",
    "numpy": "numpy",
    "pip": "pip",
    "pytest": "pytest",
    "rich": "rich",
    "scikit_build_core": "scikit-build-core",
    "xdist": "pytest-xdist",
}


def _is_installed(module):
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # its parent
        return False


def missing():
    names = [package for module, package in _PACKAGES.items() if not _is_installed(module)]
    return names if _is_installed("cmake") or shutil.which("cmake") else [*names, "cmake"]


if __name__ == "__main__":
    if names := missing():
        sys.exit(f"{sys.executable} lacks {', '.join(names)}")
