/* Kernels post no notices and answer no inquiry. In a mesh across nodes a thread of each rank, its
 * *lookout*, does so for them, and a timeout can follow their waits as it does a host's. Within one
 * node it is whoever checks the mesh.
 *
 * It speaks only of waits that have lasted for a notice's life, and leaves its notices to run out.
 * A stopped rank's kernels may go on waiting, but its lookout is silent, so it gets the blame. */
#ifndef MFL_JOB_LOOKOUT_H
#define MFL_JOB_LOOKOUT_H

#include "job/job.h"

/* Starts as zero. */
typedef struct mfl_lookout {
    uint64_t pulses[MFL_MAX_RANKS], looked; /* as they were, and when */
    uint64_t since, renewed;                /* of the notices that it has posted for them */
    uint64_t asked;                         /* when it last inquired for this node's kernels */
} mfl_lookout;

/* For Meshfold's own kernels, which keep their deadlines themselves. Call it at each review. */
void mfl_lookout_pass_on_pulses(mfl_lookout *self, mfl_job *job, uint64_t now);

/* For a kernel that waits for ranks of other nodes. Call it at each review; it fails the mesh once
 * the wait has lasted for `limit` (0: none). Such a kernel cannot tell which of several ranks holds
 * it up, so that wait is posted as vague. */
mfl_status mfl_lookout_judge(mfl_job *job, mfl_notice wait, uint64_t limit);

#endif
