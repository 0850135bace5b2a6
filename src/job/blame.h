/* Following who waits for whom, from one wait to its first cause. */
#ifndef MFL_JOB_BLAME_H
#define MFL_JOB_BLAME_H

#include "job/journal.h"

/* What holds up a rank, if anything; returns how many notices. */
typedef int mfl_witness(const void *context, int rank, mfl_notice out[MFL_NOTICES]);

/* ranks[i] waits for ranks[i + 1], in doing[i]. The last either waits for nobody, or has appeared
 * before and so closes a cycle. */
typedef struct mfl_chain {
    int links;
    bool is_cycle;
    int ranks[MFL_MAX_RANKS + 1];
    char doing[MFL_MAX_RANKS][sizeof((mfl_notice *)0)->doing];
} mfl_chain;

/* The shortest way from `waiter`, through `wait`, to a rank that is not waiting; or else a cycle.
 */
void mfl_chain_follow(int waiter, const mfl_notice *wait, mfl_witness *witness, const void *context,
                      mfl_chain *out);

/* As mfl_fail_timeout, but a missing rank that is itself waiting does not get the blame. */
mfl_status mfl_fail_timeout_traced(int waiter, const mfl_notice *wait, uint64_t timeout,
                                   mfl_witness *witness, const void *context);

#endif
