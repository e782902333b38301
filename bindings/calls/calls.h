/* The calls that are too short for cffi's overhead, written against Python's own C interface. */
#ifndef SIGMOTE_CALLS_H
#define SIGMOTE_CALLS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

/* Work on more bytes than this lets other threads run. */
enum { CALLS_LONG_WORK = 4096 };

extern PyType_Spec calls_hash_spec;

PyObject *calls_rlp_encode(PyObject *module, PyObject *item);
PyObject *calls_rlp_decode(PyObject *module, PyObject *data);
PyObject *calls_abi_value(PyObject *module, PyObject *arguments);
PyObject *calls_aead(PyObject *module, PyObject *arguments);
PyObject *calls_ctr(PyObject *module, PyObject *arguments);

/* Raises the class of that name in sigmote.errors, and returns NULL. */
PyObject *calls_fail(const char *kind, const char *format, ...);

static inline PyThreadState *calls_begin(Py_ssize_t size) {
    return size > CALLS_LONG_WORK ? PyEval_SaveThread() : NULL;
}

static inline void calls_end(PyThreadState *saved) {
    if (saved != NULL) {
        PyEval_RestoreThread(saved);
    }
}

#endif
