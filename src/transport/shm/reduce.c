/* The reductions. However the work is cut up, each element is folded by one call of mfl_fold over
 * all ranks in group order, which is why the bits do not depend on the algorithm. */
#include "transport/shm/exchange.h"

/* Folding everything on every rank saves a hand-off, and pays while a rank reads no more than this.
 * Between two ranks it costs no extra traffic, only arithmetic. */
#define WHOLE_BYTES (16 * MFL_KIB)
#define WHOLE_BYTES_OF_PAIR (256 * MFL_KIB)

/* A direct call's result waits in the L1 cache for its copies, this much at a time. */
#define TILE_BYTES (8 * MFL_KIB)

static void fold_run(const mfl_exchange *exchange, const mfl_run *run, const void *const *sources,
                     void *dst) {
    const mfl_folding folding = {dst,
                                 sources,
                                 exchange->size,
                                 run->bytes,
                                 run->operand->dtype,
                                 exchange->call->signature.op,
                                 MFL_FOLD_WHOLE,
                                 exchange->size};
    mfl_fold(exchange->link->port->kernels, &folding);
}

/* Folds what the peers staged `at` that offset of their outboxes with the same span of our own
 * sources, from the block `shift` bytes in. The result goes to `to`, or for NULL to dst. */
static void fold_staged(mfl_exchange *exchange, size_t at, mfl_span span, size_t shift, char *to) {
    const void *sources[MFL_MAX_RANKS];
    for (mfl_run run = mfl_runs_of(span); mfl_next_run(&exchange->cursor, &run);) {
        for (int peer = 0; peer < exchange->size; peer++)
            sources[peer] = mfl_inbox(exchange, peer) + at + run.at;
        sources[exchange->rank] = mfl_run_src(&run) + shift;
        fold_run(exchange, &run, sources, to ? to + run.at : mfl_run_dst(&run));
    }
}

/* The same, straight from the peers' sources. */
static void fold_direct(const mfl_exchange *exchange, const mfl_run *run, size_t shift, void *to) {
    const void *sources[MFL_MAX_RANKS];
    for (int peer = 0; peer < exchange->size; peer++)
        sources[peer] = mfl_run_src(run) + shift + mfl_distance_to(exchange, peer).src;
    fold_run(exchange, run, sources, to);
}

static bool gets_result(const mfl_exchange *exchange, int rank) {
    const mfl_signature *signature = &exchange->call->signature;
    return signature->kind == MFL_CALL_ALL_REDUCE || signature->root == rank;
}

/* A rank's share of a span: equal numbers of cache lines, as far as they last. */
static mfl_span slice_of(const mfl_exchange *exchange, mfl_span span, int rank) {
    const size_t width = mfl_round_up(mfl_divide_up(span.bytes, exchange->size), MFL_CACHE_LINE);
    return (mfl_span){span.offset + rank * width, mfl_clip(span.bytes, rank * width, width)};
}

/* Every rank publishes all its data and folds everyone's: one hand-off, but each reads n times the
 * message. */
static mfl_status reduce_whole(mfl_exchange *exchange) {
    const size_t chunk = exchange->link->cell_bytes;
    const bool folds = gets_result(exchange, exchange->rank);
    mfl_use_one_line_for(exchange, exchange->call->bytes);
    size_t offset = 0;
    do {
        const mfl_span span = mfl_stream_span(exchange, offset, chunk);
        if (exchange->size > 1)
            mfl_pack(exchange, mfl_outbox(exchange), span, 0);
        MFL_TRY(mfl_hand_off(exchange, (mfl_span){0, folds ? span.bytes : 0}));
        if (folds)
            fold_staged(exchange, 0, span, 0, NULL);
    } while ((offset += chunk) < exchange->call->bytes);
    return MFL_OK;
}

/* Each rank folds a slice of every chunk, and the slices are gathered. Cell r of an outbox holds
 * the part for rank r to fold, and a rank's own cell its result for the chunk before, so the two
 * phases share their hand-offs. */
static mfl_status reduce_by_slices(mfl_exchange *exchange) {
    const size_t cell = exchange->link->cell_bytes;
    const size_t own_cell = exchange->rank * cell;
    const bool gathers = gets_result(exchange, exchange->rank);
    mfl_span previous = {0};
    for (size_t offset = 0;; offset += cell * exchange->size) {
        const mfl_span chunk = mfl_stream_span(exchange, offset, cell * exchange->size);
        const mfl_span own = slice_of(exchange, chunk, exchange->rank);
        for (int i = 1; i < exchange->size; i++) {
            const int peer = mfl_peer_after(exchange, i);
            mfl_pack(exchange, mfl_outbox(exchange) + peer * cell, slice_of(exchange, chunk, peer),
                     0);
        }
        MFL_TRY(mfl_hand_off(exchange, (mfl_span){own_cell, own.bytes}));

        char *result = mfl_outbox(exchange) + own_cell;
        fold_staged(exchange, own_cell, own, 0, result);
        if (gathers)
            mfl_unpack(exchange, result, own, 0);
        for (int i = 1; i < exchange->size && gathers; i++) {
            const int peer = mfl_peer_after(exchange, i);
            mfl_unpack(exchange, mfl_inbox(exchange, peer) + peer * cell,
                       slice_of(exchange, previous, peer), 0);
        }
        if (chunk.bytes == 0)
            return MFL_OK;
        previous = chunk;
    }
}

/* Each rank folds its slice from all sources and writes it to all destinations. Nobody else touches
 * that slice of any buffer, so this works in place. */
static mfl_status reduce_directly(mfl_exchange *exchange) {
    const mfl_span own = slice_of(exchange, (mfl_span){0, exchange->call->bytes}, exchange->rank);
    char *tile = mfl_outbox(exchange);
    for (size_t at = 0; at < own.bytes; at += TILE_BYTES) {
        const mfl_span span = {own.offset + at, mfl_clip(own.bytes, at, TILE_BYTES)};
        for (mfl_run run = mfl_runs_of(span); mfl_next_run(&exchange->cursor, &run);) {
            fold_direct(exchange, &run, 0, tile);
            for (int i = 0; i < exchange->size; i++) {
                const int peer = mfl_peer_after(exchange, i);
                if (gets_result(exchange, peer))
                    mfl_deliver(exchange, mfl_run_dst(&run) + mfl_distance_to(exchange, peer).dst,
                                tile, run.bytes, run.bytes);
            }
        }
    }
    return mfl_hand_off(exchange, (mfl_span){0});
}

mfl_status mfl_shm_reduce(mfl_exchange *exchange) {
    const size_t bytes = exchange->call->bytes;
    exchange->streams = bytes >= MFL_STREAMING_BYTES;
    MFL_TRY(mfl_try_direct(exchange, MFL_SRC | MFL_DST));
    if (exchange->direct)
        return reduce_directly(exchange);
    if (exchange->size == 1 ||
        bytes <= (exchange->size == 2 ? WHOLE_BYTES_OF_PAIR : WHOLE_BYTES / exchange->size))
        return reduce_whole(exchange);
    return reduce_by_slices(exchange);
}

mfl_status mfl_shm_reduce_scatter(mfl_exchange *exchange) {
    const size_t block = exchange->call->bytes;
    const size_t own_block = exchange->rank * block;
    MFL_TRY(mfl_try_direct(exchange, MFL_SRC));
    if (exchange->direct) {
        for (mfl_run run = mfl_runs_of((mfl_span){0, block});
             mfl_next_run(&exchange->cursor, &run);)
            fold_direct(exchange, &run, own_block, mfl_run_dst(&run));
        return mfl_hand_off(exchange, (mfl_span){0});
    }

    const size_t cell = mfl_min(block, exchange->link->cell_bytes);
    const size_t own_cell = exchange->rank * cell;
    mfl_use_one_line_for(exchange, block * exchange->size);
    size_t offset = 0;
    do {
        const mfl_span span = mfl_stream_span(exchange, offset, cell);
        for (int i = 1; i < exchange->size; i++) {
            const int peer = mfl_peer_after(exchange, i);
            mfl_pack(exchange, mfl_outbox(exchange) + peer * cell, span, peer * block);
        }
        MFL_TRY(mfl_hand_off(exchange, (mfl_span){own_cell, span.bytes}));
        fold_staged(exchange, own_cell, span, own_block, NULL);
    } while ((offset += cell) < block);
    return MFL_OK;
}
