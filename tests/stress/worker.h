/* One of a rank's threads. It has groups, buffers and a stream of its own, and makes the same calls
 * as the worker of the same index on the other ranks.
 *
 * Calls are prepared together, issued back to back and then verified. Where such a burst ends,
 * which calls block and where a rank dawdles differs from rank to rank. */
#ifndef TESTS_STRESS_WORKER_H
#define TESTS_STRESS_WORKER_H

#include "stress/draw.h"

#include <meshfold/request.h>
#include <pthread.h>

enum { MOST_WORKERS = 4, LONGEST_BURST = 16 };

typedef struct pending_call {
    long number;
    const group *on;
    drawn_call drawn;
    call plain;
    uneven_call uneven;
    mfl_request *request; /* NULL on a GPU */
    bool starts;          /* with that request */
} pending_call;

typedef struct worker {
    rank self; /* a copy of the rank, but for the stream, the arenas and the label */
    int index, rarity;
    uint64_t seed;
    dice whims; /* this rank's own */
    long next, end;
    pthread_t thread;

    group groups[8]; /* those by axes, then those by lists */
    int axis_groups, group_count;
    int pending_count;
    pending_call pending[LONGEST_BURST];
} worker;

/* These four are collective over the mesh. On a GPU no worker may be running. */
worker *worker_create(rank *owner, int index, int workers, uint64_t seed, int rarity);
void worker_destroy(worker *work);

/* Makes new groups from lists and a new mesh allocation, and frees them. */
void worker_equip(worker *work);
void worker_unequip(worker *work);

/* Makes the next `calls` calls on a thread of its own. */
void worker_start(worker *work, long calls);
void worker_join(worker *work);

#endif
