/* Following a wait through other meshes on other nodes.
 *
 * An inquiry cannot: the rank that it asks may wait in another mesh, and the mesh that times out
 * may have no network at all. So a rank that has long waited for one on another node *summons* it,
 * again and again. That one *testifies* to the chain of waits that holds up its process, in all its
 * meshes, as far as its own node knows from notices and from hearsay. The testimony goes on the
 * board, where a timeout in any mesh of this node finds it while that wait lasts.
 *
 * Each link carries its age, so one that has ended runs out however often it is passed on. A rank
 * is not summoned again until it has testified, so nothing piles up for one that is stopped. */
#ifndef MFL_JOB_HEARSAY_H
#define MFL_JOB_HEARSAY_H

#include "job/scene.h"

/* Each node on the way ages a link by up to a quarter of a second. */
#define MFL_HEARSAY_LIFE (2 * MFL_SECOND)

/* Summons and testifies, for a mesh with a network. Nothing is heard unless both ranks keep calling
 * this, and listening, while they wait. Any thread may. */
void mfl_hearsay_exchange(mfl_job *job, uint64_t now);

/* With the remote's lock held. */
void mfl_hearsay_file(mfl_job *job, int from, const mfl_testimony *testimony);

/* What a process on another node is said to have been waiting for after `oldest`: 0 or 1 notice. */
int mfl_hearsay_waits(mfl_scene *scene, int actor, uint64_t oldest, mfl_notice out[MFL_NOTICES]);

#endif
