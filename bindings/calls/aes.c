/* The modes that take long messages, written straight into the bytes that are returned. A key
 * comes as the buffer of a `sigmote_aes`. */
#include "calls.h"
#include <sigmote/aes.h>
#include <sigmote/io.h>

static PyObject *output(const Py_buffer *key, Py_ssize_t size) {
    return key->len == sizeof(sigmote_aes)
               ? PyBytes_FromStringAndSize(NULL, size)
               : PyErr_Format(PyExc_TypeError, "that is no sigmote_aes");
}

/* The result, or else the SDK's status. */
PyObject *calls_aead(PyObject *module, PyObject *arguments) {
    (void)module;
    Py_buffer key, nonce, data, associated; // NOLINT(readability-isolate-declaration)
    int is_gcm = 0;
    int seals = 0;
    unsigned char tag_size = 0;
    if (!PyArg_ParseTuple(arguments, "y*ppy*y*y*b", &key, &is_gcm, &seals, &nonce, &data,
                          &associated, &tag_size)) {
        return NULL;
    }
    Py_ssize_t size = seals ? data.len : data.len - tag_size;
    PyObject *out = size < 0 ? NULL : output(&key, seals ? size + tag_size : size);
    sigmote_status status = size < 0 ? SIGMOTE_ERR_TRUNCATED : SIGMOTE_OK;
    if (out != NULL) {
        sigmote_aead aead = {nonce.buf, (size_t)nonce.len, associated.buf, (size_t)associated.len,
                             tag_size};
        uint8_t *bytes = (uint8_t *)PyBytes_AS_STRING(out);
        PyThreadState *saved = calls_begin(size);
        status = (is_gcm ? (seals ? sigmote_aes_gcm_seal : sigmote_aes_gcm_open)
                         : (seals ? sigmote_aes_ccm_seal : sigmote_aes_ccm_open))(
            key.buf, bytes, data.buf, (size_t)size, &aead);
        calls_end(saved);
    }
    if (status != SIGMOTE_OK) {
        Py_XSETREF(out, PyLong_FromLong(status));
    }
    PyBuffer_Release(&key);
    PyBuffer_Release(&nonce);
    PyBuffer_Release(&data);
    PyBuffer_Release(&associated);
    return out;
}

PyObject *calls_ctr(PyObject *module, PyObject *arguments) {
    (void)module;
    Py_buffer key, counter, data; // NOLINT(readability-isolate-declaration)
    if (!PyArg_ParseTuple(arguments, "y*y*y*", &key, &counter, &data)) {
        return NULL;
    }
    PyObject *out =
        counter.len == SIGMOTE_AES_BLOCK
            ? output(&key, data.len)
            : calls_fail("InputError", "a counter must be 16 bytes, not %zd", counter.len);
    if (out != NULL) {
        sigmote_aes_ctr context;
        uint8_t *bytes = (uint8_t *)PyBytes_AS_STRING(out);
        PyThreadState *saved = calls_begin(data.len);
        sigmote_aes_ctr_init(&context, key.buf, counter.buf);
        sigmote_aes_ctr_update(&context, bytes, data.buf, (size_t)data.len);
        sigmote_wipe(&context, sizeof context);
        calls_end(saved);
    }
    PyBuffer_Release(&key);
    PyBuffer_Release(&counter);
    PyBuffer_Release(&data);
    return out;
}
