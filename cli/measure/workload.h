/* One collective at one size, as one rank sees it: its buffers, its call and its right result. */
#ifndef MESHFOLD_CLI_MEASURE_WORKLOAD_H
#define MESHFOLD_CLI_MEASURE_WORKLOAD_H

#include <meshfold/meshfold.h>

typedef enum collective {
    ALL_REDUCE,
    REDUCE,
    REDUCE_SCATTER,
    ALL_GATHER,
    BROADCAST,
    ALL_TO_ALL,
    ALL_TO_ALL_V,   /* skewed: a rank's blocks differ in size by up to the number of ranks */
    ALL_TO_ALL_HOT, /* an all-to-all-v in which WORKLOAD_ROOT receives half of all bytes */
    PERMUTE,        /* to the next rank of a ring, as PERMUTE_OPERANDS operands */
    SEND_RECV,      /* to the next rank of a ring */
    BARRIER,
    COLLECTIVE_COUNT,
} collective;

extern const char *const collective_names[COLLECTIVE_COUNT];

enum { WORKLOAD_ROOT = 0, PERMUTE_OPERANDS = 16 };

typedef struct workload {
    /* Set by the caller. */
    collective operation;
    mfl_dtype dtype;
    mfl_op reduction;
    int rank, ranks; /* within the group */

    /* Set by workload_resize. */
    size_t bytes; /* of the largest buffer on any rank */
    size_t count; /* as the call takes it: in all, per rank or per operand */
    size_t src_count, dst_count;
    size_t send_counts[MFL_MAX_RANKS], send_offsets[MFL_MAX_RANKS];
    size_t recv_counts[MFL_MAX_RANKS], recv_offsets[MFL_MAX_RANKS];
    int sources[MFL_MAX_RANKS], targets[MFL_MAX_RANKS];
} workload;

/* Makes the largest buffer `bytes` long, rounding up so that every block has whole elements. */
void workload_resize(workload *work, size_t bytes);

bool workload_reduces(const workload *work);
bool workload_is_uneven(const workload *work);
int workload_next_rank(const workload *work);
int workload_previous_rank(const workload *work);

/* Bus bandwidth over algorithm bandwidth, as nccl-tests defines them. */
double workload_bus_factor(const workload *work);

mfl_status workload_call(const workload *work, mfl_group *group, const void *src, void *dst,
                         void *stream);

/* A stretch of dst, and where in whose src it comes from; in elements. */
typedef struct piece {
    size_t dst_offset, count, src_offset;
    int source; /* a rank, or REDUCTION_OF_ALL */
} piece;

enum { REDUCTION_OF_ALL = -1 };

/* Describes all that the call writes on this rank. Returns the number of pieces. */
int workload_pieces(const workload *work, piece pieces[MFL_MAX_RANKS]);

#endif
