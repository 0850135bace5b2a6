#include "program.h"

#include <unistd.h>

typedef struct executable_object {
    PyObject_HEAD
    mfl_executable *native;
    mesh_object *mesh;
    size_t argument_count, result_count;
    bool running;
} executable_object;

static PyTypeObject *executable_type;

static PyObject *compile_program(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    program_object *program;
    mesh_object *mesh;
    void *stream;
    if (!unpack(arguments, given, "TTp", program_type, &program, mesh_type, &mesh, &stream) ||
        !enter_mesh(mesh))
        return NULL;
    executable_object *self = new_object(executable_type);
    if (self) {
        hold_mesh(mesh);
        self->mesh = mesh;
        self->argument_count = mfl_program_argument_count(program->native);
        self->result_count = mfl_program_result_count(program->native);
        PyThreadState *thread = begin_waiting();
        const mfl_status status =
            mfl_program_compile(program->native, mesh->native, stream, &self->native);
        end_waiting(thread);
        if (!succeeded(status))
            Py_CLEAR(self);
    }
    leave_mesh(mesh);
    return (PyObject *)self;
}

static void free_executable(executable_object *self) {
    if (self->native && self->mesh->process == getpid()) {
        if (self->mesh->gpu >= 0)
            wait_for_gpu(self->mesh->gpu);
        const destruction saved = begin_destroying();
        mfl_executable_destroy(self->native);
        end_destroying(saved);
    }
    release_mesh(self->mesh);
    free_object(self);
}

typedef mfl_status verb(mfl_executable *, const void *const *, void *const *, void *);

/* The arguments' addresses and the results' come as one sequence. */
static PyObject *apply(executable_object *self, verb *act, PyObject *const *arguments,
                       Py_ssize_t given) {
    PyObject *addresses, *outcome = NULL;
    void *stream;
    size_t count;
    if (!unpack(arguments, given, "Op", &addresses, &stream))
        return NULL;
    void **buffers = unpack_each(addresses, 'p', sizeof *buffers, &count);
    if (!buffers)
        return NULL;
    if (count != self->argument_count + self->result_count) {
        fail(MFL_INVALID, "got %zu buffers; need %zu", count,
             self->argument_count + self->result_count);
    } else if (self->running) {
        fail(MFL_INVALID, "the executable is already running, in another thread");
    } else if (enter_mesh(self->mesh)) {
        self->running = true;
        PyThreadState *thread = begin_waiting();
        const mfl_status status =
            act(self->native, (const void *const *)buffers, buffers + self->argument_count, stream);
        end_waiting(thread);
        self->running = false;
        outcome = none_or_error(status);
        leave_mesh(self->mesh);
    }
    PyMem_Free(buffers);
    return outcome;
}

static PyObject *run(executable_object *self, PyObject *const *arguments, Py_ssize_t given) {
    return apply(self, mfl_executable_run, arguments, given);
}

static PyObject *prepare(executable_object *self, PyObject *const *arguments, Py_ssize_t given) {
    return apply(self, mfl_executable_prepare, arguments, given);
}

bool add_executables(PyObject *module) {
    static PyMethodDef functions[] = {FASTCALL("compile_program", compile_program), {0}};
    static PyMethodDef methods[] = {FASTCALL("run", run), FASTCALL("prepare", prepare), {0}};
    PyType_Slot slots[] = {{Py_tp_dealloc, free_executable}, {Py_tp_methods, methods}, {0}};
    PyType_Spec spec = {"meshfold._core.Executable", sizeof(executable_object), 0, SEALED, slots};
    executable_type = add_type(module, &spec);
    return executable_type && PyModule_AddFunctions(module, functions) == 0;
}
