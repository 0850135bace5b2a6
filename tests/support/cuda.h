/* For scenarios that use the CUDA runtime themselves. */
#ifndef TESTS_SUPPORT_CUDA_H
#define TESTS_SUPPORT_CUDA_H

#include "support/call.h"

#include <cuda_runtime_api.h>

#define require_cuda(self, call) check_cuda(self, #call, call)
void check_cuda(rank *self, const char *text, cudaError_t error);

/* Making or freeing a graph can synchronise the device, so all ranks do so together: each of the
 * functions below holds a meeting. */
typedef struct graph {
    cudaGraph_t nodes;
    cudaGraphExec_t executable;
} graph;

/* Captures the rank's first stream. */
void begin_capture(rank *self);
graph end_capture(rank *self);

graph capture(rank *self, const call *calls, int count);
void destroy_graph(rank *self, graph made);

#endif
