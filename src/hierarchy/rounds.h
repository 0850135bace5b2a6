/* Large calls, which go through the lanes' bulk one chunk of their stream after another.
 *
 * Each round has one meeting and one batch on the wire, which is under way while the rank copies:
 *
 *     stage(t)  finish  land(t - 1)  meet  carry(t)  forward(t - 1)  start  deliver(t - hops)
 *
 * So what is staged or landed is seen by the whole node from the same round on, and what is
 * received from the next. A buffer is a ring of as many slots as the rounds that touch it. */
#ifndef MFL_HIERARCHY_ROUNDS_H
#define MFL_HIERARCHY_ROUNDS_H

#include "hierarchy/crossing.h"

typedef struct mfl_rounds mfl_rounds;

/* One phase of the chunk with this number. */
typedef void mfl_phase(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk);

struct mfl_rounds {
    mfl_phase *stage;   /* from src to the staging */
    mfl_phase *carry;   /* the first hop */
    mfl_phase *land;    /* may be NULL */
    mfl_phase *forward; /* the second hop; NULL where there is only one */
    mfl_phase *deliver; /* from the staging to dst; may be NULL */

    size_t chunk_bytes; /* of the stream */
    int pieces;         /* that each lane has of a chunk */
    size_t piece_bytes; /* the room for each */
};

/* The least round_bytes with which every algorithm's pieces have a cache line of the stream. */
static inline size_t mfl_least_round_bytes(const mfl_placement *placement) {
    return (size_t)placement->widest * placement->nodes * MFL_CACHE_LINE * MFL_MOST_WIDENING;
}

/* A lane's part of a round. Its bulk is as large as a reduction needs, which is the most. */
static inline size_t mfl_share_bytes(const mfl_hierarchy_link *link) {
    return mfl_round_down(link->round_bytes / link->placement.widest,
                          MFL_CACHE_LINE * MFL_MOST_WIDENING);
}

static inline size_t mfl_bulk_bytes(const mfl_hierarchy_link *link) {
    return (2 * link->placement.widest + 6) * mfl_share_bytes(link);
}

static inline char *mfl_bulk(const mfl_crossing *crossing, int lane) {
    return mfl_lane(crossing, lane) + crossing->link->bulk_at;
}

/* The group rank that carries a lane on that node. */
static inline int mfl_carrier(const mfl_crossing *crossing, int node, int lane) {
    return mfl_member_at(crossing->placement, node,
                         lane % mfl_members_on(crossing->placement, node));
}

static inline bool mfl_carries(const mfl_crossing *crossing, int lane) {
    return lane % crossing->link->local.size == crossing->placement->place;
}

/* The lane of a message that holds all that goes between this node and that one. Beyond this size,
 * a node's ranks are quicker carrying a part each. */
#define MFL_MOST_JOINT_BYTES (64 * MFL_KIB)

static inline int mfl_joint_lane(const mfl_crossing *crossing, int node) {
    return (crossing->placement->node + node) % crossing->placement->widest;
}

/* Gives each lane `pieces` pieces. A chunk is all of those together or, `by_member`, the same span
 * of every member's block, each of which is one piece. */
void mfl_cut(const mfl_crossing *crossing, int pieces, bool by_member, mfl_rounds *rounds);

mfl_span mfl_chunk_span(const mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk);

/* A piece of a chunk that is not cut by member. The last ones may be empty. */
mfl_span mfl_piece_span(const mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk,
                        int lane, int piece);

/* Where a piece lies in one of a lane's shares. */
static inline char *mfl_piece_in(const mfl_crossing *crossing, const mfl_rounds *rounds, int lane,
                                 size_t share, int piece) {
    return mfl_bulk(crossing, lane) + share * mfl_share_bytes(crossing->link) +
           piece * rounds->piece_bytes;
}

/* Copies all of such a chunk to dst, from that share of every lane. */
void mfl_unstage_pieces(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk,
                        size_t share);

/* The whole call, from its greeting on. */
mfl_status mfl_run_rounds(mfl_crossing *crossing, const mfl_rounds *rounds);

#endif
