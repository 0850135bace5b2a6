#include "measure/workload.h"

const char *const collective_names[COLLECTIVE_COUNT] = {
    [ALL_REDUCE] = "all-reduce",
    [REDUCE] = "reduce",
    [REDUCE_SCATTER] = "reduce-scatter",
    [ALL_GATHER] = "all-gather",
    [BROADCAST] = "broadcast",
    [ALL_TO_ALL] = "all-to-all",
    [ALL_TO_ALL_V] = "all-to-all-v",
    [ALL_TO_ALL_HOT] = "all-to-all-hot",
    [PERMUTE] = "permute",
    [SEND_RECV] = "send-recv",
    [BARRIER] = "barrier",
};

static size_t divide_up(size_t a, size_t b) {
    return (a + b - 1) / b;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

/* ---- The uneven all-to-alls ---- */

typedef struct skew {
    int ranks;
    bool hot;
    size_t elements, weight; /* of the fullest buffer */
} skew;

/* Every rank sends the same in all; what they receive differs. */
static size_t skew_weight(skew shape, int from, int to) {
    if (shape.hot)
        return to == WORKLOAD_ROOT ? larger(1, (size_t)shape.ranks - 1) : 1;
    return 1 + (size_t)((2 * from + to) % shape.ranks);
}

static skew skew_of(const workload *work) {
    skew shape = {work->ranks, work->operation == ALL_TO_ALL_HOT, work->count, 1};
    for (int to = 0; to < shape.ranks; to++) {
        size_t received = 0;
        for (int from = 0; from < shape.ranks; from++)
            received += skew_weight(shape, from, to);
        shape.weight = larger(shape.weight, received);
    }
    return shape;
}

static size_t skew_count(skew shape, int from, int to) {
    return divide_up(shape.elements * skew_weight(shape, from, to), shape.weight);
}

static size_t skew_send_offset(skew shape, int from, int to) {
    size_t offset = 0;
    for (int earlier = 0; earlier < to; earlier++)
        offset += skew_count(shape, from, earlier);
    return offset;
}

static size_t skew_recv_offset(skew shape, int from, int to) {
    size_t offset = 0;
    for (int earlier = 0; earlier < from; earlier++)
        offset += skew_count(shape, earlier, to);
    return offset;
}

/* Returns the elements of the largest buffer on any rank. */
static size_t lay_out_skew(workload *work) {
    const skew shape = skew_of(work);
    work->src_count = skew_send_offset(shape, work->rank, work->ranks);
    work->dst_count = skew_recv_offset(shape, work->ranks, work->rank);
    size_t largest = work->src_count;
    for (int peer = 0; peer < work->ranks; peer++) {
        work->send_counts[peer] = skew_count(shape, work->rank, peer);
        work->send_offsets[peer] = skew_send_offset(shape, work->rank, peer);
        work->recv_counts[peer] = skew_count(shape, peer, work->rank);
        work->recv_offsets[peer] = skew_recv_offset(shape, peer, work->rank);
        largest = larger(largest, skew_recv_offset(shape, work->ranks, peer));
    }
    return largest;
}

/* ---- All collectives ---- */

/* How many times the call's count goes into its larger buffer. */
static size_t block_count(const workload *work) {
    switch (work->operation) {
    case REDUCE_SCATTER:
    case ALL_GATHER:
    case ALL_TO_ALL: return (size_t)work->ranks;
    case PERMUTE: return PERMUTE_OPERANDS;
    default: return 1;
    }
}

void workload_resize(workload *work, size_t bytes) {
    const size_t element = mfl_dtype_size(work->dtype);
    work->count = work->operation == BARRIER ? 0 : divide_up(bytes, element * block_count(work));
    const size_t whole = work->count * block_count(work);
    work->src_count = work->operation == ALL_GATHER ? work->count : whole;
    work->dst_count = work->operation == REDUCE_SCATTER ? work->count : whole;
    work->bytes = element * (workload_is_uneven(work) ? lay_out_skew(work) : whole);
    for (int rank = 0; rank < work->ranks; rank++) {
        work->sources[rank] = rank;
        work->targets[rank] = (rank + 1) % work->ranks;
    }
}

bool workload_reduces(const workload *work) {
    return work->operation == ALL_REDUCE || work->operation == REDUCE ||
           work->operation == REDUCE_SCATTER;
}

bool workload_is_uneven(const workload *work) {
    return work->operation == ALL_TO_ALL_V || work->operation == ALL_TO_ALL_HOT;
}

int workload_next_rank(const workload *work) {
    return (work->rank + 1) % work->ranks;
}

int workload_previous_rank(const workload *work) {
    return (work->rank + work->ranks - 1) % work->ranks;
}

double workload_bus_factor(const workload *work) {
    const double remote = (double)(work->ranks - 1) / work->ranks;
    switch (work->operation) {
    case ALL_REDUCE: return 2 * remote;
    case REDUCE_SCATTER:
    case ALL_GATHER:
    case ALL_TO_ALL:
    case ALL_TO_ALL_V:
    case ALL_TO_ALL_HOT: return remote;
    default: return 1;
    }
}

static mfl_status permute(const workload *work, mfl_group *group, const char *src, char *dst,
                          void *stream) {
    mfl_operand operands[PERMUTE_OPERANDS];
    const size_t step = work->bytes / PERMUTE_OPERANDS;
    for (size_t i = 0; i < PERMUTE_OPERANDS; i++)
        operands[i] = mfl_make_operand(src + i * step, dst + i * step, work->count, work->dtype);
    return mfl_collective_permute(group, operands, PERMUTE_OPERANDS, work->sources, work->targets,
                                  (size_t)work->ranks, stream);
}

static mfl_status send_recv(const workload *work, mfl_group *group, const void *src, void *dst,
                            void *stream) {
    const mfl_transfer transfers[] = {
        mfl_make_send(group, src, work->count, work->dtype, workload_next_rank(work)),
        mfl_make_recv(group, dst, work->count, work->dtype, workload_previous_rank(work)),
    };
    return mfl_send_recv(transfers, 2, stream);
}

mfl_status workload_call(const workload *work, mfl_group *group, const void *src, void *dst,
                         void *stream) {
    const size_t count = work->count;
    const mfl_dtype dtype = work->dtype;
    const mfl_op op = work->reduction;
    switch (work->operation) {
    case ALL_REDUCE: return mfl_all_reduce(group, src, dst, count, dtype, op, stream);
    case REDUCE: return mfl_reduce(group, src, dst, count, dtype, op, WORKLOAD_ROOT, stream);
    case REDUCE_SCATTER: return mfl_reduce_scatter(group, src, dst, count, dtype, op, stream);
    case ALL_GATHER: return mfl_all_gather(group, src, dst, count, dtype, stream);
    case BROADCAST: return mfl_broadcast(group, src, dst, count, dtype, WORKLOAD_ROOT, stream);
    case ALL_TO_ALL: return mfl_all_to_all(group, src, dst, count, dtype, stream);
    case ALL_TO_ALL_V:
    case ALL_TO_ALL_HOT:
        return mfl_all_to_all_v(group, src, work->send_counts, work->send_offsets, dst,
                                work->recv_counts, work->recv_offsets, dtype, stream);
    case PERMUTE: return permute(work, group, src, dst, stream);
    case SEND_RECV: return send_recv(work, group, src, dst, stream);
    default: return mfl_barrier(group, stream);
    }
}

static int whole_result(const workload *work, int source, size_t src_offset, piece *out) {
    *out = (piece){0, work->dst_count, src_offset, source};
    return 1;
}

static int block_per_rank(const workload *work, size_t src_offset, piece *pieces) {
    for (int peer = 0; peer < work->ranks; peer++)
        pieces[peer] = (piece){(size_t)peer * work->count, work->count, src_offset, peer};
    return work->ranks;
}

static int skewed_blocks(const workload *work, piece *pieces) {
    const skew shape = skew_of(work);
    for (int peer = 0; peer < work->ranks; peer++)
        pieces[peer] = (piece){work->recv_offsets[peer], work->recv_counts[peer],
                               skew_send_offset(shape, peer, work->rank), peer};
    return work->ranks;
}

int workload_pieces(const workload *work, piece pieces[MFL_MAX_RANKS]) {
    const size_t own_block = (size_t)work->rank * work->count;
    switch (work->operation) {
    case ALL_REDUCE: return whole_result(work, REDUCTION_OF_ALL, 0, pieces);
    case REDUCE:
        return work->rank == WORKLOAD_ROOT ? whole_result(work, REDUCTION_OF_ALL, 0, pieces) : 0;
    case REDUCE_SCATTER: return whole_result(work, REDUCTION_OF_ALL, own_block, pieces);
    case ALL_GATHER: return block_per_rank(work, 0, pieces);
    case BROADCAST: return whole_result(work, WORKLOAD_ROOT, 0, pieces);
    case ALL_TO_ALL: return block_per_rank(work, own_block, pieces);
    case ALL_TO_ALL_V:
    case ALL_TO_ALL_HOT: return skewed_blocks(work, pieces);
    case PERMUTE:
    case SEND_RECV: return whole_result(work, workload_previous_rank(work), 0, pieces);
    default: return 0;
    }
}
