/* The first cause of a mesh's failure, and the words for it.
 *
 * A rank writes its verdict in its own seat and only then competes for `failed`, so nobody ever
 * waits for a message that a dying rank had half written. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "job/remote.h"
#include "job/venue.h"

mfl_status mfl_job_verdict(const mfl_job *job) {
    mfl_uplink_report_failure(job->uplink);
    const mfl_verdict *first = &job->board->seats[atomic_load(&job->board->failed) - 1].verdict;
    return mfl_verdict_adopt(first);
}

mfl_status mfl_job_fail(mfl_job *job, mfl_status status) {
    mfl_board *board = job->board;
    while (atomic_flag_test_and_set(&job->verdict_lock)) /* against this rank's other threads */
        sched_yield();
    if (!atomic_load(&board->failed)) {
        mfl_verdict_record(&board->seats[job->rank].verdict, status);
        uint32_t none = 0;
        atomic_compare_exchange_strong(&board->failed, &none, (uint32_t)job->rank + 1);
    }
    atomic_flag_clear(&job->verdict_lock);
    atomic_store(&board->alarm, 1);
    if (atomic_load(&board->failed) == (uint32_t)job->rank + 1) {
        const mfl_verdict *ours = &board->seats[job->rank].verdict;
        mfl_remote_announce(job, ours->status, ours->message);
    }
    return mfl_job_verdict(job);
}

mfl_status mfl_job_withdraw(mfl_job *job, mfl_status status) {
    if (status == MFL_OK || atomic_load(&job->board->failed))
        return status;
    char own[MFL_MESSAGE_BYTES];
    snprintf(own, sizeof own, "%s", mfl_last_error());
    const mfl_verdict regrets = mfl_regrets_of(job->rank, status);
    (void)mfl_job_fail(job, mfl_verdict_adopt(&regrets));
    return mfl_fail(status, "%s", own);
}

void mfl_job_excuse_process(mfl_job *job) {
    mfl_seat *seats = job->board->seats;
    for (int rank = 0; rank < job->size; rank++)
        if (seats[rank].profile.process == seats[job->rank].profile.process)
            atomic_store(&seats[rank].aborted, 1);
}

mfl_status mfl_job_heed_interrupt(mfl_job *job) {
    const mfl_interrupt *interrupt = &job->interrupt;
    if (!interrupt->is_due || mfl_thread_is_own() || !interrupt->is_due(interrupt->context))
        return MFL_OK;
    const mfl_status status = mfl_fail(MFL_ABORTED, "rank %d was interrupted", job->rank);
    if (!job->board)
        return status;
    mfl_job_excuse_process(job);
    return mfl_job_fail(job, status);
}

mfl_status mfl_fail_timeout(int waiter, const int *missing, int missing_count, uint64_t timeout,
                            const char *doing) {
    enum { MOST_NAMED = 8 };
    char names[MOST_NAMED * sizeof ", rank 127" + sizeof " and 127 more"];
    size_t used = 0;
    for (int i = 0; i < missing_count && i < MOST_NAMED; i++)
        used += snprintf(names + used, sizeof names - used, "%srank %d", i ? ", " : "", missing[i]);
    if (missing_count > MOST_NAMED)
        snprintf(names + used, sizeof names - used, " and %d more", missing_count - MOST_NAMED);
    return mfl_fail(MFL_TIMEOUT, "%s did not arrive within %g s at %s (seen by rank %d)", names,
                    (double)timeout / MFL_SECOND, doing, waiter);
}

mfl_status mfl_fail_lost(const mfl_job *job, int waiter, int lost, const char *doing) {
    if (mfl_job_is_remote(job, lost))
        return mfl_fail(MFL_PEER_LOST,
                        "rank %d, on another node, died or exited before finishing %s (seen by "
                        "rank %d)",
                        lost, doing, waiter);
    const bool left = atomic_load(&job->board->presence[lost]) == MFL_LEFT;
    return mfl_fail(MFL_PEER_LOST, "rank %d (process %d) %s before finishing %s (seen by rank %d)",
                    lost, job->board->seats[lost].profile.pid,
                    left ? "destroyed its mesh" : "died or exited", doing, waiter);
}
