/* Matrix products of floats on the GPU, through cuBLAS. The GPU must be the thread's current one.
 */
#ifndef MFL_GRAPH_EXEC_CUDA_CUBLAS_H
#define MFL_GRAPH_EXEC_CUDA_CUBLAS_H

#include "gpu/runtime.h"
#include "graph/exec/kernel.h"

/* A handle with a workspace of its own, so that a product never allocates. */
typedef struct mfl_cublas mfl_cublas;

/* Sets `*out` even if it fails, for destroying. */
mfl_status mfl_cublas_create(cudaStream_t stream, mfl_cublas **out);
void mfl_cublas_destroy(mfl_cublas *cublas);

mfl_status mfl_cublas_multiply(mfl_cublas *cublas, const mfl_matmul *matmul, void *const *buffers,
                               cudaStream_t stream);

#endif
