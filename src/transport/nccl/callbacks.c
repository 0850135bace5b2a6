#include "transport/nccl/callbacks.h"

#include <stdlib.h>

#define DOING "adapting NCCL's nodes in the graph"

typedef struct callback {
    struct cudaHostNodeParams original;
    const mfl_leash *leash;
} callback;

static void CUDART_CB call_unless_halted(void *context) {
    const callback *self = context;
    if (!self->leash->halted)
        self->original.fn(self->original.userData);
}

/* What a node directly follows. */
typedef struct predecessors {
    cudaGraphNode_t callback; /* one that has not been wrapped, or NULL */
    cudaGraphNode_t only;     /* NULL unless there is just one */
} predecessors;

static mfl_status find_predecessors(cudaGraphNode_t node, cudaGraphNode_t ignored,
                                    predecessors *found) {
    enum { MOST = 8 };
    cudaGraphNode_t nodes[MOST];
    size_t count = MOST;
    if (cudaGraphNodeGetDependencies(node, nodes, MFL_PLAIN_EDGES & count) != cudaSuccess) {
        (void)cudaGetLastError(); /* edges of a special kind */
        count = 0;
    }
    *found = (predecessors){.only = count == 1 ? nodes[0] : NULL};
    for (size_t i = 0; i < count && i < MOST; i++) {
        enum cudaGraphNodeType type;
        struct cudaHostNodeParams parameters;
        MFL_TRY(mfl_cuda(cudaGraphNodeGetType(nodes[i], &type), DOING));
        if (type != cudaGraphNodeTypeHost || nodes[i] == ignored)
            continue;
        MFL_TRY(mfl_cuda(cudaGraphHostNodeGetParams(nodes[i], &parameters), DOING));
        if (parameters.fn != call_unless_halted)
            found->callback = nodes[i];
    }
    return MFL_OK;
}

/* The graph owns the wrapper, and so do its copies and executables. */
static mfl_status wrap(const mfl_leash *leash, cudaGraph_t graph, cudaGraphNode_t node) {
    struct cudaHostNodeParams original;
    MFL_TRY(mfl_cuda(cudaGraphHostNodeGetParams(node, &original), DOING));
    callback *wrapper = malloc(sizeof *wrapper);
    if (!wrapper)
        return mfl_fail(MFL_NO_MEMORY, DOING);
    *wrapper = (callback){original, leash};
    cudaUserObject_t owner;
    cudaError_t error =
        cudaUserObjectCreate(&owner, wrapper, free, 1, cudaUserObjectNoDestructorSync);
    if (error != cudaSuccess) {
        free(wrapper);
        return mfl_cuda(error, DOING);
    }
    error = cudaGraphRetainUserObject(graph, owner, 1, 0);
    (void)cudaUserObjectRelease(owner, 1);
    MFL_TRY(mfl_cuda(error, DOING));
    const struct cudaHostNodeParams wrapped = {call_unless_halted, wrapper};
    return mfl_cuda(cudaGraphHostNodeSetParams(node, &wrapped), DOING);
}

/* A long batch is a chain of callbacks and then a chain of kernels. */
mfl_status mfl_leash_callbacks(mfl_leash *leash, cudaStream_t stream, cudaGraphNode_t before) {
    mfl_capture capture;
    MFL_TRY(mfl_capture_find(stream, &capture));
    if (capture.status != cudaStreamCaptureStatusActive || capture.tip_count != 1)
        return MFL_OK;
    if (leash->capture != capture.id)
        leash->kernels[0] = leash->kernels[1] = NULL;
    cudaGraphNode_t awaited = leash->kernels[0];
    leash->capture = capture.id;
    leash->kernels[0] = leash->kernels[1];
    leash->kernels[1] = capture.tips[0];

    predecessors found = {.only = capture.tips[0]};
    while (!found.callback && found.only && found.only != before)
        MFL_TRY(find_predecessors(found.only, before, &found));
    cudaGraphNode_t first = NULL;
    while (found.callback) {
        first = found.callback;
        MFL_TRY(wrap(leash, capture.graph, first));
        MFL_TRY(find_predecessors(first, before, &found));
    }
    if (!first || !awaited)
        return MFL_OK;
    return mfl_cuda(cudaGraphAddDependencies(capture.graph, &awaited, &first, MFL_PLAIN_EDGES 1),
                    DOING);
}
