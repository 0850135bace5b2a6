/* The drop-in's own kernels. None of them waits for anything. */
#ifndef MFL_NCCL_KERNELS_H
#define MFL_NCCL_KERNELS_H

#include <cuda_runtime_api.h>
#include <meshfold/meshfold.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One element: at `address` when the kernel runs or, if that is NULL, at the start of `bits`. */
typedef struct scale_factor {
    const void *address;
    uint64_t bits;
} scale_factor;

/* `count` elements from the start of each of `rows` rows, which are `pitch` elements apart. */
typedef struct strip {
    const void *start;
    size_t count, pitch;
    int rows;
} strip;

typedef struct copy_piece {
    void *dst;
    const void *src; /* NULL for zeros */
    size_t bytes;
} copy_piece;

/* A first launch may wait for the whole GPU, on which a peer's kernel may be waiting for us. */
cudaError_t kernels_load(void);

/* Packs `src` times `factor`, rounded to the type, into dst; that may be src if there is one row.
 */
cudaError_t kernels_scale(void *dst, strip src, mfl_dtype dtype, scale_factor factor,
                          cudaStream_t stream);

/* Divides integers in place, toward zero. */
cudaError_t kernels_divide(void *elements, size_t count, mfl_dtype dtype, int divisor,
                           cudaStream_t stream);

/* Copies the pieces in no particular order. */
cudaError_t kernels_copy(const copy_piece *pieces, size_t count, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
