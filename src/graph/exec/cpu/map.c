/* Copies and maps: a walk over the outer dimensions, and the work along each innermost row. */
#include <string.h>

#include "graph/exec/cpu/kernels.h"
#include "graph/exec/cpu/tile.h"

typedef void row_function(const mfl_loop *loop, char *const *rows);

static int64_t byte_stride(const mfl_loop *loop, int buffer, int dimension) {
    return loop->strides[buffer][dimension] * (int64_t)mfl_element_bytes(loop->dtypes[buffer]);
}

static void walk(const mfl_loop *loop, int dimension, void *const *starts, row_function *do_row) {
    char *rows[MFL_KERNEL_BUFFERS] = {0};
    const bool innermost = dimension == loop->dimensions - 1;
    for (int64_t i = 0; i < (innermost ? 1 : loop->shape[dimension]); i++) {
        for (int b = 0; b < loop->buffers; b++)
            rows[b] = (char *)starts[b] + i * byte_stride(loop, b, dimension);
        if (innermost)
            do_row(loop, rows);
        else
            walk(loop, dimension + 1, (void *const *)rows, do_row);
    }
}

/* `size` is a constant at each call, which turns the memcpy into one move. */
static inline void copy_strided(const mfl_loop *loop, char *const *rows, size_t size) {
    const int last = loop->dimensions - 1;
    const int64_t to_stride = byte_stride(loop, 0, last), from_stride = byte_stride(loop, 1, last);
    char *to = rows[0];
    const char *from = rows[1];
    for (int64_t i = 0, length = loop->shape[last]; i < length; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

static void copy_row(const mfl_loop *loop, char *const *rows) {
    const int last = loop->dimensions - 1;
    const size_t size = mfl_element_bytes(loop->dtypes[0]);
    if (loop->strides[0][last] == 1 && loop->strides[1][last] == 1) {
        memcpy(rows[0], rows[1], loop->shape[last] * size);
        return;
    }
    switch (size) {
    case 1: copy_strided(loop, rows, 1); break;
    case 2: copy_strided(loop, rows, 2); break;
    case 4: copy_strided(loop, rows, 4); break;
    default: copy_strided(loop, rows, 8);
    }
}

static void map_row(const mfl_loop *loop, char *const *rows) {
    const int last = loop->dimensions - 1;
    const mfl_dtype computed = loop->dtypes[loop->buffers - 1];
    const bool in_place = mfl_tile_is_native(computed, loop->dtypes[0]);
    mfl_tile tiles[MFL_KERNEL_BUFFERS];
    for (int64_t start = 0; start < loop->shape[last]; start += MFL_TILE) {
        const int count = (int)mfl_clip(loop->shape[last], start, MFL_TILE);
        const void *in[MFL_KERNEL_BUFFERS] = {0};
        for (int b = 1; b < MFL_KERNEL_BUFFERS; b++)
            in[b] = b >= loop->buffers
                        ? in[1]
                        : mfl_tile_load(computed, &tiles[b],
                                        rows[b] + start * byte_stride(loop, b, last),
                                        loop->dtypes[b], loop->strides[b][last], count);
        void *out = rows[0] + start * byte_stride(loop, 0, last);
        mfl_tile_apply(computed, loop->function, in_place ? out : tiles, in[1], in[2], in[3],
                       count);
        if (!in_place)
            mfl_tile_store(computed, tiles, out, loop->dtypes[0], count);
    }
}

void mfl_cpu_copy(const mfl_loop *loop, void *const *buffers) {
    walk(loop, 0, buffers, copy_row);
}

void mfl_cpu_map(const mfl_loop *loop, void *const *buffers) {
    walk(loop, 0, buffers, map_row);
}
