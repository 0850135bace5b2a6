#include "support/call.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    bool reduces;
    bool has_blocks;
} kinds[CALL_KIND_COUNT] = {
    [ALL_REDUCE] = {"all-reduce", true, false},
    [REDUCE] = {"reduce", true, false},
    [REDUCE_SCATTER] = {"reduce-scatter", true, true},
    [ALL_GATHER] = {"all-gather", false, true},
    [BROADCAST] = {"broadcast", false, false},
    [ALL_TO_ALL] = {"all-to-all", false, true},
    [ALL_TO_ALL_V] = {"all-to-all-v", false, true},
    [BARRIER] = {"barrier", false, false},
    [ALL_REDUCE_MANY] = {"all-reduce-many", true, false},
    [PERMUTE] = {"permute", false, false},
    [SEND_RECV_BATCH] = {"send-recv-batch", false, false},
    [SEND_RECV_CHAIN] = {"send-recv-chain", false, false},
};

const char *call_kind_name(call_kind kind) {
    return kinds[kind].name;
}

bool call_kind_reduces(call_kind kind) {
    return kinds[kind].reduces;
}

bool call_kind_has_blocks(call_kind kind) {
    return kinds[kind].has_blocks;
}

arena *arena_for(rank *self, placement memory, bool is_source) {
    const bool from_mesh = memory == MESH_BUFFERS ||
                           (memory == MESH_ON_ODD_RANKS && self->index % 2) ||
                           (memory == MESH_SOURCES_ONLY && is_source);
    return from_mesh ? &self->mesh_memory : &self->private_memory;
}

void call_describe(const call_case *what, char *text, size_t capacity) {
    static const char *const placements[] = {"private", "mesh", "mesh-on-odd", "mesh-src"};
    static const char *const pairings[] = {"ring", "mirror", "partial", "self", "no-pairs"};
    static const char *const skews[] = {"uneven", "hot-pair", "silent-root", "shared-src"};
    const call_kind kind = what->kind;

    char detail[64] = "";
    if (kind == REDUCE || kind == BROADCAST)
        snprintf(detail, sizeof detail, " root=%d", what->root);
    else if (kind == ALL_TO_ALL_V)
        snprintf(detail, sizeof detail, " %s root=%d", skews[what->blocks], what->root);
    else if (kind == ALL_REDUCE_MANY)
        snprintf(detail, sizeof detail, " operands=%d", what->operands);
    else if (kind == PERMUTE || kind == SEND_RECV_BATCH)
        snprintf(detail, sizeof detail, " %s operands=%d", pairings[what->pairs], what->operands);

    snprintf(text, capacity, "%s %s%s%s count=%zu%s %s%s%s", kinds[kind].name,
             mfl_dtype_name(what->dtype), kinds[kind].reduces ? " " : "",
             kinds[kind].reduces ? mfl_op_name(what->op) : "", what->count, detail,
             placements[what->memory], what->in_place ? " in-place" : "",
             what->misaligned ? " misaligned" : "");
}

static mfl_status issue_one_by_one(const call *prepared, void *stream) {
    mfl_status status = MFL_OK;
    for (size_t i = 0; i < prepared->transfer_count && status == MFL_OK; i++) {
        const mfl_transfer next = prepared->transfers[i];
        status = next.direction == MFL_SEND
                     ? mfl_send(next.group, next.buffer, next.count, next.dtype, next.peer, stream)
                     : mfl_recv(next.group, next.buffer, next.count, next.dtype, next.peer, stream);
    }
    return status;
}

mfl_status call_issue(const call *prepared, void *stream) {
    mfl_group *on = prepared->group;
    const void *src = prepared->src;
    void *dst = prepared->dst;
    const size_t count = prepared->count;
    const mfl_dtype dtype = prepared->dtype;
    const mfl_op op = prepared->op;
    switch (prepared->kind) {
    case ALL_REDUCE: return mfl_all_reduce(on, src, dst, count, dtype, op, stream);
    case REDUCE: return mfl_reduce(on, src, dst, count, dtype, op, prepared->root, stream);
    case REDUCE_SCATTER: return mfl_reduce_scatter(on, src, dst, count, dtype, op, stream);
    case ALL_GATHER: return mfl_all_gather(on, src, dst, count, dtype, stream);
    case BROADCAST: return mfl_broadcast(on, src, dst, count, dtype, prepared->root, stream);
    case ALL_TO_ALL: return mfl_all_to_all(on, src, dst, count, dtype, stream);
    case ALL_TO_ALL_V:
        return mfl_all_to_all_v(on, src, prepared->send_counts, prepared->send_offsets, dst,
                                prepared->recv_counts, prepared->recv_offsets, dtype, stream);
    case BARRIER: return mfl_barrier(on, stream);
    case ALL_REDUCE_MANY:
        return mfl_all_reduce_many(on, prepared->operands, prepared->operand_count, op, stream);
    case PERMUTE:
        return mfl_collective_permute(on, prepared->operands, prepared->operand_count,
                                      prepared->sources, prepared->targets, prepared->pair_count,
                                      stream);
    case SEND_RECV_BATCH:
        return mfl_send_recv(prepared->transfers, prepared->transfer_count, stream);
    default: return issue_one_by_one(prepared, stream);
    }
}

void call_apply(void *prepared, call_edit edit) {
    unsigned char *bytes = prepared;
    uint64_t wide = 0;
    uint32_t narrow = 0;
    void *value = edit.size == sizeof wide ? (void *)&wide : &narrow;
    if (edit.has_base)
        memcpy(value, bytes + edit.base, edit.size);
    wide += edit.value;
    narrow += (uint32_t)edit.value;
    memcpy(bytes + edit.field, value, edit.size);
}

mfl_status call_attempt(rank *self, const group *on, const call_case *what) {
    return call_attempt_edited(self, on, what, (call_edit){0});
}

mfl_status call_attempt_edited(rank *self, const group *on, const call_case *what, call_edit edit) {
    call prepared;
    buffers_reset(self);
    call_prepare(self, on, what, &prepared);
    call_apply(&prepared, edit);
    buffers_upload(self);
    return outcome(self, call_issue(&prepared, self->stream));
}

bool call_check(rank *self, const group *on, const call_case *what) {
    char label[sizeof self->label];
    call_describe(what, label, sizeof label);
    rank_label(self, "%s", label);
    if (!expect_ok(self, call_attempt(self, on, what))) {
        mfl_mesh_abort(self->mesh, "a peer's call has failed");
        return false;
    }
    buffers_verify(self);
    return true;
}
