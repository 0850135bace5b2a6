/* Allocation and registration. Meshfold never shows a caller's buffer to its peers, so any device
 * memory will do, and a registration has nothing to set up: it is a handle to give back. */
#include "memory.h"

#include <stdlib.h>

typedef struct registration {
    struct registration *next;
    void *buffer;
} registration;

ncclResult_t ncclMemAlloc(void **out, size_t bytes) {
    TRY(check_given(out, "ptr"));
    *out = NULL;
    return bytes ? check_cuda(cudaMalloc(out, bytes), "allocating device memory") : ncclSuccess;
}

ncclResult_t ncclMemFree(void *buffer) {
    return buffer ? check_cuda(cudaFree(buffer), "freeing device memory") : ncclSuccess;
}

static ncclResult_t enroll(ncclComm_t comm, void *buffer, size_t bytes, void **handle) {
    TRY(comm_check_handle(comm));
    TRY(check_given(handle, "the place for the handle"));
    *handle = NULL;
    if (!buffer || bytes == 0)
        return ncclSuccess; /* and NULL is a handle that can be given back */
    registration *entry = malloc(sizeof *entry);
    if (!entry)
        return fail(ncclSystemError, "no memory for a registration");
    pthread_mutex_lock(&comm->lock);
    *entry = (registration){comm->registrations, buffer};
    comm->registrations = entry;
    pthread_mutex_unlock(&comm->lock);
    *handle = entry;
    return ncclSuccess;
}

/* Finds the buffer of a handle, and frees the handle unless `keep`. */
static ncclResult_t look_up(ncclComm_t comm, const void *handle, bool keep, void **buffer) {
    pthread_mutex_lock(&comm->lock);
    registration **link = &comm->registrations;
    while (*link && *link != handle)
        link = &(*link)->next;
    registration *entry = *link;
    *buffer = entry ? entry->buffer : NULL;
    if (entry && !keep) {
        *link = entry->next;
        free(entry);
    }
    pthread_mutex_unlock(&comm->lock);
    return *buffer ? ncclSuccess
                   : fail(ncclInvalidUsage, "the handle is not registered with this communicator");
}

static ncclResult_t withdraw(ncclComm_t comm, const void *handle) {
    void *buffer;
    TRY(comm_check_handle(comm));
    return handle ? look_up(comm, handle, false, &buffer) : ncclSuccess;
}

void memory_forget_registrations(ncclComm_t comm) {
    while (comm->registrations) {
        registration *entry = comm->registrations;
        comm->registrations = entry->next;
        free(entry);
    }
}

ncclResult_t ncclCommRegister(ncclComm_t comm, void *buffer, size_t bytes, void **handle) {
    return enroll(comm, buffer, bytes, handle);
}

ncclResult_t ncclCommDeregister(ncclComm_t comm, void *handle) {
    return withdraw(comm, handle);
}

ncclResult_t ncclCommWindowRegister(ncclComm_t comm, void *buffer, size_t bytes, void **window,
                                    int flags) {
    (void)flags; /* they choose among NCCL's kernels */
    if (!buffer || bytes == 0)
        return fail(ncclInvalidArgument, "a window of %zu bytes at %p holds nothing", bytes,
                    buffer);
    return enroll(comm, buffer, bytes, window);
}

ncclResult_t ncclCommWindowDeregister(ncclComm_t comm, void *window) {
    return withdraw(comm, window);
}

ncclResult_t ncclWinGetUserPtr(ncclComm_t comm, void *window, void **buffer) {
    TRY(comm_check_handle(comm));
    TRY(check_given(buffer, "outUserPtr"));
    return look_up(comm, window, true, buffer);
}
