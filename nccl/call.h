/* A collective, send or receive whose arguments have been checked. */
#ifndef MFL_NCCL_CALL_H
#define MFL_NCCL_CALL_H

#include "reduction.h"

typedef enum call_kind {
    CALL_ALL_REDUCE,
    CALL_REDUCE,
    CALL_REDUCE_SCATTER,
    CALL_ALL_GATHER,
    CALL_BROADCAST,
    CALL_ALL_TO_ALL, /* from here on, never bundled */
    CALL_GATHER,
    CALL_SCATTER,
    CALL_SEND,
    CALL_RECV,
} call_kind;

typedef struct call {
    call_kind kind;
    int peer; /* or the root; 0 if there is neither */
    ncclComm_t comm;
    cudaStream_t stream;
    const void *src;
    void *dst;

    /* Of one block. What is only moved is MFL_U8: NCCL lets its two ends differ in type. */
    size_t count, bytes;
    mfl_dtype dtype;
    reduction how;

    size_t lane, turn; /* its place in a group; see plan.c */
} call;

static inline bool call_is_transfer(const call *self) {
    return self->kind == CALL_SEND || self->kind == CALL_RECV;
}

/* How many blocks this rank's buffers hold; 0 for one that it does not use. */
typedef struct call_blocks {
    size_t src, dst;
} call_blocks;

static inline call_blocks call_blocks_of(const call *self) {
    const size_t all = self->comm->size;
    const size_t at_root = self->comm->rank == self->peer;
    switch (self->kind) {
    case CALL_REDUCE: return (call_blocks){1, at_root};
    case CALL_REDUCE_SCATTER: return (call_blocks){all, 1};
    case CALL_ALL_GATHER: return (call_blocks){1, all};
    case CALL_BROADCAST: return (call_blocks){at_root, 1};
    case CALL_ALL_TO_ALL: return (call_blocks){all, all};
    case CALL_GATHER: return (call_blocks){1, at_root * all};
    case CALL_SCATTER: return (call_blocks){at_root * all, 1};
    case CALL_SEND: return (call_blocks){1, 0};
    case CALL_RECV: return (call_blocks){0, 1};
    default: return (call_blocks){1, 1};
    }
}

static inline bool buffers_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes) {
    return a_bytes > 0 && b_bytes > 0 && (uintptr_t)a < (uintptr_t)b + b_bytes &&
           (uintptr_t)b < (uintptr_t)a + a_bytes;
}

#endif
