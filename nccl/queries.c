/* Questions about the library and a communicator. */
#include <string.h>

#include "comm.h"

ncclResult_t ncclGetVersion(int *version) {
    TRY(check_given(version, "version"));
    *version = NCCL_VERSION_CODE;
    return ncclSuccess;
}

/* A finalized communicator still answers. */
static ncclResult_t check_query(ncclComm_t comm, const void *answer, const char *name) {
    TRY(comm_check_handle(comm));
    TRY(check_given(answer, name));
    if (atomic_load(&comm->ready) || comm_poll(comm) == ncclSuccess)
        return ncclSuccess;
    return comm_explain_unready(comm);
}

ncclResult_t ncclCommCount(ncclComm_t comm, int *size) {
    TRY(check_query(comm, size, "count"));
    *size = comm->size;
    return ncclSuccess;
}

ncclResult_t ncclCommCuDevice(ncclComm_t comm, int *gpu) {
    TRY(check_query(comm, gpu, "device"));
    *gpu = comm->gpu;
    return ncclSuccess;
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int *rank) {
    TRY(check_query(comm, rank, "rank"));
    *rank = comm->rank;
    return ncclSuccess;
}

ncclResult_t ncclCommQueryProperties(ncclComm_t comm, ncclCommProperties_t *properties) {
    TRY(check_query(comm, properties, "props"));
    if (properties->stamp.magic != NCCL_API_MAGIC)
        return fail(ncclInvalidUsage, "props does not start from NCCL_COMM_PROPERTIES_INITIALIZER");
    const ncclCommProperties_t known = {
        .stamp = properties->stamp,
        .rank = comm->rank,
        .nRanks = comm->size,
        .cudaDev = comm->gpu,
        .nvmlDev = -1,
        .nLsaTeams = comm->size, /* no rank can address another's buffers */
    };
    memcpy(properties, &known, known.stamp.size < sizeof known ? known.stamp.size : sizeof known);
    return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *state) {
    TRY(comm_check_handle(comm));
    TRY(check_given(state, "asyncError"));
    *state = comm_poll(comm);
    return ncclSuccess;
}
