#include "job/sentinel.h"

#include <semaphore.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "job/segment.h"

typedef struct mfl_sentinel {
    pthread_t thread;
    sem_t is_posted;
    int dismissal; /* an eventfd */
    /* Linux reads these when the thread has left its stack, and before it can be joined. */
    struct robust_list_head owned;
    struct robust_list entry;
} mfl_sentinel;

/* The list replaces the C library's for this thread, which locks no robust mutex. A forked child
 * has neither the thread nor the list. */
static void own_presence(mfl_sentinel *self, _Atomic uint32_t *presence) {
    self->entry.next = &self->owned.list;
    self->owned = (struct robust_list_head){
        .list = {&self->entry},
        .futex_offset = (long)((uintptr_t)presence - (uintptr_t)&self->entry),
    };
    uint32_t present = MFL_PRESENT;
    if (syscall(SYS_set_robust_list, &self->owned, sizeof self->owned) == 0)
        atomic_compare_exchange_strong(presence, &present, (uint32_t)syscall(SYS_gettid));
}

/* Only the board says when to go, since to go sooner would be to die. The nap is for a process in
 * which poll no longer waits, such as one that has forbidden itself all descriptors. */
static void *stand_guard(void *context) {
    mfl_job *job = context;
    own_presence(job->sentinel, &job->board->presence[job->rank]);
    sem_post(&job->sentinel->is_posted);
    for (;; mfl_sleep(MFL_MILLISECOND)) {
        mfl_job_watch(job, job->sentinel->dismissal, -1);
        if (mfl_job_is_gone(job, job->rank))
            return NULL;
    }
}

static bool has_company(const mfl_job *job) {
    for (int rank = 0; rank < job->size; rank++)
        if (job->lives[rank] >= 0)
            return true;
    return false;
}

static mfl_status start(mfl_job *job, mfl_sentinel *self) {
    self->dismissal = eventfd(0, EFD_CLOEXEC);
    if (self->dismissal < 0)
        return mfl_fail_errno("opening a descriptor to watch the other ranks");
    sem_init(&self->is_posted, false, 0);
    const int error = mfl_thread_start(&self->thread, "meshfold-watch", stand_guard, job);
    while (!error && sem_wait(&self->is_posted) != 0)
        continue;
    if (!error)
        return MFL_OK;
    mfl_close(&self->dismissal);
    return mfl_fail_thread(error, "to watch the other ranks");
}

mfl_status mfl_sentinel_post(mfl_job *job) {
    if (!has_company(job))
        return MFL_OK;
    job->sentinel = malloc(sizeof *job->sentinel);
    const mfl_status status =
        job->sentinel ? start(job, job->sentinel) : mfl_fail(MFL_NO_MEMORY, "allocating a job");
    if (status != MFL_OK) {
        free(job->sentinel);
        job->sentinel = NULL;
    }
    return status;
}

void mfl_sentinel_dismiss(mfl_job *job) {
    mfl_sentinel *self = job->sentinel;
    if (!self)
        return;
    (void)eventfd_write(self->dismissal, 1);
    pthread_join(self->thread, NULL);
    mfl_close(&self->dismissal);
    free(self);
}
