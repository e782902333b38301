#include "calls.h"

PyObject *calls_fail(const char *kind, const char *format, ...) {
    PyErr_Clear();
    PyObject *errors = PyImport_ImportModule("sigmote.errors");
    PyObject *type = errors != NULL ? PyObject_GetAttrString(errors, kind) : NULL;
    if (type != NULL) {
        va_list arguments;
        va_start(arguments, format);
        PyErr_FormatV(type, format, arguments);
        va_end(arguments);
    }
    Py_XDECREF(type);
    Py_XDECREF(errors);
    return NULL;
}

static PyMethodDef functions[] = {{"rlp_encode", calls_rlp_encode, METH_O, NULL},
                                  {"rlp_decode", calls_rlp_decode, METH_O, NULL},
                                  {"abi_value", calls_abi_value, METH_VARARGS, NULL},
                                  {"aead", calls_aead, METH_VARARGS, NULL},
                                  {"ctr", calls_ctr, METH_VARARGS, NULL},
                                  {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "sigmote._calls", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__calls(void) {
    PyObject *module = PyModule_Create(&definition);
    PyObject *hash = module != NULL ? PyType_FromSpec(&calls_hash_spec) : NULL;
    if (hash == NULL || PyModule_AddObjectRef(module, "HashState", hash) < 0) {
        Py_CLEAR(module);
    }
    Py_XDECREF(hash);
    return module;
}
