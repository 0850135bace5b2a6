/* A mixture-of-experts layer with one expert on each rank: its sizes, and its kernels' launchers.
 */
#ifndef EXPERTS_H
#define EXPERTS_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TOKENS = 256, WIDTH = 32, HIDDEN = 64 }; /* a rank's tokens are rows of WIDTH floats */

typedef struct expert {
    float gate[WIDTH]; /* a token goes to the expert whose gate it scores highest on */
    float up[WIDTH * HIDDEN], down[HIDDEN * WIDTH];
} expert;

/* Sorts the tokens by expert; counts each expert's, and notes the row that each token went to. */
cudaError_t launch_route(const expert *experts, int ranks, const float *tokens, float *sorted,
                         int *places, size_t *counts, cudaStream_t stream);

/* Replaces the rows that have arrived, counts[r] of them from rank r, with the expert's output. */
cudaError_t launch_expert(const expert *own, int ranks, const size_t *counts, float *rows,
                          cudaStream_t stream);

cudaError_t launch_unsort(const float *sorted, const int *places, float *tokens,
                          cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
