/* One collective in progress, as a series of hand-offs.
 *
 * In a hand-off every rank fills its outbox, posts the step's number and waits until all have
 * posted; then it may read their outboxes until it posts again. The two slots of a rank alternate.
 * Whoever has seen all post step s knows that all have finished reading step s - 1, so the slot for
 * step s + 1 is free and no call needs a closing barrier.
 *
 * A call's first hand-off carries its signature, whatever the algorithm. Until that has succeeded,
 * an algorithm writes nothing but its outbox. */
#ifndef MFL_TRANSPORT_SHM_EXCHANGE_H
#define MFL_TRANSPORT_SHM_EXCHANGE_H

#include <string.h>

#include "transport/runs.h"
#include "transport/shm/link.h"

/* From this many bytes a block, saving a copy is worth the closing hand-off of a direct call. */
#define MFL_DIRECT_BYTES (4 * MFL_KIB)

typedef struct mfl_exchange {
    mfl_shm_link *link;
    const mfl_call *call;
    int rank, size;

    bool opened;     /* the signatures have been compared */
    bool negotiates; /* large enough for offers; the same on every rank */
    bool direct;     /* all ranks have made the same offer */
    bool streams;    /* the result is written past the caches */
    mfl_offer offer;
    size_t payload_offset; /* within a slot */
    int only_source;       /* the one peer whose outbox will be read, if it is not all of them */

    mfl_cursor cursor;
} mfl_exchange;

/* Posts the outbox and waits for everyone else's. `wanted` is the part of theirs that will be read
 * first; it is fetched as each arrives. */
mfl_status mfl_hand_off(mfl_exchange *exchange, mfl_span wanted);

/* Opens the call with this rank's offer, if it has one, and sets `direct` if all made the same.
 * Otherwise the algorithm goes on through the slots as if nothing had happened. */
mfl_status mfl_try_direct(mfl_exchange *exchange, int sides);

/* Waits for the verdict of a peer that has found a mismatch. */
mfl_status mfl_await_verdict(mfl_exchange *exchange);

/* Call before touching the outbox if the call's only hand-off carries `bytes`. */
static inline void mfl_use_one_line_for(mfl_exchange *exchange, size_t bytes) {
    if (bytes <= sizeof((mfl_slot *)0)->tiny && !exchange->negotiates)
        exchange->payload_offset = offsetof(mfl_slot, tiny);
}

static inline char *mfl_outbox(const mfl_exchange *exchange) {
    const mfl_shm_link *link = exchange->link;
    return (char *)mfl_shm_slot(link, link->rank, link->step + 1) + exchange->payload_offset;
}

static inline const char *mfl_inbox(const mfl_exchange *exchange, int peer) {
    const mfl_shm_link *link = exchange->link;
    return (const char *)mfl_shm_slot(link, peer, link->step) + exchange->payload_offset;
}

/* Between the two hand-offs of a direct call: how far a peer's buffers lie from this rank's. */
static inline mfl_offer mfl_distance_to(const mfl_exchange *exchange, int peer) {
    const mfl_offer *theirs = &mfl_shm_slot(exchange->link, peer, exchange->link->step)->offer;
    return (mfl_offer){0, theirs->src - exchange->offer.src, theirs->dst - exchange->offer.dst};
}

/* The i-th rank after this one. Ranks that all start with the same peer would queue for it. */
static inline int mfl_peer_after(const mfl_exchange *exchange, int i) {
    const int peer = exchange->rank + i;
    return peer < exchange->size ? peer : peer - exchange->size;
}

/* `horizon` is how many bytes, from these on, are about to be copied in a row. */
static inline void mfl_copy(const mfl_exchange *exchange, void *dst, const void *src, size_t bytes,
                            size_t horizon) {
    if (horizon <= MFL_COPY_AHEAD_BYTES / 2)
        memcpy(dst, src, bytes);
    else
        exchange->link->port->kernels->copy(dst, src, bytes, horizon);
}

/* The same for part of a result. */
static inline void mfl_deliver(const mfl_exchange *exchange, void *dst, const void *src,
                               size_t bytes, size_t horizon) {
    if (dst == src)
        return;
    if (exchange->streams)
        exchange->link->port->kernels->stream(dst, src, bytes);
    else
        mfl_copy(exchange, dst, src, bytes, horizon);
}

/* Copies a span of the sources, from the block `shift` bytes into each, to `to`. */
static inline void mfl_pack(mfl_exchange *exchange, char *to, mfl_span span, size_t shift) {
    for (mfl_run run = mfl_runs_of(span); mfl_next_run(&exchange->cursor, &run);)
        mfl_copy(exchange, to + run.at, mfl_run_src(&run) + shift, run.bytes, span.bytes - run.at);
}

static inline void mfl_unpack(mfl_exchange *exchange, const char *from, mfl_span span,
                              size_t shift) {
    for (mfl_run run = mfl_runs_of(span); mfl_next_run(&exchange->cursor, &run);)
        mfl_deliver(exchange, mfl_run_dst(&run) + shift, from + run.at, run.bytes,
                    span.bytes - run.at);
}

/* The part of the stream that starts at `offset` and is at most `bytes` long. */
static inline mfl_span mfl_stream_span(const mfl_exchange *exchange, size_t offset, size_t bytes) {
    return (mfl_span){offset, mfl_clip(exchange->call->bytes, offset, bytes)};
}

/* ---- The algorithms ---- */

mfl_status mfl_shm_reduce(mfl_exchange *exchange); /* all-reduce and reduce */
mfl_status mfl_shm_reduce_scatter(mfl_exchange *exchange);
mfl_status mfl_shm_publish(mfl_exchange *exchange); /* all-gather, broadcast and permute */
mfl_status mfl_shm_all_to_all(mfl_exchange *exchange);

#endif
