/* The inside of a communicator. The keeper makes the calls that block: it connects, and in the end
 * destroys or aborts. While it connects a third thread stands by, the *overseer*, to abort that if
 * the user gives up. */
#ifndef MFL_TRANSPORT_NCCL_KEEPER_H
#define MFL_TRANSPORT_NCCL_KEEPER_H

#include <semaphore.h>

#include "base/clock.h"
#include "transport/nccl/callbacks.h"
#include "transport/nccl/communicator.h"
#include "transport/nccl/library.h"

typedef enum mfl_set_up_stage {
    MFL_PREPARED,
    MFL_NAMED,       /* `id` is set, on the first member */
    MFL_SET_UP_OVER, /* connected, unless it has failed or was given up */
} mfl_set_up_stage;

typedef enum mfl_wish { MFL_WISH_KEEP, MFL_WISH_HALT, MFL_WISH_DESTROY } mfl_wish;
typedef enum mfl_keeping { MFL_KEEPING, MFL_HALTED, MFL_ENDED } mfl_keeping;

struct mfl_communicator {
    const mfl_nccl *nccl;
    mfl_members members; /* a copy, since the threads may outlive the group; not for its job */
    bool is_remote[MFL_MAX_RANKS];
    int gpu;

    /* The user sets `asked` and the keeper `reached`, each after what the other is to read. */
    _Atomic mfl_set_up_stage asked, reached;
    mfl_nccl_id id;
    int max_blocks;
    mfl_verdict outcome;
    _Atomic(mfl_nccl_handle *) handle; /* there from before it is connected */
    cudaStream_t stream;               /* for connecting */
    pthread_t overseer;

    _Atomic mfl_wish wish;       /* the user's */
    _Atomic bool retired;        /* likewise */
    sem_t wished;                /* posted when either changes */
    _Atomic mfl_keeping keeping; /* the keeper's, or the overseer's */
    mfl_leash leash;             /* its `halted` also ends the waits in here */
    pthread_mutex_t launching;   /* if NCCL does not block, asking for errors ends a launch */
    _Atomic int owners;          /* the user and the keeper */
};

/* Starts both threads, or neither. */
mfl_status mfl_keeper_start(mfl_communicator *self);

/* The keeper's first job: goes through the stages as they are asked for. */
void mfl_keeper_set_up(mfl_communicator *self);

/* NCCL_COMM_BLOCKING=0 makes any communicator return before its work is queued. This waits. */
mfl_nccl_result mfl_communicator_settle(const mfl_communicator *self, mfl_nccl_result result);

/* A launch, with nothing around it. */
mfl_nccl_result mfl_communicator_queue(const mfl_communicator *self,
                                       const mfl_nccl_transfer *transfers, size_t count,
                                       cudaStream_t stream);

#endif
