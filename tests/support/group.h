/* A group together with the members that the contract says it has.
 *
 * All ranks of the mesh make their groups together, between two meetings, because making one may
 * synchronise a GPU on which a quicker rank's kernel would already be waiting. */
#ifndef TESTS_SUPPORT_GROUP_H
#define TESTS_SUPPORT_GROUP_H

#include "support/rank.h"

typedef struct group {
    mfl_group *handle; /* NULL on a rank that is not a member */
    int rank;
    int size;
    int members[MFL_MAX_RANKS]; /* mesh ranks, in group order */
} group;

/* `axes` as for mfl_mesh_group. The scenario's axes must have names of one letter. */
group group_by_axes(rank *self, const char *axes);

group group_by_list(rank *self, const int *members, int size);

/* The same as group_by_axes, without the meetings. */
group group_by_axes_alone(rank *self, const char *axes);

#endif
