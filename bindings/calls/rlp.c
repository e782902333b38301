/* Python's values to and from the SDK's RLP. */
// NOLINTBEGIN(misc-no-recursion): a list nests at most MAX_DEPTH deep.
#include "calls.h"
#include <sigmote/rlp.h>

enum { MAX_DEPTH = 256 };

/* It is filled from its end, so that a list's size is known when its header is due. */
typedef struct output {
    uint8_t *data;
    size_t capacity, size;
} output;

static PyObject *too_deep(void) {
    return calls_fail("InputError", "RLP lists may be nested at most %d deep", MAX_DEPTH);
}

/* A sink over `size` more bytes at the front. */
static bool prepend(output *out, sigmote_sink *sink, size_t size) {
    if (out->capacity - out->size < size) {
        size_t capacity = 2 * (out->size + size) + 1024;
        uint8_t *data = PyMem_Realloc(out->data, capacity);
        if (data == NULL) {
            return PyErr_NoMemory() != NULL;
        }
        memmove(data + capacity - out->size, data + out->capacity - out->size, out->size);
        *out = (output){data, capacity, out->size};
    }
    out->size += size;
    *sink = sigmote_sink_buffer(out->data + out->capacity - out->size, size);
    return true;
}

static bool put_bytes(output *out, const void *data, size_t size) {
    sigmote_sink sink = {0};
    sigmote_rlp_write_bytes(&sink, data, size);
    if (!prepend(out, &sink, sink.size)) {
        return false;
    }
    sigmote_rlp_write_bytes(&sink, data, size);
    return true;
}

/* Takes over `bytes`, which is NULL after an error. */
static bool put_new(output *out, PyObject *bytes) {
    bool done = bytes != NULL && put_bytes(out, PyBytes_AS_STRING(bytes), (size_t)Py_SIZE(bytes));
    Py_XDECREF(bytes);
    return done;
}

static bool put_number(output *out, PyObject *number) {
    int overflow = 0;
    long long small = PyLong_AsLongLongAndOverflow(number, &overflow);
    if (overflow > 0) {
        PyObject *bits = PyObject_CallMethod(number, "bit_length", NULL);
        Py_ssize_t size = bits != NULL ? (PyLong_AsSsize_t(bits) + 7) / 8 : 0;
        Py_XDECREF(bits);
        return size > 0 && put_new(out, PyObject_CallMethod(number, "to_bytes", "n", size));
    }
    if (small < 0) {
        return calls_fail("InputError", "RLP has no negative numbers") != NULL;
    }
    uint8_t bytes[8];
    size_t start = sizeof bytes;
    for (; small != 0; small >>= 8) {
        bytes[--start] = (uint8_t)small;
    }
    return put_bytes(out, bytes + start, sizeof bytes - start);
}

static bool put(output *out, PyObject *item, int depth);

static bool put_list(output *out, PyObject *list, int depth) {
    PyObject *members = depth < MAX_DEPTH ? PySequence_Tuple(list) : too_deep();
    size_t before = out->size;
    bool done = members != NULL;
    for (Py_ssize_t at = done ? PyTuple_GET_SIZE(members) : 0; done && at > 0; at--) {
        done = put(out, PyTuple_GET_ITEM(members, at - 1), depth + 1);
    }
    Py_XDECREF(members);
    size_t size = out->size - before;
    sigmote_sink sink = {0};
    sigmote_rlp_write_list(&sink, size);
    if (!done || !prepend(out, &sink, sink.size)) {
        return false;
    }
    sigmote_rlp_write_list(&sink, size);
    return true;
}

static bool is_sequence(PyObject *item) {
    return PyType_HasFeature(Py_TYPE(item), Py_TPFLAGS_SEQUENCE);
}

static bool put(output *out, PyObject *item, int depth) {
    if (PyBytes_Check(item) || PyByteArray_Check(item) || PyMemoryView_Check(item)) {
        return put_new(out, PyBytes_FromObject(item));
    }
    if (PyLong_Check(item)) {
        return put_number(out, item);
    }
    if (PyUnicode_Check(item)) {
        PyObject *text = PyUnicode_AsUTF8String(item);
        const char *cause = "a text holds a lone surrogate, which the UTF-8 format cannot carry";
        return put_new(out, text != NULL ? text : calls_fail("InputError", "%s; remove it", cause));
    }
    if (is_sequence(item)) {
        return put_list(out, item, depth);
    }
    const char *kind = Py_TYPE(item)->tp_name;
    return calls_fail("InputTypeError", "RLP holds bytes, text, numbers and lists, not %s", kind);
}

PyObject *calls_rlp_encode(PyObject *module, PyObject *item) {
    (void)module;
    output out = {0};
    PyObject *result = NULL;
    if (put(&out, item, 0)) {
        result = PyBytes_FromStringAndSize((char *)out.data + out.capacity - out.size,
                                           (Py_ssize_t)out.size);
    }
    PyMem_Free(out.data);
    return result;
}

static PyObject *malformed(sigmote_status status) {
    return calls_fail("InputError", "cannot decode the RLP: %s", sigmote_status_text(status));
}

static PyObject *value_of(sigmote_rlp_item *item, int depth) {
    if (!item->is_list) {
        return PyBytes_FromStringAndSize((const char *)item->data, (Py_ssize_t)item->size);
    }
    PyObject *members = depth < MAX_DEPTH ? PyList_New(0) : too_deep();
    while (members != NULL && item->size > 0) {
        sigmote_rlp_item member;
        sigmote_status status = sigmote_rlp_next(item, &member);
        PyObject *value = status == SIGMOTE_OK ? value_of(&member, depth + 1) : malformed(status);
        if (value == NULL || PyList_Append(members, value) < 0) {
            Py_CLEAR(members);
        }
        Py_XDECREF(value);
    }
    return members;
}

PyObject *calls_rlp_decode(PyObject *module, PyObject *data) {
    (void)module;
    char *bytes = NULL;
    Py_ssize_t size = 0;
    sigmote_rlp_item item;
    if (PyBytes_AsStringAndSize(data, &bytes, &size) < 0) {
        return NULL;
    }
    sigmote_status status = sigmote_rlp_open(&item, (uint8_t *)bytes, (size_t)size);
    return status == SIGMOTE_OK ? value_of(&item, 0) : malformed(status);
}
// NOLINTEND(misc-no-recursion)
