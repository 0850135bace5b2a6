/* What each call does, written as what a rank's buffers hold before and after it. */
#include "support/call.h"
#include "support/reference.h"
#include "support/values.h"

#include <string.h>

typedef struct draft {
    rank *self;
    const group *on;
    const call_case *what;
    call *out;
} draft;

/* Some elements of a buffer, and the name of the data that belongs there. */
typedef struct block {
    buffer *in;
    size_t offset;
    size_t count;
    int part; /* tells apart the blocks or operands that one rank sends */
} block;

static block whole(buffer *in, int part) {
    return (block){in, 0, in->count, part};
}

static size_t byte_offset(block at) {
    return at.offset * element_size(at.in->dtype);
}

static void want_from(const draft *work, block at, int sender) {
    values_fill(at.in->wanted + byte_offset(at), at.count, at.in->dtype,
                mix(work->what->seed, at.part), work->on->members[sender]);
}

static void want_reduction(const draft *work, block at) {
    values_reduce(at.in->wanted + byte_offset(at), at.count, at.in->dtype, work->what->op,
                  mix(work->what->seed, at.part), work->self->mesh, work->on->members,
                  work->on->size);
    at.in->any_nan_will_do = true;
}

/* Inputs must come through unchanged, unless a later `want` says otherwise. */
static void put_input(const draft *work, block at) {
    want_from(work, at, work->on->rank);
    memcpy(at.in->host + byte_offset(at), at.in->wanted + byte_offset(at),
           at.count * element_size(at.in->dtype));
}

static buffer *take(const draft *work, bool is_source, mfl_dtype dtype, size_t count) {
    rank *self = work->self;
    arena *from = arena_for(self, work->what->memory, is_source);
    const size_t offset =
        work->what->misaligned ? 1 + mix(self->index, from->used + count) % 19 : 0;
    return buffer_take(self, from, is_source ? "src" : "dst", dtype, count, offset);
}

/* The pointer to pass. An unused one is NULL, or in misaligned cases points at poison. */
static void *address(const draft *work, block at, bool used) {
    return (used && at.count) || work->what->misaligned ? at.in->data + byte_offset(at) : NULL;
}

/* ---- One array ---- */

static void prepare_whole_arrays(const draft *work) {
    const call_case *what = work->what;
    const bool is_root = work->on->rank == what->root;
    const bool reads = what->kind != BROADCAST || is_root;
    const bool writes = what->kind != REDUCE || is_root;
    const block src = whole(take(work, true, what->dtype, what->count), 0);
    const block dst = what->in_place ? src : whole(take(work, false, what->dtype, what->count), 0);
    put_input(work, src);
    if (what->kind == BROADCAST)
        want_from(work, dst, what->root);
    else if (writes)
        want_reduction(work, dst);
    work->out->src = address(work, src, reads);
    work->out->dst = address(work, dst, writes);
}

static void prepare_reduce_scatter(const draft *work) {
    const size_t count = work->what->count;
    const int me = work->on->rank;
    buffer *src = take(work, true, work->what->dtype, count * work->on->size);
    for (int peer = 0; peer < work->on->size; peer++)
        put_input(work, (block){src, peer * count, count, peer});
    const block dst = work->what->in_place ? (block){src, me * count, count, me}
                                           : whole(take(work, false, src->dtype, count), me);
    want_reduction(work, dst);
    work->out->src = address(work, whole(src, 0), true);
    work->out->dst = address(work, dst, true);
}

static void prepare_all_gather(const draft *work) {
    const size_t count = work->what->count;
    buffer *dst = take(work, false, work->what->dtype, count * work->on->size);
    const block src = work->what->in_place ? (block){dst, work->on->rank * count, count, 0}
                                           : whole(take(work, true, dst->dtype, count), 0);
    put_input(work, src);
    for (int peer = 0; peer < work->on->size; peer++)
        want_from(work, (block){dst, peer * count, count, 0}, peer);
    work->out->src = address(work, src, true);
    work->out->dst = address(work, whole(dst, 0), true);
}

/* ---- A block for each peer ---- */

static size_t block_count(const draft *work, int from, int to) {
    const call_case *what = work->what;
    const int size = work->on->size;
    if (what->kind == ALL_TO_ALL)
        return what->count;
    if (what->in_place && from > to) /* a block is replaced by one of its own size */
        return block_count(work, to, from);
    if (what->blocks == ONE_HOT_PAIR)
        return from == what->root && to == size - 1 ? what->count * size : 3;
    if (what->blocks == SILENT_ROOT && (from == what->root || to == what->root))
        return 0;
    return what->count * (mix(what->count + from, to) % 5) / 2;
}

/* Those of an all-to-all-v lie in reverse order, with gaps. Returns the elements they span. */
static size_t lay_out(const draft *work, const size_t *counts, size_t *offsets, bool overlapping) {
    const bool varied = work->what->kind == ALL_TO_ALL_V;
    size_t end = 0;
    for (int i = 0; i < work->on->size; i++) {
        const int peer = varied ? work->on->size - 1 - i : i;
        offsets[peer] = overlapping ? 0 : end + (varied ? i % 3 : 0);
        end = offsets[peer] + counts[peer] > end ? offsets[peer] + counts[peer] : end;
    }
    return end;
}

static void prepare_all_to_all(const draft *work) {
    const call_case *what = work->what;
    const int me = work->on->rank;
    call *out = work->out;
    for (int peer = 0; peer < work->on->size; peer++) {
        out->send_counts[peer] = block_count(work, me, peer);
        out->recv_counts[peer] = block_count(work, peer, me);
    }
    const bool shared =
        what->kind == ALL_TO_ALL_V && what->blocks == SHARED_SOURCE && !what->in_place;
    const size_t sent = lay_out(work, out->send_counts, out->send_offsets, shared);
    const size_t received = lay_out(work, out->recv_counts, out->recv_offsets, false);
    buffer *src = take(work, true, what->dtype, sent);
    buffer *dst = what->in_place ? src : take(work, false, what->dtype, received);
    for (int peer = 0; peer < work->on->size; peer++) {
        const int part = shared ? 0 : peer;
        put_input(work, (block){src, out->send_offsets[peer], out->send_counts[peer], part});
    }
    for (int peer = 0; peer < work->on->size; peer++) {
        const int part = shared ? 0 : me;
        want_from(work, (block){dst, out->recv_offsets[peer], out->recv_counts[peer], part}, peer);
    }
    out->src = address(work, whole(src, 0), true);
    out->dst = address(work, whole(dst, 0), true);
}

/* ---- Several operands or messages ---- */

static int operand_count(const call_case *what) {
    return what->operands ? what->operands : 1;
}

static mfl_dtype operand_dtype(const call_case *what, int operand) {
    int dtype = ((int)what->dtype + 7 * operand) % DTYPE_COUNT;
    while (call_kind_reduces(what->kind) && !reduction_exists(dtype, what->op))
        dtype = (dtype + 1) % DTYPE_COUNT;
    return dtype;
}

/* Together the operands have about the bytes of `count` elements; every fifth is empty. */
static buffer *take_operand(const draft *work, bool is_source, int operand) {
    const call_case *what = work->what;
    const mfl_dtype dtype = operand_dtype(what, operand);
    const size_t share = what->count * element_size(what->dtype) / operand_count(what);
    size_t count = share / element_size(dtype);
    if (operand > 0 && what->count > 0)
        count = operand % 5 == 2 ? 0 : count * (1 + operand % 3) / 2 + operand % 4;
    return take(work, is_source, dtype, count);
}

/* The rank that `source` sends to, or -1. */
static int target_of(const draft *work, int source) {
    const int size = work->on->size;
    if (work->what->kind == SEND_RECV_CHAIN)
        return source + 1 < size ? source + 1 : -1;
    switch (work->what->pairs) {
    case RING: return (source + 1) % size;
    case MIRROR: return size - 1 - source;
    case PARTIAL: return source % 3 ? source - 1 : -1;
    case SELF_ONLY: return source;
    default: return -1;
    }
}

static int source_of(const draft *work, int target) {
    for (int source = 0; source < work->on->size; source++)
        if (target_of(work, source) == target)
            return source;
    return -1;
}

/* Each rank lists the pairs in another order. */
static void list_pairs(const draft *work) {
    call *out = work->out;
    for (int i = 0; i < work->on->size; i++) {
        const int source = (work->on->rank + i) % work->on->size;
        out->sources[out->pair_count] = source;
        out->targets[out->pair_count] = target_of(work, source);
        out->pair_count += target_of(work, source) >= 0;
    }
}

static void prepare_operands(const draft *work) {
    const int source = source_of(work, work->on->rank);
    for (int i = 0; i < operand_count(work->what); i++) {
        const block src = whole(take_operand(work, true, i), i);
        const block dst = work->what->in_place ? src : whole(take_operand(work, false, i), i);
        put_input(work, src);
        if (work->what->kind == ALL_REDUCE_MANY)
            want_reduction(work, dst);
        else if (source >= 0)
            want_from(work, dst, source);
        else
            memset(dst.in->wanted, 0, dst.count * element_size(dst.in->dtype));
        work->out->operands[work->out->operand_count++] = mfl_make_operand(
            address(work, src, true), address(work, dst, true), src.count, src.in->dtype);
    }
    list_pairs(work);
}

/* Receives come first: the order in which a batch that ran in turn would deadlock. */
static void prepare_transfers(const draft *work) {
    const int source = source_of(work, work->on->rank);
    const int target = target_of(work, work->on->rank);
    call *out = work->out;
    for (int i = 0; source >= 0 && i < operand_count(work->what); i++) {
        const block dst = whole(take_operand(work, false, i), i);
        want_from(work, dst, source);
        out->transfers[out->transfer_count++] =
            mfl_make_recv(out->group, address(work, dst, true), dst.count, dst.in->dtype, source);
    }
    for (int i = 0; target >= 0 && i < operand_count(work->what); i++) {
        const block src = whole(take_operand(work, true, i), i);
        put_input(work, src);
        out->transfers[out->transfer_count++] =
            mfl_make_send(out->group, address(work, src, true), src.count, src.in->dtype, target);
    }
}

void call_prepare(rank *self, const group *on, const call_case *what, call *out) {
    static void (*const preparers[CALL_KIND_COUNT])(const draft *) = {
        [ALL_REDUCE] = prepare_whole_arrays,
        [REDUCE] = prepare_whole_arrays,
        [REDUCE_SCATTER] = prepare_reduce_scatter,
        [ALL_GATHER] = prepare_all_gather,
        [BROADCAST] = prepare_whole_arrays,
        [ALL_TO_ALL] = prepare_all_to_all,
        [ALL_TO_ALL_V] = prepare_all_to_all,
        [ALL_REDUCE_MANY] = prepare_operands,
        [PERMUTE] = prepare_operands,
        [SEND_RECV_BATCH] = prepare_transfers,
        [SEND_RECV_CHAIN] = prepare_transfers,
    };
    *out = (call){.kind = what->kind,
                  .group = on->handle,
                  .count = what->count,
                  .dtype = what->dtype,
                  .op = what->op,
                  .root = what->root};
    if (preparers[what->kind])
        preparers[what->kind](&(draft){self, on, what, out});
}
