#include "job/blame.h"

#include <stdio.h>

#include "job/job.h"

enum { NOBODY = -1 };

/* One look at each rank, since the next could find something else. */
typedef struct search {
    int waited_for_by[MFL_MAX_RANKS]; /* in the tree of shortest ways */
    int first_missing[MFL_MAX_RANKS];
    mfl_notice missed_at[MFL_MAX_RANKS], longest_wait[MFL_MAX_RANKS];
} search;

/* Breadth first. Returns a rank that waits for nobody, or NOBODY. */
static int find_cause(search *seen, int waiter, const mfl_notice *wait, mfl_witness *witness,
                      const void *context) {
    for (int rank = 0; rank < MFL_MAX_RANKS; rank++)
        seen->waited_for_by[rank] = seen->first_missing[rank] = NOBODY;
    seen->waited_for_by[waiter] = waiter;
    int queue[MFL_MAX_RANKS] = {waiter};
    for (int next = 0, end = 1; next < end; next++) {
        const int rank = queue[next];
        mfl_notice notices[MFL_NOTICES];
        notices[0] = *wait;
        const int count = next == 0 ? 1 : witness(context, rank, notices);
        for (int i = 0; i < count; i++) {
            for (int peer = 0; peer < MFL_MAX_RANKS; peer++) {
                if (!mfl_rank_set_has(&notices[i].missing, peer))
                    continue;
                if (seen->first_missing[rank] == NOBODY) {
                    seen->first_missing[rank] = peer;
                    seen->longest_wait[rank] = notices[i];
                }
                if (seen->waited_for_by[peer] == NOBODY) {
                    seen->waited_for_by[peer] = rank;
                    seen->missed_at[peer] = notices[i];
                    queue[end++] = peer;
                }
            }
        }
        if (seen->first_missing[rank] == NOBODY)
            return rank;
    }
    return NOBODY;
}

void mfl_chain_follow(int waiter, const mfl_notice *wait, mfl_witness *witness, const void *context,
                      mfl_chain *out) {
    search seen;
    const int cause = find_cause(&seen, waiter, wait, witness, context);
    out->is_cycle = cause == NOBODY;
    out->links = 0;
    out->ranks[0] = waiter;
    if (out->is_cycle) {
        mfl_rank_set visited = {0};
        for (int rank = waiter; !mfl_rank_set_has(&visited, rank);) {
            mfl_rank_set_add(&visited, rank);
            memcpy(out->doing[out->links], seen.longest_wait[rank].doing, sizeof *out->doing);
            rank = out->ranks[++out->links] = seen.first_missing[rank];
        }
        return;
    }
    for (int rank = cause; rank != waiter; rank = seen.waited_for_by[rank])
        out->links++;
    for (int rank = cause, i = out->links; i > 0; rank = seen.waited_for_by[rank], i--) {
        out->ranks[i] = rank;
        memcpy(out->doing[i - 1], seen.missed_at[rank].doing, sizeof *out->doing);
    }
}

static mfl_status fail_cycle(const mfl_chain *chain, uint64_t timeout) {
    mfl_message_set("ranks wait for each other in a cycle: rank %d waited %g s for rank %d at %s",
                    chain->ranks[0], (double)timeout / MFL_SECOND, chain->ranks[1],
                    chain->doing[0]);
    for (int i = 1; i < chain->links; i++)
        mfl_message_set("%s; rank %d waits for rank %d at %s", mfl_last_error(), chain->ranks[i],
                        chain->ranks[i + 1], chain->doing[i]);
    return MFL_TIMEOUT;
}

mfl_status mfl_fail_timeout_traced(int waiter, const mfl_notice *wait, uint64_t timeout,
                                   mfl_witness *witness, const void *context) {
    mfl_chain chain;
    mfl_chain_follow(waiter, wait, witness, context, &chain);
    if (chain.is_cycle && chain.links > 1)
        return fail_cycle(&chain, timeout);
    int missing[MFL_MAX_RANKS] = {chain.ranks[1]};
    int count = 1;
    mfl_notice unused[MFL_NOTICES];
    for (int rank = missing[0] + 1; chain.links == 1 && rank < MFL_MAX_RANKS; rank++)
        if (mfl_rank_set_has(&wait->missing, rank) && witness(context, rank, unused) == 0)
            missing[count++] = rank;
    (void)mfl_fail_timeout(waiter, missing, count, timeout, wait->doing);
    for (int i = 1; i < chain.links; i++)
        mfl_message_set("rank %d did not arrive at %s, so %s", chain.ranks[i + 1], chain.doing[i],
                        mfl_last_error());
    return MFL_TIMEOUT;
}
