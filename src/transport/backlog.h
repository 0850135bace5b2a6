/* Which queued collectives cannot run. No host sees a kernel wait, but the ranks' logs say what
 * each has queued, and in which order on which stream. Playing those through leaves the calls that
 * are stuck, unless a stream also holds work of which the logs know nothing. */
#ifndef MFL_TRANSPORT_BACKLOG_H
#define MFL_TRANSPORT_BACKLOG_H

#include "job/board.h"

typedef struct mfl_backlog {
    int size;
    struct mfl_backlog_rank {
        mfl_log_copy logs[MFL_LOGS];
        uint64_t stuck_at[MFL_LOGS]; /* the first call that cannot end, perhaps yet to be issued */
    } ranks[];
} mfl_backlog;

/* Copies the board's logs and plays them through. The caller frees it; NULL without memory. */
mfl_backlog *mfl_backlog_read(const mfl_board *board, int size);

/* That rank's log of a group, or NULL if it has none, as on another node. */
const mfl_log_copy *mfl_backlog_log(const mfl_backlog *backlog, int rank, uint64_t identity);

/* An mfl_witness, whose context is a backlog. */
int mfl_backlog_witness(const void *context, int rank, mfl_notice out[MFL_NOTICES]);

#endif
