/* The calls on one array, with the C API's arguments in the C API's order. */
#include "binding.h"
#include "lists.h"

static PyObject *barrier(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    PyObject *stream;
    group_call call;
    if (!unpack(arguments, given, "O", &stream) || !begin_call(&call, self, stream))
        return NULL;
    return end_call(&call, mfl_barrier(call.group, call.stream));
}

static PyObject *all_reduce(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    void *src, *dst;
    size_t count;
    mfl_dtype dtype;
    mfl_op op;
    PyObject *stream;
    group_call call;
    if (!unpack(arguments, given, "ppniiO", &src, &dst, &count, &dtype, &op, &stream) ||
        !begin_call(&call, self, stream))
        return NULL;
    return end_call(&call, mfl_all_reduce(call.group, src, dst, count, dtype, op, call.stream));
}

static PyObject *reduce(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    void *src, *dst;
    size_t count;
    mfl_dtype dtype;
    mfl_op op;
    int root;
    PyObject *stream;
    group_call call;
    if (!unpack(arguments, given, "ppniiiO", &src, &dst, &count, &dtype, &op, &root, &stream) ||
        !begin_call(&call, self, stream))
        return NULL;
    return end_call(&call, mfl_reduce(call.group, src, dst, count, dtype, op, root, call.stream));
}

static PyObject *reduce_scatter(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    void *src, *dst;
    size_t count;
    mfl_dtype dtype;
    mfl_op op;
    PyObject *stream;
    group_call call;
    if (!unpack(arguments, given, "ppniiO", &src, &dst, &count, &dtype, &op, &stream) ||
        !begin_call(&call, self, stream))
        return NULL;
    return end_call(&call, mfl_reduce_scatter(call.group, src, dst, count, dtype, op, call.stream));
}

static PyObject *all_gather(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    void *src, *dst;
    size_t count;
    mfl_dtype dtype;
    PyObject *stream;
    group_call call;
    if (!unpack(arguments, given, "ppniO", &src, &dst, &count, &dtype, &stream) ||
        !begin_call(&call, self, stream))
        return NULL;
    return end_call(&call, mfl_all_gather(call.group, src, dst, count, dtype, call.stream));
}

static PyObject *broadcast(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    void *src, *dst;
    size_t count;
    mfl_dtype dtype;
    int root;
    PyObject *stream;
    group_call call;
    if (!unpack(arguments, given, "ppniiO", &src, &dst, &count, &dtype, &root, &stream) ||
        !begin_call(&call, self, stream))
        return NULL;
    return end_call(&call, mfl_broadcast(call.group, src, dst, count, dtype, root, call.stream));
}

static PyObject *all_to_all(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    void *src, *dst;
    size_t count;
    mfl_dtype dtype;
    PyObject *stream;
    group_call call;
    if (!unpack(arguments, given, "ppniO", &src, &dst, &count, &dtype, &stream) ||
        !begin_call(&call, self, stream))
        return NULL;
    return end_call(&call, mfl_all_to_all(call.group, src, dst, count, dtype, call.stream));
}

static PyObject *send_one(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    void *src;
    size_t count;
    mfl_dtype dtype;
    int peer;
    PyObject *stream;
    group_call call;
    if (!unpack(arguments, given, "pniiO", &src, &count, &dtype, &peer, &stream) ||
        !begin_call(&call, self, stream))
        return NULL;
    return end_call(&call, mfl_send(call.group, src, count, dtype, peer, call.stream));
}

static PyObject *recv_one(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    void *dst;
    size_t count;
    mfl_dtype dtype;
    int peer;
    PyObject *stream;
    group_call call;
    if (!unpack(arguments, given, "pniiO", &dst, &count, &dtype, &peer, &stream) ||
        !begin_call(&call, self, stream))
        return NULL;
    return end_call(&call, mfl_recv(call.group, dst, count, dtype, peer, call.stream));
}

/* Takes the turn of a collective that the caller found invalid, as the library does with its own
 * findings, so that peers hear of it at once. A call without a type is always refused. */
static PyObject *refuse(PyObject *self, PyObject *stream) {
    group_call call;
    if (!begin_call(&call, self, stream))
        return NULL;
    (void)mfl_all_gather(call.group, NULL, NULL, 0, (mfl_dtype)-1, call.stream);
    return end_call(&call, MFL_OK);
}

PyMethodDef group_methods[] = {
    FASTCALL("barrier", barrier),
    FASTCALL("all_reduce", all_reduce),
    FASTCALL("reduce", reduce),
    FASTCALL("reduce_scatter", reduce_scatter),
    FASTCALL("all_gather", all_gather),
    FASTCALL("broadcast", broadcast),
    FASTCALL("all_to_all", all_to_all),
    FASTCALL("send", send_one),
    FASTCALL("recv", recv_one),
    FASTCALL("all_to_all_v", all_to_all_v),
    FASTCALL("all_to_all_uneven", all_to_all_uneven),
    FASTCALL("all_reduce_many", all_reduce_many),
    FASTCALL("permute", permute),
    {"refuse", refuse, METH_O, NULL},
    {"close", close_group, METH_NOARGS, NULL},
    {0},
};
