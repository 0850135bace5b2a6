/* Following who waits for whom, from one wait to its first cause. */
#ifndef MFL_JOB_BLAME_H
#define MFL_JOB_BLAME_H

#include "job/scene.h"

/* What holds up an actor of a scene, if anything; returns how many notices. */
typedef int mfl_witness(void *context, int actor, mfl_notice out[MFL_NOTICES]);

/* actors[i] waits for actors[i + 1], in waits[i]. The last either waits for nobody, or has appeared
 * before and so closes a cycle. */
typedef struct mfl_chain {
    int links;
    bool is_cycle;
    int actors[MFL_MAX_ACTORS + 1];
    mfl_notice waits[MFL_MAX_ACTORS];
} mfl_chain;

/* The shortest way from `waiter`, through `wait`, to a rank that is not waiting; or else a cycle.
 * It ends at a vague wait, even the first, unless all ways on lead to the same rank. */
void mfl_chain_follow(int waiter, const mfl_notice *wait, mfl_witness *witness, void *context,
                      mfl_chain *out);

/* As mfl_fail_timeout, but a missing rank that is itself waiting does not get the blame. */
mfl_status mfl_fail_timeout_traced(mfl_scene *scene, int waiter, const mfl_notice *wait,
                                   uint64_t timeout, mfl_witness *witness, void *context);

#endif
