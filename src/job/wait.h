/* Waiting for peers on the host: spin, then yield, then sleep, and never past the deadline.
 *
 *     mfl_wait wait = mfl_wait_begin(job, bell);
 *     while (status == MFL_OK && !arrived())
 *         if (mfl_wait_pause(&wait))
 *             status = mfl_wait_judge(&wait, those_still_missing, count, doing);
 *     mfl_wait_end(&wait);
 *
 * Who is missing must be found out after the pause. A peer that did its part and then exited is
 * not missing by then, and so is not mistaken for a lost one. */
#ifndef MFL_JOB_WAIT_H
#define MFL_JOB_WAIT_H

#include "base/clock.h"
#include "base/cpu.h"
#include "job/job.h"

/* A sleeper wakes this often to look for failures and deaths, so that neither has to find it. */
#define MFL_REVIEW_INTERVAL (10 * MFL_MILLISECOND)

typedef struct mfl_wait {
    mfl_job *job;
    mfl_bell *bell;
    int spins;      /* left before the first look at the clock */
    bool armed;     /* counted among the bell's sleepers */
    bool expired;   /* as of the last review */
    bool is_relay;  /* within a collective, whose other members wait for this rank meanwhile */
    uint32_t rings; /* the bell's count before the caller last looked */
    uint64_t start, reviewed;          /* 0 while spinning */
    uint64_t waited_before;            /* the journal's sum at `start` */
    uint64_t asked;                    /* when the caller's interrupt last was */
    uint64_t longest_nap;              /* for news that rings no bell; 0 for no limit */
    uint64_t gone[MFL_MAX_RANKS / 64]; /* as of the last review */
} mfl_wait;

enum { MFL_SPINS = 256 };

static inline mfl_wait mfl_wait_begin(mfl_job *job, mfl_bell *bell) {
    const bool spins = !job->crowded && !job->wait_listener.hear; /* spinning is not timed */
    return (mfl_wait){.job = job, .bell = bell, .spins = spins ? MFL_SPINS : 0};
}

bool mfl_wait_pause_longer(mfl_wait *wait);

/* Lets a little time pass. True every few milliseconds, when a judgement is due. */
static inline bool mfl_wait_pause(mfl_wait *wait) {
    if (wait->spins == 0)
        return mfl_wait_pause_longer(wait);
    wait->spins--;
    mfl_cpu_relax();
    return false;
}

/* In place of a pause, for a waiter that has other work: only tells whether a judgement is due. */
bool mfl_wait_skip_pause(mfl_wait *wait);

/* For a wait with no bell: pauses until `socket` (-1: none) is readable or a judgement is due. */
void mfl_wait_for_socket(mfl_wait *wait, int socket);

/* Notes who has gone and whether the deadline has passed, as a pause does before a judgement. */
void mfl_wait_survey(mfl_wait *wait, uint64_t now);

/* Posts a notice of the wait, and fails the mesh if one of `missing` (mesh ranks) has gone or the
 * deadline has passed. Returns the first cause if the mesh has failed, for any reason. */
mfl_status mfl_wait_judge(const mfl_wait *wait, const int *missing, int missing_count,
                          const char *doing);

/* Sets this thread's message for a wait that has timed out, from what the others are waiting for.
 */
mfl_status mfl_wait_explain(mfl_job *job, const mfl_notice *wait, uint64_t deadline);

void mfl_wait_end_longer(mfl_wait *wait);

static inline void mfl_wait_end(mfl_wait *wait) {
    if (wait->start)
        mfl_wait_end_longer(wait);
}

/* Something has happened, and a new wait begins. */
static inline void mfl_wait_restart(mfl_wait *wait) {
    mfl_wait_end(wait);
    *wait = mfl_wait_begin(wait->job, wait->bell);
}

void mfl_bell_wake(mfl_bell *bell);

/* Call after publishing what the bell's sleepers wait for. */
static inline void mfl_bell_ring(mfl_bell *bell) {
    /* Pairs with the fence after a sleeper counts itself: it sees the news, or we see it. */
    atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&bell->sleepers, memory_order_relaxed))
        mfl_bell_wake(bell);
}

/* A rank that has not reviewed its wait for this long is taken to have been stopped. */
uint64_t mfl_notice_life(const mfl_job *job);

#endif
