#include "transport/fault.h"

#include <inttypes.h>
#include <stdio.h>

#include "job/blame.h"
#include "job/inquiry.h"
#include "transport/backlog.h"
#include "transport/call.h"

_Static_assert(sizeof(mfl_gpu_fault) <= MFL_NOTE_BYTES, "a fault fits in a seat");

static const mfl_gpu_fault *fault_of(const mfl_job *job, int rank) {
    const mfl_gpu_fault *fault = (const mfl_gpu_fault *)job->board->seats[rank].note;
    /* Acquire: pairs with the kernel's fence in announce_failure. */
    return __atomic_load_n(&fault->written, __ATOMIC_ACQUIRE) ? fault : NULL;
}

typedef struct evidence {
    mfl_job *job;
    mfl_scene scene;
    mfl_backlog backlog;
} evidence;

static bool has_timed_out(const mfl_job *job, int rank, mfl_notice *out) {
    const mfl_gpu_fault *fault = fault_of(job, rank);
    if (!fault || fault->cause != MFL_CAUSE_TIMEOUT || fault->peer < 0)
        return false;
    *out = (mfl_notice){0};
    mfl_rank_set_add(&out->missing, fault->peer);
    snprintf(out->doing, sizeof out->doing, "%s",
             mfl_describe_call(&fault->ours, fault->number, fault->group).text);
    return true;
}

/* Kernels that saw the alarm before their own deadline left no word, so for those the logs speak.
 */
static int witness(void *context, int actor, mfl_notice out[MFL_NOTICES]) {
    evidence *known = context;
    if (known->scene.actors[actor].is_remote) /* the lookout has asked */
        return mfl_inquiry_waits(known->job, &known->scene, actor, mfl_now(), out);
    if (actor < known->job->size && has_timed_out(known->job, actor, out))
        return 1;
    const int count = mfl_backlog_waits(&known->backlog, actor, out);
    return count ? count : mfl_scene_waits(&known->scene, actor, mfl_now() - MFL_NOTICE_LIFE, out);
}

static mfl_status explain_timeout(mfl_job *job, int rank, const mfl_gpu_fault *fault,
                                  const char *doing) {
    mfl_notice wait;
    if (!has_timed_out(job, rank, &wait))
        return mfl_fail_timeout(rank, &fault->peer, 1, fault->limit, doing);
    evidence known = {.job = job};
    mfl_scene_open_job(&known.scene, job);
    mfl_backlog_read(&known.scene, &known.backlog);
    if (fault->ours.kind < MFL_CALL_SEND) /* a collective */
        mfl_backlog_correct(&known.backlog, rank, fault->peer, fault->group, fault->number);
    const mfl_status status =
        mfl_fail_timeout_traced(&known.scene, rank, &wait, fault->limit, witness, &known);
    mfl_backlog_free(&known.backlog);
    mfl_scene_close(&known.scene);
    return status;
}

static mfl_status explain(mfl_job *job, int rank, const mfl_gpu_fault *fault) {
    const mfl_phrase doing = mfl_describe_call(&fault->ours, fault->number, fault->group);
    switch (fault->cause) {
    case MFL_CAUSE_TIMEOUT: return explain_timeout(job, rank, fault, doing.text);
    case MFL_CAUSE_PEER_LOST: return mfl_fail_lost(job, rank, fault->peer, doing.text);
    case MFL_CAUSE_SIGNATURES:
        return mfl_fail_signatures(rank, &fault->ours, fault->peer, &fault->theirs, fault->number,
                                   fault->group);
    case MFL_CAUSE_COUNTS: /* across nodes a third rank finds it, and gives the receiver as a root
                            */
        return mfl_fail_counts(fault->theirs.kind ? fault->theirs.root : rank, fault->limit,
                               fault->peer, fault->value, &fault->ours, fault->number,
                               fault->group);
    case MFL_CAUSE_CAPACITY:
        return mfl_fail_capacity(rank, fault->limit, fault->value, &fault->ours, fault->number,
                                 fault->group);
    case MFL_CAUSE_SRC_BOUNDS:
    case MFL_CAUSE_DST_BOUNDS:
        return mfl_fail(MFL_INVALID,
                        "in %s, rank %d's block for rank %d ends at %" PRId64
                        ", but its %s holds %" PRIu64,
                        doing.text, rank, fault->peer, (int64_t)fault->value,
                        fault->cause == MFL_CAUSE_SRC_BOUNDS ? "src" : "dst", fault->limit);
    default:
        return mfl_fail(MFL_INVALID, "in %s, rank %d gave %s %" PRId64 "; need 0 to %" PRIu64,
                        doing.text, rank,
                        fault->cause == MFL_CAUSE_NO_PEER   ? "peer"
                        : fault->cause == MFL_CAUSE_NO_LANE ? "lane"
                                                            : "signal",
                        (int64_t)fault->value, fault->limit - 1);
    }
}

mfl_status mfl_faults_check(mfl_job *job) {
    const bool alarmed = atomic_load_explicit(&job->board->alarm, memory_order_acquire);
    MFL_TRY(mfl_job_check(job));
    if (!alarmed)
        return MFL_OK;
    /* Several kernels may have failed before any saw the alarm. A timeout explains the least. */
    int reporter = MFL_NOBODY;
    for (int rank = 0; rank < job->size; rank++)
        if (fault_of(job, rank) &&
            (reporter == MFL_NOBODY || (fault_of(job, reporter)->cause == MFL_CAUSE_TIMEOUT &&
                                        fault_of(job, rank)->cause != MFL_CAUSE_TIMEOUT)))
            reporter = rank;
    return mfl_job_fail(job, explain(job, reporter, fault_of(job, reporter)));
}
