/* Turning what a kernel left on the board into the mesh's failure. Any rank's host can do it for
 * any rank's kernel, so the cause gets out even if that rank never asks. */
#include "transport/cuda/port.h"

_Static_assert(sizeof(mfl_gpu_fault) <= MFL_NOTE_BYTES, "a fault fits in a seat");

static const mfl_gpu_fault *fault_of(const mfl_job *job, int rank) {
    const mfl_gpu_fault *fault = (const mfl_gpu_fault *)job->board->seats[rank].note;
    /* Acquire: pairs with the kernel's fence in give_up. */
    return __atomic_load_n(&fault->written, __ATOMIC_ACQUIRE) ? fault : NULL;
}

static mfl_status explain(const mfl_job *job, int rank, const mfl_gpu_fault *fault) {
    const mfl_phrase doing = mfl_describe_call(&fault->ours, fault->number, fault->group);
    if (fault->status == MFL_TIMEOUT)
        return mfl_fail_timeout(rank, &fault->peer, 1, fault->timeout, doing.text);
    if (fault->status == MFL_PEER_LOST)
        return mfl_fail_lost(job, rank, fault->peer, doing.text);
    if (fault->expected_bytes != fault->sent_bytes)
        return mfl_fail_counts(rank, fault->expected_bytes, fault->peer, fault->sent_bytes,
                               &fault->ours, fault->number, fault->group);
    return mfl_fail_signatures(rank, &fault->ours, fault->peer, &fault->theirs, fault->number,
                               fault->group);
}

mfl_status mfl_cuda_check(void *port) {
    mfl_job *job = ((mfl_cuda_port *)port)->job;
    const bool alarmed = atomic_load_explicit(&job->board->alarm, memory_order_acquire);
    MFL_TRY(mfl_job_check(job));
    if (!alarmed)
        return MFL_OK;
    /* Several kernels may have failed before any saw the alarm. A timeout explains the least. */
    int reporter = MFL_NOBODY;
    for (int rank = 0; rank < job->size; rank++)
        if (fault_of(job, rank) &&
            (reporter == MFL_NOBODY || (fault_of(job, reporter)->status == MFL_TIMEOUT &&
                                        fault_of(job, rank)->status != MFL_TIMEOUT)))
            reporter = rank;
    return mfl_job_fail(job, explain(job, reporter, fault_of(job, reporter)));
}
