/* Sends the calls of compiled functions to Python handlers. The function objects stay, so a hook
   also catches the names that were imported, and the methods that were bound, before it. */
#include "module.h"

#include <stdbool.h>
#include <string.h>
#include <structmember.h>

typedef struct {
    PyMethodDef original;
    PyObject *handler;
    bool takes_self; /* a module's function does not */
} hook;

enum { MOST_HOOKS = 64 };
static hook hooks[MOST_HOOKS];
static int hook_count;

typedef PyObject *vector_call(PyObject *, PyObject *const *, size_t, PyObject *);
static vector_call *numpys_call; /* every ufunc has the same */
static PyObject *ufunc_handler;

/* Takes over the reference to `args`, which may be null after an error. */
static PyObject *call_and_release(PyObject *handler, PyObject *args, PyObject *keywords)
{
    PyObject *result = args ? PyObject_Call(handler, args, keywords) : NULL;
    Py_XDECREF(args);
    return result;
}

/* A tuple with room for `count` items after `first`, which may be null. */
static PyObject *start_tuple(PyObject *first, Py_ssize_t count)
{
    PyObject *tuple = PyTuple_New(count + (first != NULL));
    if (tuple && first)
        PyTuple_SetItem(tuple, 0, Py_NewRef(first));
    return tuple;
}

static PyObject *forward_tuple(PyObject *handler, PyObject *first, PyObject *args,
                               PyObject *keywords)
{
    Py_ssize_t count = PyTuple_Size(args);
    PyObject *all = start_tuple(first, count);
    for (Py_ssize_t i = 0; all && i < count; i++)
        PyTuple_SetItem(all, i + (first != NULL), Py_NewRef(PyTuple_GetItem(args, i)));
    return call_and_release(handler, all, keywords);
}

static PyObject *forward_vector(PyObject *handler, PyObject *first, PyObject *const *args,
                                Py_ssize_t count, PyObject *names)
{
    PyObject *keywords = names ? PyDict_New() : NULL;
    if (names && !keywords)
        return NULL;
    for (Py_ssize_t i = 0; names && i < PyTuple_Size(names); i++)
        if (PyDict_SetItem(keywords, PyTuple_GetItem(names, i), args[count + i])) {
            Py_DECREF(keywords);
            return NULL;
        }
    PyObject *all = start_tuple(first, count);
    for (Py_ssize_t i = 0; all && i < count; i++)
        PyTuple_SetItem(all, i + (first != NULL), Py_NewRef(args[i]));
    PyObject *result = call_and_release(handler, all, keywords);
    Py_XDECREF(keywords);
    return result;
}

#define HANDLER_AND_SELF(number) hooks[number].handler, hooks[number].takes_self ? self : NULL
#define DEFINE_ENTRIES(number)                                                                     \
    static PyObject *plain_##number(PyObject *self, PyObject *args)                                \
    {                                                                                              \
        return forward_tuple(HANDLER_AND_SELF(number), args, NULL);                                \
    }                                                                                              \
    static PyObject *named_##number(PyObject *self, PyObject *args, PyObject *keywords)            \
    {                                                                                              \
        return forward_tuple(HANDLER_AND_SELF(number), args, keywords);                            \
    }                                                                                              \
    static PyObject *fast_##number(PyObject *self, PyObject *const *args, Py_ssize_t count)        \
    {                                                                                              \
        return forward_vector(HANDLER_AND_SELF(number), args, count, NULL);                        \
    }                                                                                              \
    static PyObject *fast_named_##number(PyObject *self, PyObject *const *args, Py_ssize_t count,  \
                                         PyObject *names)                                          \
    {                                                                                              \
        return forward_vector(HANDLER_AND_SELF(number), args, count, names);                       \
    }
SB_EACH_OF_64(DEFINE_ENTRIES, 0)

/* Python has settled how to call a method, so its replacement must take the same convention. */
static const int conventions[] = {METH_VARARGS, METH_VARARGS | METH_KEYWORDS, METH_FASTCALL,
                                  METH_FASTCALL | METH_KEYWORDS};
enum { CONVENTIONS = sizeof conventions / sizeof *conventions };

#define ENTRY(name) (PyCFunction)(void (*)(void))(name)
#define NAME_ENTRIES(number)                                                                       \
    {plain_##number, ENTRY(named_##number), ENTRY(fast_##number), ENTRY(fast_named_##number)},
static const PyCFunction entries[MOST_HOOKS][CONVENTIONS] = {SB_EACH_OF_64(NAME_ENTRIES, 0)};

static PyMethodDef *find_method(PyObject *owner, const char *name)
{
    PyMethodDef *method = NULL;
    if (PyType_Check(owner))
        method = PyType_GetSlot((PyTypeObject *)owner, Py_tp_methods);
    else if (PyModule_Check(owner) && PyModule_GetDef(owner))
        method = PyModule_GetDef(owner)->m_methods;
    for (; method && method->ml_name; method++)
        if (!strcmp(method->ml_name, name))
            return method;
    return NULL;
}

static PyCFunction next_entry(const PyMethodDef *method)
{
    for (int i = 0; method && i < CONVENTIONS && hook_count < MOST_HOOKS; i++)
        if (method->ml_flags == conventions[i])
            return entries[hook_count][i];
    return NULL;
}

PyObject *sb_hook_method(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *owner, *make_handler;
    const char *name;
    if (!PyArg_ParseTuple(args, "OsO", &owner, &name, &make_handler))
        return NULL;
    PyMethodDef *method = find_method(owner, name);
    PyCFunction entry = next_entry(method);
    if (!entry)
        return PyErr_Format(PyExc_RuntimeError, "samebits cannot replace %s of %R", name, owner);

    hook *place = &hooks[hook_count++];
    place->original = *method;
    place->takes_self = PyType_Check(owner);
    PyObject *original = place->takes_self
                             ? PyDescr_NewMethod((PyTypeObject *)owner, &place->original)
                             : PyCFunction_NewEx(&place->original, owner, NULL);
    place->handler = original ? PyObject_CallFunctionObjArgs(make_handler, original, NULL) : NULL;
    Py_XDECREF(original);
    if (!place->handler)
        return NULL;
    method->ml_meth = entry;
    Py_RETURN_NONE;
}

static PyObject *call_hooked(PyObject *ufunc, PyObject *const *args, size_t count, PyObject *names)
{
    /* The top bit of the count is a flag. */
    return forward_vector(ufunc_handler, ufunc, args, (Py_ssize_t)(count & PY_SSIZE_T_MAX), names);
}

PyObject *sb_hook_ufunc(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyUFuncObject *ufunc;
    PyObject *handler;
    if (!PyArg_ParseTuple(args, "O!O", &PyUFunc_Type, &ufunc, &handler))
        return NULL;
    if (!ufunc_handler) {
        numpys_call = (vector_call *)ufunc->vectorcall;
        ufunc_handler = Py_NewRef(handler);
    }
    if (handler != ufunc_handler || (vector_call *)ufunc->vectorcall != numpys_call)
        return PyErr_Format(PyExc_RuntimeError, "%s is called in another way", ufunc->name);
    ufunc->vectorcall = (void *)call_hooked;
    Py_RETURN_NONE;
}

PyObject *sb_call_unhooked(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                           PyObject *names)
{
    if (!numpys_call || !count || !PyObject_TypeCheck(args[0], &PyUFunc_Type))
        return PyErr_Format(PyExc_TypeError, "the first argument must be a hooked ufunc");
    return numpys_call(args[0], args + 1, (size_t)count - 1, names);
}

static PyObject *function_handlers; /* by function */

static PyObject *call_handler(PyObject *function, PyObject *const *args, size_t count,
                              PyObject *names)
{
    PyObject *handler = PyDict_GetItem(function_handlers, function);
    return forward_vector(handler, NULL, args, (Py_ssize_t)(count & PY_SSIZE_T_MAX), names);
}

/* The last field of a built-in function, which the stable ABI hides. It is null in one that takes
   its arguments as a tuple. */
static vector_call **vector_call_of(PyObject *function)
{
    PyObject *size = PyObject_GetAttrString((PyObject *)&PyCFunction_Type, "__basicsize__");
    Py_ssize_t bytes = size ? PyLong_AsSsize_t(size) : 0;
    Py_XDECREF(size);
    return bytes > 0 ? (vector_call **)((char *)function + bytes) - 1 : NULL;
}

/* A function's hash depends on its PyMethodDef, so `sb_hook_method` hides it from the dictionaries
   that already hold it. This does not. The function's `__call__` goes past the handler. */
PyObject *sb_hook_function(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *function, *handler;
    if (!PyArg_ParseTuple(args, "O!O", &PyCFunction_Type, &function, &handler))
        return NULL;
    vector_call **entry = vector_call_of(function);
    if (!entry || *entry || !(PyCFunction_GetFlags(function) & METH_VARARGS))
        return PyErr_Format(PyExc_RuntimeError, "samebits cannot replace %R", function);
    function_handlers = function_handlers ? function_handlers : PyDict_New();
    if (!function_handlers || PyDict_SetItem(function_handlers, function, handler))
        return NULL;
    *entry = call_handler;
    Py_RETURN_NONE;
}

/* The stable ABI hides the layout of a type, but its member __flags__ tells where they are. */
static unsigned long *flags_of(PyObject *type)
{
    const PyMemberDef *member = PyType_GetSlot(&PyType_Type, Py_tp_members);
    for (; member && member->name; member++)
        if (!strcmp(member->name, "__flags__") && member->type == T_ULONG)
            return (unsigned long *)((char *)type + member->offset);
    return NULL;
}

PyObject *sb_set_attribute(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *type, *name, *value;
    if (!PyArg_ParseTuple(args, "O!UO", &PyType_Type, &type, &name, &value))
        return NULL;
    unsigned long *flags = flags_of(type);
    if (!flags)
        return PyErr_Format(PyExc_RuntimeError, "samebits cannot replace %U of %R", name, type);
    unsigned long immutable = *flags & Py_TPFLAGS_IMMUTABLETYPE;
    *flags ^= immutable;
    int failed = PyObject_SetAttr(type, name, value);
    *flags |= immutable;
    return failed ? NULL : Py_NewRef(Py_None);
}
