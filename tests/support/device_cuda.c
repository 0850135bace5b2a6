/* Every rank uses device 0, so that the tests mean the same on any machine that has a GPU. */
#include "support/device.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

static const char *explain(cudaError_t error) {
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

static const char *obstacle(void) {
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess && count > 0)
        return NULL;
    static char reason[256];
    snprintf(reason, sizeof reason, "no usable GPU (%s)", cudaGetErrorString(error));
    return reason;
}

static const char *create_stream(void **out) {
    cudaStream_t stream = NULL;
    const cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    *out = stream;
    return explain(error);
}

static void destroy_stream(void *stream) {
    if (stream)
        cudaStreamDestroy(stream);
}

static const char *allocate(size_t bytes, void **out) {
    return explain(cudaMalloc(out, bytes));
}

static void release(void *memory) {
    cudaFree(memory);
}

static const char *allocate_mirror(size_t bytes, void **out) {
    return explain(cudaMallocHost(out, bytes));
}

static void release_mirror(void *mirror) {
    cudaFreeHost(mirror);
}

static const char *copy(void *to, const void *from, size_t bytes, void *stream) {
    return explain(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

static const char *synchronize(void *stream) {
    return explain(cudaStreamSynchronize(stream));
}

static size_t memory_in_use(void) {
    size_t available = 0;
    size_t total = 0;
    cudaMemGetInfo(&available, &total);
    return total - available;
}

const device cuda_device = {
    .obstacle = obstacle,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .allocate = allocate,
    .release = release,
    .allocate_mirror = allocate_mirror,
    .release_mirror = release_mirror,
    .copy = copy,
    .synchronize = synchronize,
    .memory_in_use = memory_in_use,
};
