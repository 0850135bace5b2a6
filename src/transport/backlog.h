/* Which queued collectives cannot run. No host sees a kernel wait, but the ranks' logs say what
 * each has queued, and in which order on which stream. Playing those through leaves the calls that
 * are stuck, unless a stream also holds work of which the logs know nothing. */
#ifndef MFL_TRANSPORT_BACKLOG_H
#define MFL_TRANSPORT_BACKLOG_H

#include "job/scene.h"

/* An actor's calls in one group of a GPU mesh. */
typedef struct mfl_pile {
    mfl_log_copy log;
    int actor;
    bool at_home;
    uint64_t stuck_at;        /* the first call that cannot end, perhaps yet to be issued */
    uint64_t snag;            /* a call that is known not to have ended, or 0 */
    struct mfl_pile *sibling; /* round the group's members on this node */
} mfl_pile;

typedef struct mfl_backlog {
    mfl_pile *piles;
    size_t starts[MFL_MAX_ACTORS + 1]; /* of each actor's */
} mfl_backlog;

/* Copies the scene's logs and plays them through. Without memory the backlog is empty. */
void mfl_backlog_read(mfl_scene *scene, mfl_backlog *out);
void mfl_backlog_free(mfl_backlog *backlog);

/* Takes in that `waiter` has timed out on `missing` in a call of a group at home. If the logs do
 * not show that wait, the call is behind other work, and those after it have not been reached. */
void mfl_backlog_correct(mfl_backlog *backlog, int waiter, int missing, const char *group,
                         uint64_t number);

/* The calls that an actor has reached and others have not; returns how many. */
int mfl_backlog_waits(const mfl_backlog *backlog, int actor, mfl_notice out[MFL_NOTICES]);

#endif
