/* Following a wait to other nodes, whose notices are on no board of ours.
 *
 * Shortly before its deadline a rank asks all of them what they are waiting for. A rank listens
 * while it waits, so those that are waiting answer. One that is busy or stopped does not, and so
 * looks as it would on the board. */
#ifndef MFL_JOB_INQUIRY_H
#define MFL_JOB_INQUIRY_H

#include "job/scene.h"

/* Asks, if `deadline` is near and this rank has not just asked. Tells whether the answers have had
 * time to come, as they always have on a single node. */
bool mfl_inquiry_pursue(mfl_job *job, uint64_t deadline, uint64_t now);

/* Asks now, for a wait whose end is not known. Unlike the above, it delays no verdict. */
void mfl_inquiry_send(mfl_job *job);

/* What an actor on another node has answered for that deadline, or else what is said of it. The
 * scene is the job's. Returns how many notices. */
int mfl_inquiry_waits(mfl_job *job, mfl_scene *scene, int actor, uint64_t deadline,
                      mfl_notice out[MFL_NOTICES]);

/* With the remote's lock held. Until this rank is waiting, those who have asked go unanswered. */
void mfl_inquiry_answer(mfl_job *job);

#endif
