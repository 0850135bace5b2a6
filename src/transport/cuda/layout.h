/* What the host and the kernels agree on: a group's device memory, and the kernels' arguments.
 *
 * Each member owns one segment, which all members map. A rank writes into its peers' segments and
 * polls only its own:
 *
 *     greetings | packets | signals | pipe counters | pipe slots | channels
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

enum {
    MFL_GPU_THREADS = 512,
    MFL_GPU_TEAMS = 2,      /* in a block; each works one lane of the pipes */
    MFL_GPU_OPERANDS = 256, /* in one launch */
    MFL_GPU_TICKET_SHIFT = 8,
};

/* What a rank keeps to itself about a group, always in device memory. */
typedef struct mfl_gpu_home {
    /* Counts calls, above MFL_GPU_TICKET_SHIFT. Each block of a launch reads it and later adds its
     * share, and the shares carry into the count only when the last is in. */
    uint64_t ticket;
    mfl_gpu_watch watch;
} mfl_gpu_home;

typedef struct mfl_gpu_greeting {
    mfl_signature signature;
    mfl_offer offer;
    uint64_t sent_bytes; /* the rest is for an all-to-all-v */
    union {
        uint64_t balance;   /* see mfl_block_hash */
        uint64_t sent_rows; /* in the packed form, where there is nothing to balance */
    };
} mfl_gpu_greeting;

/* A group, as a kernel sees it. All members have the same, but for `rank` and the addresses. */
typedef struct mfl_gpu_group {
    char *base;
    size_t stride; /* from one member's segment to the next */
    mfl_gpu_home *home;
    mfl_gpu_breaker *breaker;
    int rank, size;
    uint32_t blocks;       /* the most that a launch uses */
    uint32_t packet_limit; /* bytes between two ranks in one call */
    uint32_t pipe_chunk;   /* a pipe's slot has room for two of these */
    uint32_t channel_chunk;
    uint32_t packets_at, signals_at, pipe_ends_at, pipe_slots_at, channels_at;
    bool through_host; /* the segments are pinned host memory */
} mfl_gpu_group;

typedef struct mfl_gpu_operand {
    const char *src;
    char *dst;
    uint64_t start; /* in the stream */
    uint64_t bytes;
    mfl_dtype dtype;
} mfl_gpu_operand;

typedef struct mfl_gpu_call {
    mfl_gpu_group group;
    mfl_signature signature;
    mfl_offer offer;
    size_t bytes; /* of the stream */
    int operand_count;
    int source, target;
} mfl_gpu_call;

typedef struct mfl_gpu_transfer {
    char *buffer;
    uint64_t bytes;
    char *ours, *theirs; /* lane 0 of the channel, at each end */
    const mfl_gpu_watch *watch;
    uint32_t chunk;
    int16_t after; /* the batch's previous transfer in the same channel, or MFL_NOBODY */
    uint8_t peer;
    uint8_t dtype;
    bool is_send;
} mfl_gpu_transfer;

/* Up to this size a block goes by packets. They serve an all-reduce or a reduce for longer, because
 * those take the pipes two fences where the others take one. */
MFL_INLINE size_t mfl_gpu_small_bytes(const mfl_gpu_group *group, mfl_kind kind) {
    const bool gathers_results = kind == MFL_CALL_ALL_REDUCE || kind == MFL_CALL_REDUCE;
    return gathers_results ? group->packet_limit : group->packet_limit / 2;
}

MFL_INLINE size_t mfl_gpu_channel_lane_bytes(uint32_t chunk) {
    return sizeof(mfl_gpu_channel_end) + (size_t)MFL_GPU_SLOTS * chunk;
}

#endif
