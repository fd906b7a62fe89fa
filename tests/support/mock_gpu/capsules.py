"""Replaces functions of a Cython module, for the other Cython modules too.

Those take them from capsules as they are imported. A callback of ctypes would do, but for
exceptions, which it swallows.
"""

import ctypes
import inspect
import re
import sysconfig

from . import host_builds

_SIGNATURE = re.compile(r'"((.*?) ?\((.*)\))"')
_FAILURES = {"int": -1}  # as CuPy declares them; the rest fail with 0

_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
    ("PyCapsule_New", ctypes.pythonapi)
)


def _is_object(ctype):
    return ctype.endswith("*")


def _trampoline(name, signature, result, parameters):
    """C++ that passes its arguments to a Python function, up to those that Cython adds."""
    listed = parameters.partition("int __pyx_skip_dispatch")[0].removeprefix("void")
    types = [ctype.strip() for ctype in listed.split(",") if ctype.strip()]
    declared = ", ".join(f"{ctype} a{i}" for i, ctype in enumerate(types))
    formats = "".join("O" if _is_object(ctype) else "L" for ctype in types)
    casts = ("" if _is_object(ctype) else "(long long)" for ctype in types)
    passed = "".join(f", {cast}a{i}" for i, cast in enumerate(casts))
    call = f'PyObject_CallFunction({name}_function, "({formats})"{passed})'
    if _is_object(result):  # CuPy still frees things while Python ends, when the mock is gone
        result, body = "PyObject *", f"return Py_IsInitialized() ? {call} : Py_NewRef(Py_None);"
    else:
        convert = "PyFloat_AsDouble" if result == "float" else "PyLong_AsLongLong"
        body = f"""PyObject *r = {call}; if (!r) return {_FAILURES.get(result, 0)};
            {result} value = {convert}(r); Py_DECREF(r); return value;"""
    return f"""
        PyObject *{name}_function;
        char {name}_signature[] = "{signature}";
        {result} {name}_call({declared}) {{ {body} }}"""


def replace(module, mock):
    """Each function of the module `mock` takes the place of its namesake."""
    functions = dict(inspect.getmembers(mock, inspect.isfunction))
    capsules = module.__pyx_capi__
    signatures = {name: _SIGNATURE.search(repr(capsules[name])).groups() for name in functions}
    text = "".join(_trampoline(name, *parts) for name, parts in signatures.items())
    include = f"-I{sysconfig.get_path('include')}"
    library = host_builds.library(f'#include <Python.h>\nextern "C" {{{text}}}', include)
    for name, function in functions.items():
        ctypes.py_object.in_dll(library, f"{name}_function").value = function
        capsules[name] = _new_capsule(library[f"{name}_call"], library[f"{name}_signature"], None)
        setattr(module, name, function)
