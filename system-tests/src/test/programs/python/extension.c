/* A user's own extension, which works and then calls back into Python. */
#include <Python.h>

static PyObject *churn(PyObject *module, PyObject *callback) {
    (void)module;
    volatile unsigned state = 1;
    for (int i = 0; i < 500000; i++) state = state * 69069 + 1; // its own
    PyObject *result = PyObject_CallNoArgs(callback);
    state = 0; // so that this frame stays
    return result;
}

static PyMethodDef methods[] = {{"churn", churn, METH_O, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "extension", .m_methods = methods};

PyMODINIT_FUNC PyInit_extension(void) { return PyModule_Create(&definition); }
