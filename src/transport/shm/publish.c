/* All-gather, broadcast and permute, in which a rank shows the same stream to whoever wants it.
 *
 * Readers pull: from outboxes, or in a direct call from the peers' sources. Through the slots, a
 * chunk is staged before the same chunk of dst is written, so they work in place. */
#include "transport/shm/exchange.h"

/* Small enough that readers start while the writer is at the next one. */
#define CHUNK_BYTES (64 * MFL_KIB)

static bool has_readers(const mfl_exchange *exchange) {
    const mfl_call *call = exchange->call;
    if (call->signature.kind == MFL_CALL_PERMUTE)
        return call->target != MFL_NOBODY && call->target != exchange->rank;
    return exchange->size > 1 &&
           (call->signature.kind == MFL_CALL_ALL_GATHER || call->signature.root == exchange->rank);
}

/* Delivers a span of `source`'s stream to the block `shift` bytes into dst; zeros from nobody. */
static void pull(mfl_exchange *exchange, int source, mfl_span span, size_t shift) {
    for (mfl_run run = mfl_runs_of(span); mfl_next_run(&exchange->cursor, &run);) {
        char *dst = mfl_run_dst(&run) + shift;
        if (source == MFL_NOBODY) {
            memset(dst, 0, run.bytes);
        } else if (source == exchange->rank) {
            mfl_deliver(exchange, dst, mfl_run_src(&run), run.bytes, run.bytes);
        } else if (exchange->direct) {
            const char *ours = mfl_offered_src(run.operand) + run.offset;
            mfl_deliver(exchange, dst, ours + mfl_distance_to(exchange, source).src, run.bytes,
                        run.bytes);
        } else {
            mfl_deliver(exchange, dst, mfl_inbox(exchange, source) + run.at, run.bytes,
                        span.bytes - run.at);
        }
    }
}

static void pull_all(mfl_exchange *exchange, mfl_span span) {
    if (exchange->call->signature.kind != MFL_CALL_ALL_GATHER) {
        pull(exchange, exchange->only_source, span, 0);
        return;
    }
    for (int i = 0; i < exchange->size; i++) {
        const int peer = mfl_peer_after(exchange, i);
        pull(exchange, peer, span, peer * exchange->call->bytes);
    }
}

mfl_status mfl_shm_publish(mfl_exchange *exchange) {
    const mfl_call *call = exchange->call;
    const bool reads_all = call->signature.kind == MFL_CALL_ALL_GATHER;
    if (!reads_all)
        exchange->only_source =
            call->signature.kind == MFL_CALL_PERMUTE ? call->source : call->signature.root;
    const bool reads = reads_all || exchange->only_source != MFL_NOBODY;
    exchange->streams = call->bytes * (reads_all ? exchange->size : 1) >= MFL_STREAMING_BYTES;
    MFL_TRY(mfl_try_direct(exchange, MFL_SRC));
    if (exchange->direct) {
        pull_all(exchange, (mfl_span){0, call->bytes});
        return mfl_hand_off(exchange, (mfl_span){0});
    }

    mfl_use_one_line_for(exchange, call->bytes);
    size_t offset = 0;
    do {
        const mfl_span span = mfl_stream_span(exchange, offset, CHUNK_BYTES);
        if (has_readers(exchange))
            mfl_pack(exchange, mfl_outbox(exchange), span, 0);
        MFL_TRY(mfl_hand_off(exchange, (mfl_span){0, reads ? span.bytes : 0}));
        pull_all(exchange, span);
    } while ((offset += CHUNK_BYTES) < call->bytes);
    return MFL_OK;
}
