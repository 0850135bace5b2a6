/* Making things together, whether the other ranks are elsewhere or in this very thread's hands.
 *
 * Groups and allocations are made collectively, which a thread that drives several ranks cannot do
 * one rank after another. So the meshes from mfl_mesh_create_all form a family. The first member to
 * ask for something has it made on all members' meshes at once, by short-lived threads, and the
 * others find theirs waiting to be claimed. */
#ifndef MFL_MESH_FAMILY_H
#define MFL_MESH_FAMILY_H

#include "mesh/mesh.h"

/* While a thread has the turn for a tag, no other thread of this rank sends mail under it. In a
 * family there is one turn for everything. */
typedef struct mfl_turn {
    struct mfl_turn *next;
    uint64_t tag;
} mfl_turn;

void mfl_turn_take(mfl_mesh *mesh, mfl_turn *turn, uint64_t tag);
void mfl_turn_end(mfl_mesh *mesh, mfl_turn *turn);

typedef mfl_status mfl_task(mfl_mesh *mesh, const void *context);

/* With the turn held: runs a collective task for this rank, or in a family for all of `ranks`. */
mfl_status mfl_make_together(mfl_mesh *mesh, const int *ranks, int count, mfl_task *task,
                             const void *context);

void mfl_family_leave(mfl_mesh *mesh);

#endif
