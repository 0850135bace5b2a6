/* Other libraries' arrays, by the buffer protocol and by DLPack. */
#include "binding.h"

/* ---- The part of DLPack's ABI, version 1, that is used here ---- */

enum { DLPACK_MAJOR = 1, DLPACK_CUDA = 2, DLPACK_READ_ONLY = 1 };

typedef struct dlpack_tensor {
    char *data;
    int32_t device_type, device;
    int32_t dimensions;
    uint8_t kind, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in elements; no strides means dense */
    uint64_t byte_offset;
} dlpack_tensor;

/* In a capsule named "dltensor". */
typedef struct dlpack_plain {
    dlpack_tensor tensor;
    void *context;
    void (*release)(struct dlpack_plain *);
} dlpack_plain;

/* In a capsule named "dltensor_versioned". */
typedef struct dlpack_versioned {
    uint32_t major, minor;
    void *context;
    void (*release)(struct dlpack_versioned *);
    uint64_t flags;
    dlpack_tensor tensor;
} dlpack_versioned;

static const char plain_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

/* ---- Reading ---- */

static PyObject *address_of(PyObject *module, PyObject *array) {
    (void)module;
    Py_buffer buffer;
    if (PyObject_GetBuffer(array, &buffer, PyBUF_SIMPLE) < 0)
        return NULL;
    PyObject *address = PyLong_FromVoidPtr(buffer.buf);
    PyBuffer_Release(&buffer);
    return address;
}

static bool is_dense(const dlpack_tensor *tensor) {
    bool dense = true;
    int64_t stride = 1;
    for (int d = tensor->dimensions - 1; tensor->strides && d >= 0; d--) {
        dense &= tensor->shape[d] == 1 || tensor->strides[d] == stride;
        stride *= tensor->shape[d];
    }
    return dense || stride == 0;
}

static PyObject *describe(const dlpack_tensor *tensor, bool writable) {
    return Py_BuildValue("NN(iii)NN", PyLong_FromVoidPtr(tensor->data + tensor->byte_offset),
                         pack_integers(tensor->shape, tensor->dimensions), tensor->kind,
                         tensor->bits, tensor->lanes, PyBool_FromLong(is_dense(tensor)),
                         PyBool_FromLong(writable));
}

/* The capsule is not consumed, so the memory lasts as long as it does. */
static PyObject *read_dlpack(PyObject *module, PyObject *capsule) {
    (void)module;
    if (!PyCapsule_IsValid(capsule, versioned_name)) {
        const dlpack_plain *plain = PyCapsule_GetPointer(capsule, plain_name);
        return plain ? describe(&plain->tensor, true) : NULL;
    }
    const dlpack_versioned *versioned = PyCapsule_GetPointer(capsule, versioned_name);
    if (versioned->major != DLPACK_MAJOR)
        return fail(MFL_UNSUPPORTED, "the array has DLPack version %u; need %d", versioned->major,
                    DLPACK_MAJOR);
    return describe(&versioned->tensor, !(versioned->flags & DLPACK_READ_ONLY));
}

/* ---- Writing ---- */

/* A consumer may call it from any thread, and after Python has ended. */
static void release_export(dlpack_plain *export) {
    if (!Py_IsInitialized())
        return;
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(export->context);
    PyMem_Free(export->tensor.shape);
    PyMem_Free(export);
    PyGILState_Release(state);
}

/* A consumer renames the capsule, and takes over the release. */
static void free_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, plain_name))
        release_export(PyCapsule_GetPointer(capsule, plain_name));
}

static PyObject *write_dlpack(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    PyObject *owner, *shape;
    int kind, bits;
    dlpack_tensor tensor = {.device_type = DLPACK_CUDA, .lanes = 1};
    if (!unpack(arguments, given, "OpOiii", &owner, &tensor.data, &shape, &kind, &bits,
                &tensor.device))
        return NULL;
    size_t dimensions;
    tensor.shape = unpack_each(shape, 'l', sizeof *tensor.shape, &dimensions);
    if (!tensor.shape)
        return NULL;
    tensor.dimensions = (int32_t)dimensions;
    tensor.kind = (uint8_t)kind;
    tensor.bits = (uint8_t)bits;

    dlpack_plain *export = PyMem_Malloc(sizeof *export);
    if (!export) {
        PyMem_Free(tensor.shape);
        return PyErr_NoMemory();
    }
    *export = (dlpack_plain){tensor, Py_NewRef(owner), release_export};
    PyObject *capsule = PyCapsule_New(export, plain_name, free_capsule);
    if (!capsule)
        release_export(export);
    return capsule;
}

bool add_arrays(PyObject *module) {
    static PyMethodDef functions[] = {
        {"address_of", address_of, METH_O, NULL},
        {"read_dlpack", read_dlpack, METH_O, NULL},
        FASTCALL("write_dlpack", write_dlpack),
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
