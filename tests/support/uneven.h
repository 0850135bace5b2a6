/* The general all-to-all-v as data, in the manner of call.h. */
#ifndef TESTS_SUPPORT_UNEVEN_H
#define TESTS_SUPPORT_UNEVEN_H

#include "support/call.h"

/* Who sends how much. No block has more than twice the case's `block_bytes`, rounded up to rows. */
typedef enum traffic {
    EVERYONE_SENDS,
    SMALL_AND_LARGE, /* each block is empty, a few rows or of full size */
    HOT_RECEIVER,    /* one rank gets large blocks, and the others a few rows */
    SILENT_RANK,     /* one rank neither sends nor receives */
    TRAFFIC_COUNT,
} traffic;

typedef struct uneven_case {
    mfl_dtype dtype;
    size_t row_length; /* as the API takes it */
    size_t block_bytes;
    traffic traffic;
    bool packed, on_device;
    bool offsets; /* passes every array of offsets; blocks then lie backwards, with gaps */
    bool misaligned;
    placement memory;
    size_t fixed_capacity; /* in bytes, so that other counts get the same addresses; 0 is exact */
    uint64_t seed;
} uneven_case;

/* The arrays are buffers too. In the packed form the last two are the call's results. */
typedef struct uneven_call {
    mfl_uneven exchange;
    buffer *src, *dst;
    buffer *send_counts, *send_offsets, *recv_counts, *recv_offsets;
} uneven_call;

void uneven_label(rank *self, const uneven_case *what);

uneven_call uneven_prepare(rank *self, const group *on, const uneven_case *what);

/* Uploads, calls and gives the outcome. */
mfl_status uneven_attempt(rank *self, const group *on, const uneven_call *prepared);

#endif
