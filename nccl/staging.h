/* A communicator's device memory for calls that cannot go straight from or to the caller's. */
#ifndef MFL_NCCL_STAGING_H
#define MFL_NCCL_STAGING_H

#include "comm.h"

/* Every communicator starts with this much, which is all that collectives use. */
#define STAGING_BYTES ((size_t)16 << 20)
#define STAGING_ALIGNMENT ((size_t)16)

typedef struct staging_area {
    struct staging_area *outgrown; /* kept, because a captured graph may point into it */
    char *memory;
    size_t bytes;
} staging_area;

/* Makes comm->staging hold at least `bytes`. These two need the communicator's GPU current. */
ncclResult_t staging_reserve(ncclComm_t comm, size_t bytes);
void staging_free(ncclComm_t comm);

/* Meshfold orders a communicator's calls across streams and graphs, but knows nothing of our
 * kernels. One that comes first or last in a call gets its place in that order from a fence on its
 * outer side, which also keeps two calls from using the staging memory at once.
 *
 * Not collective, so ranks may differ in whether they stage. */
ncclResult_t staging_fence(ncclComm_t comm, cudaStream_t stream);

/* The room that a buffer takes, so that the next is aligned. */
static inline size_t staging_padded(size_t bytes) {
    return (bytes + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
}

#endif
