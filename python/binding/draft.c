#include "operations.h"
#include "program.h"

typedef struct draft_object {
    PyObject_HEAD
    mfl_draft *native; /* NULL once finished, when its tensors are gone too */
} draft_object;

static PyObject *new_draft(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    const char *shape;
    int ranks;
    if (!unpack_tuple(arguments, "si", &shape, &ranks))
        return NULL;
    draft_object *self = new_object(type);
    if (self && !succeeded(mfl_draft_create(shape, ranks, &self->native)))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void free_draft(draft_object *self) {
    mfl_draft_destroy(self->native);
    free_object(self);
}

static bool is_open(const draft_object *self) {
    return self->native || fail(MFL_INVALID, "the draft is finished");
}

static PyObject *build(draft_object *self, PyObject *const *arguments, Py_ssize_t given) {
    if (!is_open(self))
        return NULL;
    const mfl_status earlier = mfl_draft_check(self->native);
    if (earlier != MFL_OK)
        return fail(earlier, "an earlier mistake has spoiled the draft: %s", mfl_last_error());
    mfl_tensor *made = build_operation(self->native, arguments, given);
    return succeeded(mfl_draft_check(self->native)) ? PyLong_FromVoidPtr(made) : NULL;
}

static PyObject *describe(draft_object *self, PyObject *argument) {
    mfl_tensor *tensor;
    if (!unpack(&argument, 1, "p", &tensor) || !is_open(self))
        return NULL;
    const mfl_dims shape = mfl_tensor_shape(tensor);
    return Py_BuildValue("iN", mfl_tensor_dtype(tensor), pack_integers(shape.at, shape.count));
}

static PyObject *finish(draft_object *self, PyObject *argument) {
    const char *passes;
    if (!unpack(&argument, 1, "s", &passes) || !is_open(self))
        return NULL;
    mfl_draft *draft = self->native;
    self->native = NULL;
    mfl_program *program;
    PyThreadState *thread = PyEval_SaveThread();
    const mfl_status status = mfl_draft_finish(draft, passes, &program);
    PyEval_RestoreThread(thread);
    return succeeded(status) ? wrap_program(program) : NULL;
}

bool add_drafts(PyObject *module) {
    static PyMethodDef methods[] = {
        FASTCALL("build", build),
        {"describe", (PyCFunction)describe, METH_O, NULL},
        {"finish", (PyCFunction)finish, METH_O, NULL},
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_new, new_draft}, {Py_tp_dealloc, free_draft}, {Py_tp_methods, methods}, {0}};
    PyType_Spec spec = {"meshfold._core.Draft", sizeof(draft_object), 0, Py_TPFLAGS_DEFAULT, slots};
    return add_type(module, &spec) != NULL;
}
