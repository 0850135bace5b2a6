#include "binding.h"

PyTypeObject *add_type(PyObject *module, PyType_Spec *spec) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    if (type && PyModule_AddType(module, type) < 0)
        Py_CLEAR(type);
    return type;
}

void *new_object(PyTypeObject *type) {
    return PyType_GenericAlloc(type, 0);
}

void free_object(void *object) {
    PyTypeObject *type = Py_TYPE((PyObject *)object);
    PyObject_Free(object);
    Py_DECREF(type);
}

/* A dict of an enumeration's values by their names. */
static bool add_codes(PyObject *module, const char *name, const char *(*name_of)(int)) {
    PyObject *codes = PyDict_New();
    bool added = codes && PyModule_AddObjectRef(module, name, codes) == 0;
    for (int code = 0; added && name_of(code); code++) {
        PyObject *value = PyLong_FromLong(code);
        added = value && PyDict_SetItemString(codes, name_of(code), value) == 0;
        Py_XDECREF(value);
    }
    Py_XDECREF(codes);
    return added;
}

static const char *dtype_name(int code) {
    return mfl_dtype_name((mfl_dtype)code);
}

static const char *op_name(int code) {
    return mfl_op_name((mfl_op)code);
}

static bool add_constants(PyObject *module) {
    return add_codes(module, "DTYPES", dtype_name) && add_codes(module, "OPS", op_name) &&
           PyModule_AddStringConstant(module, "VERSION", mfl_version()) == 0 &&
           PyModule_AddStringConstant(module, "CUDA_ARCHITECTURES", mfl_cuda_architectures()) ==
               0 &&
           PyModule_AddIntConstant(module, "SEND", MFL_SEND) == 0 &&
           PyModule_AddIntConstant(module, "RECV", MFL_RECV) == 0;
}

static bool (*const parts[])(PyObject *module) = {
    // clang-format off
    add_constants,
    add_errors,
    add_options,
    add_relays,
    add_meshes,
    add_allocations,
    add_groups,
    add_requests,
    add_arrays,
    add_cuda,
    add_programs,
    add_executables,
    add_drafts,
    add_attention,
    // clang-format on
};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "meshfold._core",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    for (size_t i = 0; module && i < sizeof parts / sizeof *parts; i++)
        if (!parts[i](module))
            Py_CLEAR(module);
    return module;
}
