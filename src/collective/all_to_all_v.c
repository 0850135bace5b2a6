/* The all-to-all whose blocks have their own counts and offsets. */
#include "collective/overlap.h"
#include "collective/submit.h"

/* One direction's arguments, with their names. */
typedef struct side {
    const void *buffer;
    const size_t *counts, *offsets;
    const char *buffer_name, *counts_name, *offsets_name;
} side;

static mfl_status check_side(const mfl_group *group, const side *given, mfl_dtype dtype) {
    if (!given->counts || !given->offsets)
        return mfl_fail(MFL_INVALID, "%s is NULL",
                        given->counts ? given->offsets_name : given->counts_name);
    size_t used = 0;
    for (int peer = 0; peer < group->members.size; peer++) {
        size_t bytes;
        size_t start;
        if (mfl_check_count("it", given->counts[peer], dtype, &bytes) != MFL_OK)
            return mfl_context(MFL_INVALID, "%s[%d]", given->counts_name, peer);
        if (bytes && mfl_check_count("it", given->offsets[peer], dtype, &start) != MFL_OK)
            return mfl_context(MFL_INVALID, "%s[%d]", given->offsets_name, peer);
        used += bytes;
    }
    return mfl_check_buffer(group->mesh, given->buffer_name, given->buffer, used, dtype);
}

static mfl_status check_overlap(mfl_group *group, mfl_call *call) {
    const mfl_operand *buffers = call->operands;
    const int size = group->members.size;
    mfl_extents extents;
    MFL_TRY(mfl_extents_begin(group, 2 * (size_t)size, &extents));
    for (int peer = 0; peer < size; peer++) {
        const mfl_span sent = mfl_call_sent(call, peer);
        const mfl_span received = mfl_call_received(call, peer);
        if (sent.bytes && sent.bytes == received.bytes &&
            (uintptr_t)buffers->src + sent.offset == (uintptr_t)buffers->dst + received.offset)
            call->swaps_in_place = true;
        else
            mfl_extents_add(&extents, buffers->src, sent, peer, false);
    }
    for (int peer = 0; peer < size; peer++)
        mfl_extents_add(&extents, buffers->dst, mfl_call_received(call, peer), peer, true);
    mfl_extent pair[2];
    if (!mfl_extents_conflict(&extents, pair))
        return MFL_OK;
    return mfl_fail(MFL_INVALID,
                    "the block of dst at recv_offsets[%u] overlaps the block of %s[%u]",
                    pair[0].index, pair[1].written ? "dst at recv_offsets" : "src at send_offsets",
                    pair[1].index);
}

static mfl_status describe(mfl_group *group, mfl_call *call, const void *arguments) {
    (void)arguments;
    const mfl_operand *buffers = call->operands;
    const side sent = {buffers->src, call->send_counts, call->send_offsets,
                       "src",        "send_counts",     "send_offsets"};
    const side received = {buffers->dst, call->recv_counts, call->recv_offsets,
                           "dst",        "recv_counts",     "recv_offsets"};
    MFL_TRY(mfl_check_dtype(buffers->dtype));
    MFL_TRY(check_side(group, &sent, buffers->dtype));
    MFL_TRY(check_side(group, &received, buffers->dtype));
    const int rank = group->members.rank;
    if (call->send_counts[rank] != call->recv_counts[rank])
        return mfl_fail(MFL_INVALID,
                        "send_counts[%d] is %zu and recv_counts[%d] is %zu, though both "
                        "are what this rank sends itself",
                        rank, call->send_counts[rank], rank, call->recv_counts[rank]);
    call->signature.dtype = (uint8_t)buffers->dtype;
    call->signature.operand_count = 1;
    return check_overlap(group, call);
}

mfl_status mfl_all_to_all_v(mfl_group *group, const void *src, const size_t *send_counts,
                            const size_t *send_offsets, void *dst, const size_t *recv_counts,
                            const size_t *recv_offsets, mfl_dtype dtype, void *stream) {
    const mfl_operand buffers = mfl_make_operand(src, dst, 0, dtype);
    mfl_call call = {
        .signature = {.kind = MFL_CALL_ALL_TO_ALL_V},
        .operands = &buffers,
        .operand_count = 1,
        .send_counts = send_counts,
        .send_offsets = send_offsets,
        .recv_counts = recv_counts,
        .recv_offsets = recv_offsets,
    };
    return mfl_submit(group, &call, describe, NULL, stream);
}
