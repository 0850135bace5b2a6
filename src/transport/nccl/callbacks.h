/* Keeps a graph from hanging in NCCL's callbacks.
 *
 * A captured kernel of NCCL's follows a host node, which hands its transfers to the network thread
 * in records from a fixed pool. It spins while the pool is empty, and an abort ends the thread that
 * would refill it. So each such node is made to do nothing once the communicator has been halted,
 * and to wait for the kernel before the last, so that few records are ever in use. */
#ifndef MFL_TRANSPORT_NCCL_CALLBACKS_H
#define MFL_TRANSPORT_NCCL_CALLBACKS_H

#include <stdatomic.h>

#include "gpu/capture.h"

/* One for each communicator. It starts as zero, and must outlive that one's graphs. */
typedef struct mfl_leash {
    _Atomic bool halted;
    unsigned long long capture; /* its id */
    cudaGraphNode_t kernels[2]; /* the latest two in that, the older first; NULL for none */
} mfl_leash;

/* After a launch into a capture, which until then ended in `before`. Nodes that are not arranged as
 * described are left as they are. */
mfl_status mfl_leash_callbacks(mfl_leash *leash, cudaStream_t stream, cudaGraphNode_t before);

#endif
