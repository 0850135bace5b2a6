/* Making and unmaking a job. */
#include "job/job.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/quota.h"
#include "job/bailiff.h"
#include "job/boards.h"
#include "job/mail.h"
#include "job/remote.h"
#include "job/rendezvous.h"
#include "job/segment.h"
#include "job/sentinel.h"
#include "job/socket.h"

static mfl_status open_profile(mfl_job *job, mfl_profile *profile) {
    const mfl_process own = mfl_own_process();
    *profile = (mfl_profile){.process = own.token, .pid = own.pid, .quota = mfl_cpu_quota()};
    (void)sched_getaffinity(0, sizeof profile->cores, &profile->cores);
    if (getrandom(&profile->mailbox, sizeof profile->mailbox, 0) != sizeof profile->mailbox ||
        mfl_socket_listen(profile->mailbox, &job->mailbox) != MFL_IO_DONE)
        return mfl_fail_errno("opening a socket");
    return MFL_OK;
}

static void count_cores(mfl_job *job) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    int quota = INT_MAX;
    int ranks = 0;
    for (int rank = 0; rank < job->size; rank++) {
        if (mfl_job_is_remote(job, rank))
            continue;
        ranks++;
        const mfl_profile *profile = &job->board->seats[rank].profile;
        CPU_OR(&cores, &cores, &profile->cores);
        quota = profile->quota < quota ? profile->quota : quota;
    }
    job->rationed = quota < ranks && quota < CPU_COUNT(&cores);
    job->crowded = job->rationed || CPU_COUNT(&cores) < ranks;
}

/* There may be no board to tell the others. A rank that has run out of something first frees what
 * it holds, to have enough for that. */
static void give_up(mfl_job *job, mfl_venue *venue, mfl_status status) {
    const mfl_verdict regrets = mfl_regrets_of(job->rank, status);
    const bool is_short = status == MFL_NO_MEMORY || status == MFL_SYSTEM;
    if (is_short)
        mfl_remote_announce(job, regrets.status, regrets.message);
    else
        mfl_remote_announce(job, status, mfl_last_error());
    mfl_job_destroy(job);
    if (is_short)
        mfl_venue_send_regrets(venue, &regrets);
}

mfl_status mfl_job_decline(const mfl_identity *identity, uint64_t attempt, mfl_uplink *uplink,
                           mfl_status status) {
    if (uplink)
        return mfl_remote_decline(uplink, identity->rank, identity->size, status);
    mfl_venue venue = mfl_venue_of(identity->job, attempt, identity->rank, identity->size, NULL);
    const mfl_verdict regrets = mfl_regrets_of(identity->rank, status);
    mfl_venue_send_regrets(&venue, &regrets);
    return status;
}

mfl_status mfl_job_join(const mfl_identity *identity, uint64_t attempt, const char *terms,
                        uint64_t timeout, mfl_interrupt interrupt, mfl_uplink *uplink,
                        mfl_job **out) {
    *out = NULL;
    mfl_job *job = malloc(sizeof *job);
    if (!job)
        return mfl_job_decline(identity, attempt, uplink,
                               mfl_fail(MFL_NO_MEMORY, "allocating a job"));
    *job = (mfl_job){
        .rank = identity->rank,
        .size = identity->size,
        .timeout = timeout,
        .interrupt = interrupt,
        .uplink = uplink,
        .board_descriptor = -1,
        .verdict_lock = ATOMIC_FLAG_INIT,
        .own_life_writer = -1,
        .mailbox = -1,
        .lapse_lock = PTHREAD_MUTEX_INITIALIZER,
        .letters_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    for (int rank = 0; rank < MFL_MAX_RANKS; rank++)
        job->lives[rank] = -1;

    mfl_venue venue = {0};
    mfl_profile profile;
    mfl_status status = uplink ? mfl_remote_open(job, terms, &attempt) : MFL_OK;
    if (status == MFL_OK) {
        venue =
            mfl_venue_of(uplink ? "" : identity->job, attempt, job->rank, job->size, job->nodes);
        status = open_profile(job, &profile);
    }
    if (status == MFL_OK)
        status = mfl_rendezvous(job, &venue, terms, &profile);
    if (status == MFL_OK)
        status = mfl_job_withdraw(job, mfl_sentinel_post(job));
    if (status != MFL_OK) {
        give_up(job, &venue, status);
        return status;
    }
    count_cores(job);
    *out = job;
    return MFL_OK;
}

bool mfl_job_is_inherited(const mfl_job *job) {
    return job->board->seats[job->rank].profile.pid != getpid();
}

void mfl_job_leave(mfl_job *job) {
    if (job->board)
        atomic_store(&job->board->presence[job->rank], MFL_LEFT);
}

void mfl_job_destroy(mfl_job *job) {
    if (!job)
        return;
    mfl_job_leave(job);
    mfl_sentinel_dismiss(job);
    mfl_bailiff_dismiss(job);
    mfl_mail_discard(job);
    mfl_remote_close(job);
    for (int rank = 0; rank < job->size; rank++)
        mfl_close(&job->lives[rank]);
    mfl_close(&job->own_life_writer);
    mfl_close(&job->mailbox);
    mfl_close(&job->board_descriptor);
    mfl_segment_unmap(job->board);
    free(job);
}
