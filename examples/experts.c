/* A mixture-of-experts layer as one CUDA graph: route, dispatch, expert MLP, combine. Each replay
 * routes its tokens differently, and the host never learns how.
 *
 *     nvcc experts.c experts_kernels.cu $(pkg-config --cflags --libs meshfold) -o experts
 *     meshfold launch -n 4 -- ./experts */
#include "experts.h"

#include <stdint.h>

#include "cuda_common.h"

enum { STEPS = 8, BATCH = TOKENS * WIDTH };

/* In device memory. */
typedef struct layer {
    expert experts[MFL_MAX_RANKS];
    size_t sent[MFL_MAX_RANKS], arrived[MFL_MAX_RANKS]; /* rows, by peer */
    float tokens[BATCH], sorted[BATCH];
    int places[TOKENS];
    float rows[]; /* the expert's; every rank's tokens might come here */
} layer;

static void enqueue_layer(mfl_group *group, layer *gpu, cudaStream_t stream) {
    const int rank = mfl_group_rank(group), ranks = mfl_group_size(group);
    const mfl_uneven dispatch = {
        .struct_size = sizeof dispatch,
        .dtype = MFL_F32,
        .row_length = WIDTH,
        .src = gpu->sorted,
        .src_capacity = TOKENS,
        .dst = gpu->rows,
        .dst_capacity = (size_t)ranks * TOKENS,
        .counts_on_device = true,
        .send_counts = gpu->sent,
        .packed_counts = gpu->arrived, /* only senders know, so the call finds out */
    };
    const mfl_uneven combine = {
        .struct_size = sizeof combine,
        .dtype = MFL_F32,
        .row_length = WIDTH,
        .src = gpu->rows,
        .src_capacity = (size_t)ranks * TOKENS,
        .dst = gpu->sorted,
        .dst_capacity = TOKENS,
        .counts_on_device = true,
        .send_counts = gpu->arrived,
        .recv_counts = gpu->sent,
    };
    check_cuda(launch_route(gpu->experts, ranks, gpu->tokens, gpu->sorted, gpu->places, gpu->sent,
                            stream));
    check(mfl_all_to_all_uneven(group, &dispatch, stream));
    check_cuda(launch_expert(&gpu->experts[rank], ranks, gpu->arrived, gpu->rows, stream));
    check(mfl_all_to_all_uneven(group, &combine, stream));
    check_cuda(launch_unsort(gpu->sorted, gpu->places, gpu->tokens, stream));
}

static cudaGraphExec_t capture_layer(mfl_group *group, layer *gpu, cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    enqueue_layer(group, gpu, stream);
    check_cuda(cudaStreamEndCapture(stream, &graph));
    check_cuda(cudaGraphInstantiate(&executable, graph, 0));
    check_cuda(cudaGraphDestroy(graph));
    return executable;
}

/* Small whole numbers, so that every sum is exact and the GPU must match to the bit. */
static void fill(void *floats, size_t bytes, uint64_t seed) {
    for (size_t i = 0; i < bytes / sizeof(float); i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        ((float *)floats)[i] = (float)((seed >> 33) % 7) - 3;
    }
}

static float dot(const float *token, const float *weights, size_t stride, int length) {
    float sum = 0;
    for (int i = 0; i < length; i++)
        sum += token[i] * weights[i * stride];
    return sum;
}

/* The layer for one token, on the CPU. */
static int count_wrong(const expert *experts, int ranks, const float *token, const float *result) {
    const expert *chosen = experts;
    for (const expert *other = experts; other < experts + ranks; other++)
        if (dot(token, other->gate, 1, WIDTH) > dot(token, chosen->gate, 1, WIDTH))
            chosen = other;
    float hidden[HIDDEN];
    for (int unit = 0; unit < HIDDEN; unit++) {
        const float sum = dot(token, chosen->up + unit, HIDDEN, WIDTH);
        hidden[unit] = sum > 0 ? sum : 0;
    }
    int wrong = 0;
    for (int i = 0; i < WIDTH; i++)
        wrong += result[i] != dot(hidden, chosen->down + i, WIDTH, HIDDEN);
    return wrong;
}

static void copy(void *to, const void *from, size_t bytes, cudaStream_t stream) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

int main(void) {
    static expert experts[MFL_MAX_RANKS];
    static float inputs[STEPS * BATCH], outputs[STEPS * BATCH];
    mfl_mesh *mesh = create_cuda_mesh();
    mfl_group *everyone;
    check(mfl_mesh_group(mesh, NULL, &everyone));
    const int rank = mfl_mesh_rank(mesh), ranks = mfl_mesh_size(mesh);
    fill(experts, sizeof experts, 0);
    fill(inputs, sizeof inputs, 1 + rank);

    layer *gpu = allocate(mesh, sizeof *gpu + ranks * sizeof gpu->tokens);
    float *batches = allocate(mesh, sizeof inputs);
    cudaStream_t stream;
    check_cuda(cudaStreamCreate(&stream));
    copy(gpu->experts, experts, sizeof experts, stream);
    copy(batches, inputs, sizeof inputs, stream);

    cudaGraphExec_t graph = capture_layer(everyone, gpu, stream);
    for (int step = 0; step < STEPS; step++) { /* nothing in here waits for the GPU */
        copy(gpu->tokens, batches + step * BATCH, sizeof gpu->tokens, stream);
        check_cuda(cudaGraphLaunch(graph, stream));
        copy(batches + step * BATCH, gpu->tokens, sizeof gpu->tokens, stream);
    }
    copy(outputs, batches, sizeof outputs, stream);
    check_cuda(cudaStreamSynchronize(stream));
    check(mfl_mesh_check(mesh));

    int wrong = 0;
    for (int at = 0; at < STEPS * BATCH; at += WIDTH)
        wrong += count_wrong(experts, ranks, inputs + at, outputs + at);
    printf("rank %d: %d replays, %d of %d values wrong\n", rank, STEPS, wrong, STEPS * BATCH);

    check_cuda(cudaGraphExecDestroy(graph));
    check_cuda(cudaStreamDestroy(stream));
    mfl_mesh_destroy(mesh);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
