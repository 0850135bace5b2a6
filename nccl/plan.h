/* In what order the calls of a group run, and which share a launch.
 *
 * All ranks must reach the same plan for their collectives, so it never looks at a buffer, a stream
 * or this rank's number. */
#ifndef MFL_NCCL_PLAN_H
#define MFL_NCCL_PLAN_H

#include "call.h"

enum {
    PLAN_SMALL_BYTES = 128 * 1024, /* in a call's larger buffer */
    PLAN_MOST_BUNDLED = 64,
    /* Packing takes five launches, of which only one waits for peers. */
    PLAN_FEWEST_PACKED = 6,
};

/* Sorts the calls by communicator, in order of first use. Each one's collectives come first, as
 * issued, and then its sends and receives, with those of one peer and direction as issued. */
void plan_sort(call *calls, size_t count);

/* How many of one communicator's sorted calls, from the first, go together; at least 1. */
size_t plan_step(const call *calls, size_t count);

/* The size of a call's larger buffer, for the kinds that can be bundled. */
static inline size_t plan_whole_bytes(const call *self) {
    const bool per_rank = self->kind == CALL_REDUCE_SCATTER || self->kind == CALL_ALL_GATHER;
    return per_rank ? self->comm->size * self->bytes : self->bytes;
}

#endif
