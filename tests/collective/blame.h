/* What other scenarios share with those of blame.c, such as those of GPUs across nodes. */
#ifndef TESTS_COLLECTIVE_BLAME_H
#define TESTS_COLLECTIVE_BLAME_H

#include "support/rank.h"

/* Of four ranks, each waits for the next, and the last makes no call. It shares rank 0's node. */
void first_cause_is_named(rank *self);

/* The same among three, of which the one in between has queued further calls. */
void call_ahead_is_no_wait(rank *self);

/* Each of two or three ranks first calls the group that it shares with the next one. */
void cycle_is_shown(rank *self);

/* As PyTorch's process groups and NCCL's communicators are: a mesh of two ranks, with its group. */
typedef struct duo {
    mfl_mesh *mesh;
    mfl_group *both;
} duo;

/* All ranks call it, and the others get zeros. The mesh has no network. */
duo duo_of(rank *self, int first, int second, double timeout);

#endif
