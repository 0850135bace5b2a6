#include "binding.h"

#include <meshfold/request.h>

#include <structmember.h>
#include <unistd.h>

typedef struct request_object {
    PyObject_HEAD
    mfl_request *native;
    mesh_object *mesh;
    PyObject *keep; /* let go only once the call has ended */
} request_object;

static PyTypeObject *request_type;

bool unpack_stream(PyObject *object, const mesh_object *mesh, void **out) {
    if (Py_TYPE(object) == request_type) {
        const request_object *request = (request_object *)object;
        *out = request->native;
        return request->mesh == mesh || fail(MFL_INVALID, "the request belongs to another mesh");
    }
    if (!unpack(&object, 1, "p", out))
        return false;
    return !*out || mesh->gpu >= 0 || fail(MFL_INVALID, "a CPU mesh takes no stream");
}

static PyObject *new_request(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    mesh_object *mesh;
    if (!unpack_tuple(arguments, "T", mesh_type, &mesh) || !enter_mesh(mesh))
        return NULL;
    request_object *self = new_object(type);
    if (self) {
        self->mesh = (mesh_object *)Py_NewRef((PyObject *)mesh);
        if (!succeeded(mfl_request_create(mesh->native, &self->native)))
            Py_CLEAR(self);
    }
    leave_mesh(mesh);
    return (PyObject *)self;
}

static void free_request(request_object *self) {
    hold_mesh(self->mesh);
    if (!self->native || mfl_request_is_done(self->native)) {
        mfl_request_destroy(self->native);
    } else if (self->mesh->process == getpid()) {
        const destruction saved = begin_destroying();
        mfl_request_destroy(self->native);
        end_destroying(saved);
    }
    Py_XDECREF(self->keep);
    release_mesh(self->mesh);
    Py_DECREF(self->mesh);
    free_object(self);
}

static PyObject *is_done(request_object *self, PyObject *unused) {
    (void)unused;
    return PyBool_FromLong(mfl_request_is_done(self->native));
}

static PyObject *wait_for(request_object *self, PyObject *argument) {
    double seconds;
    if (!unpack(&argument, 1, "d", &seconds))
        return NULL;
    hold_mesh(self->mesh);
    PyThreadState *thread = begin_waiting();
    const bool done = mfl_request_wait_for(self->native, seconds);
    end_waiting(thread);
    release_mesh(self->mesh);
    return succeeded(MFL_OK) ? PyBool_FromLong(done) : NULL;
}

static PyObject *finish(request_object *self, PyObject *unused) {
    (void)unused;
    if (!mfl_request_is_done(self->native) && !may_wait_for(self->mesh))
        return NULL;
    hold_mesh(self->mesh);
    PyThreadState *thread = begin_waiting();
    const mfl_status status = mfl_request_finish(self->native);
    end_waiting(thread);
    PyObject *outcome = none_or_error(status);
    release_mesh(self->mesh);
    return outcome;
}

bool add_requests(PyObject *module) {
    static PyMethodDef methods[] = {
        {"is_done", (PyCFunction)is_done, METH_NOARGS, NULL},
        {"wait_for", (PyCFunction)wait_for, METH_O, NULL},
        {"finish", (PyCFunction)finish, METH_NOARGS, NULL},
        {0},
    };
    PyMemberDef members[] = {{"keep", T_OBJECT, offsetof(request_object, keep), 0, NULL}, {0}};
    PyType_Slot slots[] = {{Py_tp_new, new_request},
                           {Py_tp_dealloc, free_request},
                           {Py_tp_methods, methods},
                           {Py_tp_members, members},
                           {0}};
    PyType_Spec spec = {"meshfold._core.Request", sizeof(request_object), 0, Py_TPFLAGS_DEFAULT,
                        slots};
    request_type = add_type(module, &spec);
    return request_type != NULL;
}
