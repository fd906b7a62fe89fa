from Cython.Build import cythonize
from setuptools import Extension, setup

import samebits

extension = Extension(
    "log_loss._loss",
    ["log_loss/_loss.pyx"],
    include_dirs=[samebits.get_include()],
    library_dirs=[samebits.get_library_dir()],
    libraries=["samebits"],
)
setup(packages=["log_loss"], ext_modules=cythonize([extension], build_dir="build"))
