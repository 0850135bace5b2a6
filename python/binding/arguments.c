/* Positional arguments to C values, at a fraction of PyArg_ParseTuple's cost. */
#include "binding.h"

#include <limits.h>
#include <string.h>

enum { MAX_TUPLE_ITEMS = 16 };

static bool has_type(PyObject *object, PyTypeObject *type) {
    if (PyObject_TypeCheck(object, type))
        return true;
    PyErr_Format(PyExc_TypeError, "got %R; need %R", Py_TYPE(object), type);
    return false;
}

static bool convert_integer(PyObject *object, long long least, long long most, long long *out) {
    *out = PyLong_AsLongLong(object);
    if (*out == -1 && PyErr_Occurred())
        return false;
    if (*out >= least && *out <= most)
        return true;
    fail(MFL_INVALID, "%lld is out of range; need %lld to %lld", *out, least, most);
    return false;
}

static bool convert_text(PyObject *object, const char **out) {
    if (!has_type(object, &PyUnicode_Type))
        return false;
    Py_ssize_t length = 0;
    *out = PyUnicode_AsUTF8AndSize(object, &length);
    if (*out && strlen(*out) != (size_t)length)
        *out = fail(MFL_INVALID, "%R holds a null character", object);
    return *out != NULL;
}

static bool convert(PyObject *object, char letter, void *out) {
    long long integer = 0;
    bool converted = true;
    switch (letter) {
    case 'i':
        converted = convert_integer(object, INT_MIN, INT_MAX, &integer);
        *(int *)out = (int)integer;
        return converted;
    case 'n':
        converted = convert_integer(object, 0, PY_SSIZE_T_MAX, &integer);
        *(size_t *)out = (size_t)integer;
        return converted;
    case 'l':
        converted = convert_integer(object, INT64_MIN, INT64_MAX, &integer);
        *(int64_t *)out = integer;
        return converted;
    case 'd': *(double *)out = PyFloat_AsDouble(object); return !PyErr_Occurred();
    case 'b':
        integer = PyObject_IsTrue(object);
        *(bool *)out = integer > 0;
        return integer >= 0;
    case 'p':
        *(void **)out = object == Py_None ? NULL : PyLong_AsVoidPtr(object);
        return *(void **)out || !PyErr_Occurred();
    case 's': *(const char **)out = NULL; return object == Py_None || convert_text(object, out);
    default: *(PyObject **)out = object; return true;
    }
}

static bool unpack_into(PyObject *const *arguments, Py_ssize_t count, const char *format,
                        va_list outputs) {
    if ((size_t)count != strlen(format)) {
        PyErr_Format(PyExc_TypeError, "got %zd values; need %zu", count, strlen(format));
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (format[i] == 'T' && !has_type(arguments[i], va_arg(outputs, PyTypeObject *)))
            return false;
        if (!convert(arguments[i], format[i], va_arg(outputs, void *)))
            return false;
    }
    return true;
}

bool unpack(PyObject *const *arguments, Py_ssize_t count, const char *format, ...) {
    va_list outputs;
    va_start(outputs, format);
    const bool unpacked = unpack_into(arguments, count, format, outputs);
    va_end(outputs);
    return unpacked;
}

bool unpack_tuple(PyObject *tuple, const char *format, ...) {
    if (!has_type(tuple, &PyTuple_Type))
        return false;
    PyObject *items[MAX_TUPLE_ITEMS] = {0};
    const Py_ssize_t count = PyTuple_Size(tuple);
    for (Py_ssize_t i = 0; i < count && i < MAX_TUPLE_ITEMS; i++)
        items[i] = PyTuple_GetItem(tuple, i);
    va_list outputs;
    va_start(outputs, format);
    const bool unpacked = unpack_into(items, count, format, outputs);
    va_end(outputs);
    return unpacked;
}

void *unpack_each(PyObject *sequence, char letter, size_t item_size, size_t *count) {
    PyObject *tuple = PySequence_Tuple(sequence);
    if (!tuple)
        return NULL;
    *count = (size_t)PyTuple_Size(tuple);
    char *items = PyMem_Calloc(*count, item_size);
    if (!items)
        PyErr_NoMemory();
    for (size_t i = 0; items && i < *count; i++) {
        if (!convert(PyTuple_GetItem(tuple, (Py_ssize_t)i), letter, items + i * item_size)) {
            PyMem_Free(items);
            items = NULL;
        }
    }
    Py_DECREF(tuple);
    return items;
}

PyObject *pack_integers(const int64_t *integers, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *item = PyLong_FromLongLong(integers[i]);
        if (!item || PyTuple_SetItem(tuple, i, item) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}
