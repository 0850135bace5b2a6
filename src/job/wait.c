#include "job/wait.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "job/blame.h"
#include "job/inquiry.h"
#include "job/lapse.h"
#include "job/remote.h"
#include "job/socket.h"

/* Being woken costs tens of microseconds, which is little only after a wait of this length. */
#define YIELD_TIME (2 * MFL_MILLISECOND)
#define RATIONED_YIELD_TIME (5 * MFL_MICROSECOND)

void mfl_bell_wake(mfl_bell *bell) {
    atomic_fetch_add(&bell->rings, 1);
    (void)syscall(SYS_futex, &bell->rings, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static uint64_t read_clock(mfl_wait *wait) {
    const uint64_t now = mfl_now();
    if (!wait->start) {
        wait->start = wait->reviewed = now;
        wait->waited_before = atomic_load(&mfl_job_journal(wait->job)->waited);
    }
    return now;
}

void mfl_wait_survey(mfl_wait *wait, uint64_t now) {
    mfl_job *job = wait->job;
    mfl_job_watch(job, -1, 0);
    mfl_remote_listen(job);
    for (int rank = 0; rank < job->size; rank++)
        wait->gone[rank / 64] |= (uint64_t)mfl_job_is_gone(job, rank) << rank % 64;
    wait->expired = now >= mfl_deadline(wait->start, job->timeout);
    wait->reviewed = now;
}

static void review(mfl_wait *wait, uint64_t now) {
    mfl_wait_survey(wait, now);
    if (!mfl_thread_is_own())
        atomic_store(&mfl_job_journal(wait->job)->caller_waited, now);
    /* A wait for a socket is reviewed more often than the caller has asked to be asked. */
    if (now - mfl_max(wait->start, wait->asked) >= MFL_REVIEW_INTERVAL &&
        !atomic_load(&wait->job->board->failed)) {
        wait->asked = now;
        (void)mfl_job_heed_interrupt(wait->job); /* the judgement finds the mesh failed */
    }
}

static bool review_if_due(mfl_wait *wait, uint64_t now) {
    const bool due = now - wait->reviewed >= MFL_REVIEW_INTERVAL;
    if (due)
        review(wait, now);
    return due;
}

static void disarm(mfl_wait *wait) {
    if (wait->armed)
        atomic_fetch_sub(&wait->bell->sleepers, 1);
    wait->armed = false;
}

/* What other threads have added meanwhile, as when two wait for one call, is the same time. */
static void count_as_waited(const mfl_wait *wait, uint64_t now) {
    mfl_cell *waited = &mfl_job_journal(wait->job)->waited;
    const uint64_t sum = wait->waited_before + (now - wait->start);
    if (sum > atomic_load_explicit(waited, memory_order_relaxed))
        atomic_store_explicit(waited, sum, memory_order_relaxed);
}

void mfl_wait_end_longer(mfl_wait *wait) {
    const mfl_job *job = wait->job;
    const uint64_t now = mfl_now();
    disarm(wait);
    /* After a failure the notice runs out instead: it may explain a timeout in another mesh. */
    if (wait->reviewed != wait->start && !atomic_load(&job->board->failed))
        mfl_notices_withdraw(mfl_job_journal(job), wait->start);
    if (!mfl_thread_is_own())
        count_as_waited(wait, now);
    if (job->wait_listener.hear)
        job->wait_listener.hear(job->wait_listener.context, wait->start, now);
}

bool mfl_wait_skip_pause(mfl_wait *wait) {
    disarm(wait); /* nobody need wake a thread that is at work */
    return review_if_due(wait, read_clock(wait));
}

bool mfl_wait_pause_longer(mfl_wait *wait) {
    const uint64_t now = read_clock(wait);
    if (review_if_due(wait, now))
        return true;
    if (now - wait->start < (wait->job->rationed ? RATIONED_YIELD_TIME : YIELD_TIME)) {
        sched_yield();
        return false;
    }
    mfl_bell *bell = wait->bell;
    if (wait->armed) {
        const uint64_t rest = wait->reviewed + MFL_REVIEW_INTERVAL - now;
        const struct timespec nap =
            mfl_timespec(wait->longest_nap ? mfl_min(wait->longest_nap, rest) : rest);
        (void)syscall(SYS_futex, &bell->rings, FUTEX_WAIT, wait->rings, &nap, NULL, 0);
    } else { /* the caller looks once more before the first sleep */
        atomic_fetch_add(&bell->sleepers, 1);
        atomic_thread_fence(memory_order_seq_cst); /* pairs with the one in mfl_bell_ring */
        wait->armed = true;
    }
    wait->rings = atomic_load(&bell->rings);
    return false;
}

void mfl_wait_for_socket(mfl_wait *wait, int socket) {
    (void)read_clock(wait);
    mfl_socket_poll(socket, socket < 0 ? MFL_MILLISECOND : MFL_REVIEW_INTERVAL);
    review(wait, mfl_now());
}

typedef struct evidence {
    mfl_scene scene;
    mfl_job *job;
    uint64_t oldest, deadline;
} evidence;

static int witness(void *context, int actor, mfl_notice out[MFL_NOTICES]) {
    evidence *known = context;
    if (known->scene.actors[actor].is_remote)
        return mfl_inquiry_waits(known->job, &known->scene, actor, known->deadline, out);
    return mfl_scene_waits(&known->scene, actor, known->oldest, out);
}

uint64_t mfl_notice_life(const mfl_job *job) {
    return job->timeout ? mfl_min(MFL_NOTICE_LIFE, job->timeout / 2) : MFL_NOTICE_LIFE;
}

mfl_status mfl_wait_explain(mfl_job *job, const mfl_notice *wait, uint64_t deadline) {
    evidence known = {
        .job = job, .oldest = wait->renewed - mfl_notice_life(job), .deadline = deadline};
    mfl_scene_open_job(&known.scene, job);
    const mfl_status status =
        mfl_fail_timeout_traced(&known.scene, job->rank, wait, job->timeout, witness, &known);
    mfl_scene_close(&known.scene);
    return status;
}

mfl_status mfl_wait_judge(const mfl_wait *wait, const int *missing, int missing_count,
                          const char *doing) {
    mfl_job *job = wait->job;
    MFL_TRY(mfl_job_check(job));
    for (int i = 0; i < missing_count; i++)
        if (wait->gone[missing[i] / 64] >> missing[i] % 64 & 1)
            return mfl_job_fail(job, mfl_fail_lost(job, job->rank, missing[i], doing));
    if (missing_count == 0 || !wait->start)
        return MFL_OK;
    mfl_notice notice = {
        .since = wait->start, .renewed = wait->reviewed, .is_relay = wait->is_relay};
    for (int i = 0; i < missing_count; i++)
        mfl_rank_set_add(&notice.missing, missing[i]);
    snprintf(notice.doing, sizeof notice.doing, "%s", doing);
    mfl_notice_post(mfl_job_journal(job), &notice);
    if (wait->reviewed >= wait->start + mfl_lapse_grace(job))
        MFL_TRY(mfl_lapse_review(job, wait->reviewed));
    const uint64_t deadline = mfl_deadline(wait->start, job->timeout);
    const bool has_heard = mfl_inquiry_pursue(job, deadline, wait->reviewed);
    return wait->expired && has_heard ? mfl_job_fail(job, mfl_wait_explain(job, &notice, deadline))
                                      : MFL_OK;
}
