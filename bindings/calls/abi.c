/* The value of an item that the SDK has decoded, in the form that eth_abi gives. */
// NOLINTBEGIN(misc-no-recursion): the SDK bounds a type's depth.
#include "calls.h"
#include <sigmote/abi.h>

enum { WORD = 32, SMALL = 7, ADDRESS = 20 };

static PyObject *number_of(const uint8_t word[WORD], bool is_signed) {
    bool is_negative = is_signed && word[0] >= 0x80;
    uint8_t fill = is_negative ? 0xff : 0;
    size_t start = 0;
    while (start < WORD && word[start] == fill) {
        start++;
    }
    if (WORD - start <= SMALL) {
        long long value = is_negative ? -1 : 0;
        for (; start < WORD; start++) {
            value = value * 256 + word[start];
        }
        return PyLong_FromLongLong(value);
    }
    char digits[2 * WORD + 1] = {0};
    for (size_t at = 0; at < WORD; at++) {
        digits[2 * at] = "0123456789abcdef"[(word[at] ^ fill) >> 4];
        digits[2 * at + 1] = "0123456789abcdef"[(word[at] ^ fill) & 15];
    }
    PyObject *number = PyLong_FromString(digits, NULL, 16);
    if (number != NULL && is_negative) {
        Py_SETREF(number, PyNumber_Invert(number));
    }
    return number;
}

static PyObject *address_of(const sigmote_abi_item *item) {
    PyObject *digits = PyBytes_FromStringAndSize((const char *)item->data, ADDRESS);
    if (digits != NULL) {
        Py_SETREF(digits, PyObject_CallMethod(digits, "hex", NULL));
    }
    if (digits != NULL) {
        Py_SETREF(digits, PyUnicode_FromFormat("0x%U", digits));
    }
    return digits;
}

static PyObject *value_of(const sigmote_abi_item *item, PyObject *scaled);

static PyObject *members_of(const sigmote_abi_item *list, PyObject *scaled) {
    PyObject *values = PyTuple_New((Py_ssize_t)list->size);
    for (size_t index = 0; values != NULL && index < list->size; index++) {
        sigmote_abi_item member;
        sigmote_status status = sigmote_abi_at(&member, list, index);
        PyObject *value = status == SIGMOTE_OK
                              ? value_of(&member, scaled)
                              : calls_fail("InputError", "cannot decode the ABI data: %s",
                                           sigmote_status_text(status));
        if (value == NULL) {
            Py_CLEAR(values);
        } else {
            PyTuple_SET_ITEM(values, (Py_ssize_t)index, value);
        }
    }
    return values;
}

static PyObject *value_of(const sigmote_abi_item *item, PyObject *scaled) {
    switch (item->type.kind) {
    case SIGMOTE_ABI_ARRAY:
    case SIGMOTE_ABI_TUPLE:
        return members_of(item, scaled);
    case SIGMOTE_ABI_UINT:
    case SIGMOTE_ABI_INT: {
        PyObject *number = number_of(item->data, item->type.kind == SIGMOTE_ABI_INT);
        int decimals = item->type.decimals;
        return number != NULL && decimals ? PyObject_CallFunction(scaled, "Ni", number, decimals)
                                          : number;
    }
    case SIGMOTE_ABI_BOOL:
        return PyBool_FromLong(item->data[WORD - 1]);
    case SIGMOTE_ABI_ADDRESS:
        return address_of(item);
    case SIGMOTE_ABI_STRING:
        return PyUnicode_FromStringAndSize((const char *)item->data, (Py_ssize_t)item->size);
    default:
        return PyBytes_FromStringAndSize((const char *)item->data, (Py_ssize_t)item->size);
    }
}

PyObject *calls_abi_value(PyObject *module, PyObject *arguments) {
    (void)module;
    Py_buffer item;
    PyObject *scaled = NULL;
    if (!PyArg_ParseTuple(arguments, "y*O", &item, &scaled)) {
        return NULL;
    }
    PyObject *value = item.len == sizeof(sigmote_abi_item)
                          ? value_of(item.buf, scaled)
                          : PyErr_Format(PyExc_TypeError, "that is no sigmote_abi_item");
    PyBuffer_Release(&item);
    return value;
}
// NOLINTEND(misc-no-recursion)
