/* All-to-all, even or not. Cell r of an outbox holds the next chunk for rank r. A chunk is staged
 * before the same chunk of dst is written, so it works in place. */
#include "transport/shm/exchange.h"

/* What the first outbox of an all-to-all-v tells each peer, after the cells. */
typedef struct manifest {
    mfl_span block;   /* for that peer, within src */
    uint64_t longest; /* of this rank's blocks, which decides how many hand-offs there are */
    uint64_t balance; /* see mfl_block_hash */
} manifest;

_Static_assert(sizeof(manifest) <= MFL_SLOT_SPARE_BYTES, "the manifests fit in a slot");

static size_t manifests_offset(const mfl_exchange *exchange) {
    return exchange->link->cell_bytes * exchange->size;
}

static const manifest *manifest_from(const mfl_exchange *exchange, int peer) {
    return (const manifest *)(mfl_inbox(exchange, peer) + manifests_offset(exchange)) +
           exchange->rank;
}

static void write_manifests(const mfl_exchange *exchange, size_t longest) {
    const mfl_call *call = exchange->call;
    manifest *manifests = (manifest *)(mfl_outbox(exchange) + manifests_offset(exchange));
    uint64_t balance = 0;
    for (int peer = 0; peer < exchange->size && !call->uneven->packed_counts; peer++)
        balance += mfl_block_hash(exchange->rank, peer, mfl_call_sent(call, peer).bytes) -
                   mfl_block_hash(peer, exchange->rank, mfl_call_received(call, peer).bytes);
    for (int peer = 0; peer < exchange->size; peer++)
        manifests[peer] = (manifest){mfl_call_sent(call, peer), longest, balance};
}

/* Expects just what is sent, one block after another. */
static mfl_status pack_blocks(const mfl_exchange *exchange) {
    const mfl_uneven *uneven = exchange->call->uneven;
    const mfl_members *members = exchange->link->members;
    const size_t row = uneven->row_length * mfl_element_bytes(uneven->dtype);
    size_t rows = 0;
    for (int peer = 0; peer < exchange->size; peer++)
        rows += manifest_from(exchange, peer)->block.bytes / row;
    if (rows > uneven->dst_capacity)
        return mfl_job_fail(members->job,
                            mfl_fail_capacity(members->job->rank, uneven->dst_capacity, rows,
                                              &exchange->call->signature, exchange->link->calls,
                                              members->name));
    rows = 0;
    for (int peer = 0; peer < exchange->size; peer++) {
        uneven->packed_offsets[peer] = rows;
        rows += uneven->packed_counts[peer] = manifest_from(exchange, peer)->block.bytes / row;
    }
    return MFL_OK;
}

static mfl_status read_manifests(mfl_exchange *exchange, size_t *longest) {
    const mfl_members *members = exchange->link->members;
    if (exchange->call->uneven->packed_counts)
        MFL_TRY(pack_blocks(exchange));
    uint64_t balance = 0;
    for (int peer = 0; peer < exchange->size; peer++) {
        const manifest *theirs = manifest_from(exchange, peer);
        const size_t expected = mfl_call_received(exchange->call, peer).bytes;
        if (theirs->block.bytes != expected)
            return mfl_job_fail(members->job,
                                mfl_fail_counts(members->job->rank, expected, members->ranks[peer],
                                                theirs->block.bytes, &exchange->call->signature,
                                                exchange->link->calls, members->name));
        balance += theirs->balance;
        *longest = mfl_max(*longest, theirs->longest);
    }
    return balance == 0 ? MFL_OK : mfl_await_verdict(exchange);
}

static void stage_blocks(const mfl_exchange *exchange, size_t cell, size_t offset) {
    const char *src = exchange->call->operands->src;
    for (int i = 1; i < exchange->size; i++) {
        const int peer = mfl_peer_after(exchange, i);
        const mfl_span block = mfl_call_sent(exchange->call, peer);
        const size_t bytes = mfl_clip(block.bytes, offset, cell);
        if (bytes)
            mfl_copy(exchange, mfl_outbox(exchange) + peer * cell, src + block.offset + offset,
                     bytes, bytes);
    }
}

static void deliver_blocks(const mfl_exchange *exchange, size_t cell, size_t offset) {
    const mfl_call *call = exchange->call;
    for (int i = 0; i < exchange->size; i++) {
        const int peer = mfl_peer_after(exchange, i);
        const mfl_span block = mfl_call_received(call, peer);
        const size_t bytes = mfl_clip(block.bytes, offset, cell);
        if (bytes == 0)
            continue;
        const char *from =
            i == 0 ? (const char *)call->operands->src + mfl_call_sent(call, peer).offset + offset
                   : mfl_inbox(exchange, peer) + exchange->rank * cell;
        mfl_deliver(exchange, (char *)call->operands->dst + block.offset + offset, from, bytes,
                    bytes);
    }
}

static mfl_status pull_blocks(mfl_exchange *exchange) {
    const mfl_call *call = exchange->call;
    const char *ours = mfl_offered_src(call->operands);
    for (int i = 0; i < exchange->size; i++) {
        const int peer = mfl_peer_after(exchange, i);
        const mfl_span to = mfl_call_received(call, peer);
        const size_t from = call->uneven ? manifest_from(exchange, peer)->block.offset
                                         : exchange->rank * call->bytes;
        if (to.bytes)
            mfl_deliver(exchange, (char *)call->operands->dst + to.offset,
                        ours + mfl_distance_to(exchange, peer).src + from, to.bytes, to.bytes);
    }
    return mfl_hand_off(exchange, (mfl_span){0});
}

mfl_status mfl_shm_all_to_all(mfl_exchange *exchange) {
    const mfl_call *call = exchange->call;
    size_t longest = 0; /* this rank's, until the manifests give the group's */
    for (int peer = 0; peer < exchange->size; peer++)
        longest = mfl_max(longest, mfl_call_sent(call, peer).bytes);
    const size_t cell =
        call->uneven ? exchange->link->cell_bytes : mfl_min(exchange->link->cell_bytes, longest);
    mfl_use_one_line_for(exchange, longest * exchange->size);
    if (call->uneven)
        write_manifests(exchange, longest);

    /* No rank knows yet whether the others' blocks are small too. If they are, it has saved a
     * hand-off by staging its own whether it makes an offer or not. */
    const bool small = longest < MFL_DIRECT_BYTES;
    if (small)
        stage_blocks(exchange, cell, 0);
    MFL_TRY(mfl_try_direct(exchange, MFL_SRC));
    if (!exchange->direct) {
        if (!small)
            stage_blocks(exchange, cell, 0);
        /* What this rank sends is its best guess at what it will receive. */
        MFL_TRY(mfl_hand_off(exchange, (mfl_span){exchange->rank * cell, mfl_min(longest, cell)}));
    }
    if (call->uneven)
        MFL_TRY(read_manifests(exchange, &longest));

    size_t received = 0;
    for (int peer = 0; peer < exchange->size; peer++)
        received += mfl_call_received(call, peer).bytes;
    exchange->streams = received >= MFL_STREAMING_BYTES;
    if (exchange->direct && longest >= MFL_DIRECT_BYTES)
        return pull_blocks(exchange);

    deliver_blocks(exchange, cell, 0);
    for (size_t offset = cell; offset < longest; offset += cell) {
        stage_blocks(exchange, cell, offset);
        MFL_TRY(mfl_hand_off(exchange, (mfl_span){0}));
        deliver_blocks(exchange, cell, offset);
    }
    return MFL_OK;
}
