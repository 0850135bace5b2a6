/* The order of a rank's calls where they run on the host, and the threads that run started ones.
 *
 *     queue.h    a group's collectives, one after another
 *     courier.h  the mesh's sends and receives, side by side
 *     request.h  one started call
 *
 * Order is kept by tickets rather than locks, so a thread that waits for a peer holds nothing that
 * starting a call needs. Whichever thread is free does the work: a waiting caller, else a worker.
 */
#ifndef MFL_PROGRESS_PROGRESS_H
#define MFL_PROGRESS_PROGRESS_H

#include <meshfold/request.h>

#include "monitor/monitor.h"
#include "progress/worker.h"

typedef struct mfl_queue mfl_queue;

/* Whoever holds the ticket that is being served goes next. */
typedef struct mfl_tickets {
    _Atomic uint64_t issued, served;
} mfl_tickets;

enum { MFL_REQUEST_BLOCKS = 24 };

/* A mesh's. It lasts as long as the mesh or any request, and so do its queues: a thread may still
 * be on its way out of mfl_request_finish when the group has gone. */
typedef struct mfl_progress {
    mfl_job *job;
    const mfl_transport *transport;
    unsigned forks; /* see mfl_progress_is_inherited */
    _Atomic int
        visitors; /* threads that wait for a request, and so use the job and the transport */

    pthread_mutex_t lock; /* over this paragraph */
    size_t holders;
    mfl_queue *queues;
    mfl_request *spare_requests;
    /* Each twice as long as the one before, so that a request can be known by its address. */
    mfl_request *_Atomic request_blocks[MFL_REQUEST_BLOCKS];

    mfl_worker courier;
    mfl_request *_Atomic arrivals; /* newest first, not yet in `posted` */
    _Atomic size_t undelivered;    /* requests in either list */
    _Atomic int helpers;           /* callers that are doing the courier's work */
    pthread_mutex_t sweep_lock;    /* over the next two */
    mfl_request *posted;
    mfl_wait survey;
} mfl_progress;

/* Gives NULL for a transport with streams, which keep their own order. */
mfl_status mfl_progress_create(mfl_job *job, const mfl_transport *transport, mfl_progress **out);

/* After the queues have been closed, and before the port is. NULL is allowed. */
void mfl_progress_destroy(mfl_progress *progress);

/* Drops one of the `holders`. */
void mfl_progress_release(mfl_progress *progress);

/* Whether this is a forked child's copy, which has no threads. Makes no system call. */
bool mfl_progress_is_inherited(const mfl_progress *progress);

/* Fails if so: the child would take its parent's turns. NULL is allowed. */
mfl_status mfl_progress_check_owner(const mfl_progress *progress);

#endif
