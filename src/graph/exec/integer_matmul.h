/* Matrix products of integers and bools, which no BLAS offers, for host and device code alike. */
#ifndef MFL_GRAPH_EXEC_INTEGER_MATMUL_H
#define MFL_GRAPH_EXEC_INTEGER_MATMUL_H

#include "graph/element.h"
#include "graph/exec/kernel.h"

/* Computes element `index` of the output. */
MFL_INLINE void mfl_integer_matmul_element(const mfl_matmul *matmul, void *out, const void *left,
                                           const void *right, int64_t index) {
    const int64_t m = matmul->m, n = matmul->n, k = matmul->k;
    const int64_t batch = index / (m * n), row = index / n % m, column = index % n;
    uint64_t sum = 0;
    for (int64_t i = 0; i < k; i++) {
        const int64_t a = batch * m * k + (matmul->transposed[0] ? i * m + row : row * k + i);
        const int64_t b = batch * k * n + (matmul->transposed[1] ? column * k + i : i * n + column);
        sum += (uint64_t)mfl_load_integer(left, a, matmul->input) *
               (uint64_t)mfl_load_integer(right, b, matmul->input);
    }
    mfl_store_integer(out, index, matmul->output, (int64_t)sum, matmul->input);
}

#endif
