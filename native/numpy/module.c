/* samebits._numpy: the ways into NumPy that Python code does not have. */
#define SB_DEFINES_MODULE
#include "module.h"

static PyObject *signal_error(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *operation;
    int invalid;
    if (!PyArg_ParseTuple(args, "sp", &operation, &invalid) ||
        PyUFunc_GiveFloatingpointErrors(operation, invalid ? NPY_FPE_INVALID : NPY_FPE_OVERFLOW))
        return NULL;
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"replace_loop", sb_replace_loop, METH_VARARGS, NULL},
    {"guard_loop", sb_guard_loop, METH_VARARGS, NULL},
    {"run_complex_loop", sb_run_complex_loop, METH_VARARGS, NULL},
    {"reaches_loop", sb_reaches_loop, METH_VARARGS, NULL},
    {"hook_method", sb_hook_method, METH_VARARGS, NULL},
    {"hook_function", sb_hook_function, METH_VARARGS, NULL},
    {"hook_ufunc", sb_hook_ufunc, METH_VARARGS, NULL},
    {"call_unhooked", (PyCFunction)(void (*)(void))sb_call_unhooked, METH_FASTCALL | METH_KEYWORDS,
     NULL},
    {"set_attribute", sb_set_attribute, METH_VARARGS, NULL},
    {"write_jump", sb_write_jump, METH_VARARGS, NULL},
    {"write_slot", sb_write_slot, METH_VARARGS, NULL},
    {"write_detours", sb_write_detours, METH_VARARGS, NULL},
    {"keep_room_for_detours", sb_keep_room_for_detours, METH_NOARGS, NULL},
    {"x86_functions", sb_x86_functions, METH_NOARGS, NULL},
    {"set_tripwire", sb_set_tripwire, METH_VARARGS, NULL},
    {"remove_tripwire", sb_remove_tripwire, METH_VARARGS, NULL},
    {"signal_error", signal_error, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "samebits._numpy", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__numpy(void) /* NOLINT(bugprone-reserved-identifier) */
{
    return PyUFunc_ImportUFuncAPI() < 0 ? NULL : PyModule_Create(&definition);
}
