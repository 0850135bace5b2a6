/* One collective in progress across nodes.
 *
 * Whatever its algorithm, a call opens with a *greeting*:
 *
 *     1. each member puts its signature on its desk, and the node meets
 *     2. its leader compares them, gathers a record of fixed size from every node's leader, and
 *        compares the signatures in those
 *     3. the node meets again
 *
 * Until then no other message is received and dst is not written. Desks are read only between the
 * two meetings, and records and bulk are written only after the first. So no call needs a closing
 * barrier, and none needs to know what came before it. */
#ifndef MFL_HIERARCHY_CROSSING_H
#define MFL_HIERARCHY_CROSSING_H

#include "hierarchy/engine.h"
#include "transport/runs.h"

/* A call is small if all that the nodes contribute comes to no more than this. */
#define MFL_SMALL_BYTES (32 * MFL_KIB)

typedef struct mfl_crossing {
    mfl_hierarchy_link *link;
    const mfl_engine *engine;
    const mfl_placement *placement;
    const mfl_call *call;
    void *stream;
    int rank, size;
    size_t widening; /* of a reduction: the most that any operand's partials are wider */
    mfl_cursor cursor;
} mfl_crossing;

static inline char *mfl_lane(const mfl_crossing *crossing, int lane) {
    return crossing->link->staging + lane * crossing->link->lane_stride;
}

/* ---- The greeting ---- */

/* What each node contributes to a small call, in multiples of MFL_OPERAND_ALIGNMENT. */
typedef struct mfl_contribution {
    size_t per_node, per_member;
} mfl_contribution;

/* What a lane needs before its bulk. */
size_t mfl_greeting_bytes(const mfl_placement *placement);

/* Where a member leaves up to MFL_SMALL_BYTES for its leader, before it arrives. */
char *mfl_desk(const mfl_crossing *crossing, int place);

/* Step 1, and the leader's first comparison. */
mfl_status mfl_arrive(mfl_crossing *crossing);

/* Where the leader puts its node's contribution, and where the others' are after the gather. */
char *mfl_contribution_of(const mfl_crossing *crossing, mfl_contribution each, int node);

/* The rest of step 2, for the leader only. It takes log2(nodes) exchanges, or twice as many if the
 * contributions do not fit in the records. */
mfl_status mfl_gather_contributions(mfl_crossing *crossing, mfl_contribution each);

/* Steps 2 and 3 of a call that has no contributions. */
mfl_status mfl_agree(mfl_crossing *crossing);

/* Steps 1 and 2 of a call in which each member has left `bytes` on its desk for all to see. */
mfl_status mfl_gather_desks(mfl_crossing *crossing, size_t bytes);
const char *mfl_gathered_desk(const mfl_crossing *crossing, size_t bytes, int member);

/* ---- Between the call's buffers and the staging ----
 *
 * `shift` picks a block of each buffer, and staging addresses are those of the span's start. */

void mfl_stage(mfl_crossing *crossing, char *to, mfl_span span, size_t shift);
/* Zeros from NULL. */
void mfl_unstage(mfl_crossing *crossing, const char *from, mfl_span span, size_t shift);

/* Folds this node's members, who have staged their parts `stride` apart, except for this rank. */
void mfl_fold_node(mfl_crossing *crossing, char *to, const char *staged, size_t stride,
                   mfl_span span, size_t shift);
/* Folds every node's partials into `to`, or for NULL into dst. */
void mfl_fold_nodes(mfl_crossing *crossing, char *to, const char *const *partials, mfl_span span);

/* ---- The algorithms ---- */

bool mfl_is_small(const mfl_crossing *crossing);
mfl_status mfl_cross_small(mfl_crossing *crossing);

mfl_status mfl_cross_reduce(mfl_crossing *crossing); /* the three reductions */
mfl_status mfl_cross_all_gather(mfl_crossing *crossing);
mfl_status mfl_cross_broadcast(mfl_crossing *crossing);
mfl_status mfl_cross_permute(mfl_crossing *crossing);
mfl_status mfl_cross_all_to_all(mfl_crossing *crossing);
mfl_status mfl_cross_all_to_all_v(mfl_crossing *crossing);

/* A collective of a group that spans nodes. */
mfl_status mfl_cross(mfl_hierarchy_link *link, const mfl_call *call, void *stream);

#endif
