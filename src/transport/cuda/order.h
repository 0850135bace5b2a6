/* Keeps a group's kernels in the order of their calls, whatever streams and graphs they are in.
 *
 * An event follows each launch, and the next launch waits for it. A captured graph gets one node
 * that waits for that event before its first call and one that records it after its last; between
 * its calls the order is plain edges, which cost nothing at replay. The two nodes do cost, so a
 * group whose owner orders its graphs goes without them. */
#ifndef MFL_TRANSPORT_CUDA_ORDER_H
#define MFL_TRANSPORT_CUDA_ORDER_H

#include "gpu/capture.h"
#include "transport/members.h"

typedef struct mfl_order {
    const mfl_members *members;
    cudaEvent_t latest;          /* after the last call that was issued or replayed */
    cudaEvent_t latest_captured; /* after the last call in the current capture */
    unsigned long long capture;  /* its id */
    cudaGraphNode_t last_node;   /* the kernel of that call; NULL before the capture's first */
    cudaGraphNode_t record_node; /* of `latest`, which follows last_node */
    cudaStream_t last_stream;    /* in which last_node was captured */
} mfl_order;

mfl_status mfl_order_create(mfl_order *order, const mfl_members *members);
void mfl_order_destroy(mfl_order *order);

/* Around the launches of one call. */
mfl_status mfl_order_before(mfl_order *order, cudaStream_t stream);
mfl_status mfl_order_after(mfl_order *order, cudaStream_t stream);

/* Instead of the latter, when only some were made. It leaves this thread's message alone. */
void mfl_order_break_off(mfl_order *order, cudaStream_t stream);

#endif
