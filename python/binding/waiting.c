/* Waits without the GIL that still run Python's signal handlers. */
#include "binding.h"

/* Set while this thread is in a call that the binding made. */
static _Thread_local PyThreadState *waiting;

/* The options of the mesh within whose wait this thread is running signal handlers. */
static _Thread_local const void *interrupted;

PyThreadState *begin_waiting(void) {
    return waiting = PyEval_SaveThread();
}

void end_waiting(PyThreadState *thread) {
    waiting = NULL;
    PyEval_RestoreThread(thread);
}

/* What a handler raises stays pending until the call returns to `succeeded`. */
bool is_interrupted(void *options) {
    if (!waiting)
        return false;
    end_waiting(waiting);
    const void *outer = interrupted;
    interrupted = options;
    const bool raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
    interrupted = outer;
    begin_waiting();
    return raised;
}

bool may_wait_for(const mesh_object *mesh) {
    return mesh->options != interrupted ||
           fail(MFL_INVALID, "a signal handler cannot use the mesh whose call it has interrupted");
}

destruction begin_destroying(void) {
    destruction saved;
    PyErr_Fetch(&saved.type, &saved.value, &saved.traceback);
    saved.thread = begin_waiting();
    return saved;
}

void end_destroying(destruction saved) {
    end_waiting(saved.thread);
    if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
        PyErr_SetInterrupt();
    else if (PyErr_Occurred())
        PyErr_WriteUnraisable(NULL);
    PyErr_Restore(saved.type, saved.value, saved.traceback);
}
