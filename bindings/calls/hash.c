/* The state of a running hash, from which `sigmote.hashes.Hash` derives. */
#include "calls.h"
#include <sigmote/hash.h>

typedef struct state {
    PyObject base;
    PyObject *kind; /* The subclass's own description of the algorithm */
    sigmote_hash hash;
} state;

static PyObject *start(PyObject *object, PyObject *arguments) {
    state *self = (state *)object;
    PyObject *kind = NULL;
    Py_ssize_t index = 0;
    unsigned cpu = 0;
    if (!PyArg_ParseTuple(arguments, "OnI", &kind, &index, &cpu)) {
        return NULL;
    }
    const sigmote_hash_algorithm *algorithm = sigmote_hash_at((size_t)index);
    if (algorithm == NULL) {
        return PyErr_Format(PyExc_IndexError, "there is no hash %zd", index);
    }
    sigmote_hash_init(&self->hash, algorithm, cpu & sigmote_cpu_detect());
    Py_XSETREF(self->kind, Py_NewRef(kind));
    Py_RETURN_NONE;
}

static PyObject *kind_of(PyObject *object, void *unused) {
    (void)unused;
    PyObject *kind = ((state *)object)->kind;
    return kind != NULL ? Py_NewRef(kind) : PyErr_Format(PyExc_ValueError, "it was never started");
}

/* On a copy, so that two threads on one object may lose data but never leave its buffer. */
static bool absorb(state *self, PyObject *data) {
    Py_buffer view;
    if (self->kind == NULL) {
        return kind_of(&self->base, NULL) != NULL;
    }
    if (PyObject_GetBuffer(data, &view, PyBUF_SIMPLE) < 0) {
        return false;
    }
    sigmote_hash hash = self->hash;
    PyThreadState *saved = calls_begin(view.len);
    sigmote_hash_update(&hash, view.buf, (size_t)view.len);
    calls_end(saved);
    self->hash = hash;
    PyBuffer_Release(&view);
    return true;
}

static PyObject *update(PyObject *self, PyObject *data) {
    return absorb((state *)self, data) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *extended(PyObject *self, PyObject *data) {
    state *twin = (state *)Py_TYPE(self)->tp_alloc(Py_TYPE(self), 0);
    if (twin != NULL) {
        twin->kind = Py_XNewRef(((state *)self)->kind);
        twin->hash = ((state *)self)->hash;
        if (!absorb(twin, data)) {
            Py_CLEAR(twin);
        }
    }
    return (PyObject *)twin;
}

static PyObject *squeezed(PyObject *object, PyObject *length) {
    const state *self = (state *)object;
    if (self->kind == NULL) {
        return kind_of(object, NULL);
    }
    Py_ssize_t size = PyNumber_AsSsize_t(length, PyExc_OverflowError);
    PyObject *out = PyErr_Occurred() == NULL ? PyBytes_FromStringAndSize(NULL, size) : NULL;
    sigmote_hash hash = self->hash;
    if (out != NULL && sigmote_hash_squeeze(&hash, (uint8_t *)PyBytes_AS_STRING(out),
                                            (size_t)size) != SIGMOTE_OK) {
        Py_SETREF(out, PyErr_Format(PyExc_ValueError, "it has no digest of %zd bytes", size));
    }
    return out;
}

static void release(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    Py_XDECREF(((state *)self)->kind);
    type->tp_free(self);
    Py_DECREF(type);
}

static PyMethodDef methods[] = {{"_start", start, METH_VARARGS, NULL},
                                {"_update", update, METH_O, NULL},
                                {"_extended", extended, METH_O, NULL},
                                {"_squeezed", squeezed, METH_O, NULL},
                                {0}};
static PyGetSetDef members[] = {{.name = "_kind", .get = kind_of}, {0}};
static PyType_Slot slots[] = {
    {Py_tp_methods, methods}, {Py_tp_getset, members}, {Py_tp_dealloc, release}, {0}};

PyType_Spec calls_hash_spec = {.name = "sigmote._calls.HashState",
                               .basicsize = sizeof(state),
                               .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                               .slots = slots};
