/* Checks of single arguments. Each failure is MFL_INVALID, with a message that names the argument.
 */
#ifndef MFL_COLLECTIVE_ARGUMENTS_H
#define MFL_COLLECTIVE_ARGUMENTS_H

#include "mesh/mesh.h"

/* No buffer is this large, and sums of a few such sizes do not overflow. */
#define MFL_MOST_BYTES ((size_t)1 << 56)

mfl_status mfl_check_dtype(mfl_dtype dtype);
mfl_status mfl_check_op(mfl_op op, mfl_dtype dtype);
mfl_status mfl_check_rank(const mfl_group *group, const char *name, int rank);

/* Checks the type too, and gives the bytes of `count` elements. */
mfl_status mfl_check_count(const char *name, size_t count, mfl_dtype dtype, size_t *bytes);

/* A buffer of which no bytes are used may be anything. */
mfl_status mfl_check_buffer(const mfl_mesh *mesh, const char *name, const void *buffer,
                            size_t bytes, mfl_dtype dtype);

#endif
