/* The lifetime of a group, and of a call on it. */
#include "binding.h"

#include <structmember.h>
#include <unistd.h>

PyTypeObject *group_type;

static void destroy_if_unused(group_object *group) {
    mfl_group *native = group->native;
    mesh_object *mesh = group->mesh;
    if (!native || !group->closed || group->calls > 0 || !mesh->native || mesh->process != getpid())
        return;
    group->native = NULL;
    hold_mesh(mesh);
    const destruction saved = begin_destroying();
    mfl_group_destroy(native);
    end_destroying(saved);
    release_mesh(mesh);
}

bool enter_group(group_object *group) {
    if (group->closed) {
        fail(MFL_INVALID, "the group is closed");
        return false;
    }
    if (!enter_mesh(group->mesh))
        return false;
    Py_INCREF((PyObject *)group);
    group->calls++;
    return true;
}

void leave_group(group_object *group) {
    group->calls--;
    destroy_if_unused(group);
    leave_mesh(group->mesh);
    Py_DECREF(group);
}

PyObject *close_group(PyObject *self, PyObject *unused) {
    (void)unused;
    group_object *group = (group_object *)self;
    group->closed = true;
    destroy_if_unused(group);
    Py_RETURN_NONE;
}

static void free_group(group_object *self) {
    self->closed = true;
    destroy_if_unused(self);
    Py_DECREF(self->mesh);
    free_object(self);
}

PyObject *wrap_group(mesh_object *mesh, mfl_group *native) {
    group_object *self = new_object(group_type);
    if (!self) {
        mfl_group_destroy(native);
        return NULL;
    }
    self->native = native;
    self->mesh = (mesh_object *)Py_NewRef((PyObject *)mesh);
    self->rank = mfl_group_rank(native);
    self->size = mfl_group_size(native);
    return (PyObject *)self;
}

bool begin_call(group_call *call, PyObject *group, PyObject *stream) {
    call->owner = (group_object *)group;
    if (!unpack_stream(stream, call->owner->mesh, &call->stream) || !enter_group(call->owner))
        return false;
    call->group = call->owner->native;
    call->thread = begin_waiting();
    return true;
}

PyObject *end_call(group_call *call, mfl_status status) {
    end_waiting(call->thread);
    PyObject *outcome = none_or_error(status);
    leave_group(call->owner);
    return outcome;
}

bool add_groups(PyObject *module) {
    PyMemberDef members[] = {
        {"rank", T_INT, offsetof(group_object, rank), READONLY, NULL},
        {"size", T_INT, offsetof(group_object, size), READONLY, NULL},
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_dealloc, free_group}, {Py_tp_methods, group_methods}, {Py_tp_members, members}, {0}};
    PyType_Spec spec = {"meshfold._core.Group", sizeof(group_object), 0, SEALED, slots};
    group_type = add_type(module, &spec);
    return group_type && PyModule_AddFunctions(module, message_functions) == 0;
}
