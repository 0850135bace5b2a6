/* Test data and its reductions.
 *
 * Data is a function of a seed and a mesh rank, so each rank can work out what its peers hold. It
 * repeats with a prime period: a large message costs little to predict, and no block size of an
 * algorithm maps it onto itself. */
#ifndef TESTS_SUPPORT_VALUES_H
#define TESTS_SUPPORT_VALUES_H

#include "support/element.h"

enum { VALUES_PERIOD = 509 };

/* A well-mixed function of both numbers. */
uint64_t mix(uint64_t first, uint64_t second);

/* What mesh rank `owner` holds: mostly values whose sum depends on the order, and among them
 * extremes, subnormals, zeros of both signs, infinities and NaNs. */
void values_fill(void *out, size_t count, mfl_dtype dtype, uint64_t seed, int owner);

/* The reduction of what `owners` hold, in that order and on their nodes of `mesh`. */
void values_reduce(void *out, size_t count, mfl_dtype dtype, mfl_op op, uint64_t seed,
                   const mfl_mesh *mesh, const int *owners, int owner_count);

#endif
