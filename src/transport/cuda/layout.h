/* What the host and the kernels agree on: a group's device memory, and the kernels' arguments.
 *
 * Each member owns one segment, which all members map. A rank writes into its peers' segments and
 * polls only its own:
 *
 *     home | greetings | packets | pipe counters | pipe slots | channels
 *
 * A call's greeting carries its signature. Small messages travel as packets, which carry their own
 * flags; large ones through the pipes; sends and receives through the channels. Greetings and
 * packets come in two sets that calls use in turn. A rank that has read everyone's greeting for a
 * call knows that all have finished the one before, so the other set is free.
 *
 * Every counter lives here rather than on the host, so a captured launch can be replayed as it is.
 */
#ifndef MFL_TRANSPORT_CUDA_LAYOUT_H
#define MFL_TRANSPORT_CUDA_LAYOUT_H

#include "transport/call.h"

#ifndef X_THREADS
#define X_THREADS 512
#endif
#ifndef X_LOADS
#define X_LOADS 8
#endif
#ifndef X_TEAM
#define X_TEAM 256
#endif
#ifndef X_HINT
#define X_HINT 3
#endif
#ifndef X_MIN_BLOCKS
#define X_MIN_BLOCKS 2
#endif
#ifndef X_COPY_PIECE
#define X_COPY_PIECE 2
#endif

enum {
    MFL_GPU_THREADS = X_THREADS,
    MFL_GPU_TEAM_THREADS = X_TEAM, /* a team works one lane of the pipes */
    MFL_GPU_TEAMS = MFL_GPU_THREADS / MFL_GPU_TEAM_THREADS,
    MFL_GPU_OPERANDS = 256,     /* in one launch */
    MFL_GPU_SLOTS = 2,          /* in one pipe or channel */
    MFL_GPU_LEAST_PIECE = 2048, /* no lane is woken for fewer bytes */
    MFL_GPU_TICKET_SHIFT = 8,
};

/* Why a kernel gave up. It goes into its rank's seat on the board, for any host to put in words. */
typedef struct mfl_gpu_fault {
    uint32_t written; /* set last */
    mfl_status status;
    int peer; /* a mesh rank */
    uint64_t number, timeout;
    mfl_signature ours, theirs;
    uint64_t expected_bytes, sent_bytes; /* where only an all-to-all-v's counts differ */
    char group[MFL_GROUP_NAME_BYTES];
} mfl_gpu_fault;

/* One for each rank of a mesh, in device memory, where looking at it is cheap. */
typedef struct mfl_gpu_breaker {
    uint32_t claimed; /* by the thread that reports the failure */
    uint32_t open;    /* the board knows; every kernel returns */
} mfl_gpu_breaker;

/* What a kernel needs only when a wait is long or has failed. */
typedef struct mfl_gpu_watch {
    mfl_gpu_breaker *breaker;
    uint32_t *alarm;          /* these three are on the board */
    const uint32_t *presence; /* by mesh rank */
    mfl_gpu_fault *fault;
    uint32_t gone_from; /* the least presence of a rank that will do no more */
    bool trap;
    uint64_t timeout, first_step;
    uint8_t ranks[MFL_MAX_RANKS];
    char group[MFL_GROUP_NAME_BYTES];
} mfl_gpu_watch;

/* The start of a segment; only its owner uses it. */
typedef struct mfl_gpu_home {
    /* Counts calls, above MFL_GPU_TICKET_SHIFT. Each block of a launch reads it and later adds its
     * share, and the shares carry into the count only when the last is in. */
    uint64_t ticket;
    mfl_gpu_watch watch;
} mfl_gpu_home;

enum { MFL_GPU_GREETINGS_AT = 1024 };

typedef struct mfl_gpu_greeting {
    mfl_signature signature;
    mfl_offer offer;
    uint64_t sent_bytes, balance; /* of an all-to-all-v */
} mfl_gpu_greeting;

/* A rank's end of the two pipes between it and one peer, in one lane. The counters only rise. */
typedef struct mfl_gpu_pipe_end {
    uint64_t filled;   /* pieces that the peer has put in our slots */
    uint64_t emptied;  /* pieces of ours that the peer has taken from its slots */
    uint64_t finished; /* the last direct call in which the peer's lane is done with our buffers */
    uint64_t unused;
    uint64_t sent, received; /* our own counts, between launches */
    uint64_t padding[2];
} mfl_gpu_pipe_end;

/* The same for sends and receives. The slots follow it. */
typedef struct mfl_gpu_channel_end {
    mfl_gpu_pipe_end counts;
    struct {
        uint64_t bytes, dtype; /* of the whole message */
    } envelopes[MFL_GPU_SLOTS];
    uint64_t padding[4];
} mfl_gpu_channel_end;

/* A group, as a kernel sees it. All members have the same, but for `rank` and the addresses. */
typedef struct mfl_gpu_group {
    char *base;
    size_t stride; /* from one member's segment to the next */
    mfl_gpu_breaker *breaker;
    int rank, size;
    uint32_t blocks;       /* the most that a launch uses */
    uint32_t packet_limit; /* bytes between two ranks in one call */
    uint32_t pipe_piece;   /* a pipe's slot has room for two of these */
    uint32_t channel_piece;
    uint32_t packets_at, pipe_ends_at, pipe_slots_at, channels_at;
} mfl_gpu_group;

typedef struct mfl_gpu_operand {
    const char *src;
    char *dst;
    uint64_t bytes;
    union {
        uint64_t start;          /* in the stream */
        uint64_t received_bytes; /* in an all-to-all-v, which has an operand for each peer */
    };
    mfl_dtype dtype;
} mfl_gpu_operand;

typedef struct mfl_gpu_call {
    mfl_gpu_group group;
    mfl_gpu_greeting greeting;
    size_t bytes; /* of the stream; in an all-to-all-v, of the longest block in this launch */
    char *dst;    /* from which an all-to-all-v's offer is measured */
    int operand_count;
    int source, target;
    bool follows; /* an earlier launch has exchanged this call's greetings */
} mfl_gpu_call;

typedef struct mfl_gpu_transfer {
    char *buffer;
    uint64_t bytes;
    char *ours, *theirs; /* lane 0 of the channel, at each end */
    const mfl_gpu_watch *watch;
    uint32_t piece;
    int16_t after; /* the batch's previous transfer in the same channel, or MFL_NOBODY */
    uint8_t peer;
    uint8_t dtype;
    bool is_send;
} mfl_gpu_transfer;

MFL_INLINE size_t mfl_gpu_channel_bytes(uint32_t piece) {
    return sizeof(mfl_gpu_channel_end) + (size_t)MFL_GPU_SLOTS * piece;
}

/* Bytes are dealt out to lanes in pieces: as many lanes as pay, and then as large as fit. */
MFL_INLINE uint32_t mfl_gpu_piece_for(size_t bytes, uint32_t lanes, uint32_t most) {
    if (bytes >= (size_t)lanes * most)
        return most;
    const uint32_t even = (((uint32_t)bytes + lanes - 1) / lanes + 511) / 512 * 512;
    return (uint32_t)mfl_min(mfl_max(even, MFL_GPU_LEAST_PIECE), most);
}

/* An all-reduce gives each rank a slice of the stream to fold. */
MFL_INLINE size_t mfl_gpu_slice_bytes(const mfl_gpu_call *call) {
    if (call->greeting.signature.kind == MFL_CALL_REDUCE_SCATTER)
        return call->bytes;
    return mfl_round_up(mfl_divide_up(call->bytes, call->group.size), 128);
}

#endif
