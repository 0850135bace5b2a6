#include "program.h"

#include <stdlib.h>

PyTypeObject *program_type;

PyObject *wrap_program(mfl_program *native) {
    program_object *self = new_object(program_type);
    if (self)
        self->native = native;
    else
        mfl_program_destroy(native);
    return (PyObject *)self;
}

static void free_program(program_object *self) {
    mfl_program_destroy(self->native);
    free_object(self);
}

static PyObject *parse_program(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    PyObject *text;
    const char *passes;
    if (!unpack(arguments, given, "Ts", &PyBytes_Type, &text, &passes))
        return NULL;
    const char *bytes = PyBytes_AsString(text);
    const size_t length = (size_t)PyBytes_Size(text);
    mfl_program *native;
    PyThreadState *thread = PyEval_SaveThread();
    const mfl_status status = mfl_program_parse_with(bytes, length, passes, &native);
    PyEval_RestoreThread(thread);
    return succeeded(status) ? wrap_program(native) : NULL;
}

static PyObject *summarize(program_object *self, PyObject *unused) {
    (void)unused;
    const mfl_program *program = self->native;
    return Py_BuildValue("izznn", mfl_program_ranks(program), mfl_program_mesh(program),
                         mfl_program_warning(program),
                         (Py_ssize_t)mfl_program_argument_count(program),
                         (Py_ssize_t)mfl_program_result_count(program));
}

static PyObject *pack_sizes(const size_t *sizes, int count) {
    int64_t integers[MFL_MAX_DIMENSIONS];
    for (int i = 0; i < count; i++)
        integers[i] = (int64_t)sizes[i];
    return pack_integers(integers, count);
}

static PyObject *find_shard(program_object *self, PyObject *const *arguments, Py_ssize_t given) {
    bool is_result;
    size_t index;
    int rank;
    mfl_shard shard = {.struct_size = sizeof shard};
    if (!unpack(arguments, given, "bni", &is_result, &index, &rank) ||
        !succeeded((is_result ? mfl_program_result : mfl_program_argument)(self->native, index,
                                                                           rank, &shard)))
        return NULL;
    return Py_BuildValue("iNNN", shard.dtype, pack_sizes(shard.global_shape, shard.dimensions),
                         pack_sizes(shard.shape, shard.dimensions),
                         pack_sizes(shard.offset, shard.dimensions));
}

static PyObject *donated_to(program_object *self, PyObject *argument) {
    size_t index, result;
    if (!unpack(&argument, 1, "n", &index))
        return NULL;
    return mfl_program_donates(self->native, index, &result) ? PyLong_FromSize_t(result)
                                                             : Py_NewRef(Py_None);
}

static PyObject *explain(program_object *self, PyObject *unused) {
    (void)unused;
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    if (!file)
        return PyErr_NoMemory();
    const bool printed = succeeded(mfl_program_print(self->native, MFL_LIST_TABLE, file));
    fclose(file);
    PyObject *table = printed ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)length, "replace") : NULL;
    free(text);
    return table;
}

bool add_programs(PyObject *module) {
    static PyMethodDef functions[] = {FASTCALL("parse_program", parse_program), {0}};
    static PyMethodDef methods[] = {
        {"summarize", (PyCFunction)summarize, METH_NOARGS, NULL},
        FASTCALL("shard", find_shard),
        {"donated_to", (PyCFunction)donated_to, METH_O, NULL},
        {"explain", (PyCFunction)explain, METH_NOARGS, NULL},
        {0},
    };
    PyType_Slot slots[] = {{Py_tp_dealloc, free_program}, {Py_tp_methods, methods}, {0}};
    PyType_Spec spec = {"meshfold._core.Program", sizeof(program_object), 0, SEALED, slots};
    program_type = add_type(module, &spec);
    return program_type && PyModule_AddFunctions(module, functions) == 0;
}
