/* Which members of a group are on which node.
 *
 * Nodes are numbered in the order of their first members, which is the order of a reduction. A
 * member's *place* is its position among those of its node, and place 0 is the node's *leader*. */
#ifndef MFL_HIERARCHY_PLACEMENT_H
#define MFL_HIERARCHY_PLACEMENT_H

#include "transport/members.h"

typedef struct mfl_placement {
    int nodes;
    int widest;                                              /* the most members on one node */
    int node, place;                                         /* this rank's */
    uint8_t node_of[MFL_MAX_RANKS], place_of[MFL_MAX_RANKS]; /* by group rank */
    uint8_t by_node[MFL_MAX_RANKS];                          /* the group ranks, node after node */
    int first[MFL_MAX_RANKS + 1];                            /* where each node starts in that */
} mfl_placement;

/* Also lists the members on this rank's node, as `local`; their group ranks there are places. */
void mfl_place_members(const mfl_members *members, mfl_placement *placement, mfl_members *local);

static inline int mfl_members_on(const mfl_placement *placement, int node) {
    return placement->first[node + 1] - placement->first[node];
}

/* A group rank, or MFL_NOBODY if the node has no such place. */
static inline int mfl_member_at(const mfl_placement *placement, int node, int place) {
    return place < mfl_members_on(placement, node)
               ? placement->by_node[placement->first[node] + place]
               : MFL_NOBODY;
}

#endif
