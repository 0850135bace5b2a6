#include "binding.h"

#include <meshfold/request.h>

PyTypeObject *options_type;

static bool set_rank(mfl_options *options, PyObject *rank, PyObject *size) {
    if (rank == Py_None && size == Py_None)
        return true;
    if (rank == Py_None || size == Py_None) {
        fail(MFL_INVALID, "rank is %R and size is %R; need both or neither", rank, size);
        return false;
    }
    int own, count;
    return unpack((PyObject *[]){rank, size}, 2, "ii", &own, &count) &&
           succeeded(mfl_options_set_rank(options, own, count));
}

static bool set_integer(mfl_options *options, mfl_status (*set)(mfl_options *, int),
                        PyObject *given) {
    int value;
    return given == Py_None || (unpack(&given, 1, "i", &value) && succeeded(set(options, value)));
}

static bool set_timeout(mfl_options *options, PyObject *given) {
    double seconds;
    return given == Py_None || (unpack(&given, 1, "d", &seconds) &&
                                succeeded(mfl_options_set_timeout(options, seconds)));
}

static bool set_all(options_object *self, PyObject *arguments, PyObject *keywords) {
    mfl_options *options = self->native;
    static char *names[] = {"rank", "size",       "job",  "cuda", "timeout",
                            "gpu",  "max_blocks", "trap", NULL};
    PyObject *rank = Py_None, *size = Py_None, *timeout = Py_None, *gpu = Py_None,
             *blocks = Py_None;
    const char *job = NULL;
    int cuda = false, trap = false;
    return PyArg_ParseTupleAndKeywords(arguments, keywords, "|$OOzpOOOp", names, &rank, &size, &job,
                                       &cuda, &timeout, &gpu, &blocks, &trap) &&
           succeeded(mfl_options_set_interrupt(options, is_interrupted, self)) &&
           set_rank(options, rank, size) && set_timeout(options, timeout) &&
           (!job || succeeded(mfl_options_set_job(options, job))) &&
           (!cuda || succeeded(mfl_options_set_device(options, MFL_DEVICE_CUDA))) &&
           (!trap || succeeded(mfl_options_set_trap(options, true))) &&
           set_integer(options, mfl_options_set_gpu, gpu) &&
           set_integer(options, mfl_options_set_max_blocks, blocks);
}

static PyObject *new_options(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    options_object *self = new_object(type);
    if (!self)
        return NULL;
    self->attached = PyList_New(0);
    if (!self->attached || !succeeded(mfl_options_create(&self->native)) ||
        !set_all(self, arguments, keywords))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void free_options(options_object *self) {
    mfl_options_destroy(self->native);
    Py_XDECREF(self->attached);
    free_object(self);
}

bool add_options(PyObject *module) {
    PyType_Slot slots[] = {{Py_tp_new, new_options}, {Py_tp_dealloc, free_options}, {0}};
    PyType_Spec spec = {"meshfold._core.Options", sizeof(options_object), 0, Py_TPFLAGS_DEFAULT,
                        slots};
    options_type = add_type(module, &spec);
    return options_type != NULL;
}
