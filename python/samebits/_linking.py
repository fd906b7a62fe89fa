"""What another project's build needs to know about this installation."""

from ._resources import installed


def get_include() -> str:
    """The folder that holds samebits.h and samebits/inline.h.

    Examples
    --------
    >>> from pathlib import Path
    >>> Path(sb.get_include(), "samebits.h").is_file()
    True
    """
    return str(installed("include"))


def get_library_dir() -> str:
    """The folder that holds libsamebits, libsamebits-libm and libsamebits-blas.

    Examples
    --------
    >>> from pathlib import Path
    >>> Path(sb.get_library_dir(), "pkgconfig", "samebits.pc").is_file()
    True
    """
    return str(installed("lib"))


def get_cmake_dir() -> str:
    """The value of samebits_DIR with which CMake's find_package(samebits) finds this package.

    Examples
    --------
    >>> from pathlib import Path
    >>> Path(sb.get_cmake_dir()).parts[-2:]
    ('cmake', 'samebits')
    """
    return str(installed("lib") / "cmake" / "samebits")


def get_nvrtc_options() -> tuple[str, ...]:
    """The `options` of a cupy.RawKernel or RawModule that includes `<samebits/inline.h>`.

    CuPy's cache of kernels looks at the options but not inside headers. So one option is a digest
    of the headers, and an upgrade of samebits compiles the kernel again.

    Examples
    --------
    >>> f"-I{sb.get_include()}" in sb.get_nvrtc_options()
    True
    """
    from ._cuda.kernel_cache import source_digest

    return "--std=c++17", f"-I{get_include()}", f"-DSB_PRIVATE_DIGEST={source_digest()}"
