#include "progress/progress.h"

#include <stdlib.h>

#include "progress/courier.h"
#include "progress/queue.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static unsigned forks; /* between the first mesh's process and this one */

static void count_fork(void) {
    forks++;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

bool mfl_progress_is_inherited(const mfl_progress *progress) {
    return progress->forks != forks;
}

mfl_status mfl_progress_check_owner(const mfl_progress *progress) {
    if (progress && mfl_progress_is_inherited(progress))
        return mfl_fail(MFL_INVALID,
                        "the mesh belongs to the process that this one was forked from");
    return MFL_OK;
}

mfl_status mfl_progress_create(mfl_job *job, const mfl_transport *transport, mfl_progress **out) {
    *out = NULL;
    if (transport->takes_stream)
        return MFL_OK;
    mfl_progress *progress = malloc(sizeof *progress);
    if (!progress)
        return mfl_job_withdraw(job, mfl_fail(MFL_NO_MEMORY, "allocating a mesh"));
    pthread_once(&once, watch_forks);
    *progress = (mfl_progress){
        .job = job,
        .transport = transport,
        .forks = forks,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .holders = 1,
        .courier = MFL_WORKER(mfl_courier_chore, progress),
        .sweep_lock = PTHREAD_MUTEX_INITIALIZER,
        .survey = mfl_wait_begin(job, NULL),
    };
    *out = progress;
    return MFL_OK;
}

void mfl_progress_destroy(mfl_progress *progress) {
    if (!progress)
        return;
    mfl_worker_stop(&progress->courier);
    /* Every request is done or about to be, so those inside leave and nobody else gets in. */
    while (atomic_load(&progress->visitors))
        sched_yield();
    mfl_progress_release(progress);
}

void mfl_progress_release(mfl_progress *progress) {
    pthread_mutex_lock(&progress->lock);
    const bool last = --progress->holders == 0;
    pthread_mutex_unlock(&progress->lock);
    if (!last)
        return;
    while (progress->queues) {
        mfl_queue *queue = progress->queues;
        progress->queues = queue->next;
        free(queue);
    }
    mfl_requests_free(progress);
    free(progress);
}
