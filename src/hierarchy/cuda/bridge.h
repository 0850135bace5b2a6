/* A *bridge* is what the CUDA engine keeps for a group that spans nodes. */
#ifndef MFL_HIERARCHY_CUDA_BRIDGE_H
#define MFL_HIERARCHY_CUDA_BRIDGE_H

#include "hierarchy/cuda/wire.h"
#include "hierarchy/engine.h"
#include "transport/cuda/port.h"

/* The first carries collectives and the envelopes of messages, and the second their contents. */
enum { MFL_MAIN_WIRE, MFL_CONTENTS_WIRE, MFL_WIRES };

/* A stream that runs beside the caller's for a while. */
typedef struct mfl_branch {
    cudaStream_t stream;
    cudaEvent_t event;
} mfl_branch;

typedef struct mfl_bridge {
    mfl_mapping staging, tally;
    mfl_wire wires[MFL_WIRES];
    mfl_branch branches[MFL_WIRES];
    mfl_writer writer;

    /* Of the current collective. */
    int previous_gpu;
    int meetings, batches; /* so far */

    size_t transfer_count, transfer_capacity;
    mfl_nccl_transfer transfers[]; /* the batch that is being collected */
} mfl_bridge;

mfl_status mfl_bridge_open(mfl_hierarchy_link *link, size_t lane_bytes);
void mfl_bridge_close(mfl_hierarchy_link *link);

mfl_status mfl_bridge_messages(void *state, const mfl_message *messages, size_t count,
                               void *stream);

/* One order serves all of a group's calls, whether or not they leave the node. */
static inline mfl_order *mfl_order_of(const mfl_hierarchy_link *link) {
    return &((mfl_cuda_link *)link->node_link)->order;
}

/* The exchanges of a greeting. A rank that waits in a later one is probably waiting for one that is
 * held up in an earlier one, and so has more patience: the first verdict names the real culprit. */
int mfl_greeting_steps(const mfl_hierarchy_link *link);

/* The mesh's timeout and `patience` spells more; see mfl_remote_spell. They are cut so that the
 * most, one more than the greeting has steps, come to a twentieth of the timeout at most. */
uint64_t mfl_bridge_limit(const mfl_hierarchy_link *link, int patience);

#endif
