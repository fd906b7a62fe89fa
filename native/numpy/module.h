/* What the files of samebits._numpy share. python/samebits/_numpy.pyi describes its functions. */
#ifndef SAMEBITS_NUMPY_MODULE_H
#define SAMEBITS_NUMPY_MODULE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_UFUNC_UNIQUE_SYMBOL sb_numpy_ufunc_api
#ifndef SB_DEFINES_MODULE
#define NO_IMPORT_UFUNC
#endif
#include <numpy/ndarraytypes.h>
#include <numpy/ufuncobject.h>

/* NumPy and Python call bare function pointers, so each replacement needs an entry point of its
   own. These apply X to consecutive octal numbers that start with the digits p. */
#define SB_EACH_OF_8(X, p) X(p##0) X(p##1) X(p##2) X(p##3) X(p##4) X(p##5) X(p##6) X(p##7)
/* clang-format off */
#define SB_EACH_OF_64(X, p)                                                                        \
    SB_EACH_OF_8(X, p##0) SB_EACH_OF_8(X, p##1) SB_EACH_OF_8(X, p##2) SB_EACH_OF_8(X, p##3)        \
    SB_EACH_OF_8(X, p##4) SB_EACH_OF_8(X, p##5) SB_EACH_OF_8(X, p##6) SB_EACH_OF_8(X, p##7)
#define SB_EACH_OF_512(X, p)                                                                       \
    SB_EACH_OF_64(X, p##0) SB_EACH_OF_64(X, p##1) SB_EACH_OF_64(X, p##2) SB_EACH_OF_64(X, p##3)    \
    SB_EACH_OF_64(X, p##4) SB_EACH_OF_64(X, p##5) SB_EACH_OF_64(X, p##6) SB_EACH_OF_64(X, p##7)
/* clang-format on */

PyObject *sb_replace_loop(PyObject *module, PyObject *args);
PyObject *sb_guard_loop(PyObject *module, PyObject *args);
PyObject *sb_run_complex_loop(PyObject *module, PyObject *args);
PyObject *sb_reaches_loop(PyObject *module, PyObject *args);
PyObject *sb_hook_method(PyObject *module, PyObject *args);
PyObject *sb_hook_function(PyObject *module, PyObject *args);
PyObject *sb_hook_ufunc(PyObject *module, PyObject *args);
PyObject *sb_call_unhooked(PyObject *module, PyObject *const *args, Py_ssize_t count,
                           PyObject *names);
PyObject *sb_set_attribute(PyObject *module, PyObject *args);
PyObject *sb_write_jump(PyObject *module, PyObject *args);
PyObject *sb_write_slot(PyObject *module, PyObject *args);
PyObject *sb_write_detours(PyObject *module, PyObject *args);
PyObject *sb_keep_room_for_detours(PyObject *module, PyObject *args);
PyObject *sb_x86_functions(PyObject *module, PyObject *args);
PyObject *sb_set_tripwire(PyObject *module, PyObject *args);
PyObject *sb_remove_tripwire(PyObject *module, PyObject *args);

#endif
