#include "transport/backlog.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "transport/call.h"

/* ---- Reading ---- */

static bool add_piles(mfl_backlog *backlog, int actor, const mfl_role *role) {
    const mfl_journal *journal = &role->view.board->journals[role->rank];
    size_t *count = &backlog->starts[actor + 1];
    mfl_pile *more = realloc(backlog->piles, (*count + MFL_LOGS) * sizeof *more);
    if (!more)
        return false;
    backlog->piles = more;
    for (int i = 0; i < MFL_LOGS; i++) {
        mfl_pile *pile = &more[*count];
        *pile = (mfl_pile){.actor = actor, .at_home = role->at_home};
        mfl_log_read(&journal->logs[i], &pile->log);
        *count += pile->log.identity != 0;
        pile->log.identity = mfl_hash(pile->log.identity, role->view.inode);
    }
    return true;
}

static bool has_streams(const mfl_role *role) {
    mfl_journal_title title;
    (void)mfl_record_read(role->view.board->journals[role->rank].title, &title, sizeof title);
    return title.has_streams;
}

static bool gather(mfl_scene *scene, mfl_backlog *backlog) {
    for (int actor = 0; actor < MFL_MAX_ACTORS; actor++) {
        backlog->starts[actor + 1] = backlog->starts[actor];
        for (mfl_role role = {0};
             actor < scene->actor_count && mfl_scene_next_role(scene, actor, &role);) {
            if (!has_streams(&role))
                continue;
            mfl_scene_add_cast(scene, &role.view);
            if (!add_piles(backlog, actor, &role))
                return false;
        }
    }
    return true;
}

/* Calls that all members have issued, and so long ago that the logs have lost them, count as run.
 */
static void link_siblings(mfl_pile *piles, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t least = piles[i].log.issued;
        piles[i].sibling = &piles[i];
        for (size_t step = count - 1; step > 0; step--) {
            mfl_pile *other = &piles[(i + step) % count];
            if (other->log.identity == piles[i].log.identity) {
                piles[i].sibling = other;
                least = mfl_min(least, other->log.issued);
            }
        }
        piles[i].stuck_at = least > MFL_LOGGED_CALLS ? least - MFL_LOGGED_CALLS + 1 : 1;
    }
}

/* ---- Playing through ---- */

/* Whether the group's next call has been issued, and has no other group's before it in its stream.
 */
static bool has_arrived(const mfl_backlog *backlog, const mfl_pile *pile) {
    if (pile->stuck_at > pile->log.issued)
        return false;
    const mfl_logged_call *call = mfl_log_find(&pile->log, pile->stuck_at);
    for (size_t at = backlog->starts[pile->actor]; call && at < backlog->starts[pile->actor + 1];
         at++) {
        const mfl_pile *other = &backlog->piles[at];
        for (int i = 0; i < MFL_LOGGED_CALLS; i++)
            if (other->log.numbers[i] >= other->stuck_at &&
                other->log.calls[i].stream == call->stream && other->log.calls[i].time < call->time)
                return false;
    }
    return true;
}

static bool find_missing(const mfl_backlog *backlog, const mfl_pile *pile, mfl_rank_set *missing) {
    bool any = false;
    *missing = (mfl_rank_set){0};
    for (const mfl_pile *other = pile->sibling; other != pile; other = other->sibling) {
        if (!has_arrived(backlog, other)) {
            mfl_rank_set_add(missing, other->actor);
            any = true;
        }
    }
    return any;
}

static bool run_next_call(const mfl_backlog *backlog, mfl_pile *pile) {
    mfl_rank_set missing;
    if ((pile->snag && pile->stuck_at >= pile->snag) || !has_arrived(backlog, pile) ||
        find_missing(backlog, pile, &missing))
        return false;
    pile->stuck_at++;
    for (mfl_pile *other = pile->sibling; other != pile; other = other->sibling)
        other->stuck_at++;
    return true;
}

static void play(mfl_backlog *backlog) {
    const size_t count = backlog->starts[MFL_MAX_ACTORS];
    link_siblings(backlog->piles, count);
    for (bool ran = true; ran;) {
        ran = false;
        for (size_t i = 0; i < count; i++)
            ran |= run_next_call(backlog, &backlog->piles[i]);
    }
}

void mfl_backlog_read(mfl_scene *scene, mfl_backlog *out) {
    *out = (mfl_backlog){0};
    if (!gather(scene, out))
        mfl_backlog_free(out);
    play(out);
}

/* A log counts a captured call once, and a kernel each replay. So logs that show the wait are left
 * as they are, whatever its number. */
void mfl_backlog_correct(mfl_backlog *backlog, int waiter, int missing, const char *group,
                         uint64_t number) {
    for (size_t at = backlog->starts[waiter]; at < backlog->starts[waiter + 1]; at++) {
        mfl_pile *pile = &backlog->piles[at];
        if (!pile->at_home || strncmp(pile->log.title.name, group, MFL_GROUP_NAME_BYTES) != 0)
            continue;
        mfl_rank_set absent;
        if (has_arrived(backlog, pile) && find_missing(backlog, pile, &absent) &&
            mfl_rank_set_has(&absent, missing))
            return;
        for (; !pile->snag && number; pile = pile->sibling)
            pile->snag = number;
    }
    play(backlog);
}

void mfl_backlog_free(mfl_backlog *backlog) {
    free(backlog->piles);
    *backlog = (mfl_backlog){0};
}

static void describe(const mfl_pile *pile, mfl_notice *notice) {
    const mfl_log_copy *log = &pile->log;
    const mfl_logged_call *call = mfl_log_find(log, pile->stuck_at);
    mfl_phrase doing;
    if (call) {
        doing = mfl_describe_call(&call->signature, pile->stuck_at, log->title.name);
    } else { /* the host has run far ahead, and has waited at least as long as the oldest */
        snprintf(doing.text, sizeof doing.text, "call %" PRIu64 " of %s", pile->stuck_at,
                 log->title.name);
        call = &log->calls[(log->issued + 1) % MFL_LOGGED_CALLS];
    }
    snprintf(notice->doing, sizeof notice->doing, "%.230s%s", doing.text,
             pile->at_home ? "" : " in another mesh");
    notice->since = notice->renewed = call->time;
}

int mfl_backlog_waits(const mfl_backlog *backlog, int actor, mfl_notice out[MFL_NOTICES]) {
    int count = 0;
    for (size_t at = backlog->starts[actor]; at < backlog->starts[actor + 1] && count < MFL_NOTICES;
         at++) {
        const mfl_pile *pile = &backlog->piles[at];
        out[count] = (mfl_notice){.is_relay = true};
        if (has_arrived(backlog, pile) && find_missing(backlog, pile, &out[count].missing))
            describe(pile, &out[count++]);
    }
    return count;
}
