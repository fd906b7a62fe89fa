#include <Python.h>

#include <samebits.h>

static double entropy(const double *p, size_t n)
{
    sb_acc sum;
    sb_acc_init(&sum);
    for (size_t i = 0; i < n; i++)
        if (p[i] != 0)
            sb_acc_add_product(&sum, -p[i], sb_log2_f64(p[i]));
    return sb_acc_round_f64(&sum);
}

static PyObject *of_doubles(PyObject *Py_UNUSED(module), PyObject *array)
{
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_SIMPLE) < 0)
        return NULL;
    double result = entropy(view.buf, (size_t)view.len / sizeof(double));
    PyBuffer_Release(&view);
    return PyFloat_FromDouble(result);
}

static PyObject *threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    return PyLong_FromLong(sb_get_num_threads());
}

static PyMethodDef methods[] = {
    {"of_doubles", of_doubles, METH_O, "The entropy of a contiguous buffer of doubles."},
    {"threads", threads, METH_NOARGS, "What samebits.set_num_threads has set."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_entropy", .m_methods = methods};

PyMODINIT_FUNC PyInit__entropy(void) { return PyModuleDef_Init(&definition); }
