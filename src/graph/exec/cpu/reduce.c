/* Reductions, a tile of lanes at a time. Long runs are folded in halves, so that the rounding error
 * of a sum grows with the logarithm of its length. */
#include "graph/exec/cpu/kernels.h"
#include "graph/exec/cpu/tile.h"

enum { ROWS_IN_SEQUENCE = 32 };

static void combine(const mfl_reduction *r, mfl_tile *total, const void *more, int lanes) {
    mfl_tile_apply(r->dtype, r->function, total, total, more, more, lanes);
}

static void combine_array(const mfl_reduction *r, mfl_tile *total, const void *array,
                          int64_t stride, int lanes) {
    mfl_tile tile;
    combine(r, total, mfl_tile_load(r->dtype, &tile, array, r->dtype, stride, lanes), lanes);
}

/* Sets each lane of `total` to the fold of that lane over `rows` rows, `pitch` bytes apart. */
static void fold_rows(const mfl_reduction *r, mfl_tile *total, const char *first, int64_t rows,
                      size_t pitch, int lanes) {
    if (rows > ROWS_IN_SEQUENCE) {
        mfl_tile second_half;
        fold_rows(r, total, first, rows / 2, pitch, lanes);
        fold_rows(r, &second_half, first + rows / 2 * pitch, rows - rows / 2, pitch, lanes);
        combine(r, total, &second_half, lanes);
        return;
    }
    const void *top = mfl_tile_load(r->dtype, total, first, r->dtype, 1, lanes);
    mfl_tile_apply(r->dtype, MFL_FN_CONVERT, total, top, top, top, lanes);
    for (int64_t row = 1; row < rows; row++)
        combine_array(r, total, first + row * pitch, 1, lanes);
}

/* Folds a dense run into lane 0: as rows of a whole tile and a remainder, then across the lanes. */
static void fold_run(const mfl_reduction *r, mfl_tile *total, const char *run) {
    const size_t size = mfl_element_bytes(r->dtype);
    const size_t lane_size = mfl_domain_of(r->dtype) == MFL_DOMAIN_FLOAT ? sizeof(float) : 8;
    int lanes = (int)mfl_min(r->length, MFL_TILE);
    const int64_t rows = r->length / lanes;
    fold_rows(r, total, run, rows, lanes * size, lanes);
    if (r->length % lanes)
        combine_array(r, total, run + rows * lanes * size, 1, (int)(r->length % lanes));
    while (lanes > 1) {
        const int upper = lanes / 2;
        lanes -= upper;
        combine(r, total, (char *)total + lanes * lane_size, upper);
    }
}

void mfl_cpu_reduce(const mfl_reduction *reduction, void *const *buffers) {
    const int64_t length = reduction->length, inner = reduction->inner;
    const size_t size = mfl_element_bytes(reduction->dtype);
    for (int64_t outer = 0; outer < reduction->outer; outer++)
        for (int64_t column = 0; column < inner; column += MFL_TILE) {
            const int lanes = (int)mfl_clip(inner, column, MFL_TILE);
            const char *first = (char *)buffers[1] + (outer * length * inner + column) * size;
            mfl_tile total;
            if (inner == 1)
                fold_run(reduction, &total, first);
            else
                fold_rows(reduction, &total, first, length, inner * size, lanes);
            combine_array(reduction, &total, buffers[2], 0, lanes);
            mfl_tile_store(reduction->dtype, &total,
                           (char *)buffers[0] + (outer * inner + column) * size, reduction->dtype,
                           lanes);
        }
}
