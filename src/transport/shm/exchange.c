#include "transport/shm/exchange.h"

#include "job/wait.h"

/* The peers that have not posted a step yet. */
typedef struct laggards {
    int count;
    uint8_t peers[MFL_MAX_RANKS];
} laggards;

/* Looks at every laggard on each pass, so that their cache misses overlap. */
static inline void strike_off_arrivals(const mfl_exchange *exchange, laggards *behind,
                                       uint64_t step, mfl_span wanted) {
    int left = 0;
    for (int i = 0; i < behind->count; i++) {
        const mfl_slot *slot = mfl_shm_slot(exchange->link, behind->peers[i], step);
        /* Acquire: pairs with the store in post_and_wait, which publishes the slot. */
        if (atomic_load_explicit(&slot->step, memory_order_acquire) != step) {
            behind->peers[left++] = behind->peers[i];
            continue;
        }
        if (exchange->only_source != MFL_NOBODY && exchange->only_source != behind->peers[i])
            continue;
        const char *first = (const char *)slot + exchange->payload_offset + wanted.offset;
        for (size_t at = 0; at < wanted.bytes; at += MFL_CACHE_LINE)
            __builtin_prefetch(first + at, 0, 2);
    }
    behind->count = left;
}

static mfl_status judge(const mfl_exchange *exchange, const mfl_wait *wait,
                        const laggards *behind) {
    const mfl_members *members = exchange->link->members;
    int missing[MFL_MAX_RANKS];
    for (int i = 0; i < behind->count; i++)
        missing[i] = members->ranks[behind->peers[i]];
    const mfl_phrase doing =
        mfl_describe_call(&exchange->call->signature, exchange->link->calls, members->name);
    return mfl_wait_judge(wait, missing, behind->count, doing.text);
}

static mfl_status await_laggards(const mfl_exchange *exchange, laggards *behind, uint64_t step,
                                 mfl_span wanted) {
    mfl_wait wait = mfl_wait_begin(exchange->link->port->job, exchange->link->bell);
    mfl_status status = MFL_OK;
    while (status == MFL_OK && behind->count > 0) {
        const bool due = mfl_wait_pause(&wait);
        strike_off_arrivals(exchange, behind, step, wanted);
        if (due && behind->count > 0)
            status = judge(exchange, &wait, behind);
    }
    mfl_wait_end(&wait);
    return status;
}

static mfl_status post_and_wait(mfl_exchange *exchange, mfl_span wanted) {
    mfl_shm_link *link = exchange->link;
    const uint64_t step = link->step + 1;
    if (exchange->streams && exchange->direct)
        mfl_stream_fence(); /* a release does not order streamed stores to peers' buffers */
    atomic_store_explicit(&mfl_shm_slot(link, link->rank, step)->step, step, memory_order_release);

    laggards behind;
    behind.count = exchange->size - 1;
    for (int i = 0; i < behind.count; i++)
        behind.peers[i] = (uint8_t)mfl_peer_after(exchange, i + 1);
    wanted.bytes = mfl_min(wanted.bytes, MFL_COPY_AHEAD_BYTES); /* the copy asks for the rest */

    strike_off_arrivals(exchange, &behind, step, wanted);
    if (!exchange->opened && exchange->size > 1) {
        (void)mfl_tally(&link->port->journal->arrivals, 1);
        (void)mfl_tally(&link->port->journal->last_arrivals, behind.count == 0);
    }
    if (behind.count > 0)
        MFL_TRY(await_laggards(exchange, &behind, step, wanted));

    /* Sleepers can use nothing less than all arrivals, and the last rank to post sees them all. By
     * now our own store has drained, so the ring's fence is cheap. */
    mfl_bell_ring(link->bell);
    link->step = step;
    return MFL_OK;
}

static mfl_status open_call(mfl_exchange *exchange, mfl_span wanted) {
    mfl_shm_link *link = exchange->link;
    const mfl_signature *ours = &exchange->call->signature;
    mfl_slot *slot = mfl_shm_slot(link, link->rank, link->step + 1);
    slot->signature = *ours;
    if (exchange->negotiates)
        slot->offer = exchange->offer;
    MFL_TRY(post_and_wait(exchange, wanted));

    const mfl_members *members = link->members;
    for (int peer = 0; peer < exchange->size; peer++) {
        const mfl_signature *theirs = &mfl_shm_slot(link, peer, link->step)->signature;
        if (memcmp(ours, theirs, sizeof *ours) != 0)
            return mfl_job_fail(members->job,
                                mfl_fail_signatures(members->job->rank, ours, members->ranks[peer],
                                                    theirs, link->calls, members->name));
    }
    exchange->opened = true;
    return MFL_OK;
}

static bool offers_are_unanimous(const mfl_exchange *exchange) {
    for (int peer = 0; peer < exchange->size; peer++)
        if (mfl_shm_slot(exchange->link, peer, exchange->link->step)->offer.key !=
            exchange->offer.key)
            return false;
    return true;
}

/* A rank with an offer opens a call without a payload; one without stages it straight away. If they
 * turn out to differ, all take two more hand-offs. That brings them back to the same slot, in which
 * the latter's payload still lies and the former's has been staged meanwhile. */
mfl_status mfl_try_direct(mfl_exchange *exchange, int sides) {
    if (exchange->negotiates)
        exchange->offer = mfl_heap_offer(exchange->link->port->heap, exchange->call, sides);
    if (!exchange->offer.key)
        return MFL_OK;
    MFL_TRY(open_call(exchange, (mfl_span){0}));
    exchange->direct = offers_are_unanimous(exchange);
    return exchange->direct ? MFL_OK : post_and_wait(exchange, (mfl_span){0});
}

mfl_status mfl_hand_off(mfl_exchange *exchange, mfl_span wanted) {
    if (!exchange->opened) {
        MFL_TRY(open_call(exchange, wanted));
        if (!exchange->negotiates || offers_are_unanimous(exchange))
            return MFL_OK;
        MFL_TRY(post_and_wait(exchange, (mfl_span){0}));
    }
    return post_and_wait(exchange, wanted);
}

mfl_status mfl_await_verdict(mfl_exchange *exchange) {
    /* The finder never posts again, so this ends with its verdict, its death or the deadline. */
    MFL_TRY(post_and_wait(exchange, (mfl_span){0}));
    return mfl_job_fail(exchange->link->port->job,
                        mfl_fail(MFL_MISMATCH, "ranks disagree on counts"));
}

/* Readers have left the next outbox shared among their caches. Taking it back now, between calls,
 * spares the next call that wait. */
static void reclaim_outbox(const mfl_exchange *exchange, size_t bytes) {
    const mfl_shm_link *link = exchange->link;
    const char *payload = (const char *)(mfl_shm_slot(link, link->rank, link->step + 1) + 1);
    if (bytes <= sizeof((mfl_slot *)0)->tiny)
        return;
    for (size_t at = 0; at < mfl_min(bytes, MFL_COPY_AHEAD_BYTES); at += MFL_CACHE_LINE)
        mfl_prefetch_for_writing(payload + at);
}

static mfl_status run_algorithm(mfl_exchange *exchange) {
    switch (exchange->call->signature.kind) {
    case MFL_CALL_ALL_REDUCE:
    case MFL_CALL_REDUCE: return mfl_shm_reduce(exchange);
    case MFL_CALL_REDUCE_SCATTER: return mfl_shm_reduce_scatter(exchange);
    case MFL_CALL_ALL_GATHER:
    case MFL_CALL_BROADCAST:
    case MFL_CALL_PERMUTE: return mfl_shm_publish(exchange);
    case MFL_CALL_ALL_TO_ALL:
    case MFL_CALL_ALL_TO_ALL_V: return mfl_shm_all_to_all(exchange);
    default: return mfl_hand_off(exchange, (mfl_span){0});
    }
}

mfl_status mfl_shm_collective(void *state, const mfl_call *call, void *stream) {
    (void)stream;
    mfl_shm_link *link = state;
    MFL_TRY(mfl_job_check(link->port->job));
    link->calls++;
    mfl_exchange exchange = {
        .link = link,
        .call = call,
        .rank = link->rank,
        .size = link->size,
        .negotiates = call->bytes >= MFL_DIRECT_BYTES || call->uneven,
        .payload_offset = sizeof(mfl_slot),
        .only_source = MFL_NOBODY,
        .cursor = {.operand = call->operands},
    };
    const mfl_status status = run_algorithm(&exchange);
    if (exchange.streams)
        mfl_stream_fence();
    MFL_TRY(status);
    reclaim_outbox(&exchange, call->bytes);
    /* A peer that gave up has returned its buffers to its caller, perhaps while we were stopped and
     * had yet to read them. It set the failure word first, so look at that after the last read. */
    atomic_thread_fence(memory_order_acquire);
    return mfl_job_check(link->port->job);
}
