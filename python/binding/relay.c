/* A network whose transfers Python threads carry out. The callbacks only fill a queue and read
 * outcomes. They never take the GIL: a mesh polls them, and holds a lock that Python calls want. */
#include "binding.h"

#include <meshfold/network.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ERROR_BYTES = 256 };

/* The mesh and Python each let go of a transfer once, and the second frees it. */
typedef struct transfer {
    struct transfer *next;
    void *data;
    size_t bytes;
    int peer, tag;
    mfl_direction direction;
    bool finished, abandoned;
    char error[ERROR_BYTES]; /* empty for success */
} transfer;

typedef struct relay_object {
    PyObject_HEAD
    uint64_t node;
    pthread_mutex_t lock; /* for what follows, and the transfers */
    pthread_cond_t changed;
    transfer *first, **last;
    bool closed;
} relay_object;

/* ---- The mesh's side ---- */

static _Thread_local char latest_error[ERROR_BYTES];

static mfl_status explained(mfl_status status, const char *error) {
    snprintf(latest_error, sizeof latest_error, "%s", error);
    return status;
}

static const char *explain(void *context) {
    (void)context;
    return latest_error;
}

static mfl_status open_endpoint(void *context, mfl_endpoint *endpoint) {
    endpoint->node = ((relay_object *)context)->node;
    return MFL_OK;
}

static mfl_status enqueue(relay_object *relay, transfer wanted, void **out) {
    transfer *queued = malloc(sizeof *queued);
    if (!queued)
        return explained(MFL_NO_MEMORY, "no memory for a transfer");
    *queued = wanted;
    pthread_mutex_lock(&relay->lock);
    const bool closed = relay->closed;
    if (!closed) {
        *relay->last = queued;
        relay->last = &queued->next;
        *out = queued;
        pthread_cond_signal(&relay->changed);
    }
    pthread_mutex_unlock(&relay->lock);
    if (!closed)
        return MFL_OK;
    free(queued);
    return explained(MFL_SYSTEM, "the network is closed");
}

static mfl_status start_send(void *state, const void *data, size_t bytes, int peer, int tag,
                             void **out) {
    const transfer wanted = {
        .data = (void *)data, .bytes = bytes, .peer = peer, .tag = tag, .direction = MFL_SEND};
    return enqueue(state, wanted, out);
}

static mfl_status start_receive(void *state, void *data, size_t bytes, int peer, int tag,
                                void **out) {
    const transfer wanted = {
        .data = data, .bytes = bytes, .peer = peer, .tag = tag, .direction = MFL_RECV};
    return enqueue(state, wanted, out);
}

static mfl_status test(void *state, void *handle, bool *done) {
    relay_object *relay = state;
    transfer *tested = handle;
    pthread_mutex_lock(&relay->lock);
    const bool finished = tested->finished;
    pthread_mutex_unlock(&relay->lock);
    *done = finished && !tested->error[0];
    if (finished && !*done)
        return explained(MFL_PEER_LOST, tested->error);
    if (*done)
        free(tested);
    return MFL_OK;
}

/* Python still carries the transfer out, so a mesh's last words reach its peers. */
static bool abandon(void *state, void *handle) {
    relay_object *relay = state;
    transfer *abandoned = handle;
    pthread_mutex_lock(&relay->lock);
    const bool finished = abandoned->finished;
    abandoned->abandoned = true;
    pthread_mutex_unlock(&relay->lock);
    if (finished)
        free(abandoned);
    return finished;
}

/* ---- Python's side ---- */

static PyObject *take(relay_object *self, PyObject *unused) {
    (void)unused;
    PyThreadState *thread = PyEval_SaveThread();
    pthread_mutex_lock(&self->lock);
    while (!self->first && !self->closed)
        pthread_cond_wait(&self->changed, &self->lock);
    transfer *taken = self->first;
    if (taken && !(self->first = taken->next))
        self->last = &self->first;
    pthread_mutex_unlock(&self->lock);
    PyEval_RestoreThread(thread);
    if (!taken)
        Py_RETURN_NONE;
    PyObject *buffer = PyMemoryView_FromMemory(taken->data, (Py_ssize_t)taken->bytes, PyBUF_WRITE);
    return Py_BuildValue("NNiii", PyLong_FromVoidPtr(taken), buffer, taken->peer, taken->tag,
                         (int)taken->direction);
}

static PyObject *finish(relay_object *self, PyObject *const *arguments, Py_ssize_t given) {
    transfer *finished;
    const char *error;
    if (!unpack(arguments, given, "ps", &finished, &error))
        return NULL;
    pthread_mutex_lock(&self->lock);
    snprintf(finished->error, sizeof finished->error, "%s", error ? error : "");
    finished->finished = true;
    const bool abandoned = finished->abandoned;
    pthread_mutex_unlock(&self->lock);
    if (abandoned)
        free(finished);
    Py_RETURN_NONE;
}

static PyObject *close_relay(relay_object *self, PyObject *unused) {
    (void)unused;
    pthread_mutex_lock(&self->lock);
    self->closed = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    Py_RETURN_NONE;
}

static PyObject *new_relay(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    options_object *options;
    size_t node;
    if (!unpack_tuple(arguments, "Tn", options_type, &options, &node))
        return NULL;
    relay_object *self = new_object(type);
    if (!self)
        return NULL;
    self->node = node;
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    self->last = &self->first;
    const mfl_network network = {
        .struct_size = sizeof network,
        .context = self,
        .open = open_endpoint,
        .send = start_send,
        .receive = start_receive,
        .test = test,
        .abandon = abandon,
        .explain = explain,
    };
    if (PyList_Append(options->attached, (PyObject *)self) < 0 ||
        !succeeded(mfl_options_set_network(options->native, &network)))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void free_relay(relay_object *self) {
    while (self->first) {
        transfer *untaken = self->first;
        self->first = untaken->next;
        free(untaken);
    }
    free_object(self);
}

bool add_relays(PyObject *module) {
    static PyMethodDef methods[] = {
        {"take", (PyCFunction)take, METH_NOARGS, NULL},
        FASTCALL("finish", finish),
        {"close", (PyCFunction)close_relay, METH_NOARGS, NULL},
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_new, new_relay}, {Py_tp_dealloc, free_relay}, {Py_tp_methods, methods}, {0}};
    PyType_Spec spec = {"meshfold._core.Relay", sizeof(relay_object), 0, Py_TPFLAGS_DEFAULT, slots};
    return add_type(module, &spec) != NULL;
}
