#include "binding.h"

static PyObject *by_status, *any_error;

bool add_errors(PyObject *module) {
    (void)module;
    PyObject *errors = PyImport_ImportModule("meshfold._errors");
    if (!errors)
        return false;
    by_status = PyObject_GetAttrString(errors, "BY_STATUS");
    any_error = by_status ? PyObject_GetAttrString(errors, "Error") : NULL;
    Py_DECREF(errors);
    return any_error != NULL;
}

void *fail(mfl_status status, const char *format, ...) {
    PyObject *type = PyDict_GetItemString(by_status, mfl_status_name(status));
    va_list values;
    va_start(values, format);
    PyErr_FormatV(type ? type : any_error, format, values);
    va_end(values);
    return NULL;
}

bool succeeded(mfl_status status) {
    if (PyErr_Occurred())
        return false;
    if (status != MFL_OK)
        fail(status, "%s", mfl_last_error());
    return status == MFL_OK;
}

PyObject *none_or_error(mfl_status status) {
    return succeeded(status) ? Py_NewRef(Py_None) : NULL;
}
