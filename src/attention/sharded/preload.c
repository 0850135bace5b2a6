/* A back end has many kernels, and picks among them by the call. To learn which, the pass is
 * captured into a graph that is never launched. */
#include "attention/sharded/preload.h"

#include "attention/walk.h"
#include "gpu/streams.h"

enum { MOST_NODES = 64 };

static const char doing[] = "loading attention's kernels";

static mfl_status load_kernels_of(cudaGraph_t graph) {
    cudaGraphNode_t nodes[MOST_NODES];
    size_t count = MOST_NODES;
    MFL_TRY(mfl_cuda(cudaGraphGetNodes(graph, nodes, &count), doing));
    for (size_t i = 0; i < mfl_min(count, MOST_NODES); i++) {
        enum cudaGraphNodeType type;
        struct cudaKernelNodeParams launch;
        struct cudaFuncAttributes unused;
        MFL_TRY(mfl_cuda(cudaGraphNodeGetType(nodes[i], &type), doing));
        if (type != cudaGraphNodeTypeKernel)
            continue;
        MFL_TRY(mfl_cuda(cudaGraphKernelNodeGetParams(nodes[i], &launch), doing));
        MFL_TRY(mfl_cuda(cudaFuncGetAttributes(&unused, launch.func), doing));
    }
    return MFL_OK;
}

static mfl_status load_pass(const mfl_attention_pass *pass, cudaStream_t stream) {
    cudaGraph_t graph = NULL;
    MFL_TRY(mfl_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), doing));
    mfl_status status = mfl_pass_run(pass, stream);
    const cudaError_t ending = cudaStreamEndCapture(stream, &graph);
    if (status == MFL_OK)
        status = mfl_cuda(ending, doing);
    if (status == MFL_OK)
        status = load_kernels_of(graph);
    if (graph)
        (void)cudaGraphDestroy(graph);
    return status;
}

mfl_status mfl_preload(const mfl_attention_pass *pass) {
    MFL_TRY(mfl_walk_load());
    if (!pass)
        return MFL_OK;
    cudaStream_t stream;
    MFL_TRY(mfl_stream_create(0, &stream));
    const mfl_status status = load_pass(pass, stream);
    (void)cudaStreamDestroy(stream);
    return status;
}
