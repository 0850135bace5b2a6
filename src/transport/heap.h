/* The mesh's allocations, and finding a call's buffers among them. */
#ifndef MFL_TRANSPORT_HEAP_H
#define MFL_TRANSPORT_HEAP_H

#include <pthread.h>

#include "transport/call.h"

/* One allocation. Every rank maps all ranks' parts, side by side in rank order. */
typedef struct mfl_region {
    struct mfl_region *next;
    uint64_t number; /* the same on every rank */
    char *base;
    char *own; /* this rank's part */
    size_t stride;
    size_t bytes; /* as asked for */
    bool claimed; /* handed to the caller; see mesh/family.h */
} mfl_region;

typedef struct mfl_heap {
    pthread_mutex_t lock;
    mfl_region *regions; /* oldest first */
    uint64_t made;
} mfl_heap;

/* With the lock held: the allocation in whose own part `buffer` lies, or NULL. */
const mfl_region *mfl_heap_find(const mfl_heap *heap, const void *buffer);

/* The address from which an offer's `src` is measured. A rank that sends nothing may have no src;
 * its dst usually names the same allocation. */
static inline const char *mfl_offered_src(const mfl_operand *operand) {
    return operand->src ? operand->src : operand->dst;
}

/* Which of a call's buffers peers would have to reach. */
typedef enum mfl_sides { MFL_SRC = 1, MFL_DST = 2 } mfl_sides;

/* No offer unless, on each of `sides`, all operands lie in one allocation. Nor for a call that
 * swaps in place, where a peer would read what is being overwritten. */
mfl_offer mfl_heap_offer(mfl_heap *heap, const mfl_call *call, int sides);

#endif
