/* The four kernels that all local work comes down to. A back end implements these and no more.
 *
 * A kernel's buffers are its output, at index 0, and then its inputs. None is ever empty, and the
 * output overlaps no input. */
#ifndef MFL_GRAPH_EXEC_KERNEL_H
#define MFL_GRAPH_EXEC_KERNEL_H

#include <meshfold/program.h>

#include "graph/function.h"

enum { MFL_KERNEL_BUFFERS = 1 + MFL_MAX_ARITY };

/* Copy, and map: a loop nest of at least one dimension over strided buffers. A copy moves bits from
 * one input. A map computes in its last input's domain, and its output is dense. */
typedef struct mfl_loop {
    mfl_function function;
    int buffers;
    int dimensions;
    int64_t count; /* the product of the extents */
    int64_t shape[MFL_MAX_DIMENSIONS];
    int64_t strides[MFL_KERNEL_BUFFERS][MFL_MAX_DIMENSIONS]; /* in elements; of any sign */
    mfl_dtype dtypes[MFL_KERNEL_BUFFERS];
} mfl_loop;

/* Reduce: a dense [outer, length, inner] and a scalar initial value, to a dense [outer, inner]. */
typedef struct mfl_reduction {
    mfl_function function;
    mfl_dtype dtype;
    int64_t outer, length, inner;
} mfl_reduction;

/* Matmul: dense [batch, m, k] and [batch, k, n], to a dense [batch, m, n]. A transposed input has
 * its last two dimensions swapped. For floats each extent fits an int. */
typedef struct mfl_matmul {
    mfl_dtype input, output; /* the same, except that 16-bit floats may give f32 */
    bool transposed[2];
    int64_t batch, m, n, k;
} mfl_matmul;

typedef enum mfl_kernel_kind {
    MFL_KERNEL_COPY,
    MFL_KERNEL_MAP,
    MFL_KERNEL_REDUCE,
    MFL_KERNEL_MATMUL,
} mfl_kernel_kind;

typedef struct mfl_kernel {
    mfl_kernel_kind kind;
    union {
        mfl_loop loop;
        mfl_reduction reduction;
        mfl_matmul matmul;
    };
} mfl_kernel;

#endif
