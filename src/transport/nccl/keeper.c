/* A communicator's threads, and its end. */
#include "transport/nccl/keeper.h"

#include <stdlib.h>

#include "base/thread.h"

/* An abort that cuts NCCL's set-up short leaks its sockets, so it is given time to finish. */
#define SET_UP_GRACE (2 * MFL_SECOND)

static void disown(mfl_communicator *self) {
    if (atomic_fetch_sub(&self->owners, 1) > 1)
        return;
    sem_destroy(&self->wished);
    free(self);
}

/* ---- The two threads ---- */

static void enter_gpu(const mfl_communicator *self) {
    (void)cudaSetDevice(self->gpu);
    /* Or what this thread allocates and frees would break another's capture. */
    (void)cudaThreadExchangeStreamCaptureMode(
        &(enum cudaStreamCaptureMode){cudaStreamCaptureModeRelaxed});
}

static bool set_up_ends_by(const mfl_communicator *self, uint64_t deadline) {
    while (self->reached != MFL_SET_UP_OVER && mfl_now() < deadline)
        mfl_sleep(MFL_MILLISECOND);
    return self->reached == MFL_SET_UP_OVER;
}

/* Within a group, an abort stops NCCL's kernels and waits at once, but frees nothing until the
 * group ends. That is left until the set-up is over and the user has done, who may still be in a
 * launch or replaying a graph. */
static void abort_handle(mfl_communicator *self) {
    self->leash.halted = true;
    (void)self->nccl->group_start();
    (void)self->nccl->abort(self->handle);
    self->keeping = MFL_HALTED;
    while (!self->retired)
        sem_wait(&self->wished);
    (void)set_up_ends_by(self, UINT64_MAX);
    (void)self->nccl->group_end();
    self->handle = NULL;
}

static void *oversee(void *context) {
    mfl_communicator *self = context;
    while (self->reached != MFL_SET_UP_OVER && (self->wish == MFL_WISH_KEEP || !self->handle))
        mfl_sleep(MFL_MILLISECOND);
    if (!set_up_ends_by(self, mfl_now() + SET_UP_GRACE)) {
        enter_gpu(self);
        abort_handle(self);
    }
    return NULL;
}

/* The thread that connects must outlive the communicator: if NCCL does not block, versions before
 * 2.27 keep pointers to its thread-local storage. */
static void *keep(void *context) {
    mfl_communicator *self = context;
    enter_gpu(self);
    mfl_keeper_set_up(self);
    pthread_join(self->overseer, NULL);

    while (self->wish == MFL_WISH_KEEP)
        sem_wait(&self->wished);
    if (self->handle && self->wish == MFL_WISH_DESTROY && self->outcome.status == MFL_OK)
        (void)self->nccl->destroy(self->handle);
    else if (self->handle)
        abort_handle(self);
    if (self->stream)
        (void)cudaStreamDestroy(self->stream);
    self->keeping = MFL_ENDED;
    disown(self);
    return NULL;
}

/* ---- The user ---- */

mfl_status mfl_keeper_start(mfl_communicator *self) {
    pthread_t keeper;
    int error = mfl_thread_start(&self->overseer, "meshfold-nccl", oversee, self);
    if (!error && (error = mfl_thread_start(&keeper, "meshfold-nccl", keep, self))) {
        self->reached = MFL_SET_UP_OVER;
        pthread_join(self->overseer, NULL);
    }
    if (error)
        return mfl_fail_thread(error, "for NCCL");
    pthread_detach(keeper);
    /* In time, since neither changes before this thread has a wish. */
    self->keeping = MFL_KEEPING;
    self->owners++;
    return MFL_OK;
}

static void ask_for(mfl_communicator *self, mfl_wish wish) {
    mfl_wish kept = MFL_WISH_KEEP;
    if (atomic_compare_exchange_strong(&self->wish, &kept, wish))
        sem_post(&self->wished);
}

bool mfl_communicator_halt(mfl_communicator *self) {
    ask_for(self, MFL_WISH_HALT);
    return self->keeping >= MFL_HALTED;
}

void mfl_communicator_retire(mfl_communicator *self) {
    ask_for(self, MFL_WISH_DESTROY);
    self->retired = true;
    sem_post(&self->wished);
}

void mfl_communicator_close(mfl_communicator *self, uint64_t deadline) {
    while (self->keeping != MFL_ENDED && mfl_now() < deadline)
        mfl_sleep(MFL_MILLISECOND);
    disown(self);
}
