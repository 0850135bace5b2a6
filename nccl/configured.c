/* The collectives that take a config of their own. Without one, each is the plain call. */
#include "error.h"
#include "group.h"

/* Not ignored, since a config can name an event that its caller will wait for. */
static ncclResult_t refuse(const char *function) {
    return group_note(
        fail(ncclInvalidUsage, "%s: a call's own config is not supported by Meshfold", function));
}

ncclResult_t ncclAllReduceConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                 ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream,
                                 const void *config) {
    return config ? refuse(__func__) : ncclAllReduce(src, dst, count, type, op, comm, stream);
}

ncclResult_t ncclReduceConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                              ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream,
                              const void *config) {
    return config ? refuse(__func__) : ncclReduce(src, dst, count, type, op, root, comm, stream);
}

ncclResult_t ncclReduceScatterConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                     ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream,
                                     const void *config) {
    return config ? refuse(__func__) : ncclReduceScatter(src, dst, count, type, op, comm, stream);
}

ncclResult_t ncclAllGatherConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                 ncclComm_t comm, cudaStream_t stream, const void *config) {
    return config ? refuse(__func__) : ncclAllGather(src, dst, count, type, comm, stream);
}

ncclResult_t ncclBroadcastConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                 int root, ncclComm_t comm, cudaStream_t stream,
                                 const void *config) {
    return config ? refuse(__func__) : ncclBroadcast(src, dst, count, type, root, comm, stream);
}

ncclResult_t ncclAlltoAllConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                ncclComm_t comm, cudaStream_t stream, const void *config) {
    return config ? refuse(__func__) : ncclAlltoAll(src, dst, count, type, comm, stream);
}

ncclResult_t ncclGatherConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                              int root, ncclComm_t comm, cudaStream_t stream, const void *config) {
    return config ? refuse(__func__) : ncclGather(src, dst, count, type, root, comm, stream);
}

ncclResult_t ncclScatterConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                               int root, ncclComm_t comm, cudaStream_t stream, const void *config) {
    return config ? refuse(__func__) : ncclScatter(src, dst, count, type, root, comm, stream);
}
