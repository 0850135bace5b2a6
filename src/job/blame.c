#include "job/blame.h"

#include <stdio.h>

/* One look at each actor, since the next could find something else. */
typedef struct search {
    mfl_witness *witness;
    void *context;
    bool takes_vague_waits;
    int queue[MFL_MAX_ACTORS], queued;
    int waited_for_by[MFL_MAX_ACTORS]; /* in the tree of shortest ways */
    int first_missing[MFL_MAX_ACTORS];
    mfl_notice missed_at[MFL_MAX_ACTORS], longest_wait[MFL_MAX_ACTORS];
} search;

static void take_wait(search *seen, int actor, const mfl_notice *wait) {
    if (wait->is_vague && !(seen->takes_vague_waits && wait->is_relay))
        return;
    for (int peer = 0; peer < MFL_MAX_ACTORS; peer++) {
        if (!mfl_rank_set_has(&wait->missing, peer))
            continue;
        if (seen->first_missing[actor] == MFL_NO_ACTOR) {
            seen->first_missing[actor] = peer;
            seen->longest_wait[actor] = *wait;
        }
        if (seen->waited_for_by[peer] == MFL_NO_ACTOR) {
            seen->waited_for_by[peer] = actor;
            seen->missed_at[peer] = *wait;
            seen->queue[seen->queued++] = peer;
        }
    }
}

/* Breadth first, for actors that wait for nobody. Returns how many it has found, up to `most`, and
 * sets `cause` to the last. */
static int find_causes(search *seen, int waiter, const mfl_notice *wait, int most, int *cause) {
    for (int actor = 0; actor < MFL_MAX_ACTORS; actor++)
        seen->waited_for_by[actor] = seen->first_missing[actor] = MFL_NO_ACTOR;
    seen->waited_for_by[waiter] = seen->queue[0] = waiter;
    seen->queued = 1;
    *cause = MFL_NO_ACTOR;
    int found = 0;
    for (int next = 0; next < seen->queued && found < most; next++) {
        const int actor = seen->queue[next];
        mfl_notice notices[MFL_NOTICES];
        notices[0] = *wait;
        const int count = next == 0 ? 1 : seen->witness(seen->context, actor, notices);
        for (int i = 0; i < count; i++)
            take_wait(seen, actor, &notices[i]);
        if (seen->first_missing[actor] == MFL_NO_ACTOR) {
            *cause = actor;
            found++;
        }
    }
    return found;
}

/* A rank that a vague wait lists may have finished, and then it too waits for nobody. But once all
 * have come to a collective, somebody must be holding it up. If only one can be, that is it. */
static int find_cause(search *seen, int waiter, const mfl_notice *wait) {
    int cause;
    seen->takes_vague_waits = true;
    if (find_causes(seen, waiter, wait, 2, &cause) == 1)
        return cause;
    seen->takes_vague_waits = false;
    (void)find_causes(seen, waiter, wait, 1, &cause);
    return cause;
}

/* A rank that waits within the very call at which it is awaited has arrived, and is no link. */
static void skip_relays(search *seen, int waiter, int cause) {
    for (int actor = cause; seen->waited_for_by[actor] != waiter && actor != waiter;) {
        const int between = seen->waited_for_by[actor];
        const mfl_notice *wait = &seen->missed_at[actor];
        if (wait->is_relay && strcmp(wait->doing, seen->missed_at[between].doing) == 0)
            seen->waited_for_by[actor] = seen->waited_for_by[between];
        else
            actor = between;
    }
}

void mfl_chain_follow(int waiter, const mfl_notice *wait, mfl_witness *witness, void *context,
                      mfl_chain *out) {
    search seen = {.witness = witness, .context = context};
    const int cause = find_cause(&seen, waiter, wait);
    out->is_cycle = cause == MFL_NO_ACTOR;
    out->links = 0;
    out->actors[0] = waiter;
    if (out->is_cycle) {
        mfl_rank_set visited = {0};
        for (int actor = waiter; !mfl_rank_set_has(&visited, actor);) {
            mfl_rank_set_add(&visited, actor);
            out->waits[out->links] = seen.longest_wait[actor];
            actor = out->actors[++out->links] = seen.first_missing[actor];
        }
        return;
    }
    skip_relays(&seen, waiter, cause);
    for (int actor = cause; actor != waiter; actor = seen.waited_for_by[actor])
        out->links++;
    for (int actor = cause, i = out->links; i > 0; actor = seen.waited_for_by[actor], i--) {
        out->actors[i] = actor;
        out->waits[i - 1] = seen.missed_at[actor];
    }
}

static mfl_status fail_cycle(mfl_scene *scene, const mfl_chain *chain, uint64_t timeout) {
    mfl_message_set("ranks wait for each other in a cycle: rank %d waited %g s for rank %d at %s",
                    chain->actors[0], (double)timeout / MFL_SECOND, chain->actors[1],
                    chain->waits[0].doing);
    for (int i = 1; i < chain->links; i++)
        mfl_message_set("%s; %s waits for %s at %s", mfl_last_error(),
                        mfl_scene_name(scene, chain->actors[i]).text,
                        mfl_scene_name(scene, chain->actors[i + 1]).text, chain->waits[i].doing);
    return MFL_TIMEOUT;
}

static mfl_status fail_vaguely(int waiter, const mfl_notice *wait, uint64_t timeout) {
    int missing[MFL_MAX_RANKS];
    const int count = mfl_rank_set_list(&wait->missing, missing);
    (void)mfl_fail_timeout(waiter, missing, count, timeout, wait->doing);
    return mfl_fail(MFL_TIMEOUT, "at least one of %s", mfl_last_error());
}

mfl_status mfl_fail_timeout_traced(mfl_scene *scene, int waiter, const mfl_notice *wait,
                                   uint64_t timeout, mfl_witness *witness, void *context) {
    mfl_chain chain = {0};
    mfl_chain_follow(waiter, wait, witness, context, &chain);
    if (chain.links == 0 && wait->is_vague)
        return fail_vaguely(waiter, wait, timeout);
    if (chain.is_cycle && chain.links > 1)
        return fail_cycle(scene, &chain, timeout);
    int missing[MFL_MAX_RANKS] = {chain.actors[1]};
    int count = 1;
    mfl_notice unused[MFL_NOTICES];
    for (int rank = missing[0] + 1; chain.links == 1 && rank < scene->home.size; rank++)
        if (mfl_rank_set_has(&wait->missing, rank) && witness(context, rank, unused) == 0)
            missing[count++] = rank;
    (void)mfl_fail_timeout(waiter, missing, count, timeout, wait->doing);
    for (int i = 1; i < chain.links; i++)
        mfl_message_set("%s did not arrive at %s, so %s",
                        mfl_scene_name(scene, chain.actors[i + 1]).text, chain.waits[i].doing,
                        mfl_last_error());
    return MFL_TIMEOUT;
}
