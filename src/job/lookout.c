#include "job/lookout.h"

#include "job/inquiry.h"
#include "job/obituary.h"
#include "job/pulse.h"
#include "job/wait.h"

static bool has_lasted(const mfl_job *job, const mfl_notice *wait) {
    return wait->renewed - wait->since >= mfl_notice_life(job);
}

static bool ends_in_message(const mfl_log_copy *log) {
    const mfl_logged_call *latest = mfl_log_find(log, log->issued);
    for (int i = 0; i < MFL_LOGGED_MESSAGES; i++)
        if (log->messages[i].order > (latest ? latest->order : 0))
            return true;
    return false;
}

/* A pulse does not tell its call. A group's calls run in order, so if the latest is a collective,
 * that is held up. A message may just have been posted early. */
static bool holds_up_collective(const mfl_journal *journal, uint64_t pulse) {
    bool has_collective = false;
    for (int i = 0; i < MFL_LOGS; i++) {
        mfl_log_copy log;
        mfl_log_read(&journal->logs[i], &log);
        if (!log.identity || !mfl_pulse_fits(pulse, log.title.name))
            continue;
        if (ends_in_message(&log))
            return false;
        has_collective |= log.issued > 0;
    }
    return has_collective;
}

static bool is_any_kernel_due(const mfl_job *job, uint64_t now) {
    const uint64_t life = mfl_notice_life(job);
    for (int rank = 0; rank < job->size; rank++) {
        if (mfl_job_is_remote(job, rank))
            continue;
        mfl_notice waits[MFL_NOTICES];
        const int count = mfl_notices_read(&job->board->journals[rank], now - life, waits);
        for (int i = 0; i < count; i++)
            if (waits[i].is_from_pulse && now + life >= mfl_deadline(waits[i].since, job->timeout))
                return true;
    }
    return false;
}

/* When a kernel gives up it is too late to ask the other nodes, and any rank of this one may be the
 * first to put it in words. So each asks ahead for all of them. A kernel may go on for seconds past
 * the timeout, and so they ask again before the answers have run out. */
static void inquire_for_kernels(mfl_lookout *self, mfl_job *job, uint64_t now) {
    if (now - self->asked < mfl_notice_life(job) || !is_any_kernel_due(job, now))
        return;
    self->asked = now;
    mfl_inquiry_send(job);
}

void mfl_lookout_pass_on_pulses(mfl_lookout *self, mfl_job *job, uint64_t now) {
    if (now - self->looked < MFL_PULSE_PAUSE)
        return;
    mfl_journal *journal = mfl_job_journal(job);
    mfl_notice waits[MFL_NOTICES];
    const bool has_kept_up = now - self->looked < MFL_NOTICE_LIFE; /* or a change may be old */
    const int count = has_kept_up ? mfl_pulse_waits(journal, job->size, self->pulses, waits) : 0;
    for (int peer = 0; peer < job->size; peer++)
        self->pulses[peer] = journal->pulses[peer];
    self->looked = now;

    for (mfl_notice *wait = waits; wait < waits + count && has_lasted(job, wait); wait++) {
        int peers[MFL_MAX_RANKS] = {0};
        (void)mfl_rank_set_list(&wait->missing, peers);
        if (!holds_up_collective(journal, self->pulses[peers[0]]))
            continue;
        /* A notice is known by its beginning, which a pulse gives only roughly. */
        if (now - self->renewed > mfl_notice_life(job))
            self->since = wait->since;
        self->renewed = now;
        wait->since = self->since;
        wait->is_relay = true;
        mfl_notice_post(journal, wait);
    }
    if (job->remote)
        inquire_for_kernels(self, job, now);
}

/* Of several peers any may have done its part, even one that has died. */
static mfl_status explain(mfl_job *job, const mfl_notice *wait, const int *ranks, int count,
                          uint64_t deadline) {
    const int dead = mfl_obituaries_find(job, ranks, count);
    if (dead >= 0 && count == 1)
        return mfl_fail_lost(job, job->rank, dead, wait->doing);
    const mfl_status status = mfl_wait_explain(job, wait, deadline);
    return dead < 0 ? status
                    : mfl_fail(status, "%s; rank %d has died or exited", mfl_last_error(), dead);
}

mfl_status mfl_lookout_judge(mfl_job *job, mfl_notice wait, uint64_t limit) {
    if (!has_lasted(job, &wait))
        return MFL_OK;
    int ranks[MFL_MAX_RANKS] = {0};
    const int count = mfl_rank_set_list(&wait.missing, ranks);
    wait.is_vague = count > 1;
    mfl_notice_post(mfl_job_journal(job), &wait);
    const uint64_t deadline = mfl_deadline(wait.since, limit);
    const bool has_heard = mfl_inquiry_pursue(job, deadline, wait.renewed);
    return has_heard && wait.renewed >= deadline
               ? mfl_job_fail(job, explain(job, &wait, ranks, count, deadline))
               : MFL_OK;
}
