/* A group's collectives run one at a time, in the order of their tickets. A blocking call waits for
 * its turn and runs; a started one lies in the queue until some thread finds that its turn has
 * come. */
#ifndef MFL_PROGRESS_QUEUE_H
#define MFL_PROGRESS_QUEUE_H

#include "progress/request.h"

struct mfl_queue {
    mfl_bell bell; /* rung when a turn ends */
    mfl_tickets turns;
    mfl_progress *progress;
    void *link; /* NULL while no group has this queue */
    const mfl_logbook *logbook;
    mfl_queue *next;

    mfl_worker worker; /* its lock is also over the list */
    mfl_request *first, *last;

    mfl_tickets lanes[MFL_MAX_RANKS][2]; /* of messages, by peer and direction */
    _Atomic size_t posted;               /* messages of requests that are not done */
};

/* Gives NULL where `progress` is NULL, and the next two allow that. */
mfl_status mfl_queue_open(mfl_progress *progress, void *link, const mfl_logbook *logbook,
                          mfl_queue **out);
/* Returns when the group's started calls have ended. */
void mfl_queue_drain(mfl_queue *queue);
void mfl_queue_close(mfl_queue *queue);

/* Runs or waits for all calls before that ticket's. */
void mfl_queue_await_turn(mfl_queue *queue, uint64_t ticket);

/* Waits, and runs nothing, until the request is done or the deadline has passed. */
void mfl_queue_watch(mfl_queue *queue, const mfl_request *request, uint64_t deadline);

/* Gives the next ticket to a claimed request that holds a collective. */
mfl_status mfl_queue_start(mfl_queue *queue, mfl_request *request);

static inline bool mfl_queue_has_served(const mfl_queue *queue, uint64_t tickets) {
    /* Acquire: pairs with the store in mfl_queue_end_turn, which hands over the link. */
    return atomic_load_explicit(&queue->turns.served, memory_order_acquire) >= tickets;
}

static inline uint64_t mfl_queue_take_turn(mfl_queue *queue) {
    const uint64_t ticket =
        atomic_fetch_add_explicit(&queue->turns.issued, 1, memory_order_relaxed);
    if (!mfl_queue_has_served(queue, ticket))
        mfl_queue_await_turn(queue, ticket);
    return ticket;
}

static inline void mfl_queue_end_turn(mfl_queue *queue, uint64_t ticket) {
    atomic_store_explicit(&queue->turns.served, ticket + 1, memory_order_release);
    mfl_bell_ring(&queue->bell);
}

#endif
