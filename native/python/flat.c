/* samebits._flat: calls on plain contiguous arrays, where a plan and cffi would cost more than the
   work. Each returns None, having done nothing, if its arguments are anything else. */
#include <Python.h>

#include <stdint.h>
#include <string.h>

#include <samebits/plan.h>

#include "private.h"

enum { NO_FORMAT = -1 };

/* Fewer items than this take under a second, even as hard cases. */
enum { LONG_WORK = 1 << 17 };

static PyObject *ndarray, *empty_like, *main_thread;

/* Arrays of one format and one shape, which are held until `release`. */
typedef struct {
    Py_buffer views[SB_MAX_INPUTS + 1];
    int count;
} flat_arrays;

/* NumPy puts a prefix on the code of a swapped or unaligned array. */
static sb_format format_of(const Py_buffer *view)
{
    static const char *const codes[] = {[SB_FLOAT64] = "d", [SB_FLOAT32] = "f", [SB_FLOAT16] = "e"};
    for (sb_format format = SB_FLOAT64; format <= SB_FLOAT16; format++)
        if (strcmp(view->format, codes[format]) == 0)
            return format;
    return NO_FORMAT;
}

static sb_i64 size_of(const Py_buffer *view) { return view->len / view->itemsize; }

/* Adds an array, and says whether it is plain, contiguous and like the first. */
static bool hold(flat_arrays *arrays, PyObject *array)
{
    Py_buffer *view = &arrays->views[arrays->count];
    if ((PyObject *)Py_TYPE(array) != ndarray)
        return false;
    if (PyObject_GetBuffer(array, view, PyBUF_RECORDS_RO) < 0) {
        PyErr_Clear(); /* the dtype has no code */
        return false;
    }
    arrays->count++;
    const Py_buffer *first = &arrays->views[0];
    return view->ndim > 0 && PyBuffer_IsContiguous(view, 'C') && format_of(view) != NO_FORMAT &&
           format_of(view) == format_of(first) && view->ndim == first->ndim &&
           memcmp(view->shape, first->shape, (size_t)view->ndim * sizeof *view->shape) == 0;
}

static void release(flat_arrays *arrays)
{
    while (arrays->count)
        PyBuffer_Release(&arrays->views[--arrays->count]);
}

/* An exception from a handler stays set until the call returns. */
static int run_signal_handlers(void)
{
    PyGILState_STATE state = PyGILState_Ensure();
    int failed = PyErr_CheckSignals();
    PyGILState_Release(state);
    return failed;
}

static bool is_main_thread(void)
{
    PyObject *thread = PyObject_CallNoArgs(main_thread);
    PyObject *ident = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    bool found = ident && PyLong_AsUnsignedLong(ident) == PyThread_get_thread_ident();
    Py_XDECREF(ident);
    Py_XDECREF(thread);
    return found;
}

/* Between `enter` and `leave` other threads run, and Ctrl-C can end a call of many items. */
typedef struct {
    PyThreadState *thread;
    bool watched;
} library_call;

/* Returns false, with an exception, if the call must not be made. */
static bool enter(library_call *call, sb_i64 work)
{
    call->watched = work >= LONG_WORK && is_main_thread();
    if (PyErr_Occurred())
        return false;
    if (call->watched)
        sb_private_watch(run_signal_handlers);
    call->thread = PyEval_SaveThread();
    return true;
}

/* Returns false, with an exception, if the results are unfinished. */
static bool leave(const library_call *call)
{
    PyEval_RestoreThread(call->thread);
    if (call->watched)
        sb_private_watch(NULL);
    return !PyErr_Occurred();
}

/* Whether the last array can be written without changing an item before it is read. */
static bool can_write_last(const flat_arrays *arrays)
{
    const Py_buffer *out = &arrays->views[arrays->count - 1];
    for (const Py_buffer *input = arrays->views; input < out; input++) {
        uintptr_t from = (uintptr_t)input->buf;
        uintptr_t to = (uintptr_t)out->buf;
        if (from != to && (from < to ? to - from : from - to) < (uintptr_t)out->len)
            return false;
    }
    return !out->readonly;
}

static PyObject *map_into(int function, flat_arrays *arrays, PyObject *out)
{
    const void *inputs[SB_MAX_INPUTS] = {NULL};
    for (int i = 0; i < arrays->count; i++)
        inputs[i] = arrays->views[i].buf;
    const Py_buffer *target = &arrays->views[arrays->count];
    if (!hold(arrays, out) || !can_write_last(arrays))
        return Py_NewRef(Py_None);

    library_call call;
    if (!enter(&call, size_of(target)))
        return NULL;
    sb_private_map_flat(function, format_of(target), size_of(target), target->buf, inputs[0],
                        inputs[1], inputs[2]);
    return leave(&call) ? Py_NewRef(out) : NULL;
}

static PyObject *map(PyObject *module, PyObject *arguments)
{
    (void)module;
    int function = 0;
    PyObject *inputs = NULL;
    PyObject *out = NULL;
    if (!PyArg_ParseTuple(arguments, "iO!O", &function, &PyTuple_Type, &inputs, &out))
        return NULL;

    flat_arrays arrays;
    arrays.count = 0;
    Py_ssize_t arity = PyTuple_Size(inputs);
    bool flat = 0 < arity && arity <= SB_MAX_INPUTS;
    for (Py_ssize_t i = 0; flat && i < arity; i++)
        flat = hold(&arrays, PyTuple_GetItem(inputs, i));

    PyObject *target = flat && out == Py_None
                           ? PyObject_CallFunctionObjArgs(empty_like, arrays.views[0].obj, NULL)
                           : Py_NewRef(out);
    PyObject *result = NULL;
    if (target)
        result = flat ? map_into(function, &arrays, target) : Py_NewRef(Py_None);
    Py_XDECREF(target);
    release(&arrays);
    return result;
}

static PyObject *imported(const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

PyMODINIT_FUNC PyInit__flat(void)
{
    static PyMethodDef methods[] = {{"map", map, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "samebits._flat",
                                     .m_size = -1, .m_methods = methods};
    ndarray = imported("numpy", "ndarray");
    empty_like = ndarray ? imported("numpy", "empty_like") : NULL;
    main_thread = empty_like ? imported("threading", "main_thread") : NULL;
    return main_thread ? PyModule_Create(&definition) : NULL;
}
