/* A rank's connection to the others of its mesh: the board, their lives, and mail between them. */
#ifndef MFL_JOB_JOB_H
#define MFL_JOB_JOB_H

#include <pthread.h>

#include "base/reserve.h"
#include "job/board.h"
#include "job/identity.h"
#include "job/uplink.h"

enum { MFL_TERMS_BYTES = 512 };

/* See mfl_options_set_interrupt. */
typedef struct mfl_interrupt {
    bool (*is_due)(void *context); /* may be NULL */
    void *context;
} mfl_interrupt;

/* Told of each wait when it ends, on the thread that waited. */
typedef struct mfl_wait_listener {
    void (*hear)(void *context, uint64_t start, uint64_t end); /* may be NULL */
    void *context;
} mfl_wait_listener;

typedef struct mfl_job {
    int rank, size;
    uint64_t timeout; /* nanoseconds; 0 for none */
    bool crowded;     /* more ranks than cores to run them; the same on all of a node */
    bool rationed;    /* ... and it is a quota that is short, which waiting would use up */
    mfl_interrupt interrupt;
    mfl_wait_listener wait_listener;

    uint8_t nodes[MFL_MAX_RANKS]; /* of each rank, counted in the order of their lowest ranks */
    mfl_uplink *uplink;           /* NULL without a network */
    struct mfl_remote *remote;    /* likewise */

    mfl_board *board;
    int board_descriptor;
    atomic_flag verdict_lock;

    int lives[MFL_MAX_RANKS]; /* readable once that rank's process has ended; -1 for our own */
    int own_life_writer;      /* see mfl_life_open */
    struct mfl_sentinel *sentinel;

    atomic_bool has_lapsed; /* see job/lapse.h */
    pthread_mutex_t lapse_lock;
    struct {
        pthread_t thread;
        bool exists, is_at_work;
    } bailiff;

    int mailbox;
    pthread_mutex_t letters_lock;
    struct mfl_letter *letters; /* arrived but not yet asked for, oldest first */
    mfl_reserve spare_letters;
} mfl_job;

/* Meets the other ranks. `terms` says in words what they must agree on, such as the mesh's shape.
 * `attempt` tells apart the meshes of one job. Over an `uplink`, which may be NULL and outlives
 * the job, neither that nor the job's name matters. */
mfl_status mfl_job_join(const mfl_identity *identity, uint64_t attempt, const char *terms,
                        uint64_t timeout, mfl_interrupt interrupt, mfl_uplink *uplink,
                        mfl_job **out);

/* In place of joining, tells the others that this rank has failed with `status` and this thread's
 * message. Returns `status`. */
mfl_status mfl_job_decline(const mfl_identity *identity, uint64_t attempt, mfl_uplink *uplink,
                           mfl_status status);

/* Such a rank is not on this node's board, and never counts as gone. */
static inline bool mfl_job_is_remote(const mfl_job *job, int rank) {
    return job->nodes[rank] != job->nodes[job->rank];
}

static inline mfl_journal *mfl_job_journal(const mfl_job *job) {
    return &job->board->journals[job->rank];
}

/* Whether this is a forked child's copy. */
bool mfl_job_is_inherited(const mfl_job *job);

/* Tells the others that no more calls will come from this rank. */
void mfl_job_leave(mfl_job *job);
void mfl_job_destroy(mfl_job *job);

/* ---- Failure ---- */

/* Fails the mesh with `status` and this thread's message, unless it has failed already. Returns the
 * first cause, and makes that this thread's message. */
mfl_status mfl_job_fail(mfl_job *job, mfl_status status);

/* The same for trouble of this rank's own, such as running out of memory: the caller keeps its
 * status and message, and the peers get MFL_PEER_LOST with both. MFL_OK passes through. */
mfl_status mfl_job_withdraw(mfl_job *job, mfl_status status);

/* Before an abort: this process expects its kernels to stop, and means to keep its context. */
void mfl_job_excuse_process(mfl_job *job);

/* Asks the caller's function, on the caller's threads only. MFL_ABORTED if it wants the wait ended,
 * which also fails the mesh if there is a board by then. */
mfl_status mfl_job_heed_interrupt(mfl_job *job);

/* The first cause, given that there is one. */
mfl_status mfl_job_verdict(const mfl_job *job);

static inline mfl_status mfl_job_check(const mfl_job *job) {
    /* Acquire: pairs with the exchange in mfl_job_fail, which publishes the verdict. */
    return atomic_load_explicit(&job->board->failed, memory_order_acquire) ? mfl_job_verdict(job)
                                                                           : MFL_OK;
}

/* Set this thread's message; `doing` names the call and the group. */
mfl_status mfl_fail_timeout(int waiter, const int *missing, int missing_count, uint64_t timeout,
                            const char *doing);
mfl_status mfl_fail_lost(const mfl_job *job, int waiter, int lost, const char *doing);

/* ---- Liveness ---- */

/* A descriptor for peers that becomes readable when this process ends. */
mfl_status mfl_life_open(mfl_job *job, int *life);

/* Marks on the board the ranks whose process has ended. Waits up to `timeout_ms` (-1: for ever) for
 * one to end or for `interrupt` (-1: none) to become readable. */
void mfl_job_watch(mfl_job *job, int interrupt, int timeout_ms);

static inline bool mfl_job_is_gone(const mfl_job *job, int rank) {
    return atomic_load(&job->board->presence[rank]) >= MFL_LEFT;
}

#endif
