/* Waits without the GIL that still run Python's signal handlers. */
#include "binding.h"

/* Set while this thread is in a call that the binding made. */
static _Thread_local PyThreadState *waiting;

PyThreadState *begin_waiting(void) {
    return waiting = PyEval_SaveThread();
}

void end_waiting(PyThreadState *thread) {
    waiting = NULL;
    PyEval_RestoreThread(thread);
}

/* What a handler raises stays pending until the call returns to `succeeded`. */
bool is_interrupted(void *unused) {
    (void)unused;
    if (!waiting)
        return false;
    end_waiting(waiting);
    const bool raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
    begin_waiting();
    return raised;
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
