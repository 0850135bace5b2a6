/* The collectives that only move data. Readers pull: from outboxes, or in a direct call from the
 * peers' sources. Through the slots, a chunk is staged before the same chunk of dst is written, so
 * they work in place. */
#include "transport/shm/exchange.h"

/* ---- All-gather, broadcast and permute: a rank shows the same stream to whoever wants it ---- */

static bool has_readers(const mfl_exchange *exchange) {
    const mfl_call *call = exchange->call;
    if (call->signature.kind == MFL_CALL_PERMUTE)
        return call->target != MFL_NOBODY && call->target != exchange->rank;
    return exchange->size > 1 &&
           (call->signature.kind == MFL_CALL_ALL_GATHER || call->signature.root == exchange->rank);
}

/* Delivers a span of `source`'s stream to the block `shift` bytes into dst; zeros from nobody. */
static void pull(mfl_exchange *exchange, int source, mfl_span span, size_t shift) {
    for (mfl_run run = mfl_runs_of(span); mfl_next_run(exchange, &run);) {
        char *dst = mfl_run_dst(&run) + shift;
        if (source == MFL_NOBODY) {
            memset(dst, 0, run.bytes);
        } else if (source == exchange->rank) {
            mfl_deliver(exchange, dst, mfl_run_src(&run), run.bytes);
        } else if (exchange->direct) {
            const char *ours = run.operand->src ? mfl_run_src(&run) : dst; /* as in the offer */
            mfl_deliver(exchange, dst, ours + mfl_distance_to(exchange, source).src, run.bytes);
        } else {
            mfl_deliver(exchange, dst, mfl_inbox(exchange, source) + run.at, run.bytes);
        }
    }
}

static void pull_all(mfl_exchange *exchange, mfl_span span) {
    const mfl_call *call = exchange->call;
    if (call->signature.kind != MFL_CALL_ALL_GATHER) {
        pull(exchange,
             call->signature.kind == MFL_CALL_PERMUTE ? call->source : call->signature.root, span,
             0);
        return;
    }
    for (int i = 0; i < exchange->size; i++) {
        const int peer = mfl_peer_after(exchange, i);
        pull(exchange, peer, span, peer * call->bytes);
    }
}

mfl_status mfl_shm_publish(mfl_exchange *exchange) {
    const mfl_call *call = exchange->call;
    const bool reads_all = call->signature.kind == MFL_CALL_ALL_GATHER;
    exchange->streams =
        call->bytes * (reads_all ? exchange->size : 1) >= exchange->link->port->x_stream;
    MFL_TRY(mfl_try_direct(exchange, MFL_SRC));
    if (exchange->direct) {
        pull_all(exchange, (mfl_span){0, call->bytes});
        return mfl_hand_off(exchange, (mfl_span){0});
    }

    const size_t chunk =
        mfl_min(exchange->link->port->x_chunk, exchange->link->cell_bytes * exchange->size);
    mfl_use_one_line_for(exchange, call->bytes);
    size_t offset = 0;
    do {
        const mfl_span span = mfl_stream_span(exchange, offset, chunk);
        if (has_readers(exchange))
            mfl_pack(exchange, mfl_outbox(exchange), span, 0);
        MFL_TRY(mfl_hand_off(exchange, (mfl_span){0, reads_all ? span.bytes : 0}));
        pull_all(exchange, span);
    } while ((offset += chunk) < call->bytes);
    return MFL_OK;
}

/* ---- All-to-all: cell r of an outbox holds the next chunk for rank r ---- */

/* What the first outbox of an all-to-all-v tells each peer, after the cells. */
typedef struct manifest {
    mfl_span block;   /* for that peer, within src */
    uint64_t longest; /* of this rank's blocks, which decides how many hand-offs there are */
    uint64_t balance; /* see mfl_call_balance */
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
    manifest *manifests = (manifest *)(mfl_outbox(exchange) + manifests_offset(exchange));
    manifest common = {.longest = longest,
                       .balance = mfl_call_balance(exchange->call, exchange->rank, exchange->size)};
    for (int peer = 0; peer < exchange->size; peer++) {
        common.block = mfl_call_sent(exchange->call, peer);
        manifests[peer] = common;
    }
}

static mfl_status read_manifests(mfl_exchange *exchange, size_t *longest) {
    const mfl_members *members = exchange->link->members;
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
        if (offset < block.bytes)
            mfl_stage(exchange, mfl_outbox(exchange) + peer * cell, src + block.offset + offset,
                      mfl_clip(block.bytes, offset, cell));
    }
}

static void deliver_blocks(const mfl_exchange *exchange, size_t cell, size_t offset) {
    const mfl_call *call = exchange->call;
    for (int i = 0; i < exchange->size; i++) {
        const int peer = mfl_peer_after(exchange, i);
        const mfl_span block = mfl_call_received(call, peer);
        if (offset >= block.bytes)
            continue;
        const char *from =
            i == 0 ? (const char *)call->operands->src + mfl_call_sent(call, peer).offset + offset
                   : mfl_inbox(exchange, peer) + exchange->rank * cell;
        mfl_deliver(exchange, (char *)call->operands->dst + block.offset + offset, from,
                    mfl_clip(block.bytes, offset, cell));
    }
}

static mfl_status pull_blocks(mfl_exchange *exchange) {
    const mfl_call *call = exchange->call;
    for (int i = 0; i < exchange->size; i++) {
        const int peer = mfl_peer_after(exchange, i);
        const mfl_span to = mfl_call_received(call, peer);
        const size_t from = call->send_counts ? manifest_from(exchange, peer)->block.offset
                                              : exchange->rank * call->bytes;
        const char *ours = call->operands->src ? call->operands->src : call->operands->dst;
        if (to.bytes)
            mfl_deliver(exchange, (char *)call->operands->dst + to.offset,
                        ours + mfl_distance_to(exchange, peer).src + from, to.bytes);
    }
    return mfl_hand_off(exchange, (mfl_span){0});
}

mfl_status mfl_shm_all_to_all(mfl_exchange *exchange) {
    const mfl_call *call = exchange->call;
    const bool uneven = call->send_counts != NULL;
    size_t received = 0;
    size_t longest = 0; /* this rank's, until the manifests give the group's */
    for (int peer = 0; peer < exchange->size; peer++) {
        received += mfl_call_received(call, peer).bytes;
        longest = mfl_max(longest, mfl_call_sent(call, peer).bytes);
    }
    exchange->streams = received >= exchange->link->port->x_stream;
    const size_t cell =
        uneven ? exchange->link->cell_bytes : mfl_min(exchange->link->cell_bytes, longest);
    mfl_use_one_line_for(exchange, received);
    if (uneven)
        write_manifests(exchange, longest);

    /* No rank knows yet whether the others' blocks are small too. If so, it has saved a hand-off by
     * staging its own whether it makes an offer or not. */
    const bool small = longest < exchange->link->port->x_direct;
    if (small)
        stage_blocks(exchange, cell, 0);
    MFL_TRY(mfl_try_direct(exchange, MFL_SRC));
    if (!exchange->direct) {
        if (!small)
            stage_blocks(exchange, cell, 0);
        MFL_TRY(mfl_hand_off(exchange, (mfl_span){exchange->rank * cell,
                                                  mfl_min(received / exchange->size + 1, cell)}));
    }
    if (uneven)
        MFL_TRY(read_manifests(exchange, &longest));
    if (exchange->direct && longest >= exchange->link->port->x_direct)
        return pull_blocks(exchange);

    deliver_blocks(exchange, cell, 0);
    for (size_t offset = cell; offset < longest; offset += cell) {
        stage_blocks(exchange, cell, offset);
        MFL_TRY(mfl_hand_off(exchange, (mfl_span){0}));
        deliver_blocks(exchange, cell, offset);
    }
    return MFL_OK;
}
