#include "staging.h"

#include <stdlib.h>

/* The memory outlives any graph, so it may be allocated while one is being captured. */
static cudaError_t allocate_despite_capture(void **memory, size_t bytes) {
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaError_t error = cudaThreadExchangeStreamCaptureMode(&mode);
    if (error != cudaSuccess)
        return error;
    error = cudaMalloc(memory, bytes);
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    return error;
}

ncclResult_t staging_reserve(ncclComm_t comm, size_t bytes) {
    const size_t present = comm->staging ? comm->staging->bytes : 0;
    if (bytes <= present)
        return ncclSuccess;
    if (bytes < 2 * present) /* so that all the outgrown areas add up to less than this one */
        bytes = 2 * present;
    void *memory = NULL;
    TRY(check_cuda(allocate_despite_capture(&memory, bytes), "allocating staging memory"));
    staging_area *area = malloc(sizeof *area);
    if (!area) {
        (void)cudaFree(memory);
        return fail(ncclSystemError, "no memory for a staging area");
    }
    *area = (staging_area){comm->staging, memory, bytes};
    comm->staging = area;
    return ncclSuccess;
}

void staging_free(ncclComm_t comm) {
    while (comm->staging) {
        staging_area *area = comm->staging;
        comm->staging = area->outgrown;
        (void)cudaFree(area->memory);
        free(area);
    }
}

/* An empty message to oneself is the least call that takes a turn, and involves nobody else. */
ncclResult_t staging_fence(ncclComm_t comm, cudaStream_t stream) {
    const mfl_transfer both[] = {mfl_make_send(comm->group, NULL, 0, MFL_U8, comm->rank),
                                 mfl_make_recv(comm->group, NULL, 0, MFL_U8, comm->rank)};
    return check_meshfold(mfl_send_recv(both, 2, stream));
}
