#include "lists.h"

/* ---- Counts ---- */

enum { SEND_COUNTS, SEND_OFFSETS, RECV_COUNTS, RECV_OFFSETS, TABLE_COUNT };

/* The four tables of an uneven exchange, each given as a sequence or by its address. */
typedef struct tables {
    PyObject *given[TABLE_COUNT];
    const size_t *at[TABLE_COUNT];
    size_t *copies[TABLE_COUNT];
} tables;

static bool read_tables(tables *all, PyObject *group) {
    static const char *const names[] = {"send_counts", "send_offsets", "recv_counts",
                                        "recv_offsets"};
    const int ranks = ((group_object *)group)->size;
    for (int i = 0; i < TABLE_COUNT; i++) {
        if (all->given[i] == Py_None || PyLong_Check(all->given[i])) {
            if (!unpack(&all->given[i], 1, "p", &all->at[i]))
                return false;
            continue;
        }
        size_t count;
        all->at[i] = all->copies[i] = unpack_each(all->given[i], 'n', sizeof(size_t), &count);
        if (!all->at[i])
            return false;
        if (count != (size_t)ranks) {
            fail(MFL_INVALID, "%s has %zu entries; need one for each of %d ranks", names[i], count,
                 ranks);
            return false;
        }
    }
    return true;
}

static void free_tables(tables *all) {
    for (int i = 0; i < TABLE_COUNT; i++)
        PyMem_Free(all->copies[i]);
}

PyObject *all_to_all_v(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    void *src, *dst;
    tables all = {0};
    mfl_dtype dtype;
    PyObject *stream, *outcome = NULL;
    group_call call;
    if (unpack(arguments, given, "pOOpOOiO", &src, &all.given[SEND_COUNTS],
               &all.given[SEND_OFFSETS], &dst, &all.given[RECV_COUNTS], &all.given[RECV_OFFSETS],
               &dtype, &stream) &&
        read_tables(&all, self) && begin_call(&call, self, stream))
        outcome = end_call(&call, mfl_all_to_all_v(call.group, src, all.at[SEND_COUNTS],
                                                   all.at[SEND_OFFSETS], dst, all.at[RECV_COUNTS],
                                                   all.at[RECV_OFFSETS], dtype, call.stream));
    free_tables(&all);
    return outcome;
}

PyObject *all_to_all_uneven(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    mfl_uneven exchange = {.struct_size = sizeof exchange};
    tables all = {0};
    PyObject *stream, *outcome = NULL;
    group_call call;
    if (unpack(arguments, given, "ppinnnOOOObppO", &exchange.src, &exchange.dst, &exchange.dtype,
               &exchange.row_length, &exchange.src_capacity, &exchange.dst_capacity,
               &all.given[SEND_COUNTS], &all.given[SEND_OFFSETS], &all.given[RECV_COUNTS],
               &all.given[RECV_OFFSETS], &exchange.counts_on_device, &exchange.packed_counts,
               &exchange.packed_offsets, &stream) &&
        read_tables(&all, self) && begin_call(&call, self, stream)) {
        exchange.send_counts = all.at[SEND_COUNTS];
        exchange.send_offsets = all.at[SEND_OFFSETS];
        exchange.recv_counts = all.at[RECV_COUNTS];
        exchange.recv_offsets = all.at[RECV_OFFSETS];
        outcome = end_call(&call, mfl_all_to_all_uneven(call.group, &exchange, call.stream));
    }
    free_tables(&all);
    return outcome;
}

/* ---- Operands ---- */

static bool read_operand(PyObject *tuple, void *out) {
    mfl_operand *operand = out;
    operand->struct_size = sizeof *operand;
    return unpack_tuple(tuple, "ppni", &operand->src, &operand->dst, &operand->count,
                        &operand->dtype);
}

/* Gives memory for PyMem_Free. */
static void *read_each(PyObject *tuple, bool (*read)(PyObject *, void *), size_t item_size,
                       size_t *count) {
    *count = (size_t)PyTuple_Size(tuple);
    char *items = PyMem_Calloc(*count, item_size);
    if (!items)
        return PyErr_NoMemory();
    for (size_t i = 0; i < *count; i++) {
        if (!read(PyTuple_GetItem(tuple, (Py_ssize_t)i), items + i * item_size)) {
            PyMem_Free(items);
            return NULL;
        }
    }
    return items;
}

static mfl_operand *read_operands(PyObject *sequence, size_t *count) {
    PyObject *tuple = PySequence_Tuple(sequence);
    mfl_operand *operands = tuple ? read_each(tuple, read_operand, sizeof *operands, count) : NULL;
    Py_XDECREF(tuple);
    return operands;
}

PyObject *all_reduce_many(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    PyObject *sequence, *stream, *outcome = NULL;
    mfl_op op;
    if (!unpack(arguments, given, "OiO", &sequence, &op, &stream))
        return NULL;
    size_t count;
    mfl_operand *operands = read_operands(sequence, &count);
    group_call call;
    if (operands && begin_call(&call, self, stream))
        outcome =
            end_call(&call, mfl_all_reduce_many(call.group, operands, count, op, call.stream));
    PyMem_Free(operands);
    return outcome;
}

PyObject *permute(PyObject *self, PyObject *const *arguments, Py_ssize_t given) {
    PyObject *sequence, *from, *to, *stream, *outcome = NULL;
    if (!unpack(arguments, given, "OOOO", &sequence, &from, &to, &stream))
        return NULL;
    size_t count, source_count, target_count;
    mfl_operand *operands = read_operands(sequence, &count);
    int *sources = operands ? unpack_each(from, 'i', sizeof *sources, &source_count) : NULL;
    int *targets = sources ? unpack_each(to, 'i', sizeof *targets, &target_count) : NULL;
    group_call call;
    if (targets && source_count != target_count)
        fail(MFL_INVALID, "there are %zu sources and %zu targets", source_count, target_count);
    else if (targets && begin_call(&call, self, stream))
        outcome = end_call(&call, mfl_collective_permute(call.group, operands, count, sources,
                                                         targets, source_count, call.stream));
    PyMem_Free(targets);
    PyMem_Free(sources);
    PyMem_Free(operands);
    return outcome;
}

/* ---- Batches of sends and receives ---- */

static bool read_transfer(PyObject *tuple, void *out) {
    mfl_transfer *transfer = out;
    group_object *group;
    if (!unpack_tuple(tuple, "Tpniii", group_type, &group, &transfer->buffer, &transfer->count,
                      &transfer->dtype, &transfer->peer, &transfer->direction))
        return false;
    transfer->struct_size = sizeof *transfer;
    transfer->group = group->native;
    return true;
}

static PyObject *group_of(PyObject *batch, size_t index) {
    return PyTuple_GetItem(PyTuple_GetItem(batch, (Py_ssize_t)index), 0);
}

static PyObject *run_batch(PyObject *batch, const mfl_transfer *transfers, size_t count,
                           PyObject *stream) {
    if (count == 0)
        Py_RETURN_NONE;
    size_t entered = 0;
    while (entered < count && enter_group((group_object *)group_of(batch, entered)))
        entered++;
    PyObject *outcome = NULL;
    group_call call;
    if (entered == count && begin_call(&call, group_of(batch, 0), stream))
        outcome = end_call(&call, mfl_send_recv(transfers, count, call.stream));
    while (entered > 0)
        leave_group((group_object *)group_of(batch, --entered));
    return outcome;
}

static PyObject *send_recv(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    PyObject *sequence, *stream;
    if (!unpack(arguments, given, "OO", &sequence, &stream))
        return NULL;
    PyObject *batch = PySequence_Tuple(sequence);
    if (!batch)
        return NULL;
    size_t count;
    mfl_transfer *transfers = read_each(batch, read_transfer, sizeof *transfers, &count);
    PyObject *outcome = transfers ? run_batch(batch, transfers, count, stream) : NULL;
    PyMem_Free(transfers);
    Py_DECREF(batch);
    return outcome;
}

PyMethodDef message_functions[] = {FASTCALL("send_recv", send_recv), {0}};
