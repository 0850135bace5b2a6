/* What kernels, the caller's and the library's, share with hosts and with each other.
 *
 * Like everything under detail/, this is not stable; do not use it directly. */
#ifndef MESHFOLD_DETAIL_WIRE_H
#define MESHFOLD_DETAIL_WIRE_H

#include <meshfold/meshfold.h>

#include <stdint.h>

/* Raised with every change to what ranks share or send to each other. */
enum { MFL_PROTOCOL = 4 };

enum { MFL_GROUP_NAME_BYTES = 64 };

typedef enum mfl_kind {
    MFL_CALL_REFUSED, /* stands in for a call whose arguments were invalid */
    MFL_CALL_BARRIER,
    MFL_CALL_ALL_REDUCE,
    MFL_CALL_REDUCE,
    MFL_CALL_REDUCE_SCATTER,
    MFL_CALL_ALL_GATHER,
    MFL_CALL_BROADCAST,
    MFL_CALL_PERMUTE,
    MFL_CALL_ALL_TO_ALL,
    MFL_CALL_ALL_TO_ALL_V, /* `count` is the row length if it packs, and `root` its thread blocks */
    MFL_CALL_SEND,
    MFL_CALL_RECV,
    /* From the caller's kernels. `count` is in bytes, and `operand_count` the thread groups. */
    MFL_CALL_DEVICE_SEND,
    MFL_CALL_DEVICE_RECV,
    MFL_CALL_DEVICE_ALL_TO_ALL_V,
    MFL_CALL_DEVICE_PUT,
    MFL_CALL_DEVICE_SIGNAL,
    MFL_CALL_DEVICE_WAIT_UNTIL,
    MFL_CALL_DEVICE_WAIT_TO_SEND,
    MFL_CALL_DEVICE_WAIT_TO_RECV,
} mfl_kind;

/* All that ranks must agree on. It has no padding and unused fields are 0, so it compares as bytes.
 * The sequence number travels beside it, as the flag that announces it. */
typedef struct mfl_signature {
    uint8_t kind, dtype, op, root;
    uint32_t operand_count;
    uint64_t count;           /* summed over the operands */
    uint32_t operands_digest; /* of several operands' types and counts, or a purpose's arguments */
    uint32_t pairs_digest;    /* of a permute; otherwise a higher layer's purpose, if any */
} mfl_signature;

/* ---- Failing ---- */

typedef enum mfl_gpu_cause {
    MFL_CAUSE_TIMEOUT, /* `limit` is in nanoseconds */
    MFL_CAUSE_PEER_LOST,
    MFL_CAUSE_SIGNATURES, /* `ours` is not `theirs` */
    MFL_CAUSE_COUNTS,     /* the peer sends `value` bytes where `limit` are expected */
    MFL_CAUSE_CAPACITY,   /* `value` arrive where there is room for `limit` */
    MFL_CAUSE_SRC_BOUNDS, /* what concerns the peer ends at `value` of a buffer of `limit` */
    MFL_CAUSE_DST_BOUNDS,
    MFL_CAUSE_NO_PEER, /* these three: `value` is not below `limit` */
    MFL_CAUSE_NO_SIGNAL,
    MFL_CAUSE_NO_LANE,
} mfl_gpu_cause;

/* Why a kernel gave up. It goes into host memory that all ranks share, for any to put in words. */
typedef struct mfl_gpu_fault {
    uint32_t written; /* set last */
    mfl_gpu_cause cause;
    int peer; /* a mesh rank */
    uint64_t value, limit;
    uint64_t number; /* of the call */
    mfl_signature ours, theirs;
    char group[MFL_GROUP_NAME_BYTES];
} mfl_gpu_fault;

/* One for each rank of a mesh, in device memory, where looking at it is cheap. */
typedef struct mfl_gpu_breaker {
    uint32_t claimed; /* by the thread that reports the failure */
    uint32_t open;    /* the hosts can know; every kernel returns */
} mfl_gpu_breaker;

/* Host memory is a microsecond away, so a waiting kernel turns to it once in a period of about a
 * millisecond: two to this power of nanoseconds. */
enum { MFL_GPU_PERIOD_SHIFT = 20 };

/* What a kernel needs only when a wait is long or has failed. One for each rank of a group. */
typedef struct mfl_gpu_watch {
    mfl_gpu_breaker *breaker;
    uint32_t *alarm;          /* these five are in the shared host memory */
    const uint32_t *presence; /* by mesh rank */
    const uint32_t *aborted;
    mfl_gpu_fault *fault;
    uint64_t *pulses; /* by mesh rank: `label` plus the periods of a long wait for that one */
    uint64_t label;
    uint32_t gone_from; /* the least presence of a rank that will do no more */
    bool trap;
    bool shares_gpu; /* with a rank in another process */
    uint64_t timeout, first_step;
    int size;
    uint8_t ranks[MFL_MAX_RANKS];
    char group[MFL_GROUP_NAME_BYTES];
} mfl_gpu_watch;

/* ---- Rings of chunks ---- */

/* A rank's end of the two rings between it and one peer. The counters only rise. */
typedef struct mfl_gpu_ring_end {
    uint64_t filled;   /* chunks that the peer has put in our slots */
    uint64_t emptied;  /* chunks of ours that the peer has taken from its slots */
    uint64_t finished; /* the last direct collective in which the peer is done with our buffers */
    uint64_t gap;
    uint64_t sent, received; /* our own counts, in a sector that the peer does not write */
    uint64_t padding[2];
} mfl_gpu_ring_end;

enum {
    MFL_GPU_SLOTS = 2,          /* in the library's rings */
    MFL_GPU_LEAST_CHUNK = 2048, /* no lane is woken for fewer bytes */
};

/* One lane of the channel that carries messages between two ranks. Its slots follow it. */
typedef struct mfl_gpu_channel_end {
    mfl_gpu_ring_end ring;
    mfl_signature envelopes[MFL_GPU_SLOTS]; /* of the message that each slot's chunk belongs to */
    uint64_t padding[2];
} mfl_gpu_channel_end;

#endif
