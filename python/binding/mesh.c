#include "binding.h"

#include <structmember.h>
#include <unistd.h>

PyTypeObject *mesh_type;

/* ---- Lifetime ---- */

static void destroy_if_unused(mesh_object *mesh) {
    mfl_mesh *native = mesh->native;
    if (!native || !mesh->closed || mesh->holds > 0 || mesh->process != getpid())
        return;
    mesh->native = NULL;
    const destruction saved = begin_destroying();
    mfl_mesh_destroy(native);
    end_destroying(saved);
}

void hold_mesh(mesh_object *mesh) {
    Py_INCREF((PyObject *)mesh);
    mesh->holds++;
}

void release_mesh(mesh_object *mesh) {
    mesh->holds--;
    destroy_if_unused(mesh);
    Py_DECREF(mesh);
}

bool enter_mesh(mesh_object *mesh) {
    if (mesh->closed) {
        fail(MFL_INVALID, "the mesh is closed");
        return false;
    }
    if (!may_wait_for(mesh))
        return false;
    hold_mesh(mesh);
    mesh->calls++;
    return true;
}

void leave_mesh(mesh_object *mesh) {
    mesh->calls--;
    release_mesh(mesh);
}

static PyObject *close_mesh(mesh_object *self, PyObject *unused) {
    (void)unused;
    if (!self->closed && self->calls > 0 && self->process == getpid())
        mfl_mesh_abort(self->native, "the mesh was closed during a call");
    self->closed = true;
    destroy_if_unused(self);
    Py_RETURN_NONE;
}

static void free_mesh(mesh_object *self) {
    self->closed = true;
    destroy_if_unused(self);
    Py_DECREF(self->options);
    free_object(self);
}

/* ---- Making meshes ---- */

/* Takes over `native`, also on failure. */
static PyObject *wrap_mesh(mfl_mesh *native, options_object *options) {
    mesh_object *self = new_object(mesh_type);
    if (!self) {
        mfl_mesh_destroy(native);
        return NULL;
    }
    self->native = native;
    self->options = (options_object *)Py_NewRef((PyObject *)options);
    self->rank = mfl_mesh_rank(native);
    self->size = mfl_mesh_size(native);
    self->gpu = mfl_mesh_gpu(native);
    self->process = getpid();
    return (PyObject *)self;
}

static PyObject *create_mesh(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    const char *shape;
    options_object *options;
    if (!unpack(arguments, given, "sT", &shape, options_type, &options))
        return NULL;
    mfl_mesh *native = NULL;
    PyThreadState *thread = begin_waiting();
    const mfl_status status = mfl_mesh_create(shape, options->native, &native);
    end_waiting(thread);
    if (succeeded(status))
        return wrap_mesh(native, options);
    mfl_mesh_destroy(native);
    return NULL;
}

static PyObject *create_meshes(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    const char *shape;
    options_object *options;
    int size;
    if (!unpack(arguments, given, "sTi", &shape, options_type, &options, &size))
        return NULL;
    if (size < 1 || size > MFL_MAX_RANKS)
        return fail(MFL_INVALID, "size is %d; need 1 to %d", size, MFL_MAX_RANKS);
    mfl_mesh *natives[MFL_MAX_RANKS] = {0};
    PyThreadState *thread = PyEval_SaveThread();
    const mfl_status status = mfl_mesh_create_all(shape, options->native, size, natives);
    PyEval_RestoreThread(thread);
    if (!succeeded(status))
        return NULL;

    PyObject *meshes = PyList_New(size);
    for (int rank = 0; rank < size; rank++) {
        if (!meshes) {
            mfl_mesh_destroy(natives[rank]);
            continue;
        }
        PyObject *mesh = wrap_mesh(natives[rank], options);
        if (!mesh || PyList_SetItem(meshes, rank, mesh) < 0)
            Py_CLEAR(meshes);
    }
    return meshes;
}

/* ---- Methods ---- */

/* By `ranks`, or by `axes` if that is NULL. */
static PyObject *make_group(mesh_object *self, const char *axes, const int *ranks, int count) {
    if (!enter_mesh(self))
        return NULL;
    mfl_group *native = NULL;
    PyThreadState *thread = begin_waiting();
    const mfl_status status = ranks ? mfl_group_create(self->native, ranks, count, &native)
                                    : mfl_mesh_group(self->native, axes, &native);
    end_waiting(thread);
    PyObject *group = succeeded(status) ? wrap_group(self, native) : NULL;
    leave_mesh(self);
    return group;
}

static PyObject *group_by_axes(mesh_object *self, PyObject *argument) {
    const char *axes;
    return unpack(&argument, 1, "s", &axes) ? make_group(self, axes, NULL, 0) : NULL;
}

static PyObject *group_by_ranks(mesh_object *self, PyObject *argument) {
    size_t count;
    int *ranks = unpack_each(argument, 'i', sizeof *ranks, &count);
    PyObject *group = ranks ? make_group(self, NULL, ranks, (int)count) : NULL;
    PyMem_Free(ranks);
    return group;
}

static PyObject *check(mesh_object *self, PyObject *unused) {
    (void)unused;
    if (self->closed)
        return fail(MFL_INVALID, "the mesh is closed");
    return none_or_error(mfl_mesh_check(self->native));
}

static PyObject *abort_mesh(mesh_object *self, PyObject *argument) {
    const char *reason;
    if (!unpack(&argument, 1, "s", &reason))
        return NULL;
    if (self->native && self->process == getpid())
        mfl_mesh_abort(self->native, reason);
    Py_RETURN_NONE;
}

bool add_meshes(PyObject *module) {
    static PyMethodDef functions[] = {
        FASTCALL("create_mesh", create_mesh), FASTCALL("create_meshes", create_meshes), {0}};
    static PyMethodDef methods[] = {
        {"group", (PyCFunction)group_by_axes, METH_O, NULL},
        {"create_group", (PyCFunction)group_by_ranks, METH_O, NULL},
        {"allocate", (PyCFunction)allocate_on_mesh, METH_O, NULL},
        {"check", (PyCFunction)check, METH_NOARGS, NULL},
        {"abort", (PyCFunction)abort_mesh, METH_O, NULL},
        {"close", (PyCFunction)close_mesh, METH_NOARGS, NULL},
        {0},
    };
    PyMemberDef members[] = {
        {"rank", T_INT, offsetof(mesh_object, rank), READONLY, NULL},
        {"size", T_INT, offsetof(mesh_object, size), READONLY, NULL},
        {"gpu", T_INT, offsetof(mesh_object, gpu), READONLY, NULL},
        {"closed", T_BOOL, offsetof(mesh_object, closed), READONLY, NULL},
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_dealloc, free_mesh}, {Py_tp_methods, methods}, {Py_tp_members, members}, {0}};
    PyType_Spec mesh = {"meshfold._core.Mesh", sizeof(mesh_object), 0, SEALED, slots};
    mesh_type = add_type(module, &mesh);
    return mesh_type && PyModule_AddFunctions(module, functions) == 0;
}
