/* The plainest kernels that will do. Their grids are fixed; only the counts they read change. */
#include "experts.h"

#include <meshfold/meshfold.h>

/* One block, with a thread for each token. */
static __global__ void route(const expert *experts, int ranks, const float *tokens, float *sorted,
                             int *places, size_t *counts) {
    __shared__ int totals[MFL_MAX_RANKS];
    const int thread = threadIdx.x;
    if (thread < ranks)
        totals[thread] = 0;
    __syncthreads();

    const float *token = tokens + thread * WIDTH;
    int chosen = 0;
    float best = -INFINITY;
    for (int rank = 0; rank < ranks; rank++) {
        float score = 0;
        for (int i = 0; i < WIDTH; i++)
            score += token[i] * experts[rank].gate[i];
        if (score > best)
            best = score, chosen = rank;
    }
    int place = atomicAdd(&totals[chosen], 1);
    __syncthreads();

    for (int rank = 0; rank < chosen; rank++)
        place += totals[rank];
    for (int i = 0; i < WIDTH; i++)
        sorted[place * WIDTH + i] = token[i];
    places[thread] = place;
    if (thread < ranks)
        counts[thread] = totals[thread];
}

/* A block for each row that could arrive, with a thread for each hidden unit. */
static __global__ void run_expert(const expert *own, int ranks, const size_t *counts, float *rows) {
    size_t arrived = 0;
    for (int rank = 0; rank < ranks; rank++)
        arrived += counts[rank];
    if (blockIdx.x >= arrived)
        return;

    __shared__ float hidden[HIDDEN];
    float *row = rows + blockIdx.x * WIDTH;
    float sum = 0;
    for (int i = 0; i < WIDTH; i++)
        sum += row[i] * own->up[i * HIDDEN + threadIdx.x];
    hidden[threadIdx.x] = fmaxf(sum, 0);
    __syncthreads();
    if (threadIdx.x >= WIDTH)
        return;
    sum = 0;
    for (int unit = 0; unit < HIDDEN; unit++)
        sum += hidden[unit] * own->down[unit * WIDTH + threadIdx.x];
    row[threadIdx.x] = sum;
}

static __global__ void unsort(const float *sorted, const int *places, float *tokens) {
    tokens[blockIdx.x * WIDTH + threadIdx.x] = sorted[places[blockIdx.x] * WIDTH + threadIdx.x];
}

cudaError_t launch_route(const expert *experts, int ranks, const float *tokens, float *sorted,
                         int *places, size_t *counts, cudaStream_t stream) {
    route<<<1, TOKENS, 0, stream>>>(experts, ranks, tokens, sorted, places, counts);
    return cudaGetLastError();
}

cudaError_t launch_expert(const expert *own, int ranks, const size_t *counts, float *rows,
                          cudaStream_t stream) {
    run_expert<<<ranks * TOKENS, HIDDEN, 0, stream>>>(own, ranks, counts, rows);
    return cudaGetLastError();
}

cudaError_t launch_unsort(const float *sorted, const int *places, float *tokens,
                          cudaStream_t stream) {
    unsort<<<TOKENS, WIDTH, 0, stream>>>(sorted, places, tokens);
    return cudaGetLastError();
}
