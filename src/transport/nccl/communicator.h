/* An NCCL communicator that cannot hold up its user.
 *
 * Making one blocks until all peers answer, and ending one until every graph that captured it has
 * been destroyed. NCCL's non-blocking mode is no cure: it starts a thread for every launch, and
 * ends a communicator in the same way. So each has a thread of its own, the *keeper*, for those two
 * jobs. Whoever has waited long enough walks away, and the keeper clears up when it can. */
#ifndef MFL_TRANSPORT_NCCL_COMMUNICATOR_H
#define MFL_TRANSPORT_NCCL_COMMUNICATOR_H

#include "gpu/runtime.h"
#include "transport/transport.h"

typedef struct mfl_communicator mfl_communicator;

typedef struct mfl_nccl_transfer {
    void *data;
    size_t bytes;
    int peer; /* a group rank, on another node */
    bool is_send;
} mfl_nccl_transfer;

/* Collective. Connects this rank with every member on another node, so that no launch has to. On
 * failure `*out` may be left half built, to be closed. */
mfl_status mfl_communicator_open(const mfl_members *members, const mfl_port_settings *settings,
                                 mfl_communicator **out);

/* Queues transfers that run at once. Their kernel has no deadline. One thread at a time, and in a
 * capture right after a kernel of its own. */
mfl_status mfl_communicator_launch(mfl_communicator *self, const mfl_nccl_transfer *transfers,
                                   size_t count, cudaStream_t stream);

/* What the network has reported, unless a launch is under way. Not after a halt or a retirement. */
mfl_status mfl_communicator_check(mfl_communicator *self, const char *doing);

/* Makes its kernels give up, queued and captured ones too, and stops its traffic. It does not wait,
 * but tells whether that has happened yet. It may run beside a launch. */
bool mfl_communicator_halt(mfl_communicator *self);

/* Begins to end it. Unless it has been halted, what has been sent still gets out. */
void mfl_communicator_retire(mfl_communicator *self);

/* After that. Waits for the end until `deadline` at most. */
void mfl_communicator_close(mfl_communicator *self, uint64_t deadline);

#endif
