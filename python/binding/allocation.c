/* Memory of a mesh, which holds the mesh for as long as it lasts. */
#include "binding.h"

#include <structmember.h>
#include <unistd.h>

typedef struct allocation_object {
    PyObject_HEAD
    mesh_object *mesh;
    void *address;
} allocation_object;

static PyTypeObject *allocation_type;

PyObject *allocate_on_mesh(mesh_object *self, PyObject *argument) {
    size_t bytes;
    if (!unpack(&argument, 1, "n", &bytes) || !enter_mesh(self))
        return NULL;
    allocation_object *allocation = new_object(allocation_type);
    if (allocation) {
        hold_mesh(self);
        allocation->mesh = self;
        PyThreadState *thread = begin_waiting();
        const mfl_status status = mfl_mesh_alloc(self->native, bytes, &allocation->address);
        end_waiting(thread);
        if (!succeeded(status))
            Py_CLEAR(allocation);
    }
    leave_mesh(self);
    return (PyObject *)allocation;
}

static void free_allocation(allocation_object *self) {
    if (self->mesh->process == getpid()) {
        if (self->mesh->gpu >= 0)
            wait_for_gpu(self->mesh->gpu);
        PyThreadState *thread = PyEval_SaveThread();
        (void)mfl_mesh_free(self->mesh->native, self->address);
        PyEval_RestoreThread(thread);
    }
    release_mesh(self->mesh);
    free_object(self);
}

bool add_allocations(PyObject *module) {
    PyMemberDef members[] = {
        {"address", T_ULONG, offsetof(allocation_object, address), READONLY, NULL}, {0}};
    PyType_Slot slots[] = {{Py_tp_dealloc, free_allocation}, {Py_tp_members, members}, {0}};
    PyType_Spec spec = {"meshfold._core.Allocation", sizeof(allocation_object), 0, SEALED, slots};
    allocation_type = add_type(module, &spec);
    return allocation_type != NULL;
}
