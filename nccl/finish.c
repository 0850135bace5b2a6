/* The three ways to end a communicator. None waits for a peer except through calls already made. */
#include "group.h"
#include "watchdog.h"

static ncclResult_t drain_task(ncclComm_t comm, const void *unused) {
    (void)unused;
    mfl_group_destroy(comm->group);
    comm->group = NULL;
    /* That a peer aborted is left to ncclCommGetAsyncError: it may just have ended sooner. */
    const mfl_status status = mfl_mesh_check(comm->mesh);
    return status == MFL_ABORTED ? ncclSuccess : check_meshfold(status);
}

static ncclResult_t finalize(ncclComm_t comm) {
    TRY(comm_check_ready(comm));
    atomic_store(&comm->ready, false);
    TRY(comm_start(comm, drain_task, NULL, NULL));
    return comm->settings.blocking ? comm_wait(comm) : comm_poll(comm);
}

static ncclResult_t let_go(ncclComm_t comm) {
    comm_release(comm);
    return ncclSuccess;
}

static ncclResult_t destroy(ncclComm_t comm) {
    (void)comm_wait(comm);
    return let_go(comm);
}

static ncclResult_t end_with(ncclComm_t comm, group_step *step) {
    if (!comm)
        return ncclSuccess;
    TRY(comm_check_handle(comm));
    return group_defer(comm, step);
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
    return group_note(end_with(comm, finalize));
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
    return group_note(end_with(comm, destroy));
}

/* The kernels stop now even inside a group, where only the freeing is put off. Freeing waits for
 * the whole GPU, so that is how a program aborts several communicators that are all stuck. A task
 * that is still waiting for peers keeps the communicator until it has finished. */
ncclResult_t ncclCommAbort(ncclComm_t comm) {
    if (comm && comm_check_handle(comm) == ncclSuccess) {
        pthread_mutex_lock(&comm->lock);
        comm->aborted = true;
        watchdog_forget(comm->mesh);
        mfl_mesh_abort(comm->mesh, "ncclCommAbort was called");
        pthread_mutex_unlock(&comm->lock);
    }
    return group_note(end_with(comm, let_go));
}
