/* Random inputs that are as cheap as a copy to write and to check.
 *
 * Every rank has the same cycle of random elements. An input is that cycle, repeated, from a start
 * that the seed and the rank choose; so a result repeats too, and one period of it is all that a
 * check has to compute. The period is prime, so that a misplaced chunk does not match. The values
 * are whole numbers whose f32 sum is exact, so that a peer may add them in any order. */
#ifndef MESHFOLD_CLI_MEASURE_PATTERN_H
#define MESHFOLD_CLI_MEASURE_PATTERN_H

#include <stdint.h>

#include "measure/workload.h"

enum { PATTERN_PERIOD = 16381 };

typedef struct pattern {
    mfl_dtype dtype;
    mfl_op reduction;
    size_t element_size;
    int64_t values[PATTERN_PERIOD];
    /* The values as `dtype`, twice over, so that a period from any start is contiguous. */
    unsigned char cycle[2 * sizeof(double) * PATTERN_PERIOD];
    unsigned char expected[sizeof(double) * PATTERN_PERIOD]; /* a check's scratch space */
} pattern;

void pattern_init(pattern *data, mfl_dtype dtype, mfl_op reduction);

/* Where in the cycle `rank`'s input starts, in elements. */
size_t pattern_start(uint64_t seed, int rank);

void pattern_fill(const pattern *data, size_t start, void *buffer, size_t bytes);

/* The elements of `dst` that are wrong, if each rank's src began `skipped` elements into its input
 * for `seed`. */
size_t pattern_count_wrong(pattern *data, const workload *work, uint64_t seed, size_t skipped,
                           const void *dst);

#endif
